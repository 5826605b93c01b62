"""The forms in which a task can be stored, and what is said of bad ones."""

import gzip
import json
import os

import pytest

import specgap
from support import GO_TASK, PYTHON_TASK, audit, commit, gaps, git, part, rules, run, write

GO_GAPS = ["Drain", "defaultSize"]


@pytest.fixture
def project(tmp_path):
    """A repository whose last commit holds the solution and the tests."""
    repo = tmp_path / "repos/acme/depot"
    commit(repo, part(GO_TASK, "base"))
    commit(repo, part(GO_TASK, "solution") | part(GO_TASK, "tests"))
    return repo


def task(folder, manifest, **files):
    return write(folder, {"task.md": "", "specgap.toml": f"version = 1\n[task]\n{manifest}\n", **files})


def row(project, **changes):
    return {
        "instance_id": "depot-1",
        "repo": "acme/depot",
        "base_commit": git(project, "rev-parse", "HEAD^").strip(),
        "problem_statement": "Pools.\r\n",
        "hints_text": "`Drain` and defaultSize",
        "patch": git(project, "diff", "HEAD^", "--", "pool/pool.go"),
        "test_patch": git(project, "diff", "HEAD^", "--", "pool/pool_test.go"),
        "FAIL_TO_PASS": '["TestDrain"]',
        "PASS_TO_PASS": [],
    } | changes


def test_the_json_of_a_folder(tmp_path):
    found = audit(write(tmp_path / "pools", GO_TASK))
    assert (found["id"], found["status"], found["unchecked"], found["findings"]) == ("pools", "gaps", [], [])
    assert found["needs"][0] == {
        "name": "defaultSize",
        "kind": "constant",
        "owner": None,
        "module": "pool",
        "status": "gap",
        "rule": "hidden-name",
        "severity": "warning",
        "confidence": "certain",
        "uses": [{"path": "pool/pool_test.go", "line": 6, "column": 19}],
        "tests": ["TestDrain"],
        "blocked_tests": 2,
        "interface": "The package `pool` must declare the constant `defaultSize` (relied on by 2 required tests).",
        "why": "A gap: the base lacks it, and the task never names it.",
        "advice": None,
        "misnamed": None,
        "reach": [],
    }


@pytest.mark.parametrize(
    "manifest",
    [
        'base = { repo = "acme/depot", rev = "main^" }\nchange = { rev = "main" }',
        'base = { repo = "acme/depot" }\nchange = { rev = "main" }',
        'base = { repo = "../repos/acme/depot", rev = "main^" }\nchange = "worktree"',
        'base = { repo = "acme/bare", rev = "main^" }\nchange = "all.patch"',
        'base = { repo = "acme/bare", rev = "main^" }\ntests = "t.diff"\nsolution = "s.diff"\nafter = ["../M0"]',
        'base = "start"\ntests = "t.diff"\nsolution = "answer"',
        'base = "start"\ntests = "t.diff"',
    ],
)
def test_forms_of_a_manifest(tmp_path, project, manifest):
    git(project, "clone", "-q", "--bare", ".", "../bare")
    stored = row(project)
    patches = {"t.diff": stored["test_patch"], "s.diff": stored["patch"]}
    patches["all.patch"] = "".join(patches.values())
    folder = task(tmp_path / "task", manifest, **{name: text.encode() for name, text in patches.items()})
    write(folder / "start", part(GO_TASK, "base"))
    write(folder / "answer", part(GO_TASK, "solution"))
    assert gaps(audit(folder, repos=tmp_path / "repos")) == GO_GAPS


def test_repositories_are_found_by_variable_and_in_the_cache(tmp_path, project, monkeypatch):
    folder = task(tmp_path / "task", 'base = { repo = "acme/depot" }\nchange = { rev = "main" }')
    assert "specgap.toml:3: the repository `acme/depot` is not at" in audit(folder)["error"]
    with monkeypatch.context() as patch:
        patch.setenv("SPECGAP_REPOS", str(tmp_path / "repos"))
        assert gaps(audit(folder)) == GO_GAPS
    monkeypatch.setenv("SPECGAP_CACHE", str(tmp_path))
    assert gaps(audit(folder)) == GO_GAPS


