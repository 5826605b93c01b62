"""The command: runs the parts, prints the table, and saves it as JSON."""

import json
import os
import platform
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import psutil

from . import crowd, datasets, generated, latency, peers, scaling
from .options import Options
from .process import pace
from .table import HEAD, NotMeasured, Row, line

PARTS: dict[str, Callable[[Options], Iterator[Row]]] = {
    "latency": latency.measure,
    "crowd": crowd.measure,
    "peers": peers.measure,
    "verified": datasets.verified,
    "commits": datasets.commits,
    "scaling": scaling.measure,
}
FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
COUNT = click.IntRange(min=1)
LANGUAGES = tuple(generated.LANGUAGES)


def _parts(_context: click.Context, _option: click.Parameter, value: str) -> list[str]:
    if unknown := set(value.split(",")) - PARTS.keys():
        raise click.BadParameter(f"there is no part {min(unknown)!r}; the parts are {', '.join(PARTS)}")
    return value.split(",")


@click.command(context_settings={"show_default": True})
@click.option("--only", default=",".join(PARTS), callback=_parts, help="The parts to run.")
@click.option("--json", "output", type=click.File("w", lazy=False), help="Also save the rows and samples.")
@click.option("--specgap", type=FILE, default=Path(sys.executable).with_name("specgap"), help="What to time.")
@click.option("--repos", type=FOLDER, envvar="SPECGAP_REPOS", help="Repositories, as OWNER/NAME.")
@click.option("--verified", type=FILE, help="SWE-bench Verified, as .jsonl or .jsonl.gz.")
@click.option("--baseline", type=FILE, help="The Python script that Verified is timed against.")
@click.option("--milestones", type=FILE, help="A SWE-Milestone metadata.json.")
@click.option("--more-rows", type=FILE, multiple=True, help="More SWE-bench rows, to fill the crowd.")
@click.option("--text", type=(str, FILE), multiple=True, help="A named task and its text; a commit has none.")
@click.option("--dependencies", type=FOLDER, help="What the peers need, in a folder for each task.")
@click.option("--export", type=FOLDER, help="Only write the peers' tasks there, to download dependencies in.")
@click.option("--tasks", type=FILE, default=Path(__file__).with_name("tasks.toml"), help="The named tasks.")
@click.option("--task", multiple=True, help="Only this named task.")
@click.option("--language", type=click.Choice(LANGUAGES), multiple=True, default=LANGUAGES, help="Only this.")
@click.option("--samples", type=COUNT, default=100, help="Edits for each latency.")
@click.option("--repeats", type=COUNT, default=3, help="Runs of each launch, peer and generated input.")
@click.option("--crowd", type=COUNT, default=1000, help="Tasks in the crowded workspace.")
@click.option("--scale", type=click.FloatRange(min=0), default=1.0, help="Resizes the generated inputs.")
@click.option("--limit", type=COUNT, help="Only so many of Verified's rows and the milestones' commits.")
def main(only: list[str], output: Any, export: Path | None, **arguments: Any) -> None:
    """Measures specgap's speed. Exits with 1 if a target is missed, and 2 if something was not measured."""
    if export:
        try:
            return peers.export_all(Options(export, **arguments), export)
        except NotMeasured as error:
            raise click.UsageError(str(error)) from error
    machine = (
        f"{len(os.sched_getaffinity(0))} cores ({platform.machine()}), "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Python {platform.python_version()}, "
        f"load {os.getloadavg()[0]:.1f} at the start"
    )
    print(f"{machine}.\n\n{HEAD}", flush=True)
    rows, seconds, paces = [], {}, pace()
    with tempfile.TemporaryDirectory(prefix="specgap-speed-") as scratch:
        options = Options(Path(scratch).resolve(), **arguments)
        for part in only:
            start = time.perf_counter()
            for row in _rows(part, options):
                print(line(row), flush=True)
                rows.append({"part": part, **asdict(row), "result": row.result})
            seconds[part] = round(time.perf_counter() - start)
            paces += pace()
    print(f"\nBetween the parts, a fixed loop in Python took {min(paces):.0f} to {max(paces):.0f} ms.")
    if output:
        json.dump({"machine": machine, "seconds": seconds, "paces": paces, "rows": rows}, output, indent=1)
    results = {row["result"] for row in rows}
    sys.exit(2 if "not measured" in results else int("missed" in results))


def _rows(part: str, options: Options) -> Iterator[Row]:
    try:
        yield from PARTS[part](options)
    except NotMeasured as error:
        yield Row(part, None, detail=str(error))


if __name__ == "__main__":
    main()
