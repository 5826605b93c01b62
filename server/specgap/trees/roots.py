"""The folders in which a task's files must lie, since its paths and links may be a stranger's."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from specgap.model import Place, SpecgapError

MANIFEST = "specgap.toml"
VARIABLE = "SPECGAP_ROOTS"


def real(path: Path) -> Path:
    """`Path.resolve` raises on a loop of links."""
    return Path(os.path.realpath(path))


def is_gits(path: Path) -> bool:
    """Whether a relative path leads into `.git`, which holds credentials and names programs to run."""
    return any(part.lower() == ".git" for part in path.parts)


def _holds_home(folder: Path) -> bool:
    """A home folder may have a manifest or be a checkout, and is no data set for that."""
    return real(Path(os.path.expanduser("~"))).is_relative_to(folder)  # noqa: PTH111


@dataclass(frozen=True)
class Roots:
    """`own` holds all that a format stores about a task, and `named` is where the user had it looked for."""

    own: Path
    named: Path | None = None

    def admit(self, path: Path, at: Place | None = None, beside: bool = False) -> None:
        """Raises unless the path, with its links followed, is in a root, or else `beside` one."""
        if "\0" in str(path):
            raise SpecgapError("a path cannot hold a NUL character", at or Place(self.own))
        target = real(path)
        if target.is_relative_to(self._own) and not is_gits(target.relative_to(self._own)):
            return
        if any(target.is_relative_to(root) for root in self._granted):
            return
        shared = next((above for above in self._own.parents if target.is_relative_to(above)), target)
        is_hidden = any(part.startswith(".") for part in target.relative_to(shared).parts)
        roots = [root.parent for root in self._around] if beside else self._around
        if not is_hidden and any(map(target.is_relative_to, roots)):
            return
        cause = "leads into `.git` or a hidden file" if is_hidden else "leads outside the task's roots"
        advice = f"add the place to ${VARIABLE}"
        if not (is_hidden or _holds_home(shared)):
            advice = f"put a {MANIFEST}, even an empty one, in {shared}, or {advice}"
        raise SpecgapError(f"{cause}, and is not used; if you trust the task, {advice}", at or Place(path))

    @cached_property
    def _own(self) -> Path:
        return real(self.own)

    @cached_property
    def _granted(self) -> list[Path]:
        """What the user lists, and the store that the files of a Hugging Face snapshot are links to."""
        listed = [real(Path(root)) for root in os.environ.get(VARIABLE, "").split(os.pathsep) if root]
        return listed + [above.with_name("blobs") for above in self._own.parents if above.name == "snapshots"]

    @cached_property
    def _around(self) -> list[Path]:
        above = [folder for folder in (self._own, *self._own.parents) if not _holds_home(folder)]
        checkouts = [folder for folder in above if os.path.lexists(folder / ".git")]
        settled = [folder for folder in above if os.path.lexists(folder / MANIFEST)]
        return [self._own, *checkouts[:1], *settled, *([real(self.named)] if self.named else [])]
