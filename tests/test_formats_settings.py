"""What `specgap.toml` says of a benchmark, and how scored lists are cut."""

import pytest

from specgap.model import SpecgapError
from specgap.tasks.folder import FolderTask
from specgap.tasks.manifest import read_settings
from specgap.trees.files import Files
from support import write


def test_each_key_of_the_dataset_table_is_inherited(tmp_path):
    write(
        tmp_path,
        {
            "specgap.toml": '[dataset]\ntext = ["title"]\nrepo = "a/b"\nrepos = { x = "a/x", y = "a/y" }\n',
            "set/specgap.toml": '[dataset.repos]\ny = "b/y"\n',
        },
    )
    dataset = read_settings(tmp_path / "set/task", Files()).dataset
    assert dataset.text == ("title",)
    assert (dataset.repo.value, dataset.repo.folder) == ("a/b", tmp_path)
    assert dataset.repos == {"x": "a/x", "y": "b/y"}


def test_a_misspelt_dataset_key_is_named(tmp_path):
    write(tmp_path, {"specgap.toml": '[dataset]\nrepoz = "a/b"\n'})
    with pytest.raises(SpecgapError, match="unknown key `repoz` in `dataset`; did you mean"):
        read_settings(tmp_path, Files())


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("ids.txt", b"# Ours\r\nTestA\r\n TestB\r\n\r\nTestBB", "# Ours\r\nTestA\r\n\r\nTestBB"),
        (
            "specgap.toml",
            b'[task]\nscored = [\n  "TestA",  # Old\n  "TestB",\n]\n',
            '[task]\nscored = [\n  "TestA",  # Old\n]\n',
        ),
    ],
)
def test_scored_tests_are_dropped_and_the_rest_is_kept(tmp_path, name, old, new):
    task = FolderTask(write(tmp_path, {"specgap.toml": '[task]\nscored = "ids.txt"\n', name: old}))
    assert task.without_scored(Files(), {"TestB"}) == {tmp_path / name: new}
    assert task.without_scored(Files(), {"TestC"}) == {}
