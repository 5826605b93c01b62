"""A data set's paths and links reach nothing outside its roots."""

import os

import pytest
from click.testing import CliRunner

import specgap
from folder_formats import TEXT_FILES, harbor, stored, swe_milestone, terminal_bench
from specgap.cli import commands
from support import PYTHON_TASK, audit, commit, gaps, git, write

OUTSIDE = "leads outside the task's roots"
HIDDEN = "leads into `.git` or a hidden file"
GAPS = ["max_jitter"]
PRIVATE = {
    "notes.md": "Retry with the password hunter2.\n",
    "keys.toml": 'hunter2 = "x"\n',
    "code/test_keys.py": "from net import hunter2\n",
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def invoke(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)))


@pytest.fixture
def private(tmp_path):
    folder = write(tmp_path / "private", PRIVATE)
    before = contents(folder)
    yield folder
    assert contents(folder) == before


def is_refused(folder, cause=OUTSIDE):
    """By each command."""
    (task,) = specgap.check(folder)["tasks"]
    assert cause in task["error"]
    for done in (
        invoke("fix", folder),
        invoke("fix", "--waive", folder),
        invoke("waive", *GAPS, folder, "--reason=r"),
    ):
        assert (done.exit_code, "hunter2" in done.output) == (2, False)
    return "hunter2" not in str(task)


@pytest.mark.parametrize("is_absolute", [False, True])
@pytest.mark.parametrize(
    "manifest",
    [
        '[task]\ntext = "{}/notes.md"',
        '[task]\naddendum = "{}/notes.md"',
        '[task]\naddendum = "{}/new/file.md"',
        '[task]\nscored = "{}/notes.md"',
        '[task]\nbase = "{}/code"',
        '[task]\ntests = "{}/code"',
        '[task]\nsolution = "{}/notes.md"',
        '[task]\nchange = "{}/code"',
        '[preflight]\ncatalogues = ["{}/keys.toml"]',
        '[[obligation]]\ntext = "t"\ncheck = "{}/code"',
        '[[obligation]]\ntext = "t"\nmutant = "{}/notes.md"',
        '[scores]\nresults = ["{}/notes.md"]',
    ],
)
def test_a_path_in_a_manifest(tmp_path, private, manifest, is_absolute):
    manifest = manifest.format(private if is_absolute else "../../../private")
    assert is_refused(write(tmp_path / "downloads/set/t", PYTHON_TASK | {"specgap.toml": manifest}).parent)


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("t/task.md", "notes.md"),
        ("t/more.md", "notes.md"),
        ("t/more.md", "new.md"),
        ("t/specgap.toml", "keys.toml"),
        ("t/specgap.toml", "new.toml"),
        ("t/base", "code"),
        ("t/tests", "code"),
        ("t/solution", "code"),
    ],
)
def test_a_link(tmp_path, private, name, target):
    folder = tmp_path / "set"
    write(folder / "t", PYTHON_TASK | {"specgap.toml": '[task]\naddendum = "more.md"', "more.md": ""})
    (folder / name).rename(tmp_path / "gone")
    (folder / name).symlink_to(private / target)
    assert is_refused(folder)


@pytest.mark.parametrize("layout", TEXT_FILES)
def test_every_file_of_every_format_as_a_link(tmp_path, layout):
    folder, outside, repos = stored(tmp_path, layout), tmp_path / "outside", tmp_path / "repos"
    unread = ("hints.md", "sweb.yaml", "grader.py", "_specs.md")
    for path, data in contents(folder).items():
        if path.name.endswith(unread) or (path.name == "Dockerfile" and b"private" in data):
            continue
        path.rename(outside)
        path.symlink_to(outside)
        invoke("fix", folder, "--repos", repos)
        assert outside.read_bytes() == data
        task = audit(folder, repos=repos)
        # A link in a folder of code is as good as absent.
        assert OUTSIDE in (task["error"] or "") or path.name.endswith((".py", "net.py")), path
        outside.replace(path)


@pytest.mark.parametrize(
    ("layout", "changes"),
    [
        (terminal_bench, {"t/docker-compose.yaml": "services: {client: {build: {context: ../../private}}}"}),
        (harbor, {"t/environment/Dockerfile": "FROM python\nWORKDIR /app\nCOPY ../../../private/code/ .\n"}),
        (harbor, {"t/tests/test.sh": "cp {private}/code/test_keys.py /app/\necho x > {private}/made\n"}),
    ],
)
def test_a_containers_paths_are_not_this_machines(tmp_path, private, layout, changes):
    changes = {name: text.replace("{private}", str(private)) for name, text in changes.items()}
    assert "hunter2" not in str(audit(stored(tmp_path, layout, changes)))


def test_a_dockerfile_elsewhere(tmp_path, private):
    compose = f"services: {{client: {{build: {{dockerfile: {private}/notes.md}}}}}}"
    assert OUTSIDE in audit(stored(tmp_path, terminal_bench, {"t/docker-compose.yaml": compose}))["error"]


def test_a_milestone_is_a_name_and_no_path(tmp_path):
    edges = {"t/dependencies.csv": "source_id,target_id\n../../../private,M1.1\n"}
    found = audit(stored(tmp_path, swe_milestone, edges), repos=tmp_path / "repos")
    assert "`../../../private` is not the name of a folder" in found["error"]


def test_an_earlier_task_has_roots_too(tmp_path, private):
    write(tmp_path / "set/a", PYTHON_TASK | {"specgap.toml": '[task]\ntext = "../../private/notes.md"'})
    found = audit(write(tmp_path / "set/b", PYTHON_TASK | {"specgap.toml": '[task]\nafter = ["../a"]'}))
    assert OUTSIDE in found["findings"][0]["message"]


