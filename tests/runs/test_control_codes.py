"""What a task's tests print, and what they call themselves, cannot steer a terminal."""

import re

import pytest

from obliging import BANK, invoke
from specgap.runs.bench import Bench
from specgap.runs.runners.runner import Results
from support import write

CODES = "\x1b]0;title\x07\x1b[2J\x9b1m\r\u202e"
TASK = {
    **BANK,
    "solution/bank.py": BANK["solution/bank.py"] + "LOWEST_SUM = 0\n",
    "tests/test_bank.py": f"from bank import LOWEST_SUM\n{BANK['tests/test_bank.py']}",
}
CALLS = [
    *(("verify", form) for form in ("text", "json")),
    *(("assure", form) for form in ("text", "json", "markdown", "html")),
]


@pytest.mark.parametrize("where", ["id", "log"])
@pytest.mark.parametrize(("command", "form"), CALLS)
def test_no_control_code_is_printed(tmp_path, monkeypatch, command, form, where):
    def test(_bench, edits, *_):
        outcomes = {f"test_bank.py::test_withdraw[marker{CODES}]": "failed" if edits else "passed"}
        return Results(outcomes if where == "id" else {}, f"error: marker{CODES}")

    monkeypatch.setattr(Bench, "test", test)
    monkeypatch.setattr(Bench, "fault", lambda *_: None)
    printed = invoke(command, write(tmp_path, TASK), "--no-sandbox", "--format", form).output_bytes.decode()
    assert "marker" in printed
    assert not re.search("[\x1b\x07\x9b\r\u202e]", printed)
