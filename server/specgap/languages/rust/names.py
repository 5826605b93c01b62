"""What a name or a path of modules means: items, imports, globs, preludes and visibility."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from specgap.languages.rust import standard
from specgap.languages.rust.modules import Crate, Def, Module
from specgap.languages.rust.terms import Path, Segment, Space

MAX_IMPORT_DEPTH = 40

_SPACES: dict[str, tuple[Space, ...]] = {
    **dict.fromkeys(("enum", "trait", "alias", "mod", "crate"), ("type",)),
    **dict.fromkeys(("fn", "const", "static"), ("value",)),
    **dict.fromkeys(("struct", "variant"), ("type", "value")),
    "macro": ("macro",),
}


class Outside(NamedTuple):
    """Something of the standard library or of a dependency, by its path."""

    path: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def is_standard(self) -> bool:
        return self.path[0] in standard.CRATES


Meaning = Module | Def | Outside


class Door(NamedTuple):
    """Where test code first asks the product for a name: a module, or an enum.

    The name `is_borrowed` if it is there only through one of the module's private imports. If it is
    asked of a module that is still to be written, `below` is the way to that module from `holder`.
    """

    holder: Module | Def
    name: str
    is_borrowed: bool = False
    below: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Lookup:
    """There are several `meanings` for `cfg` alternatives. With none, `is_open` says there may yet be one."""

    meanings: tuple[Meaning, ...] = ()
    door: Door | None = None
    is_open: bool = False
    damaged: str | None = None


_OPEN = Lookup(is_open=True)


def is_visible(own: Def, viewer: Module) -> bool:
    visibility, module = own.item.visibility, own.module.normal
    if own.owner and (own.owner.item.form in ("enum", "variant", "trait") or own.owner.item.bounds):
        return True
    if visibility == "pub" or own.item.form == "macro":
        return True
    if visibility in ("", "pub(self)"):
        return module.holds(viewer)
    return (
        (module.above or module).holds(viewer) if visibility == "pub(super)" else module.crate is viewer.crate
    )


def space_of(path: Path, at: int) -> Space:
    if at < len(path.segments) - 1 or path.role == "type":
        return "type"
    return "any" if path.role == "import" else "macro" if path.role in ("macro", "derive") else "value"


class Names:
    def __init__(self) -> None:
        self._imports: dict[tuple[Def, Space], Lookup] = {}
        self._provisional: dict[tuple[Def, Space], Lookup] = {}
        self._globs: dict[Module, dict[Def, Lookup]] = {}
        self._lexical: dict[tuple[Module, str, Space], Lookup] = {}
        self._depth = 0

    def steps(self, path: Path, scope: Module, last: Space | None = None) -> list[Lookup]:
        """The lookup of each segment, for as long as the path goes through modules and enums."""
        spaces = [space_of(path, at) for at in range(len(path.segments))]
        spaces[-1] = last or spaces[-1]
        steps = [self._first(path, scope, spaces[0])]
        for at, segment in enumerate(path.segments[1:], 1):
            holders = steps[-1].meanings
            if not holders and (door := _unwritten_module(steps[-1], scope if at == 1 else None)):
                steps.append(
                    Lookup(door=Door(door.holder, segment.name.text, below=(*door.below, door.name)))
                )
                continue
            if not holders or not (
                path.role == "import" or all(_is_holder(each, segment) for each in holders)
            ):
                break
            options = [self.within(each, segment.name.text, spaces[at], scope) for each in holders]
            steps.append(_merged(options))
        return steps

    def within(self, holder: Meaning, name: str, space: Space, viewer: Module) -> Lookup:
        if isinstance(holder, Outside):
            return Lookup((Outside((*holder.path, name)),))
        if isinstance(holder, Module) and name == "super":
            return Lookup((holder.above.normal,)) if holder.above else _OPEN
        return self._search(holder, name, space, viewer)

    def lexical(self, scope: Module, name: str, space: Space) -> Lookup:
        """A name that stands alone, or at the start of a path."""
        key = scope, name, space
        if self._depth:
            return self._in_scopes(scope, name, space)
        if key not in self._lexical:
            self._lexical[key] = self._in_scopes(scope, name, space)
        return self._lexical[key]

    def imported(self, own: Def, space: Space) -> Lookup:
        """What a `use` brings in. A failure in the middle of a cycle is not kept."""
        key, path = (own, space), own.item.type
        if known := self._imports.get(key) or self._provisional.get(key):
            return known
        if not isinstance(path, Path) or self._depth >= MAX_IMPORT_DEPTH:
            return _OPEN
        self._provisional[key] = Lookup()
        self._depth += 1
        steps = self.steps(path, own.module, space)
        if not steps[0].meanings and path.segments[0].name.text.islower() and len(path.segments) > 1:
            steps = [replace(steps[0], is_open=True)]  # It may be a dependency that is yet to be added.
        self._depth -= 1
        found = steps[-1] if len(steps) == len(path.segments) else replace(steps[-1], door=None)
        (self._imports if found.meanings or not self._depth else self._provisional)[key] = found
        if not self._depth:
            self._provisional.clear()
        return found

    def in_sight(self, scope: Module) -> Iterator[tuple[Def, Lookup]]:
        """Each trait and import that is in scope, with what it means."""
        starts = [module for module in scope.outwards() if scope.normal.holds(module)]
        for holder, _ in self._reach(list(starts), scope):
            for own in holder.contents.all if isinstance(holder, Module) else ():
                if not is_visible(own, scope):
                    continue
                if own.item.form == "trait":
                    yield own, Lookup((own,))
                elif own.item.form == "glob" or (own.item.form == "use" and not own.name[0].islower()):
                    yield own, self.imported(own, "type")

    def _first(self, path: Path, scope: Module, space: Space) -> Lookup:
        name, crate = path.segments[0].name.text, scope.crate
        if name in ("crate", "self", "super"):
            module = crate.root if name == "crate" else scope.normal
            return self.within(module, name, space, scope) if name == "super" else Lookup((module,))
        if not (path.is_global or (path.role == "import" and crate.package.is_2015)):
            return self.lexical(scope, name, space)
        if not crate.package.is_2015:
            return self._extern(crate, name) or _OPEN
        found = self._search(crate.root, name, space, scope)
        return found if found.meanings else self._extern(crate, name) or found

    def _in_scopes(self, scope: Module, name: str, space: Space) -> Lookup:
        extern = self._extern(scope.crate, name) if space in ("type", "any") else None
        failures = []
        for module in scope.outwards():
            is_own = name in module.contents.named
            # A glob hides a crate of the same name, except from an import.
            is_crate = extern and self._depth and not is_own
            found = Lookup() if is_crate else self._search(module, name, space, scope)
            if found.meanings:
                return found
            if is_own and found.door and not extern and self.is_broken_import(module, name):
                return found
            failures.append(found)
            if not module.is_block:
                break
        if space == "macro" and (macro := self._textual_macro(scope, name)):
            return macro
        if extern:
            return extern
        if name in (standard.MACROS | standard.DERIVES if space == "macro" else standard.PRELUDE):
            return Lookup((Outside(("std", name)),))
        failed = _merged(failures)
        return self._with_macro_use(failed, scope.crate, name) if space == "macro" else failed

    def is_broken_import(self, module: Module, name: str) -> bool:
        """Whether an import claims a name for something that is still to be written."""
        imports = (own for own in module.contents.named.get(name, ()) if own.item.form == "use")
        return any(not self.imported(own, "any").meanings for own in imports)

    def _extern(self, crate: Crate, name: str) -> Lookup | None:
        for own in crate.root.contents.named.get(name, ()):
            if own.item.form == "crate":
                return Lookup((_crate_of(own),))
        if local := crate.externs.get(name):
            return Lookup((local.root,))
        return Lookup((Outside((name,)),)) if name in crate.externs or name in standard.CRATES else None

    def _textual_macro(self, scope: Module, name: str) -> Lookup | None:
        """A `macro_rules!` is in scope below its definition, which is taken to be the whole crate."""
        around = (own for module in scope.outwards() for own in module.contents.named.get(name, ()))
        macros = [own for own in around if own.item.form == "macro"] or scope.crate.macros(name)
        if not macros:
            return None
        return Lookup((macros[0],), None if macros[0].is_test else Door(scope.crate.root, name))

    def _with_macro_use(self, failed: Lookup, crate: Crate, name: str) -> Lookup:
        used = [
            own for own in crate.root.contents.all if own.item.form == "crate" and own.item.marks.is_macro_use
        ]
        options = [
            self._search(root, name, "macro", crate.root) if isinstance(root, Module) else _OPEN
            for root in map(_crate_of, used)
        ]
        return _merged([failed, *options])

    def _search(self, holder: Module | Def, name: str, space: Space, viewer: Module) -> Lookup:
        failures = []
        for reached, way_in in self._reach([holder], viewer):
            is_product = not reached.is_test
            door = Door(way_in.holder, name, way_in.is_borrowed) if way_in else None
            found = self._own(
                reached, name, space, viewer, door or (Door(reached, name) if is_product else None)
            )
            if found.meanings:
                return found
            failures.append(found)
        return _merged(failures)

    def _reach(
        self, starts: list[Module | Def], viewer: Module
    ) -> Iterator[tuple[Module | Def, Door | None]]:
        """These holders and all that they import by glob, each with the product module that leads to it."""
        pending: list[tuple[Module | Def, Door | None]] = [(start, None) for start in starts]
        seen = set(starts)
        for holder, way_in in pending:
            yield holder, way_in
            for glob, found in list(self._globs_of(holder).items()) if isinstance(holder, Module) else ():
                door = way_in or (None if glob.is_test else Door(holder, "", not glob.item.visibility))
                for target in found.meanings if is_visible(glob, viewer) else ():
                    if not isinstance(target, Outside) and target not in seen:
                        seen.add(target)
                        pending.append((target, door))

    def _globs_of(self, module: Module) -> dict[Def, Lookup]:
        """A glob's path may go through another glob, so those that fail are tried once more."""
        if module not in self._globs:
            globs = self._globs[module] = {}
            self._depth += 1
            for glob in module.contents.globs * 2:
                if not globs.get(glob, _OPEN).meanings:
                    self._provisional.pop((glob, "type"), None)
                    globs[glob] = self.imported(glob, "type")
            self._depth -= 1
        return self._globs[module]

    def _own(
        self, holder: Module | Def, name: str, space: Space, viewer: Module, door: Door | None
    ) -> Lookup:
        candidates = [own for own in holder.contents.named.get(name, ()) if is_visible(own, viewer)]
        if isinstance(holder, Module) and space in ("macro", "any"):
            is_foreign = holder.crate is not viewer.crate
            candidates = [own for own in candidates if not (is_foreign and own.item.form == "macro")]
            if holder.above is None:
                candidates += [own for own in holder.crate.macros(name) if own.item.marks.is_exported]
        options = [self._meaning(own, space, door) for own in sorted(candidates, key=lambda own: own.is_off)]
        if isinstance(holder, Def):
            return _merged(
                [*options, Lookup((), None if name.islower() else door, holder.item.form != "enum")]
            )
        if not any(option.meanings for option in options):
            globs = [found for glob, found in self._globs_of(holder).items() if is_visible(glob, viewer)]
            is_open = bool(holder.contents.opaque) or any(_is_unlisted(found) for found in globs)
            is_open |= space in ("macro", "any") and holder.above is None and holder.crate.may_export(name)
            options.append(Lookup((), door, is_open, holder.damaged_by(name)))
        return _merged(options)

    def _meaning(self, own: Def, space: Space, door: Door | None) -> Lookup:
        form = "macro" if own.item.marks.macro is not None else own.item.form
        if form == "use":
            found = self.imported(own, space)
            if door is None or (own.is_test and door.holder is own.module):
                return found
            is_borrowed = door.is_borrowed or (door.holder is own.module and not own.item.visibility)
            # The product compiles, so an import of its own that leads nowhere is one that was not followed.
            is_lost = not (found.meanings or self.imported(own, "any").meanings)
            return replace(
                found, door=door._replace(is_borrowed=is_borrowed), is_open=found.is_open or is_lost
            )
        if space != "any" and space not in _SPACES.get(form, ()):
            return Lookup()
        meaning = own.module.child(own.name) if form == "mod" else _crate_of(own) if form == "crate" else own
        return Lookup((meaning,), None if own.is_test else door) if meaning else _OPEN


