"""The same edits with many tasks in the workspace."""

import random
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait

from .author import Author
from .client import Client
from .latency import alone, p95_row
from .options import Options, given
from .process import mebibytes
from .real import Task, has_tests, milestone_commits, named, rows, write_folder
from .table import TIMES, NotMeasured, Row, figure, percentile

SAVES_DURING_SCAN = 20
BETWEEN_SAVES = 0.2
SCAN_IS_OVER = 1.0
BETWEEN_SAMPLES = 0.5
ENOUGH_AUDITED = 0.99


def measure(options: Options) -> Iterator[Row]:
    tasks = named(options, "latency")
    references = [alone(options, task) for task in tasks]
    root = options.folder()
    others = _others(options, [each.task for each in tasks])
    for _, task in others:
        write_folder(task, root / "others" / task.id)
    # Last by name, so that a server which goes in order does not come to them early.
    authors = [Author(options, task, root / "work" / task.id) for task in tasks]
    among, first = f"among {options.crowd:,} tasks", authors[0]

    with Client(options, root) as client:
        shown = first.open(client) - client.launched
        ahead = {uri for uri in client.published if not uri.startswith(f"{first.home.as_uri()}/")}
        detail = f"its own came {figure(shown)} s after launch"
        yield Row(f"{first.id} {among}: other tasks' files served first", len(ahead), most=0, detail=detail)

        early = []
        for _ in range(min(SAVES_DURING_SCAN, options.samples)):
            time.sleep(BETWEEN_SAVES)
            early.append(first.save_test(client))
        yield p95_row(f"{first.id} {among}: save a test while the others are audited", early, None)

        peak = _peak_until_idle(client)
        seconds = time.perf_counter() - client.launched - SCAN_IS_OVER
        sources = ", ".join(f"{n} of {source}" for source, n in Counter(s for s, _ in others).most_common())
        yield Row(f"Launch to idle {among}", seconds, " s", detail=sources)
        memory = [peak, mebibytes(client.pid)]

        for author, reference in zip(authors, references, strict=True):
            if author is not first:
                author.open(client)
            what = f"{author.id} {among}"
            yield _ratio(
                f"{what}: save a test", author.saves_of_test(client, options.samples), reference.tests
            )
            yield _ratio(f"{what}: keystroke", author.keystrokes(client, options.samples), reference.keys)
        memory.append(mebibytes(client.pid))

        # Asked last, since so large an answer takes memory of its own.
        audited = sum(task["status"] != "error" for task in client.request("specgap/tasks")["tasks"])
        if not ENOUGH_AUDITED * options.crowd <= audited <= options.crowd:
            raise NotMeasured(f"the rows above are void: {audited} of {options.crowd} tasks were audited")
        detail = "{} at most while they are audited, {} once idle, {} after the edits".format(
            *map(figure, memory)
        )
        detail += f"; {audited:,} audited"
        yield Row(f"The server's memory {among}", max(memory), " MiB", 500, detail=detail, samples=memory)


def _peak_until_idle(client: Client) -> float:
    with ThreadPoolExecutor(1) as pool:
        idle, peak = pool.submit(client.idle, SCAN_IS_OVER), 0.0
        while not wait([idle], BETWEEN_SAMPLES).done:
            peak = max(peak, mebibytes(client.pid))
        idle.result()
    return peak


def _others(options: Options, edited: list[Task]) -> list[tuple[str, Task]]:
    """A seeded sample of distinct tasks that have tests, each with the name of its source."""
    files = (given(options.verified, "--verified"), *options.more_rows)
    pool = [(path.name.partition(".")[0], task) for path in files for task in rows(path)]
    pool += [("the milestones' commits", task) for task in milestone_commits(options)]
    distinct = {task.base: (source, task) for source, task in reversed(pool) if has_tests(options, task)}
    for task in edited:
        distinct.pop(task.base, None)
    wanted = options.crowd - len(edited)
    if not 0 <= wanted <= len(distinct):
        raise NotMeasured(
            f"--crowd takes {wanted} more tasks, and there are {len(distinct)}; see --more-rows"
        )
    return random.Random(0).sample(list(distinct.values()), wanted)


def _ratio(what: str, crowded: list[float], single: list[float]) -> Row:
    times = [1000 * each for each in crowded]
    ours, reference = percentile(times, 95), 1000 * percentile(single, 95)
    detail = f"{figure(ours)} ms, and {figure(reference)} ms alone"
    return Row(f"{what}, p95 over that alone", ours / reference, TIMES, 1.2, detail=detail, samples=times)