def test_a_worktree_counts_untracked_files_but_not_ignored_ones(tmp_path):
    commit(tmp_path, part(GO_TASK, "base") | {".gitignore": "scratch_test.go\n"})
    task(tmp_path, 'base = { repo = ".", rev = "main" }\nchange = "worktree"')
    assert rules(audit(tmp_path)) == ["no-tests"]

    write(tmp_path, part(GO_TASK, "tests") | {"pool/scratch_test.go": "package pool\nvar _ = ignored\n"})
    before = {path: path.stat().st_mtime_ns for path in (tmp_path / ".git").rglob("*")}
    assert [need["kind"] for need in audit(tmp_path)["needs"]] == ["name", "method"]
    write(tmp_path, part(GO_TASK, "solution"))
    assert [need["kind"] for need in audit(tmp_path)["needs"]] == ["constant", "method"]
    assert {path: path.stat().st_mtime_ns for path in (tmp_path / ".git").rglob("*")} == before


def test_an_unfinished_solution_in_a_worktree_hides_nothing(tmp_path):
    commit(tmp_path, part(GO_TASK, "base"))
    task(tmp_path, 'base = { repo = ".", rev = "main" }\nchange = "worktree"')
    write(
        tmp_path,
        part(GO_TASK, "tests") | {"pool/size.go": "package pool\n\n// Drains.\nconst defaultSize = 8\n"},
    )
    assert gaps(audit(tmp_path)) == GO_GAPS
    write(tmp_path, {"pool/pool_test.go": "package pool\n\nvar _ = defaultSi\n"})
    assert gaps(audit(tmp_path)) == [], "the start of a name that the solution adds is half-typed"


def test_nothing_is_stale_in_a_worktree_with_no_tests(tmp_path):
    commit(tmp_path, part(GO_TASK, "base"))
    task(
        tmp_path,
        'base = { repo = ".", rev = "main" }\nchange = "worktree"\n[[waiver]]\nname = "a"\nreason = "r"',
    )
    line = "- The package `pool` must declare the name `b` (relied on by 1 required test)."
    assert rules(audit(write(tmp_path, {"task.md": f"## Interface addendum\n{line}"}))) == ["no-tests"]


def test_a_text_in_another_letter_case(tmp_path):
    write(tmp_path / "one", GO_TASK).joinpath("task.md").rename(tmp_path / "one/Task.md")
    assert gaps(audit(tmp_path)) == GO_GAPS


def test_tests_in_two_forms_need_a_choice(tmp_path):
    assert "both `tests/` and `test.patch`" in audit(write(tmp_path, GO_TASK | {"test.patch": ""}))["error"]


def test_a_rows_other_texts_count(tmp_path, project):
    more = {"requirements": json.dumps("Add:\ndefaultSize"), "interface": "`Drain`"}
    write(tmp_path, {"row.json": json.dumps(row(project, **more))})
    assert audit(tmp_path / "row.json", repos=tmp_path / "repos")["status"] == "clean"


def test_a_broken_data_set_in_a_folder_is_reported(tmp_path):
    assert audit(write(tmp_path, {"cut.jsonl.gz": gzip.compress(b"{}")[:-4]}))["status"] == "error"


def test_converted_line_ends_are_no_solution(tmp_path):
    commit(tmp_path, part(GO_TASK, "base"))
    task(tmp_path, 'base = { repo = ".", rev = "main" }\nchange = "worktree"')
    write(
        tmp_path,
        part(GO_TASK, "tests") | {"pool/pool.go": GO_TASK["base/pool/pool.go"].replace("\n", "\r\n")},
    )
    assert gaps(audit(tmp_path)) == GO_GAPS


def test_a_repositorys_filters_are_not_run(tmp_path):
    repo = tmp_path / "repo"
    commit(repo, part(GO_TASK, "base") | {".gitattributes": "* filter=mark\n"})
    git(repo, "config", "filter.mark.clean", f"touch '{tmp_path}/ran'; cat")
    git(repo, "config", "filter.mark.required", "true")
    os.utime(repo / ".git/index", (1, 1))
    write(task(repo, 'base = { repo = ".", rev = "main" }\nchange = "worktree"'), part(GO_TASK, "tests"))
    assert gaps(audit(repo)) == GO_GAPS
    assert not (tmp_path / "ran").exists()
    git(repo, "diff-index", "main")
    assert (tmp_path / "ran").exists(), "git by itself does run it"


