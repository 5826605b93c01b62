"""Methods that a test's fake has only because an interface asks for them.

No test names the interface's method, yet the package does not compile if the solver calls it something
else. Having the right methods proves nothing, so the tests must be seen to use the fake as that interface.
"""

from collections import defaultdict

from specgap.languages.go.inference import Inference
from specgap.languages.go.meanings import Foreign, Meaning, Named, Shape
from specgap.languages.go.members import MemberSearch
from specgap.languages.go.packages import Package, Source
from specgap.languages.go.stdlib import INTERFACES
from specgap.languages.go.terms import Record
from specgap.languages.protocol import Answer, CannotTell, Found


class Fakes:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._roles: dict[Package, dict[tuple[str, str], list[Meaning]]] = {}

    def resolve(self, source: Source, fake: Meaning, method: str) -> Answer:
        """The interface method that the fake's method is there for."""
        if not (isinstance(fake, Named) and fake.source.is_test):
            return Found()
        answer: Answer = CannotTell()
        for role in self._roles_in(source.package).get((fake.source.path, fake.name), []):
            if isinstance(role, Foreign):
                if method in INTERFACES.get(role.name or "", [method]):
                    return Found()
            elif isinstance(
                found := MemberSearch(self._inference, source, method).selected(role).answer, Found
            ):
                if found.symbol is None:
                    return found
                answer = answer if isinstance(answer, Found) else found
        return answer

    def _roles_in(self, package: Package) -> dict[tuple[str, str], list[Meaning]]:
        """The interfaces that each type of the package's tests is used as."""
        if package in self._roles:
            return self._roles[package]
        roles: dict[tuple[str, str], dict[object, Meaning]] = defaultdict(dict)
        for file in package.test_files:
            source = package.packages.with_uses(file.path)
            if source is None or source.uses is None:
                continue
            for value, place in source.uses.flows:
                fake = self._inference.evaluate(source, value)
                if isinstance(fake, Named) and fake.source.is_test:
                    role = self._inference.evaluate(source, place)
                    if self._may_be_interface(role):
                        identity = (role.source.path, role.name) if isinstance(role, Named) else role
                        roles[fake.source.path, fake.name][identity] = role
        self._roles[package] = {fake: list(found.values()) for fake, found in roles.items()}
        return self._roles[package]

    def _may_be_interface(self, role: Meaning) -> bool:
        match self._inference.underlying(role)[0]:
            case Shape(term=Record(is_interface=True)) | Foreign(str()):
                return True
        return False
