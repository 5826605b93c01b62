"""A tree's Python files: their facts, and which of them hold a word."""

import re
from collections.abc import Callable, Iterable, Iterator, Sized
from functools import cached_property
from itertools import chain
from typing import TypeVar

from specgap.languages.kept import FACTS, FactCache
from specgap.languages.python import paths
from specgap.languages.python.facts import Outline
from specgap.languages.python.lexicon import Lexicons, entry, lexicon
from specgap.languages.python.outline import extract_outline, is_open
from specgap.languages.python.usage import Usage
from specgap.languages.python.values import File
from specgap.model import SpecgapError
from specgap.trees.tree import Tree, ancestors, join, parent

T = TypeVar("T", bound=Sized)
Pick = Callable[["Sources", list[str]], T]

SUFFIXES = (".py", ".pyi", ".pyx")
GATHERED_WEIGHT = 64
OUTLINES = FactCache(extract_outline)
USES = FactCache(Usage)
OPEN = FactCache(is_open, bulk=0)
TRANSLATIONS = frozenset({"locale", "locales"})
PROSE = re.compile(
    rb"""^[ \t]*r?(?P<quote>'''|\"\"\").*?(?:(?P=quote)|\Z) | \#[^\n]*
    | (?P<string>(?P<long>'''|\"\"\").*?(?:(?P=long)|\Z)
    | (?P<short>["'])(?:[^\\\n]|\\.)*?(?:(?P=short)|$))""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)

# The shapes that a word can have in source. Starting with the word makes a search as fast as a literal's.
AS_CODE = r"""{0}\b(?:(?<=\.{0})|(?<=def {0})|(?<=class {0})|(?<=["']{0})["']|(?<!\w{0}) *[:=])"""
AS_WORD = r"{0}\b(?<!\w{0})"
AS_READ = r"""{0}\b(?:(?<=\.{0})|(?<=["']{0})["'])"""
AS_KEY = r"""{0}["'](?<=["']{0}.)"""
AS_PARAMETER = r"""{0}\b(?<![\w.]{0})\s*[,:=)"']"""
AS_DEFINITION = r"{0}\b(?:(?<=def {0})|(?<=class {0}))"
AS_DECLARATION = r"""{0}\b(?:(?<=def {0})|(?<=class {0})|(?<!\w{0})(?: *:| *=(?!=)))"""
AS_SET_FROM_OUTSIDE = r"{0}\b(?<=\.{0})(?<!\bself\.{0}) *=(?!=)"
AS_SET_BY_NAME = r"""(?:[aA]ttr|[sS]et|[aA]dd|[pP]atch|inject|register)\w*\([^,]*,\s*["']{0}["'],"""
AS_UNSET = r"""{0}\b(?:(?<=\.{0})(?! *=[^=])|(?<=["'{{]{0}))"""
AS_CLASS = r"class {0}\b"
AS_OWN = r"""{0}\b(?:(?<=self\.{0})|(?<=cls\.{0})|(?<=["']{0})["'])"""
AS_FUNCTION = r"{0}\b(?<=def {0})(?<! def {0})"
AS_MEMBER = r"{0}\b(?:(?<= def {0})|(?<=  {0}) *[:=]|(?<=\.{0}) *[:=](?!=))"
AS_PACKAGE = r"""{0}(?<=[ ."']{0})(?:\.\w| import )"""
AS_BASE = r"class \w+\([^)]*\b{0}\b"
AS_IMPORT = r"{0}\b(?:(?<=import {0})|(?<=from {0}))"


class Sources:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._files: dict[str, File | None] = {}
        self._uses: dict[str, Usage] = {}
        self._bytes: dict[str, bytes] = {}
        self._lexicons: dict[str, bytes] = {}
        self._candidates: dict[str, list[str]] = {}
        self._audited: set[str] = set()
        self._test_side: dict[str, bool] = {}
        self._held: dict[tuple[str, str], bool] = {}

    def file(self, path: str) -> File | None:
        if path not in self._files:
            self._files[path] = File(path, self._outline) if self.tree.has(path) else None
        return self._files[path]

    def _outline(self, path: str) -> Outline:
        return OUTLINES.get(self.tree, path) or extract_outline(b"")

    def uses(self, path: str) -> Usage:
        if path not in self._uses:
            self._uses[path] = USES.get(self.tree, path) or Usage(b"")
        return self._uses[path]

    def read(self, path: str) -> bytes:
        if path not in self._bytes:
            try:
                self._bytes[path] = self.tree.read(path) or b""
            except SpecgapError:  # A partial clone lacks large files, which a search passes over.
                self._bytes[path] = b""
        return self._bytes[path]

    def may_bind(self, path: str, name: str) -> bool:
        """Whether a module may have a name, told without parsing it."""
        data = self.read(path)
        return bool(data and (name.encode() in data or OPEN.get(self.tree, path)))

    def is_package(self, folder: str) -> bool:
        files = self.tree.listing(folder).files
        return "__init__.py" in files or "__init__.pyi" in files

    def mark_audited(self, path: str) -> None:
        self._audited.add(path)

    def is_test_side(self, path: str) -> bool:
        if path not in self._test_side:
            self._test_side[path] = paths.is_test(path) or any(
                map(self._is_test_folder, ancestors(parent(path)))
            )
        return path in self._audited or self._test_side[path]

    def _is_test_folder(self, folder: str) -> bool:
        """Inside a package, `test` and `testing` are as a rule what it offers to its users' tests."""
        outer, _, name = folder.rpartition("/")
        return name == "tests" or (name in ("test", "testing") and not (outer and self.is_package(outer)))

    def below(self, folder: str) -> Iterator[str]:
        """The Python files below a folder."""
        return chain.from_iterable(self._gather(folder, _paths, _joined, tests=True))

    @cached_property
    def product(self) -> list[str]:
        """The files that are not test-side."""
        return _joined(self._gather("", _product_paths, _joined, tests=False))

    def _gather(
        self, folder: str, pick: Pick[T], merge: Callable[[Iterable[T]], T] | None, *, tests: bool
    ) -> Iterator[T]:
        """What is picked in a folder and each below it. For the topmost with an id, it is merged and kept."""
        if merge and (folder_id := self.tree.folder_id(folder)):

            def make() -> tuple[T, int]:
                merged = merge(self._gather(folder, pick, None, tests=tests))
                return merged, GATHERED_WEIGHT * len(merged)

            yield FACTS.get((pick, folder, folder_id), make)
            return
        listing = self.tree.listing(folder)
        yield pick(self, [join(folder, name) for name in listing.files if name.endswith(SUFFIXES)])
        if folder.rpartition("/")[2] not in TRANSLATIONS or self.is_package(folder):
            for inner in (join(folder, name) for name in listing.folders if paths.is_project_folder(name)):
                if tests or not self._is_test_folder(inner):
                    yield from self._gather(inner, pick, merge, tests=tests)

    def matches(self, path: str, word: str, shape: str) -> bool:
        if entry(word) not in self.lexicon(path):
            return False
        return re.search(shape.format(re.escape(word)).encode(), self.read(path)) is not None

    def lexicon(self, path: str) -> bytes:
        if path not in self._lexicons:
            content_id = self.tree.content_id(path)
            try:
                found = lexicon(content_id, lambda: self.tree.read(path) or b"") if content_id else b""
            except SpecgapError:
                found = b""
            self._lexicons[path] = found
        return self._lexicons[path]

    @cached_property
    def _product_lexicons(self) -> list[Lexicons]:
        return list(self._gather("", _product_lexicons, Lexicons.merged, tests=False))

    def holding(self, word: str, shape: str) -> Iterator[str]:
        """The product's files in which the word has that shape. None is parsed."""
        if word not in self._candidates:
            self._candidates[word] = _joined(each.holding(word) for each in self._product_lexicons)
        candidates = (path for path in self._candidates[word] if path not in self._audited)
        return (path for path in candidates if self.matches(path, word, shape))

    def holds(self, word: str, shape: str = AS_CODE) -> bool:
        """Most words turn up in a file that is already open, which saves reading the rest."""
        if (word, shape) not in self._held:
            opened = (path for path, file in self._files.items() if file and not self.is_test_side(path))
            found = any(self.matches(path, word, shape) for path in opened) or any(self.holding(word, shape))
            self._held[word, shape] = found
        return self._held[word, shape]

    def selects(self, receiver: str, word: str) -> bool:
        """Whether the product has `receiver.word`."""
        return bool(receiver) and self.holds(word, rf"{{0}}\b(?<=\b{re.escape(receiver)}\.{{0}})")

    def matches_code(self, path: str, word: str, shape: str) -> bool:
        """Like `matches`, but outside docstrings and comments."""
        if not self.matches(path, word, shape):
            return False
        code = PROSE.sub(rb"\g<string>", self.read(path))
        return re.search(shape.format(re.escape(word)).encode(), code) is not None

    def declaring(self, word: str, shape: str = AS_DECLARATION) -> Iterator[File]:
        return filter(None, map(self.file, self.holding(word, shape)))


def _paths(sources: Sources, found: list[str]) -> list[str]:
    return found


def _product_paths(sources: Sources, found: list[str]) -> list[str]:
    return [path for path in found if not paths.is_test(path)]


def _product_lexicons(sources: Sources, found: list[str]) -> Lexicons:
    return Lexicons([(path, sources.lexicon(path)) for path in _product_paths(sources, found)])


def _joined(groups: Iterable[list[str]]) -> list[str]:
    return list(chain.from_iterable(groups))
