"""pytest, which runs unittest's tests too."""

import contextlib
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from specgap.runs.process import Finished, RunError
from specgap.runs.runners.inside import source_of
from specgap.runs.runners.requirements import Project, name_of
from specgap.runs.runners.runner import (
    WORST_LAST,
    Fault,
    Results,
    Runner,
    events,
    faults_of,
    gist,
    grouped,
    mark_done,
    relative,
)
from specgap.runs.sandbox import Command
from specgap.runs.scratch import Edits, remove
from specgap.runs.toolchains import Toolchain, ask_json, installation
from specgap.trees.tree import decode, join

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
NOT_IMPORTED = ("__main__", "setup", "conftest")
OPTIONS = ("--rootdir=.", "--continue-on-collection-errors", "--maxfail=0", "--tb=short", "-q")
PIN = re.compile(r"==(?=\s*[\w.]+\s*(;|$))")
PIP_WITH_DATES = "pip>=26"
OF_PYTEST = re.compile(r"pytest.*|pluggy|iniconfig|packaging|py|exceptiongroup|tomli")
"""A lock file lists these too, and a new pytest cannot run on old ones."""
ENV = {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1"}
ABOUT = """\
import importlib.util, json, site, sys
sys.path.pop(0)
prefixes, has_pytest = [sys.prefix, sys.base_prefix], bool(importlib.util.find_spec("pytest"))
print(json.dumps([sys.executable, prefixes, [site.USER_SITE, site.USER_BASE], has_pytest]))
"""


class Pytest(Runner):
    def find_tools(self) -> Toolchain:
        """The environment that the set-up made, if it did, and otherwise the interpreter's own."""
        python, tools = self._interpreter
        return replace(
            tools, programs=(self._venv / "bin", python.parent), folders=(*tools.folders, self._venv)
        )

    def set_up(self) -> None:
        """The newest releases suit a new interpreter best, but old code may not load with them."""
        if not self._is_set_up:
            self._install()
        self.furnish()
        if self.site.era and not self._older.exists() and not self._can_collect():
            self._install_older()

    def furnish(self) -> None:
        """A project may ask for its own version as it is imported, which only an installed one has."""
        for project in self._projects.values():
            if self.site.sandbox.uses_host and (name := project.about("name")):
                version = project.about("version") or "0"
                file = self.site.scratch.out / f"{name.replace('-', '_')}-{version}.dist-info/METADATA"
                self.site.scratch.put(
                    file, f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n".encode()
                )

    def faults(self, paths: Sequence[str]) -> list[Fault]:
        """Each file must compile, and import if it is a module."""
        done, found = self._python("import", [f"{self._module(path)}={path}" for path in self.laid(paths)])
        return faults_of(done) + [Fault(str(fault.get("kind")), str(fault.get("message"))) for fault in found]

    def test(self) -> Results:
        results = Results()
        for done, found in self._pytest(*[f"-k={' or '.join(self.site.only)}"] * bool(self.site.only)):
            results.log += done.log
            for event in found:
                if event.get("outcome") in WORST_LAST:
                    results.add(str(event.get("test")), event["outcome"])
        return results

    def test_each(self, variations: Sequence[Edits]) -> list[Results | None]:
        """The results with each set of edits, from one start of Python. None if one took far too long."""
        scratch = self.site.scratch
        scratch.put(
            file := scratch.out / "variations.json", json.dumps(list(map(as_text, variations))).encode()
        )
        results = {number: Results() for number in range(len(variations))}
        for arguments in self._arguments():
            done, found = self._python("each", [str(file), *arguments])
            ended = {event["ended"] for event in found if isinstance(event.get("ended"), int)}
            if done.status:
                raise RunError(f"pytest did not start ({gist(done.log)})")
            results = {number: each for number, each in results.items() if number in ended}
            for event in found:
                number = event.get("variation")
                if event.get("outcome") in WORST_LAST and isinstance(number, int) and number in results:
                    results[number].add(str(event.get("test")), event["outcome"])
        return [results.get(number) for number in range(len(variations))]

    def call(self, module: str, argument: str, shown: Sequence[Path] = ()) -> list[dict[str, Any]]:
        """Call `main` in a module that lies among the results, and give what it reports.

        It gets a function to report with, the argument, and pytest's arguments for the first test files.
        """
        tools = replace(self.tools, folders=(*self.tools.folders, *shown))
        done, found = self._python("call", [module, argument, *next(self._arguments())], tools)
        if done.status:
            raise RunError(f"`{module}` failed ({gist(done.log)})")
        return found

    def _install(self) -> None:
        remove(self._venv)
        self._venv.mkdir(parents=True)
        self.download(str(self._interpreter[0]), "-I", "-m", "venv", str(self._venv), tools=self._installer)
        if self._pip(self._requirements).status:
            # Old pins seldom have wheels for a newer interpreter.
            chosen = self.site.settings.packages
            done = self._pip(
                [line if line in chosen else PIN.sub(">=", line, count=1) for line in self._requirements]
            )
            if done.status:
                raise RunError(f"the set-up failed: {gist(done.log)}")
        mark_done(self._venv)

    def _install_older(self) -> None:
        """Each requirement as it was in the base's day, if that has a wheel. All go if they do not help."""
        dated = (f"--target={self._older}", f"--uploaded-prior-to={self.site.era}")
        is_of_use = False
        try:
            if not self._pip([PIP_WITH_DATES]).status:
                for line in self._requirements:
                    is_free = line not in self.site.settings.packages and not OF_PYTEST.fullmatch(
                        name_of(line)
                    )
                    if is_free and self._pip([line], *dated).status:
                        self._pip([line], *dated, "--no-deps")
                is_of_use = self._can_collect()
        finally:
            if not is_of_use:
                remove(self._older)

    def _pip(self, requirements: Sequence[str], *options: str) -> Finished:
        pip = [str(self._venv / "bin/python"), "-I", "-m", "pip", "install", "-q", "--only-binary=:all:"]
        return self.run(
            Command([*pip, *options, "--", *requirements], "../out", is_online=True), self._installer
        )

    def _can_collect(self) -> bool:
        return not any(done.status for done, _ in self._pytest("--collect-only"))

    def _pytest(self, *options: str) -> Iterator[tuple[Finished, list[dict[str, Any]]]]:
        return (self._python("test", arguments) for arguments in self._arguments(*options))

    def _arguments(self, *options: str) -> Iterator[list[str]]:
        """A `conftest.py` that cannot be imported ends the whole run, so each has a run of its own."""
        for paths in grouped(self.paths, lambda path: self.site.nearest(path, "conftest.py")).values():
            yield [*OPTIONS, *options, *self.site.settings.args, *(relative(path, "") for path in paths)]

    def _python(
        self, job: str, arguments: Sequence[str], tools: Toolchain | None = None
    ) -> tuple[Finished, list[dict[str, Any]]]:
        scratch = self.site.scratch
        file = scratch.out / "results.jsonl"
        remove(file)
        python, older = "python", []
        if self.site.sandbox.uses_host:
            python = str(self._venv / "bin/python" if self._is_set_up else self._interpreter[0])
            older = [str(self._older)] if self._older.exists() else []
        roots = os.pathsep.join([*(root or "." for root in self._roots), *older, str(scratch.out)])
        command = [python, "-c", source_of("python_main.py"), job, str(file), roots, *arguments]
        done = self.run(Command(command, env=ENV), tools)
        return done, list(events(decode(scratch.read(file) or b"")))

    def _module(self, path: str) -> str:
        root = max((root for root in self._roots if not root or path.startswith(f"{root}/")), key=len)
        names = path.removeprefix(root).lstrip("/").removesuffix(".py").removesuffix("/__init__").split("/")
        return ".".join(names) if all(map(str.isidentifier, names)) and names[-1] not in NOT_IMPORTED else ""

    @cached_property
    def _projects(self) -> dict[str, Project]:
        folders = sorted({self.site.nearest(path, *MANIFESTS) or "" for path in self.paths})
        return {folder: Project(self.site.tree, folder) for folder in folders}

    @cached_property
    def _roots(self) -> list[str]:
        """Where an installed copy's modules would come from."""
        tree = self.site.tree
        inner = (join(folder, name) for folder in self._projects for name in ("src", "lib"))
        held = (root for root in inner if any(tree.listing(root)) and not tree.has(f"{root}/__init__.py"))
        return list(dict.fromkeys((*held, *self._projects, "")))

    @cached_property
    def _requirements(self) -> list[str]:
        stated = [line for project in self._projects.values() for line in project.requirements]
        chosen = self.site.settings.packages
        replaced = set(map(name_of, chosen))
        return [*(line for line in ("pytest>=7", *stated) if name_of(line) not in replaced), *chosen]

    @cached_property
    def _venv(self) -> Path:
        return self.store("python", (self._interpreter[0].resolve(), self._requirements))

    @property
    def _older(self) -> Path:
        """Releases that are imported in place of the environment's."""
        return self._venv / f"before-{self.site.era}"

    @property
    def _installer(self) -> Toolchain:
        return replace(self.tools, downloads=(self._venv,))

    @property
    def _is_set_up(self) -> bool:
        return (self._venv / "done").exists()

    @cached_property
    def _interpreter(self) -> tuple[Path, Toolchain]:
        """The one chosen, else the PATH's if it has pytest, else specgap's own, which has."""
        chosen, about = self.site.options.python, None
        with contextlib.suppress(RunError):
            about = None if chosen else ask_json("python3", "-c", ABOUT)
        if not (about and about[-1]):
            about = ask_json(str(chosen or sys.executable), "-c", ABOUT)
        python, prefixes, (user_site, user_base), _ = about
        folders = [folder for prefix in prefixes for folder in installation(Path(prefix))]
        links = Path(python).readlink().parents[1:2] if Path(python).is_symlink() else ()
        folders += [folder for link in links if link.is_absolute() for folder in installation(link)]
        return Path(python), Toolchain(
            folders=(*folders, Path(user_site)),
            env={"PYTHONUSERBASE": user_base},
            configuration=(Path("/etc/pip.conf"), Path.home() / ".config/pip", Path.home() / ".pip"),
            passed=("PIP_",),
        )


def as_text(edits: Edits) -> dict[str, str | None]:
    """For JSON. Encoding it in the same way gives the bytes back."""
    return {
        path: None if data is None else data.decode(errors="surrogateescape") for path, data in edits.items()
    }
