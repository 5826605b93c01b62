"""Running many scripts at once, each as a test that only writes down what it sees."""

import re
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from specgap.languages.scripting import Script, failed
from specgap.obligations.witnesses.hunt import Hunt
from specgap.obligations.witnesses.variants.writing import Page
from specgap.runs.process import LimitReached
from specgap.runs.runners.runner import Results, grouped
from specgap.runs.scratch import Edits
from specgap.trees.tree import decode

MOST_BUILDS = 4
FIRST_SECONDS, SPARE_SECONDS, SLACK = 300, 20, 6
"""A call may never end. A run has so many times what the slowest before it took, and so much more."""
NUMBERED = re.compile(r"[sS]pecgap.?(\d{4})")
FAULT = re.compile(r"(?<![\w.-])([\w.-]+\.\w+)(?::\[?|: .*\()(\d+)[:,\n]")


@dataclass
class Sighting:
    """The parts that one probe wrote, by their key."""

    parts: dict[str, list[str]] = field(default_factory=dict)

    @property
    def is_whole(self) -> bool:
        return "start" in self.parts and "end" in self.parts

    @property
    def has_failed(self) -> bool:
        return failed(self.parts.get("call", ())) or "failure" in self.parts

    @property
    def depth(self) -> int:
        """How many statements along the way to the guard the call got."""
        return max((int(each) + 1 for each in self.parts.get("end", ()) if each.isdecimal()), default=0)


class Prober:
    def __init__(self, hunt: Hunt, pages: Mapping[str, Page]) -> None:
        self._hunt, self._pages = hunt, pages
        self._slowest = 0.0
        self.seconds = FIRST_SECONDS + hunt.budget.seconds
        self._scripting = hunt.language.scripting()
        self._file = hunt.site.scratch.out / "probes.tsv"

    def run(self, scripts: Sequence[Script], edits: Edits) -> dict[Script, Sighting]:
        """What each script that builds sees on the solved code with these edits."""
        tests = {number: test for number, each in enumerate(scripts) if (test := self._probe(each, number))}
        seen: dict[Script, Sighting] = defaultdict(Sighting)
        for _ in range(MOST_BUILDS):
            files, owners = self._files(scripts, tests)
            results = self._test(files, edits)
            for test, outcome in results.outcomes.items():
                if outcome == "failed" and (own := NUMBERED.search(test)) and int(own[1]) in tests:
                    seen[scripts[int(own[1])]].parts["failure"] = []
            for line in decode(self._hunt.site.scratch.read(self._file) or b"").split("\n"):
                number, key, *parts = (*line.split("\t"), *[""] * ("\t" not in line))
                if number.isdecimal() and int(number) in tests:
                    seen[scripts[int(number)]].parts[key] = parts
            faulty = {owners.get((name, int(line))) for name, line in FAULT.findall(results.log)} - {None}
            silent = {scripts[each].path for each in tests} - {each.path for each in seen}
            if not any(scripts[each].path in silent for each in tests.keys() & faulty):
                break
            tests = {n: test for n, test in tests.items() if n not in faulty and scripts[n].path in silent}
            if not tests:
                break
        return {script: each for script, each in seen.items() if each.is_whole}

    def _test(self, files: Edits, edits: Edits) -> Results:
        hunt, start = self._hunt, time.monotonic()
        try:
            results = hunt.bench.test_added(files, edits, ["specgap", "Specgap"], self.seconds)
        except LimitReached:
            return Results()
        if results.outcomes:
            self._slowest = max(self._slowest, time.monotonic() - start)
            self.seconds = SPARE_SECONDS + SLACK * self._slowest + hunt.budget.seconds
        return results

    def _probe(self, script: Script, number: int) -> str | None:
        scripting = self._scripting
        name = scripting.test_name(("specgap", f"{number:04}"))
        test = scripting.test(script.frame, name, scripting.probe(script, number))
        is_damaged = self._hunt.language.dialect(script.path).parse(test.encode()).first_error()
        return test if not is_damaged and scripting.is_sound(test) else None

    def _files(
        self, scripts: Sequence[Script], tests: Mapping[int, str]
    ) -> tuple[Edits, dict[tuple[str, int], int]]:
        """With the number of the probe that each line is in, by its file's name."""
        scripting, files = self._scripting, {}
        owners: dict[tuple[str, int], int] = {}
        helper = scripting.helper.replace("FILE", scripting.quoted(str(self._file)))
        helper = helper.replace("SECONDS", str(self._hunt.budget.seconds))
        for at, (path, numbers) in enumerate(grouped(tests, lambda number: scripts[number].path).items()):
            own = [(scripts[number].frame, tests[number]) for number in numbers]
            text, places = self._pages[path].with_tests(own, are_probes=True)
            files[path] = re.sub(
                r"\bSPECGAP(?!_)", f"Probes{at}", scripting.helper_header + text + helper
            ).encode()
            shift, name = scripting.helper_header.count("\n"), path.rpartition("/")[2]
            owners |= {
                (name, line + shift): n for n, lines in zip(numbers, places, strict=True) for line in lines
            }
        return files, owners
