"""Recording, stating and dismissing an obligation, and adding its test."""

import json

import pytest

from obliging import BANK, UNSTATED, invoke
from preflighting import TILL, card_of
from specgap.model import Excerpt, Span, SpecgapError
from specgap.obligations.model import Counterexample, Obligation, Verdict
from specgap.obligations.reading import catalogue
from specgap.obligations.reading.orders import as_order
from specgap.repair.counterexamples import add_tests
from specgap.tasks.folder import FolderTask
from specgap.trees.files import Files
from support import commit, git, part, write

TESTS = BANK["tests/test_bank.py"]
SENTENCE = Excerpt("task.md", Span(3, 1, 3, 9), "", None)
PATCH = "--- /dev/null\n+++ b/test_bank.py\n@@ -0,0 +1,5 @@\n" + "".join(
    f"+{line}\n" for line in TESTS.splitlines()
)


def refusal(folder):
    (task,) = json.loads(invoke("preflight", folder, "--format", "json").stdout)["tasks"]
    (found,) = (each for each in task["obligations"] if each["kind"] == "refusal" and not each["domain"])
    return found


@pytest.mark.parametrize(
    "manifest",
    ["", "# Mine.\r\nversion = 1 # Too.\r\n", 'obligation = [] # Mine.\n[rules]\nhidden-name = "error"\n'],
)
def test_recording_and_then_dismissing_keeps_the_manifest_and_makes_one_table(tmp_path, manifest):
    file = write(tmp_path, {**BANK, "specgap.toml": manifest.encode()}) / "specgap.toml"
    key = refusal(tmp_path)["id"]
    invoke("obligation", "record", key, tmp_path)
    assert refusal(tmp_path)["origin"] == "author"
    with pytest.raises(SpecgapError, match="already recorded"):
        invoke("obligation", "record", key, tmp_path)
    invoke("obligation", "dismiss", key, tmp_path, "--reason", 'It is "obvious".\n[rules]')
    assert refusal(tmp_path)["dismissed"] == 'It is "obvious".\n[rules]'
    assert invoke("preflight", tmp_path).exit_code == 0
    text = file.read_bytes().decode()
    assert (text.count(key), text.count("#")) == (1, manifest.count("#"))
    assert text.count("\r\n") == (text.count("\n") if "\r" in manifest else 0)


def test_a_dismissal_leaves_the_tasks_that_share_the_obligation(tmp_path):
    own, other = write(tmp_path / "own", BANK), write(tmp_path / "other", BANK)
    write(tmp_path, {"specgap.toml": f"[[obligation]]\ntext = {json.dumps(refusal(own)['text'])}\n"})
    key = refusal(own)["id"]
    with pytest.raises(SpecgapError, match="choose with --task"):
        invoke("obligation", "dismiss", key, tmp_path, "--reason", "No.")
    invoke("obligation", "dismiss", key, tmp_path, "--reason", "No.", "--task", "own")
    assert (refusal(own)["dismissed"], refusal(other)["dismissed"]) == ("No.", None)


def test_a_dismissal_with_the_placeholder_for_its_reason_is_reported(tmp_path):
    key = refusal(write(tmp_path, BANK))["id"]
    for reason, rules in (("TODO: say why", ["unexplained-waiver"]), ("It is plain.", [])):
        invoke("obligation", "dismiss", key, tmp_path, "--reason", reason)
        assert [finding.rule for own, finding in card_of(tmp_path, {}).findings if own == key] == rules


def test_a_stated_entry_keeps_its_id_and_its_kind(tmp_path):
    entries = list(catalogue.entries((), Files()))
    text = "\n\n".join(as_order(entry.text) for entry in entries)
    card = card_of(tmp_path, {**TILL, "task.md": text})
    stated = [(each.id, each.kind) for each in card.obligations if each.origin != "reference"]
    assert stated == [(entry.id, entry.kind) for entry in entries]
    assert "Make sure" not in text


def test_a_stated_guard_keeps_its_id_and_its_code(tmp_path):
    before = refusal(write(tmp_path, UNSTATED))
    invoke("obligation", "state", before["id"], tmp_path)
    after = refusal(tmp_path)
    assert (after["origin"], after["id"], after["safeguards"]) == ("text", before["id"], before["safeguards"])


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("`pay` raises `Low` when `must < 0`", "`pay` must raise `Low` when `must < 0`."),
        ("`pay` passes on the error of `send`", "`pay` must pass on the error of `send`."),
        ("`pay` copies `rows`", "`pay` must copy `rows`."),
        ("A heavy parcel is rejected.", "Make sure that a heavy parcel is rejected."),
        ("URLs are checked.", "Make sure that URLs are checked."),
    ],
)
def test_what_is_stated_reads_as_an_order(text, order):
    assert as_order(text) == order