def test_unusual_test_paths_can_be_listed(tmp_path):
    commit(tmp_path, part(PYTHON_TASK, "base"))
    write(
        tmp_path, part(PYTHON_TASK, "solution") | {"checks/net_checks.py": PYTHON_TASK["tests/test_net.py"]}
    )
    manifest = 'base = { repo = ".", rev = "main" }\nchange = "worktree"\n'
    assert gaps(audit(task(tmp_path, manifest))) == []
    assert gaps(audit(task(tmp_path, manifest + 'test_files = ["checks/"]'))) == ["max_jitter"]


def test_a_missing_blob_matters_only_if_it_is_read(tmp_path, project):
    commit(project, {"data.txt": "large\n"})
    folder = task(
        tmp_path / "task",
        'base = { repo = "../repos/acme/depot", rev = "main~2" }\nchange = { rev = "main" }',
    )

    def lose(path):
        blob = git(project, "rev-parse", f"main:{path}").strip()
        (project / ".git/objects" / blob[:2] / blob[2:]).unlink()

    lose("data.txt")
    assert gaps(audit(folder)) == GO_GAPS
    lose("pool/pool_test.go")
    assert "lacks the content of `pool/pool_test.go`" in run("check", folder).stdout


@pytest.mark.parametrize(
    ("manifest", "error"),
    [
        ('[task]\ntets = "t"', "specgap.toml:2: unknown key `tets` in `task`; did you mean `tests`?"),
        ("[tsak]", "specgap.toml:1: unknown key `tsak`; did you mean `task`?"),
        (
            '[task]\nbase = { repo = "a/b", ref = "c" }',
            "unknown key `ref` in `task.base`; did you mean `rev`?",
        ),
        ("[task]\ntext = 3", "specgap.toml:2: `task.text`: expected `str`, got `int`"),
        ("[task]\ntext = ", "specgap.toml: not valid TOML"),
        ("version = 2", "this specgap reads `version = 1`, not 2"),
        (
            '[rules]\nhiden-name = "off"',
            "specgap.toml:2: unknown rule `hiden-name`; did you mean `hidden-name`?",
        ),
        ('[rules]\nhidden-name = "loud"', "a level is error, warning, hint or off"),
        ('[[waiver]]\nname = "x"', "`waiver` needs the key `reason`"),
        (
            '[[waiver]]\nname = "x"\nreason = "r"\n[[waiver]]\nname = "y"\nreason = " "',
            ":5: the waiver of `y` needs a",
        ),
        ('[task]\ntests = "tests"\nchange = "worktree"', "specgap.toml:3: `change` stands for both"),
        ('[task]\nchange = "worktree"', "this `change` needs `base = {"),
        ('[task]\naddendum = "specgap.toml"', "needs a file of its own"),
        ('[task]\ntext = "gone.md"', "the `text` file `gone.md` does not exist"),
        ('[task]\nbase = "gone"', "the base folder `gone` does not exist"),
        ('[task]\nsolution = "gone.patch"', "at `gone.patch`, which does not exist"),
        ("[task]\nscored = []", "`scored` lists no tests"),
        (
            '[task]\nbase = { repo = "base", rev = "main" }',
            "cannot open the repository `base`: not a git repository",
        ),
        ('[task]\nbase = { repo = "../repos/acme/depot", rev = "--help" }', "has no commit `--help`"),
        ('[task]\nbase = { repo = "../repos/acme/depot" }', "`base` needs a `rev`"),
    ],
)
def test_a_bad_manifest_stops_only_its_task(tmp_path, project, manifest, error):
    write(tmp_path / "bad", GO_TASK | {"specgap.toml": manifest})
    write(tmp_path / "good", GO_TASK)
    bad, good = specgap.check(tmp_path)["tasks"]
    assert bad["status"] == "error"
    assert error in bad["error"]
    assert gaps(good) == GO_GAPS


def test_a_text_that_is_not_utf8(tmp_path):
    assert (
        "task.md: not UTF-8" in audit(write(tmp_path, GO_TASK | {"task.md": "é".encode("utf-16")}))["error"]
    )


def test_a_patch_that_does_not_apply(tmp_path):
    patch = "--- a/net.py\n+++ b/net.py\n@@ -1 +1 @@\n-other\n+new\n"
    files = {"specgap.toml": '[task]\nsolution = "s.patch"', "s.patch": patch}
    found = audit(write(tmp_path, PYTHON_TASK | files))
    assert found["status"] == "error"
    assert "s.patch:3: the patch does not apply: `net.py`" in found["error"]


