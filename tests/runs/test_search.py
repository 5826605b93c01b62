"""The search for a Python counterexample, and the judging of candidate solutions."""

import json
import random
from dataclasses import replace
from pathlib import Path
from textwrap import dedent
from types import ModuleType

import pytest

from specgap.audit.auditor import Auditor
from specgap.languages import language_of
from specgap.obligations.candidates import attempts, false_confidence
from specgap.obligations.candidates.stored import stored_in
from specgap.obligations.model import Attempt, Card, Counterexample, Mutant, Obligation
from specgap.obligations.proving import confirm
from specgap.obligations.witnesses.hunt import Budget, Draft, Hunt
from specgap.obligations.witnesses.search import find, searcher
from specgap.obligations.witnesses.search.inside import main
from specgap.obligations.witnesses.search.inside.clues import Clues, Constants
from specgap.obligations.witnesses.search.inside.domain import Domain
from specgap.obligations.witnesses.search.inside.values import Dice, Values
from specgap.obligations.witnesses.search.writing import drafted
from specgap.runs.bench import Bench, site_for
from specgap.runs.options import Options
from specgap.runs.sandbox import Unconfined
from specgap.tasks.folder import FolderTask
from specgap.trees.files import Files
from support import write

SHOP = dedent("""\
    from pathlib import Path

    _prices, _totals = {}, {}

    def set_price(name, cents):
        _prices[name] = cents
        _totals.clear()

    def total(name):
        return _totals.setdefault(name, _prices.get(name, 0))

    def share(cents, people):
        if people == 0:
            raise ValueError("nobody to pay")
        return cents // people

    def voucher(code):
        if 3 * code + 7 == 1000000:
            raise LookupError("reserved code")
        return code

    def receipt(folder, name):
        path = (folder / name).resolve()
        if not path.is_relative_to(folder):
            raise PermissionError(name)
        return path.read_text()

    class Cart:
        def __init__(self, items):
            self._items = list(items)

        def dearest(self):
            return max(self._items, default=0)

    class _Till:
        def __call__(self): ...

    till = _Till()
    """)
TASK = {
    "task.md": "Add `set_price`, `total`, `share`, `voucher`, `receipt`, `till` and `Cart` with `dearest` to `shop.py`.\n",
    "base/README": "",
    "solution/shop.py": SHOP,
    "tests/test_shop.py": """\
        import pytest

        import shop


        def test_shop(tmp_path):
            shop.set_price("tea", 3)
            assert shop.total("tea") == 3
            assert shop.share(6, 2) == 3
            assert shop.voucher(4) == 4
            assert shop.Cart([1, 2]).dearest() == 2
            (tmp_path / "a.txt").write_text("paid")
            assert shop.receipt(tmp_path, "a.txt") == "paid"
        """,
}


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    auditor = Auditor(FolderTask(write(tmp_path_factory.mktemp("shop"), TASK)))
    report = auditor.run()
    return auditor.source, auditor.code, auditor.source.brief(Files()), report


@pytest.fixture(scope="module")
def benches():
    return []


@pytest.fixture
def hunt(needs, task, benches):
    """The hunt for a mutant with one replacement. The reference's own runs are shared."""
    needs()
    source, code, brief, report = task
    language = language_of("shop.py")
    with site_for(code, brief, Options(), report.home) as site:
        benches.append(Bench(site, code, brief, language))
        benches[-1].baseline = benches[0].baseline

        def make(kind, old, new, seconds=120):
            mutant = Mutant("edit", "", {"shop.py": changed(old, new).encode()})
            obligation = Obligation("rule", "", "text", kind)
            return Hunt(
                site, benches[-1], code, brief, language, obligation, mutant, Budget(seconds=seconds), source
            )

        yield make


def changed(old, new):
    assert old in SHOP
    return SHOP.replace(old, new)


