"""What `fix` writes."""

import pytest

from specgap.audit.auditor import Auditor
from specgap.audit.interface import find_lines, interface_line, subject_of
from specgap.audit.text import read_text
from specgap.languages.python import Python
from specgap.model import SpecgapError, Symbol
from specgap.repair import addendum
from specgap.repair.edit import save
from specgap.tasks.folder import FolderTask
from support import GO_TASK, audit, gaps, rules, write

SIZE = "- The package `pool` must declare the constant `defaultSize` (relied on by 2 required tests).\n"
DRAIN = (
    "- The type `Pool` in the package `pool` must have the method `Drain`, as "
    "`func (p *Pool) Drain(keep int) error` (relied on by 2 required tests).\n"
)
HEADING = "## Interface addendum\n\n"


def fixed(folder, text=None, name="task.md"):
    """The file after a fix, which a second one must leave as it is."""
    if text is not None:
        write(folder, {name: text.encode()})
    if edit := addendum.fix(Auditor(FolderTask(folder)).run()):
        save(edit.file, edit.old, edit.new)
    again = Auditor(FolderTask(folder)).run()
    assert not again.gaps
    assert addendum.fix(again) is None
    return (folder / name).read_bytes().decode()


@pytest.fixture
def task(tmp_path):
    return write(tmp_path, GO_TASK)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Pools.\n", f"Pools.\n\n{HEADING}{SIZE}{DRAIN}"),
        ("Pools.", f"Pools.\n\n{HEADING}{SIZE}{DRAIN}"),
        ("", f"{HEADING}{SIZE}{DRAIN}"),
        ("\ufeffPools.  \r\n", f"\ufeffPools.  \n\n{HEADING}{SIZE}{DRAIN}".replace("\n", "\r\n")),
        ("~~~\nopen\n", f"~~~\nopen\n~~~\n\n{HEADING}{SIZE}{DRAIN}"),
        (f"{HEADING}Mine.\n\n## Later\n", f"{HEADING}Mine.\n\n{SIZE}{DRAIN}\n## Later\n"),
        (f"{HEADING}{SIZE}  More on it.\n\nEnd.\n", f"{HEADING}{SIZE}  More on it.\n{DRAIN}\nEnd.\n"),
    ],
)
def test_all_else_stays(task, before, after):
    assert fixed(task, before) == after
    assert rules(audit(task)) == []


def test_a_separate_addendum(task):
    write(task, {"specgap.toml": '[task]\naddendum = "more/addendum.md"'})
    assert fixed(task, name="more/addendum.md") == HEADING + SIZE + DRAIN
    assert (task / "task.md").read_text() == GO_TASK["task.md"]


def test_lines_left_in_the_text_still_state_when_the_addendum_is_a_file(task):
    write(task, {"specgap.toml": '[task]\naddendum = "more.md"', "task.md": HEADING + SIZE})
    assert gaps(audit(task)) == ["Drain"]


def test_a_value_appears_only_if_the_text_has_it(task):
    assert "`defaultSize`, with the value `8` (" in fixed(task, "A pool holds 8 by default.\n")
    assert "value" not in fixed(task, (task / "task.md").read_text().replace("holds 8", "holds some"))


def test_lines_are_refreshed_in_place(task):
    old = DRAIN.replace("keep int", "").replace(").\n", "). It is safe.\n") + SIZE.replace(
        "2 required tests", "1 required test"
    )
    write(task, {"task.md": HEADING + old})
    assert [(f["rule"], f["severity"]) for f in audit(task)["findings"]] == [("stale-addendum", "hint")]
    assert fixed(task) == HEADING + DRAIN.replace(").\n", "). It is safe.\n") + SIZE


def test_a_line_follows_a_name_that_moved(task):
    write(task, {"task.md": HEADING + SIZE.replace("`pool`", "`old`") + DRAIN})
    assert gaps(audit(task)) == ["defaultSize"]
    assert "misplaces `defaultSize`" in audit(task)["findings"][0]["message"]
    assert fixed(task) == HEADING + SIZE + DRAIN


