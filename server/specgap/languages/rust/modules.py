"""Crates and their module trees. A module is read, and its macros expanded, when it is first looked into."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from specgap.languages.rust import standard
from specgap.languages.rust.cargo import Package, Packages, Target
from specgap.languages.rust.dialects import as_items
from specgap.languages.rust.index import HINTS, Index
from specgap.languages.rust.macros import Rules
from specgap.languages.rust.outline import Outline, read_file, read_items
from specgap.languages.rust.paths import beside, is_test, is_within, module_of
from specgap.languages.rust.snippets import Name, Snippet
from specgap.languages.rust.terms import Block, Item
from specgap.languages.shelf import FactCache
from specgap.trees.tree import Tree, join, parent

MAX_EXPANSION_DEPTH = 64
MAX_EFFORT = 2_000_000
EFFORT_PER_CALL = 500
MAX_MODULE_DEPTH = 60

OUTLINES = FactCache(read_file)

_SILENT = frozenset({"compile_error", "doctest", "doc_comment", "assert_impl_all", "const_assert"})


@dataclass(eq=False)
class Def:
    """An item where it stands. `owner` is the type, trait or impl around it, and `path` is its file."""

    item: Item
    module: "Module"
    path: str
    is_test: bool
    is_off: bool = False
    owner: "Def | None" = None

    @property
    def name(self) -> str:
        return self.item.marks.macro or self.item.name.text

    @cached_property
    def contents(self) -> "Contents":
        contents = Contents()
        contents.add(self.item.members or (), self)
        return contents


@dataclass(eq=False)
class Contents:
    """What a module, a type, a trait or an impl holds. `opaque` are macro calls that were not read."""

    all: list[Def] = field(default_factory=list)
    named: dict[str, list[Def]] = field(default_factory=lambda: defaultdict(list))
    globs: list[Def] = field(default_factory=list)
    impls: list[Def] = field(default_factory=list)
    opaque: list[Def] = field(default_factory=list)
    includes: bool = False
    _macros: dict[str, Def] = field(default_factory=dict)

    def add(self, items: Iterable[Item], around: Def, depth: int = 0) -> None:
        owner = around.owner if around.item.form == "call" else None if around.item.form == "mod" else around
        for item in items:
            is_test, is_off = around.is_test or item.marks.is_test_code, around.is_off or item.marks.is_off
            own = Def(item, around.module, around.path, is_test, is_off, owner)
            self.all.append(own)
            if item.form == "call":
                self._expand(own, depth)
            elif item.form in ("glob", "impl"):
                (self.globs if item.form == "glob" else self.impls).append(own)
            else:
                self.named[own.name].append(own)
                if item.form == "macro":
                    self._macros[own.name] = own

    def mentions_opaquely(self, name: str) -> bool:
        return any(call.item.code and name in call.item.code.words() for call in self.opaque)

    def _expand(self, call: Def, depth: int) -> None:
        code, name = call.item.code, call.name
        if name in _SILENT or (
            name in standard.MACROS and name not in ("include", "thread_local", "cfg_select")
        ):
            return
        items, crate = None, call.module.crate
        self.includes |= name == "include"
        if code and name != "include" and depth < MAX_EXPANSION_DEPTH and crate.effort < MAX_EFFORT:
            macro = self._macros.get(name) or crate.macro(name, call.path)
            if macro and macro.item.code:
                home = macro.module.crate
                items, size = _expansion(macro.item.code, code, "crate" if home is crate else home.name)
                # Only a call that an expansion repeats can go on without end.
                crate.effort += size + EFFORT_PER_CALL if call.item.name in crate.calls else 0
                crate.calls.add(call.item.name)
            items = _reading(name, code) if items is None else items
        if items is None:
            self.opaque.append(call)
        else:
            self.add(items, call, depth + 1)


@lru_cache(maxsize=256)
def _rules(body: Snippet) -> Rules:
    return Rules(body)


@lru_cache(maxsize=4096)
def _expansion(rules: Snippet, arguments: Snippet, crate: str) -> tuple[list[Item] | None, int]:
    expanded = _rules(rules).expand(arguments, crate)
    return (read_items(expanded), len(expanded.data)) if expanded else (None, 0)


@lru_cache(maxsize=1024)
def _reading(macro: str, arguments: Snippet) -> list[Item] | None:
    return read_items(as_items(macro, arguments)) or None


class Piece(NamedTuple):
    """A file or an inline body of a module, which has one for each `cfg` alternative.

    Its `mod x;` are looked for in `folder`, and its `#[path]` start from `origin`.
    """

    path: str
    folder: str
    origin: str
    declaration: Def | None = None
    items: list[Item] | None = None


class Module:
    """A module, or a block with items in it."""

    def __init__(
        self, crate: "Crate", above: "Module | None", name: str, pieces: list[Piece], is_test: bool
    ) -> None:
        self.crate = crate
        self.above = above
        self.name = name
        self.pieces = pieces
        self.is_test = is_test
        self.is_block = above is not None and not name
        self.address: tuple[str, ...] = (
            (*above.address, name)[: -1 if self.is_block else None] if above else ()
        )
        self.is_off: bool = bool(above and above.is_off) or all(
            piece.declaration and piece.declaration.is_off for piece in pieces
        )
        self._children: dict[str, Module] = {}
        self._blocks: dict[Block, Module] = {}

    @cached_property
    def contents(self) -> Contents:
        contents = Contents()
        for piece in self.pieces:
            outline = self.crate.outline(piece.path) if piece.items is None else None
            is_test = self.is_test or bool(outline and outline.marks.is_test_code)
            is_off = self.is_off or any(
                (outline and outline.marks.is_off, piece.declaration and piece.declaration.is_off)
            )
            around = Def(Item(Name(self.name), "mod"), self, piece.path, is_test, is_off)
            contents.add(outline.items if outline else piece.items or (), around)
        return contents

    @cached_property
    def is_absent(self) -> bool:
        """Whether it is declared but has no file."""
        return not any(piece.items is not None or self.crate.tree.has(piece.path) for piece in self.pieces)

    @property
    def normal(self) -> "Module":
        """The module that `self::` means here."""
        return next(module for module in self.outwards() if not module.is_block)

    @cached_property
    def place(self) -> str:
        """Its `Symbol.module`."""
        if self.above and (self.is_block or self.pieces[0].items is not None):
            return beside(self.above.place, self.name or ".")
        return module_of(self.pieces[0].path)

    @property
    def home(self) -> str:
        return "::".join((self.crate.name, *self.address))

    def outwards(self) -> Iterator["Module"]:
        module: Module | None = self
        while module:
            yield module
            module = module.above

    def holds(self, other: "Module") -> bool:
        return any(module is self for module in other.outwards())

    def damaged_by(self, name: str) -> str | None:
        """The file in which a syntax error may hide this name."""
        outlines = ((piece.path, self.crate.outline(piece.path)) for piece in self.pieces)
        return next((path for path, outline in outlines if outline and name in outline.damaged), None)

    def child(self, name: str) -> "Module | None":
        if name not in self._children:
            declared = [each for each in self.contents.named.get(name, ()) if each.item.form == "mod"]
            if not declared or len(self.address) >= MAX_MODULE_DEPTH:
                return None
            declared.sort(key=lambda each: each.is_off)
            pieces = []
            taken = {piece.path for module in self.outwards() for piece in module.pieces}
            for piece in (piece for each in declared for piece in self._pieces_of(each)):
                if piece.items is not None or piece.path not in taken:
                    pieces.append(piece)
                    taken.add(piece.path)
            if not pieces:
                return None
            is_test = all(each.is_test for each in declared)
            if (
                self.crate.target.kind == "test"
                and "/src/" in f"/{pieces[0].path}"
                and pieces[0].items is None
            ):
                # A test may take in a file of the product by its path.
                is_test = is_test and is_within(pieces[0].path, parent(self.crate.target.root))
            self._children[name] = Module(self.crate, self, name, pieces, is_test)
        return self._children[name]

    def at(self, address: Iterable[str]) -> "Module | None":
        module: Module | None = self
        for name in address:
            module = module and module.child(name)
        return module

    def children(self) -> Iterator["Module"]:
        names = dict.fromkeys(each.name for each in self.contents.all if each.item.form == "mod")
        return filter(None, map(self.child, names))

    def descendants(self, into_files: bool = True) -> Iterator["Module"]:
        pending = [self]
        while pending:
            module = pending.pop()
            yield module
            pending += [
                child
                for child in reversed(list(module.children()))
                if into_files or any(piece.items is not None for piece in child.pieces)
            ]

    def enter(self, block: Block | None, around: Def) -> "Module":
        """The scope of a block in the code of `around`, which is one of this module's items."""
        if block is None:
            return self
        if block not in self._blocks:
            piece = Piece(around.path, *self.pieces[0][1:3], around, block.items)
            self._blocks[block] = Module(
                self.crate, self.enter(block.parent, around), "", [piece], around.is_test
            )
        return self._blocks[block]

    def _pieces_of(self, declared: Def) -> Iterator[Piece]:
        around = next((piece for piece in self.pieces if piece.path == declared.path), self.pieces[0])
        item, tree = declared.item, self.crate.tree
        folder = join(around.folder, declared.name)
        written = [beside(around.origin, path) for path in item.marks.paths]
        if item.members is not None:
            folder = written[0] if written else folder
            yield Piece(declared.path, folder, folder, declared, item.members)
            return
        yield from (Piece(path, parent(path), parent(path), declared) for path in written)
        if not written:
            # There are both if the solution moves the file, and its tests are laid over the base.
            usual = [path for path in (f"{folder}.rs", f"{folder}/mod.rs") if tree.has(path)]
            yield from (Piece(path, folder, parent(path), declared) for path in usual or [f"{folder}.rs"])