def confirmed(hunt):
    *evidence, draft = find(hunt)
    assert isinstance(draft, Draft), evidence
    found = confirm(hunt, draft)
    assert isinstance(found, Counterexample), found
    return found.source


def test_a_stale_answer_takes_a_sequence_that_tells_after_the_other_tests_too(hunt):
    source = confirmed(hunt("invalidation", "    _totals.clear()\n", ""))
    assert source.index("shop.total(") < source.rindex("shop.set_price(") < source.rindex("shop.total(")

    def after_the_tests(code):
        shop = ModuleType("shop")
        exec(code, vars(shop))
        exec(f"{source}\nshop.set_price('tea', 3)\nshop.total('tea')\ntest_rule()", {"shop": shop})

    after_the_tests(SHOP)
    with pytest.raises(AssertionError):
        after_the_tests(changed("    _totals.clear()\n", ""))


def test_a_shared_list_is_seen_through_a_public_method(hunt):
    source = confirmed(hunt("copy", "list(items)", "items"))
    assert "items.clear()" in source and "cart.dearest()" in source and "_items" not in source


def test_a_link_leads_out_of_the_folder_and_an_unstated_error_is_not_named(hunt):
    source = confirmed(
        hunt(
            "normalisation", "(folder / name).resolve()", "Path(__import__('os').path.abspath(folder / name))"
        )
    )
    assert ".symlink_to(" in source and "pytest.raises(Exception)" in source


def test_crosshair_solves_a_guard_that_no_example_meets(hunt, monkeypatch):
    kept = tuple(path for path in searcher.extras() if "hypothesis" not in path.name)
    monkeypatch.setattr(searcher, "extras", lambda: kept)
    *evidence, draft = find(hunt("refusal", "3 * code + 7 == 1000000", "False", seconds=20))
    assert "shop.voucher(333331)" in draft.source and draft.layer == "crosshair"
    assert evidence[-2].outcome == "no difference"


def test_a_crash_in_place_of_a_refusal_is_no_witness(hunt):
    found = list(find(hunt("refusal", "people == 0", "False", seconds=1)))
    assert found[0].outcome == "no difference"
    assert not any(isinstance(each, Draft) for each in found)


def test_nothing_is_called_without_a_sandbox(hunt):
    confined = hunt("copy", "list(items)", "items")
    (evidence,) = find(replace(confined, site=replace(confined.site, sandbox=Unconfined())))
    assert evidence.outcome.startswith("not run")


def test_candidates_that_pass_are_compared_with_the_reference(hunt, task, tmp_path, monkeypatch):
    monkeypatch.setattr(searcher, "GENERATED", 80)
    solutions = {
        "a/1": changed("cents // people", "divmod(cents, people)[0]"),
        "a/2": changed("cents // people", "cents - people - 1"),
        "a/3": changed("cents // people", "0"),
        "b/1": changed("cents // people", "cents - people - 1"),
        "b/2": changed("list(items)", "items"),
    }
    write(
        tmp_path,
        {f"{name}/shop.py": text for name, text in solutions.items()}
        | {"b/3.patch": "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"},
    )
    own = hunt("result", "", "", seconds=0)
    found = attempts(
        own.site, own.bench, own.code, own.brief, own.language, Card(task[3]), tmp_path, own.budget
    )
    assert [(each.model, each.seed, each.passes, bool(each.broken)) for each in found] == [
        ("a", "1", True, False),
        ("a", "2", True, True),
        ("a", "3", False, False),
        ("b", "1", True, True),
        ("b", "2", True, False),
        ("b", "3", None, False),
    ]
    assert "assert shop.share(" in found[1].broken[0][1].source


