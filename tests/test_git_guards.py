"""A data set gives git no options, and a repository's settings run no program."""

import json
import os
import subprocess

import pytest
from click.testing import CliRunner

from specgap.cli import commands
from specgap.model import SpecgapError
from specgap.trees import remote, repository
from specgap.trees.commit import AbsentObject, CommitTree
from specgap.trees.repository import Repository
from support import PYTHON_TASK, audit, commit, gaps, git, part, write

PROGRAMS = [
    *("core.fsmonitor", "core.pager", "pager.grep", "core.sshCommand", "core.askPass", "core.editor"),
    *("core.alternateRefsCommand", "credential.helper", "diff.external", "diff.x.command", "diff.x.textconv"),
    *("filter.x.clean", "filter.x.smudge", "filter.y.process", "remote.origin.uploadpack", "gpg.program"),
]
HOOKS = ["post-index-change", "reference-transaction", "post-checkout", "pre-auto-gc"]


@pytest.fixture
def program(tmp_path):
    """It only leaves a mark."""
    path = write(tmp_path, {"program": f"#!/bin/sh\ntouch {tmp_path}/ran\nexit 1\n"}) / "program"
    path.chmod(0o755)
    yield path
    assert not (tmp_path / "ran").exists()


def hook(git_dir, program):
    (git_dir / "hooks").mkdir(exist_ok=True)
    for name in HOOKS:
        (git_dir / "hooks" / name).symlink_to(program)


def arm(git_dir, program):
    hook(git_dir, program)
    with (git_dir / "config").open("a") as config:
        for *section, name in (key.split(".") for key in PROGRAMS):
            config.write(f"[{'.'.join(section)}]\n{name} = {program}\n")
    write(git_dir, {"info/attributes": "net.py filter=x diff=x\ntests/* filter=y diff=x\n"})


def task(folder, base, change='{ rev = "main" }'):
    manifest = f"[task]\nbase = {base}\nchange = {change}\n"
    return write(folder, {"task.md": "", "specgap.toml": manifest.encode()})


@pytest.fixture
def project(tmp_path):
    commit(tmp_path / "project", part(PYTHON_TASK, "base"))
    test = {"tests/test_net.py": PYTHON_TASK["tests/test_net.py"]}
    commit(tmp_path / "project", part(PYTHON_TASK, "solution") | test)
    return tmp_path / "project"


def test_a_checkouts_programs(tmp_path, project, program):
    arm(project / ".git", program)
    folder = task(project / "t", '{ repo = "..", rev = "main^" }', '"worktree"')
    # Git reads a file again if it may have changed since the index was written.
    os.utime(project / ".git/index", (1, 1))
    assert gaps(audit(folder)) == ["max_jitter"]
    tree = CommitTree(Repository(project), Repository(project).commit("main"))
    assert tree.search(frozenset({"retry"}), ".py") == ("net.py", "tests/test_net.py")
    for arguments, status in [
        (["check", folder, "--changed-since", "main^"], 1),
        (["waive", "max_jitter", folder, "--reason=r"], 0),
        (["fix", folder], 0),
        (["init", tmp_path / "new", "--repo", project, "--commit", "main"], 0),
    ]:
        assert CliRunner().invoke(commands, list(map(str, arguments))).exit_code == status


def test_a_bare_repository_in_the_data_set(tmp_path, project, program):
    git(tmp_path, "clone", "-q", "--bare", "project", "t/vendor")
    arm(tmp_path / "t/vendor", program)
    assert gaps(audit(task(tmp_path / "t", '{ repo = "vendor" }'))) == ["max_jitter"]


def test_a_working_tree_that_a_setting_names_is_none(tmp_path, project):
    git(tmp_path, "clone", "-q", "--bare", "project", "t/vendor")
    for setting in (("core.bare", "false"), ("core.worktree", str(tmp_path))):
        git(tmp_path / "t/vendor", "config", *setting)
    folder = task(tmp_path / "t", '{ repo = "vendor", rev = "main" }', '"worktree"')
    assert "has no working tree" in audit(folder)["error"]


