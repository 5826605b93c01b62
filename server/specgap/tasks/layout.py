"""What a format that is stored as folders must say about a task, and the helpers that the formats share."""

import contextlib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple, TypeVar

import msgspec

from specgap.model import Document, Place, SpecgapError
from specgap.positions import Lines
from specgap.tasks.lists import listed_ids
from specgap.tasks.manifest import MANIFEST, Manifest, TaskTable, read_manifest, read_settings
from specgap.tasks.repositories import OWNER_AND_NAME, find_commit, find_named, find_repository, is_named
from specgap.tasks.task import Origin, Setting, Settings
from specgap.trees.commit import CommitTree
from specgap.trees.files import Files, absolute
from specgap.trees.folder import FolderTree
from specgap.trees.overlay import Change
from specgap.trees.patch import apply_patch
from specgap.trees.repository import Repository
from specgap.trees.roots import real
from specgap.trees.tree import Tree

URL = re.compile(r"(?=.{,2000}$)(?:(?:https?|git|ssh|file)://|\w+@).*[/:]([^/:]+/[^/:]+?)(?:\.git)?/*")

T = TypeVar("T")
Solved = Callable[[Path], Tree]
"""The code that the task in another folder leaves behind."""


class Upstream(NamedTuple):
    """A repository as a task stores it, by name or address, and where it does. The rest is for `Origin`."""

    name: str | None
    revisions: tuple[str, ...]
    place: Place
    tags: tuple[tuple[str, ...], ...] = ()
    advice: str | None = None