def test_candidates_may_be_flat_below_the_task_or_predictions(task, tmp_path):
    patch = "--- /dev/null\n+++ b/shop.py\n@@ -0,0 +1 @@\n+x = 1\n"
    rows = [{"instance_id": own, "model_name_or_path": "m", "model_patch": patch} for own in ("o/t", "other")]
    write(
        tmp_path,
        {
            "o__t/one.patch": patch,
            "o__t/two/shop.py": "x = 1\n",
            "o__t/run.jsonl": "\n".join(map(json.dumps, rows)),
            "other/three.patch": patch,
        },
    )
    found = [(each.model, dict(each.edits)) for each in stored_in(tmp_path, "o/t", task[1])]
    assert found == [(model, {"shop.py": b"x = 1\n"}) for model in ("one", "m", "two")]


def test_false_confidence_is_a_share_of_those_that_pass(task):
    breach = (("rule", Counterexample("t", "", {}, "", "generated")),)
    marks = [("a", "10", True, breach), ("a", "2", True, ()), ("b", "2", False, ()), ("b", "10", None, ())]
    rows = false_confidence([Card(task[3], attempts=tuple(Attempt(Path(), *mark) for mark in marks))])
    assert rows == [
        ("all", "", 4, 1, (1, 2)),
        ("model", "a", 2, 0, (1, 2)),
        ("model", "b", 2, 1, (0, 0)),
        ("seed", "2", 2, 0, (0, 1)),
        ("seed", "10", 2, 1, (1, 1)),
    ]


def test_a_unittest_file_gets_a_class_above_its_main_guard(tmp_path):
    tests = b"import unittest\r\nimport shop\r\n\r\nclass T(unittest.TestCase):\r\n    pass\r\n\r\nif __name__ == '__main__':\r\n    unittest.main()\r\n"
    auditor = Auditor(FolderTask(write(tmp_path, TASK | {"tests/test_shop.py": tests})))
    auditor.run()
    lines = [
        ("items__0_", "[1]", None),
        ("cart__0", "shop.Cart(items__0_)", None),
        ("result__1", "cart__0.pay()", ("shop", "Broke")),
    ]
    witness = searcher.Witness(
        "hypothesis", "state", "test_shop.py", [], [], lines, ("cart__0.size", "==", "1"), [], None
    )
    draft = drafted(witness, auditor.code, "keeps-size")
    assert draft.source == dedent("""\
        class TestKeepsSize(unittest.TestCase):
            def test_keeps_size(self):
                from shop import Broke

                cart = shop.Cart([1])
                with self.assertRaises(Broke):
                    cart.pay()
                self.assertEqual(cart.size, 1)
        """)
    assert draft.edits["test_shop.py"] == tests.replace(
        b"if __name__", f"\n{draft.source}\n\nif __name__".replace("\n", "\r\n").encode()
    )


@pytest.mark.parametrize(
    ("text", "samples", "holds"),
    [
        ("", [3, 7], lambda number: 1 <= number <= 20),
        ("a non-empty list of positive integers", [[4, 2], [9]], lambda items: min(items) > 0),
        ("given a sorted list", [[1, 5], [2, 3, 8]], lambda items: items == sorted(items)),
        ("", ["1/5", "10/3"], lambda text: all(map(str.isdigit, text.split("/"))) and text.count("/") == 1),
        ("", ["(()) ()", "()"], lambda text: text.count("(") == text.count(")")),
        ("", [[[1, 2], [3, 4]], [[5], [6]]], lambda rows: len(set(map(len, rows))) <= 1),
    ],
)
def test_new_values_keep_to_the_samples_and_the_text(text, samples, holds):
    values = Values(Dice(random.Random(0).randint), Domain(Clues(text, {}, [], {})), Constants())
    drawn = [values.tame(samples) for _ in range(200)]
    assert all(map(holds, drawn))
    assert len(set(map(repr, drawn))) > 10


def test_a_tasks_own_old_hypothesis_is_passed_over(monkeypatch):
    assert main._absence("hypothesis", True) == ""
    monkeypatch.setattr("hypothesis.__version_info__", (4, 57, 1))
    assert "older" in main._absence("hypothesis", True)