def test_a_partial_clone_fetches_nothing(project, program, monkeypatch):
    # A git from before 2024 does not know this variable.
    monkeypatch.delitem(repository.SEALED, "GIT_NO_LAZY_FETCH")
    blob = git(project, "rev-parse", "main:net.py").strip()
    (project / ".git/objects" / blob[:2] / blob[2:]).unlink()
    with (project / ".git/config").open("a") as config:
        config.write(
            f'[remote "origin"]\nurl = ext::{program}\npromisor = true\n[protocol "ext"]\nallow = always\n'
        )
    with pytest.raises(AbsentObject):
        CommitTree(Repository(project), Repository(project).commit("main")).read("net.py")


def test_a_fetch_runs_no_hook_and_trusts_no_mark(tmp_path, project, program):
    remote.clone(str(project), path := tmp_path / "repos/acme/net")
    hook(path, program)
    new = commit(project, {"more.py": ""})
    assert remote.is_ours(Repository(path))
    remote.fetch(Repository(path), str(project), [new])
    assert Repository(path).commit(new) == new
    git(path, "config", "core.alternateRefsCommand", str(program))
    assert not remote.is_ours(Repository(path))


@pytest.mark.parametrize(
    "word", ["--output={}", "--upload-pack={}", "-O{}", "main\n--output={}", "acme/.git", "-c/x", "acme/../x"]
)
def test_revisions_and_names_are_no_options(tmp_path, project, program, word):
    word = json.dumps(word.format(program))
    before = program.read_bytes()
    task(tmp_path / "set/a", f'{{ repo = "../../project", rev = {word} }}')
    task(tmp_path / "set/b", '{ repo = "../../project" }', f"{{ rev = {word} }}")
    row = f'{{"repo": {word}, "base_commit": {word}, "test_patch": "", "problem_statement": ""}}'
    write(tmp_path / "set", {"rows.jsonl": row.encode()})
    assert all("has no commit" in audit(tmp_path / "set" / name)["error"] for name in "ab")
    arguments = ["clone", tmp_path / "set", "--repos", tmp_path / "repos", "--from", tmp_path]
    assert "is not of the form" in CliRunner().invoke(commands, list(map(str, arguments))).output
    assert (program.read_bytes(), (tmp_path / "repos").exists()) == (before, False)


def test_an_address_is_no_option(tmp_path, project, program):
    address = f"--upload-pack={program}"
    with pytest.raises(SpecgapError, match="--upload-pack="):
        remote.clone(address, tmp_path / "repos/acme/net")
    with pytest.raises(SpecgapError, match="--upload-pack="):
        remote.fetch(Repository(project), address, [])


def test_a_link_in_a_commit_is_no_file(project):
    (project / "test_link.py").symlink_to("net.py")
    tree = CommitTree(Repository(project), commit(project, {"more.py": ""}))
    assert git(project, "ls-files", "test_link.py")
    assert tree.listing("").files == ("more.py", "net.py")


def test_names_that_git_would_not_check_out(project):
    inner = bytes.fromhex(git(project, "rev-parse", "main^{tree}").strip())
    data = b"".join(b"40000 %b\0%b" % (name, inner) for name in (b"..", b".git", b"a/../..", b"kept"))
    command = ["git", "-C", project, "hash-object", "-t", "tree", "-w", "--literally", "--stdin"]
    tree = subprocess.run(command, input=data, capture_output=True, check=True).stdout.decode().strip()
    crafted = git(project, "commit-tree", "-m", "Crafted", tree).strip()
    assert CommitTree(Repository(project), crafted).listing("").folders == ("kept",)


def test_git_is_stopped_if_a_pipe_holds_it(tmp_path, project, monkeypatch):
    os.mkfifo(tmp_path / "pipe")
    git(project, "config", "include.path", str(tmp_path / "pipe"))
    monkeypatch.setattr(repository, "MAX_SECONDS", 0.1)
    with pytest.raises(SpecgapError, match="`git rev-parse` took longer than the limit"):
        Repository(project)


def test_git_is_stopped_if_an_object_is_a_pipe(tmp_path, project, monkeypatch):
    blob, opened = git(project, "rev-parse", "main:net.py").strip(), Repository(project)
    (loose := project / ".git/objects" / blob[:2] / blob[2:]).unlink()
    os.mkfifo(loose)
    with monkeypatch.context() as patch, pytest.raises(SpecgapError, match="`git cat-file` took longer"):
        patch.setattr(repository, "MAX_SECONDS", 0.1)
        opened.object(blob)
    assert opened.commit("main")


def test_a_repository_is_located_again_once_it_changes(project):
    assert Repository(project).checkout == project
    git(project, "config", "core.bare", "true")
    assert Repository(project).checkout is None
