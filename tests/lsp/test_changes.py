"""Keeping up with the disk and the keyboard."""

import asyncio
import shutil

from lsprotocol import types

from editor import PULL
from support import GO_TASK, PYTHON_TASK, commit, git, part, run, write


async def test_changes_on_disk(editor, tmp_path):
    folder = write(tmp_path / "one", PYTHON_TASK)
    test, text = folder / "tests/test_net.py", folder / "task.md"
    await editor.start(tmp_path)
    await editor.sees(test, 1)

    text.write_text("Add `max_jitter`.\n")
    await editor.sees(test, 0)

    (folder / ".task.md.swap").write_text("Wait.\n")
    (folder / ".task.md.swap").replace(text)
    await editor.sees(test, 1)

    shutil.copy(folder / "solution/net.py", folder / "base/net.py")
    await editor.sees(test, 0)
    assert [task.status for task in await editor.tasks()] == ["clean"]


async def test_tasks_come_move_and_go(editor, tmp_path):
    root = write(tmp_path / "root", {f"stays/{name}": text for name, text in PYTHON_TASK.items()})
    await editor.start(root)
    await editor.sees(root / "stays/task.md", 1)

    write(root / "deep/new", GO_TASK)
    await editor.sees(root / "deep/new/task.md", 2)

    (root / "deep/new").rename(root / "renamed")
    await editor.sees(root / "deep/new/task.md", 0)
    await editor.sees(root / "renamed/task.md", 2)
    (root / "renamed/tests/pool/pool_test.go").write_text("package pool\n\nvar _ = defaultSize\n")
    await editor.sees(root / "renamed/task.md", 1)

    write(tmp_path / "outside", PYTHON_TASK).rename(root / "moved-in")
    await editor.sees(root / "moved-in/task.md", 1)
    (root / "moved-in/tests/test_net.py").write_text("import net\n")
    await editor.sees(root / "moved-in/task.md", 0)

    editor.open(root / "renamed/task.md")
    shutil.rmtree(root / "renamed")
    await editor.until(lambda: not editor.shown(root / "renamed/task.md"))
    assert [task.id for task in await editor.tasks()] == ["moved-in", "stays"]
    assert len(editor.shown(root / "stays/task.md")) == 1


async def test_a_checkout_beside_the_task(editor, tmp_path):
    repo = tmp_path / "project"
    commit(repo, part(GO_TASK, "base"))
    assert run("init", "../task", cwd=repo).returncode == 0
    git(repo, "checkout", "-qb", "feature")
    commit(repo, part(GO_TASK, "solution") | part(GO_TASK, "tests"))
    test = repo / "pool/pool_test.go"
    await editor.start(tmp_path / "task")
    await editor.sees(test, 2)

    git(repo, "checkout", "-q", "main")
    await editor.sees(test, 0)

    editor.type(repo / "pool/new_test.go", "package pool\n\nvar _ = neverSaved\n")
    (gap,) = await editor.sees(repo / "pool/new_test.go", 1)
    assert "`neverSaved`" in gap.message


async def test_a_watched_folder_is_replaced(editor, tmp_path):
    root = write(tmp_path / "root", PYTHON_TASK)
    await editor.start(root)
    await editor.sees(root / "task.md", 1)
    shutil.rmtree(root)
    await editor.sees(root / "task.md", 0)
    write(root, GO_TASK)
    await editor.sees(root / "task.md", 2)
    (root / "tests/pool/pool_test.go").write_text("package pool\n")
    await editor.sees(root / "task.md", 0)


async def test_links_and_a_manifest_above(editor, tmp_path):
    real = write(tmp_path / "real", {"README.md": ""})
    outside = write(tmp_path / "outside", GO_TASK)
    (root := tmp_path / "root").symlink_to(real)
    await editor.start(root)
    await editor.tasks()
    (real / "linked").symlink_to(outside)
    await editor.sees(root / "linked/task.md", 2)
    (outside / "tests/pool/pool_test.go").write_text("package pool\nvar _ = defaultSize\n")
    await editor.sees(root / "linked/task.md", 1)
    write(tmp_path, {"specgap.toml": '[rules]\nhidden-name = "off"'})
    await editor.sees(root / "linked/task.md", 0)


async def test_several_folders(editor, tmp_path):
    one, two, three = (write(tmp_path / name, PYTHON_TASK) for name in ("one", "two", "three"))
    await editor.start(one, two)
    assert [task.id for task in await editor.tasks()] == ["one", "two"]
    added, removed = ([types.WorkspaceFolder(folder.as_uri(), folder.name)] for folder in (three, one))
    event = types.WorkspaceFoldersChangeEvent(added, removed)
    editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))
    await editor.sees(three / "task.md", 1)
    await editor.sees(one / "task.md", 0)
    assert [(task.id, task.needs[0].name) for task in await editor.tasks()] == [
        ("three", "max_jitter"),
        ("two", "max_jitter"),
    ]


