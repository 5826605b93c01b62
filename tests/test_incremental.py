"""After any edits the editor's reports equal a cold run's, and only what an edit touches is redone."""

from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import dedent

from hypothesis import given, settings
from hypothesis import strategies as st

from specgap.audit import auditor
from specgap.audit.auditor import Auditor
from specgap.audit.waivers import with_stale_waivers
from specgap.report.data import document
from specgap.tasks.discovery import task_folders
from specgap.tasks.folder import FolderTask
from specgap.trees.files import Changes, Files
from specgap.trees.repository import Repository
from support import GO_TASK, PYTHON_TASK, commit, git, part, write
from workspaces import Driven

TASK = {name: dedent(text) for name, text in (GO_TASK | PYTHON_TASK).items()}
CONTENTS = {
    "task.md": ["", "`Drain`", "max_jitter and defaultSize"],
    "specgap.toml": ["[task]\nscored = ['TestZero']", "[[waiver]]\nname = 'Drain'\nreason = 'r'", "[task"],
    "base/net.py": [TASK["base/net.py"], TASK["solution/net.py"], "from more import *\n"],
    "base/more.py": [TASK["base/net.py"], TASK["solution/net.py"]],
    "base/pool/size.go": ["package pool\nconst defaultSize = 1\n", "package pool\nconst (defaultSize\n"],
    "solution/net.py": [TASK["solution/net.py"], "def retry(:\n"],
    "solution/pool/pool.go": [TASK["solution/pool/pool.go"], TASK["base/pool/pool.go"]],
    "tests/pool/pool_test.go": [TASK["tests/pool/pool_test.go"], "package pool\n\n\nvar _ = defaultSize\n"],
    "tests/pool/more_test.go": ['package pool\nimport "testing"\nfunc TestMore(t *testing.T) {}\n'],
}
EVENTS = st.sampled_from(sorted(CONTENTS)).flatmap(
    lambda name: st.tuples(
        st.sampled_from(["write", "type", "close", "delete"]), st.just(name), st.sampled_from(CONTENTS[name])
    )
)


def catch_up(workspace, buffers, changed=()):
    return workspace.catch_up(buffers, changed, changed), document(workspace.reports)


@settings(max_examples=40)
@given(st.lists(EVENTS, min_size=3, max_size=10))
def test_any_edits_end_as_a_cold_run(events):
    with TemporaryDirectory() as name:
        root, buffers, workspace = write(Path(name), TASK), {}, Driven(Path(name))
        catch_up(workspace, buffers)
        for action, file, text in events:
            path = root / file
            if action == "write":
                write(root, {file: text})
            elif action == "delete":
                path.unlink(missing_ok=True)
            elif action == "type":
                buffers[path] = text
            else:
                buffers.pop(path, None)
            cold = [Auditor(task).run(dict(buffers)) for task in task_folders(root, Files(buffers))]
            assert catch_up(workspace, buffers, [path])[1] == document(with_stale_waivers(cold, [root]))


def test_only_what_a_change_touches_is_redone(tmp_path, monkeypatch):
    commit(tmp_path / "one", part(TASK, "base"))
    manifest = "[task]\nbase = { repo = '.', rev = 'main' }\nchange = 'worktree'"
    write(
        tmp_path / "one",
        part(TASK, "solution") | part(TASK, "tests") | {"specgap.toml": manifest, "task.md": ""},
    )
    write(tmp_path / "two", TASK | {"base/docs/notes.txt": ""})
    workspace, analysed, analyse = Driven(tmp_path), [], auditor.analyse
    catch_up(workspace, {})
    monkeypatch.setattr(
        auditor,
        "analyse",
        lambda language, sides: analysed.append(language.suffixes[0]) or analyse(language, sides),
    )

    def redone(path, text):
        analysed.clear()
        return catch_up(workspace, {}, [write(tmp_path, {path: text}) / path])[0], list(analysed)

    assert redone("one/task.md", "`Drain`") == (["one"], [])
    assert redone("one/test_net.py", "import net\n") == (["one"], [".py"])
    assert redone("two/base/docs/notes.txt", "more") == (["two"], [])
    assert redone("elsewhere.txt", "") == ([], [])


def test_git_looks_over_a_checkout_again_only_when_its_files_come_or_go(tmp_path, monkeypatch):
    git(write(tmp_path, {**part(PYTHON_TASK, "base"), "test_old.py": "import net\n"}), "init", "-q")
    commit(tmp_path, {"specgap.toml": '[task]\nbase = { repo = ".", rev = "HEAD" }\nchange = "worktree"\n'})
    write(tmp_path, {"task.md": "", "test_new.py": "import net\n"})
    surveys, untracked = [], Repository.untracked
    monkeypatch.setattr(Repository, "untracked", lambda self: surveys.append(1) or untracked(self))
    auditor = Auditor(FolderTask(tmp_path))
    auditor.run()

    def after(files, *gone):
        write(tmp_path, files)
        auditor.forget(Changes(tmp_path / name for name in (*files, *gone)))
        return sorted(gap.symbol.name for gap in auditor.run().gaps), len(surveys)

    assert after({"test_old.py": "import net\nnet.one\n"}, "test_old.py.swp") == (["one"], 1)
    assert after({"test_new.py": "import net\nnet.two\n"}) == (["one", "two"], 1)
    assert after({"test_more.py": "import net\nnet.three\n"}) == (["one", "three", "two"], 2)
    assert after({".gitignore": "test_more.py\n"}) == (["one", "two"], 3)
    assert after({".gitignore": "test_new.py\n"}) == (["one", "three"], 4)
