"""The formats of `check` other than the terminal's. A browser's view of the HTML is in tests/editors/."""

import csv
import io
import json
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest
from markdown_it import MarkdownIt

from reporting import heir_of, hostile, mixed, need, report
from specgap.cli.check import FORMATS
from specgap.model import Document, Excerpt, Span
from specgap.report import figures
from specgap.report.formats import render
from specgap.report.graph import chains
from specgap.report.results import Results
from specgap.rules import RULES
from support import GO_TASK, PYTHON_TASK, commit, part, run, write

SCHEMA = Path(__file__).parents[1] / "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
WAIVER = '[[waiver]]\nname = "defaultSize"\nreason = "Part of the exercise."\n'


@pytest.fixture
def tasks(tmp_path):
    """A gap and a waived need, a gap in a commit, a file with a syntax error, and a task that is broken."""
    write(tmp_path / "a pool", GO_TASK | {"specgap.toml": WAIVER})
    write(tmp_path / "partial", PYTHON_TASK | {"tests/test_net.py": "def test_x(:\n"})
    write(tmp_path / "broken", {"task.md": "x", "specgap.toml": '[task]\nbase = "absent"\n'})
    commit(tmp_path / "repo", part(PYTHON_TASK, "base"))
    commit(tmp_path / "repo", part(PYTHON_TASK, "solution") | part(PYTHON_TASK, "tests"))
    manifest = '[task]\nbase = { repo = "../repo" }\nchange = { rev = "main" }\n'
    write(tmp_path / "committed", {"task.md": PYTHON_TASK["task.md"], "specgap.toml": manifest})
    return tmp_path


def sarif(folder, *arguments):
    return json.loads(run("check", "--format", "sarif", *arguments, cwd=folder).stdout)


def at(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


@pytest.mark.skipif(not (SCHEMA.exists() or os.environ.get("CI")), reason="the SARIF schema needs `npm ci`")
def test_sarif_follows_its_schema(tasks):
    schema = json.loads(SCHEMA.read_bytes())
    run("check", "--format", "json", "--output", "saved.json", "a pool", cwd=tasks)
    logs = [json.loads(render("sarif", Results(reports))) for reports in (hostile(), mixed(), [])]
    for log in (*logs, sarif(tasks), sarif(tasks, "--baseline", "saved.json"), sarif(tasks / "repo", "..")):
        jsonschema.validate(log, schema)
    log["runs"][0]["results"][0]["level"] = "hint"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(log, schema)


def test_sarif_has_results_suppressions_and_notifications(tasks):
    (log,) = sarif(tasks)["runs"]
    assert {rule["id"]: rule["help"]["markdown"] for rule in log["tool"]["driver"]["rules"]} == {
        name: rule.page for name, rule in RULES.items()
    }
    gap, waived, committed, unchecked = log["results"]
    assert at(gap["locations"][0]) == ("a%20pool/tests/pool/pool_test.go", 7)
    assert [at(place)[0] for place in gap["relatedLocations"]] == ["a%20pool/task.md"]
    assert "func (p *Pool) Drain(keep int) error" in gap["message"]["text"]
    assert "suppressions" not in gap
    assert waived["suppressions"][0]["justification"] == "Part of the exercise."
    assert at(committed["locations"][0]) == ("committed/task.md", 1)
    assert unchecked["ruleId"] == "unchecked-file"
    (invocation,) = log["invocations"]
    assert invocation["executionSuccessful"] is False
    notes = invocation["toolExecutionNotifications"]
    assert [(note["level"], note["properties"]["task"]) for note in notes] == [
        ("error", "broken"),
        ("warning", "partial"),
    ]


def test_fingerprints_outlast_moves_and_tell_results_apart(tasks, tmp_path_factory):
    def prints(folder):
        return [result["partialFingerprints"]["specgap/v1"] for result in sarif(folder)["runs"][0]["results"]]

    moved = shutil.copytree(tasks, tmp_path_factory.mktemp("moved") / "set")
    for file in (moved / "a pool/tests/pool/pool_test.go", moved / "partial/tests/test_net.py"):
        file.write_text(f"\n\n{file.read_text()}")
    before = prints(tasks)
    assert prints(moved) == before
    assert len(set(before)) == 4


def test_sarif_messages_hold_no_link_or_placeholder():
    results = Results([report("a", need(interface="`func Map[T any](x struct{}) {0}`"))])
    (result,) = json.loads(render("sarif", results))["runs"][0]["results"]
    assert result["message"]["text"].endswith(r"`func Map\[T any\](x struct{{}}) {{0}}`")


def test_annotations_count_paths_from_the_top_of_the_checkout(tmp_path):
    commit(tmp_path, {f"set/a,b/{name}": text for name, text in PYTHON_TASK.items()})
    done = run("check", "--format", "github", cwd=tmp_path / "set")
    gap, last = done.stdout.splitlines()
    assert gap.startswith(
        "::warning file=set/a%2Cb/tests/test_net.py,line=5,endLine=5,col=18,endColumn=27,title=hidden-name in a%2Cb::Tests need"
    )
    assert last == "::notice title=specgap::1 gap in 1 of 1 task"
    assert done.returncode == 1


def test_no_text_can_forge_a_workflow_command():
    lines = render("github", Results(hostile())).splitlines()
    commands = [re.fullmatch(r"::(\w+) ((?:\w+=[^:,]*,?)+)::(.*)", line) for line in lines]
    assert [command[1] for command in commands] == ["warning", "warning", "notice", "error", "notice"]
    assert "{{7*7}} %0A," in unquote(commands[3][3])


def test_markdown_keeps_text_as_text():
    text = render("markdown", Results(hostile()))
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "code_inline", "strong_open", "strong_close"}
    assert [token.tag for token in tokens if token.type == "heading_open"] == ["h2", "h3", "h3", "h3"]
    prose = "".join(child.content for child in inline if child.type == "text")
    assert "**c**" in prose
    assert "<script>" in prose
    assert not re.search(r"@team|#12|javascript:r", prose)


