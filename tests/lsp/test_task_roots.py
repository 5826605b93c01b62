"""The editor keeps to a task's roots, of which its workspace folder is one."""

from lsprotocol import types

from support import PYTHON_TASK, write


async def test_a_text_outside_the_roots_is_an_error(editor, tmp_path):
    notes = write(tmp_path, {"notes.md": "hunter2"}) / "notes.md"
    task = write(tmp_path / "set/t", PYTHON_TASK | {"specgap.toml": '[task]\naddendum = "more.md"'})
    (task / "more.md").symlink_to(notes)
    await editor.start(task.parent)
    (found,) = await editor.tasks()
    assert "leads outside the task's roots" in found.error


async def test_the_workspace_folder_is_a_root(editor, tmp_path):
    write(tmp_path, {"text.md": PYTHON_TASK["task.md"]})
    write(tmp_path / "t", PYTHON_TASK | {"specgap.toml": '[task]\ntext = "../text.md"'})
    await editor.start(tmp_path)
    (found,) = await editor.tasks()
    assert (found.error, found.needs[0].name) == (None, "max_jitter")


async def test_a_folder_that_joins_the_workspace_becomes_a_root(editor, tmp_path):
    write(tmp_path, {"text.md": PYTHON_TASK["task.md"]})
    await editor.start(write(tmp_path / "t", PYTHON_TASK | {"specgap.toml": '[task]\ntext = "../text.md"'}))
    assert "leads outside the task's roots" in (await editor.tasks())[0].error
    event = types.WorkspaceFoldersChangeEvent([types.WorkspaceFolder(tmp_path.as_uri(), "all")], [])
    editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))
    assert [task.status for task in await editor.tasks()] == ["gaps"]
