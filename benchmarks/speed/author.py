"""A task's author at work in a checkout. Each edit is new content, and changes what the server must say."""

import itertools
import time
from collections.abc import Callable
from pathlib import Path

from .client import Client
from .options import Options
from .real import Named, check_out, write_manifest

TESTS = {
    "go": "\nfunc TestProbe(t *testing.T) {{\n\t{name}().Poke()\n}}\n",
    "python": "\n\ndef test_probe():\n    from {module} import {name}\n\n    {name}().Poke()\n",
}
SOLUTIONS = {
    "go": "\ntype {owner} struct{{}}\n\nfunc ({owner}) Poke() {{}}\n\n"
    "func {name}() {owner} {{ return {owner}{{}} }}\n",
    "python": "\n\nclass {owner}:\n    def Poke(self):\n        pass\n\n\n"
    "def {name}():\n    return {owner}()\n",
}
QUIET = 0.06
"""Longer than the server waits for the disk, so that one save's work is over before the next."""
BETWEEN_KEYS = 0.1


class Author:
    """Edits the largest test file and the largest solution file of the change."""

    def __init__(self, options: Options, named: Named, home: Path) -> None:
        self.id, self.home, self._language = named.id, home, named.language
        self.test, self.solution = (
            max((home / path for path in named.sources(paths)), key=lambda path: path.stat().st_size)
            for paths in check_out(options, named.task, home, solved=True)
        )
        self.text = home / "task.md"
        text = dict(options.text).get(named.id)
        table = {"id": named.id, "base": {"repo": ".", "rev": named.task.base}, "change": "worktree"}
        write_manifest(home, table, text.read_text() if text else named.task.text)
        self._originals = {path: path.read_bytes().decode() for path in (self.test, self.solution, self.text)}
        self._serials = itertools.count()
        self.test.write_bytes(self._test_with_new_name().encode())

    def open(self, client: Client) -> float:
        """Returns when the test file's gap was shown."""
        client.open(self.test)
        shown = client.sees(self.test, self._name)
        client.open(self.solution)
        client.open(self.text)
        return shown

    def save_test(self, client: Client) -> float:
        text = self._test_with_new_name()
        start = time.perf_counter()
        client.save(self.test, text)
        return client.sees(self.test, self._name) - start

    def saves_of_test(self, client: Client, count: int) -> list[float]:
        return _each_when_idle(client, count, lambda _: self.save_test(client))

    def saves_of_solution(self, client: Client, count: int) -> list[float]:
        """Each gives the method that the test calls to a new type, which the gap's message names."""

        def save(_: int) -> float:
            owner = f"Owner{next(self._serials)}"
            added = SOLUTIONS[self._language].format(name=self._name, owner=owner)
            start = time.perf_counter()
            client.save(self.solution, self._originals[self.solution] + added)
            return client.sees(self.test, f"{owner}.Poke") - start

        return _each_when_idle(client, count, save)

    def keystrokes(self, client: Client, count: int) -> list[float]:
        """The text states the name and lacks its last letter by turns. No key waits for background work."""
        client.idle(QUIET)
        times = []
        for n in range(count):
            is_stated = n % 2 == 0
            word = self._name if is_stated else self._name[:-1]
            text = f"{self._originals[self.text]}\n\nIn step {next(self._serials)}, add {word}"
            start = time.perf_counter()
            client.type(self.text, text)
            times.append(client.sees(self.text, self._name, not is_stated) - start)
            time.sleep(max(0, start + BETWEEN_KEYS - time.perf_counter()))
        return times

    def _test_with_new_name(self) -> str:
        self._name = f"probe{next(self._serials)}Name"
        module = ".".join(self.solution.relative_to(self.home).with_suffix("").parts)
        return self._originals[self.test] + TESTS[self._language].format(name=self._name, module=module)


def _each_when_idle(client: Client, count: int, edit: Callable[[int], float]) -> list[float]:
    times = []
    for n in range(count):
        client.idle(QUIET)
        times.append(edit(n))
    return times
