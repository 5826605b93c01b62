"""The one reader of run results. A file's content says which format it has."""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import msgspec

from specgap.model import Missing, Place, SpecgapError, placed
from specgap.scores.matrix import Matrix
from specgap.scores.results import harbor, swebench
from specgap.scores.results.json_matrix import read_matrix
from specgap.scores.results.long import RESULTS, columns_of, read_long
from specgap.scores.results.spreadsheet import read_csv
from specgap.scores.results.tally import Source, Tally
from specgap.tasks.rows.containers import JSON_START, LFS_POINTER, csv_rows, json_rows
from specgap.tasks.rows.containers.record import Fields, reading
from specgap.tasks.rows.containers.suffixes import or_gzipped
from specgap.tasks.rows.containers.text import head_of, unpacked

XML = or_gzipped(".xml")
SUFFIXES = (*csv_rows.SUFFIXES, *json_rows.SUFFIXES, *XML, *or_gzipped(".txt", ".log", ".out"))
GO_EVENT = re.compile(rb'(?m)^\s*\{(?:"(?:Time|ImportPath)": ?"[^"\n]*", ?)?"Action": ?"')
GO_UNBUILT = re.compile(rb"(?m)^FAIL\s+\S+ \[(?:build|setup) failed]")
JUNIT = re.compile(rb"<(?:\w+:)?testsuites?[\s>/]")
RESULT_KEY = re.compile(rf'(?i)"(?:is_)?(?:matrix|resolved_ids|{"|".join(RESULTS)})"\s*:'.encode())
FORMATS = "CSV, JSON lines, JUnit XML, `go test -json`, SWE-bench reports or Harbor jobs"
MAX_BYTES = 1 << 30


def read_results(paths: Sequence[Path], missing: Missing = "unknown") -> list[Matrix]:
    """A matrix for each task, in the input's order. A folder's other files are passed over."""
    tally, trials = Tally(), []
    paths = list(dict.fromkeys(Path(os.path.normpath(path.absolute())) for path in paths))
    top = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths] or "."))
    for path in paths:
        is_folder, has_results = path.is_dir(), False
        if path.exists() and not (is_folder or path.is_file()):
            raise SpecgapError("is a pipe or a device; save the results to a file", Place(path))
        for file in _files(path) if is_folder else [path]:
            with placed(Place(file)), reading(file):
                if harbor.is_trial(file):
                    trials.append(file)
                    has_results = True
                else:
                    first, *below = file.relative_to(top).parts
                    source = Source(file, _stem(file), first if below else _stem(file), top.name)
                    has_results |= _read(source, tally, is_named=not is_folder)
        if not has_results:
            raise SpecgapError(f"holds no run results, so no candidates; give {FORMATS}", Place(path))
    harbor.read_trials(trials, tally)
    matrices = tally.matrices(missing)
    if paths and not matrices:
        raise SpecgapError("has a result for no task, so no candidates", Place(paths[0]))
    return matrices


def _files(folder: Path) -> Iterator[Path]:
    """Links to folders are followed once."""
    seen, waiting = set(), [folder]
    while waiting:
        path = waiting.pop()
        with reading(path):
            if path.is_dir() and path.resolve() not in seen:
                seen.add(path.resolve())
                waiting += reversed(_entries(path))
            elif path.is_file() and path.name.lower().endswith(SUFFIXES):
                yield path


def _entries(folder: Path) -> list[Path]:
    """In a harness's folder for one task, the logs and whatever the agent left are no results."""
    names = {path.name for path in folder.iterdir()}
    if harbor.LOG in names or (harbor.RESULT in names and harbor.is_trial(folder / harbor.RESULT)):
        names &= {harbor.RESULT}
    elif not names.isdisjoint(swebench.LOGS):
        names &= {swebench.REPORT}
    return [folder / name for name in sorted(names) if not name.startswith(".")]


def _stem(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem


def _read(source: Source, tally: Tally, is_named: bool) -> bool:
    """Whether the file holds results."""
    head, name = head_of(source.path), source.path.name.lower()
    is_table, is_json = name.endswith(csv_rows.SUFFIXES), name.endswith(json_rows.SUFFIXES)
    is_xml = head.lstrip().startswith(b"<") and not is_table
    is_log = not (is_named or is_table or is_json or name.endswith(XML))
    is_go, is_unbuilt = GO_EVENT.search(head), not (is_xml or is_table) and GO_UNBUILT.search(head)
    if not (is_go or is_named) and (is_log or is_json) and (is_unbuilt or not head.strip()):
        tally.mute.append(source)
        return False
    if is_log and not is_go:
        return False
    if not (is_named or head.strip()) and name.endswith(XML):
        # A run that was killed before it could write its report.
        tally.sheet(source.task, source.at(None)).row(source.run)
        return True
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise SpecgapError("is UTF-16; save it as UTF-8")
    if head.startswith(LFS_POINTER):
        raise SpecgapError("is a Git LFS pointer; get its content with `git lfs pull`")
    if (is_xml and JUNIT.search(head)) or is_go or is_unbuilt:
        from specgap.scores.results import reports

        _check_size(source)
        (reports.read_junit if is_xml else reports.read_go)(source, tally)
        return True
    if is_json or (is_named and JSON_START.match(head)):
        return bool(is_named or RESULT_KEY.search(head)) and _read_json(source, head, tally)
    if is_table or (is_named and not is_xml and b"\0" not in head):
        _check_size(source)
        read_csv(source, tally)
        return True
    return False


def _check_size(source: Source) -> None:
    with unpacked(source.path) as stream:
        stream.seek(MAX_BYTES)
        if stream.read(1):
            raise SpecgapError(f"holds more than the limit of {MAX_BYTES >> 20:,} MiB; split it")


def _read_json(source: Source, head: bytes, tally: Tally) -> bool:
    _check_size(source)
    rows = _objects(source, head)
    line, first = next(rows, (None, {}))
    rows = chain([(line, first)], rows)
    try:
        if "matrix" in first:
            for line, fields in rows:
                with placed(source.at(line)):
                    read_matrix(fields, source.name, source.at(line), tally)
        elif swebench.is_summary(first) or swebench.is_report(first):
            read = swebench.read_summary if swebench.is_summary(first) else swebench.read_report
            for _, fields in rows:
                read(fields, source, tally)
        elif columns := columns_of(first):
            read_long(rows, columns, source, tally)
        else:
            return False
    except msgspec.ValidationError as error:
        raise SpecgapError(f"is not as SWE-bench writes it: {error}") from error
    return True


def _objects(source: Source, head: bytes) -> Iterator[tuple[int | None, Fields]]:
    for fields, line, _ in json_rows.JsonRows.of(source.path, head).records(bool):
        if isinstance(fields, SpecgapError):
            raise SpecgapError(fields.cause, source.at(line))
        yield line, fields
