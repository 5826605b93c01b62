"""Benchmarks that are stored as folders, in the editor."""

import asyncio
import shutil

import pytest

from editor import PATIENCE
from folder_formats import (
    TEXT,
    TEXT_FILES,
    chain_rows,
    deepswe,
    harbor,
    stored,
    swe_chain,
    swe_milestone,
    terminal_bench,
)
from support import audit, write


async def start(editor, tmp_path):
    await editor.start(tmp_path / "set", initialization_options={"repos": str(tmp_path / "repos")})


async def ids(editor):
    return [task.id for task in await editor.tasks()]


async def lists(editor, expected):
    async with asyncio.timeout(PATIENCE):
        while await ids(editor) != expected:
            await asyncio.sleep(0.02)


@pytest.mark.parametrize("layout", TEXT_FILES)
async def test_the_warning_is_on_the_text_and_the_fix_clears_it(editor, tmp_path, layout):
    text = stored(tmp_path, layout) / TEXT_FILES[layout]
    await start(editor, tmp_path)
    (gap,) = await editor.sees(text, 1)
    assert editor.marked(text, gap).endswith(("Retry", TEXT.strip()))
    editor.apply(next(action for action in await editor.actions(text, gap) if action.is_preferred).edit)
    await editor.sees(text, 0)
    editor.save(text)
    assert audit(tmp_path / "set", repos=tmp_path / "repos")["status"] == "clean"


@pytest.mark.parametrize("layout", [deepswe, terminal_bench, swe_chain, swe_milestone])
async def test_a_waiver_goes_in_a_new_manifest(editor, tmp_path, layout):
    text = stored(tmp_path, layout) / TEXT_FILES[layout]
    await start(editor, tmp_path)
    (gap,) = await editor.sees(text, 1)
    editor.apply(next(action for action in await editor.actions(text, gap) if "Waive" in action.title).edit)
    await editor.sees(text, 0)
    assert [path.name for path in editor.buffers] == ["specgap.toml"]


async def test_changes_on_disk_to_the_container(editor, tmp_path):
    folder = stored(tmp_path, harbor)
    test, dockerfile = folder / "t/tests/test_net.py", folder / "t/environment/Dockerfile"
    await start(editor, tmp_path)
    (gap,) = await editor.sees(test, 1)
    assert editor.marked(test, gap) == "max_jitter"
    write(folder, {"t/environment/code/net.py": "def retry(call, max_jitter): ...\n"})
    await editor.sees(test, 0)
    dockerfile.write_text("FROM acme/net\n")
    (error,) = await editor.sees(dockerfile, 1)
    assert "the base cannot be known" in error.message


async def test_tasks_come_and_go(editor, tmp_path):
    folder = stored(tmp_path, swe_chain)
    await start(editor, tmp_path)
    chain = "net_1.0.0_to_1.1.0"
    await lists(editor, [f"{chain}/1.1.0"])
    write(folder, {TEXT_FILES[swe_chain]: chain_rows(("1.0.0", "1.1.0", TEXT), ("1.1.0", "1.2.0", TEXT))})
    await lists(editor, [f"{chain}/1.1.0", f"{chain}/1.2.0"])
    for name in ("metadata", "data"):
        shutil.rmtree(folder / name)
    write(folder, {name: text for name, text in harbor().items() if name != "t/task.toml"})
    await lists(editor, [])
    write(folder, {"t/task.toml": ""})
    await lists(editor, ["t"])


async def test_the_gaps_view_fixes_a_task_by_its_row(editor, tmp_path):
    text = stored(tmp_path, terminal_bench) / "t/task.yaml"
    editor.accept_edits()
    await start(editor, tmp_path)
    await editor.sees(text, 1)
    (task,) = (await editor.client.protocol.send_request_async("specgap/overview", {"show": ["gap"]})).tasks
    assert (task.label, task.location.uri) == ("t", text.as_uri())
    assert task.children[0].children[0].label == "retry(max_jitter=)"
    await editor.command("specgap.fix", {"path": task.target.path})
    await editor.sees(text, 0)
    assert editor.buffers[text].endswith("\n\n# Who\nauthor_name:   Ada\n")
