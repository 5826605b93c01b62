"""What a long run keeps out of memory comes back as it was."""

import gzip
import json
import pickle
import tracemalloc
from dataclasses import replace
from random import Random

import pytest
from click.testing import CliRunner

from rows import Depot, jsonl
from specgap.audit import spool
from specgap.audit.auditor import Auditor
from specgap.audit.spool import Spool
from specgap.audit.waivers import with_stale_waivers
from specgap.cli import commands
from specgap.model import Document
from specgap.report import formats
from specgap.report.results import Results
from specgap.tasks.discovery import discover
from specgap.tasks.folder import FolderTask
from specgap.tasks.rows import read_rows, spill
from support import PYTHON_TASK, write

WAIVERS = (
    '[[waiver]]\nname = "Drain"\nreason = "Known."\n[[waiver]]\nname = "Gone"\ntask = "c"\nreason = "Old."\n'
)


@pytest.fixture(scope="module")
def depot(tmp_path_factory):
    return Depot(tmp_path_factory.mktemp("repos"))


def held(make):
    tracemalloc.start()
    made = make()
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return made, size


@pytest.mark.parametrize("form", ["json", "full", "sarif"])
def test_each_format_is_as_if_all_reports_were_held(tmp_path, depot, monkeypatch, form):
    monkeypatch.setattr(spool, "HELD_REPORTS", 0)
    monkeypatch.setattr(spill, "HELD_BYTES", 0)
    rows = [depot.row("a", repo="no/such"), depot.row("b", problem_statement="Lone \ud800."), depot.row("c")]
    write(tmp_path, {"set/rows.jsonl.gz": gzip.compress(jsonl(rows)), "set/specgap.toml": WAIVERS})
    folder = write(tmp_path / "set/task", PYTHON_TASK).parent
    reports = with_stale_waivers([Auditor(each, depot.repos).run() for each in discover([folder])], [folder])
    assert [len(report.findings) for report in reports] == [0, 0, 1, 0]
    arguments = ["check", folder, "--repos", depot.repos, "--format", form, "--output", tmp_path / "out"]
    assert CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False).exit_code == 2
    assert (tmp_path / "out").read_bytes().decode() == formats.render(form, Results(reports))


def test_reports_take_a_few_bytes_each(tmp_path):
    report = Auditor(FolderTask(write(tmp_path, PYTHON_TASK))).run()

    def numbered(number):
        return replace(report, id=str(number), text=Document(f"{number:10000}", None))

    reports, size = held(lambda: Spool(map(numbered, range(1000))))
    assert (size < 2 << 20, len(reports), reports[998:]) == (True, 1000, [numbered(998), numbered(999)])


def test_rows_that_cannot_be_read_again_take_a_few_bytes_each(tmp_path, depot):
    rows = [depot.row(problem_statement=Random(number).randbytes(20_000).hex()) for number in range(200)]
    path = write(tmp_path, {"rows.jsonl.gz": gzip.compress(jsonl(rows), 1)}) / "rows.jsonl.gz"
    sources, size = held(lambda: list(read_rows(path)))
    sent = pickle.loads(pickle.dumps(sources[-1]))
    assert (size < 2 << 20, sent) == (True, sources[-1])
    assert json.loads(sent.data)["problem_statement"] == rows[-1]["problem_statement"]


def test_a_full_disk_keeps_them_in_memory(tmp_path, depot, fork):
    write(tmp_path, {"rows.jsonl.gz": gzip.compress(jsonl(map(depot.row, "abcd")))})
    spilling = "put('audit.spool', HELD_REPORTS=0); put('tasks.rows.spill', HELD_BYTES=0); room(1000)"
    runs = [fork("check", "--repos", depot.repos, cwd=tmp_path, setup=each) for each in ("", spilling)]
    assert (runs[0].status, runs[0][:3]) == (1, runs[1][:3])
