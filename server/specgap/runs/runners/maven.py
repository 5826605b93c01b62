"""Maven, with Surefire's reports."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from specgap.runs.process import Finished, RunError
from specgap.runs.runners.junit import read_reports
from specgap.runs.runners.runner import Fault, Results, Runner, faults_of, gist, grouped, relative
from specgap.runs.sandbox import Command
from specgap.runs.toolchains import Toolchain, ask, installation
from specgap.trees.tree import ancestors, join

POM = "pom.xml"
REPORTS = "**/target/surefire-reports/TEST-*.xml"
MAVEN = ("mvn", "--batch-mode", "--no-transfer-progress", "-Dstyle.color=never")
DEPENDENCY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1"
NOT_TESTS = ("rat", "enforcer", "checkstyle", "jacoco", "animal.sniffer", "spotless.check", "license")
OFFLINE = (
    "--offline",
    # Else an artifact is refused unless the settings name the mirror that it came from.
    "-Daether.enhancedLocalRepository.trackingFilename=_untracked",
    *(f"-D{plugin}.skip=true" for plugin in NOT_TESTS),
)
LACKING = re.compile(
    r"(?:the artifact|POM for|\d\)|resolved:|,) ([\w.-]+):([\w.-]+):([a-z-]+(?::[\w.-]+)?):([\w.-]+)"
)
PROVIDERS = {"junitplatform": "junit-platform", "junitcore": "junit47", "junit": "junit3"}
MOST_ROUNDS = 12
MOST_CLASSES = 1000


class Maven(Runner):
    def find_tools(self) -> Toolchain:
        told = ask("mvn", "--batch-mode", "--version")
        homes = re.search(r"(?ms)Maven home: (.*?)$.*runtime: (.*?)(?:/jre)?$", told)
        if homes is None:
            raise RunError("`mvn --version` does not say where Maven and Java are")
        maven, java, own = Path(homes[1]), Path(homes[2]), Path.home() / ".m2"
        return Toolchain(
            programs=(maven / "bin", java / "bin"),
            folders=(*installation(maven), *installation(java)),
            downloads=(own / "repository",),
            env={"JAVA_HOME": str(java), "MAVEN_OPTS": f"-Duser.home={Path.home()} -XX:TieredStopAtLevel=1"},
            configuration=(own / "settings.xml",),
            passed=("JAVA_TOOL_OPTIONS",),
        )

    def set_up(self) -> None:
        """Plugins ask for more as they run. So they run offline, and what they lack is got for them."""
        self.site.options.progress(
            "Maven loads the build's extensions as it downloads, so their code can run"
        )
        for top, modules in self._projects(self.paths).items():
            # A module cannot be resolved before it is built, which the rounds below make up for.
            self.run(
                Command([*MAVEN, "--fail-never", f"{DEPENDENCY}:go-offline", *modules], top, is_online=True)
            )
            tried: set[tuple[str, ...]] = set()
            for _ in range(MOST_ROUNDS):
                trial = self._test(top, modules, self.paths[:1], is_quiet=False)
                lacking = _lacking(trial.log) - tried
                if not lacking:
                    break
                tried |= lacking
                gets = [self._get(*artifact) for artifact in sorted(lacking)]
                # Not all that a message names is in a repository.
                if trial.status and all(done.status for done in gets):
                    raise RunError(f"the set-up failed: {gist(gets[0].log)}")

    def faults(self, paths: Sequence[str]) -> list[Fault]:
        projects = self._projects([*paths, *self.paths])
        return [
            fault
            for top, modules in projects.items()
            for fault in faults_of(self._maven(top, "compile", "--quiet", *modules))
        ]

    def test(self) -> Results:
        results = Results()
        for top, modules in self._projects(self.paths).items():
            results.log += self._test(top, modules, self.paths).log
        read_reports(self.site.scratch, REPORTS, "#", results)
        return results

    def _get(self, group: str, name: str, kind: str, version: str) -> Finished:
        wanted = f"-Dartifact={group}:{name}:{version}:{kind}"
        return self.run(Command([*MAVEN, "--quiet", f"{DEPENDENCY}:get", wanted], "../out", is_online=True))

    def _test(
        self, top: str, modules: Sequence[str], paths: Sequence[str], is_quiet: bool = True
    ) -> Finished:
        """Some versions of Surefire only warn of a part of theirs that is missing."""
        classes = sorted({PurePosixPath(path).stem for path in paths})
        chosen = [f"-Dtest={','.join(f'{name},{name}$*' for name in classes)}"] * (
            len(classes) <= MOST_CLASSES
        )
        lenient = ("-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false", "--fail-at-end")
        return self._maven(
            top,
            "test",
            "-Dmaven.test.failure.ignore=true",
            *lenient,
            *chosen,
            *modules,
            *["--quiet"] * is_quiet,
        )

    def _maven(self, top: str, *more: str) -> Finished:
        return self.run(Command([*MAVEN, *OFFLINE, *more, *self.site.settings.args], top, reports=REPORTS))

    def _projects(self, paths: Sequence[str]) -> dict[str, list[str]]:
        """The top of each build that has these files, and the options that choose their modules."""
        modules = {module for path in paths if (module := self.site.nearest(path, POM)) is not None}
        if not modules:
            raise RunError(f"the task has no `{POM}`; give a `command` under `[run]`")
        return {
            top: []
            if own == [top]
            else ["--also-make", "--projects", ",".join(relative(m, top) for m in own)]
            for top, own in grouped(sorted(modules), self._top).items()
        }

    def _top(self, module: str) -> str:
        """The highest folder whose POM lists the module, or one that does."""
        top = module
        for folder in ancestors(module):
            listed = re.findall(
                rb"<module>\s*(?:\./)?(.*?)/?\s*</", self.site.tree.read(join(folder, POM)) or b""
            )
            if any(join(folder, name.decode(errors="replace")) == top for name in listed):
                top = folder
        return top


def _lacking(log: str) -> set[tuple[str, ...]]:
    """Some versions of Surefire name a missing provider only by its class."""
    providers = re.findall(r"ClassNotFoundException: org\.apache\.maven\.surefire\.(\w+)\.", log)
    versions = re.findall(r"--- (?:maven-)?surefire(?:-plugin)?:([\w.-]+):test", log)
    return set(LACKING.findall(log)) | {
        ("org.apache.maven.surefire", f"surefire-{PROVIDERS.get(name, name)}", "jar", version)
        for name in providers
        for version in versions
    }
