"""Input past a limit is refused, and awkward input below it is read, by a process with little to spend."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from folder_formats import harbor, terminal_bench
from specgap.languages import LANGUAGES
from specgap.languages.python.sources import Sources
from specgap.model import SpecgapError
from specgap.trees.commit import CommitTree
from specgap.trees.limits import SOURCE_SUFFIXES
from specgap.trees.repository import Repository
from specgap.trees.tree import Listing, Tree
from support import PYTHON_TASK, SPECGAP, commit, git, part, write

MIB = 1 << 20
HEADER = "--- a/net.py\n+++ b/net.py\n"


def capped(*command):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1024 * MIB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    done = subprocess.run(command, preexec_fn=cap, capture_output=True, text=True, cwd=Path(__file__).parent)
    assert done.returncode >= 0, "it ran out of time"
    assert "Traceback" not in done.stderr, done.stderr[-2000:]
    return done.stdout


def plain(files):
    return PYTHON_TASK | files


def patched(patch, base=""):
    return plain({"specgap.toml": '[task]\nsolution = "s.patch"', "s.patch": patch, "base/net.py": base})


def built(dockerfile):
    return part(harbor(), "t") | {"environment/Dockerfile": f"FROM python\nWORKDIR /app\n{dockerfile}"}


def described(text):
    return part(terminal_bench(), "t") | {"task.yaml": text}


def refused():
    """For each task, its files and what its error says. A number is the size of a file of zeros."""
    doubling = "ENV a=0123456789\n" + "ENV a=$a$a\n" * 20
    return {
        "file": (plain({"task.md": 65 * MIB}), "task.md: larger than the limit of 64 MiB"),
        "source": (plain({"base/net.py": 6 * MIB}), "net.py: larger than the limit of 5 MiB"),
        "text": (plain({"task.md": 2 * MIB}), "task.md: the text is larger than the limit of 1 MiB"),
        "brackets": (plain({"task.md": "![" * 500_000}), "task.md: the text has more `[` than the limit"),
        "manifest": (plain({"specgap.toml": 9 * MIB}), "specgap.toml: larger than the limit of 8 MiB"),
        "toml-arrays": (plain({"specgap.toml": "a = " + "[" * 9999}), "specgap.toml: is nested deeper"),
        "toml-keys": (plain({"specgap.toml": '"a".b.' * 99999 + "c = 1"}), "specgap.toml: is nested deeper"),
        "toml-number": (plain({"specgap.toml": "a = " + "1" * 9999}), "specgap.toml: not valid TOML"),
        "harbor-toml": (built("") | {"task.toml": "a = " + "{a = " * 9999}, "task.toml: is nested deeper"),
        "json": (built("") | {"tests/config.json": "[" * 99999}, "config.json: not valid JSON: it is nested"),
        "yaml": (described(2 * MIB), "task.yaml: larger than the limit of 1 MiB"),
        "yaml-flow": (described("a: " + "[" * 99999), "task.yaml: is nested deeper"),
        "yaml-block": (described("- " * 99999), "task.yaml: is nested deeper"),
        "folders": (plain({f"tests/{'a/' * 101}x": ""}), "tests/a: a folder in it is nested deeper"),
        "patch-lines": (
            patched("\n" * 1_000_001),
            "s.patch:1: the patch has more than the limit of 1,000,000",
        ),
        "patch-hunks": (patched(HEADER + "@@ -0,0 +1 @@\n+a\n" * 50_001), "limit of 50,000 hunks"),
        "patch-files": (patched("diff --git a/f b/f\n" * 40_001), "or 20,000 files"),
        "patch-header": (patched("Binary files " + " and " * 99999), "s.patch:1: a header is longer"),
        "patch-address": (patched("diff --git " + "://" * 600 + " " * 2000 + "a"), "s.patch:1: an address"),
        "patch-number": (patched(f"{HEADER}@@ -{'1' * 9999} +1 @@\n"), "s.patch:3: a number"),
        "patch-escape": (patched('--- "a/\\x"\n+++ /dev/null\n'), "s.patch:2: not a valid patch"),
        "patch-path": (patched(f"--- /dev/null\n+++ {'a/' * 2000}x\n"), "s.patch:2: a path is nested deeper"),
        "patch-base": (patched(HEADER, "\n" * 1_000_001), "`net.py` has more than the limit of 1,000,000"),
        "patch-again": (patched(HEADER * 9999, "\n" * 500_000), "applying the patch takes more than"),
        "variables": (built("ENV a=1\n" + "ENV a=$a$a\n" * 40), "Dockerfile: a script's variables grow"),
        "values": (built(doubling + "RUN echo" + " $a" * 999), "Dockerfile: reading the task's scripts"),
        "script-folders": (built("WORKDIR a\n" * 9999), "Dockerfile: a folder that a script makes is nested"),
        "script-words": (built("RUN " + "a " * 300_000), "Dockerfile: splitting a script into words"),
    }


@pytest.fixture
def errors(tmp_path):
    folder = tmp_path
    for name, (files, _) in refused().items():
        write(
            folder / name,
            {path: b"" if isinstance(text, int) else text.encode() for path, text in files.items()},
        )
        for path, size in files.items():
            if isinstance(size, int):
                os.truncate(folder / name / path, size)
    write(folder, {f"search/{'a/' * 101}x": ""})
    steps = "".join(f'[[steps]]\nname = "{n}"\n' for n in range(101))
    write(folder, {"long/task.toml": steps, "long/steps/100/instruction.md": ""})
    base = commit(folder / "repo", {"net.py": bytes(6 * MIB)})
    write(folder / "blob", plain({"specgap.toml": f'[task]\nbase = {{ repo = "../repo", rev = "{base}" }}'}))
    tasks = json.loads(capped(*SPECGAP, "check", folder, "--format=json", "--jobs=1"))["tasks"]
    return {Path(task["path"]).relative_to(folder).parts[0]: task["error"] for task in tasks}


def test_each_limit_names_the_file_and_the_cause(errors):
    causes = {name: cause for name, (_, cause) in refused().items()} | {
        "search": "a: was not searched",
        "long": "task.toml: has more than the limit of 100 steps",
        "blob": "is larger than the limit of 5 MiB",
    }
    assert {name: errors[name] for name, cause in causes.items() if cause not in (errors[name] or "")} == {}


def test_awkward_input_below_the_limits():
    assert capped(sys.executable, "awkward.py") == "read\n"


def test_a_tree_with_no_end(monkeypatch):
    class Endless(Tree):
        def read(self, path):
            return None

        def listing(self, folder):
            return Listing((), ("a", "b") if len(folder) < 24 else ())

    monkeypatch.setattr("specgap.trees.tree.MAX_FILES", 1000)
    with pytest.raises(SpecgapError, match="files and folders"):
        list(Endless().walk())


def test_a_few_git_objects_that_stand_for_endless_folders(tmp_path, monkeypatch):
    def store(*arguments, text=""):
        done = subprocess.run(["git", "-C", tmp_path, *arguments], input=text, capture_output=True, text=True)
        return done.stdout.strip()

    git(tmp_path, "init", "-q")
    folder = store("mktree", text=f"100644 blob {store('hash-object', '-w', '--stdin')}\tm.py\n")
    for _ in range(14):
        folder = store("mktree", text="".join(f"040000 tree {folder}\t{name}\n" for name in "ab"))
    base = CommitTree(Repository(tmp_path), git(tmp_path, "commit-tree", folder, "-m", "Wide").strip())
    monkeypatch.setattr("specgap.trees.commit.MAX_FILES", 1000)
    with pytest.raises(SpecgapError, match="files and folders"):
        list(Sources(base).below(""))


def test_every_language_has_the_limit_for_source():
    assert set(SOURCE_SUFFIXES) == {suffix for language in LANGUAGES for suffix in language.suffixes}
