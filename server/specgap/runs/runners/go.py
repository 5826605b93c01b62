"""`go test -json`"""

import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from specgap.languages.go.gopath import infer_root
from specgap.languages.go.ids import read_id
from specgap.runs.cache import put
from specgap.runs.process import Finished
from specgap.runs.runners.runner import (
    MOST_CRASHES,
    Fault,
    Outcome,
    Results,
    Runner,
    events,
    grouped,
    relative,
)
from specgap.runs.sandbox import Command
from specgap.runs.toolchains import Toolchain, ask, installation
from specgap.trees.tree import join, parent

OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
OFFLINE = {"GOPROXY": "off", "GOSUMDB": "off"}


class GoTest(Runner):
    def find_tools(self) -> Toolchain:
        root, modules, settings = ask("go", "env", "GOROOT", "GOMODCACHE", "GOENV").split("\n")
        cache = self.site.cache / "go"
        return Toolchain(
            programs=(Path(root, "bin"),),
            folders=installation(Path(root)),
            downloads=(Path(modules),),
            caches=(cache,),
            env={"GOMODCACHE": modules, "GOCACHE": str(cache), "GOENV": settings, "GOTOOLCHAIN": "local"},
            configuration=(Path(settings),),
            passed=("GOPROXY", "GOPRIVATE", "GONOPROXY", "GOSUMDB", "GONOSUMDB", "GOINSECURE"),
        )

    def set_up(self) -> None:
        scratch = self.site.scratch
        if self._has_modules:
            for module in self._packages(self.paths):
                self.download("go", "mod", "download", folder=module)
            return
        scratch.put(scratch.work / "go.mod", self._bare_module)
        self.download("go", "mod", "tidy", "-e")
        put(self._made_module, scratch.read(scratch.work / "go.mod") or b"")

    def furnish(self) -> None:
        """Code from before modules is given one, with the versions that the set-up chose."""
        if self.site.sandbox.uses_host and not self._has_modules:
            module = self._made_module.read_bytes() if self._made_module.exists() else self._bare_module
            self.site.scratch.put(self.site.scratch.work / "go.mod", module)

    def faults(self, paths: Sequence[str]) -> list[Fault]:
        faults = []
        for module, packages in self._packages(self.laid([*paths, *self.paths])).items():
            # Unlike `go build`, this goes on after a package that is broken or has only tests.
            command = ["list", "-e", "-export", "-deps", "-f", "{{with .Error}}{{.Err}}{{end}}"]
            tags = [argument for argument in self.site.settings.args if argument.startswith("-tags=")]
            done = self._go(module, *command, *tags, *packages)
            lines = [line for line in done.log.splitlines() if line and not line.startswith("#")]
            faults += [Fault(line, line) for line in lines]
        return faults

    def test(self) -> Results:
        """A panic ends its package's run, which is then taken up from the next test."""
        results = Results()
        for module, packages in self._packages(self.paths).items():
            crashed = self._test(module, packages, results)
            for _ in range(MOST_CRASHES):
                again = [(package, self._left(package, results)) for package in crashed]
                crashed = [
                    each
                    for package, left in again
                    if left
                    for each in self._test(module, [package, f"-run=^({'|'.join(left)})$"], results)
                ]
        return results

    def _test(self, module: str, chosen: Sequence[str], results: Results) -> list[str]:
        """Returns the packages that started some test and did not reach their end."""
        options = ("-json", "-count=1", "-vet=off", "-timeout=0")
        # New tests may be many, so the compiler is to optimise none, and name the faults of all.
        only = [f"-run={'|'.join(self.site.only)}", "-gcflags=-e -N -l"] * bool(self.site.only)
        done = self._go(module, "test", *options, *only, *self.site.settings.args, *chosen)
        results.log += done.err
        latest: dict[str, str] = {}
        for event in events(done.out):
            package, test, action = (str(event.get(key, "")) for key in ("Package", "Test", "Action"))
            if not test:
                results.log += str(event.get("Output", ""))
                if event.get("Output") in ("PASS\n", "FAIL\n"):
                    latest.pop(package, None)
            elif action in OUTCOMES:
                results.add(f"{package}.{test}", OUTCOMES[action])
            if test and action in ("run", "cont", "fail"):
                latest[package] = test.partition("/")[0]
        for package, test in latest.items():
            results.outcomes.setdefault(f"{package}.{test}", "failed")
        return list(latest)

    def _left(self, package: str, results: Results) -> list[str]:
        keys = set(read_id(package).keys)
        names = {test.name for test in self.tests if test.declared and not keys.isdisjoint(test.keys)}
        names = {name for name in names if any(part in name for part in self.site.only or [""])}
        return sorted(name for name in names if f"{package}.{name}" not in results.outcomes)

    def _go(self, module: str, *arguments: str) -> Finished:
        """An old `go.mod` may need what today's Go would add to it."""
        is_vendored = self.site.tree.has(join(module, "vendor/modules.txt"))
        env = {**OFFLINE, "GOFLAGS": f"-buildvcs=false -mod={'vendor' if is_vendored else 'mod'}"}
        if self.site.nearest(join(module, "go.mod"), "go.work") is not None:
            env["GOFLAGS"] = "-buildvcs=false"
        return self.run(Command(["go", *arguments], module, env))

    @cached_property
    def _has_modules(self) -> bool:
        return any(self.site.nearest(path, "go.mod") is not None for path in self.paths)

    @cached_property
    def _bare_module(self) -> bytes:
        return f"module {json.dumps(infer_root(self.site.tree) or 'example.com/task')}\n\ngo 1.21\n".encode()

    @cached_property
    def _made_module(self) -> Path:
        return self.store("go-modules", (self._bare_module, self.site.near, self.site.tests))

    def _packages(self, paths: Iterable[str]) -> dict[str, list[str]]:
        modules = grouped(paths, lambda path: self.site.nearest(path, "go.mod") or "")
        return {
            module: sorted({relative(parent(path), module) for path in files})
            for module, files in modules.items()
        }
