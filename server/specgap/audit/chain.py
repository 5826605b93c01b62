"""The tasks that come before a task."""

from dataclasses import dataclass

from specgap.model import Place, SpecgapError
from specgap.tasks.task import Brief, Source
from specgap.trees.files import Files

MAX_EARLIER = 1000
"""Each task reads the texts of all those before it."""


@dataclass(frozen=True)
class Chain:
    """`earlier` has every task before this one, the nearest first. `faults` say why any could not be read."""

    earlier: dict[Source, Brief]
    faults: tuple[str, ...]


def read_chain(source: Source, brief: Brief, files: Files) -> Chain:
    briefs = {source: brief}
    faults: dict[Source, str] = {}
    queue = list(brief.after)
    for earlier in queue:
        if earlier not in briefs and earlier not in faults:
            if len(briefs) + len(faults) > MAX_EARLIER:
                cause = f"more tasks come before it than the limit of {MAX_EARLIER:,}"
                raise SpecgapError(cause, source.record or Place(source.home))
            try:
                briefs[earlier] = earlier.brief(files)
                queue += briefs[earlier].after
            except SpecgapError as error:
                faults[earlier] = f"The earlier task `{earlier.default_id}` cannot be read: {error.cause}"
    if brief.after:
        _refuse_cycle(source, briefs)
    del briefs[source]
    return Chain(briefs, tuple(faults.values()))


def _refuse_cycle(source: Source, briefs: dict[Source, Brief]) -> None:
    from graphlib import CycleError, TopologicalSorter

    try:
        TopologicalSorter({task: brief.after for task, brief in briefs.items()}).prepare()
    except CycleError as error:
        steps = " after ".join(f"`{briefs[task].id}`" for task in reversed(error.args[1]))
        place = Place(source.manifest) if source.manifest.is_file() else source.record or Place(source.home)
        raise SpecgapError(f"the chain has a cycle: {steps}", place) from error
