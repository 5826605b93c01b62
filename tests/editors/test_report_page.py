"""The HTML report in Chromium. The steps are in report_page.mjs."""

import os
import subprocess
from pathlib import Path

import pytest

from reporting import hostile, mixed, need, report
from specgap.report.formats import render
from specgap.report.results import Results

ROOT = Path(__file__).parents[2]


def everyday():
    long = "instance_" + "0123456789abcdef" * 6
    findings = [need("Refill"), need("WithSize", "convention", evidence="It follows `WithName`.")]
    return [
        *mixed(),
        report(long, *findings, need(long, rule="hidden-path"), repository="b/net", after=("fine",)),
    ]


def large():
    needs = [[need(f"name{number}x{more}") for more in range(3)] for number in range(2000)]
    return [report(f"task-{number}", *its, repository=f"r/{number % 40}") for number, its in enumerate(needs)]


@pytest.mark.parametrize(
    ("scenario", "reports"),
    [
        ("filters", everyday),
        ("noScript", everyday),
        ("looks", everyday),
        ("inert", hostile),
        ("quick", large),
    ],
)
def test_the_page(program, tmp_path, scenario, reports):
    node, chromium = program("node"), program("chromium")
    if not (ROOT / "node_modules").exists():
        subprocess.run([program("npm"), "ci"], cwd=ROOT, check=True)
    page = tmp_path / "report.html"
    page.write_text(render("html", Results(reports())), encoding="utf-8")
    command = [node, Path(__file__).with_name("report_page.mjs"), scenario, page.as_uri()]
    subprocess.run(command, env=os.environ | {"CHROMIUM": chromium}, check=True)
