"""Reports as JSON data. Keys may be added, and none ever changes its meaning."""

from collections.abc import Sequence
from typing import Any

from specgap.model import Excerpt, Finding, Need, Proof, Report, Symbol
from specgap.report.messages import why
from specgap.report.roster import packed

VERSION = 1


def document(reports: Sequence[Report]) -> dict[str, Any]:
    return {"version": VERSION, "tasks": [task_data(report) for report in reports]}


def task_data(report: Report) -> dict[str, Any]:
    return {
        "id": report.id,
        "path": str(report.home),
        "status": report.status,
        "error": error_data(report),
        "unchecked": unchecked_data(report),
        "findings": [finding_data(finding) for finding in report.findings],
        "needs": [need_data(need) for need in report.needs],
        "after": list(report.after),
        "inherited": [
            {"task": gap.task, "name": gap.symbol.name, "blocked_tests": gap.blocked_tests}
            for gap in report.inherited
        ],
        "repository": report.repository,
        "complete": report.is_complete,
        "scored_tests": report.scored_tests,
        "inherited_ids": sorted({scored for gap in report.inherited for scored in gap.blocked_ids}),
        "roster": packed(report.roster),
        **({"results": report.tally._asdict()} if report.tally else {}),
    }


def error_data(report: Report) -> str | None:
    return "\n".join(map(str, report.errors)) or None


def unchecked_data(report: Report) -> list[dict[str, str]]:
    return [{"path": file.path, "reason": file.reason} for file in report.unchecked]


def symbol_data(symbol: Symbol) -> dict[str, Any]:
    return {"name": symbol.name, "kind": symbol.kind, "owner": symbol.owner, "module": symbol.module}


def need_data(need: Need) -> dict[str, Any]:
    symbol = need.symbol
    return {
        **symbol_data(symbol),
        "status": need.status,
        "rule": need.rule,
        "severity": need.severity,
        "confidence": need.confidence,
        "uses": [position_data(use) for use in need.uses],
        "tests": list(need.tests),
        "blocked_tests": need.blocked_tests,
        "interface": need.interface,
        "why": why(need),
        "advice": (symbol.wording.advice or None) if symbol.wording else None,
        "misnamed": need.misnamed.word if need.misnamed else None,
        "reach": [later._asdict() for later in need.reach],
        **({"proof": _proof(need.proof)} if need.proof else {}),
        **({"failures": need.failures._asdict()} if need.failures else {}),
    }


def _proof(proof: Proof) -> dict[str, Any]:
    return {
        "status": proof.status,
        "failed_tests": len(proof.failed),
        "predicted_tests": len(proof.predicted),
        "reason": proof.reason,
        "failed": list(proof.failed),
        "predicted": list(proof.predicted),
        "witness": proof.witness,
    }


def position_data(use: Excerpt) -> dict[str, Any]:
    return {"path": use.path, "line": use.span.line, "column": use.span.column}


def finding_data(finding: Finding) -> dict[str, Any]:
    line, column = finding.place.span[:2] if finding.place.span else (1, 1)
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "place": {"path": str(finding.place.file), "line": line, "column": column},
    }