@pytest.mark.parametrize("name", [".git/config", "../.git/hooks/pre-commit", "../.env", ".GIT/config"])
def test_git_and_hidden_files_in_a_root(tmp_path, name):
    write(tmp_path / "t", PYTHON_TASK | {"specgap.toml": f'[task]\naddendum = "{name}"'})
    assert is_refused(tmp_path, HIDDEN)


def test_a_link_in_a_folder_of_code_to_gits_files(tmp_path):
    write(tmp_path, PYTHON_TASK | {"tests/.git/config": "from net import hunter2\n"})
    (tmp_path / "tests/test_git.py").symlink_to(".git/config")
    (tmp_path / "tests/test_loop.py").symlink_to("test_loop.py")
    found = audit(tmp_path)
    assert (found["error"].count("is a link"), "hunter2" in str(found)) == (2, False)


@pytest.mark.parametrize(
    "name", ["task.md", "specgap.toml", "more.md", "test.patch", "tests/test_pipe.py", "rows.jsonl"]
)
@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("/dev/zero")])
def test_pipes_and_devices_are_not_opened(tmp_path, name, make):
    write(tmp_path / "good", PYTHON_TASK)
    bad = write(tmp_path / "bad", PYTHON_TASK | {"specgap.toml": '[task]\naddendum = "more.md"'})
    (bad / name).unlink(missing_ok=True)
    make(bad / name)
    assert gaps(specgap.check(tmp_path)["tasks"][-1]) == GAPS


@pytest.fixture
def sharing(tmp_path):
    """A task whose text is beside it."""
    write(tmp_path / "set", {"text.md": PYTHON_TASK["task.md"]})
    return write(tmp_path / "set/t", PYTHON_TASK | {"specgap.toml": '[task]\ntext = "../text.md"'})


@pytest.mark.parametrize("root", ["named", "manifest", "checkout", "variable"])
def test_each_kind_of_root(sharing, monkeypatch, root):
    assert OUTSIDE in audit(sharing)["error"]
    if root == "manifest":
        write(sharing.parent, {"specgap.toml": ""})
    elif root == "checkout":
        git(sharing.parent, "init", "-q")
    elif root == "variable":
        monkeypatch.setenv("SPECGAP_ROOTS", os.pathsep.join(["", str(sharing.parent)]))
    assert gaps(audit(sharing.parent if root == "named" else sharing)) == GAPS


def test_a_refusal_names_a_manifest_only_where_one_would_help(sharing, monkeypatch):
    assert f"even an empty one, in {sharing.parent}, or" in audit(sharing)["error"]
    monkeypatch.setenv("HOME", str(sharing.parent))
    assert "if you trust the task, add the place" in audit(sharing)["error"]


def test_a_home_folder_is_no_root(sharing, monkeypatch):
    commit(sharing.parent, {"specgap.toml": ""})
    monkeypatch.setenv("HOME", str(sharing.parent))
    assert OUTSIDE in audit(sharing)["error"]


def test_a_hugging_face_snapshot(tmp_path):
    task = write(tmp_path / "snapshots/1a2b/t", PYTHON_TASK)
    (tmp_path / "blobs").mkdir()
    (task / "task.md").rename(tmp_path / "blobs/3c4d")
    (task / "task.md").symlink_to("../../../blobs/3c4d")
    assert gaps(audit(task)) == GAPS


@pytest.mark.parametrize("path", ["../x.py", "/x.py", ".git/config", "a/../../x.py", r"a\..\..\x.py"])
def test_a_path_in_a_patch(tmp_path, path):
    patch = f"--- /dev/null\n+++ {path}\n@@ -0,0 +1 @@\n+x\n"
    write(tmp_path, PYTHON_TASK | {"specgap.toml": '[task]\ntests = "p"', "p": patch})
    assert "not inside the repository" in audit(tmp_path)["error"]


def test_a_link_in_a_patch_is_no_file(tmp_path, private):
    link = "diff --git a/test_k.py b/test_k.py\nnew file mode 120000\n--- /dev/null\n+++ b/test_k.py\n"
    patch = f"{link}@@ -0,0 +1 @@\n+{private}/code/test_keys.py\n"
    write(tmp_path / "t", PYTHON_TASK | {"specgap.toml": '[task]\ntests = "p"', "p": patch})
    assert "has no test files" in audit(tmp_path / "t")["error"]


@pytest.mark.parametrize(
    "line", ['text = "\\u0000"', 'after = ["\\u0000"]', 'base = { repo = "\\u0000", rev = "a" }']
)
def test_a_nul_in_a_path(tmp_path, line):
    assert "NUL" in audit(write(tmp_path, PYTHON_TASK | {"specgap.toml": f"[task]\n{line}"}))["error"]


@pytest.mark.parametrize("name", ["runs", "../../runs.csv"])
def test_a_file_elsewhere_that_is_no_results_is_not_quoted(tmp_path, name):
    table = write(tmp_path, {"runs.csv": "user,password\nada,hunter2\n"}) / "runs.csv"
    task = write(
        tmp_path / "set/t",
        PYTHON_TASK | {"specgap.toml": f'[scores]\nresults = ["{name}"]', "runs/.keep": ""},
    )
    (task / "runs/a.csv").symlink_to(table)
    (finding,) = audit(task.parent)["findings"]
    assert "The run results were not used" in finding["message"]
    assert "hunter2" not in finding["message"]


def test_a_data_set_that_is_named_like_a_part_of_a_layout(tmp_path, private):
    files = {"synthetic/v1_specs.md": "", "specgap.toml": '[task]\naddendum = "../../../private/notes.md"'}
    write(tmp_path / "metadata/chain/1", files)
    assert is_refused(tmp_path / "metadata")
