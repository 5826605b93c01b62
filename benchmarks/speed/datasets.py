"""Whole data sets: SWE-bench Verified beside the baseline script, and every commit of a set of milestones."""

import json
import sys
from collections.abc import Iterator
from statistics import median

from .options import Options, Reports, given, is_testless
from .process import Finished, timed
from .real import lines_of, milestone_commits, write_folder
from .table import TIMES, NotMeasured, Row, figure


def verified(options: Options) -> Iterator[Row]:
    repos, script = given(options.repos, "--repos"), given(options.baseline, "--baseline")
    lines = lines_of(given(options.verified, "--verified"))[: options.limit]
    path, cache = options.folder() / "verified.jsonl", options.folder()
    path.write_bytes(b"".join(lines))

    # The script goes second, so that if either reads the repositories from the disk, specgap does.
    cold, reports = options.check(path, cache=cache)
    yield Row("Verified, cold", cold.wall, " s", detail=_work(cold, reports, len(lines)))
    theirs = timed([sys.executable, script, "check", path, "--repos", repos])
    if theirs.status:
        raise NotMeasured(f"{script.name} exited with {theirs.status}: {theirs.err[-300:]}")
    detail = _work(theirs, json.loads(theirs.out)["tasks"], len(lines))
    yield Row("Verified, the baseline script", theirs.wall, " s", detail=detail)
    detail = f"{figure(cold.cpu / theirs.cpu)}{TIMES} in CPU time"
    yield Row("Verified, cold, over the baseline script", cold.wall / theirs.wall, TIMES, 1, detail=detail)

    runs = [options.check(path, cache=cache) for _ in range(options.repeats)]
    if any(again != reports for _, again in runs):
        raise NotMeasured("a warm run of Verified gave other reports than the cold one")
    times = [run.wall for run, _ in runs]
    yield Row("Verified, warm", median(times), " s", 5, detail=f"median of {len(times)}", samples=times)


def commits(options: Options) -> Iterator[Row]:
    tasks, root = milestone_commits(options)[: options.limit], options.folder()
    for task in tasks:
        write_folder(task, root / task.id)
    done, reports = options.check(root, sample_memory=True)
    what = f"{len(tasks)} commits of {tasks[0].repo}, cold"
    yield Row(what, done.wall, " s", detail=_work(done, reports, len(tasks)))
    yield Row(f"{what}, peak memory", done.mebibytes, " MiB", detail="PSS of all its processes")


def _work(done: Finished, reports: Reports, expected: int) -> str:
    if len(reports) != expected:
        raise NotMeasured(f"{len(reports)} of {expected} tasks were reported")
    flagged = sum(report["status"] == "gaps" for report in reports)
    testless = sum(is_testless(report) for report in reports if report["status"] == "error")
    refused = f", and {testless} refused for changing no test" if testless else ""
    return f"{figure(done.cpu)} s of CPU; {flagged} of {expected} tasks flagged{refused}"
