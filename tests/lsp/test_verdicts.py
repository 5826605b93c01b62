"""Conventions, misnamed words and chains in the editor."""

from support import PYTHON_TASK, write


async def test_a_misnamed_word_is_corrected_wherever_it_stands(editor, tmp_path):
    write(
        tmp_path,
        PYTHON_TASK
        | {"task.md": "Give `retry` a `maxJitter`.\r\n\r\nCall 🎲 `retry(f, maxJitter=1)`.\r\n".encode()},
    )
    text = tmp_path / "task.md"
    await editor.start(tmp_path)
    (gap,) = await editor.sees(text, 1)
    assert (gap.code, editor.marked(text, gap)) == ("misnamed", "maxJitter")
    (fix,) = [action for action in await editor.actions(text, gap) if action.title.startswith("Change")]
    assert fix.title == "Change `maxJitter` to `max_jitter` in the text"
    editor.apply(fix.edit)
    await editor.sees(text, 0)
    assert editor.buffers[text] == "Give `retry` a `max_jitter`.\r\n\r\nCall 🎲 `retry(f, max_jitter=1)`.\r\n"


async def test_a_hover_shows_the_evidence_of_a_convention(editor, tmp_path):
    base = "def parse_date(text): ...\ndef parse_time(text): ...\n"
    files = {
        "task.md": "Parse a `span` too.",
        "base/clock.py": base,
        "solution/clock.py": f"{base}def parse_span(text): ...\n",
        "tests/test_clock.py": "from clock import parse_span\n\ndef test_it():\n    parse_span('')\n",
    }
    test = write(tmp_path, files) / "tests/test_clock.py"
    await editor.start(tmp_path)
    editor.open(test)
    shown = await editor.hover(test, 0, 20)
    assert "`parse_span` follows from `span`, like `parse_date`, `parse_time`." in shown
    assert editor.shown(test) == []


async def test_a_chain_follows_the_earlier_text(editor, tmp_path):
    write(tmp_path / "m1", PYTHON_TASK)
    write(tmp_path / "m2", PYTHON_TASK | {"specgap.toml": '[task]\nafter = ["../m1"]'})
    first, second = tmp_path / "m1/task.md", tmp_path / "m2/task.md"
    await editor.start(tmp_path)
    await editor.until(lambda: any("1 later task" in gap.message for gap in editor.shown(first)))
    await editor.sees(second, 0)
    assert "It also blocks m2 (1 test)." in await editor.hover(first, 0, 1)

    editor.type(first, "Add `max_jitter`.")
    await editor.sees(first, 0)
    assert "The earlier task m1 states it" in await editor.hover(tmp_path / "m2/tests/test_net.py", 4, 20)