def test_files_that_are_not_understood_are_never_clean(tmp_path):
    tests = {"tests/test_net.py": "def test_a(:\n", "tests/net_test.rb": "", "tests/notes.txt": ""}
    found = audit(write(tmp_path, PYTHON_TASK | tests))
    assert found["status"] == "incomplete"
    assert found["unchecked"] == [
        {"path": "test_net.py", "reason": "syntax error at line 1"},
        {"path": "net_test.rb", "reason": "specgap does not read .rb files"},
    ]


def test_a_link_out_of_a_folder_is_not_read(tmp_path):
    folder = write(tmp_path / "task", PYTHON_TASK)
    write(tmp_path, {"private.py": "def broken(:"})
    (folder / "tests/test_linked.py").symlink_to(tmp_path / "private.py")
    found = audit(folder)
    assert found["unchecked"] == []
    assert "test_linked.py: is a link" in found["error"]


def test_paths(tmp_path):
    folder = write(tmp_path / "task", PYTHON_TASK)
    assert audit(folder / "tests/test_net.py") == audit(folder / "task.md") == audit(folder)
    assert len(specgap.check(tmp_path, folder)["tasks"]) == 1
    with pytest.raises(specgap.SpecgapError, match="no such file"):
        specgap.check(tmp_path / "gone")
    with pytest.raises(specgap.SpecgapError, match="no tasks here"):
        specgap.check(write(tmp_path / "other", {"package.json": "{}"}))


@pytest.mark.parametrize(
    ("name", "encode"),
    [
        ("rows.jsonl", lambda rows: "".join(json.dumps(r) + "\n" for r in rows).encode()),
        ("rows.jsonl", lambda rows: "\r\n\r\n".join(map(json.dumps, rows)).encode("utf-8-sig")),
        ("rows.json", lambda rows: "\n".join(map(json.dumps, rows)).encode()),
        ("ROWS.JSON", lambda rows: json.dumps(rows, indent=2).encode()),
        ("rows.json.gz", lambda rows: gzip.compress(json.dumps(rows).encode())),
        ("rows.jsonl.gz", lambda rows: gzip.compress("\n".join(map(json.dumps, rows)).encode())),
    ],
)
def test_rows(tmp_path, project, name, encode):
    second = row(project, instance_id="depot-2", patch="", problem_statement="<!-- defaultSize -->")
    write(tmp_path, {f"data/{name}": encode([row(project), second])})
    for path in (tmp_path / "data" / name, tmp_path / "data"):
        first, second = specgap.check(path, repos=tmp_path / "repos")["tasks"]
        assert (first["id"], gaps(first), first["needs"][0]["blocked_tests"]) == ("depot-1", GO_GAPS, 1)
        assert gaps(second) == ["Drain"]


def test_bad_rows_stop_only_themselves(tmp_path, project):
    changes = [
        {"repo": "../.."},
        {"base_commit": "0" * 40},
        {"FAIL_TO_PASS": "[oops"},
        {"test_patch": "x"},
        {},
    ]
    lines = ["{cut", '{"instance_id": "bare"}', *(json.dumps(row(project, **change)) for change in changes)]
    write(tmp_path, {"rows.jsonl": "\n".join(lines), "cut.jsonl.gz": gzip.compress(b"{}")[:-4]})
    *bad, good, cut = specgap.check(
        tmp_path / "rows.jsonl", tmp_path / "cut.jsonl.gz", repos=tmp_path / "repos"
    )["tasks"]
    causes = [
        "malformed",
        "missing required field `repo`",
        "not of the form",
        "no commit",
        "FAIL_TO_PASS",
        "not a patch",
    ]
    for line, (found, cause) in enumerate(zip(bad, causes, strict=True), 1):
        assert f"rows.jsonl:{line}: " in found["error"]
        assert cause in found["error"]
    assert [found["id"] for found in bad[:2]] == ["rows.jsonl:1", "bare"]
    assert gaps(good) == GO_GAPS
    assert "cut.jsonl.gz: cannot be read" in cut["error"]


def test_a_harnesss_ids_that_miss_every_touched_test_hide_no_gap(project, tmp_path):
    ids = '["TestUnheardOf", "pool/pool.go::TestElsewhere"]'
    rows = write(tmp_path, {"rows.json": json.dumps(row(project, FAIL_TO_PASS=ids))}) / "rows.json"
    found = audit(rows, repos=project.parents[1])
    assert (gaps(found), rules(found)) == (["Drain", "defaultSize"], ["unmatched-test"])