class Layout(ABC):
    """One reading of one folder. `problems` gathers the parts of its patches that did not apply."""

    TEXT: ClassVar[str]
    MAY_KEEP_TESTS: ClassVar[bool] = False
    """Whether a task that changes no test is in order, as a release that only mends its docs is."""

    def __init__(self, folder: Path, files: Files) -> None:
        self.folder = folder
        self.files = files
        self.problems: list[SpecgapError] = []

    @abstractmethod
    def fits(self) -> bool:
        """Whether the folder is a task in this format. It does not raise."""

    @abstractmethod
    def base(self, repos: Path | None, solved: Solved) -> Tree: ...

    @abstractmethod
    def tests(self, base: Tree) -> Change: ...

    @abstractmethod
    def solution(self, base: Tree) -> Change | None: ...

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def top(self) -> Path:
        """The folder that holds all that the format stores about the task."""
        return self.folder

    @property
    def root(self) -> Path:
        """The `top`, unless a link or a folder's mere name is all that puts the task in it."""
        return self.top if real(self.folder).is_relative_to(real(self.top)) else self.folder

    @property
    def text_file(self) -> Path:
        return self.folder / self.TEXT

    def document(self) -> Document:
        return Document(self.text(self.text_file), self.text_file)

    def upstream(self) -> Upstream | None:
        return None

    def scored(self) -> Sequence[str]:
        """With none, every test counts."""
        return ()

    def failing(self) -> Sequence[str] | None:
        """The tests that fail without a solution. None if it does not say which those are."""
        return None

    def image(self) -> str | None:
        """The Docker image that its tests run in."""
        return None

    def without_scored(self, ids: Set[str]) -> Mapping[Path, str]:
        return {}

    def after(self) -> Sequence[Path]:
        """The folders of the tasks just before this one."""
        return ()

    @cached_property
    def manifest(self) -> Manifest:
        return read_manifest(self.folder, self.files) or Manifest(self.folder / MANIFEST, Lines(""))

    @cached_property
    def table(self) -> TaskTable:
        return self.manifest.contents.task or TaskTable()

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.folder, self.files)

    def at(self, key: str) -> Place:
        """The key in the manifest or, in a folder without one, the text, which an editor can show."""
        return self.manifest.key(key) if self.manifest.lines.text else Place(self.text_file)

    def path(self, name: str) -> Path:
        if "\0" in name:
            raise SpecgapError("a path cannot hold a NUL character", Place(self.folder))
        return absolute(self.folder / name)

    def sibling(self, name: str, listed_in: Path) -> Path:
        """The folder of another task, by a name that the format stores."""
        if name in ("", "..") or "\0" in name or Path(name).name != name:
            raise SpecgapError(f"`{name}` is not the name of a folder", Place(listed_in))
        return self.folder.with_name(name)

    def has(self, name: str) -> bool:
        """Only a file's absence is noted, so that typing in the text does not reopen the code."""
        if not (is_there := self.path(name).is_file()):
            self.files.depend_on(self.path(name))
        return is_there

    def text(self, path: Path) -> str:
        text = self.files.text(path)
        if text is None:
            raise SpecgapError(f"`{path.name}` does not exist", Place(path))
        return text

    def json(self, path: Path, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(self.text(path), type=shape)
        except msgspec.ValidationError as error:
            raise SpecgapError(str(error), Place(path)) from error
        except RecursionError as error:
            raise SpecgapError("not valid JSON: it is nested too deeply", Place(path)) from error
        except (ValueError, msgspec.DecodeError) as error:
            raise SpecgapError(f"not valid JSON: {error}", Place(path)) from error

    def ids(self, path: Path, lists: Mapping[str, object], keys: Iterable[str]) -> list[str]:
        """The test ids under these keys of an object in a JSON file."""
        found = []
        for key in keys:
            if (ids := listed_ids(lists.get(key))) is None:
                raise SpecgapError(f"`{key}` is not a list of test ids", Place(path))
            found += ids
        return found

    def base_folder(self, name: str) -> Tree:
        if not self.files.is_folder(self.path(name)):
            raise SpecgapError(f"the base folder `{name}` does not exist", self.at("base"))
        return FolderTree(self.path(name), self.files)

    def change(self, key: str, name: str, base: Tree) -> Change:
        """The files of a folder, or what a patch changes."""
        path = self.path(name)
        if self.files.is_folder(path):
            folder = FolderTree(path, self.files)
            found = dict.fromkeys(folder.walk(), folder)
            cause = f"is a link to a folder, or out of `{name}`, and is not followed; put a copy there"
            self.problems += [SpecgapError(cause, Place(link)) for link in folder.unfollowed]
            return found
        data = self.files.read(path)
        if data is None:
            cause = f"the task's {key} should be a folder or patch at `{name}`, which does not exist"
            raise SpecgapError(cause, self.at(key))
        return self.patch(data.decode(errors="surrogateescape"), base, path)

    def patch(self, text: str, base: Tree, stored: Path | Place) -> Change:
        change, problems = apply_patch(text, base, stored)
        self.problems += problems
        return change

    def origin(self) -> Origin | None:
        upstream = self.upstream()
        if upstream is None:
            return None
        chosen = self._choose(upstream)
        if isinstance(chosen, Setting):
            if not is_named(chosen.value, chosen.folder):
                return None
            chosen = Origin(chosen.value, upstream.revisions)
        return chosen._replace(tags=upstream.tags, advice=upstream.advice)

    def repository(self, upstream: Upstream, repos: Path | None) -> Repository:
        chosen = self._choose(upstream)
        if isinstance(chosen, Setting):
            return find_repository(chosen.value, chosen.folder, self.files, repos, chosen.place)
        return find_named(chosen.name, self.files, repos, upstream.place)

    def commit(self, upstream: Upstream, repos: Path | None) -> CommitTree:
        if not upstream.revisions:
            raise self.unknown_base("the task stores no base commit", upstream.place)
        repository = self.repository(upstream, repos)
        return find_commit(repository, upstream.revisions[0], self.files, upstream.place)

    def first_commit(self, repository: Repository, revisions: Iterable[str]) -> CommitTree | None:
        for revision in revisions:
            with contextlib.suppress(SpecgapError):
                return find_commit(repository, revision, self.files, Place(self.folder))
        return None

    def unknown_base(self, cause: str, place: Place) -> SpecgapError:
        line = 'base = { repo = "owner/name", rev = "…" }'
        advice = f"add `{line}`, or a folder, under `[task]` in the task's {MANIFEST}"
        return SpecgapError(f"the base cannot be known: {cause}; {advice}", place)

    def _choose(self, upstream: Upstream) -> Origin | Setting:
        """Only a manifest may name a repository by its path."""
        dataset, stored = self.settings.dataset, upstream.name or ""
        address = URL.fullmatch(stored)
        name = address[1] if address else stored
        if other := dataset.repos.get(stored) or dataset.repos.get(name):
            return Origin(other, upstream.revisions)
        if OWNER_AND_NAME.fullmatch(name):
            return Origin(name, upstream.revisions, stored if address else None)
        if dataset.repo:
            return dataset.repo
        cause = (
            f"the task does not say which repository `{name}` is" if name else "the task names no repository"
        )
        line = f'repos = {{ "{name}" = "owner/name" }}' if name else 'repo = "owner/name"'
        advice = f"add `{line}` under `[dataset]` in a {MANIFEST} in or above its folder"
        raise SpecgapError(f"{cause}; {advice}", upstream.place)
