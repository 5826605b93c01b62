"""Finds the module that an import means."""

import re
from collections.abc import Iterator
from functools import cached_property

from specgap.languages.python import paths, standard
from specgap.languages.python.facts import Imported
from specgap.languages.python.sources import AS_IMPORT, AS_READ, AS_WORD, Sources
from specgap.languages.python.values import Absent, File, Module, Standard, Unknown, Value
from specgap.trees.tree import ancestors, join, parent

SOURCE_FOLDERS = ("src", "lib", "python")
PROJECT_FILES = frozenset({"pyproject.toml", "setup.py", "setup.cfg"})
SETTINGS = ("pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini", "setup.py")
MANIFEST = re.compile(r".*requirements.*\.(?:txt|in)|environment.*\.ya?ml|Pipfile|.*\.lock")
DECLARED_ROOT = re.compile(r"""(?:python_?paths?|where|package[-_]dir|from) *= *(\[[^\]]*\]|\{[^}]*\}|.*)""")
BUILT = re.compile(r"(?:[\w-]+\.)?(?:pyx|so|pyd|c|cc|cpp|rs)(?:\.\w+)?|py\.\w+")
GENERATED = re.compile(r"_version|\w+_pb2(?:_grpc)?")
NOT_ROOTS = frozenset({"doc", "docs", "example", "examples", "vendor", "third_party", "stubs", "build"})
ROOT_DEPTH = 3


