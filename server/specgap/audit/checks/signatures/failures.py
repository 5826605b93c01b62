"""Types of exception, error and warning that the tests ask for and only the solution chooses."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import filterfalse, islice
from typing import NamedTuple

from specgap.audit.checks.check import Expectation
from specgap.audit.checks.signatures.changes import Changes
from specgap.audit.lines import WORD
from specgap.audit.scene import Use
from specgap.audit.told import Told
from specgap.audit.words import parts, stems
from specgap.languages.sketch import Node
from specgap.model import Confidence, Symbol, Wording
from specgap.trees.tree import Tree

FEWEST_FOR_A_HABIT = 3
"""How often a file must raise one type, and more often than all others together, for a solver to copy it."""
MOST_PRECEDENTS = 8
GENERIC = frozenset({"err", "error", "exception", "warning"})


class Failure(NamedTuple):
    """`subjects` are the callables that the test may be asking it of, the likeliest first.

    It `is_habit` if the base's code around the solution's mostly fails so. `kinds` are its new subtypes.
    """

    error: str
    use: Use
    module: str
    subjects: tuple[str, ...]
    is_habit: bool
    kinds: frozenset[str]


class _Raise(NamedTuple):
    path: str
    function: str
    owner: str
    is_private: bool


def gather(changes: Changes) -> Iterator[Failure]:
    scene, calling, sides = changes.scene, changes.calling, changes.sides
    words = {path: own for path, own in changes.test_words.items() if any(map(calling.expecting.search, own))}
    asked = {word for own in words.values() for word in own if calling.error_name.fullmatch(word)}
    asked -= calling.catch_alls
    raised: dict[str, list[_Raise]] = defaultdict(list)
    expected: dict[str, list[tuple[str, Node]]] = defaultdict(list)
    written = {
        path: changes.words(sides.after, path, scene.solution_lines(path)) & asked
        for path in scene.solution_sources
        if asked
    }
    asked = set[str]().union(*written.values())
    for path, own in words.items():
        for name in _names(changes, sides.before, path, own & asked, scene.test_lines(path)):
            if calling.is_expected(name):
                expected[name.text].append((path, name))
    for path, own in written.items():
        for name in _names(changes, sides.after, path, own & expected.keys(), scene.solution_lines(path)):
            if calling.is_raised(name):
                function = _function(name)
                if function and calling.is_dictated(name.text, function):
                    continue
                raised[name.text].append(_raise(changes, path, name))
    for error, places in raised.items():
        old = {each for path in changes.old_sources for each in _raises(changes, sides.before, path, error)}
        now = {each for path in scene.solution_sources for each in _raises(changes, sides.after, path, error)}
        new = [each for each in places if each not in old]
        if old - now or not (new := _without_precedent(changes, error, new)):
            continue
        is_habit = _is_habit(changes, error, new, old)
        kinds = frozenset(_subtypes(changes, error))
        module = scene.language.module_of(new[0].path)
        aim = _Aim(changes, new, old)
        old_tests = {path: _expecting(changes, path, error) for path in {path for path, _ in expected[error]}}
        for path, name in expected[error]:
            test = _function(name)
            if not (test and test.name in old_tests[path]) and (subjects := aim.subjects(name)):
                yield Failure(error, scene.use(path, name.span), module, subjects, is_habit, kinds)


def judge(failures: Sequence[Failure], told: Told) -> Iterator[Expectation]:
    new_names = {each.name for each in told.names}
    unstated = {each.error: each for each in failures if each.error not in new_names}
    unstated = {error: each for error, each in unstated.items() if not _is_stated(each, told)}
    by_subject: dict[str, list[Failure]] = defaultdict(list)
    for each in failures:
        if each.error in unstated:
            by_subject[next(filter(told.naming, each.subjects), each.subjects[0])].append(each)
    for subject, group in by_subject.items():
        unusual = [each for each in group if not (each.is_habit or _is_hinted(each.error, told))]
        confidence: Confidence = "likely" if unusual else "possible"
        group = unusual or group
        yield Expectation(_symbol(subject, group), confidence, tuple(each.use for each in group))


def _names(
    changes: Changes, tree: Tree, path: str, words: set[str], among: Sequence[int] | None = None
) -> Iterator[Node]:
    lines = changes.lines_with(tree, path, words)
    lines = lines if among is None else sorted(set(lines).intersection(among))
    return (
        node for node in changes.nodes_on(tree, path, lines) if node.form == "name" and node.text in words
    )


def _function(node: Node) -> Node | None:
    return next((each for each in node.around("function") if each.name), None)


def _raise(changes: Changes, path: str, name: Node) -> _Raise:
    function, owner = _function(name), next(name.around("type"), None)
    is_private = function is not None and changes.scene.language.is_private(function)
    return _Raise(path, function.name if function else "", owner.name if owner else "", is_private)


def _raises(changes: Changes, tree: Tree, path: str, error: str) -> Iterator[_Raise]:
    return (
        _raise(changes, path, name)
        for name in _names(changes, tree, path, {error})
        if changes.calling.is_raised(name)
    )


def _is_new(changes: Changes, place: _Raise) -> bool:
    return not changes.lines_with(changes.sides.before, place.path, {place.function})


def _without_precedent(changes: Changes, error: str, places: Sequence[_Raise]) -> list[_Raise]:
    """A new method fails as its namesakes do, in the types that it stands beside."""
    before, constructors = changes.sides.before, changes.calling.constructors
    methods = {
        each.function
        for each in places
        if each.owner and each.function not in constructors and _is_new(changes, each)
    }
    found = before.search(frozenset({error}), changes.scene.language.suffixes) if methods else ()
    spelled = [each.encode() for each in methods]
    paths = (path for path in found if any(each in (before.read(path) or b"") for each in spelled))
    products = islice(filterfalse(changes.scene.language.is_test, paths), MOST_PRECEDENTS)
    known = methods & {each.function for path in products for each in _raises(changes, before, path, error)}
    return [each for each in places if each.function not in known]


def _is_habit(changes: Changes, error: str, new: Sequence[_Raise], old: set[_Raise]) -> bool:
    before, calling = changes.sides.before, changes.calling
    for path in dict.fromkeys(each.path for each in new if any(own.path == each.path for own in old)):
        words = set(WORD.findall("\n".join(changes.scene.lines(before, path))))
        errors = {
            word
            for word in words
            if calling.error_name.fullmatch(word) and _is_warning(word) == _is_warning(error)
        }
        counts = Counter(
            name.text for name in _names(changes, before, path, errors) if calling.is_raised(name)
        )
        if counts[error] >= FEWEST_FOR_A_HABIT and 2 * counts[error] > counts.total():
            return True
    return False


def _subtypes(changes: Changes, error: str) -> Iterator[str]:
    for path in changes.scene.solution_sources:
        for name in _names(changes, changes.sides.after, path, {error}):
            holder = next(name.around("type", "block"), None)
            if holder and holder.form == "type":
                yield holder.name


class _Aim:
    """What a test asks for one type of failure from."""

    def __init__(self, changes: Changes, new: Sequence[_Raise], old: set[_Raise]) -> None:
        constructors = changes.calling.constructors
        self._new, self._old = (
            {each.owner if each.function in constructors else each.function for each in own} - {""}
            for own in (new, old)
        )
        self._used_in = cache(self._names_in)
        # A line that named a new helper would dictate it.
        helpers = {each.function for each in new if each.is_private and _is_new(changes, each)}
        self._public = sorted(self._new - helpers)

    def subjects(self, name: Node) -> tuple[str, ...]:
        """Empty if the test calls a function that failed so in the base, and none that does only now."""
        statement = next(
            (each for each in name.around() if each.parent and each.parent.form == "block"), name
        )
        for scope in (statement, next(name.around("function"), statement)):
            raisers, _ = self._used_in(scope)
            if direct := [each for each in raisers if each in self._new]:
                return (direct[0],)
            if raisers:
                return ()
        asking = {each.name for each in name.around("call")}
        called = (each for each in self._used_in(statement)[1] if each not in asking)
        return (*self._public, *called, *sorted(self._new))

    def _names_in(self, scope: Node) -> tuple[list[str], list[str]]:
        """The functions that raise it, and all that is called."""
        names = dict.fromkeys(each.text for each in scope.walk("name"))
        called = dict.fromkeys(each.name for each in scope.walk("call") if each.name)
        return [each for each in names if each in self._new or each in self._old], list(called)


def _expecting(changes: Changes, path: str, error: str) -> set[str]:
    """The tests in the base's copy of a file that ask for this type."""
    names = filter(changes.calling.is_expected, _names(changes, changes.sides.base, path, {error}))
    return {test.name for test in map(_function, names) if test}


