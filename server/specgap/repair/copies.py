"""Where repairs go: into the files themselves, into a copy of a data file, or into a copy of a folder."""

import errno
import hashlib
import json
import os
import shutil
import stat
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from specgap.model import Place, SpecgapError
from specgap.repair.edit import Edit, save
from specgap.repair.staging import created, new_file, new_folder
from specgap.tasks.folder import layout_of
from specgap.tasks.rows import SUFFIXES, RowTask
from specgap.tasks.rows.containers import STATE, container_of, saved_state
from specgap.tasks.rows.containers.record import Changes, reading
from specgap.tasks.rows.containers.suffixes import ARROW
from specgap.tasks.rows.json_text import with_members
from specgap.tasks.task import Source
from specgap.trees.files import Files, absolute

NOT_IN_PLACE = "a data set is not changed in place"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

ChangedRows = Mapping[Path, Changes]


class InPlace:
    def target(self, file: Path) -> Path:
        """The file that takes this one's repairs."""
        return file

    @contextmanager
    def writing(self, rows: ChangedRows) -> Iterator[None]:
        """Edits are saved within it. The rows are written at its end, when a copy takes its name."""
        yield

    def save(self, file: Path, edit: Edit) -> None:
        save(file, edit.old, edit.new)


class Copy(InPlace):
    """It is made before the audit, so it can tell whether the rows are still those that were audited."""

    def __init__(self, data_files: Iterable[Path]) -> None:
        self._stamps = {file: _stamp(file) for file in data_files}

    def _write_rows(self, file: Path, changes: Changes, output: Path, stream: IO[bytes]) -> None:
        if _stamp(file) != self._stamps[file]:
            cause = "changed while it was being audited; nothing was written, so run this again"
            raise SpecgapError(cause, Place(file))
        with reading(file):
            container = container_of(file)
        try:
            container.write(changes, output, stream)
        except (EOFError, zlib.error) as error:
            raise SpecgapError(f"cannot be read: {error}", Place(file)) from error


class FileCopy(Copy):
    def __init__(self, file: Path, output: Path) -> None:
        super().__init__([file])
        self._file, self._output = file, output
        if output.exists() and output.samefile(file):
            raise SpecgapError(f"{NOT_IN_PLACE}; give another --output", Place(output))
        with reading(file):
            suffixes = container_of(file).suffixes()
        if (output.exists() and not output.is_file()) or not output.name.lower().endswith(suffixes):
            cause = f"the copy keeps its format, so it is a file whose name ends in {', '.join(suffixes)}"
            raise SpecgapError(cause, Place(output))

    def target(self, file: Path) -> Path:
        return self._output

    @contextmanager
    def writing(self, rows: ChangedRows) -> Iterator[None]:
        yield
        with new_file(self._output) as stream:
            self._write_rows(self._file, rows.get(self._file, {}), self._output, stream)


class FolderCopy(Copy):
    """Links are copied as links, and one that is to be edited becomes a file of its own."""

    def __init__(self, root: Path, data_files: Iterable[Path], output: Path) -> None:
        super().__init__(data_files)
        self._root, self._output = root.resolve(), output
        self._scratch = output
        if output.resolve().is_relative_to(self._root):
            raise SpecgapError("the copy cannot be inside the folder that it is a copy of", Place(output))
        if output.is_symlink() or (output.exists() and (not output.is_dir() or any(output.iterdir()))):
            raise SpecgapError("already exists; --output takes a new or empty folder", Place(output))

    def target(self, file: Path) -> Path:
        return self._output / self._relative(file)

    @contextmanager
    def writing(self, rows: ChangedRows) -> Iterator[None]:
        with new_folder(self._output) as self._scratch:
            self._copy(self._root)
            yield
            for file, changes in rows.items():
                copy = self._scratch / self._relative(file)
                copy.unlink()
                with created(copy, like=file) as stream:
                    self._write_rows(file, changes, file, stream)
                if file.suffix.lower() == ARROW:
                    self._renew_fingerprint(file.with_name(STATE), changes)

    def save(self, file: Path, edit: Edit) -> None:
        copy = self._scratch / self._relative(file)
        if copy.is_symlink():
            copy.unlink()
            if file.is_file():
                shutil.copy2(file, copy)
        try:
            save(copy, edit.old, edit.new)
        except SpecgapError as error:
            if isinstance(cause := error.__cause__, OSError) and cause.errno in NO_ROOM:
                # A copy that lacks repairs for want of room would stand in the way of the next run.
                raise OSError(cause.errno, cause.strerror) from error
            raise SpecgapError(error.cause, Place(self.target(file))) from error

    def _relative(self, file: Path) -> Path:
        """By the folders' real names, so that no link in the copy is on the way."""
        real = file.parent.resolve() / file.name
        if not real.is_relative_to(self._root):
            raise SpecgapError("is outside the folder that is copied, so it was not repaired", Place(file))
        return real.relative_to(self._root)

    def _copy(self, root: Path) -> None:
        folders = [root]
        while folders:
            for path in folders.pop().iterdir():
                copy = self._scratch / path.relative_to(root)
                if path.is_symlink():
                    copy.symlink_to(self._linked(path), target_is_directory=path.is_dir())
                elif path.is_dir():
                    copy.mkdir(path.stat().st_mode | stat.S_IRWXU)
                    folders.append(path)
                elif path.is_file():
                    shutil.copy2(path, copy)

    def _linked(self, link: Path) -> Path:
        """A link to something inside leads to its copy, and any other to where it led."""
        written = link.readlink()
        end = absolute(link.parent / written)
        if not end.is_relative_to(self._root):
            return end
        return Path(os.path.relpath(end, link.parent)) if written.is_absolute() else written

    def _renew_fingerprint(self, state: Path, changes: Changes) -> None:
        """Under the old one, `datasets` would answer from what it has cached of the old rows."""
        if "_fingerprint" in saved_state(state):
            text = Files().text(state) or ""
            digest = hashlib.sha256(json.dumps([text, changes]).encode()).hexdigest()
            self.save(state, Edit(state, text, with_members(text, {"_fingerprint": digest[:16]})))


def destination(paths: Sequence[Path], sources: Sequence[Source], output: Path | None) -> InPlace:
    data_files = sorted({source.home for source in sources if source.home.is_file()})
    if output is None:
        if rows := next((source for source in sources if isinstance(source, RowTask)), None):
            raise SpecgapError(f"{NOT_IN_PLACE}; give --output PATH, or --diff", Place(rows.home))
        return InPlace()
    if len(paths) > 1:
        raise SpecgapError("--output takes the repaired copy of one data set, so name one file or folder")
    root = absolute(paths[0] if paths else Path())
    is_one_file = {source.home for source in sources} == set(data_files[:1])
    if is_one_file and (root.is_file() or output.name.lower().endswith(SUFFIXES)):
        return FileCopy(data_files[0], output)
    for home in dict.fromkeys(source.home for source in sources):
        top = home if home.is_file() else layout_of(home, Files()).top
        if not top.is_relative_to(root):
            cause = f"is only a part of a task; --output copies a whole folder, so name {Place(top)}"
            raise SpecgapError(cause, Place(root))
    if output.name.lower().endswith(SUFFIXES):
        raise SpecgapError("the tasks are in several files, so --output names a folder", Place(output))
    return FolderCopy(root, data_files, output)


def _stamp(file: Path) -> tuple[int, int]:
    with reading(file):
        status = file.stat()
    return status.st_size, status.st_mtime_ns
