"""A test runner's report of one run: JUnit XML, or what `go test -json` prints."""

import io
from collections.abc import Iterator
from functools import partial
from typing import IO
from xml.etree import ElementTree

from specgap.model import SpecgapError
from specgap.runs.runners.go import OUTCOMES
from specgap.runs.runners.junit import add_cases
from specgap.runs.runners.runner import Outcome, Results, events
from specgap.scores.results.cells import spelt
from specgap.scores.results.tally import MAX_IDS, Source, Tally
from specgap.tasks.rows.containers.record import MAX_ROW_BYTES
from specgap.tasks.rows.containers.text import unpacked

MAX_NESTING = 100
OUTCOME_TAGS = ("failure", "error", "skipped")


def read_junit(source: Source, tally: Tally) -> None:
    results = _Bounded()
    with unpacked(source.path) as stream:
        try:
            add_cases(_cases(stream), ".", results)
        except ElementTree.ParseError as error:
            cause = f"malformed XML: {str(error).partition(':')[0]}"
            raise SpecgapError(cause, source.at(error.position[0])) from error
        except (ValueError, LookupError) as error:
            raise SpecgapError(f"malformed XML: {error}") from error
    _add(results, source, tally)


def read_go(source: Source, tally: Tally) -> None:
    """A test that started and never ended has failed if its package did, as after a time-out."""
    results = _Bounded()
    running: dict[str, dict[str, None]] = {}
    tally.go_suffixes.add(source.path.suffix)
    with unpacked(source.path) as stream:
        lines = iter(partial(io.TextIOWrapper(stream, "utf-8", "replace").readline, MAX_ROW_BYTES), "")
        for event in (each for line in lines for each in events(line.strip())):
            package, test, action = (str(event.get(key, "")) for key in ("Package", "Test", "Action"))
            name = f"{package}.{test}".removeprefix(".")
            if test and action in ("run", "cont"):
                running.setdefault(package, {})[name] = None
                results.add(name, "skipped")
            elif test and action in ("pause", *OUTCOMES):
                running.get(package, {}).pop(name, None)
                results.add(name, OUTCOMES.get(action, "skipped"))
            elif action == "fail":
                for name in running.pop(package, ()):
                    results.add(name, "failed")
    _add(results, source, tally)


def _cases(stream: IO[bytes]) -> Iterator[ElementTree.Element]:
    """An element is let go as it ends, unless it is the first to give its case an outcome."""
    above: list[ElementTree.Element] = []
    for event, element in ElementTree.iterparse(stream, ("start", "end")):
        if event == "start":
            element.tag = element.tag.rpartition("}")[2]
            above.append(element)
            if len(above) > MAX_NESTING:
                raise SpecgapError(f"is nested deeper than the limit of {MAX_NESTING} levels")
            continue
        above.pop()
        if element.tag == "testcase":
            yield element
        if above and not (element.tag in OUTCOME_TAGS and above[-1].find(element.tag) is element):
            above[-1].remove(element)


class _Bounded(Results):
    def add(self, test: str, outcome: Outcome) -> None:
        super().add(test, outcome)
        if len(self.outcomes) > MAX_IDS:
            raise SpecgapError(f"has more than the limit of {MAX_IDS:,} tests")


def _add(results: Results, source: Source, tally: Tally) -> None:
    sheet = tally.sheet(source.task, source.at(None))
    sheet.row(source.run)
    for test, outcome in results.outcomes.items():
        sheet.add(source.run, test, spelt(outcome))
