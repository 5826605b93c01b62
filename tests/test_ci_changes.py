"""`check --changed-since`"""

import gzip
import json
import shutil

import pytest

from support import PYTHON_TASK, commit, git, part, run, run_json, write

STATED = {"task.md": "Add `max_jitter`."}


def under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


@pytest.fixture
def checkout(tmp_path):
    files = under("a", PYTHON_TASK) | under("group/b", PYTHON_TASK) | under("group/c", PYTHON_TASK)
    commit(tmp_path / "set", files | {"README.md": "Tasks\n"})
    return tmp_path / "set"


def audited(folder, *arguments, since="HEAD", **environment):
    data = run_json("check", "--changed-since", since, *arguments, cwd=folder, **environment)
    return [task["id"] for task in data["tasks"]]


def test_nothing_changed_passes_in_every_format_and_says_so(checkout):
    write(checkout, {"README.md": "More\n", "a/notes.txt": "Not an input\n"})
    (checkout / "a/task.md").touch()
    for form in ("full", "sarif", "github", "markdown", "html"):
        done = run("check", "--changed-since", "HEAD", "--format", form, cwd=checkout)
        assert done.returncode == 0
        assert "Left out 3 tasks with no change since" in done.stdout
        assert "No gaps" not in done.stdout


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a/task.md": "Other"}, ["a"]),
        ({"a/base/net.py": "\n"}, ["a"]),
        ({"group/b/tests/new/test_more.py": "\n"}, ["b"]),
        ({"group/specgap.toml": "[rules]\n"}, ["b", "c"]),
        ({"specgap.toml": "[rules"}, ["a", "b", "c"]),
        (under("d", PYTHON_TASK), ["d"]),
    ],
)
def test_a_change_counts_untracked_staged_or_committed(checkout, files, expected):
    write(checkout, files)
    assert audited(checkout) == expected
    git(checkout, "add", "-A")
    assert audited(checkout / "group", "..") == expected
    commit(checkout, {})
    assert (audited(checkout), audited(checkout, since="HEAD~1")) == ([], expected)


def test_deleted_moved_and_ignored_files(checkout):
    shutil.rmtree(checkout / "a/solution")
    git(checkout, "mv", "group/b", "group/moved")
    write(checkout, under("ignored", PYTHON_TASK) | {".gitignore": "ignored\n"})
    assert audited(checkout) == ["a", "moved", "ignored"]


def test_inputs_outside_the_tasks_folder_and_behind_links(checkout, tmp_path):
    write(checkout, {"a/specgap.toml": '[task]\ntext = "../texts/a.md"\n', "one/a.md": "1", "two/a.md": "2"})
    (checkout / "texts").symlink_to("one")
    commit(checkout, {})
    (tmp_path / "link").symlink_to(checkout)
    assert audited(tmp_path, "link") == []
    write(checkout, {"one/a.md": "Other"})
    assert audited(tmp_path, "link") == ["a"]
    commit(checkout, {})
    (checkout / "texts").unlink()
    (checkout / "texts").symlink_to("two")
    assert audited(checkout) == ["a"]


def test_a_change_reaches_later_tasks_and_not_earlier_ones(checkout):
    after = '[task]\nafter = ["{}"]\n'.format
    commit(checkout, {"group/b/specgap.toml": after("../../a"), "group/c/specgap.toml": after("../b")})
    write(checkout / "group/b", STATED)
    assert audited(checkout) == ["b", "c"]
    commit(checkout, {})
    write(checkout / "a", STATED)
    assert audited(checkout, "group/c") == ["c"]
    write(checkout, {"a/specgap.toml": after("../group/c")})
    assert audited(checkout) == ["a", "b", "c"]


def test_an_earlier_task_counts_when_it_goes_and_not_while_it_stays_away(checkout):
    commit(checkout, {"a/specgap.toml": '[task]\nafter = ["../group/b"]\n'})
    shutil.rmtree(checkout / "group/b")
    assert audited(checkout) == ["a"]
    commit(checkout, {})
    assert audited(checkout) == []


def test_a_task_on_a_branch_is_always_audited_and_one_on_a_commit_is_not(checkout, tmp_path):
    commit(tmp_path / "repo", part(PYTHON_TASK, "base"))
    pinned = commit(tmp_path / "repo", part(PYTHON_TASK, "solution") | part(PYTHON_TASK, "tests"))
    base = git(tmp_path / "repo", "rev-parse", "HEAD^").strip()
    manifest = '[task]\nbase = {{ repo = "../../repo", rev = "{}" }}\nchange = {{ rev = "{}" }}\n'.format
    for name, revision in (("moving", "main"), ("pinned", pinned)):
        commit(checkout, under(name, STATED | {"specgap.toml": manifest(base, revision)}))
    assert audited(checkout) == ["moving"]


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.jsonl.gz", "rows.json", "rows.csv"])
def test_only_the_rows_that_changed(checkout, name):
    def save(*rows):
        fields = {"repo": "a/absent", "base_commit": "abc", "test_patch": ""}
        rows = [{"instance_id": row, "story": text, **fields} for row, text in rows]
        text = "\n".join(map(json.dumps, rows)) if "jsonl" in name else json.dumps(rows, indent=1)
        if name.endswith(".csv"):
            text = "\n".join(map(",".join, [rows[0], *(row.values() for row in rows)]))
        write(checkout, {f"data/{name}": gzip.compress(text.encode()) if "gz" in name else text})

    write(checkout, {"data/specgap.toml": '[dataset]\ntext = ["story"]\n'})
    save(("one", "a"), ("two", "b"), ("three", "c"))
    assert audited(checkout) == ["one", "two", "three"]
    commit(checkout, {})
    save(("zero", "z"), ("one", "a"), ("three", "c"), ("two", "changed"))
    assert audited(checkout) == ["zero", "two"]
    write(checkout, {"specgap.toml": "[rules]\n"})
    assert len(audited(checkout, "data")) == 4


def test_a_shared_waiver_is_stale_only_if_all_its_tasks_were_audited(checkout):
    waiver = '[[waiver]]\nname = "max_jitter"\nreason = "Part of the exercise."\n'
    commit(checkout, {"group/specgap.toml": waiver})
    write(checkout / "group/b", STATED)
    assert run("check", "--changed-since", "HEAD", cwd=checkout).returncode == 0
    write(checkout / "group/c", STATED)
    assert "stale-waiver" in run("check", "--changed-since", "HEAD", cwd=checkout).stdout


def test_before_the_first_commit_everything_is_new(tmp_path):
    git(write(tmp_path, under("a", PYTHON_TASK)), "init", "-q")
    assert audited(tmp_path) == ["a"]


@pytest.mark.parametrize("revision", ["absent", "", "--output=made", "-p", "HEAD\nHEAD", "HEAD:README.md"])
def test_a_bad_revision_is_a_wrong_call_and_never_an_option(checkout, revision):
    done = run("check", f"--changed-since={revision}", cwd=checkout)
    assert (done.returncode, done.stdout) == (2, "")
    assert "has no commit" in done.stderr
    assert not git(checkout, "status", "--porcelain")


def test_it_needs_a_checkout(tmp_path):
    done = run("check", "--changed-since", "HEAD", cwd=write(tmp_path, PYTHON_TASK))
    assert done.returncode == 2
    assert "needs a git checkout" in done.stderr
