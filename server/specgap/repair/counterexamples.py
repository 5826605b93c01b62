"""Adding counterexamples to a task's tests, where it stores them: in a folder, or at the end of a patch."""

from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from specgap.model import Place, SpecgapError
from specgap.obligations.model import Counterexample, Obligation
from specgap.positions import line_end
from specgap.repair.edit import Edit
from specgap.repair.obligations import is_unstated
from specgap.tasks.folder import layout_of
from specgap.tasks.task import Code, Source
from specgap.trees.files import Files
from specgap.trees.patch import PatchedFile
from specgap.trees.tree import Tree

Hunks = dict[tuple[int, int], list[bytes]]
"""What replaces each stretch of a file's lines."""


class Addition(NamedTuple):
    """`tests` are the ids of those that the edits add, and `notes` say what is left for the author to do."""

    edits: list[Edit]
    tests: list[str]
    notes: list[str]


def counterexample_of(obligation: Obligation) -> Counterexample | None:
    return obligation.verdict.counterexample if obligation.verdict else None


def add_tests(
    source: Source, repos: Path | None, obligations: Iterable[Obligation], files: Files
) -> Addition:
    """Each was written for the tests as they are, so one that clashes with an earlier one is left out."""
    code = source.code(files.untracked(), repos)
    hunks: dict[str, Hunks] = {}
    added: dict[str, Counterexample] = {}
    notes = []
    for obligation in obligations:
        example = counterexample_of(obligation)
        if example is None or added.get(example.test) == example:
            continue
        if example.test not in added and (merged := _merged(code, hunks, example)):
            hunks, added[example.test] = merged, example
            if is_unstated(obligation):
                notes.append(f"No sentence was found for `{obligation.id}`. Unstated, its test is unfair.")
        else:
            notes.append(f"The test for `{obligation.id}` clashes with another, so assure it again.")
    contents = {path: _applied(code.after.read(path) or b"", own) for path, own in hunks.items()}
    texts = _stored(source, code, contents, files)
    scored = source.brief(files).scored
    if unscored := [test for test in added if scored and test not in scored]:
        listing = _scored(source.home, unscored, files)
        texts |= listing
        notes += [f"Add `{test}` to the task's scored tests." for test in unscored if not listing]
    reread = source.code(Files({**files.buffers, **texts}), repos)
    if reread.problems or any(
        (reread.after.read(path) or b"").split() != new.split() for path, new in contents.items()
    ):
        raise _by_hand(source)
    edits = [Edit(file, files.text(file) or "", text) for file, text in texts.items()]
    return Addition(edits, list(added), notes)


def _merged(code: Code, earlier: Mapping[str, Hunks], example: Counterexample) -> dict[str, Hunks] | None:
    """Two tests may go in at one place, and the same change, such as an import, is made once."""
    merged = {path: dict(hunks) for path, hunks in earlier.items()}
    for path, data in example.edits.items():
        old, new = ((each or b"").splitlines(keepends=True) for each in (code.after.read(path), data))
        hunks = merged.setdefault(path, {})
        for change, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
            lines = new[first:last]
            if change == "equal" or hunks.get((start, end)) == lines:
                continue
            touching = [other for other in earlier.get(path, ()) if other[0] <= end and start <= other[1]]
            is_the_test = sorted(b"".join(lines).split()) == sorted(
                example.source.encode(errors="replace").split()
            )
            if touching and not (is_the_test and touching == [(start, start)] == [(start, end)]):
                return None
            hunks[start, end] = [*hunks.get((start, end), ()), *lines]
    return merged


def _applied(old: bytes, hunks: Hunks) -> bytes:
    lines = old.splitlines(keepends=True)
    for (start, end), new in sorted(hunks.items(), reverse=True):
        lines[start:end] = new
    return b"".join(lines)


def _stored(source: Source, code: Code, contents: Mapping[str, bytes], files: Files) -> dict[Path, str]:
    """A test inside product code goes in the solution, and a new file goes where its neighbours are."""
    from specgap.runs.witness import patch_of

    texts: dict[Path, str] = {}
    for path, data in contents.items():
        solution = code.solution or {}
        is_inline = path in code.mixed or (path in solution and path not in code.tests)
        change = solution if is_inline else code.tests
        folder = path.rpartition("/")[0]
        near = max(
            filter(change.get, change),
            key=lambda other: (other == path, other.startswith(folder)),
            default="",
        )
        tree = change.get(near)
        if isinstance(tree, PatchedFile) and (file := tree.patch_file):
            old = texts.get(file) or files.text(file) or ""
            ended = old if old.endswith("\n") else old + "\n"
            texts[file] = ended + patch_of(code.after, {path: data})
        elif tree and (file := _file(tree, near, path)):
            texts[file] = data.decode("utf-8-sig", errors="replace")
        else:
            raise _by_hand(source)
    return texts


def _file(tree: Tree, near: str, path: str) -> Path | None:
    """A benchmark may store a test at another path than the one that it runs at."""
    beside = tree.file(near)
    return (
        beside.with_name(Path(path).name)
        if beside and Path(near).parent == Path(path).parent
        else tree.file(path)
    )


def _scored(home: Path, tests: list[str], files: Files) -> dict[Path, str]:
    """A benchmark's own lists are left to the author, who knows whether a test fails on the base."""
    layout = layout_of(home, files)
    listed = layout.table.scored
    if isinstance(listed, str):
        old = layout.text(layout.path(listed))
        newline = line_end(old)
        return {layout.path(listed): newline.join([old.rstrip("\r\n"), *tests, ""])}
    if listed is None:
        return {}
    document: Any = tomlkit.parse(layout.manifest.lines.text)
    document["task"]["scored"].extend(tests)
    return {layout.manifest.path: document.as_string()}


def _by_hand(source: Source) -> SpecgapError:
    cause = "the tests are not in a folder or patch of their own; `assure --witnesses DIR` writes patches"
    return SpecgapError(cause, source.record or Place(source.home))
