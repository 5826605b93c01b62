"""Reads a request, and writes a line of JSON for what each layer found about each rival."""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .children import Failure, apart
from .clues import Clues, changes, read
from .comparing import Comparer, told
from .drawing import Drawer
from .layers import Duel, Outcome, explore, generate, replay, sample, solve
from .recording import Recording, record
from .workers import Worker

RECORDING_SECONDS, COLLECTING_SECONDS = 5, 100
WILD_KINDS = {"refusal", "bound", "normalisation", "order", "propagation", "protection"}


def main(report: Callable[..., None], request_file: str, *pytest_arguments: str) -> None:
    request = json.loads(Path(request_file).read_text())
    is_foreign, rivals = request["is_foreign"], request["rivals"]
    other = request["base"] if is_foreign else {path: text or "" for path, text in rivals[0].items()}
    other = {path: text for path, text in other.items() if path not in request["tests"]}
    clues = Clues(request["text"], request["base"], request["tests"], other)
    recording = apart(lambda: record(clues, list(pytest_arguments), RECORDING_SECONDS), COLLECTING_SECONDS)
    if isinstance(recording, Failure):
        report(problem=f"the tests' calls could not be recorded: {recording}")
    elif not any(entry.is_focus for entry in recording.entries):
        report(problem="no public function that the task names leads to the changed code")
    else:
        gc.freeze()
        sys.path.append(request["extras"])
        with contextlib.closing(Worker(recording, clues, {})) as reference:
            search = Search(request, clues, recording, reference)
            for number, edits in enumerate(rivals):
                for outcome in search.outcomes(edits):
                    found = outcome.found and {**told(outcome.found, search.comparer), "home": recording.home}
                    report(rival=number, **{**outcome._asdict(), "found": found})


class Search:
    def __init__(
        self, request: dict[str, Any], clues: Clues, recording: Recording, reference: Worker
    ) -> None:
        self._clues, self._recording = clues, recording
        self._seconds, self._seed, self._uses_host = request["seconds"], request["seed"], request["uses_host"]
        self._is_foreign, kinds = request["is_foreign"], set(request["kinds"])
        self._may_be_wild = bool(kinds & ({"refusal"} if self._is_foreign else WILD_KINDS))
        self.comparer = Comparer(clues, reference, kinds, self._is_foreign)
        self._cases = generate(self._drawer({}), self.comparer, request["generated"], self._seed)

    def outcomes(self, edits: dict[str, str | None]) -> Iterator[Outcome]:
        with contextlib.closing(Worker(self._recording, self._clues, edits)) as rival:
            try:
                for outcome in self._layers(Duel(self.comparer, rival, self._is_foreign), edits):
                    yield outcome
                    if outcome.found:
                        return
            except Failure as error:
                yield Outcome("search", None, "", f"the test file cannot be imported by itself: {error}")

    def _layers(self, duel: Duel, edits: dict[str, str | None]) -> Iterator[Outcome]:
        if self._is_foreign:
            yield replay(duel, self._cases)
        if not self._seconds:
            return
        drawer = self._drawer(edits)
        if problem := _absence("hypothesis", self._uses_host):
            yield Outcome("hypothesis", None, "", problem)
            yield sample(duel, drawer, self._seconds, self._seed)
        else:
            yield explore(duel, drawer, self._seconds, self._seed)
        if problem := _absence("crosshair.core_and_libs", self._uses_host):
            yield Outcome("crosshair", None, "", problem)
        else:
            yield solve(duel, drawer, self._seconds)

    def _drawer(self, edits: dict[str, str | None]) -> Drawer:
        """It has the constants of the reference, of the rival's own code and of the text."""
        clues = self._clues
        constants = clues.constants
        for path, text in edits.items():
            if text and path.endswith(".py"):
                constants = constants.plus(clues.constants_in(text, changes(text, read(path))))
        constants = constants.plus([*clues.said.numbers, *clues.said.strings])
        return Drawer(self._recording, clues, constants, self._may_be_wild)


def _absence(module: str, uses_host: bool) -> str:
    try:
        loaded = importlib.import_module(module)
    except Exception as error:
        if not uses_host:
            return "the task's image does not have it"
        if isinstance(error, ModuleNotFoundError) and error.name == module.partition(".")[0]:
            return "it is not installed; it comes with the extra `prove`"
        return "specgap's copy does not load in the task's Python {}.{}".format(*sys.version_info)
    if module == "hypothesis" and loaded.__version_info__ < (6,):
        return "the task's own copy is older than version 6"
    return ""
