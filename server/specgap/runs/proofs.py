"""Proofs in the user's cache. They hold while the code, scored tests and `[run]` table are unchanged."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from specgap.model import Need, Proof, Report
from specgap.runs.kept import Ledger
from specgap.tasks.task import Brief, Code, Source
from specgap.trees.files import Files

PROOFS = Ledger("proofs", Proof)


def with_proofs(
    report: Report,
    source: Source,
    repos: Path | None = None,
    code: Code | None = None,
    buffers: Mapping[Path, str] | None = None,
) -> Report:
    """The report, with the proofs that still hold. It runs nothing, and never raises.

    For a task that was never verified it costs one failed look-up. Give `code` if it is at hand.
    """
    if not report.gaps:
        return report
    files = Files(buffers)
    proofs = PROOFS.read(report, lambda: (code or source.code(files, repos), source.brief(files)))
    if not proofs:
        return report
    needs = (
        replace(need, proof=proofs.get(_key(need))) if need.status == "gap" else need for need in report.needs
    )
    return replace(report, needs=tuple(needs))


def keep_proofs(report: Report, code: Code, brief: Brief) -> None:
    """Add to those that still hold. `unchecked` is not kept, since its cause may be the machine's."""
    new = {_key(need): need.proof for need in report.needs if need.proof and need.proof.status != "unchecked"}
    PROOFS.add(report, code, brief, new)


def _key(need: Need) -> str:
    return ascii(need.symbol.key)
