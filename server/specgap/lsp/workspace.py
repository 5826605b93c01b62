"""The tasks of an editor's workspace, what is known of each, and what is due. It does no I/O."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from specgap.lsp.desk import TASKS_KEPT, Job, Outcome
from specgap.lsp.index import PathIndex, Readers, parents
from specgap.lsp.joint import Joint

CHANGES_KEPT = 256
"""A desk that has missed more than this many is told that everything has changed."""


@dataclass
class _Running:
    job: Job
    missed: set[Path] = field(default_factory=set)


class Workspace:
    """Tasks are known by their folders. Those edited most recently are `near`, and have the server's desk.

    A task is in `unaudited` from a change until the end of an audit that began after it, and then in
    `unreviewed` until the end of its preflight.
    """

    def __init__(self) -> None:
        self.roots: tuple[Path, ...] = ()
        self.homes: set[Path] = set()
        self.outcomes: dict[Path, Outcome] = {}
        self.readers = Readers()
        self.joint = Joint()
        self.unaudited: set[Path] = set()
        self.unreviewed: set[Path] = set()
        self._stale: dict[Path, None] = {}
        self._running: dict[Path, _Running] = {}
        self._failed: set[Path] = set()
        self._recent: dict[Path, None] = {}
        self._found = PathIndex()
        self._around: dict[Path, Path] = {}
        self._untold: dict[bool, set[Path]] = {True: set(), False: set()}

    @property
    def near(self) -> list[Path]:
        """A lone task needs no second process."""
        return list(islice(self.homes if len(self.homes) == 1 else reversed(self._recent), TASKS_KEPT))

    def set_roots(self, roots: tuple[Path, ...]) -> set[Path]:
        """Returns those that came or went. Their tasks may now read more, or less."""
        moved, self.roots = set(roots).symmetric_difference(self.roots), roots
        self.readers.due |= moved
        self.renew(home for home in self.homes if not moved.isdisjoint((home, *home.parents)))
        return moved

    def root_of(self, home: Path) -> Path | None:
        return min(filter(home.is_relative_to, self.roots), default=None)

    def change(self, paths: Collection[Path]) -> None:
        for is_near, untold in self._untold.items():
            untold.update(paths)
            if len(untold) > CHANGES_KEPT:
                self._untold[is_near] = {Path(path.anchor) for path in untold}
        for running in self._running.values():
            running.missed.update(paths)
        self.renew(self.readers.of(paths))

    def renew(self, homes: Iterable[Path]) -> None:
        for home in sorted(home for home in homes if home in self.homes and home not in self._stale):
            self._stale[home] = None
            self.unaudited.add(home)

    def retry_failed(self) -> None:
        """What a failed task lacked, a repository say, may have come where nothing watches."""
        self.renew(self._failed)

    def concerned_with(self, path: Path) -> set[Path]:
        """The tasks that may have something to say about a file."""
        return {*self.readers.of([path]), *self.homes.intersection(parents(path))}

    def owners_of(self, path: Path) -> set[Path]:
        """The task that an open file is in, or else those that read it, as they might a checkout."""
        return {self._around[path]} if path in self._around else self.concerned_with(path)

    def attend_to(self, path: Path) -> None:
        """Serve this file's tasks first, unless it is one that many share."""
        owners = self.owners_of(path)
        for home in owners if len(owners) <= TASKS_KEPT else ():
            self._recent.pop(home, None)
            self._recent[home] = None

    def found_around(self, path: Path, home: Path | None) -> None:
        """The task around an open file or a root. A closed file has none."""
        old = self._around.pop(path, None)
        if home:
            self._around[path] = home
        self._recount([old] if old else [], [home] if home else [])

    def found_below(self, places: Collection[Path], homes: Collection[Path]) -> None:
        """All the tasks at and below some places."""
        old = [home for place in places for home in self._found.within(place)]
        for home in set(old).difference(homes):
            self._found.discard(home)
        for home in homes:
            self._found.add(home)
            if home not in self.homes:
                # It may be a link, and is then watched before it is read.
                self.readers.store(home, {home})
        self._recount(old, homes)

    def next_audit(self, is_near: bool) -> Path | None:
        near = self.near
        if is_near:
            return next((home for home in near if home in self._stale), None)
        self.renew(self.unreviewed.difference(near, self._running))
        queues = (filter(self._stale.__contains__, reversed(self._recent)), self._stale)
        return next((home for queue in queues for home in queue if home not in near), None)

    def next_review(self) -> Path | None:
        return next(
            (home for home in self.near if home in self.unreviewed and home not in self.unaudited), None
        )

    def begin(self, home: Path, buffers: Mapping[Path, str], is_near: bool) -> Job:
        """A near task's audit and preflight are two jobs, so that the gaps need not wait."""
        audits, changed = home in self._stale, frozenset(self._untold[is_near])
        self._stale.pop(home, None)
        self._untold[is_near].clear()
        gaps = self.joint.questions.get(home, ())
        job = Job(home, buffers, changed, audits, not (is_near and audits), gaps, self.root_of(home))
        self._running[home] = _Running(job)
        return job

    def end(self, job: Job, outcome: Outcome) -> bool:
        """Whether the outcome counts. Its task may have gone, or have been begun again at the other desk."""
        home, running = job.home, self._running.get(job.home)
        if running is None or running.job is not job:
            return False
        del self._running[home]
        (self.unreviewed.discard if outcome.card else self.unreviewed.add)(home)
        (self._failed.add if outcome.report.errors else self._failed.discard)(home)
        if (old := self.outcomes.get(home)) and not outcome.card:
            files = {**old.files, **outcome.files}
            outcome = replace(outcome, card=old.card, card_inputs=old.card_inputs, files=files)
        self.outcomes[home] = outcome
        self.readers.store(home, outcome.inputs | outcome.card_inputs)
        if job.audits or not old or old.report is not outcome.report:
            self.joint.put(outcome.report, job.gaps, outcome.still_blocked)
        if home in self.readers.of(running.missed):
            self.renew([home])
        if home not in self._stale:
            self.unaudited.discard(home)
        self.joint.join_chain(home, self.unaudited)
        self._ask()
        return True

    def join(self) -> None:
        """For when no search is due."""
        if not self.unaudited:
            self.joint.join_all(self.roots)
            self._ask()

    def _ask(self) -> None:
        self.renew(self.joint.asked)
        self.joint.asked.clear()

    def _recount(self, old: Iterable[Path], found: Collection[Path]) -> None:
        if gone := {home for home in old if home not in found and home not in self._found}:
            gone.difference_update(self._around.values())
        for home in gone:
            for homes in (self.homes, self.unaudited, self.unreviewed, self._failed):
                homes.discard(home)
            for kept in (self.outcomes, self._stale, self._running, self._recent):
                kept.pop(home, None)
            self.readers.store(home, frozenset())
            self.joint.remove(home)
        new = set(found) - self.homes
        self.homes |= new
        self.renew(new)