def test_stale_lines_go_unless_the_author_added_to_them(task):
    gone, edited = (
        SIZE.replace("defaultSize", "gone"),
        SIZE.replace("defaultSize", "mine").replace(".\n", ". Keep.\n"),
    )
    write(task, {"task.md": HEADING + SIZE + gone + edited + DRAIN})
    found = audit(task)
    assert (found["status"], rules(found)) == ("clean", ["stale-addendum"] * 2)
    assert fixed(task) == HEADING + SIZE + edited + DRAIN


def test_lines_under_a_subheading_are_still_ours(task):
    gone = SIZE.replace("defaultSize", "gone")
    kept = gone.replace("gone", "mine") + "  It matters.\n"
    assert (
        fixed(task, f"{HEADING}### pool\n{gone}{kept}{SIZE}{DRAIN}")
        == f"{HEADING}### pool\n{kept}{SIZE}{DRAIN}"
    )


def test_a_line_is_not_added_inside_a_stripped_comment(task):
    write(task, {"specgap.toml": "[task]\nstrip_comments = true"})
    assert fixed(task, f"{HEADING}<!--\n{SIZE}-->\n").endswith(f"-->\n\n{SIZE}{DRAIN}")


def test_an_addendum_outside_the_task_keeps_others_lines(tmp_path):
    theirs = SIZE.replace("defaultSize", "theirs")
    write(tmp_path, {"specgap.toml": ""})
    task = write(tmp_path / "task", GO_TASK | {"specgap.toml": '[task]\naddendum = "../shared.md"'})
    assert fixed(task, theirs, "../shared.md") == theirs + SIZE + DRAIN


def test_words_after_a_line_are_prose(task):
    write(task, {"task.md": HEADING + SIZE.replace(".\n", ". Drain keeps it.\n")})
    assert gaps(audit(task)) == ["Drain"]


def test_an_emptied_section_goes(task):
    fixed(task, "Pools.\n")
    write(task, {"tests/pool/pool_test.go": "package pool\n"})
    assert fixed(task) == "Pools.\n"


def test_no_line_goes_while_a_test_is_broken(task):
    text = fixed(task)
    write(task, {"tests/pool/pool_test.go": "package pool\nfunc TestDrain(\n"})
    assert fixed(task) == text
    assert rules(audit(task)) == ["unchecked-file"]


def test_a_line_about_one_owner_does_not_settle_another(task):
    write(
        task,
        {
            "task.md": HEADING + SIZE + DRAIN,
            "base/pool/conn.go": "package pool\ntype Conn struct{}\n",
            "solution/pool/conn.go": "package pool\ntype Conn struct{}\nfunc (Conn) Drain() {}\n",
            "tests/pool/conn_test.go": "package pool\nfunc use(c Conn) { c.Drain() }\n",
        },
    )
    assert gaps(audit(task)) == ["Drain"]


@pytest.mark.parametrize(
    "symbol",
    [
        Symbol("src/clock/spans", "module", "src/clock/spans", "clock.spans"),
        Symbol("wait", "parameter", "net", "net", "send", "Client", "def send(self, wait=...)"),
        Symbol("size", "name", "net", "net", "Client"),
        Symbol("Mark", "constant", "net", "net", value="`a <b>\n# c`"),
    ],
)
def test_every_line_is_known_again_and_code_stays_code(symbol):
    sentence = interface_line(symbol, Python(), 1, with_value=True)
    (line,) = find_lines(f"- {sentence}\n", is_section=False)
    assert (line.sentence, line.subject) == (sentence, subject_of(symbol))
    (block,) = read_text(sentence).blocks
    assert {child.type for child in block.token.children} == {"text", "code_inline"}


def test_saving_keeps_links_and_modes_and_others_edits(tmp_path):
    real, link = write(tmp_path, {"real.md": "old"}) / "real.md", tmp_path / "task.md"
    real.chmod(0o640)
    link.symlink_to(real)
    save(link, "old", "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o640)
    with pytest.raises(SpecgapError, match="changed while"):
        save(link, "old", "newer")
    assert real.read_text() == "new"


def test_a_failed_write_loses_nothing(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    text = write(tmp_path, {"task.md": "old"}) / "task.md"
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(SpecgapError, match=r"task\.md: cannot be written: No space left"):
        save(text, "old", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("task.md", "old")]