class Modules:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._tree = sources.tree
        self._tops: dict[tuple[str, str, bool], Value] = {}
        self._submodules: dict[tuple[Module, str, str], Module | None] = {}

    def imported(self, file: File, imported: Imported) -> Value:
        """The module part of an import, as seen from a file."""
        names = list(imported.module)
        test_side = self._sources.is_test_side(file.path)
        current: Value
        if imported.level:
            folders = list(ancestors(parent(file.path)))
            if imported.level > len(folders):
                return Unknown()
            current = self.package(folders[imported.level - 1])
        else:
            key = (parent(file.path), names.pop(0), test_side)
            if key not in self._tops:
                self._tops[key] = self._top(file, key[1], test_side)
            current = self._tops[key]
        for name in names:
            match current:
                case Module():
                    current = self.submodule(current, name) or self.absent(current, name, test_side)
                case Standard():
                    current = Standard(f"{current.name}.{name}")
                case Absent():
                    current = Absent(f"{current.path}/{name}", f"{current.home}.{name}", current.confidence)
        return current

    def package(self, folder: str) -> Module:
        file = self._source(join(folder, "__init__"))
        return Module(folder or ".", self.home(folder), file, (folder,))

    def at(self, path: str) -> Module | None:
        """The module with this `Symbol.module`."""
        folder, _, name = path.rpartition("/")
        return self.package("") if path == "." else self._find((folder,), name, self.home(path))

    def submodule(self, package: Module, name: str) -> Module | None:
        key = (package, package.home, name)
        if key not in self._submodules:
            self._submodules[key] = self._find(package.folders, name, f"{package.home}.{name}".lstrip("."))
        return self._submodules[key]

    def home(self, path: str) -> str:
        """The dotted name by which a module is imported."""
        for folder in ancestors(parent(path)):
            named = folder.rpartition("/")[2] in SOURCE_FOLDERS or folder in self._declared_roots
            if (named or self._is_project(folder)) and not self._sources.is_package(folder):
                return path[len(folder) :].strip("/").replace("/", ".")
        return path.replace("/", ".")

    def _is_project(self, folder: str) -> bool:
        return not PROJECT_FILES.isdisjoint(self._tree.listing(folder).files)

    def _source(self, stem: str) -> File | None:
        folder, _, name = stem.rpartition("/")
        files = self._tree.listing(folder).files
        suffix = next((suffix for suffix in (".py", ".pyi") if name + suffix in files), None)
        return self._sources.file(stem + suffix) if suffix else None

    def _find(self, folders: tuple[str, ...], name: str, home: str) -> Module | None:
        """As in Python, a folder with no `__init__.py` counts only if nothing else has the name."""
        portions = []
        for folder in folders:
            path, listing = join(folder, name), self._tree.listing(folder)
            if name in listing.folders:
                if file := self._source(f"{path}/__init__"):
                    return Module(path, home, file, (path,))
                portions.append(path)
            if file := self._source(path):
                return Module(path, home, file)
            stem = f"{name}."
            if any(file.startswith(stem) and BUILT.fullmatch(file[len(stem) :]) for file in listing.files):
                return Module(path, home, compiled=True)
        return Module(portions[0], home, None, tuple(portions)) if portions else None

    def absent(self, package: Module, name: str, test_side: bool) -> Value:
        file, path = package.file, join(package.path.removeprefix("."), name)
        home = f"{package.home}.{name}".lstrip(".")
        redirects = file is not None and re.search(
            rb"sys\.(?:modules|meta_path)|__path__", self._sources.read(file.path)
        )
        if not test_side or package.compiled or redirects or self.is_built(package, name):
            return Unknown()
        # A plain folder may be a stray namesake of a dependency, or one part of a namespace that it shares.
        shared = file is None and (
            ("." not in package.home and self.home(package.path) != package.home)
            or self._is_dependency(package.home, declared_only=True)
        )
        return Absent(path, home, "possible" if shared else "certain" if file else "likely")

    def is_built(self, package: Module, name: str) -> bool:
        """Whether a submodule that has no source may appear when the project is built."""
        if GENERATED.fullmatch(name):
            return True
        dotted = f"{package.home}.{name}"
        imports = package.file.outline.imports if package.file else ()
        return (
            any(imported.level == 1 and imported.module[:1] == (name,) for imported in imports)
            or any(self._sources.matches(path, dotted, AS_READ) for path in SETTINGS if self._exists(path))
            or self._sources.holds(dotted, AS_IMPORT)
        )

    def _exists(self, name: str) -> bool:
        return name in self._tree.listing("").files

    def _top(self, file: File, name: str, test_side: bool) -> Value:
        if name in standard.MODULES:
            shadow = test_side and self._find(("", "src"), name, name)
            shadows = shadow and shadow.file and not self._sources.is_package(parent(shadow.path))
            return shadow if shadow and shadows and name not in standard.COMMON else Standard(name)
        if name == "typing_extensions":
            return Standard("typing")
        roots = tuple(dict.fromkeys(self._roots(file)))
        # Code in the namespace package `shop` means that package by the name, not its own `shop/shop.py`.
        around = tuple(
            root for root in roots if not test_side and file.path.startswith(join(root, f"{name}/"))
        )
        found = self._find(around or roots, name, name)
        if found and (found.file or found.compiled):
            return found
        if package := self._find(self._nested_roots.get(name, ()), name, name):
            return package
        if found and name not in standard.DISTRIBUTED and any(map(self._has_python, found.folders)):
            return found
        if not test_side or self._is_dependency(name):
            return Unknown(foreign=True)
        return self._unplaced(file, name)

    def _has_python(self, folder: str) -> bool:
        return any(self._sources.below(folder))

    def _roots(self, file: File) -> Iterator[str]:
        """pytest puts the folder above the outermost package on the path, for a test and a conftest.py."""
        folders = [folder for folder in ancestors(parent(file.path)) if not self._sources.is_package(folder)]
        yield from folders[:1]
        yield from self._declared_roots
        for folder in [*folders, ""]:
            yield folder
            inner = self._tree.listing(folder).folders
            yield from (join(folder, name) for name in SOURCE_FOLDERS if name in inner)

    @cached_property
    def _declared_roots(self) -> tuple[str, ...]:
        texts = (self._sources.read(path).decode(errors="replace") for path in SETTINGS if self._exists(path))
        values = " ".join(value for text in texts for value in DECLARED_ROOT.findall(text))
        folders = (word.removeprefix("./").strip("/") for word in re.findall(r"[\w./-]+", values))
        return tuple(
            folder
            for folder in dict.fromkeys(folders)
            if ".." not in folder
            and folder.rpartition("/")[2] in self._tree.listing(parent(folder)).folders
            and not self._sources.is_package(folder)
        )

    @cached_property
    def _nested_roots(self) -> dict[str, tuple[str, ...]]:
        """Where the outermost packages of a repository with several projects are, by name."""
        roots: dict[str, tuple[str, ...]] = {}
        level = [""]
        for _ in range(ROOT_DEPTH + 1):
            below = []
            for folder in level:
                for name in self._tree.listing(folder).folders:
                    path = join(folder, name)
                    if (
                        name in NOT_ROOTS
                        or not paths.is_project_folder(name)
                        or self._sources.is_test_side(f"{path}/_")
                    ):
                        continue
                    if self._sources.is_package(path):
                        roots[name] = (*roots.get(name, ()), folder)
                    else:
                        below.append(path)
            level = below
        return {name: folders for name, folders in roots.items() if len(folders) == 1}

    def _is_dependency(self, name: str, *, declared_only: bool = False) -> bool:
        if name in standard.DISTRIBUTED or name.startswith("pytest_"):
            return True
        declared = name.lower() in self._requirements
        return declared or (not declared_only and self._sources.holds(name, AS_IMPORT))

    @cached_property
    def _requirements(self) -> frozenset[str]:
        """The words of the project's manifests, but for its own name."""
        files = [
            name for name in self._tree.listing("").files if name in SETTINGS or MANIFEST.fullmatch(name)
        ]
        if "requirements" in self._tree.listing("").folders:
            files += [f"requirements/{name}" for name in self._tree.listing("requirements").files]
        text = b"\n".join(map(self._sources.read, files)).decode(errors="replace").lower().replace("-", "_")
        own = re.findall(r"""\bname *= *["']?(\w+)""", text)[:1]
        words = set(re.findall(r"\w+", text)) - set(own)
        return frozenset(words | {re.sub(r"^python_|^py|_python$", "", word) for word in words})

    def _unplaced(self, file: File, name: str) -> Value:
        """A top-level module that is on no import root. Tests that edit `sys.path` may still reach it."""
        places = [path for path in self._sources.below("") if name in paths.module_of(path).split("/")]
        files = [path for path in places if paths.module_of(path).rpartition("/")[2] == name]
        if len(files) == 1 and not self._sources.is_package(parent(paths.module_of(files[0]))):
            return self._find((parent(paths.module_of(files[0])),), name, name) or Unknown()
        if any(not self._sources.is_package(parent(paths.module_of(path))) for path in files):
            return Unknown()
        sourced = "src" in self._tree.listing("").folders and not self._sources.is_package("src")
        written = [path for path in self._sources.product if path != "setup.py"]
        named = any(self._sources.matches(path, name, AS_WORD) for path in SETTINGS if self._exists(path))
        subject, root = _subject(file.path), "src" if sourced else ""
        if written:
            # Only in a project of loose modules is new code expected at the top level.
            is_own = name == subject and all(parent(path) == root for path in written)
        else:
            imported = {each.module[0] for each in file.outline.imports if each.module and not each.level}
            is_own = subject not in imported or name in map(_subject, self._sources.below(""))
        return Absent(join(root, name), name, "likely" if named or is_own else "possible")


def _subject(test: str) -> str:
    """`slug` for `test_slug.py`."""
    return test.rpartition("/")[2].removesuffix(".py").removeprefix("test_").removesuffix("_test")
