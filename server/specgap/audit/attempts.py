"""Which of a task's needs one attempt meets."""

from collections.abc import Sequence
from typing import Any, Literal

from specgap.audit.demands import Demand
from specgap.audit.lines import WORD
from specgap.audit.needs import Hit
from specgap.languages import language_of
from specgap.languages.protocol import CannotTell, Found, Language, Missing, Program, Reference
from specgap.languages.sketch import sketch
from specgap.model import Place, Symbol
from specgap.tasks.split import split_change
from specgap.tasks.task import Code
from specgap.trees.held import HeldFile
from specgap.trees.overlay import Change, Overlay
from specgap.trees.patch import apply_patch
from specgap.trees.tree import Tree, decode

Outcome = Literal["has", "lacks", "unchecked"]


class Programs:
    """The task's own two sides, which all its attempts share."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.before = _Opened(code.before)
        self.solved = _Opened(code.after, is_solved=True)


class Candidate:
    """An attempt's product code under the task's tests. A patch that does not apply raises an error."""

    def __init__(self, task: Programs, patch: str, place: Place) -> None:
        self.task = task
        change, problems = apply_patch(patch, task.code.base, place)
        if problems:
            raise problems[0]
        self.change = _product(change, task.code)
        self.tree = Overlay(task.code.before, self.change)
        self.texts = {
            path: decode(without_inline_tests(self.tree, path).read(path) or b"") for path in self.change
        }
        self._words = {word for pair in self.texts.items() for word in WORD.findall(" ".join(pair))}
        self.program = _Opened(self.tree)
        self._as_solution = _Opened(self.tree, is_solved=True)

    def outcome(self, demand: Demand) -> tuple[Outcome, list[Hit]]:
        """With the uses that the attempt leaves unmet."""
        symbol = demand.symbol
        if symbol.wording:
            outcome = self._text(symbol) if symbol.kind in ("literal", "file") else "unchecked"
            return outcome, list(demand.hits) if outcome == "lacks" else []
        outcomes = [(self._use(demand.language, hit), hit) for hit in demand.hits]
        if unmet := [hit for outcome, hit in outcomes if outcome == "lacks"]:
            return "lacks", unmet
        return "has" if any(outcome == "has" for outcome, _ in outcomes) else "unchecked", []

    def _use(self, language: Language[Any], hit: Hit) -> Outcome:
        program = self.program[language]
        reference = _reference(program.references(hit.path), hit)
        if reference is None:
            return "unchecked"
        answer = program.resolve(hit.path, reference)
        if not isinstance(answer, CannotTell):
            return "lacks" if isinstance(answer, Missing) else "has"
        if answer.damaged:
            return "unchecked"
        solved = self.task.solved[language]
        twin = _reference(solved.references(hit.path), hit)
        found = solved.resolve(hit.path, twin) if twin else None
        if not self._words.issuperset(WORD.findall(reference.name)) or (
            isinstance(found, Found) and program.unmet(found)
        ):
            return "lacks"
        own = self._as_solution[language].resolve(hit.path, reference)
        is_supplied = isinstance(own, Found) and own.symbol and self.task.before[language].unmet(own)
        return "has" if is_supplied else "unchecked"

    def _text(self, symbol: Symbol) -> Outcome:
        """A string whose words are all there may be put together when the code runs."""
        for path, text in self.texts.items():
            language = language_of(path)
            strings = sketch(language.dialect(path), text.encode()).walk("string") if language else ()
            if any(symbol.name in string.value for string in strings):
                return "has"
        texts = "\n".join((*self.texts, *self.texts.values()))
        return "unchecked" if all(word in texts for word in WORD.findall(symbol.name)) else "lacks"


class _Opened(dict[Language[Any], Program[Any]]):
    """One tree as each language sees it, opened when first asked for."""

    def __init__(self, tree: Tree, is_solved: bool = False) -> None:
        self._tree = tree
        self._is_solved = is_solved

    def __missing__(self, language: Language[Any]) -> Program[Any]:
        return self.setdefault(language, language.open(self._tree, self._is_solved))


def without_own_tests(change: Change, code: Code) -> Change:
    """Another solution's change, less the test files that neither the task's tests nor its reference has."""
    own_tests, _ = split_change(change, ())
    shared = {*code.tests, *(code.solution or ())}
    return {path: tree for path, tree in change.items() if path in shared or path not in own_tests}


def _product(change: Change, code: Code) -> Change:
    """What the attempt changes apart from tests. A file with inline tests gets the task's."""
    product: dict[str, Tree | None] = {}
    for path, tree in without_own_tests(change, code).items():
        language, hidden = language_of(path), code.tests.get(path)
        if path not in code.tests:
            product[path] = tree
        elif language and tree and hidden and not language.is_test(path):
            tests = hidden.read(path) or b""
            if grafted := language.with_tests(tree.read(path) or b"", tests):
                product[path] = HeldFile(grafted)
            elif path in code.mixed or language.with_tests(b"", tests):
                product[path] = tree
    return product


def without_inline_tests(tree: Tree, path: str) -> Tree:
    """That file alone. The tests have every word that they need, and must not be taken to supply it."""
    data, language = bytearray(tree.read(path) or b""), language_of(path)
    for test in language.renamer(tree).inline_tests(path) if data and language else ():
        data[test.start : test.stop] = b" " * len(test)
    return HeldFile(bytes(data))


def _reference(references: Sequence[Reference], hit: Hit) -> Reference | None:
    """The one at the hit's place. An attempt that has the same inline tests may have them elsewhere."""
    named = [each for each in references if each.name in (hit.symbol.word, *hit.symbol.holds)]
    placed = (each for each in (*named, *references) if each.span == hit.span)
    return (
        next(placed, None)
        if hit.symbol.kind == "module"
        else min(named, key=lambda each: each.span != hit.span, default=None)
    )
