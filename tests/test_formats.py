"""Benchmarks that are stored as folders."""

import pickle

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import specgap
from folder_formats import (
    CANARY,
    KEPT,
    SCORED,
    TEXT,
    TEXT_FILES,
    as_json,
    chain_rows,
    converted,
    deepswe,
    harbor,
    stored,
    swe_chain,
    swe_milestone,
    task_repo,
    terminal_bench,
)
from specgap.audit.interface import HEADING
from specgap.tasks.discovery import discover
from specgap.tasks.folder import FolderTask
from specgap.tasks.task import Origin
from specgap.trees.files import Files
from support import PYTHON_TASK, audit, gaps, git, rules, run, run_json, write

CHAIN = "net_1.0.0_to_1.1.0"
LISTING = [deepswe, converted, task_repo, swe_chain, swe_milestone]


@pytest.fixture(autouse=True)
def repos(isolated, tmp_path, monkeypatch):
    monkeypatch.setenv("SPECGAP_REPOS", str(tmp_path / "repos"))


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("layout", TEXT_FILES)
def test_the_gap_is_found_and_fixed_in_the_text_alone(tmp_path, layout, windows):
    folder = stored(tmp_path, layout, windows=windows)
    task = audit(folder)
    assert gaps(task) == ["max_jitter"]
    assert "def retry(call, max_jitter" in task["needs"][0]["interface"], "the solution was read"
    before = contents(folder)
    assert run("fix", folder).returncode == 0
    after = contents(folder)
    assert [name for name in after if after[name] != before.get(name)] == [TEXT_FILES[layout]]
    assert not windows or b"\n" not in after[TEXT_FILES[layout]].replace(b"\r\n", b"")
    task = audit(folder)
    assert (task["status"], task["findings"]) == ("clean", [])


@pytest.mark.parametrize("layout", LISTING)
def test_scored_tests_are_read_and_dropped(tmp_path, layout):
    (task,) = discover([stored(tmp_path, layout)])
    assert pickle.loads(pickle.dumps(task)) == task
    assert list(task.brief(Files()).scored) == [SCORED, KEPT]
    ((path, text),) = task.without_scored(Files(), {SCORED}).items()
    assert list(task.brief(Files({path: text})).scored) == [KEPT]
    lost = set(path.read_text().splitlines()) ^ set(text.splitlines())
    assert not any(KEPT in line for line in lost)
    assert task.without_scored(Files(), {"absent"}) == {}


@pytest.mark.parametrize("layout", LISTING)
def test_waiving_says_that_no_failing_test_is_left(tmp_path, layout):
    results = {SCORED: {"status": "error"}, KEPT: {"status": "passed"}}
    cross = {f"oracle/{CHAIN}/1.1.0/v1.0.0_cross_test_results.json": as_json({"results": results})}
    folder = stored(tmp_path, layout, cross)
    assert list(discover([folder])[0].failing(Files())) == [SCORED]
    done = run_json("fix", folder, "--waive")
    (task,) = done["tasks"]
    assert (task["scored_left"], task["fail_to_pass_left"]) == (1, 0)
    assert done["cost"]["no_fail_to_pass"] == [task["id"]]


@pytest.mark.parametrize(
    ("layout", "part", "whole"), [(swe_milestone, "t/srs", "set/t"), (swe_chain, "metadata", "set")]
)
def test_a_copy_takes_all_that_the_format_stores(tmp_path, layout, part, whole):
    done = run("fix", stored(tmp_path, layout) / part, "--output", "copy", cwd=tmp_path)
    assert (done.returncode, done.stderr.endswith(f"so name {whole}\n")) == (2, True)
    assert not (tmp_path / "copy").exists()


def test_swe_chain_rows_in_another_file_say_where_they_are_read(tmp_path):
    write(tmp_path, {"train.jsonl": chain_rows(("1.0", "1.1", TEXT))})
    assert "`data/<chain>_specs_chain.jsonl`" in audit(tmp_path / "train.jsonl")["error"]


