"""A Harbor job: a folder for each trial, with its `result.json` and perhaps its verifier's CTRF report."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from specgap.model import Place, SpecgapError, placed
from specgap.scores.results.cells import FAILED, MISSING, PASSED, spelt
from specgap.scores.results.tally import Tally, Trial
from specgap.tasks.rows.containers.record import MAX_ROW_BYTES, reading, too_long
from specgap.tasks.rows.containers.text import head_of, unpacked

RESULT, LOG = "result.json", "trial.log"
CTRF = "verifier/ctrf.json"
BUCKET = re.compile(r"^\[[fp]2p] ")
"""What DeepSWE's grader puts before a test's id."""

T = TypeVar("T")


class Model(msgspec.Struct):
    name: str


class Agent(msgspec.Struct):
    name: str = ""
    model_info: Model | None = None


class Verdict(msgspec.Struct):
    rewards: dict[str, float | None] | None = None


class Result(msgspec.Struct):
    task_name: str
    agent_info: Agent = msgspec.field(default_factory=Agent)
    verifier_result: Verdict | None = None
    reward_valid: bool = True
    started_at: str | None = None

    @property
    def solver(self) -> str:
        model = self.agent_info.model_info
        return f"{self.agent_info.name}/{model.name}" if model else self.agent_info.name


class Case(msgspec.Struct):
    name: str
    status: str


class Cases(msgspec.Struct):
    tests: list[Case]


class Ctrf(msgspec.Struct):
    results: Cases


def is_trial(path: Path) -> bool:
    if path.name.lower() != RESULT or not path.is_file():
        return False
    with reading(path):
        head = head_of(path)
    return b'"task_name"' in head and b'"n_total_trials"' not in head


def read_trials(paths: Sequence[Path], tally: Tally) -> None:
    """A run is a job, or one of its agents if it has several, or one of their attempts at each task."""
    jobs = defaultdict(list)
    for path in paths:
        jobs[path.parent.parent].append((_decoded(path, Result), path))
    names = Counter(job.name for job in jobs)
    for job, trials in jobs.items():
        name = job.name if names[job.name] == 1 else f"{job.parent.name}/{job.name}"
        attempts = Counter((result.solver, result.task_name) for result, _ in trials)
        has_solvers, has_attempts = len({solver for solver, _ in attempts}) > 1, len(attempts) < len(trials)
        attempts.clear()
        for result, path in sorted(trials, key=lambda each: (each[0].task_name, each[0].started_at or "")):
            key = result.solver, result.task_name
            attempts[key] += 1
            run = name + f"/{result.solver}" * has_solvers + f"#{attempts[key]}" * has_attempts
            with placed(Place(path)):
                verdict = _verdict(result)
                tests = {} if verdict == MISSING else _tests(path.parent / CTRF)
                tally.add(Trial(run, result.task_name.rpartition("/")[2], verdict, Place(path), tests))


def _verdict(result: Result) -> int:
    """Only a full reward is a pass. A negative one is how verifiers say that they broke down."""
    rewards = (result.verifier_result and result.verifier_result.rewards) or {}
    if len(rewards) > 1 and "reward" not in rewards:
        raise SpecgapError(f"has {len(rewards)} rewards, and none of them is called `reward`")
    reward = rewards.get("reward", next(iter(rewards.values()), None))
    if reward is None or reward < 0 or not result.reward_valid:
        return MISSING
    return PASSED if reward >= 1 else FAILED


def _tests(path: Path) -> dict[str, int]:
    tests: dict[str, int] = {}
    for case in _decoded(path, Ctrf).results.tests if path.is_file() and path.stat().st_size else ():
        name, cell = BUCKET.sub("", case.name), spelt(case.status) or MISSING
        tests[name] = FAILED if FAILED in (cell, tests.get(name)) else max(cell, tests.get(name, cell))
    return tests


def _decoded(path: Path, kind: type[T]) -> T:
    with reading(path), unpacked(path) as stream:
        data = stream.read(MAX_ROW_BYTES + 1)
    if len(data) > MAX_ROW_BYTES:
        raise too_long(path, 1)
    try:
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise SpecgapError(f"is not as Harbor writes it: {error}", Place(path)) from error
