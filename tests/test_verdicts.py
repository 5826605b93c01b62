"""Scored tests, waivers and rule levels."""

import pytest

import specgap
from support import GO_TASK, PYTHON_TASK, audit, gaps, rules, write

TWO_PACKAGES = GO_TASK | {
    "base/old/old_test.go": 'package old\n\nimport "testing"\n\nfunc TestOld(t *testing.T) {}\n',
}


def waiver(name="max_jitter", more=""):
    return f'[[waiver]]\nname = "{name}"\nreason = "It follows a pattern."\n{more}\n'


@pytest.mark.parametrize(
    ("scored", "blocked", "findings"),
    [
        ("TestZero", [1, 1], []),
        ("# required\r\n\r\n TestZero \r\nTestDrain/a\r\nTestDrain/b\r\nTestOld\r\n", [3, 3], []),
        ("TestOld", [], []),
        ("TestZero\nTestMisspelt", [1, 1], ["unmatched-test"]),
        ("example.com/depot/pol/TestZero", [2, 2], ["unmatched-test"]),
        ("TestMisspelt", [2, 2], ["unmatched-test"]),
    ],
)
def test_only_scored_tests_count(tmp_path, scored, blocked, findings):
    files = {"specgap.toml": '[task]\nscored = "scored.txt"', "scored.txt": scored.encode("utf-8-sig")}
    found = audit(write(tmp_path, TWO_PACKAGES | files))
    assert [need["blocked_tests"] for need in found["needs"]] == blocked
    assert rules(found) == findings


def test_comments_count_unless_they_are_stripped(tmp_path):
    write(tmp_path, PYTHON_TASK | {"task.md": "<!-- max_jitter -->\n"})
    assert gaps(audit(tmp_path)) == []
    assert gaps(audit(write(tmp_path, {"specgap.toml": "[task]\nstrip_comments = true"}))) == ["max_jitter"]


def test_a_name_that_even_the_solution_lacks_is_only_possible(tmp_path):
    write(tmp_path, GO_TASK | {"tests/pool/pool_test.go": "package pool\n\nvar _ = defaultSi\n"})
    assert (gaps(audit(tmp_path)), rules(audit(tmp_path))) == ([], ["unsolved-name"])
    assert gaps(audit(tmp_path, min_confidence="possible")) == ["defaultSi"]


def test_a_name_that_the_bases_own_test_lacked_is_only_possible(tmp_path):
    old = "package pool\n\nvar _ = generated\n"
    files = {"task.md": "", "base/pool/a_test.go": old, "tests/pool/a_test.go": old + "var _ = added\n"}
    assert gaps(audit(write(tmp_path, files))) == ["added"]


@pytest.mark.parametrize(
    ("narrowing", "applies"),
    [
        ("", True),
        ('module = "net"\nowner = "retry"\nrule = "hidden-name"\ntask = "one"', True),
        ('module = "other"', False),
        ('owner = "other"', False),
        ('owner = ""', False),
        ('rule = "hidden-path"', False),
        ('task = "two"', False),
    ],
)
def test_waivers_narrow(tmp_path, narrowing, applies):
    found = audit(write(tmp_path / "one", PYTHON_TASK | {"specgap.toml": waiver(more=narrowing)}))
    assert found["needs"][0]["status"] == ("waived" if applies else "gap")
    assert rules(found) == ([] if applies else ["stale-waiver"])


def test_a_shared_waiver_is_stale_only_if_no_task_below_needs_it(tmp_path):
    write(tmp_path / "go", GO_TASK)
    write(tmp_path / "python", PYTHON_TASK)
    write(tmp_path, {"specgap.toml": waiver() + waiver("gone")})
    go, python = specgap.check(tmp_path)["tasks"]
    assert (python["status"], python["findings"]) == ("clean", [])
    assert go["findings"] == [
        {
            "rule": "stale-waiver",
            "severity": "warning",
            "message": "The waiver of `gone` matches no gap",
            "place": {"path": str(tmp_path / "specgap.toml"), "line": 6, "column": 1},
        }
    ]
    assert rules(audit(tmp_path / "go")) == []


def test_nothing_is_stale_while_a_file_is_unchecked(tmp_path):
    write(tmp_path, PYTHON_TASK | {"specgap.toml": waiver(), "tests/test_net.py": "def test_a(:\n"})
    assert rules(audit(tmp_path)) == ["unchecked-file"]


def test_a_solution_with_no_code_hides_nothing(tmp_path):
    files = {name: text for name, text in GO_TASK.items() if not name.startswith("solution/")}
    assert gaps(audit(write(tmp_path, files | {"solution/README.md": ""}))) == ["Drain", "defaultSize"]


def test_a_use_that_no_test_reaches_is_only_possible(tmp_path):
    test = "import net\n\ndef unused():\n    net.retry(print, max_jitter=1)\n\ndef test_a():\n    pass\n"
    assert gaps(audit(write(tmp_path, PYTHON_TASK | {"tests/test_net.py": test}))) == []


def test_nor_does_a_fixture_that_no_test_asks_for_count(tmp_path):
    fixture = "import net, pytest\n\n@pytest.fixture\ndef unused():\n    net.retry(print, max_jitter=1)\n"
    files = {"tests/conftest.py": fixture, "tests/test_net.py": "def test_a():\n    pass\n"}
    assert gaps(audit(write(tmp_path, PYTHON_TASK | files))) == []


def test_a_keyword_and_an_attribute_of_one_name_are_two_needs(tmp_path):
    files = {
        "task.md": "",
        "base/pool.py": "class Pool:\n    def __init__(self):\n        pass\n",
        "solution/pool.py": "class Pool:\n    def __init__(self, cap=0):\n        self.cap = cap\n",
        "tests/test_pool.py": "from pool import Pool\n\ndef test_a():\n    assert Pool(cap=1).cap\n",
    }
    assert [need["kind"] for need in audit(write(tmp_path, files))["needs"]] == ["parameter", "field"]


def test_a_rule_that_is_off_leaves_its_waivers(tmp_path):
    manifest = waiver() + '[rules]\nhidden-name = "off"'
    assert rules(audit(write(tmp_path, PYTHON_TASK | {"specgap.toml": manifest}))) == []


def test_the_nearest_level_wins(tmp_path):
    write(tmp_path, {"specgap.toml": '[rules]\nhidden-name = "error"\nhidden-literal = "error"'})
    write(tmp_path / "a", PYTHON_TASK)
    write(tmp_path / "b", PYTHON_TASK | {"specgap.toml": '[rules]\nhidden-name = "off"'})
    a, b = specgap.check(tmp_path)["tasks"]
    assert (a["needs"][0]["severity"], b["needs"]) == ("error", [])


def test_a_word_that_reads_as_the_name_is_only_a_possible_gap(tmp_path):
    write(tmp_path, GO_TASK | {"task.md": "Add `defaultSize`, and a Drain method."})
    assert (gaps(audit(tmp_path)), gaps(audit(tmp_path, min_confidence="possible"))) == ([], ["Drain"])
