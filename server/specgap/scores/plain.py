"""Candidates that are one Python file each, and a folder of tests for them, put as a task."""

import re
from pathlib import Path

from specgap.languages.python.paths import is_conftest, is_test
from specgap.model import Document, Place, SpecgapError
from specgap.runs.runners.inside import source_of
from specgap.runs.scratch import Edits
from specgap.tasks.rows.containers.record import reading
from specgap.tasks.task import Brief, Code, Run, Settings
from specgap.trees.files import Files
from specgap.trees.folder import FolderTree
from specgap.trees.held import as_change
from specgap.trees.overlay import Overlay

PLUGIN = "specgap_limit"
SCRIPTS = "test_specgap_scripts.py"
SCRIPT_ID = re.compile(rf"{SCRIPTS}::test\[(\d+)]")
DECLARES_TESTS = re.compile(rb"(?m)^\s*(?:async +)?def +test")
ASSERTS = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?assert\b")
RUNS_SCRIPTS = """\
import importlib, runpy
import pytest

PATHS = {paths!a}


@pytest.mark.parametrize("number", range(len(PATHS)))
def test(number):
    names = vars(importlib.import_module({module!a}))
    try:
        runpy.run_path(PATHS[number], {{name: names[name] for name in names if name[:2] != "__"}}, "__main__")
    except SystemExit as end:
        assert not end.code
"""


def candidate_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*.py") if path.is_file() and path.stem != "__init__")


class PlainTask:
    """Each candidate in turn is the `module`. A script of assertions is one test, with its names in scope."""

    def __init__(self, name: str, tests: Path, candidates: Path, module: str, seconds: float) -> None:
        if tests == candidates:
            raise SpecgapError("cannot hold both the tests and the candidates", Place(tests))
        self._file, self._candidates = f"{module}.py", candidates
        whole = FolderTree(tests, Files())
        inside = (path for path in whole.walk() if candidates in whole.file(path).parents)
        folder = Overlay(whole, dict.fromkeys([self._file, *(inside if tests in candidates.parents else ())]))
        sources = {
            path: folder.read(path) or b""
            for path in folder.walk()
            if path.endswith(".py") and not is_conftest(path)
        }
        suites = [path for path, source in sources.items() if DECLARES_TESTS.search(source)]
        others = sorted(sources.keys() - set(suites))
        self._scripts = [path for path in others if is_test(path) or ASSERTS.search(sources[path])]
        if not (suites or self._scripts):
            raise SpecgapError("holds no Python tests", Place(tests))
        added = {f"{PLUGIN}.py": source_of("python_limit.py").encode()}
        if self._scripts:
            added[SCRIPTS] = RUNS_SCRIPTS.format(paths=self._scripts, module=module).encode()
        self.code = Code(folder, {**dict.fromkeys(suites, folder), **as_change(added)}, None)
        run = Run(args=("-p", PLUGIN), env={"SPECGAP_TEST_SECONDS": str(seconds)})
        self.brief = Brief(name, Document("", None), Settings(run=run))

    def candidates(self) -> list[tuple[str, Edits]]:
        with reading(self._candidates):
            files = candidate_files(self._candidates)
        return [(path.stem, {self._file: Files().read(path)}) for path in files]

    def test_id(self, own: str) -> str:
        script = SCRIPT_ID.fullmatch(own)
        return self._scripts[int(script[1])] if script and int(script[1]) < len(self._scripts) else own
