"""Whatever a data set holds reaches a terminal or a spreadsheet as text."""

import csv
import io
import json
import re

import pytest

from specgap.cli import main
from specgap.cli.check import FORMATS
from support import PYTHON_TASK, write

CODES = "\x1b[2J\x07\x08\r\x7f\x9b\x85\u061c\u200e\u200f\u202e\u2066"
CONTROL = re.compile(f"[{re.escape(CODES.replace('[2J', ''))}]")
NAME = f"=1+{CODES}"
QUOTED = json.dumps(NAME)


@pytest.fixture
def said(tmp_path, monkeypatch, capfd):
    """Both streams of a command, run on tasks with the codes in every name, text and error."""
    inert = NAME.replace("\r", "")
    test = f'from net import retry\n\n\ndef test_retry():\n    assert retry(print, max_jitter=1) == "No {inert} way"\n'
    files = {
        "task.md": f"Let `retry` wait {NAME}.\n",
        "solution/net.py": f'def retry(call, max_jitter=0):\n    return "No {inert} way"\n',
        f"tests/test_{NAME}.py": test,
        f"tests/{NAME}.rb": "",
        "specgap.toml": f"[task]\nid = {QUOTED}\nafter = [{QUOTED}]\n[[waiver]]\nname = {QUOTED}\nreason = {QUOTED}\n",
    }
    write(tmp_path / NAME, PYTHON_TASK | {name: text.encode() for name, text in files.items()})
    write(tmp_path / f"@{NAME}", PYTHON_TASK | {"specgap.toml": f"{QUOTED} = 1"})
    row = {
        "instance_id": NAME,
        "repo": NAME,
        "base_commit": NAME,
        "test_patch": NAME,
        "problem_statement": NAME,
    }
    write(tmp_path, {f"{NAME}.jsonl": json.dumps(row)})
    monkeypatch.chdir(tmp_path)

    def said(*arguments):
        monkeypatch.setattr("sys.argv", ["specgap", *arguments])
        with pytest.raises(SystemExit):
            main()
        return capfd.readouterr()

    return said


@pytest.mark.parametrize(
    "arguments",
    [
        *(["check", "--format", form] for form in FORMATS),
        ["fix", "--diff"],
        ["fix", NAME],
        ["fix", "--format", "json", NAME],
        ["explain", "max_jitter", NAME],
        ["waive", "max_jitter", NAME, "--reason=r"],
        ["waive", "other", NAME, "--reason=r"],
        ["clone", "--dry-run"],
        ["init", NAME],
        ["preflight"],
    ],
    ids=ascii,
)
def test_no_command_prints_a_control_code(said, arguments):
    output = "".join(said(*arguments)).replace("\r\n", "\n")
    assert re.search(r"\[2J|\\\[2J", output)
    assert not CONTROL.findall(output)


def test_no_cell_is_a_formula(said):
    cells = [cell for row in csv.reader(io.StringIO(said("check", "--format", "csv").out)) for cell in row]
    assert {"'=", "'@"} <= {cell[:2] for cell in cells}
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_an_error_is_one_line(said, tmp_path):
    """A line of its own could be a command to a CI runner."""
    write(tmp_path / "lines", PYTHON_TASK | {"specgap.toml": b'"a\\n::error::forged" = 1'})
    assert said("check", "lines", "--format", "json").err.count("\n") == 1
