"""Which tests use a name, and which stop compiling without it."""

from collections import defaultdict
from functools import cached_property

from specgap.languages.protocol import Test
from specgap.languages.rust.ids import make_test
from specgap.languages.rust.modules import Crate, Def, Module
from specgap.languages.rust.terms import Path


class Radius:
    """The tests of one target. `adopted` are its modules that nothing declares yet."""

    def __init__(self, crate: Crate, adopted: list[Module]) -> None:
        modules = [module for top in (crate.root, *adopted) for module in top.descendants()]
        self._code = [
            own for module in modules for own in module.contents.all if own.is_test and not own.is_off
        ]
        self._tests = {
            own: make_test(own.path, "::".join((*own.module.address, own.name)), crate.binary)
            for own in self._code
            if own.item.form == "fn" and own.item.marks.is_test
        }
        generators = [
            *(call for module in modules for call in module.contents.opaque if call.is_test),
            *(own for own in self._code if own.item.marks.is_rewritten and own not in self._tests),
        ]
        unseen = {_unseen(own, crate.binary) for own in generators}
        self.tests = frozenset(self._tests.values()) | unseen
        self._users: dict[Def, frozenset[Test]] = {}

    def users(self, within: Def) -> frozenset[Test]:
        if within not in self._users:
            reached, pending = {within}, [within]
            for own in pending:
                callers = [each for each in self._callers(own) if each not in reached]
                reached.update(callers)
                pending += callers
            self._users[within] = frozenset(self._tests[own] for own in reached if own in self._tests)
        return self._users[within]

    def _callers(self, own: Def) -> list[Def]:
        """A helper is matched by name, in each module that can see it and has no namesake."""
        if own in self._tests:
            return []
        subject = own.owner if own.owner and own.owner.item.bounds else own
        is_impl = subject.item.form == "impl" and isinstance(subject.item.type, Path)
        name = subject.item.type.last if is_impl and isinstance(subject.item.type, Path) else own.name
        return [
            each
            for each in self._mentioning.get(name, ())
            if each.module is own.module
            or (
                (own.item.visibility or is_impl or own.module.holds(each.module))
                and all(other.item.form == "use" for other in each.module.contents.named.get(name, ()))
            )
        ]

    @cached_property
    def _mentioning(self) -> dict[str, list[Def]]:
        mentioning = defaultdict(list)
        for top in self._code:
            for own in top.contents.all if top.item.form == "impl" else [top]:
                code = own.item.code or own.item.head
                for word in code.words() if code and own.item.form != "call" else ():
                    mentioning[word].append(own)
        return mentioning


def _unseen(macro: Def, binary: str) -> Test:
    """Stands for the tests that a macro may generate in a module."""
    test = make_test(macro.path, "::".join(macro.module.address), binary)
    return Test(test.path, test.name, test.keys[:-1], declared=False)
