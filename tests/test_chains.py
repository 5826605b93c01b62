"""Tasks that come after others."""

import pytest

import specgap
from support import GO_TASK, PYTHON_TASK, audit, gaps, part, rules, run, run_json, write

SOLVED = {
    f"base/{path}": text
    for side in ("base", "solution", "tests")
    for path, text in part(GO_TASK, side).items()
}


def later(after, package="pool", text="More.", scored=""):
    """A task on the first one's solved code, with one new test."""
    test = f'package {package}\n\nimport "testing"\n\nfunc TestMore(t *testing.T) {{}}\n'
    manifest = f"[task]\nafter = {[f'../{name}' for name in after]}\n{scored}"
    return SOLVED | {"task.md": text, "specgap.toml": manifest, f"tests/{package}/more_test.go": test}


def chain(folder, **tasks):
    for name, files in tasks.items():
        write(folder / name, files)
    return {task["id"]: task for task in specgap.check(folder)["tasks"]}


FIRST = GO_TASK | {"task.md": "Add `Drain`."}


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_gap_is_reported_at_its_origin_with_its_reach(tmp_path, jobs):
    chain(
        tmp_path,
        m1=FIRST,
        m2=later(["m1"], package="other"),
        m3=later(["m2"]),
        m4=later(["m2", "m3"], package="other", scored='scored = ["TestZero", "TestMore"]'),
        m5=later(["m1"], text="Keep `defaultSize`."),
        m6=later(["m5"]),
        m7=later([]),
    )
    tasks = {task["id"]: task for task in run_json("check", tmp_path, "--jobs", jobs)["tasks"]}
    (gap,) = (need for task in tasks.values() for need in task["needs"] if need["status"] == "gap")
    assert gap["reach"] == [{"task": "m3", "blocked_tests": 3}, {"task": "m4", "blocked_tests": 1}]
    assert tasks["m3"]["inherited"] == [{"task": "m1", "name": "defaultSize", "blocked_tests": 3}]
    assert tasks["m4"]["after"] == ["m2", "m3"]


def test_the_terminal_gives_the_reach_and_one_fix_ends_it(tmp_path):
    chain(tmp_path, m1=FIRST, m2=later(["m1"]))
    shown = run("check", tmp_path).stdout
    assert "blocks 2 tests here, and more in 1 later task" in shown
    assert "reach: m2 (3 tests)" in shown
    run("fix", tmp_path)
    assert (tmp_path / "m2/task.md").read_text() == "More."
    assert [task["inherited"] for task in chain(tmp_path).values()] == [[], []]


def after(name):
    return {"specgap.toml": f'[task]\nafter = ["../{name}"]'}


def test_a_gap_that_two_tasks_share_is_the_first_ones(tmp_path):
    tasks = chain(tmp_path, b=PYTHON_TASK, a=PYTHON_TASK | after("b"))
    assert (gaps(tasks["b"]), tasks["b"]["needs"][0]["reach"]) == (
        ["max_jitter"],
        [{"task": "a", "blocked_tests": 1}],
    )
    assert tasks["a"]["needs"][0]["status"] == "earlier-task"
    assert gaps(audit(tmp_path / "a")) == ["max_jitter"]
    run("fix", tmp_path)
    assert gaps(audit(tmp_path / "a")) == []


def test_only_an_earlier_task_settles_a_name(tmp_path):
    stating = PYTHON_TASK | {"task.md": "Add `max_jitter`."}
    tasks = chain(
        tmp_path,
        m0=PYTHON_TASK,
        m1=stating | after("m0"),
        m2=PYTHON_TASK | after("m1"),
        m3=PYTHON_TASK | after("m2"),
    )
    assert [task["needs"][0]["status"] for task in tasks.values()] == [
        "gap",
        "text",
        "earlier-task",
        "earlier-task",
    ]
    assert tasks["m3"]["needs"][0]["why"] == "The earlier task m1 states it, in task.md, line 1."


def test_a_cycle_is_an_error(tmp_path):
    tasks = chain(
        tmp_path,
        a=PYTHON_TASK | after("b"),
        b=PYTHON_TASK | after("a"),
        c=PYTHON_TASK | after("c"),
        d=PYTHON_TASK,
    )
    assert [task["status"] for task in tasks.values()] == ["error", "error", "error", "gaps"]
    assert tasks["a"]["error"].endswith("the chain has a cycle: `a` after `b` after `a`")


def test_an_earlier_task_that_is_not_there(tmp_path):
    found = audit(write(tmp_path, PYTHON_TASK | after("gone")))
    assert (gaps(found), rules(found)) == (["max_jitter"], ["broken-chain"])


def test_waiving_drops_the_tests_that_an_inherited_gap_blocks(tmp_path):
    listing = 'scored = ["TestZero", "TestMore"]'
    first = FIRST | {"specgap.toml": '[task]\nscored = ["TestDrain", "TestElsewhere"]'}
    chain(tmp_path, m1=first, m2=later(["m1"], package="other", scored=listing), m3=later(["m2"]))
    done = run_json("fix", tmp_path, "--waive")
    assert {task["id"]: task["dropped"] for task in done["tasks"]} == {
        "m1": ["TestDrain"],
        "m2": ["TestZero"],
    }
    assert done["cost"]["no_ids"] == ["m3"]
    assert (tmp_path / "m2/specgap.toml").read_text().endswith('scored = ["TestMore"]')