def test_a_guard_is_stated_before_the_addendum(tmp_path):
    addendum = "## Interface addendum\n\nMy words.\n"
    write(tmp_path, {**UNSTATED, "task.md": UNSTATED["task.md"] + addendum})
    assert refusal(tmp_path)["origin"] == "reference"
    invoke("obligation", "state", refusal(tmp_path)["id"], tmp_path)
    assert refusal(tmp_path)["origin"] == "text"
    assert (tmp_path / "task.md").read_text().endswith(f".\n\n{addendum}")
    with pytest.raises(SpecgapError, match="already states"):
        invoke("obligation", "state", refusal(tmp_path)["id"], tmp_path)


def test_wrong_calls_are_explained(tmp_path):
    key = refusal(write(tmp_path, BANK))["id"]
    assert invoke("obligation", "dismiss", key, tmp_path).exit_code == 2
    for arguments, cause in (
        (["dismiss", key, "--reason", " "], "needs a reason"),
        (["record", key[:-1]], f"did you mean `{key}`"),
        (["add-test", key], "run `specgap assure`"),
    ):
        with pytest.raises(SpecgapError, match=cause):
            invoke("obligation", *arguments, tmp_path)


def found(name, head="import pytest\n", path="test_bank.py", passage=SENTENCE):
    source = f"def {name}():\n    pytest.skip()\n"
    edits = {path: f"{head}{TESTS}\n\n{source}".encode()}
    example = Counterexample(f"{path}::{name}", source, edits, "", "search")
    return Obligation(
        name,
        name,
        "text",
        "refusal",
        passage=passage,
        verdict=Verdict("unenforced", "", counterexample=example),
    )


def added(folder, *obligations):
    edits, tests, notes = add_tests(FolderTask(folder), None, obligations, Files())
    write(folder, {edit.file: edit.new.encode() for edit in edits})
    return tests, notes


def test_tests_for_one_file_are_merged_unless_they_clash(tmp_path):
    write(tmp_path, BANK)
    tests, notes = added(tmp_path, found("test_a"), found("test_b"), found("test_c", "import os, pytest\n"))
    assert tests == ["test_bank.py::test_a", "test_bank.py::test_b"]
    assert notes == ["The test for `test_c` clashes with another, so assure it again."]
    ends = "".join(f"\n\ndef {name}():\n    pytest.skip()\n" for name in ("test_a", "test_b"))
    assert (tmp_path / "tests/test_bank.py").read_text() == f"import pytest\n{TESTS}{ends}"


def test_a_test_of_what_the_text_lacks_comes_with_a_warning(tmp_path):
    _, notes = added(write(tmp_path, BANK), found("test_a", passage=None))
    assert notes == ["No sentence was found for `test_a`. Unstated, its test is unfair."]


def test_a_patch_is_added_to_and_git_still_takes_it(tmp_path):
    files = {name: text for name, text in BANK.items() if not name.startswith("tests/")}
    task = write(tmp_path / "task", {**files, "test.patch": PATCH.encode()})
    added(task, found("test_a"), found("test_b", path="more/test_more.py"))
    assert (task / "test.patch").read_text().startswith(PATCH)
    commit(tmp_path / "repo", part(BANK, "base"))
    git(tmp_path / "repo", "apply", task / "test.patch")
    assert "def test_a" in (tmp_path / "repo/test_bank.py").read_text()
    assert "def test_b" in (tmp_path / "repo/more/test_more.py").read_text()


@pytest.mark.parametrize("listed", ['["test_withdraw"]', '"scored.txt"'])
def test_the_new_test_is_scored(tmp_path, listed):
    write(tmp_path, {**BANK, "specgap.toml": f"[task]\nscored = {listed}\n", "scored.txt": "test_withdraw"})
    added(tmp_path, found("test_a"))
    assert list(FolderTask(tmp_path).brief(Files()).scored) == ["test_withdraw", "test_bank.py::test_a"]


def test_tests_in_a_commit_are_left_alone(tmp_path):
    commit(tmp_path / "repo", part(BANK, "base"))
    commit(tmp_path / "repo", part(BANK, "solution") | part(BANK, "tests"))
    manifest = '[task]\nbase = { repo = "../repo" }\nchange = { rev = "main" }\n'
    with pytest.raises(SpecgapError, match="--witnesses"):
        added(write(tmp_path / "task", {"task.md": "", "specgap.toml": manifest}), found("test_a"))
