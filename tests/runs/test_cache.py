"""What runs keep in the user's cache."""

import os
from dataclasses import replace
from pathlib import Path

import pytest

from obliging import UNSTATED, invoke
from specgap.audit.auditor import Auditor
from specgap.audit.entries import BLOCK_BYTES
from specgap.obligations.kept import keep_verdicts, with_kept_verdicts
from specgap.obligations.model import Mutant, Verdict
from specgap.obligations.preflight import Preflight
from specgap.runs import scratch
from specgap.runs.bench import site_for
from specgap.runs.options import Options
from specgap.runs.runners.python import Pytest
from specgap.tasks.folder import FolderTask
from support import write


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SPECGAP_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def task(tmp_path):
    return write(tmp_path / "bank", UNSTATED)


def read(task):
    auditor = Auditor(FolderTask(task))
    card = Preflight(auditor).run(auditor.run())
    (refusal,) = (
        each for each in card.obligations if each.safeguards and not each.domain and each.kind == "refusal"
    )
    return auditor, replace(card, obligations=(refusal,))


def keep(task, status="enforced"):
    auditor, card = read(task)
    verdict = Verdict(status, "", (Mutant("drop-guard", "", {}, outcome="killed"),))
    keep_verdicts(auditor, replace(card, obligations=(replace(card.obligations[0], verdict=verdict),)))
    return card.obligations[0].id


def kept(task):
    verdict = with_kept_verdicts(*read(task)).obligations[0].verdict
    return verdict and verdict.status


@pytest.mark.parametrize(("status", "left"), [("enforced", None), ("unenforced", "unenforced")])
def test_only_a_counterexample_outlasts_the_recording_of_its_obligation(task, status, left):
    key = keep(task, status)
    assert kept(task) == status
    invoke("obligation", "record", key, task)
    assert kept(task) == left


def test_a_verdict_on_a_recorded_obligation_goes_with_its_record(task):
    invoke("obligation", "record", read(task)[1].obligations[0].id, task)
    keep(task, "unenforced")
    (task / "specgap.toml").unlink()
    assert kept(task) is None


@pytest.mark.parametrize(
    "damage",
    [b"", b'{"inputs": "', b"\x80\x04N.", b'{"results": {"a": ' + b"[" * 100_000],
    ids=["empty", "cut short", "a pickle", "deep"],
)
def test_a_damaged_entry_is_none_and_is_written_anew(task, folder, damage):
    keep(task)
    (file,) = (folder / "verdicts").iterdir()
    file.write_bytes(damage)
    assert kept(task) is None
    keep(task)
    assert kept(task) == "enforced"


def test_a_write_that_fails_leaves_the_old_entry_and_no_draft(task, folder, monkeypatch):
    def fill_disk(file, data):
        file.write_text("half")
        raise OSError(28, "No space left on device")

    keep(task)
    monkeypatch.setattr(Path, "write_bytes", fill_disk)
    keep(task, "unchecked")
    assert (kept(task), len(list((folder / "verdicts").iterdir()))) == ("enforced", 1)


def test_a_cache_that_cannot_be_written_keeps_nothing(task, folder):
    folder.touch()
    keep(task)
    assert kept(task) is None


def test_the_oldest_entries_go_past_the_limit(task, folder, monkeypatch):
    monkeypatch.setattr("specgap.runs.kept.MOST_BYTES", 16 * BLOCK_BYTES)
    write(folder / "verdicts", {"older": "", "old": "x" * 14 * BLOCK_BYTES})
    for time, name in enumerate(["older", "old"]):
        os.utime(folder / "verdicts" / name, (time, time))
    keep(task)
    assert [(folder / "verdicts" / name).exists() for name in ("older", "old")] == [False, True]
    assert kept(task) == "enforced"


def test_an_install_goes_when_no_run_has_used_it_for_a_month(task, folder):
    auditor, _ = read(task)
    with site_for(auditor.code, auditor.brief, Options(sandbox="none"), task) as site:
        runner = Pytest(site, ())
        for name in ("used", "idle"):
            os.utime(write(runner.store("python", name), {"done": ""}), (0, 0))
        used = runner.store("python", "used")
    assert list((folder / "runs/python").iterdir()) == [used]


def test_a_compilers_folder_is_emptied_past_its_limit(folder, monkeypatch):
    monkeypatch.setattr(scratch, "MOST_BUILT", 1 << 20)
    for size, is_kept in ((1000, True), (2 << 20, False)):
        with scratch.scratch_in(folder) as own:
            (own.build / "lib").write_bytes(os.urandom(size))
        assert (own.build / "lib").exists() == is_kept