def _crate_of(own: Def) -> Module | Outside:
    name = own.item.type.last if isinstance(own.item.type, Path) else ""
    crate = own.module.crate if name == "self" else own.module.crate.externs.get(name)
    return crate.root if crate else Outside((name,))


def _unwritten_module(found: Lookup, scope: Module | None) -> Door | None:
    """A name that starts a path is a module of the product only if an import in `scope` says so."""
    door = found.door
    if (
        door is None
        or found.is_open
        or found.damaged
        or not door.name.islower()
        or door.name in standard.NAMES
    ):
        return None
    is_imported = scope is None or any(door.name in module.contents.named for module in scope.outwards())
    return door if is_imported and isinstance(door.holder, Module) else None


def _is_holder(meaning: Meaning, segment: Segment) -> bool:
    """An enum is one only for its variants. Its other members are those of a type."""
    if isinstance(meaning, Def):
        return meaning.item.form == "enum" and segment.name.text in meaning.contents.named
    return True


def _is_unlisted(glob: Lookup) -> bool:
    """Whether a glob may bring in names that nothing in the repository shows."""
    return not glob.meanings or any(isinstance(each, Outside) for each in glob.meanings)


def _merged(options: list[Lookup]) -> Lookup:
    if len(options) == 1:
        return options[0]
    if found := [option for option in options if option.meanings]:
        meanings = dict.fromkeys(meaning for option in found for meaning in option.meanings)
        return Lookup(tuple(meanings), found[0].door)
    return Lookup(
        (),
        next((option.door for option in options if option.door), None),
        any(option.is_open for option in options),
        next((option.damaged for option in options if option.damaged), None),
    )