class Crate:
    def __init__(self, crates: "Crates", package: Package, target: Target) -> None:
        self._crates = crates
        self.tree = crates.tree
        self.package = package
        self.target = target
        self.name = target.name.replace("-", "_")
        folder = parent(target.root)
        self.root = Module(self, None, self.name, [Piece(target.root, folder, folder)], target.kind == "test")
        self.effort = 0
        self.calls: set[Name] = set()
        self._mounts: dict[str, list[Module]] = {}
        self._macros: dict[str, list[Def]] = {}

    @property
    def binary(self) -> str:
        """nextest's id of the target."""
        kind, name, _ = self.target
        return self.package.name + {"lib": "", "test": f"::{name}"}.get(kind, f"::{kind}/{name}")

    @cached_property
    def index(self) -> Index:
        return self._crates.index(parent(self.target.root))

    @cached_property
    def externs(self) -> "dict[str, Crate | None]":
        """The crates that it can name. One from outside the repository is None."""
        packages = dict(self.package.dependencies)
        if self.target.kind != "lib":
            packages[self.package.library.name] = self.package
        return {
            name: self._crates.get(package, package.library) if package else None
            for name, package in packages.items()
        }

    @cached_property
    def near(self) -> "list[Crate]":
        """Itself, and the crates of the repository that it can name."""
        return list(dict.fromkeys([self, *filter(None, self.externs.values())]))

    def outline(self, path: str) -> Outline | None:
        return self._crates.outline(path)

    def macros(self, name: str) -> list[Def]:
        """The `macro_rules!` of this name, wherever in the crate. Finding them reads no module."""
        if name not in self._macros:
            self._macros[name] = [
                Def(item, self.root, path, is_test_code or self.root.is_test)
                for path in self.index.with_macro.get(name, ())
                if (outline := self.outline(path))
                for item, is_test_code in _macros_among(outline.items, name, is_test(path))
            ]
        return self._macros[name]

    def may_export(self, name: str) -> bool:
        """Whether there is a macro of this name that another macro defines, and so may mark for export."""
        paths = self.index.with_macro.get(name, ())
        plain = {own.path for own in self.macros(name) if not own.item.marks.is_rewritten}
        return not plain.issuperset(paths)

    def macro(self, name: str, path: str) -> Def | None:
        """The macro that a call in this file most likely means."""
        own = sorted(self.macros(name), key=lambda each: (each.path != path, each.item.marks.is_off))
        exported = (
            each for crate in self.near[1:] for each in crate.macros(name) if each.item.marks.is_exported
        )
        return own[0] if own else next(exported, None)

    def mounts(self, path: str) -> list[Module]:
        """The modules that have this file as their own."""
        if path not in self._mounts:
            found = [module for module in self.towards(path) if _has_file(module, path)]
            if not found and path.rpartition("/")[2] in self.index.named_by_path:
                found = [module for module in self.root.descendants() if _has_file(module, path)]
            self._mounts[path] = found
        return self._mounts[path]

    def towards(self, path: str) -> Iterator[Module]:
        """The modules whose folders lead to a file, outermost first."""
        pending = [self.root]
        for module in pending:
            yield module
            if not _has_file(module, path):
                pending += [
                    child
                    for child in module.children()
                    if any(piece.path == path or is_within(path, piece.folder) for piece in child.pieces)
                ]

    def modules_in(self, paths: Iterable[str]) -> Iterator[Module]:
        for path in paths:
            for mount in self.mounts(path):
                yield from mount.descendants(into_files=False)

    def declared(self, name: str) -> Iterator[Def]:
        """The items of this name at the top of any module."""
        for module in self.modules_in(self.index.declaring.get(name, ())):
            yield from (each for each in module.contents.named.get(name, ()) if each.item.form != "use")


