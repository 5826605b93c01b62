"""Which tests use a name, and which fail without it."""

from collections.abc import Iterator
from functools import cached_property

from specgap.languages.java.inference import Inference
from specgap.languages.java.sources import Source, Sources
from specgap.languages.java.suites import SourceSet
from specgap.languages.java.terms import Site, Use
from specgap.languages.protocol import Impact, Test

Place = tuple[str, Site]


class Radius:
    """The tests that are compiled together."""

    def __init__(self, sources: Sources, inference: Inference, roots: tuple[str, ...]) -> None:
        self._sources = sources
        self._inference = inference
        self.source_set = SourceSet(sources.tree, roots)
        self._callers: dict[Place, set[Place]] = {}
        self._users: dict[Place, frozenset[Test]] = {}
        self._readers: dict[str, list[str]] = {}

    def impact(self, source: Source, use: Use) -> Impact:
        users = self._users_of((source.path, use.site)) if use.site else frozenset()
        return Impact(users, users if use.is_string else self.source_set.everything)

    def _users_of(self, start: Place) -> frozenset[Test]:
        if start not in self._users:
            users: set[Test] = set()
            reached, pending = {start}, [start]
            while pending:
                place = path, (names, member) = pending.pop()
                whole = self.source_set.of_class((path, names))
                tests = self.source_set.of_method((path, names), member) if member else whole
                users.update(tests)
                if not tests:
                    # What no test calls is called by a runner or by the code under test, for the whole class.
                    callers = self._callers_of(place) or {(path, (names, ""))}
                    pending += callers - reached
                    reached |= callers
            self._users[start] = frozenset(users)
        return self._users[start]

    def _callers_of(self, place: Place) -> set[Place]:
        if place not in self._callers:
            self._callers[place] = set(self._mentions(*place))
        return self._callers[place]

    def _mentions(self, path: str, site: Site) -> Iterator[Place]:
        names, member = site
        name, owner = (member, names) if member else (names[-1], names[:-1])
        for other in (path, *self._files_that_may_see(path, names)):
            if other != path and name.encode() not in self._texts[other]:
                continue
            source = self._sources.with_uses(other)
            for use in source.uses_by_name.get(name, ()) if source else ():
                hits = self._inference.outcome(source, use.term).hits if source else ()
                if use.site and any(hit.source.path == path and hit.owner_names == owner for hit in hits):
                    yield other, use.site

    def _files_that_may_see(self, path: str, names: tuple[str, ...]) -> list[str]:
        """The other files that name a class, or have tests that inherit from it."""
        if names[0] not in self._readers:
            self._readers[names[0]] = [
                each for each, text in self._texts.items() if names[0].encode() in text
            ]
        heirs = {test.path for test in self.source_set.of_class((path, names))}
        return sorted({*self._readers[names[0]], *heirs} - {path})

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        return {path: self._sources.tree.read(path) or b"" for path in self.source_set.paths}