def test_origins_and_ids(tmp_path):
    (task,) = discover([stored(tmp_path / "a", deepswe)])
    base = git(tmp_path / "a/repos/acme/net", "rev-parse", "HEAD^")[:7]
    assert task.origin(Files()) == Origin("acme/net", (base,), "https://example.com/acme/net.git")
    write(tmp_path / "a/set", {"specgap.toml": '[dataset.repos]\n"acme/net" = "fork/net"\n'})
    assert task.origin(Files()) == Origin("fork/net", (base,))
    for layout, name in ((swe_chain, f"{CHAIN}/1.1.0"), (swe_milestone, "t/M1.1"), (task_repo, "t")):
        (task,) = discover([stored(tmp_path / layout.__name__, layout)])
        assert (task.default_id, task.brief(Files()).id, task.origin(Files()).name) == (
            name,
            name,
            "acme/net",
        )


@pytest.mark.parametrize("part", ["t/instruction.md", "t/tests/config.json"])
def test_a_file_of_a_task_stands_for_it(tmp_path, part):
    assert gaps(audit(stored(tmp_path, converted) / part)) == ["max_jitter"]


def test_the_canary_stays_on_top(tmp_path):
    folder = stored(tmp_path, deepswe)
    run("fix", folder)
    assert (folder / "t/instruction.md").read_text().startswith(f"{CANARY}{TEXT}\n## ")


def test_a_canary_line_may_end_in_a_carriage_return(tmp_path):
    text = (CANARY + TEXT).replace("\n", "\r")
    assert gaps(audit(stored(tmp_path, deepswe, {"t/instruction.md": text}))) == ["max_jitter"]


def test_a_task_table_overrides_the_format(tmp_path):
    changes = {
        "t/environment/Dockerfile": "FROM example.com/private\nWORKDIR /app\n",
        "t/other.md": "Nothing.",
        "t/instruction.md": "`max_jitter`",
    }
    folder = stored(tmp_path, harbor, changes)
    assert "it may be in the Docker image `example.com/private`; add `base = {" in audit(folder)["error"]
    write(folder, {"t/specgap.toml": '[task]\nid = "mine"\ntext = "other.md"\nbase = "environment/code"\n'})
    task = audit(folder)
    assert (task["id"], gaps(task)) == ("mine", ["max_jitter"])


@pytest.mark.parametrize(
    ("layout", "changes", "cause"),
    [
        (swe_chain, {"specgap.toml": None}, 'add `repos = { "net" = "owner/name" }` under `[dataset]`'),
        (
            swe_chain,
            {
                f"data/{CHAIN}_specs_chain.jsonl": "{\n",
                f"metadata/{CHAIN}/1.1.0/synthetic/v1.1.0_specs.md": None,
            },
            ":1: not a SWE-Chain row",
        ),
        (
            swe_chain,
            {f"data/{CHAIN}_specs_chain.jsonl": chain_rows(("0.9", "1.1.0", ""))},
            "has no tag for 0.9",
        ),
        (task_repo, {"t/task.yaml": "base_commit: abc\n"}, 'add `repo = "owner/name"` under `[dataset]`'),
        (task_repo, {"t/task.yaml": "repo: acme/net\n"}, "stores no base commit; add `base = {"),
        (task_repo, {"t/task.yaml": "a: b\nrepo: [\n"}, "task.yaml:3: not valid YAML"),
        (task_repo, {"t/tests.json": '{"FAIL_TO_PASS": 3}'}, "`FAIL_TO_PASS` is not a list of test ids"),
        (deepswe, {"t/task.toml": "[metadata"}, "task.toml: not valid TOML"),
        (deepswe, {"t/tests/config.json": "{"}, "config.json: not valid JSON"),
        (terminal_bench, {"t/task.yaml": "instruction: [a]\n"}, "needs an `instruction` that is a string"),
        (swe_milestone, {"t/dependencies.csv": "a,b\n"}, "needs the columns `source_id` and `target_id`"),
        (
            swe_milestone,
            {
                "t/metadata.json": '{"repo_name": "acme/net", "milestones": [{"id": "M1.1", "tag_name_start": "gone"}]}'
            },
            "has no `gone`; copy the repository out of the milestone's Docker image",
        ),
    ],
)
def test_what_is_lacking_is_named(tmp_path, layout, changes, cause):
    assert cause in audit(stored(tmp_path, layout, changes))["error"]


