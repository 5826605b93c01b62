"""How runners and benchmarks spell a test's id.

Every spelling comes down to a file, which may be left out, and the words of the titles. A title that is
computed has a `HOLE`, and is matched by the words before its first hole and after its last.
"""

import re
from collections.abc import Iterator, Sequence

from specgap.languages.protocol import Test, TestId
from specgap.languages.typescript.paths import is_test, stem
from specgap.trees.limits import MAX_DEPTH

HOLE = "\0"

_FILE = re.compile(r"([^\s|:]+\.[cm]?[jt]sx?)(?::\d+){0,2}(?:$|\s*(?:::|[:|>\u203a])\s*|\s+)")
_INNER_FILE = re.compile(r"\s(?=\S+\.[cm]?[jt]sx?::)")
_PREFIX = re.compile(r"^(?:\[[^\]]*\]|\|[^|]*\|)[\s>\u203a]*(?=\S+\.[cm]?[jt]sx?\b)")
_SEPARATOR = re.compile(r"::|(?<!\S)[|>\u203a](?!\S)")
_WHOLE_FILE = re.compile(r"|test suite|.*\(\d+ assertions\)")
_OTHER_LANGUAGE = re.compile(r"\S+\.(?:py|rs|go|java)\b")
_EXPORTED = re.compile(r"[\w$]+\.(test[A-Z\d_]\w*)")
_ENDINGS = (8, 4, 2, 1, 0)
_LONGEST_START = 100
"""How many of the words before a hole are compared."""
_UNSEEN = "?"


def make_test(path: str, titles: Sequence[str]) -> Test:
    spellings = dict.fromkeys((_pattern(" ".join(titles)), _pattern(titles[-1])))
    keys = [f"{file}|{title}" for file in (*_spellings_of(path), "") for title in spellings]
    name = " > ".join(titles).replace(HOLE, "…")
    return Test(path, name, (*keys, *_spellings_of(path)))


def unseen_tests(path: str, titles: Sequence[str]) -> Test:
    """Stands for the tests that the file has some other code declare. Their ids may end in these titles."""
    files = _spellings_of(path)
    endings = dict.fromkeys(f"|{_pattern(each)}" for title in titles for each in (title, f"{HOLE} {title}"))
    return Test(path, path, (*files, *(f"{file}|{_UNSEEN}" for file in files), *endings), declared=False)


def type_check(path: str) -> Test:
    """Stands for the compiler's check of a file, which no scored id names."""
    return Test(path, f"{path} (type check)", (), declared=False)


def read_id(scored: str) -> TestId:
    scored = _PREFIX.sub("", _innermost(scored.strip()))
    if _OTHER_LANGUAGE.match(scored):
        return TestId(())
    if exported := _EXPORTED.fullmatch(scored):
        return TestId((f"|{scored}", f"|{exported[1]}"), scored, exported[1])
    file = _FILE.match(scored)
    words = _words(scored[file.end() :] if file else scored)
    title = " ".join(words)
    word = max(re.findall(r"[A-Za-z_]\w*", " ".join(words[-4:])), key=len, default=None)
    if file is None:
        return TestId(tuple(_keys("", words)), title, word if len(words) > 1 else None)
    path = file[1].removeprefix("./")
    files = _spellings_of(path.lstrip("/"))[1:] if path.startswith("/") else [stem(path)]
    if not title:
        return TestId(tuple(files))
    keys = [key for each in files for key in _keys(each, words)]
    rest = files if _WHOLE_FILE.fullmatch(title) else [f"{each}|{_UNSEEN}" for each in files]
    # Deno names the file that calls `Deno.test`, which may be a wrapper that all tests share.
    rest += _keys("", words) if scored.startswith("./") and not is_test(path) else ()
    return TestId((*keys, *rest, f"|{' '.join(_words(scored))}"), title, word)


def _innermost(scored: str) -> str:
    """The id within the last file that it names. Some set-ups put the file's name before every suite's."""
    *outer, last = _INNER_FILE.split(scored)
    file = f"{last.partition('::')[0]}::"
    own = [piece.removeprefix(file) for piece in outer if piece.startswith(file)]
    return file + " ".join([*own, last.removeprefix(file)]) if own else last


def _spellings_of(path: str) -> list[str]:
    """A runner may start in any folder, and may run the `.js` that a `.ts` file is compiled to."""
    segments = stem(path).split("/")
    return [f"/{stem(path)}", *("/".join(segments[start:]) for start in range(len(segments))[:MAX_DEPTH])]


def _words(title: str) -> list[str]:
    return _SEPARATOR.sub(" ", title).split()


def _pattern(title: str) -> str:
    words = _words(title)
    holes = [at for at, word in enumerate(words) if HOLE in word]
    if not holes:
        return " ".join(words)
    ending = next(length for length in _ENDINGS if length < len(words) - holes[-1])
    return _with_hole(words, min(holes[0], _LONGEST_START), ending)


def _with_hole(words: Sequence[str], start: int, ending: int) -> str:
    return " ".join((*words[:start], HOLE, *words[len(words) - ending :]))


def _keys(file: str, words: Sequence[str]) -> Iterator[str]:
    """The title itself, then each pattern that it fits, the closest first."""
    yield f"{file}|{' '.join(words)}"
    for kept in range(min(len(words) - 1, _LONGEST_START + _ENDINGS[0]), -1 if file else 0, -1):
        yield from (f"{file}|{_with_hole(words, kept - end, end)}" for end in _ENDINGS if end <= kept)
