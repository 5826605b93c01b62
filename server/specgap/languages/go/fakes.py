"""Methods that a test's fake has only because an interface asks for them.

No test names the interface's method, yet the package does not compile if the solver calls it something
else. Having the right methods proves nothing, so the tests must be seen to use the fake as that interface.
"""

import re
from collections import defaultdict

from specgap.languages.go.inference import Inference
from specgap.languages.go.meanings import Foreign, Meaning, Named
from specgap.languages.go.members import MemberSearch
from specgap.languages.go.packages import Package, Source
from specgap.languages.go.stdlib import INTERFACES
from specgap.languages.protocol import Answer, CannotTell, Found

# A type that a test file declares: the file's path and the type's name.
Fake = tuple[str, str]


class Fakes:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._roles: dict[Source, dict[Fake, list[Meaning]]] = {}
        self._makers: dict[Package, dict[str, set[str]]] = {}

    def resolve(self, source: Source, fake: Meaning, method: str) -> Answer:
        """The interface method that the fake's method is there for."""
        if not (isinstance(fake, Named) and fake.source.is_test):
            return Found()
        package = source.package
        words = {fake.name, *self._makers_in(package).get(fake.name, ())}
        answers = [
            self._demand(source, role, method)
            for user in package.packages.mentioning(package.test_files, words)
            for role in self._roles_in(user).get((fake.source.path, fake.name), [])
        ]
        # An interface that is yet to be written is often cut from a type that exists, and takes its names.
        if Found() in answers or (not answers and source.has_member_nearby(method)):
            return Found()
        return next((answer for answer in answers if isinstance(answer, Found)), CannotTell())

    def _demand(self, source: Source, role: Meaning, method: str) -> Answer:
        """A dependency's interface is taken to ask for every method, unless its methods are known."""
        if isinstance(role, Foreign):
            return Found() if method in INTERFACES.get(role.name or "", [method]) else CannotTell()
        return MemberSearch(self._inference, source, method).selected(role).answer

    def _makers_in(self, package: Package) -> dict[str, set[str]]:
        """For each word, the test helpers whose signature has it. They hand out a fake without its name."""
        if package not in self._makers:
            makers = self._makers[package] = defaultdict[str, set[str]](set)
            for own in (own for file in package.test_files for own in file.facts.declarations):
                for word in re.findall(r"\w+", own.signature or "") if own.owner is None else ():
                    makers[word].add(own.name)
        return self._makers[package]

    def _roles_in(self, source: Source) -> dict[Fake, list[Meaning]]:
        """The interfaces that a file uses each of the tests' types as."""
        if source not in self._roles:
            roles: dict[Fake, dict[object, Meaning]] = defaultdict(dict)
            for value, place in source.uses.flows if source.uses else ():
                fake = self._inference.evaluate(source, value)
                if isinstance(fake, Named) and fake.source.is_test:
                    role = self._inference.evaluate(source, place)
                    if self._may_be_interface(role):
                        identity = (role.source.path, role.name) if isinstance(role, Named) else role
                        roles[fake.source.path, fake.name][identity] = role
            self._roles[source] = {fake: list(found.values()) for fake, found in roles.items()}
        return self._roles[source]

    def _may_be_interface(self, role: Meaning) -> bool:
        shape = self._inference.underlying(role)[0]
        return self._inference.is_interface(role) or (isinstance(shape, Foreign) and shape.name is not None)