def test_a_repository_that_the_manifest_gives_by_path(tmp_path):
    changes = {
        "specgap.toml": '[dataset]\nrepo = "../repos/acme/net"\n',
        "t/metadata.json": '{"repo_name": "acme/absent"}',
    }
    assert gaps(audit(stored(tmp_path, swe_milestone, changes))) == ["max_jitter"]


@pytest.mark.parametrize("dropped", ["data/", "metadata/"])
def test_a_chain_needs_only_its_rows_or_its_folders(tmp_path, dropped):
    specs = f"metadata/{CHAIN}/1.1.0/synthetic/v1.1.0_specs.md"
    folder = stored(
        tmp_path,
        lambda upstream: {
            name: text
            for name, text in (swe_chain(upstream) | {specs: TEXT}).items()
            if not name.startswith(dropped)
        },
    )
    assert gaps(audit(folder)) == ["max_jitter"]


def test_an_upgrade_may_keep_the_tests_but_not_lack_them(tmp_path):
    rows = chain_rows(("1.1.0", "1.2.0", ""), ("1.1.0", "1.3.0", ""))
    folder = stored(tmp_path, swe_chain, {f"data/{CHAIN}_specs_chain.jsonl": rows})
    git(tmp_path / "repos/acme/net", "tag", "1.2.0")
    kept, lacking = specgap.check(folder)["tasks"]
    assert (kept["error"], rules(kept)) == (None, ["no-tests"])
    assert "no tag for 1.3.0" in lacking["error"]


def test_every_row_of_a_chain_is_fixed_in_one_run(tmp_path):
    name, stale = (
        f"data/{CHAIN}_specs_chain.jsonl",
        "\n## {}\n\n- The module `gone` must exist (relied on by 1 required test).\n",
    )
    rows = chain_rows(("1.0.0", "1.1.0", TEXT + stale.format(HEADING.lstrip("# "))), ("1.0.0", "1.2.0", TEXT))
    folder = stored(tmp_path, swe_chain, {name: rows})
    git(tmp_path / "repos/acme/net", "tag", "1.2.0")
    assert run("fix", folder).returncode == 0
    assert [task["status"] for task in specgap.check(folder)["tasks"]] == ["clean", "clean"]
    assert "`gone`" not in (folder / name).read_text()


def test_an_upgrade_comes_after_the_one_before(tmp_path):
    rows = chain_rows(("0.9", "1.0.0", "Later, `max_jitter`."), ("1.0.0", "1.1.0", TEXT))
    folder = stored(tmp_path, swe_chain, {f"data/{CHAIN}_specs_chain.jsonl": rows})
    first, second = discover([folder / f"data/{CHAIN}_specs_chain.jsonl"])
    assert (first.brief(Files()).after, second.brief(Files()).after) == ((), (first,))
    assert audit(second.home)["needs"][0]["status"] == "earlier-task"


@pytest.mark.parametrize(
    ("files", "earlier"),
    [
        ({}, ["P"]),
        ({"dependencies.csv": "source_id,target_id,type\nA,M1.1,FUNC\n#B,M1.1,\nM1.1,C,\n"}, ["A"]),
        ({"dependencies.csv": b'\xef\xbb\xbfEdges\r\n\r\n"Target_ID"; source_id\r\n\r\nM1.1; A\r\n'}, ["A"]),
        (
            {
                "dependencies.csv": "source_id\ttarget_id\nA\tM1.1\n",
                "additional_dependencies.csv": "source_id,target_id\nB,M1.1\nA,M1.1",
            },
            ["A", "B"],
        ),
        (
            {
                "dependencies.csv": "source_id,target_id\nA,M1.1\nB,M1.1\n",
                "selected_milestone_ids.txt": "B\nM1.1\n",
            },
            ["B"],
        ),
    ],
)
def test_milestones_come_after_their_dependencies(tmp_path, files, earlier):
    metadata = as_json({"milestones": [{"id": "M1.1", "parent_milestones": ["P"]}]})
    write(tmp_path, files | {"metadata.json": metadata, "srs/M1.1/SRS.md": "", "srs/A/SRS.md": ""})
    after = FolderTask(tmp_path / "srs/M1.1").brief(Files()).after
    assert after == tuple(FolderTask(tmp_path / "srs" / name) for name in earlier)
    assert len(discover([tmp_path])) == (1 if "selected_milestone_ids.txt" in files else 2)


