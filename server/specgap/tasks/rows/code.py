"""A row's base, tests and solution, put together as its harness does."""

from dataclasses import replace

from specgap.model import Place, SpecgapError
from specgap.tasks.inline import with_inline_tests
from specgap.tasks.rows.containers.record import MARK
from specgap.tasks.rows.schema import Row
from specgap.tasks.task import Code
from specgap.trees.commit import CommitTree
from specgap.trees.overlay import Change, Overlay
from specgap.trees.patch import apply_patch
from specgap.trees.tree import Tree

Applied = tuple[Change, list[SpecgapError]]


def code_of(row: Row, base: CommitTree, at: Place) -> Code:
    tests, problems = _tests(row, base, at)
    solution, more = _apply(row, row.solution_field, base if row.resets_tests else Overlay(base, tests), at)
    code = with_inline_tests(Code(base, tests, solution if solution or more else None, (*problems, *more)))
    # A row that lists tests may score only those that the base has, and then it hides none.
    if not (code.tests or code.problems or row.scored()):
        raise SpecgapError(f"`{row.key(MARK)}` changes no file")
    if row.resets_tests:
        return code
    return replace(code, mixed=code.mixed | {path for path in solution if path in tests})


def revisions_of(row: Row) -> tuple[str, ...]:
    """The commits that the audit cannot do without."""
    checkout = row.checkout
    if checkout and not all(path in row.text(MARK) for path in checkout.paths):
        return row.commit, checkout.revision
    return (row.commit,)


def _tests(row: Row, base: CommitTree, at: Place) -> Applied:
    """Where a clone lacks the commit that the tests are taken from, their patch stands in for it."""
    checkout = row.checkout
    if checkout is None:
        return _apply(row, MARK, base, at)
    revision, paths = checkout
    if commit := base.repository.commit(revision):
        fixed = CommitTree(base.repository, commit)
        folders = [path for path in paths if not fixed.has(path)]
        below = [path for path in fixed.change_from(base) if _is_among(path, folders)] if folders else []
        return {path: fixed for path in (*paths, *below) if fixed.has(path)}, []
    if revision in revisions_of(row):
        cause = f"`before_repo_set_cmd` takes tests that `{MARK}` lacks from the commit `{revision}`"
        raise SpecgapError(f"{cause}, which is not in the repository {base.repository.path}")
    change, problems = _apply(row, MARK, base, at)
    return {path: tree for path, tree in change.items() if tree and _is_among(path, paths)}, problems


def _is_among(path: str, paths: list[str]) -> bool:
    return any(other == "." or f"{path}/".startswith(f"{other.rstrip('/')}/") for other in paths)


def _apply(row: Row, field: str, base: Tree, at: Place) -> Applied:
    text = row.text(field)
    try:
        change, problems = apply_patch(text, base, at)
    except SpecgapError as error:
        raise SpecgapError(f"`{field}`: {error.cause}") from error
    return change, [SpecgapError(f"`{field}`: {problem.cause}") for problem in problems]
