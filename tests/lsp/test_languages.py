"""Each language warns, is fixed and clears in the editor."""

import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("example", "file", "name"),
    [
        ("rust-queue", "solution/src/lib.rs", "Full"),
        ("typescript-slug", "tests/src/slug.test.ts", "maxChars"),
        ("java-parcel", "tests/src/test/java/shop/ParcelTest.java", "insure"),
    ],
)
async def test_a_gap_follows_the_code_and_is_fixed(editor, tmp_path, example, file, name):
    task = shutil.copytree(EXAMPLES / example, tmp_path / example)
    test = task / file
    await editor.start(task)
    editor.open(test)
    (before,) = await editor.sees(test, 1)
    editor.type(test, "// One more line.\n" + editor.buffers[test])
    await editor.until(
        lambda: [gap.range.start.line for gap in editor.shown(test)] == [before.range.start.line + 1]
    )
    (gap,) = editor.shown(test)
    assert editor.marked(test, gap) == name
    (fix,) = [action for action in await editor.actions(test, gap) if action.is_preferred]
    editor.apply(fix.edit)
    await editor.sees(test, 0)