def test_markdown_fits_a_comment_and_says_what_it_left_out():
    text = render("markdown", Results([report(f"task-{number}", need()) for number in range(2000)]))
    assert len(text) < 65_536
    assert "2000 gaps in 2000 of 2000 tasks" in text
    assert f"Left out for length: {2000 - text.count('### ')} items" in text


def test_csv_has_every_task_and_no_formula():
    rows = list(csv.DictReader(io.StringIO(render("csv", Results(mixed())))))
    assert [(row["task"], row["task_status"], row["entry"]) for row in rows] == [
        ("flagged", "gaps", "gap"),
        ("heir", "inherits", ""),
        ("fine", "clean", ""),
        ("failed", "error", "error"),
        ("partial", "incomplete", ""),
        ("empty", "no-tests", ""),
    ]
    assert "No gaps" not in [row["message"] for row in rows if row["task"] != "fine"]
    text = render("csv", Results(hostile()))
    assert len(text.splitlines()) == 7
    for separator in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip(' "').startswith(("=", "+", "-", "@"))]


@pytest.mark.parametrize("form", ["sarif", "github", "markdown", "csv", "html"])
def test_each_task_that_was_not_checked_is_named(form):
    text = render(form, Results(mixed())).partition('<details id="clean"')[0]
    assert all(re.search(rf"[`>=\n]{task}\b", text) for task in ("failed", "partial", "empty"))


@pytest.mark.parametrize("form", FORMATS)
def test_a_file_gets_what_standard_output_would(form, tasks):
    shown = run("check", "--format", form, cwd=tasks, PYTHONIOENCODING="utf-8")
    saved = run("check", "--format", form, "--output", "out/report", cwd=tasks)
    assert (tasks / "out/report").read_text("utf-8-sig") == shown.stdout
    assert (saved.returncode, shown.returncode, saved.stdout) == (2, 2, "")
    assert "[broken]" in saved.stderr
    assert "2 gaps in 2 of 4 tasks" in saved.stderr


