"""Verdicts on obligations, from real runs. The searches for counterexamples have their own tests."""

from dataclasses import replace

import pytest

from specgap.audit.auditor import Auditor
from specgap.model import Place, SpecgapError
from specgap.obligations import assure as assuring
from specgap.obligations import trials
from specgap.obligations.model import Obligation
from specgap.obligations.preflight import Preflight
from specgap.obligations.witnesses import author, protected
from specgap.obligations.witnesses.hunt import Budget
from specgap.runs.bench import Bench
from specgap.runs.options import Options
from specgap.runs.process import LimitReached
from specgap.runs.runners.runner import Results
from specgap.tasks.discovery import discover
from specgap.tasks.task import Recorded
from specgap.trees.files import Files
from support import write

REFUSAL = "`take` must raise `ValueError` when the amount is negative."
SOLUTION = """\
def take(total, amount):
    if amount < 0:
        raise ValueError("the amount is below zero")
    return total - amount
"""
HAPPY = "import pytest\nfrom till import take\n\n\ndef test_take():\n    assert take(5, 2) == 3\n"
REFUSING = "\n\ndef test_negative():\n    with pytest.raises(ValueError{}):\n        take(5, -1)\n"
TASK = {
    "task.md": f"Implement `take(total, amount)` in `till.py`. {REFUSAL}\n",
    "base/till.py": "def take(total, amount):\n    raise NotImplementedError\n",
    "solution/till.py": SOLUTION,
    "tests/test_till.py": HAPPY,
}


@pytest.fixture
def assured(tmp_path, needs, monkeypatch):
    monkeypatch.setattr(assuring, "FINDERS", (author.find, protected.find))

    def run(files, kind="refusal", *programs):
        needs(*programs)
        (source,) = discover([write(tmp_path, files)])
        auditor = Auditor(source)
        card = Preflight(auditor).run(auditor.run())
        (chosen,) = [each for each in card.obligations if each.kind == kind and each.origin != "catalogue"]
        card = assuring.assure(auditor, card, Options(), Budget(mutants=1), lambda each: each == chosen)
        return replace(card, obligations=tuple(each for each in card.obligations if each.id == chosen.id))

    return run


def recorded(**keys):
    lines = (f'{key} = "{value}"\n' for key, value in {"text": REFUSAL, **keys}.items())
    return {"specgap.toml": "[task]\n\n[[obligation]]\n" + "".join(lines)}


def test_a_killed_mutant_shows_an_obligation_enforced_and_an_unbuilt_one_shows_nothing(assured):
    more = {"tests/test_till.py": HAPPY + REFUSING.format(""), "mine/till.py": "def take(:\n"}
    card = assured(TASK | more | recorded(mutant="mine"))
    verdict = card.obligations[0].verdict
    assert verdict.status == "enforced"
    assert [(each.outcome, each.killed_by) for each in verdict.mutants] == [
        ("unbuilt", ()),
        ("killed", ("test_till.py::test_negative",)),
    ]
    assert [(control.name, control.holds) for control in card.controls] == [
        ("reference", True),
        ("broken", True),
    ]


def test_a_survivor_with_the_authors_check_is_unenforced(assured):
    card = assured(TASK | {"mine/test_till.py": HAPPY + REFUSING.format("")} | recorded(check="mine"))
    (obligation,) = card.obligations
    verdict = obligation.verdict
    assert (verdict.status, verdict.counterexample.test) == ("unenforced", "test_till.py::test_negative")
    assert verdict.counterexample.source == REFUSING.format("")
    assert [finding.severity for own, finding in card.findings if own == obligation.id] == ["warning"]


@pytest.mark.parametrize(
    ("check", "why"),
    [
        (REFUSING.format(', match="the amount is below zero"'), "which the task never states"),
        ("\n\ndef test_more():\n    assert take(5, 1) == 4\n", "does not fail on the mutant"),
    ],
    ids=["opens a gap", "tells nothing"],
)
def test_a_survivor_with_no_fair_counterexample_is_unchecked(assured, check, why):
    verdict = (
        assured(TASK | {"mine/test_till.py": HAPPY + check} | recorded(check="mine")).obligations[0].verdict
    )
    assert (verdict.status, verdict.survivor.outcome, verdict.counterexample) == (
        "unchecked",
        "survived",
        None,
    )
    assert why in verdict.evidence[-1].outcome


NEW_TEST = "--- a/test_till.py\n+++ b/test_till.py\n@@ -6 +6,2 @@\n-gone\n+{}\n+\n"


@pytest.mark.parametrize(
    ("role", "files", "why"),
    [
        ("mutant", {}, "there is no such patch or folder"),
        ("check", {}, "there is no such patch or folder"),
        ("check", {"mine": ""}, "the check is empty"),
        ("check", {"mine": NEW_TEST.format("assert 0")}, "the check cannot be laid over the solved code"),
        ("mutant", {"mine": "--- /dev/null\n+++ b/../x\n@@ -0,0 +1 @@\n+x\n"}, "not inside the repository"),
        ("mutant", {"mine/till.py": SOLUTION}, "the mutant changes nothing"),
        ("mutant", {"mine/test_till.py": "assert 0\n"}, "must leave the tests alone"),
        ("check", {"mine/till.py": "take = max\n"}, "must leave the code alone"),
    ],
)
def test_an_authors_file_that_cannot_serve_is_refused_before_any_run(assured, monkeypatch, role, files, why):
    monkeypatch.delattr(assuring, "site_for")
    with pytest.raises(SpecgapError, match=why) as raised:
        assured(TASK | files | recorded(**{role: "mine"}))
    assert raised.value.place.file.name == "mine"


INLINE = (
    "pub fn take() -> i32 {{ {} }}\n\n#[cfg(test)]\nmod tests {{\n    #[test]\n    fn takes() {{ {} }}\n}}\n"
)