def test_an_earlier_milestone_without_its_text_is_named(tmp_path):
    task = audit(stored(tmp_path, swe_milestone, {"t/dependencies.csv": "source_id,target_id\nM0,M1.1\n"}))
    assert "`t/M0` cannot be read: `SRS.md` does not exist" in task["findings"][0]["message"]


def steps(upstream):
    files = {
        name: text for name, text in harbor().items() if name.startswith(("t/environment", "t/tests/test.sh"))
    }
    return files | {
        "t/task.toml": '[[steps]]\nname = "wait"\n\n[[steps]]\nname = "cap"\n',
        "t/steps/wait/instruction.md": "Add `max_jitter`, and later `max_tries`.",
        "t/steps/wait/tests/test_net.py": PYTHON_TASK["tests/test_net.py"],
        "t/steps/wait/solution/solve.sh": "echo 'def retry(call, max_jitter=0): ...' > net.py",
        "t/steps/cap/instruction.md": "Give up.",
        "t/steps/cap/workdir/given.py": "LIMIT = 3\n",
        "t/steps/cap/tests/test_cap.py": "from given import LIMIT\nfrom net import retry, give_up\n\n\ndef test_cap():\n    retry(give_up, max_jitter=1, max_tries=LIMIT)\n",
        "t/steps/cap/solution/solve.sh": "cat >net.py <<X\ndef give_up(): ...\ndef retry(call, max_jitter=0, max_tries=1): ...\nX\n",
        "t/steps/unlisted/instruction.md": "",
    }


def test_a_step_starts_from_the_solution_of_the_one_before(tmp_path):
    cap, wait = specgap.check(stored(tmp_path, steps))["tasks"]
    assert (wait["id"], wait["status"], cap["id"]) == ("t/wait", "clean", "t/cap")
    assert {need["name"]: need["status"] for need in cap["needs"]} == {
        "give_up": "gap",
        "max_tries": "earlier-task",
    }


def test_a_step_after_an_unreadable_solution_has_no_base(tmp_path):
    folder = stored(tmp_path, steps, {"t/steps/wait/solution/solve.sh": "sed -i s/a/b/ net.py"})
    assert (
        "the base cannot be known: the solution of `t/wait` cannot be read"
        in audit(folder / "t/steps/cap")["error"]
    )


STYLES = [
    "instruction: |-\n    One.\n    \n    Say it twice.\n\n",
    "instruction: |2  # Note\n    One.\n  Say it twice.\n",
    "instruction: >\n  One.\n\n  Say it\n  twice.\n",
    "instruction: One. Say it\n  twice.  # Note\n",
    "instruction:\n  One. Say it twice.\n",
    "instruction: 'One''s. Say it twice.'\n",
    'instruction: "\\x4fne \\"\\u00e9\\".\\n\\\n  Say it twice."\n',
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("style", STYLES)
def test_a_yaml_instruction_is_located_and_written_back(tmp_path_factory, style, newline):
    text = f"# Top\n{style}# Who\nauthor:   Ada  # Her\n".replace("\n", newline)
    folder = write(tmp_path_factory.mktemp("task"), {"task.yaml": text.encode(), "run-tests.sh": ""})
    document = FolderTask(folder).brief(Files()).text
    container, at = document.container, document.text.index("twice")
    assert text[container.offset(at) : container.offset(at + 5)] == "twice"

    @given(st.text("ab #:-'\"\\\n\t\r\x85é"))
    def keeps_the_rest(more):
        written = container.holding(document.text + more)
        assert yaml.safe_load(written)["instruction"].rstrip("\n") == (document.text + more).rstrip("\n")
        assert written.startswith("# Top") and written.endswith(text[text.index("# Who") :])

    keeps_the_rest()
    written = container.holding(f"{document.text.rstrip()}\n\n- More\n")
    assert ("# Note" in written) == ("# Note" in text) and f"  - More{newline}" in written
    assert "|" not in style or written.startswith(text[: text.index("twice.")])
