"""Gathers results from any number of files into one matrix for each task."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from specgap.model import Missing, Place, Span, SpecgapError, placed
from specgap.scores.matrix import Flags, Matrix
from specgap.scores.results.cells import ABSENT, FAILED, MISSING, PASSED

LEADERBOARD = "leaderboard"
"""The id of the matrix whose tests are tasks."""

MAX_IDS = 100_000
MAX_TASKS = 250_000
MAX_CELLS = 25_000_000
MAX_CELLS_IN_ALL = 250_000_000


class Source(NamedTuple):
    """A file of results. If it does not name its candidates, it is the `run` of this `task`.

    One that names its candidates but no task is a task with its own `name`.
    """

    path: Path
    name: str
    run: str
    task: str

    def at(self, line: int | None) -> Place:
        return Place(self.path, Span(line, 1, line, 1) if line else None)


@dataclass
class Sheet:
    """A row has a cell for each test, as far as the last that it mentions."""

    id: str
    place: Place
    tally: "Tally"
    rows: dict[str, bytearray] = field(default_factory=dict)
    tests: dict[str, int] = field(default_factory=dict)
    labels: dict[str, int] = field(default_factory=dict)
    valid: Flags | None = None
    judged: set[str] | None = None

    def row(self, candidate: str) -> bytearray:
        if candidate not in self.rows:
            self.rows[candidate] = bytearray()
            self._grow(len(self.tests))
        return self.rows[candidate]

    def column(self, test: str) -> int:
        if test not in self.tests:
            self.tests[test] = len(self.tests)
            self._grow(len(self.rows))
        return self.tests[test]

    def name_tests(self, tests: Iterable[str]) -> None:
        for number, test in enumerate(tests):
            if self.column(test) != number:
                raise SpecgapError(f"the test `{test}` is repeated")

    def add_row(self, candidate: str, cells: bytes) -> None:
        if candidate in self.rows:
            raise SpecgapError(f"the candidate `{candidate}` is repeated")
        self.row(candidate).extend(cells)

    def add(self, candidate: str, test: str, cell: int) -> None:
        row, column = self.row(candidate), self.column(test)
        if column >= len(row):
            row.extend(bytes(column + 1 - len(row)))
        if row[column]:
            raise SpecgapError(f"the result of `{candidate}` for `{test}` is repeated")
        row[column] = cell

    def label(self, candidate: str, cell: int) -> None:
        if cell != MISSING and self.labels.setdefault(candidate, cell) != cell:
            raise SpecgapError(f"`{candidate}` is labelled both right and wrong in `{self.id}`")

    def judge(self, verdicts: Mapping[str, int]) -> None:
        """Gives each run a row, in this order, and a label."""
        self.rows = {run: self.row(run) for run in verdicts} | self.rows
        self.judged = {run for run, verdict in verdicts.items() if verdict != MISSING}
        for run, verdict in verdicts.items():
            self.label(run, max(verdict, FAILED))

    def matrix(self, missing: Missing) -> Matrix:
        if not self.rows:
            raise SpecgapError(f"`{self.id}` has no candidates", self.place)
        if self.labels and (bare := [name for name in self.rows if name not in self.labels]):
            cause = f"`{bare[0]}` has no label in `{self.id}`; label every candidate, or none"
            raise SpecgapError(cause, self.place)
        data = b"".join(row.ljust(len(self.tests), bytes([ABSENT])) for row in self.rows.values())
        cells = np.frombuffer(data, np.uint8).reshape(len(self.rows), len(self.tests))
        known = cells >= FAILED
        judged = [missing == "fail" or name in (self.judged or ()) for name in self.rows]
        return Matrix(
            self.id,
            tuple(self.rows),
            tuple(self.tests),
            cells == PASSED,
            np.ones_like(known) if missing == "fail" else known,
            self.place,
            np.array([self.labels[name] == PASSED for name in self.rows]) if self.labels else None,
            self.valid,
            assumed=known.size - int(np.count_nonzero(known)) if missing == "fail" else 0,
            judged=None if self.judged is None else np.array(judged),
        )

    def _grow(self, cells: int) -> None:
        self.tally.cells += cells
        rows, tests = len(self.rows), len(self.tests)
        if max(rows, tests) > MAX_IDS or rows * tests > MAX_CELLS:
            limits = f"{MAX_IDS:,} candidates, {MAX_IDS:,} tests or {MAX_CELLS:,} cells"
            raise SpecgapError(f"`{self.id}` is larger than the limit of {limits}")
        if self.tally.cells > MAX_CELLS_IN_ALL:
            raise SpecgapError(f"the results are larger than the limit of {MAX_CELLS_IN_ALL:,} cells in all")


class Trial(NamedTuple):
    """What a benchmark's harness says of one run on one task. A summary has no `tests`."""

    run: str
    task: str
    verdict: int
    place: Place
    tests: Mapping[str, int] | None = None


