"""Vitest and Jest, which write the same JSON."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import msgspec

from specgap.languages import language_of
from specgap.runs.runners.inside import source_of
from specgap.runs.runners.node_modules import MODULES, install_command, link_packages, manifests_of
from specgap.runs.runners.node_projects import PACKAGE, VM_MODULES, install_folder, start_of
from specgap.runs.runners.runner import (
    Fault,
    Outcome,
    Results,
    Runner,
    events,
    faults_of,
    grouped,
    mark_done,
    relative,
)
from specgap.runs.sandbox import Command
from specgap.runs.scratch import remove
from specgap.runs.toolchains import Toolchain, ask, installation
from specgap.trees.files import Files
from specgap.trees.folder import FolderTree
from specgap.trees.tree import parent

OUTCOMES: dict[str, Outcome] = {"passed": "passed", "failed": "failed"}
OPTIONS = {
    "vitest": ("run", "--reporter=json", "--coverage.enabled=false", "--bail=0"),
    "jest": ("--json", "--ci", "--coverage=false", "--bail=0", "--watchman=false", "--runTestsByPath"),
}
WITH_OWN_PROGRAMS = (
    'd=$PWD; while [ "$d" ]; do p=$p$d/node_modules/.bin:; d=${d%/*}; done; PATH=$p$PATH; exec "$@"'
)


class _Case(msgspec.Struct, rename="camel"):
    title: str
    status: str
    ancestor_titles: list[str] = []


class _File(msgspec.Struct, rename="camel"):
    name: str
    message: str | None = None
    assertion_results: list[_Case] = []


class _Report(msgspec.Struct, rename="camel"):
    test_results: list[_File] = []


class NodeTests(Runner):
    def find_tools(self) -> Toolchain:
        node = Path(ask("node", "-p", "process.execPath"))
        installed = self._store if self.site.options.set_up else self._installed
        packages = [installed / folder / MODULES for folder in self._folders] if installed else []
        # A task's own link must not choose what the sandbox shows.
        packages = [folder for folder in packages if folder.resolve() == folder]
        return Toolchain(
            programs=(node.parent,),
            folders=(*installation(node.parent.parent), *packages),
            configuration=(Path.home() / ".npmrc", Path("/etc/npmrc")),
            passed=("NPM_CONFIG_",),
        )

    def set_up(self) -> None:
        if (self._store / "done").exists():
            return
        remove(self._store)
        for path, data in self._manifests.items():
            (self._store / path).parent.mkdir(parents=True, exist_ok=True)
            (self._store / path).write_bytes(data)
        programs = tuple(folder for folder in self.tools.folders if not folder.is_relative_to(self._store))
        tools = replace(self.tools, folders=programs, downloads=(self._store,))
        for top in self._tops:
            self.download(*install_command(self._manifests, top), folder=str(self._store / top), tools=tools)
        if self._tops:
            mark_done(self._store)

    def furnish(self) -> None:
        if self.site.sandbox.uses_host and (installed := self._installed):
            link_packages(installed, self._folders, self.site.scratch)

    def faults(self, paths: Sequence[str]) -> list[Fault]:
        """Syntax errors, and type errors too if the project has TypeScript."""
        paths, laid = self.laid(paths), FolderTree(self.site.scratch.work, Files())
        damaged = [path for path in paths if (own := language_of(path)) and own.open(laid).damage(path)]
        faults = [Fault("syntax", f"{path} has a syntax error") for path in damaged]
        for folder, files in grouped(
            paths, lambda path: self.site.nearest(path, "tsconfig.json") or ""
        ).items():
            files = [relative(path, folder) for path in files]
            done = self.run(Command(["node", "-e", source_of("type_errors.cjs"), *files], folder))
            faults += faults_of(done) or [
                Fault(fault["kind"], fault["message"]) for fault in events(done.out)
            ]
        return faults

    def test(self) -> Results:
        results, scratch, settings = Results(), self.site.scratch, self.site.settings
        file = scratch.out / "results.json"
        for start, paths in grouped(
            self.paths, lambda path: start_of(self.site.tree, path, settings.tool)
        ).items():
            remove(file)
            options = [f"--outputFile={file}", *([f"--config={start.config}"] if start.config else [])]
            if self.site.only:
                options.append(f"--testNamePattern={'|'.join(map(_literally, self.site.only))}")
            files = [relative(path, start.folder) for path in paths]
            if start.tool == "vitest":  # It takes each for a part of a path.
                files = [name.removeprefix("./").lstrip("-") for name in files]
            arguments = [start.tool, *OPTIONS[start.tool], *options, *files, *settings.args]
            env = {"NODE_OPTIONS": VM_MODULES} if start.has_vm_modules else {}
            results.log += self.run(
                Command(["sh", "-c", WITH_OWN_PROGRAMS, "sh", *arguments], start.folder, env)
            ).log
            _read(scratch.read(file) or b"", paths, results)
        return results

    @cached_property
    def _tops(self) -> list[str]:
        tops = {install_folder(self.site.tree, path) for path in self.paths}
        return sorted(top for top in tops if top is not None)

    @cached_property
    def _manifests(self) -> dict[str, bytes]:
        return manifests_of(self.site.tree)

    @cached_property
    def _folders(self) -> list[str]:
        return sorted({"", *(parent(path) for path in self._manifests if path.endswith(PACKAGE))})

    @cached_property
    def _store(self) -> Path:
        return self.store("node", (self._manifests, self._tops))

    @property
    def _installed(self) -> Path | None:
        """The set-up's packages, or else those that the user has installed in the checkout."""
        if (self._store / "done").exists():
            return self._store
        return next((folder.resolve() for folder in self.site.near if (folder / MODULES).is_dir()), None)


def _literally(title: str) -> str:
    return re.sub(r"[][\\^$.*+?(){}|]", r"\\\g<0>", title)


def _read(report: bytes, paths: Sequence[str], results: Results) -> None:
    try:
        files = msgspec.json.decode(report, type=_Report).test_results
    except msgspec.DecodeError:
        return
    for file in files:
        results.log += f"\n{file.message or ''}"
        if path := max((path for path in paths if file.name.endswith(f"/{path}")), key=len, default=None):
            for case in file.assertion_results:
                titles = filter(None, (path, *case.ancestor_titles, case.title))
                results.add(" > ".join(titles), OUTCOMES.get(case.status, "skipped"))
