"""The ways in which rows are stored. A file's first bytes say which, whatever its name."""

import codecs
import re
from pathlib import Path

from specgap.model import Place, SpecgapError
from specgap.tasks.rows.containers.record import MARK, Container, Fields
from specgap.tasks.rows.containers.suffixes import ARROW, CSV, JSON, PARQUET
from specgap.trees.files import Files

SUFFIXES = (*JSON, *CSV, PARQUET, ARROW)
STATE = "state.json"
"""The file in which `save_to_disk` lists a data set's Arrow files."""

JSON_START = re.compile(rb'\s*(\{\s*["}]|\[\s*[{\]])')
LFS_POINTER = b"version https://git-lfs"
FIRST_FIELDS = re.compile(rb'(?i)"(instance_id|base_commit|resolved_issues|\w*patch)"\s*:')


def container_of(path: Path) -> Container:
    from specgap.tasks.rows.containers import columnar, csv_rows, json_rows
    from specgap.tasks.rows.containers.text import head_of

    head = head_of(path)
    if head.startswith(columnar.PARQUET_START):
        return columnar.Parquet(path)
    if head.startswith(columnar.ARROW_STARTS):
        return columnar.Arrow(path, head)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise SpecgapError("is UTF-16; save it as UTF-8", Place(path))
    if head.startswith(LFS_POINTER):
        raise SpecgapError("is a Git LFS pointer; get its content with `git lfs pull`", Place(path))
    if not JSON_START.match(head) and (table := csv_rows.find_table(path, head)):
        return table
    if JSON_START.match(head) or path.name.lower().endswith(json_rows.SUFFIXES):
        return json_rows.JsonRows.of(path, head)
    if path.name.lower().endswith(csv_rows.SUFFIXES):
        cause = f"none of the first {csv_rows.TITLE_LINES} lines is a header with the column `{MARK}`"
        raise SpecgapError(cause, Place(path))
    raise SpecgapError("is neither Parquet, Arrow, JSON nor CSV", Place(path))


def may_hold_rows(path: Path) -> bool:
    """A look at a few bytes, which needs no parser."""
    from specgap.tasks.rows.containers import columnar, csv_rows
    from specgap.tasks.rows.containers.text import head_of

    head = head_of(path)
    if head.startswith(columnar.PARQUET_START):
        return MARK.encode() in columnar.footer(path).lower()
    if head.startswith(columnar.ARROW_STARTS):
        return MARK.encode() in head.lower() and not _is_cache(path)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return MARK.encode() in head.replace(b"\0", b"").lower()
    if path.name.lower().endswith(csv_rows.SUFFIXES) and csv_rows.find_table(path, head):
        return True
    return bool(FIRST_FIELDS.search(head))


def saved_state(path: Path) -> Fields:
    """Empty unless the file is a JSON object."""
    from specgap.tasks.rows.containers.json_rows import parse_row

    try:
        return parse_row(Files().text(path) or "")
    except SpecgapError:
        return {}


def _is_cache(path: Path) -> bool:
    """`datasets` leaves the results of `map` and `filter` beside the files that it saved."""
    try:
        return all(
            file["filename"] != path.name for file in saved_state(path.with_name(STATE))["_data_files"]
        )
    except (LookupError, TypeError):
        return False
