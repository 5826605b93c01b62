"""How each language's own checker is asked about the changed tests, and no more than those."""

import json
import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .options import given
from .sandbox import program

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Export:
    """`code` is the base with `tests`. `cache` is empty, and `downloads` has the task's dependencies."""

    code: Path
    tests: list[str]
    cache: Path
    downloads: Path

    def nearest(self, test: str, name: str) -> Path:
        files = (self.code / folder / name for folder in Path(test).parents)
        return given(next(filter(Path.is_file, files), None), f"a {name} above {test}")


@dataclass(frozen=True)
class Checker:
    """No `command` quotes the source, so a name in its output is in an error.

    `setup` is not timed. `build` fills the cache of a checker whose `command` does not.
    """

    name: str
    version: Command
    command: Command
    shown: Sequence[Path]
    env: Mapping[str, str | Path] = field(default_factory=dict)
    setup: Command = ()
    build: Command = ()
    has_cache: bool = True
    least: float = 5


def go_vet(export: Export) -> Checker:
    root = Path(_answer("go", "env", "GOROOT"))
    module = export.nearest(export.tests[0], "go.mod").parent
    packages = sorted({(export.code / test).parent for test in export.tests})
    env = {"GOCACHE": export.cache, "GOMODCACHE": export.downloads}
    flags = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "GOFLAGS": "-buildvcs=false"}
    go = root / "bin/go"
    return Checker("go vet", [go, "version"], [go, "-C", module, "vet", *packages], [root], {**env, **flags})


def pyright(export: Export) -> Checker:
    node, script = program("node"), program("pyright")
    command: Command = [node, script, "--pythonpath", export.downloads / "bin/python", *export.tests]
    shown = [node, script.parent, *_interpreter(export)]
    return Checker("pyright", [node, script, "--version"], command, shown, has_cache=False)


def ty(export: Export) -> Checker:
    ty = program("ty")
    command: Command = [ty, "check", "--python", export.downloads, "--output-format=concise", *export.tests]
    return Checker("ty", [ty, "--version"], command, [ty, *_interpreter(export)], has_cache=False, least=1)


def tsc(export: Export) -> Checker:
    node, script = program("node"), program("tsc")
    inherited = export.nearest(export.tests[0], "tsconfig.json")
    project = inherited.with_name("tsconfig.touched.json")
    options = {"noEmit": True, "skipLibCheck": True, "composite": False, "incremental": True}
    settings = {
        "extends": str(inherited),
        "compilerOptions": {**options, "tsBuildInfoFile": str(export.cache / "tsbuildinfo")},
        "files": [str(export.code / test) for test in export.tests],
        "include": [],
    }
    project.write_text(json.dumps(settings))
    command: Command = [node, script, "--project", project, "--pretty", "false"]
    link: Command = ["ln", "-sfn", export.downloads / "node_modules", export.code / "node_modules"]
    return Checker("tsc", [node, script, "--version"], command, [node, script.parents[2]], setup=link)


def cargo_check(export: Export) -> Checker:
    root = Path(_answer("rustc", "--print", "sysroot"))
    manifest = export.nearest(export.tests[0], "Cargo.toml")
    paths = [export.code / test for test in export.tests]
    targets = [f"--test={path.stem}" for path in paths if path.parent == manifest.parent / "tests"]
    cargo = root / "bin/cargo"
    common: Command = ["--offline", "--manifest-path", manifest]
    command: Command = [cargo, "check", *common, "--message-format=short", *(targets or ["--tests"])]
    env = {"CARGO_HOME": export.downloads, "CARGO_TARGET_DIR": export.cache, "RUSTC": root / "bin/rustc"}
    return Checker("cargo check", [cargo, "--version"], command, [root], env, setup=[cargo, "fetch", *common])


def javac(export: Export) -> Checker:
    """Cold, it reads the sources that the tests lead to. Built, it reads their classes."""
    javac = program("javac")
    modules = {export.code / test.partition("src/test/java/")[0] for test in export.tests}
    roots = [module / "src" / side / "java" for module in sorted(modules) for side in ("main", "test")]
    classes = os.pathsep.join(map(str, [export.cache, *sorted(export.downloads.glob("*.jar"))]))
    common: Command = [
        javac,
        "-proc:none",
        "-nowarn",
        "-encoding",
        "UTF-8",
        "-cp",
        classes,
        "-d",
        export.cache,
    ]
    sources = ["-sourcepath", os.pathsep.join(map(str, roots))]
    command = [*common, *sources, "-implicit:none", "-XDrawDiagnostics", "-Xmaxerrs", "10000", *export.tests]
    build = [*common, *(path for root in roots[::2] for path in root.rglob("*.java"))]
    return Checker("javac", [javac, "-version"], command, [javac.parents[1]], build=build)


CHECKERS: dict[str, list[Callable[[Export], Checker]]] = {
    "go": [go_vet],
    "python": [pyright, ty],
    "typescript": [tsc],
    "rust": [cargo_check],
    "java": [javac],
}


def _answer(name: str, *arguments: str) -> str:
    """Asked of the program on PATH, which may be a version manager's shim."""
    program(name)
    return subprocess.check_output([name, *arguments], cwd="/", text=True).strip()


def _interpreter(export: Export) -> list[Path]:
    """The installation that the virtual environment was made from."""
    return [(export.downloads / "bin/python").resolve().parents[1]]
