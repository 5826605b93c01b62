"""Leaving out the text that the base already has."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from specgap.audit.checks.literals.matches import Match
from specgap.audit.checks.literals.phrases import Known
from specgap.audit.checks.literals.supplied import is_readable
from specgap.audit.lines import held
from specgap.audit.scene import Scene
from specgap.audit.text import ORDINARY
from specgap.languages.shelf import RECENT
from specgap.trees.tree import Tree, decode

ENOUGH_NEARBY = 4
"""How many words in a row make a text no news, in a file that the task changes."""
ENOUGH_ELSEWHERE = 9
ENOUGH_UNSOLVED = 3
"""With no solution, a message's holes are not known, so the base's pieces of it may be short."""
SEARCHED_WORDS = 4
DOTTED = re.compile(r"\w+(?:\.\w+){2,}")
DOCUMENTS = {"", ".md", ".rst", ".txt"}


def news(scene: Scene, found: Iterable[Match]) -> list[Match]:
    """The files that change are read word for word, and the others only if a search points to them."""
    sides = scene.sides
    left = [match for match in found if not _is_import_path(sides.base, match.supplied.phrase.text)]
    if not left:
        return []
    nearby = _known(sides.base, (*sides.tests, *sides.support, *(sides.solution or ())))
    left = [match for each in left if (match := _without(each, nearby, ENOUGH_NEARBY)).fresh]
    queries = [list(_queries(match)) for match in left]
    suffixes = {
        *scene.language.suffixes,
        *(PurePosixPath(path).suffix for path in sides.solution or ()),
    } - DOCUMENTS
    for path in sides.base.search(
        frozenset(query for each in queries for query in each), tuple(sorted(suffixes))
    ):
        text = _text(sides.base, path)
        for number, match in enumerate(left):
            if match.fresh and _holds(text, queries[number]):
                is_key = match.supplied.phrase.is_key
                left[number] = (
                    match._replace(fresh=frozenset())
                    if is_key
                    else _without(match, _known(sides.base, [path]), ENOUGH_ELSEWHERE)
                )
        if not any(match.fresh for match in left):
            break
    return [match for match in left if match.fresh]


def _is_import_path(tree: Tree, text: str) -> bool:
    return bool(DOTTED.fullmatch(text)) and any(tree.listing(text.rpartition(".")[0].replace(".", "/")))


def _known(tree: Tree, paths: Sequence[str]) -> Known:
    def make() -> tuple[Known, int]:
        text = "\n".join(_text(tree, path) for path in paths)
        return Known(text), len(text) // 10

    return RECENT.get((Known, *map(tree.content_id, paths)), make)


def _text(tree: Tree, path: str) -> str:
    data = held(tree, path)
    return decode(data) if is_readable(data) else ""


def _holds(text: str, queries: Sequence[str]) -> bool:
    return any(query in text and re.search(rf"{re.escape(query)}(?!\w)", text) for query in queries)


def _without(match: Match, known: Known, enough: int) -> Match:
    enough = enough if match.supplied.path else ENOUGH_UNSOLVED
    old = {run.wanted + at for run in match.runs for at in known.covered(match.words(run), enough)}
    return match._replace(fresh=match.fresh - old)


def _queries(match: Match) -> Iterator[str]:
    """What a file would hold if it had the text, even with a line break in it.

    An ordinary word is everywhere, but seldom in quotes.
    """
    phrase = match.supplied.phrase
    if phrase.is_key:
        key = phrase.between(0, -1)
        yield from (f"{quote}{key}{quote}" for quote in "\"'") if ORDINARY.fullmatch(key) else [key]
        return
    most = SEARCHED_WORDS if match.supplied.path else ENOUGH_UNSOLVED
    for run in match.runs:
        size = min(run.length, most)
        for at in range(run.length - size + 1) if size > 2 or size == len(phrase.words) else ():
            text = phrase.between(run.supplied + at, run.supplied + at + size - 1)
            if "\n" not in text and not match.fresh.isdisjoint(run.places[at : at + size]):
                yield text
