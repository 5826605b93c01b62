"""Looks for code, other than a class's own, that could supply a name that the class lacks."""

import re
from collections.abc import Iterator

from specgap.languages.python import paths, standard
from specgap.languages.python.facts import MODULE, Attribute, Call, Class, Function, Reference, is_class_name
from specgap.languages.python.inference import Inference
from specgap.languages.python.keywords import Search
from specgap.languages.python.sources import (
    AS_BASE,
    AS_DECLARATION,
    AS_KEY,
    AS_PARAMETER,
    AS_READ,
    AS_SET_BY_NAME,
    AS_SET_FROM_OUTSIDE,
    AS_UNSET,
    AS_WORD,
)
from specgap.languages.python.values import File, Module, Object, Routine, Site
from specgap.trees.tree import decode, join, parent

IN_SYS_MODULES = rb"""(?<!del )sys\.modules["']?(?:\[|,\s*(?:\{[^}]*)?|\.setdefault\()["']%b["']"""
MOCK_MEMBER = re.compile(
    r"assert_(?:(?:not_)?(?:called|awaited)\w*|any_call|has_calls)"
    r"|call_args(?:_list)?|mock_calls|reset_mock|return_value|side_effect"
)
IMPORTS = re.compile(r"^import (\w+)", re.MULTILINE)
INJECTS = re.compile(rb"""\bsetattr\((?!self\b)\w+, *[^\s"']""")


def scopes(file: File) -> Iterator[Site]:
    return (Site(file, scope) for scope in file.outline.scopes)


def declares(site: Site, name: str) -> bool:
    """Whether a class or a module has the name of its own."""
    facts = site.facts
    if isinstance(facts, Class):
        return name in facts.names or name in facts.attributes
    return site.scope == MODULE and name in facts.names