class Crates:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.packages = Packages(tree)
        self._crates: dict[tuple[str, str], Crate] = {}
        self._indexes: dict[str, Index] = {}
        self._outlines: dict[str, Outline | None] = {}
        self._mounts: dict[str, list[Module]] = {}

    def get(self, package: Package, target: Target) -> Crate:
        key = package.folder, "" if target.kind == "lib" else target.root
        if key not in self._crates:
            self._crates[key] = Crate(self, package, package.library if target.kind == "lib" else target)
        return self._crates[key]

    def index(self, folder: str) -> Index:
        if folder not in self._indexes:
            self._indexes[folder] = Index(self.tree, folder)
        return self._indexes[folder]

    def outline(self, path: str) -> Outline | None:
        if path not in self._outlines:
            self._outlines[path] = OUTLINES.get(self.tree, path)
        return self._outlines[path]

    def mounts(self, path: str) -> list[Module]:
        """A file's module in each target that compiles it, or else where its path says it will be."""
        if path not in self._mounts:
            package = self.packages.owning(path)
            own = [target for target in package.targets if target.root == path]
            near = [target for target in package.targets if is_within(path, parent(target.root))]
            crates = [self.get(package, target) for target in own or near if self._may_reach(target, path)]
            found = [module for crate in crates for module in crate.mounts(path)]
            self._mounts[path] = found or [self._adopted(package, near, path)]
        return self._mounts[path]

    def _may_reach(self, target: Target, path: str) -> bool:
        """Spares parsing every test target to find those that declare a module."""
        hints = HINTS.get(self.tree, target.root) if target.kind == "test" and target.root != path else None
        below = path.removeprefix(parent(target.root)).lstrip("/")
        return hints is None or bool(hints.paths) or module_of(below).partition("/")[0] in hints.words

    def _adopted(self, package: Package, near: list[Target], path: str) -> Module:
        """The module of a file that nothing declares yet."""
        target = max(near, key=lambda each: (len(parent(each.root)), self.tree.has(each.root)), default=None)
        if target is None:
            kind = "test" if is_test(path) else "bin"
            return self.get(package, Target(kind, module_of(path).rpartition("/")[2], path)).root
        crate = self.get(package, target)
        *_, module = (each for each in crate.towards(path) if is_within(path, each.pieces[0].folder))
        folder = module.pieces[0].folder
        names = module_of(path.removeprefix(folder).lstrip("/")).split("/")[:MAX_MODULE_DEPTH]
        for count, name in enumerate(names, 1):
            folder = join(folder, name)
            file = path if count == len(names) else f"{folder}.rs"
            piece = Piece(file, folder, parent(file))
            module = Module(crate, module, name, [piece], module.is_test or self._is_of_tests(file))
        return module

    def _is_of_tests(self, path: str) -> bool:
        """Tests that were taken out of a new file of the product come without its imports."""
        outline = self.outline(path)
        items = outline.items if outline else []
        has_imports = any(item.form in ("use", "glob") and not item.marks.is_test_code for item in items)
        return is_test(path) or (has_imports and any(item.marks.is_test for item in items))


def _has_file(module: Module, path: str) -> bool:
    return any(piece.path == path and piece.items is None for piece in module.pieces)


def _macros_among(items: list[Item], name: str, is_test: bool) -> Iterator[tuple[Item, bool]]:
    for item in items:
        if item.form == "macro" and item.name.text == name:
            yield item, is_test or item.marks.is_test_code
        elif item.form == "mod":
            yield from _macros_among(item.members or [], name, is_test or item.marks.is_test_code)
        elif item.form == "call" and item.code and b"macro_rules" in item.code.data:
            for inner, is_test_code in _macros_among(_reading("", item.code) or [], name, is_test):
                yield replace(inner, marks=replace(inner.marks, is_rewritten=True)), is_test_code
