"""What a test runner does, and what it is given to do it with."""

import hashlib
import json
import os
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from specgap.languages.protocol import Test
from specgap.runs.options import Options
from specgap.runs.process import Finished, Limits, RunError
from specgap.runs.sandbox import Command, Sandbox
from specgap.runs.scratch import Scratch, remove
from specgap.runs.toolchains import Toolchain
from specgap.tasks.task import Run
from specgap.trees.tree import Tree, ancestors, join, parent

Outcome = Literal["skipped", "passed", "failed"]
T = TypeVar("T")
K = TypeVar("K")

WORST_LAST: tuple[Outcome, ...] = ("skipped", "passed", "failed")
NOISE = re.compile(
    r"(?m)\x1b\[[\d;]*m|^INTERNALERROR>(?:  .*| Trace.*)?"
    r"|^\[ERROR] *(?:$|(?:To see|Re-run|For more|\[Help).*)"
)
TROUBLE = re.compile(r"(?i)error\b|cannot|could not|not found|no such|no module|undefined|disabled|panic")
MOST_CRASHES = 25
"""How often a test program that a test has brought down is started again for the rest."""
LINES_SHOWN, EACH_END = 3, 160


@dataclass
class Results:
    """Outcomes by the runner's ids. A test that did not build, or was never reached, has none."""

    outcomes: dict[str, Outcome] = field(default_factory=dict)
    log: str = ""

    def add(self, test: str, outcome: Outcome) -> None:
        self.outcomes[test] = max(outcome, self.outcomes.get(test, outcome), key=WORST_LAST.index)

    @property
    def passed(self) -> frozenset[str]:
        return frozenset(test for test, outcome in self.outcomes.items() if outcome == "passed")


class Fault(NamedTuple):
    """Why code does not build. Its `kind` is what stays the same when other code is renamed or moved.

    One of no kind may mean that nothing was checked, so it counts even if the reference has it too.
    """

    kind: str | None
    message: str


@dataclass(frozen=True)
class Site:
    """`tree` is the solved code, and `near` has the folders on disk that the task comes from.

    `era` is a day soon after the base was committed. A runner may leave out the tests whose names hold none
    of `only`, if that has any.
    """

    tree: Tree
    settings: Run
    options: Options
    sandbox: Sandbox
    scratch: Scratch
    limits: Limits
    cache: Path
    near: tuple[Path, ...] = ()
    era: date | None = None
    tests: tuple[str, ...] = ()
    """The task's own test-side files, whichever are being run."""
    only: tuple[str, ...] = ()

    def within(self, seconds: float) -> "Site":
        """With this time limit, if it is the shorter."""
        return replace(self, limits=replace(self.limits, seconds=min(self.limits.seconds, seconds)))

    def nearest(self, path: str, *names: str) -> str | None:
        """The closest folder above a file that has a file with one of these names."""
        has = self.tree.has
        return next((f for f in ancestors(parent(path)) if any(has(join(f, name)) for name in names)), None)


class Runner(ABC):
    """Each method works on the code that is laid out at the time."""

    def __init__(self, site: Site, tests: Collection[Test]) -> None:
        self.site = site
        self.tests = tests
        self.paths = sorted({test.path for test in tests})

    @abstractmethod
    def find_tools(self) -> Toolchain: ...

    @abstractmethod
    def set_up(self) -> None:
        """Download the dependencies."""

    def furnish(self) -> None:  # noqa: B027
        """Add what is not the task's own to a fresh copy of its code."""

    @abstractmethod
    def faults(self, paths: Sequence[str]) -> list[Fault]:
        """Why the non-test code in and around these source files does not build. Empty if it does."""

    @abstractmethod
    def test(self) -> Results: ...

    @cached_property
    def tools(self) -> Toolchain:
        tools = self.find_tools() if self.site.sandbox.uses_host else Toolchain()
        for folder in (*tools.caches, *(tools.downloads if self.site.options.set_up else ())):
            folder.mkdir(parents=True, exist_ok=True)
        return tools

    def run(self, command: Command, tools: Toolchain | None = None) -> Finished:
        site = self.site
        if not command.is_online:
            command = replace(command, env={**command.env, **site.settings.env})
        return site.sandbox.run(command, site.scratch, tools or self.tools, site.limits)

    def download(self, *arguments: str, folder: str = "", tools: Toolchain | None = None) -> None:
        done = self.run(Command(arguments, folder, is_online=True), tools)
        if done.status:
            raise RunError(f"the set-up failed: {gist(done.log)}")

    def laid(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if (self.site.scratch.work / path).is_file()]

    def store(self, tool: str, inputs: object) -> Path:
        """The folder for what is installed from these inputs. Its time is that of its last use."""
        folder = self.site.cache / tool / hashlib.sha256(ascii(inputs).encode()).hexdigest()[:16]
        with suppress(OSError):
            os.utime(folder)
        return folder


def mark_done(store: Path) -> None:
    """An install may have left a link by this name."""
    remove(store / "done")
    (store / "done").touch()


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def relative(path: str, folder: str) -> str:
    """As an argument, which no program can take for an option."""
    return f"./{path.removeprefix(folder).lstrip('/')}"


def events(text: str) -> Iterator[dict[str, Any]]:
    """The JSON objects among the lines of a program's output."""
    for line in text.split("\n"):
        try:
            yield from [json.loads(line)] if line.startswith("{") else ()
        except (ValueError, RecursionError):
            continue


def gist(log: str) -> str:
    """The few lines of a log that say what went wrong."""
    lines = list(dict.fromkeys(filter(None, map(str.strip, NOISE.sub("", log).splitlines()))))
    telling = list(filter(TROUBLE.search, lines))[:LINES_SHOWN] or lines[-LINES_SHOWN:]
    short = (f"{line[:EACH_END]} … {line[-EACH_END:]}" if line[2 * EACH_END :] else line for line in telling)
    return " | ".join(short) or "it printed nothing"


def faults_of(done: Finished) -> list[Fault]:
    return [Fault(None, gist(done.log))] if done.status else []