class Rivals:
    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._sources = inference.sources
        self._companions: dict[File, list[File]] = {}
        self._verdicts: dict[tuple[object, ...], bool] = {}
        self._members: dict[File, set[str]] = {}

    def companions(self, file: File) -> list[File]:
        """A test file, and the test-side files that it can get objects from."""
        if file not in self._companions:
            found = dict.fromkeys([file, *(site.file for site in self._inference.fixtures.shared(file))])
            pending = list(found)
            while pending:
                for other in self.imported_by(pending.pop()):
                    if other not in found and self._sources.is_test_side(other.path):
                        found[other] = None
                        pending.append(other)
            self._companions[file] = list(found)
        return self._companions[file]

    def imported_by(self, file: File) -> Iterator[File]:
        modules = self._inference.modules
        for imported in file.outline.imports:
            if isinstance(module := modules.imported(file, imported), Module):
                inner = modules.submodule(module, imported.name) if imported.name else None
                yield from filter(None, (module.file, inner and inner.file))

    def set_from_outside(self, file: File, name: str) -> bool:
        """Whether the tests or the product set an attribute of this name on something other than `self`."""
        key = ("set", file, name)
        if key not in self._verdicts:
            holders = (
                other for other in self.companions(file) if self._sources.matches(other.path, name, AS_WORD)
            )
            invented = any(self._sources.uses(other.path).invents(name) for other in holders)
            is_set = (self._sources.holds(name, shape) for shape in (AS_SET_FROM_OUTSIDE, AS_SET_BY_NAME))
            self._verdicts[key] = invented or any(is_set) or self._is_injected(name)
        return self._verdicts[key]

    def is_only_set(self, file: File, cls: Site, name: str) -> bool:
        """Whether the tests set an attribute that neither they nor the product have any other use for."""
        key = ("only set", file, cls, name)
        if key not in self._verdicts:
            self._verdicts[key] = not (
                name in standard.vocabulary()
                or any(
                    self._sources.matches_code(other.path, name, AS_UNSET) for other in self._near(file, name)
                )
                or self._may_read(cls, name)
            )
        return self._verdicts[key]

    def _may_read(self, cls: Site, name: str) -> bool:
        """What another class reads of itself, or of an imported module, is not this class's."""
        own = {site.file.path for site in self._inference.classes.lineage(cls).classes}
        read = re.compile(rf"""(?:\b(\w+)\.|[."']){re.escape(name)}\b""")
        for path in self._sources.holding(name, AS_READ):
            text = decode(self._sources.read(path))
            if path in own or set(read.findall(text)).difference(("self", "cls"), IMPORTS.findall(text)):
                return True
        return False

    def _is_injected(self, name: str) -> bool:
        """Whether a file lists the name as a string, and sets attributes on classes by computed names."""
        return any(INJECTS.search(self._sources.read(path)) for path in self._sources.holding(name, AS_KEY))

    def is_on_double(self, file: File, reference: Reference) -> bool:
        """Whether a use goes through an attribute that its own test, or shared set-up, has replaced."""
        if MOCK_MEMBER.fullmatch(reference.name):
            return True
        usage, holder = self._sources.uses(file.path), reference.of
        while isinstance(holder, Attribute | Call):
            units = usage.replacers(holder.name) if isinstance(holder, Attribute) else ()
            if any(unit in reference.units or not unit.name.startswith("test") for unit in units):
                return True
            holder = holder.of
        return False

    def fakes_module(self, file: File, dotted: str) -> bool:
        """Whether the tests put a module of their own making in `sys.modules`."""
        key = ("module", file, dotted)
        if key not in self._verdicts:
            pattern = re.compile(IN_SYS_MODULES % re.escape(dotted).encode())
            texts = (self._sources.read(other.path) for other in self.companions(file))
            self._verdicts[key] = any(map(pattern.search, texts))
        return self._verdicts[key]

    def in_tests(self, file: File, name: str) -> bool:
        """Whether a class of the tests' own has such a member, or they set one."""
        key = ("tests", file, name)
        if key not in self._verdicts:
            files = self._near(file, name)
            self._verdicts[key] = any(
                name in self._members_in(other) or self._sources.uses(other.path).invents(name)
                for other in files
            )
        return self._verdicts[key]

    def _members_in(self, file: File) -> set[str]:
        if file not in self._members:
            classes = [facts for facts in file.outline.scopes.values() if isinstance(facts, Class)]
            self._members[file] = {name for cls in classes for name in (*cls.names, *cls.attributes)}
        return self._members[file]

    def _near(self, file: File, name: str) -> list[File]:
        """The companions that hold a word, and the helpers beside the file, which a framework may load."""
        folder = parent(file.path)
        beside = (
            join(folder, other) for other in self._sources.tree.listing(folder).files if other.endswith(".py")
        )
        near = [other.path for other in self.companions(file)]
        near += [path for path in beside if self._sources.is_test_side(path) and not paths.is_test(path)]
        holding = (path for path in dict.fromkeys(near) if self._sources.matches(path, name, AS_WORD))
        return list(filter(None, map(self._sources.file, holding)))

    def may_supply(self, file: File, receiver: Object, name: str) -> bool:
        if self.set_from_outside(file, name):
            return True
        key = ("member", file, receiver, name)
        if key not in self._verdicts:
            self._verdicts[key] = not receiver.exact and (
                self._is_stood_in_for(file, receiver, name)
                or any(
                    self._inference.classes.lineage(cls).member(name) is not None
                    for cls in self._subclasses(file, receiver.site, name, AS_DECLARATION)
                )
            )
        return self._verdicts[key]

    def _is_stood_in_for(self, file: File, receiver: Object, name: str) -> bool:
        """A protocol's instances need not derive from it, and a test's mixin is only part of a class."""
        lineage = self._inference.lineage(receiver)
        partial = receiver.is_self or "typing.Protocol" in lineage.standard
        if partial and (name in standard.vocabulary() or self._sources.holds(name)):
            return True
        return self.in_tests(file, name)

    def override_may_take(self, file: File, receiver: Object, callee: Object | Routine, name: str) -> bool:
        if receiver.exact:
            return False
        key = ("keyword", file, callee, name)
        if key not in self._verdicts:
            overrides = (
                value
                for cls in self._subclasses(file, receiver.site, name, AS_PARAMETER)
                for value in (
                    self._inference.attribute(file, Object(cls, True), callee.site.facts.name)
                    if isinstance(callee, Routine)
                    else (Object(cls, callee.instance),)
                )
            )
            searches = (Search(self._inference, name).call(value) for value in overrides)
            self._verdicts[key] = any(search.takers or search.open for search in searches)
        return self._verdicts[key]

    def _subclasses(self, file: File, ancestor: Site, word: str, shape: str) -> Iterator[Site]:
        for other in (*self._near(file, word), *self._sources.declaring(word, shape)):
            for site in scopes(other):
                if (
                    site.is_class
                    and site != ancestor
                    and ancestor in self._inference.classes.lineage(site).classes
                ):
                    yield site

    def kin_may_take(self, module: str, callee: str, name: str) -> bool:
        """Whether a callable that is missing may owe a keyword to one that it replaces or inherits from."""
        key = ("kin", module, callee, name)
        if key not in self._verdicts:
            sites = (site for file in self._sources.declaring(name, AS_PARAMETER) for site in scopes(file))
            takers = (_taker(site, name) for site in sites)
            self._verdicts[key] = any(self._is_kin(taker, module, callee, name) for taker in takers if taker)
        return self._verdicts[key]

    def _is_kin(self, taker: Site, module: str, callee: str, keyword: str) -> bool:
        name = taker.facts.name
        beside = f"{paths.module_of(taker.file.path)}/".startswith(f"{module}/")
        if name == callee:
            return taker.parent.scope == MODULE
        if beside and not taker.is_class and (_name_parts(name) & _name_parts(callee)) - {keyword}:
            return not is_class_name(callee)
        may_be_base = taker.is_class and is_class_name(callee)
        return may_be_base and (beside or self._sources.holds(name, AS_BASE))


def _name_parts(name: str) -> set[str]:
    return {part.lower() for part in re.findall(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])", name)}


def _taker(site: Site, name: str) -> Site | None:
    """The function or class that a caller passes the keyword to, if this scope names it."""
    facts = site.facts
    if isinstance(facts, Function) and facts.takes(name):
        return site.parent if facts.name in ("__init__", "__new__") else site
    is_field = isinstance(facts, Class) and any(binding.annotation for binding in facts.names.get(name, ()))
    return site if is_field else None
