"""The methods that an interface asks for, and the interfaces that ask for a method."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from specgap.languages.go import stdlib
from specgap.languages.go.inference import Inference
from specgap.languages.go.meanings import Foreign, Meaning, Named, Shape
from specgap.languages.go.packages import Packages
from specgap.languages.go.paths import is_source, is_test
from specgap.languages.go.terms import Record
from specgap.languages.kept import FactCache
from specgap.trees.tree import decode, parent

_BODY = re.compile(r"\binterface *(?!\{\})(\{[^\n]*\}|\{.*?(?:^[ \t]*\}|\Z))", re.DOTALL | re.MULTILINE)
_BODIES = FactCache(lambda data: "\n".join(_BODY.findall(decode(data))), bulk=0.02)


class Interface(NamedTuple):
    """`label` is its name as another package writes it: `io.Closer`."""

    label: str
    methods: frozenset[str]

    @property
    def name(self) -> str:
        return self.label.rpartition(".")[2]


class Interfaces:
    def __init__(self, packages: Packages, inference: Inference) -> None:
        self._packages = packages
        self._inference = inference

    def methods(self, interface: Meaning) -> frozenset[str]:
        """Those that can be seen, embedded ones too. Any other kind of type has none."""
        methods: set[str] = set()
        pending, seen = [interface], set()
        while pending:
            match self._inference.underlying(pending.pop())[0]:
                case Foreign(str(name)):
                    methods |= stdlib.INTERFACES.get(name, frozenset())
                case Shape(source, Record(is_interface=True) as record, bindings) if id(record) not in seen:
                    seen.add(id(record))
                    methods.update(member.name for member in record.members)
                    pending += [self._inference.type(source, term, bindings) for term in record.embedded]
        return frozenset(methods)

    def asking_for(self, method: str) -> list[Interface]:
        """The standard interfaces and the repository's that list a method, or embed one that does."""
        standard = (Interface(path.rpartition("/")[2], own) for path, own in stdlib.INTERFACES.items())
        found = [interface for interface in standard if method in interface.methods]
        words, unread = {method, *(interface.name for interface in found)}, dict(self._texts)
        while words:
            listed = re.compile(rf"(?:^|[{{;])\s*(?:\w+\.)?(?:{'|'.join(map(re.escape, words))})\b", re.M)
            paths = [
                path
                for path, text in unread.items()
                if any(map(text.__contains__, words)) and listed.search(text)
            ]
            new = [each for path in paths for each in self._declared_in(path) if method in each.methods]
            unread = {path: unread[path] for path in unread.keys() - paths}
            found += new
            words = {interface.name for interface in new}
        return sorted(found, key=lambda interface: (len(interface.methods), interface.label))

    @cached_property
    def _texts(self) -> dict[str, str]:
        """For each file that declares interfaces, the text of their bodies."""
        tree = self._packages.tree
        paths = (p for p in tree.search(frozenset({"interface"}), ".go") if is_source(p) and not is_test(p))
        return {path: _BODIES.get(tree, path) or "" for path in paths}

    def _declared_in(self, path: str) -> Iterator[Interface]:
        package = self._packages.at(parent(path))
        for source in (source for source in package.code.sources if source.path == path):
            for own in source.facts.declarations:
                if own.kind == "type":
                    methods = self.methods(Named(package.code.find(own.name)))
                    yield Interface(f"{package.name}.{own.name}", methods)