@pytest.mark.parametrize("form", FORMATS)
def test_any_text_can_be_written_and_steers_no_terminal(form):
    assert b"\x1b" not in render(form, Results(hostile())).encode()


def test_one_audit_writes_several_reports_and_into_a_pipe(tasks):
    os.mkfifo(tasks / "pipe")
    reader = os.open(tasks / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    done = run("check", "a pool", "--also", "html", "r.html", "--also", "markdown", "pipe", cwd=tasks)
    assert done.stdout.startswith("warning[hidden-name]")
    assert (tasks / "r.html").read_text().startswith("<!doctype html>")
    assert os.read(reader, 10) == b"## specgap"
    os.close(reader)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--output", "rows.jsonl"], "holds the tasks"),
        (["--output", "r", "--also", "csv", "./r"], "two reports"),
        (["--output", "."], "is a directory"),
        (["--output", "rows.jsonl/r"], "cannot be written"),
    ],
)
def test_a_bad_destination_is_a_wrong_call(tmp_path, arguments, cause):
    write(tmp_path, {"rows.jsonl": "{}\n"})
    done = run("check", "rows.jsonl", *arguments, cwd=tmp_path)
    assert done.returncode == 2
    assert cause in done.stderr
    assert (tmp_path / "rows.jsonl").read_text() == "{}\n"


@pytest.mark.parametrize(
    ("part", "whole", "low", "high"),
    [
        (81, 263, 0.2553, 0.3662),
        (15, 148, 0.0624, 0.1605),
        (0, 20, 0, 0.1611),
        (1, 29, 0.0061, 0.1718),
        (20, 20, 0.8389, 1),
    ],
)
def test_wilsons_interval(part, whole, low, high):
    assert figures.Share(part, whole).interval == pytest.approx((low, high), abs=5e-5)


def test_figures_leave_out_what_was_not_checked():
    tasks = Results(mixed()).tasks
    assert figures.group("", tasks) == ("", (1, 3), 3)
    assert figures.tests_at_risk(tasks) == (7, 30)
    assert figures.by_repository(tasks) == [("a/depot", (1, 3), 0), ("", (0, 0), 2), ("b/net", (0, 0), 1)]
    page = render("html", Results(mixed()[3:]))
    assert "No task was checked in full" in page
    assert "No gap <" not in page


def test_the_page_quotes_a_wrapped_sentence_whole():
    passage = Excerpt("task.md", Span(1, 8, 2, 12), "First. A pool can", None)
    task = report("a", need(passage=passage), text=Document("First. A pool can\r\nbe emptied. Last.", None))
    assert "First. <mark>A pool can be emptied.</mark> Last." in render("html", Results([task]))
    assert "First. <mark>A pool can</mark> …" in render("html", Results([replace(task, text=None)]))


def test_a_chain_is_drawn_in_order_with_no_line_through_a_task():
    reports = [
        report("join", **heir_of("root", "left", "right")),
        report("left", **heir_of("root")),
        report("right", after=("root", "absent")),
        report("root", need()),
        report("alone"),
    ]
    (chain,) = chains(Results(reports))
    assert [(node.task.report.id, node.lane) for node in chain.nodes] == [
        ("root", 0),
        ("left", 1),
        ("right", 0),
        ("join", 0),
    ]
    blocked = {
        (edge.start.task.report.id, edge.end.task.report.id) for edge in chain.edges if edge.is_blocked
    }
    assert blocked == {("root", "left"), ("left", "join")}


def test_a_long_chain_a_cycle_and_namesakes_are_drawn(tmp_path):
    long = [report(f"t{number}", after=(f"t{number - 1}",)) for number in range(3000)]
    cycle = [report("a", after=("b",)), report("b", after=("a", "b"))]
    steps = [
        report(step, after=after, home=tmp_path / task / step)
        for task in "xy"
        for step, after in (("1", ()), ("2", ("1",)))
    ]
    drawn = chains(Results([*long, *cycle, *steps]))
    assert [(len(chain.nodes), chain.lanes) for chain in drawn] == [(3000, 1), (2, 1), (2, 1), (2, 1)]
