"""`check --baseline`"""

import csv
import json
import shutil

import pytest

from support import GO_TASK, PYTHON_TASK, run, run_json, write

STALE = '[[waiver]]\nname = "gone"\nreason = "Once needed."\n'
NEW_USE = {
    "solution/net.py": "def retry(call, max_jitter=0, max_tries=1):\n    return call()\n",
    "tests/test_net.py": "from net import retry\n\n\ndef test_retry():\n    retry(print, max_jitter=1, max_tries=2)\n",
}


@pytest.fixture
def tasks(tmp_path):
    write(tmp_path / "set/pool", GO_TASK)
    write(tmp_path / "set/retry", PYTHON_TASK)
    return tmp_path / "set"


def save(folder, *arguments):
    run("check", "--format", "json", "--output", "saved.json", *arguments, cwd=folder)


def check(folder, *arguments):
    done = run("check", "--format", "concise", "--baseline", "saved.json", *arguments, cwd=folder)
    return done.returncode, done.stdout.splitlines()


def test_what_is_known_passes_wherever_it_moves(tasks, tmp_path):
    write(tasks / "retry", {"tests/test_bad.py": "def test_x(:\n"})
    save(tasks)
    moved = shutil.move(tasks, tmp_path / "elsewhere")
    for file in (moved / "pool/tests/pool/pool_test.go", moved / "retry/tests/test_bad.py"):
        file.write_text(f"\n\n{file.read_text()}")
    assert check(moved) == (
        0,
        [
            "3 gaps in 2 of 2 tasks (1 incomplete, 1 other finding). Against the baseline: 0 new, 4 known, 0 mended"
        ],
    )


def test_a_new_gap_fails_and_a_mended_one_is_mentioned_in_every_format(tasks):
    save(tasks)
    write(tasks / "retry", NEW_USE)
    write(tasks / "pool", {"task.md": "Add `Drain`."})
    status, (new, mended, last) = check(tasks)
    assert status == 1
    assert "`max_tries`" in new
    assert mended == "mended: The gap `Pool.Drain` [pool]"
    assert last.endswith("1 new, 2 known, 1 mended")

    forms = ("json", "sarif", "github", "markdown", "csv", "html")
    check(tasks, *(word for form in forms for word in ("--also", form, f"../{form}")))
    text = {form: (tasks.parent / form).read_text("utf-8-sig") for form in forms}
    data = json.loads(text["json"])
    assert [need["baseline"] for need in data["tasks"][1]["needs"]] == ["known", "new"]
    assert data["mended"] == [{"task": "pool", "message": "The gap `Pool.Drain`"}]
    results = json.loads(text["sarif"])["runs"][0]["results"]
    assert [result["baselineState"] for result in results] == ["unchanged", "unchanged", "new"]
    assert [row["baseline"] for row in csv.DictReader(text["csv"].splitlines())] == ["known", "known", "new"]
    assert (text["github"].count("::warning"), text["markdown"].count("**warning**")) == (1, 1)
    assert all("Pool.Drain" in text[form] for form in ("markdown", "html"))
    assert text["html"].count('data-kinds="gap new"') == 1


def test_a_gap_is_known_only_in_its_own_task(tasks):
    shutil.copytree(tasks / "retry", tasks / "z/retry")
    write(tasks / "retry", {"task.md": "Add `max_jitter`."})
    save(tasks)
    assert check(tasks, "z")[0] == 0
    write(tasks / "retry", PYTHON_TASK)
    assert check(tasks, "retry")[0] == 1
    shutil.copytree(tasks / "pool", tasks / "copy")
    assert check(tasks, "copy")[0] == 1


def test_a_need_that_was_stated_is_new_as_a_gap(tasks):
    write(tasks / "retry", {"task.md": "Add `max_jitter`."})
    save(tasks)
    write(tasks / "retry", PYTHON_TASK)
    assert check(tasks)[0] == 1


def test_an_inherited_gap_is_known_when_its_origin_is_left_out(tasks):
    write(tasks / "sequel", PYTHON_TASK | {"specgap.toml": '[task]\nafter = ["../retry"]\n'})
    save(tasks)
    assert check(tasks)[1][-1].endswith("0 new, 3 known, 0 mended")
    assert check(tasks, "sequel")[1][-1].endswith("0 new, 1 known, 0 mended")
    save(tasks, "sequel")
    assert check(tasks)[1][-1].endswith("0 mended")


def test_a_shared_finding_is_known_whichever_task_shows_it(tasks):
    write(tasks, {"specgap.toml": STALE})
    save(tasks)
    write(tasks / "a-first", PYTHON_TASK | {"task.md": "Add `max_jitter`."})
    assert check(tasks)[0] == 0
    assert check(tasks, "pool")[1][-1].endswith("0 mended")
    write(tasks, {"specgap.toml": STALE.replace("gone", "other")})
    status, lines = check(tasks)
    assert status == 1
    assert lines[-1].endswith("1 new, 3 known, 1 mended")


def test_what_could_not_be_checked_is_neither_mended_nor_excused(tasks):
    shutil.copytree(tasks / "pool", tasks / "broken")
    write(tasks / "broken", {"specgap.toml": "[task"})
    save(tasks)
    write(tasks / "pool", {"specgap.toml": "[task"})
    write(tasks / "retry", {"tests/test_net.py": "def test_x(:\n"})
    status, lines = check(tasks)
    assert status == 2
    assert lines[-1].endswith("1 new, 0 known, 0 mended")
    assert check(tasks, "broken")[0] == 2


def test_a_gap_below_the_runs_confidence_is_not_mended(tasks):
    write(
        tasks / "retry", {"tests/test_more.py": "from net import absent\n\n\ndef test_it():\n    absent()\n"}
    )
    save(tasks, "--min-confidence", "possible")
    assert "absent" in [
        need["name"] for need in json.loads((tasks / "saved.json").read_text())["tasks"][1]["needs"]
    ]
    assert check(tasks)[1][-1].endswith("0 mended")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_saved_on_windows(tasks, encoding):
    write(tasks / "retry", {"specgap.toml": STALE})
    text = (
        json.dumps(run_json("check", cwd=tasks), indent=2).replace(str(tasks), "C:/set").replace("/", "\\\\")
    )
    text = text.replace("\n", "\r\n")
    (tasks / "saved.json").write_bytes(text.encode(encoding))
    assert check(tasks)[0] == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read"),
        (b"", "not a baseline"),
        (b"\x80", "not a baseline"),
        (b"[" * 100_000, "not a baseline"),
        (b'{"version": "2.1.0", "runs": []}', "not a baseline"),
        (b'{"version": 1, "tasks": [{"id": "a"}]}', "not a baseline"),
        (b'{"version": 2, "tasks": []}', "version 2"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_baseline_is_a_wrong_call(tasks, content, cause):
    write(tasks, {} if content is None else {"saved.json": content})
    done = run("check", "--baseline", "saved.json", cwd=tasks)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
