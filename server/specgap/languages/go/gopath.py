"""The import path of a repository with no go.mod, worked out from how it imports itself."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from specgap.languages.go.declarations import DECLARATIONS
from specgap.languages.go.paths import below, is_source, is_test, likely_names
from specgap.languages.go.stdlib import STANDARD_ROOTS
from specgap.trees.tree import Tree, ancestors, decode, join, parent

FILES_SAMPLED = 400
ENOUGH_VOTES = 8

_IMPORT = re.compile(r'^(?:import)?[ \t]*(?:([\w.]+)[ \t]+)?"([\w.~/-]+/[\w.~-]+)"', re.MULTILINE)
_CANONICAL = re.compile(r'^package \w+[ \t]*// *import "(.+)"', re.MULTILINE)
_CODE_HOSTS = ("github.com/", "bitbucket.org/", "gitlab.com/", "golang.org/x/")


def infer_root(tree: Tree) -> str | None:
    """A folder named like the end of an import path proves little: `errors`, `context`, `log`.

    So an import votes for a root only if that folder also declares what the file uses from it.
    """
    root_package = _package_name(tree, "")
    votes: Counter[str] = Counter()
    by_name_alone: Counter[str] = Counter()
    by_own_tests: Counter[str] = Counter()
    for path in islice(_sources(tree), FILES_SAMPLED):
        text = decode(tree.read(path) or b"")
        if (canonical := _CANONICAL.search(text)) and canonical[1].endswith(parent(path)):
            return canonical[1].removesuffix(parent(path)).rstrip("/")
        by_own_tests.update(_roots_tested(tree, path))
        for alias, import_path in _IMPORT.findall(text):
            for root in filter(_may_be_root, ancestors(import_path)):
                folder = below(root, import_path)
                if folder == parent(path) and not _is_external_test(tree, path):
                    continue
                is_namesake = root_package in likely_names(root)
                if (folder or is_namesake) and _supplies(tree, folder, alias, text):
                    votes[root] += 1
                elif is_namesake and is_test(path):
                    by_name_alone[root] += 1
        if max(votes.values(), default=0) >= ENOUGH_VOTES:
            break
    return next((root for root, _ in (votes or by_name_alone or by_own_tests).most_common(1)), None)


def _roots_tested(tree: Tree, path: str) -> Iterator[str]:
    """A test in the package `calc_test` imports `calc`, whose path is the root and the test's folder."""
    facts = DECLARATIONS.get(tree, path) if _is_external_test(tree, path) else None
    if facts is None:
        return
    tested = facts.package.removesuffix("_test")
    for import_path in (spec.path for spec in facts.imports if tested in likely_names(spec.path)):
        for root in filter(_may_be_root, ancestors(import_path)):
            if below(root, import_path) == parent(path) and root not in STANDARD_ROOTS:
                yield root


def _sources(tree: Tree) -> Iterator[str]:
    folders = [""]
    for folder in folders:
        listing = tree.listing(folder)
        yield from filter(is_source, (join(folder, name) for name in listing.files))
        skipped = ("vendor", "testdata", "Godeps", "node_modules")
        folders += [
            join(folder, name) for name in listing.folders if name not in skipped and name[0] not in "._"
        ]


def _may_be_root(path: str) -> bool:
    if path.startswith(_CODE_HOSTS):
        return path.count("/") >= 2
    return bool(path) and ("." in path.partition("/")[0] or "/" not in path)


def _code(tree: Tree, folder: str) -> Iterator[str]:
    return (
        join(folder, name) for name in tree.listing(folder).files if is_source(name) and not is_test(name)
    )


def _package_name(tree: Tree, folder: str) -> str | None:
    names = (facts.package for path in _code(tree, folder) if (facts := DECLARATIONS.get(tree, path)))
    return next((name for name in names if name != "main"), None)


def _is_external_test(tree: Tree, path: str) -> bool:
    facts = DECLARATIONS.get(tree, path) if is_test(path) else None
    return facts is not None and facts.package.endswith("_test")


def _supplies(tree: Tree, folder: str, alias: str, text: str) -> bool:
    """Whether the folder declares at least half of the names that the text takes from an import."""
    package = _package_name(tree, folder)
    if package is None:
        return False
    used = set(re.findall(rf"\b{re.escape(alias or package)}\.([A-Z]\w*)", text))
    files = (DECLARATIONS.get(tree, path) for path in _code(tree, folder))
    declared = {d.name for facts in files if facts for d in facts.declarations if d.owner is None}
    return alias == "." or (bool(used) and 2 * len(used & declared) >= len(used))