def test_in_a_file_with_inline_tests_a_mutant_has_the_code_and_a_check_the_tests(tmp_path):
    files = PROTECTED["cargo"] | {
        "task.md": "Add `take`.\n",
        "solution/src/lib.rs": INLINE.format(1, "super::take();"),
        "code/src/lib.rs": INLINE.format(2, "super::take();"),
        "test/src/lib.rs": INLINE.format(1, "assert_eq!(super::take(), 1);"),
    }
    (source,) = discover([write(tmp_path, files)])
    code = source.code(Files(), None)

    def given(**keys):
        return Obligation("", "", "author", "result", recorded=Recorded("", Place(tmp_path), **keys))

    assert author.authors_mutant(code, given(mutant=tmp_path / "code"))
    assert author.authors_check(code, given(check=tmp_path / "test"))
    with pytest.raises(SpecgapError, match="leave the tests alone"):
        author.authors_mutant(code, given(mutant=tmp_path / "test"))
    with pytest.raises(SpecgapError, match="leave the code alone"):
        author.authors_check(code, given(check=tmp_path / "code"))


PASSES, FAILS = (Results({"test_till.py::test_take": outcome}) for outcome in ("passed", "failed"))
LATE = LimitReached("too slow")


@pytest.mark.parametrize(
    ("runs", "fate", "status"),
    [
        ([(FAILS, 1), (FAILS, 1)], "killed", "enforced"),
        ([(FAILS, 1), (PASSES, 1)], "survived", "unchecked"),
        ([(LATE, 11), (PASSES, 1)] * 2, "killed", "enforced"),
        ([(LATE, 11), (PASSES, 20), (PASSES, 20)], "survived", "unchecked"),
        ([(Results(), 1), (Results(), 1)], "not-run", "unchecked"),
    ],
    ids=["fails twice", "flaky test", "endless loop", "busy machine", "tests stop working"],
)
def test_only_the_mutants_own_doing_kills_it(assured, monkeypatch, runs, fate, status):
    """Each run is its results and its seconds. The controls come first."""
    left, clock = [(PASSES, 1), (PASSES, 1), (FAILS, 1), *runs], [0]

    def test(*_):
        results, seconds = left.pop(0) if left else runs[-1]
        clock[0] += seconds
        if results is LATE:
            raise LATE
        return results

    monkeypatch.setattr(Bench, "test", test)
    monkeypatch.setattr(Bench, "fault", lambda *_: None)
    monkeypatch.setattr(trials, "monotonic", lambda: clock[0])
    # Neither a script among the tests' data nor a check that the tests have taken in is in the way.
    more = {"tests/pages/menu.js": "open();\n", "mine": NEW_TEST.format("def test_take():")}
    verdict = assured(TASK | more | recorded(check="mine")).obligations[0].verdict
    assert (verdict.mutants[0].outcome, verdict.status, left) == (fate, status, [])


def test_a_function_that_gives_nothing_says_nothing_of_a_sentence_on_its_result(assured):
    text = "`take(total, amount)` in `till.py` must return the total less the amount.\n"
    verdict = assured(TASK | {"task.md": text}, "result").obligations[0].verdict
    assert [(each.operator, each.outcome) for each in verdict.mutants] == [("constant-result", "killed")]
    assert verdict.status == "unchecked"


def test_a_ban_gets_no_mutant_of_a_whole_function(assured):
    text = "`take(total, amount)` in `till.py` must never return a float.\n"
    (obligation,) = assured(TASK | {"task.md": text}, "result").obligations
    assert [each.kind for each in obligation.safeguards] == ["result"]
    assert (obligation.verdict.status, obligation.verdict.mutants) == ("unchecked", ())
    assert obligation.verdict.reason.startswith("no mutant that breaks it could be made")


def test_tests_that_a_broken_solution_passes_fail_the_control(assured):
    card = assured(
        TASK | {"tests/test_till.py": "import till\n\n\ndef test_there():\n    assert till.take\n"}
    )
    assert [control.holds for control in card.controls] == [True, False]


def test_nothing_is_shown_if_the_reference_fails(assured):
    card = assured(TASK | {"tests/test_till.py": HAPPY.replace("== 3", "== 4")})
    assert (card.obligations[0].verdict.status, card.controls[0].holds) == ("unchecked", False)


PROTECTED = {
    "python": TASK,
    "go": {
        "base/go.mod": "module example.com/till\n\ngo 1.21\n",
        "solution/till/till.go": "package till\n\nfunc Take(a, b int) int { return a - b }\n",
        "tests/till/till_test.go": 'package till\n\nimport "testing"\n\nfunc TestTake(t *testing.T) {\n\tif Take(5, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n',
    },
    "cargo": {
        "base/Cargo.toml": '[package]\nname = "till"\nversion = "0.1.0"\nedition = "2021"\n',
        "base/src/lib.rs": "",
        "solution/src/lib.rs": "pub fn take(a: i32, b: i32) -> i32 {\n    a - b\n}\n",
        "tests/tests/till.rs": "#[test]\nfn takes() {\n    assert_eq!(till::take(5, 2), 3);\n}\n",
    },
}


@pytest.mark.parametrize("program", PROTECTED)
def test_a_protected_file_gets_a_checksum(assured, program):
    more = {
        "task.md": "Add `take`, or `Take`. Do not modify `data/rates.js`.\n",
        "base/data/rates.js": "a = 1\n",
    }
    card = assured(PROTECTED[program] | more, "protection", *{program} - {"python"})
    verdict = card.obligations[0].verdict
    assert (verdict.status, list(verdict.survivor.edits)) == ("unenforced", ["data/rates.js"])
    assert verdict.counterexample.layer == "checksum"
