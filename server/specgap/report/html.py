"""One page that needs no other file. Each section is a template of its own in `templates/`."""

import base64
import hashlib
from collections import Counter
from importlib.metadata import version
from importlib.resources import files
from os.path import commonpath
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from specgap.model import Document, Excerpt
from specgap.positions import Lines
from specgap.report import figures
from specgap.report.control import printable
from specgap.report.graph import chains
from specgap.report.messages import count, failures_line, first_uses, proof_line, reach, standing, why
from specgap.report.results import CODE_SPANS, NOT_CHECKED, Outcome, Results, Task, one_line
from specgap.rules import RULES
from specgap.shares import percent

OUTCOMES: dict[Outcome, str] = {
    "gaps": "Has a gap",
    "inherits": "Inherits a gap",
    "error": "Could not be audited",
    "incomplete": "Not fully checked",
    "no-tests": "No tests",
    "clean": "No gap",
}
CONTEXT = 100
MAX_MARKED = 600


class Quote(NamedTuple):
    """An excerpt's line, cut around what is marked."""

    where: str
    before: str
    marked: str
    after: str


def page_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"digest": _digest, "prose": _prose}
    return environment


def render(results: Results) -> str:
    environment = page_environment()
    environment.filters |= {
        "count": count,
        "failures_line": failures_line,
        "percent": percent,
        "reach": reach,
        "quote": _quote,
        "standing": standing,
        "uses": first_uses,
        "proof_line": proof_line,
        "why": why,
    }
    environment.globals |= {"OUTCOMES": OUTCOMES, "NOT_CHECKED": NOT_CHECKED, "RULES": RULES}
    tasks = results.tasks
    page = environment.get_template("page.html").render(
        results=results,
        title=_title(results),
        version=version("specgap"),
        style=asset("page.css"),
        script=asset("page.js"),
        overall=figures.group("", tasks),
        at_risk=figures.tests_at_risk(tasks),
        outcomes=Counter(task.outcome for task in tasks),
        repositories=figures.by_repository(tasks),
        rules=figures.by_rule(tasks),
        chains=chains(results),
        scores=_scores(results),
        listed=sorted((task for task in tasks if task.entries or task.outcome != "clean"), key=_urgency),
    )
    return printable(page)


def _scores(results: Results) -> object:
    if results.rescoring is None:
        return None
    from specgap.report.scores_page import scores_page

    return scores_page(results.rescoring)


def _title(results: Results) -> str:
    """The data file, or the folder that holds all the tasks."""
    homes = [report.home for report in results.reports]
    return Path(commonpath(homes)).name if len({home.anchor for home in homes}) == 1 else ""


def _urgency(task: Task) -> tuple[int, int]:
    return list(OUTCOMES).index(task.outcome), -task.report.blocked_tests


def asset(name: str) -> Markup:
    return Markup(files(__package__).joinpath("templates", name).read_text(encoding="utf-8"))


def _digest(text: str) -> str:
    """How a content security policy allows one inline script or style."""
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"


def _prose(text: str) -> Markup:
    """Code spans are the only markup. All else is escaped."""
    return Markup(CODE_SPANS.renderInline(one_line(text)))


def _quote(excerpt: Excerpt, whole: Document | None = None) -> Quote:
    """An excerpt has only its first line. The rest of a wrapped sentence is taken from the `whole` text."""
    span, line = excerpt.span, excerpt.line
    start, end = span.column - 1, span.end_column - 1
    if span.end_line > span.line:
        lines = Lines(whole.text if whole else "")
        if lines.line(span.line) == line:
            line = " ".join(map(lines.line, range(span.line, span.end_line + 1)))
            end += len(line) - len(lines.line(span.end_line))
        else:
            end = len(line)
            line += " …"
    line, end = one_line(line), min(end, start + MAX_MARKED)
    before, after = line[:start].lstrip(), line[end:].rstrip()
    return Quote(
        f"{excerpt.path}, line {span.line}",
        f"…{before[-CONTEXT:]}" if len(before) > CONTEXT else before,
        line[start:end],
        f"{after[:CONTEXT]}…" if len(after) > CONTEXT else after,
    )
