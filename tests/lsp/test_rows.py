"""Warnings on the rows of an open data set."""

import json
import shutil

import pytest
from lsprotocol import types

from editor import PULL
from rows import Depot, jsonl
from support import PYTHON_TASK, write


@pytest.fixture
def depot(tmp_path):
    return Depot(tmp_path / "repos")


async def start(editor, depot, folder, **more):
    await editor.start(folder, initialization_options={"repos": str(depot.repos)}, **more)


def seen(editor, path):
    return [(found.range.start.line, found.code, editor.marked(path, found)) for found in editor.shown(path)]


async def test_gaps_show_at_their_names_until_the_file_is_closed(editor, depot, tmp_path):
    patch = depot.test_patch.replace("+\tp.Drain(0)", '+\t/* Drain "é😀" */ p.Drain(0)')
    row = depot.row(test_patch=patch, problem_statement="defaultSize")
    lines = [
        json.dumps(row),
        "",
        json.dumps(row, ensure_ascii=False),
        "{cut",
        json.dumps(depot.row("x", repo="no/such")),
    ]
    folder = write(
        tmp_path / "set", {"rows.jsonl": "\r\n".join(lines).encode("utf-8-sig"), "log.jsonl": "{cut"}
    )
    path = folder / "rows.jsonl"
    await start(editor, depot, folder)
    editor.open(folder / "log.jsonl")
    editor.open(path)
    first, second, *_ = await editor.sees(path, 4)
    assert seen(editor, path) == [
        (0, "hidden-name", "Drain"),
        (2, "hidden-name", "Drain"),
        (3, "invalid-task", "{cut"),
        (4, "invalid-task", '"x"'),
    ]
    assert first.range.start.character == lines[0].index("Drain(0)")
    assert second.range.start.character == lines[2].index("Drain(0)") + 1
    assert first.message.endswith("(blocks 2 tests); see pool/pool_test.go:7")
    assert editor.shown(folder / "log.jsonl") == []
    editor.close(path)
    await editor.sees(path, 0)


async def test_only_changed_rows_are_audited_again(editor, depot, tmp_path):
    rows = [depot.row(name, problem_statement="defaultSize") for name in "ab"]
    path = write(tmp_path / "set", {"rows.jsonl": jsonl(rows)}) / "rows.jsonl"
    await start(editor, depot, path.parent)
    editor.open(path)
    await editor.sees(path, 2)

    # Without its repository, any row that is audited fails.
    shutil.move(depot.repos, tmp_path / "away")
    editor.type(path, jsonl([depot.row("new"), rows[1], rows[0]]).decode())
    await editor.sees(path, 3)
    assert [found[:2] for found in seen(editor, path)] == [
        (0, "invalid-task"),
        (1, "hidden-name"),
        (2, "hidden-name"),
    ]

    shutil.move(tmp_path / "away", depot.repos)
    editor.save(path)
    await editor.sees(path, 4)
    editor.type(path, editor.buffers[path].replace('"defaultSize"', '"`Drain` defaultSize"'))
    await editor.sees(path, 2)


async def test_the_manifest_beside_it_counts(editor, depot, tmp_path):
    path = write(tmp_path / "set", {"rows.jsonl": jsonl([depot.pro()])}) / "rows.jsonl"
    await start(editor, depot, path.parent)
    editor.open(path)
    await editor.sees(path, 1)
    write(path.parent, {"specgap.toml": '[dataset]\ntext = ["problem_statement"]\n'})
    await editor.sees(path, 2)


async def test_other_tasks_do_not_wait_for_a_long_data_set(editor, depot, tmp_path):
    folder = write(tmp_path / "set", {"rows.jsonl": jsonl(depot.row(str(n)) for n in range(3000))})
    write(folder / "task", PYTHON_TASK)
    await start(editor, depot, folder)
    editor.open(folder / "rows.jsonl")
    await editor.until(lambda: editor.shown(folder / "rows.jsonl"))
    editor.type(folder / "task/task.md", "Add `max_jitter`.")
    assert [task.status for task in await editor.tasks()] == ["clean"]
    assert len(editor.shown(folder / "rows.jsonl")) < 6000


async def test_a_client_that_pulls_and_cannot_be_told_to_again(editor, depot, tmp_path):
    path = write(tmp_path / "set", {"rows.jsonl": jsonl([depot.row()])}) / "rows.jsonl"
    await start(
        editor, depot, path.parent, capabilities=types.ClientCapabilities(text_document=PULL.text_document)
    )
    editor.open(path)
    pulled = await editor.client.text_document_diagnostic_async(
        types.DocumentDiagnosticParams(editor.identify(path))
    )
    assert [editor.marked(path, found) for found in pulled.items] == ["defaultSize", "Drain"]