async def test_a_file_opened_with_no_folder(editor, tmp_path):
    test = write(tmp_path, PYTHON_TASK) / "tests/test_net.py"
    await editor.start()
    editor.open(test)
    await editor.sees(test, 1)


async def test_pull(editor, tmp_path):
    write(tmp_path, PYTHON_TASK)
    test, text = tmp_path / "tests/test_net.py", tmp_path / "task.md"
    client = editor.client

    async def pull_workspace(previous=()):
        ids = [types.PreviousResultId(item.uri, item.result_id) for item in previous]
        return (await client.workspace_diagnostic_async(types.WorkspaceDiagnosticParams(ids))).items

    result = await editor.start(root_uri=tmp_path.as_uri(), capabilities=PULL)
    assert result.capabilities.diagnostic_provider.workspace_diagnostics
    first = await pull_workspace()
    assert {item.uri: len(item.items) for item in first} == {test.as_uri(): 1, text.as_uri(): 1}
    assert [item.kind for item in await pull_workspace(first)] == ["unchanged", "unchanged"]

    await editor.until(lambda: client.diagnostic_refresh_count == 1)
    editor.type(text, "Add `max_jitter`.\n")
    report = await client.text_document_diagnostic_async(
        types.DocumentDiagnosticParams(editor.identify(test))
    )
    assert not report.items
    assert [len(item.items) for item in await pull_workspace(first)] == [0, 0]
    await editor.until(lambda: client.diagnostic_refresh_count == 2)
    assert not client.diagnostics, "nothing is pushed to a client that pulls"


async def test_neovim_is_pushed_to(editor, tmp_path):
    write(tmp_path, PYTHON_TASK)
    result = await editor.start(tmp_path, capabilities=PULL, client_info=types.ClientInfo("Neovim"))
    assert result.capabilities.diagnostic_provider is None
    await editor.sees(tmp_path / "task.md", 1)


async def test_the_first_scan_shows_progress(editor, tmp_path):
    for name in "abc":
        write(tmp_path / name, PYTHON_TASK)
    window = types.WindowClientCapabilities(work_done_progress=True)
    await editor.start(tmp_path, capabilities=types.ClientCapabilities(window=window))
    await editor.tasks()
    (steps,) = editor.client.progress_reports.values()
    assert [step.kind for step in steps] == ["begin", "report", "report", "report", "end"]
    assert steps[-2].message == "3/3"


async def test_bad_input_leaves_the_server_and_the_other_tasks(editor, tmp_path):
    good = write(tmp_path / "good", PYTHON_TASK)
    bad = write(tmp_path / "bad", PYTHON_TASK | {"specgap.toml": '[task]\ntets = "tests"\n'})
    await editor.start(tmp_path)
    (error,) = await editor.sees(bad / "specgap.toml", 1)
    assert (error.code, editor.marked(bad / "specgap.toml", error)) == ("invalid-task", "tets")
    await editor.sees(good / "task.md", 1)
    editor.type(bad / "specgap.toml", '[task]\ntests = "tests"\n')
    await editor.sees(bad / "specgap.toml", 0)
    await editor.sees(bad / "task.md", 1)


async def test_half_typed_code_flashes_nothing(editor, tmp_path):
    files = {"task.md": "", "base/pool/pool.go": "package pool\n\nconst defaultSize = 8\n"}
    test = write(tmp_path, files | {"tests/pool/pool_test.go": "package pool\n"}) / "tests/pool/pool_test.go"
    await editor.start(tmp_path)
    editor.open(test)
    await editor.tasks()
    ever = []

    async def look():
        while True:
            ever.extend(editor.shown(test))
            await asyncio.sleep(0.005)

    looking = asyncio.create_task(look())
    editor.type(test, "package pool\n\nvar _ = ()\n")
    await editor.tasks()
    for length in range(1, len("defaultSize") + 1):
        editor.type(test, f"package pool\n\nvar _ = ({'defaultSize'[:length]})\n")
        await asyncio.sleep(0.02)
    await editor.tasks()
    editor.type(test, "package pool\n\nvar _ = helper()\n\nfunc helper( int {\n")
    await editor.tasks()
    looking.cancel()
    assert ever + editor.shown(test) == []

    editor.save(test)
    assert [d.code for d in await editor.sees(test, 1)] == ["unchecked-file"]
