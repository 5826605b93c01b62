"""Warnings, quick fixes and hovers."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from editor import path_of
from support import GO_TASK, PYTHON_TASK, audit, gaps, write


async def test_warn_then_quick_fix_then_clear(editor, tmp_path):
    write(tmp_path, GO_TASK)
    test, text = tmp_path / "tests/pool/pool_test.go", tmp_path / "task.md"
    await editor.start(tmp_path)
    editor.open(test)
    size, drain = await editor.sees(test, 2)
    assert (drain.source, drain.code, drain.severity) == (
        "specgap",
        "hidden-name",
        types.DiagnosticSeverity.Warning,
    )
    assert drain.message == "Tests need `Pool.Drain`, which the task never names (blocks 2 tests)"
    assert [editor.marked(test, d) for d in (size, drain)] == ["defaultSize", "Drain"]

    in_text = await editor.sees(text, 2)
    assert editor.marked(text, in_text[0]) == "Its size has a default."
    assert in_text[0].related_information[0].location == types.Location(test.as_uri(), size.range)
    assert size.related_information[0].location == types.Location(text.as_uri(), in_text[0].range)

    (fix,) = [action for action in await editor.actions(test, drain) if action.is_preferred]
    assert (fix.title, fix.kind, list(fix.diagnostics)) == (
        "State `Pool.Drain` in the addendum",
        "quickfix",
        [drain],
    )
    editor.apply(fix.edit)
    assert await editor.sees(test, 1) == [size]
    assert "`func (p *Pool) Drain(keep int) error`" in editor.buffers[text]
    assert text.read_text() == GO_TASK["task.md"], "the server itself writes nothing"

    (fix,) = [action for action in await editor.actions(test, size) if action.is_preferred]
    editor.apply(fix.edit)
    await editor.sees(test, 0)
    await editor.sees(text, 0)
    editor.close(text)
    await editor.sees(test, 2)


async def test_fix_all_creates_the_addendum(editor, tmp_path):
    write(tmp_path, GO_TASK | {"specgap.toml": '[task]\naddendum = "notes.md"\n'})
    text = tmp_path / "task.md"
    await editor.start(tmp_path)
    first, _ = await editor.sees(text, 2)
    (fix,) = await editor.actions(text, first, only=["source.fixAll"])
    editor.apply(fix.edit)
    await editor.sees(text, 0)
    editor.save(tmp_path / "notes.md")
    assert audit(tmp_path)["status"] == "clean"


async def test_edits_for_a_plain_client_keep_crlf(editor, tmp_path):
    write(tmp_path, PYTHON_TASK | {"task.md": "# 🎲 Retry\r\n\r\nWait at random 🎲".encode()})
    text = tmp_path / "task.md"
    await editor.start(tmp_path, capabilities=types.ClientCapabilities())
    (gap,) = await editor.sees(text, 1)
    fix = (await editor.actions(text, gap))[0]
    assert fix.edit.document_changes is None
    editor.apply(fix.edit)
    await editor.sees(text, 0)
    assert editor.buffers[text].startswith(
        "# 🎲 Retry\r\n\r\nWait at random 🎲\r\n\r\n## Interface addendum\r\n\r\n- The"
    )


async def test_an_ordinary_word_can_be_made_code(editor, tmp_path):
    write(tmp_path, GO_TASK | {"task.md": "Use `defaultSize`. Drain empties a pool.\n"})
    text = tmp_path / "task.md"
    await editor.start(tmp_path)
    (gap,) = await editor.sees(text, 1)
    assert editor.marked(text, gap) == "Drain"
    editor.apply(next(a for a in await editor.actions(text, gap) if "as code" in a.title).edit)
    await editor.sees(text, 0)
    assert editor.buffers[text] == "Use `defaultSize`. `Drain` empties a pool.\n"


async def test_waiving_asks_for_the_reason_in_the_manifest(editor, tmp_path):
    write(tmp_path, PYTHON_TASK)
    test, manifest = tmp_path / "tests/test_net.py", tmp_path / "specgap.toml"
    await editor.start(tmp_path)
    (gap,) = await editor.sees(test, 1)
    editor.apply(next(a for a in await editor.actions(test, gap) if a.title.startswith("Waive")).edit)
    await editor.sees(test, 0)
    assert [d.code for d in await editor.sees(manifest, 1)] == ["unexplained-waiver"]

    editor.type(manifest, editor.buffers[manifest].replace("TODO: say", "See ![this](x) on"))
    await editor.sees(manifest, 0)
    assert r"waived in specgap.toml. See !\[this\](x)" in await editor.hover(test, 4, 20)

    editor.type(tmp_path / "task.md", "Add `max_jitter`.\n")
    assert [d.code for d in await editor.sees(manifest, 1)] == ["stale-waiver"]


async def test_the_waive_command_takes_a_reason(editor, tmp_path):
    write(tmp_path, PYTHON_TASK)

    editor.accept_edits()

    def waive(reason):
        return editor.command(
            "specgap.waive", {"path": str(tmp_path), "name": "max_jitter", "reason": reason}
        )

    await editor.start(tmp_path)
    with pytest.raises(JsonRpcInvalidParams, match="needs a reason"):
        await waive(" ")
    (changed,) = await waive("It follows `max_wait`.")
    assert changed["uri"] == (tmp_path / "specgap.toml").as_uri()
    editor.save(tmp_path / "specgap.toml")
    assert gaps(audit(tmp_path)) == []


async def test_a_stale_line_is_removed(editor, tmp_path):
    line = "- The module `net` must declare the function `gone` (relied on by 1 required test).\n"
    write(tmp_path, PYTHON_TASK | {"task.md": f"Add `max_jitter`.\n\n## Interface addendum\n\n{line}"})
    text = tmp_path / "task.md"
    await editor.start(tmp_path)
    (stale,) = await editor.sees(text, 1)
    assert stale.code == "stale-addendum"
    editor.apply((await editor.actions(text, stale, only=["quickfix"]))[0].edit)
    await editor.sees(text, 0)
    assert editor.buffers[text] == "Add `max_jitter`.\n"


async def test_hover_says_why(editor, tmp_path):
    write(tmp_path, GO_TASK | {"task.md": "# Pools\n\nThe size is `defaultSize`.\n"})
    test = tmp_path / "tests/pool/pool_test.go"
    await editor.start(tmp_path)
    assert "Not a gap: it is stated in task.md, line 3." in await editor.hover(test, 5, 20)
    assert "A gap: the base lacks it" in await editor.hover(test, 6, 4)
    assert "`TestDrain`" in await editor.hover(tmp_path / "task.md", 2, 15)
    assert await editor.hover(test, 0, 2) is None


@pytest.mark.parametrize(("encoding", "column"), [("utf-16", 17), ("utf-8", 19), ("utf-32", 16)])
async def test_a_gap_shows_in_a_patch(editor, tmp_path, encoding, column):
    patch = '--- /dev/null\n+++ b/test_net.py\n@@ -0,0 +1,3 @@\n+from net import retry\n+def test_a():\n+    retry("🎲", max_jitter=1)\n'
    files = {name: text for name, text in PYTHON_TASK.items() if not name.startswith("tests/")}
    folder = write(tmp_path / "é a task", files | {"test.patch": patch})
    general = types.GeneralClientCapabilities(position_encodings=[encoding])
    await editor.start(tmp_path, capabilities=types.ClientCapabilities(general=general))
    (gap,) = await editor.sees(folder / "test.patch", 1)
    assert gap.range == types.Range(types.Position(5, column), types.Position(5, column + len("max_jitter")))
    assert path_of(gap.related_information[0].location.uri) == folder / "task.md"
