"""Names and line ends that need care. Windows and macOS are simulated, by what their editors send."""

import ntpath
import os
import sys
from pathlib import PureWindowsPath
from unicodedata import normalize
from urllib.parse import quote

import pytest
from pygls import uris

from specgap.lsp import mapper
from specgap.lsp.buffers import Buffer
from support import PYTHON_TASK, write
from wire import serving

NAMES = ["two words", normalize("NFC", "café"), normalize("NFD", "thé"), "100% %41", "#1;a&b+c", "任务 🙂"]
CRLF = {name: text.replace("\n", "\r\n").encode() for name, text in PYTHON_TASK.items()}


async def test_odd_names_with_crlf(tmp_path):
    root = tmp_path / "my tâches #%20"
    tests = [write(root / name, CRLF) / "tests/test_net.py" for name in NAMES]
    tests = [test.rename(test.with_name(f"test_{name}.py")) for test, name in zip(tests, NAMES, strict=True)]
    place = {"start": {"line": 4, "character": 17}, "end": {"line": 4, "character": 27}}
    async with serving() as wire:
        # As Neovim does, this leaves some punctuation bare and writes escapes in lower case.
        wire.uri = lambda path: "file://" + quote(str(path), safe="/;&+").replace("%C3", "%c3")
        await wire.start(root)
        for test in tests:
            await wire.until(lambda test=test: test.as_uri() in wire.diagnostics)
            assert [item["range"] for item in wire.diagnostics.pop(test.as_uri())] == [place]
            wire.type(test, "\r\n" + CRLF["tests/test_net.py"].decode())
            await wire.request("specgap/tasks")
            (moved,) = wire.diagnostics[wire.uri(test)]
            assert moved["range"]["start"] == {"line": 5, "character": 17}
            (test.parents[1] / "task.md").write_bytes(b"Wait.\r\nAdd `max_jitter`.\r\n")
            await wire.sees(test, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="needs names of any bytes")
async def test_a_name_that_the_editor_spells_otherwise_or_cannot_spell(tmp_path):
    stored, sent = (tmp_path / normalize(form, "résumé") / "task.md" for form in ("NFD", "NFC"))
    write(stored.parent, PYTHON_TASK)
    latin = write(tmp_path / os.fsdecode(b"caf\xe9"), PYTHON_TASK) / "task.md"
    async with serving() as wire:
        await wire.start(tmp_path)
        await wire.until(lambda: {stored.as_uri(), latin.as_uri()} <= wire.diagnostics.keys())
        wire.type(sent, "Wait.\n")
        await wire.sees(sent, 1)
        assert stored not in wire.shown
        wire.type(sent, "Add `max_jitter`.\n")
        await wire.sees(stored.parent / "tests/test_net.py", 0)
        assert len((await wire.request("specgap/tasks"))["tasks"]) == 2
        assert wire.warnings == []


@pytest.mark.parametrize(
    ("sent", "stored", "closed"),
    [
        ("file:///c%3A/My%20Tasks/task.md", r"C:\My Tasks\task.md", "file:///c:/My%20Tasks/task.md"),
        ("file:///C:/My%20Tasks/task.md", r"c:\my tasks\task.md", "file:///c:/My%20Tasks/task.md"),
        ("file:///D%3a/%231/100%25.md", r"D:\#1\100%.md", "file:///d:/%231/100%25.md"),
        (
            "file://files/share/a%20b/task.md",
            r"\\files\share\a b\task.md",
            "file://files/share/a%20b/task.md",
        ),
        ("file:////files/share/task.md", r"\\files\share\task.md", "file://files/share/task.md"),
    ],
)
def test_windows_uris(monkeypatch, sent, stored, closed):
    monkeypatch.setattr(uris, "IS_WIN", True)
    monkeypatch.setattr(mapper, "Path", PureWindowsPath)
    monkeypatch.setattr(mapper, "absolute", lambda path: PureWindowsPath(ntpath.normpath(path)))
    path = mapper.path_of(sent)
    assert path.is_absolute()
    assert mapper.Mapper("utf-16", {path: Buffer(sent, 1, "", False)}).uri(PureWindowsPath(stored)) == sent
    assert mapper.Mapper("utf-16", {}).uri(path) == closed
    assert mapper.path_of(closed) == path