def _is_stated(failure: Failure, told: Told) -> bool:
    spelled = r"[ _-]?".join(map(re.escape, parts(failure.error)))
    if told.find(re.compile(rf"(?i)(?<![a-z]){spelled}s?(?![a-z])")):
        return True
    calling = told.language.calling()
    named = set(calling.error_name.findall(told.prose))
    return any(each in failure.kinds or calling.is_kind_of(each, failure.error) for each in named)


def _is_hinted(error: str, told: Told) -> bool:
    """Whether the text has the words of its name: "not found" for `ErrNotFound`."""
    own = [part for part in parts(error) if part not in GENERIC]
    if _is_warning(error) and re.search(r"Deprecat|RemovedIn", error):
        return "deprecat" in told.prose.lower()
    return len(own) > 1 and stems(" ".join(own)) <= told.stems


def _is_warning(error: str) -> bool:
    return error.endswith("Warning")


def _symbol(subject: str, failures: Sequence[Failure]) -> Symbol:
    errors = list(dict.fromkeys(each.error for each in failures))
    shown = " and ".join(f"`{each}`" for each in errors)
    ways = (f"{'warns' if _is_warning(each) else 'fails'} with `{each}`" for each in errors)
    wording = Wording(
        "implement",
        "callable",
        f"the {shown} of `{subject}`",
        f"Tests expect {shown} from `{subject}`, which the task never says",
        f"Only the solution chooses {shown} there, and the tests accept no other type.",
        f" so that it {' or '.join(ways)} where that is called for",
        "Or let the test accept any type that would be right.",
    )
    return Symbol(subject, "signature", failures[0].module, "", wording=wording)
