"""Whether what seems to be missing may be there after all: generated, in another language, or inherited."""

import re
from collections.abc import Iterator

from specgap.languages.java import generated, paths, stubs
from specgap.languages.java.calls import takes
from specgap.languages.java.census import code_only
from specgap.languages.java.hierarchy import Hierarchy
from specgap.languages.java.inference import Inference
from specgap.languages.java.sources import Source, Type
from specgap.languages.java.values import Absent, Lack, Package
from specgap.languages.kept import FactCache
from specgap.trees.tree import decode, parent

MOST_FILES_PARSED = 8

_OF_EVERY_ENUM = frozenset({"values", "valueOf", "name", "ordinal"})
_TYPE = re.compile(r"\b(?:class|interface|enum|record)\s+(?=([\w$]+))")
_TYPES = FactCache(lambda data: frozenset(_TYPE.findall(decode(data))), bulk=0)


class Absence:
    def __init__(self, hierarchy: Hierarchy, inference: Inference) -> None:
        self._hierarchy = hierarchy
        self._inference = inference
        self._sources = hierarchy.sources
        self._tree = hierarchy.sources.tree
        self._holding: dict[str, list[str]] = {}
        self._foreign: dict[str, tuple[str, ...]] = {}
        self._texts: dict[str, str] = {}
        self._verdicts: dict[tuple[str, Lack], bool] = {}

    def is_certain(self, source: Source, lack: Lack) -> bool:
        key = source.path, lack
        if key not in self._verdicts:
            self._verdicts[key] = bool(lack.hidden) or not self._is_in_doubt(source, lack)
        return self._verdicts[key]

    def namesakes(self, source: Source, names: tuple[str, ...]) -> Iterator[Type]:
        """The types that a missing one may be moving from. Any class may have a `Builder`."""
        shared = names[-2:] if names[-1] == "Builder" else names[-1:]
        files = [path for path in self._files_with(source, shared[0]) if shared[0] in self._types_in(path)]
        for other in filter(None, map(self._sources.at, files[:MOST_FILES_PARSED])):
            for body in other.outline.classes.values():
                if body.names[-len(shared) :] == shared:
                    yield Type(other, body)

    def _types_in(self, path: str) -> frozenset[str]:
        return _TYPES.get(self._tree, path) or frozenset()

    def _is_in_doubt(self, source: Source, lack: Lack) -> bool:
        holder = lack.holder
        if isinstance(holder, Package):
            return self._may_exist(source, holder.name, lack.name)
        if isinstance(holder, Type):
            return lack.is_in_object and any(self._declarers(source, lack))
        outermost = Lack(Package(holder.package), holder.names[0], "type")
        if holder.outer is None and not self.is_certain(source, outermost):
            return True
        if lack.group == "type":
            return False
        return (
            lack.name in _OF_EVERY_ENUM
            or any(self._may_have(each, lack) for each in self.namesakes(source, holder.names))
            or (holder.is_instance and any(self._has(each, lack) for each in self._jdk_supertypes(holder)))
            or any(
                _may_extend(source, holder, each, lack) and self._has(each, lack)
                for each in self._declarers(source, lack)
            )
        )

    # Types

    def _may_exist(self, source: Source, package: str, name: str) -> bool:
        return bool(
            generated.NAME.fullmatch(name)
            or self._is_processor_output(source, package, name)
            or self._is_known_to_product(source, package, name)
            or self._is_foreign(source, package, name)
        )

    def _is_processor_output(self, source: Source, package: str, name: str) -> bool:
        pattern, folders = generated.processor_input(name), self._sources.folders(package, source)
        files = (path for folder in folders for path in self._sources.layout.sources_in(folder))
        return pattern is not None and any(pattern.match(self._text(path)) for path in files)

    def _is_known_to_product(self, source: Source, package: str, name: str) -> bool:
        """Code that compiles and uses a type shows that something supplies it. So does a mislaid file."""
        folders, files = self._sources.folders(package, source), self._files_with(source, name)
        mislaid = (self._sources.at(path) for path in files if f"/{path}".endswith(f"/{name}.java"))
        if any(other and other.package == package for other in mislaid):
            return True
        users = [
            path
            for path in files
            if not paths.is_test(path) and path != source.path
            if parent(path) in folders or f"{package}.{name}" in self._text(path)
            if name in code_only(self._text(path).encode())
        ]
        for other in filter(None, map(self._sources.with_uses, users[:MOST_FILES_PARSED])):
            uses = other.uses_by_name.get(name, ())
            lacks = (self._inference.outcome(other, use.term).lack for use in uses)
            if any(lack and lack.holder == Package(package) for lack in lacks):
                return True
        return False

    def _is_foreign(self, source: Source, package: str, name: str) -> bool:
        if name not in self._foreign:
            names = {name, *(each.name for each in self._lacks(source) if isinstance(each.holder, Package))}
            words = frozenset({*names, *map(generated.schema_name, names), package} - {""})
            self._foreign |= dict.fromkeys(names, self._tree.search(words, generated.SUFFIXES))
        return any(generated.yields(path, self._text(path), name) for path in self._foreign[name])

    # Members

    def _jdk_supertypes(self, absent: Absent) -> Iterator[Type]:
        """A `RetryingInputStream` may be an `InputStream`, and a `ParseError` an `Exception`."""
        name = re.sub("(Error|Failure)$", "Exception", absent.names[-1])
        alike = (each for each in stubs.jdk_types() if name.endswith(each.rpartition(".")[2]))
        return map(self._hierarchy.jdk, (*stubs.EVERYDAY_SUPERTYPES, *alike))

    def _declarers(self, source: Source, lack: Lack) -> Iterator[Type]:
        """The repository's types that declare a member of this name."""
        end = r"\s*\(" if lack.group == "method" else r"\s*[;=,]"
        declaration = re.compile(rf"[\w>\]](?<!\breturn)(?<!\bnew)(?<!->)\s+{re.escape(lack.name)}{end}")
        for path in self._files_with(source, lack.name):
            other = self._sources.at(path) if declaration.search(self._text(path)) else None
            for body in other.outline.classes.values() if other else ():
                if other and body.names and (lack.group, lack.name) in body.members:
                    yield Type(other, body)

    def _has(self, holder: Type, lack: Lack) -> bool:
        hits = self._hierarchy.member(holder, lack.group, lack.name, None).hits
        return any(lack.arity is None or takes(hit, lack.arity) for hit in hits)

    def _may_have(self, holder: Type, lack: Lack) -> bool:
        return self._hierarchy.member(holder, lack.group, lack.name, None).lack is None

    # Searching

    def _files_with(self, source: Source, word: str) -> list[str]:
        """The Java files that hold a word. One search serves all that a file seems to lack."""
        if word not in self._holding:
            words = frozenset({word, *(each.name for each in self._lacks(source))} - self._holding.keys())
            self._holding |= {each: [] for each in words}
            for path in filter(paths.is_source, self._tree.search(words, ".java")):
                for each in words:
                    if each in self._text(path):
                        self._holding[each].append(path)
        return self._holding[word]

    def _lacks(self, source: Source) -> Iterator[Lack]:
        for use in source.uses:
            lack = self._inference.outcome(source, use.term).lack
            if lack and (not isinstance(lack.holder, Type) or lack.group == "type" or lack.is_in_object):
                yield lack

    def _text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = decode(self._tree.read(path) or b"")
        return self._texts[path]


def _may_extend(source: Source, absent: Absent, other: Type, lack: Lack) -> bool:
    """Whether a new type might inherit a member: from a type that is named alike, abstract, or close by."""
    body = other.body
    if "final" in body.header.modifiers or body.form not in ("class", "interface") or not other.is_product:
        return False
    kept = ("private", "static") if body.form == "interface" and lack.group == "method" else ("private",)
    if not any(each.modifiers.isdisjoint(kept) for each in body.members[lack.group, lack.name]):
        return False
    is_close = other.source.package == absent.package or body.names[-1] in source.uses_by_name
    is_static_call = lack.group == "method" and not absent.is_instance
    return _is_alike(absent, other) or (not is_static_call and (body.is_abstract or is_close))


def _is_alike(absent: Absent, other: Type) -> bool:
    new, old = absent.names[-1], other.body.names[-1]
    return old in new or _last_word(old) == _last_word(new)


def _last_word(name: str) -> str:
    return re.split(r"(?=[A-Z][a-z])", name)[-1]
