"""SARIF 2.1.0, for code scanning and for viewers."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from specgap.model import Need, Place
from specgap.report.messages import why
from specgap.report.results import Entry, Results, Task, anchor, one_line
from specgap.rules import RULES, UNCHECKED_FILE, Rule

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
LEVELS = {"error": "error", "warning": "warning", "hint": "note"}
ROOT = "%SRCROOT%"
RELATED_USES = 20


def render(results: Results) -> str:
    invocation = {
        "executionSuccessful": not any(report.errors for report in results.reports),
        "toolExecutionNotifications": [note for task in results.tasks for note in _notes(results, task)],
    }
    run = {
        "tool": {
            "driver": {
                "name": "specgap",
                "version": version("specgap"),
                "rules": [_rule(rule) for rule in RULES.values()],
            }
        },
        "invocations": [invocation],
        "originalUriBaseIds": {ROOT: {"uri": results.root.as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": list(_results(results)),
        "properties": {"summary": one_line(results.summary)},
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": rule.page, "markdown": rule.page},
        "defaultConfiguration": {"level": LEVELS[rule.severity]},
    }


def _results(results: Results) -> Iterator[dict[str, Any]]:
    seen: Counter[str] = Counter()
    for task in results.tasks:
        for entry in task.entries:
            if entry.kind in ("gap", "waived", "finding"):
                digest = hashlib.sha256(json.dumps(entry.identity).encode()).hexdigest()[:32]
                seen[digest] += 1
                fingerprints = {"specgap/v1": f"{digest}:{seen[digest]}"}
                yield _result(results, task, entry) | {"partialFingerprints": fingerprints}


def _result(results: Results, task: Task, entry: Entry) -> dict[str, Any]:
    need = entry.need
    remedy = f" Add to the task: {need.interface}" if need and entry.kind == "gap" else ""
    result: dict[str, Any] = {
        "ruleId": entry.rule,
        "level": LEVELS[entry.severity],
        "message": _message(f"{entry.message}, in the task `{task.report.id}`.{remedy}"),
        "locations": [_location(results, entry.place)],
        "properties": {"task": task.report.id},
    }
    if age := results.age(entry):
        result["baselineState"] = "unchanged" if age == "known" else "new"
    if need:
        result["relatedLocations"] = [
            {"id": number, **_location(results, place), "message": _message(text)}
            for number, (place, text) in enumerate(_related(need, entry.place).items(), 1)
        ]
        result["properties"] |= {
            "confidence": need.confidence,
            "blockedTests": need.blocked_tests,
            "use": f"{need.uses[0].path}:{need.uses[0].span.line}",
            "interface": need.interface,
            "why": why(need),
            "reach": [{"task": later.task, "blockedTests": later.blocked_tests} for later in need.reach],
        }
    if need and (waiver := need.waiver):
        location = _location(results, waiver.place)
        result["suppressions"] = [
            {"kind": "external", "status": "accepted", "justification": waiver.reason, "location": location}
        ]
    return result


def _related(need: Need, primary: Place) -> dict[Place, str]:
    places = {need.passage.place: "The closest passage of the text"}
    places |= {use.place: "Another use" for use in need.uses[1 : RELATED_USES + 1]}
    return {place: text for place, text in places.items() if place and place != primary}


def _notes(results: Results, task: Task) -> Iterator[dict[str, Any]]:
    """What kept the task from being checked in full, whatever the rules' levels are."""
    report = task.report

    def note(level: str, text: str, place: Place) -> dict[str, Any]:
        return {
            "level": level,
            "message": _message(f"The task `{report.id}` {text}"),
            "locations": [_location(results, place)],
            "properties": {"task": report.id},
        }

    for error in report.errors:
        yield note("error", f"could not be audited: {error.cause}", error.place or anchor(report))
    for file in report.unchecked:
        text = f"was not fully checked: `{file.path}`: {file.reason}"
        yield note("warning", text, anchor(report)) | {"associatedRule": {"id": UNCHECKED_FILE.name}}
    if task.outcome == "no-tests":
        yield note("note", "has no tests to audit", anchor(report))


def _location(results: Results, place: Place) -> dict[str, Any]:
    artifact = {"uri": place.file.absolute().as_uri()}
    if place.file.is_relative_to(results.root):
        artifact = {"uri": quote(results.path(place), errors="surrogateescape"), "uriBaseId": ROOT}
    region = {"startLine": place.span.line if place.span else 1}
    if (span := place.span) and span[:2] != span[2:]:
        region |= {"startColumn": span.column, "endLine": span.end_line, "endColumn": span.end_column}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _message(text: str) -> dict[str, str]:
    """Even in plain text, SARIF reads `{0}` as a placeholder and `[T](x)` as a link."""
    text = one_line(text).replace("{", "{{").replace("}", "}}")
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text}