@dataclass
class Tally:
    sheets: dict[str, Sheet] = field(default_factory=dict)
    cells: int = 0
    verdicts: dict[tuple[str, str], Trial] = field(default_factory=dict)
    reported: set[tuple[str, str]] = field(default_factory=set)
    runs: dict[str, int] = field(default_factory=dict)
    """The runs of a benchmark, each with its verdict on the tasks that it does not mention."""
    go_suffixes: set[str] = field(default_factory=set)
    mute: list[Source] = field(default_factory=list)
    """Files with no event, which are runs that never got to a test if they are named like Go's reports."""

    def sheet(self, task: str, place: Place) -> Sheet:
        if task not in self.sheets:
            if len(self.sheets) == MAX_TASKS:
                raise SpecgapError(f"the results are of more than the limit of {MAX_TASKS:,} tasks")
            self.sheets[task] = Sheet(task, place, self)
        return self.sheets[task]

    def new_sheet(self, task: str, place: Place) -> Sheet:
        if task in self.sheets:
            raise SpecgapError(f"the task `{task}` is repeated; it is also at {self.sheets[task].place}")
        return self.sheet(task, place)

    def add(self, trial: Trial) -> None:
        """A task's own report overrules the run's summary."""
        key = trial.run, trial.task
        self.runs.setdefault(trial.run, MISSING)
        if trial.tests is None:
            if key in self.verdicts and key not in self.reported:
                raise SpecgapError(f"the result of `{trial.run}` for `{trial.task}` is repeated")
            self.verdicts.setdefault(key, trial)
            return
        if key in self.reported:
            raise SpecgapError(f"the report of `{trial.run}` for `{trial.task}` is repeated")
        self.reported.add(key)
        self.verdicts[key] = trial._replace(tests=None)
        for test, cell in trial.tests.items():
            self.sheet(trial.task, trial.place).add(trial.run, test, cell)

    def matrices(self, missing: Missing) -> list[Matrix]:
        """Verdicts are labels if any of their tasks has tests, and otherwise make one leaderboard."""
        for source in self.mute:
            if source.path.suffix in self.go_suffixes:
                with placed(source.at(None)):
                    self.sheet(source.task, source.at(None)).row(source.run)
        places: dict[str, Place] = {}
        for (_, task), trial in self.verdicts.items():
            places.setdefault(task, trial.place)
        has_tests = not self.sheets.keys().isdisjoint(places)
        for task, place in places.items():
            trials = ((run, self.verdicts.get((run, task))) for run in self.runs)
            verdicts = {run: trial.verdict if trial else self.runs[run] for run, trial in trials}
            with placed(place):
                if has_tests:
                    self.sheet(task, place).judge(verdicts)
                else:
                    for run, verdict in verdicts.items():
                        self.sheet(LEADERBOARD, place).add(run, task, verdict)
        return [sheet.matrix(missing) for sheet in self.sheets.values()]
