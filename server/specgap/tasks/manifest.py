"""`specgap.toml`: its schema, and errors that point at the line."""

import difflib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec

from specgap.model import Level, Missing, Place, ResultFiles, SpecgapError, Waiver
from specgap.positions import Lines
from specgap.rules import RULES
from specgap.tasks.task import Dataset, Recorded, Run, Setting, Settings
from specgap.tasks.toml import read_toml
from specgap.trees import roots
from specgap.trees.files import Files, absolute

MANIFEST = roots.MANIFEST
VERSION = 1
GLOB_PART = re.compile(r"\*\*|(?!\.\.?$|.*\*\*).+")

Text = Annotated[str, msgspec.Meta(min_length=1)]
Positive = Annotated[int, msgspec.Meta(gt=0)]
Variable = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


T = TypeVar("T", bound=Table)


def _about(description: str) -> msgspec.Meta:
    return msgspec.Meta(description=description)


class BaseTable(Table, frozen=True):
    repo: Annotated[Text, _about("A path, or owner/name under the folder of repositories.")]
    rev: Annotated[Text | None, _about("The revision that the solver starts from.")] = None


class ChangeTable(Table, frozen=True):
    rev: Annotated[Text, _about("The commit that has the tests and the solution.")]


class TaskTable(Table, frozen=True):
    """Makes this folder a task."""

    id: Annotated[Text | None, _about("The task's name. Default: the folder's.")] = None
    text: Annotated[Text | None, _about("What the solver is told. Default: task.md.")] = None
    base: Annotated[
        Text | BaseTable | None, _about("The code that the solver starts from: a folder or a commit.")
    ] = None
    tests: Annotated[Text | None, _about("A folder or patch with the test-side files.")] = None
    solution: Annotated[Text | None, _about("A folder or patch with the reference solution.")] = None
    change: Annotated[
        Text | ChangeTable | None, _about('Tests and solution in one: "worktree", a patch or a commit.')
    ] = None
    test_files: Annotated[
        tuple[Text, ...], _about("Globs for the tests in `change`; ! marks the solution.")
    ] = ()
    scored: Annotated[
        Text | tuple[Text, ...] | None, _about("The ids of the tests that count, or a file of them.")
    ] = None
    addendum: Annotated[
        Text | None, _about("A file for interface lines. Default: a section of the text.")
    ] = None
    strip_comments: Annotated[bool, _about("Whether the harness removes HTML comments from the text.")] = (
        False
    )
    after: Annotated[tuple[Text, ...], _about("Earlier tasks in a chain.")] = ()


class WaiverTable(Table, frozen=True):
    """Accepts a gap, in this folder and those below."""

    name: Annotated[Text, _about("The gap's name.")]
    reason: Annotated[str, _about("Why a solver can do without being told.")]
    module: Annotated[Text | None, _about("Only in this module.")] = None
    owner: Annotated[str | None, _about("Only of this type or callable. Empty means of none.")] = None
    rule: Annotated[Text | None, _about("Only under this rule.")] = None
    task: Annotated[Text | None, _about("Only in the task with this id.")] = None


class ObligationTable(Table, frozen=True):
    """Records an obligation or dismisses one, in this folder and those below."""

    text: Annotated[Text, _about("What a solution must do, or the text of an obligation that specgap found.")]
    id: Annotated[Text | None, _about("A short name for it. Default: one made from the text.")] = None
    task: Annotated[Text | None, _about("Only in the task with this id.")] = None
    check: Annotated[Text | None, _about("A folder or patch with a test that enforces it.")] = None
    mutant: Annotated[Text | None, _about("A folder or patch that makes the solved code break it.")] = None
    dismissed: Annotated[str | None, _about("Why no test need enforce it.")] = None


class PreflightTable(Table, frozen=True):
    """How obligations are found, for this folder and those below."""

    catalogues: Annotated[tuple[Text, ...], _about("Files with more entries for the catalogue.")] = ()


class ScoresTable(Table, frozen=True):
    """The results of solvers' runs, for this folder and those below."""

    results: Annotated[
        tuple[Text, ...] | None, _about("Files or folders of run results, as `specgap weigh` reads them.")
    ] = None
    missing: Annotated[Missing | None, _about("What a missing result counts as. Default: unknown.")] = None


class DatasetTable(Table, frozen=True):
    """What a benchmark's own files leave out, for this folder and those below."""

    text: Annotated[
        Annotated[tuple[Text, ...], msgspec.Meta(min_length=1)] | None,
        _about("The fields of a row that the solver sees."),
    ] = None
    repo: Annotated[Text | None, _about("For tasks that name no repository: a path, or owner/name.")] = None
    repos: Annotated[dict[str, Text], _about("The owner/name to use for each name in the data.")] = {}


class RunTable(Table, frozen=True):
    """How specgap runs the tests, for this folder and those below."""

    tool: Annotated[Literal["vitest", "jest"] | None, _about("Default: the one that the project uses.")] = (
        None
    )
    args: Annotated[tuple[Text, ...] | None, _about("More arguments for the test runner.")] = None
    env: Annotated[dict[Variable, str] | None, _about("Environment variables for the tests.")] = None
    packages: Annotated[
        tuple[Text, ...] | None, _about("More for the set-up to install with pip, or other versions.")
    ] = None
    command: Annotated[Text | None, _about('A shell command that runs the tests, whose files are "$@".')] = (
        None
    )
    results: Annotated[Text | None, _about("A glob for the JUnit XML that `command` writes.")] = None
    build: Annotated[Text | None, _about("A shell command that builds the code without its tests.")] = None
    setup: Annotated[
        Text | None, _about("A shell command that downloads what `command` needs into $SPECGAP_DEPS.")
    ] = None
    timeout: Annotated[Positive | None, _about("The seconds that each command may take. Default: 600.")] = (
        None
    )
    memory: Annotated[Positive | None, _about("The MiB that each command may use. Default: 4096.")] = None
    image: Annotated[Text | None, _about("The image for `--runner docker`.")] = None
    workdir: Annotated[Text | None, _about("Where the image has the project. Default: its WORKDIR.")] = None


class Contents(Table, frozen=True):
    version: Annotated[int, _about("The version of this format.")] = VERSION
    task: TaskTable | None = None
    dataset: DatasetTable = DatasetTable()
    run: RunTable = RunTable()
    waiver: tuple[WaiverTable, ...] = ()
    obligation: tuple[ObligationTable, ...] = ()
    preflight: PreflightTable = PreflightTable()
    scores: ScoresTable = ScoresTable()
    rules: dict[str, Level] = {}


TABLES: dict[str, type[Table]] = {
    "": Contents,
    "task": TaskTable,
    "task.base": BaseTable,
    "task.change": ChangeTable,
    "dataset": DatasetTable,
    "run": RunTable,
    "waiver": WaiverTable,
    "obligation": ObligationTable,
    "preflight": PreflightTable,
    "scores": ScoresTable,
}


@dataclass(frozen=True)
class Manifest:
    path: Path
    lines: Lines
    contents: Contents = field(default_factory=Contents)

    def key(self, key: str, after: int = 0) -> Place:
        """Where a key or table is written."""
        pattern = re.compile(rf"""(?m)(?:^|[{{,.\[])[ \t]*+["']?({re.escape(key)})["']?[ \t]*[=\].]""")
        found = pattern.search(self.lines.text, after)
        return Place(self.path, self.lines.span(*found.span(1)) if found else None)

    def value(self, value: str) -> Place:
        """Where a string is written."""
        at = self._strings.get(value)
        return Place(self.path, self.lines.span(at, at + len(value)) if at else None)

    @cached_property
    def waivers(self) -> tuple[Waiver, ...]:
        return tuple(
            Waiver(place=self.key("name", self.offset("waiver", number)), **msgspec.structs.asdict(table))
            for number, table in enumerate(self.contents.waiver)
        )

    @cached_property
    def obligations(self) -> tuple[Recorded, ...]:
        folder = self.path.parent
        return tuple(
            Recorded(
                table.text,
                self.key("text", self.offset("obligation", number)),
                table.id,
                table.task,
                folder / table.check if table.check else None,
                folder / table.mutant if table.mutant else None,
                table.dismissed,
            )
            for number, table in enumerate(self.contents.obligation)
        )

    def offset(self, array: str, number: int) -> int:
        """Where a table of an array starts."""
        offsets = self._offsets[array]
        return offsets[number] if number < len(offsets) else 0

    @cached_property
    def _strings(self) -> dict[str, int]:
        """Where whatever stands between two quotes first does."""
        found = re.finditer(r'"([^"]*)(?=")', self.lines.text)
        return {string[1]: string.start(1) for string in reversed(list(found))}

    @cached_property
    def _offsets(self) -> dict[str, list[int]]:
        offsets = defaultdict(list)
        for header in re.finditer(r"(?m)^[ \t]*\[\[\s*(\w+)\s*]]", self.lines.text):
            offsets[header[1]].append(header.start())
        return offsets


def read_manifest(folder: Path, files: Files) -> Manifest | None:
    path = folder / MANIFEST
    if os.path.islink(path):  # noqa: PTH114
        files.within(_roots(folder, files)).admit(path)
    text = files.within(None).text(path) if files.is_file(path) else None
    return None if text is None else parse_manifest(path, text)


def _roots(folder: Path, files: Files) -> roots.Roots:
    """Those of a manifest, which may be above the task that is being read."""
    return roots.Roots(folder, files.roots.named if files.roots else None)


def _admit_paths(manifest: Manifest, files: Files) -> None:
    """The files that it names for other commands to read. Harnesses write results beside their tasks."""
    contents, folder = manifest.contents, manifest.path.parent
    around = _roots(folder, files)
    changes = (name for table in contents.obligation for name in (table.check, table.mutant) if name)
    for name in (*contents.preflight.catalogues, *changes):
        around.admit(folder / name, manifest.value(name))
    for name in contents.scores.results or ():
        around.admit(absolute(folder / name), manifest.value(name), beside=True)


def read_settings(folder: Path, files: Files) -> Settings:
    """The nearest manifest has the last word on each key, and waivers and obligations add up."""
    manifests = [found for above in (folder, *folder.parents) if (found := read_manifest(above, files))]
    for manifest in manifests:
        _admit_paths(manifest, files)
    return Settings(
        tuple(waiver for manifest in manifests for waiver in manifest.waivers),
        {rule: level for manifest in reversed(manifests) for rule, level in manifest.contents.rules.items()},
        _dataset(manifests),
        _run(manifests),
        tuple(recorded for manifest in manifests for recorded in manifest.obligations),
        tuple(
            Setting(file, manifest.value(file))
            for manifest in reversed(manifests)
            for file in manifest.contents.preflight.catalogues
        ),
        _result_files(manifests),
    )


def _result_files(manifests: list[Manifest]) -> ResultFiles | None:
    naming = next((manifest for manifest in manifests if manifest.contents.scores.results is not None), None)
    if naming is None or not (names := naming.contents.scores.results):
        return None
    missing = next(filter(None, (manifest.contents.scores.missing for manifest in manifests)), None)
    paths = tuple(absolute(naming.path.parent / name) for name in names)
    return ResultFiles(paths, missing or "unknown", naming.value(names[0]))


def _dataset(manifests: list[Manifest]) -> Dataset:
    text, repo, repos = None, None, dict[str, str]()
    for manifest in reversed(manifests):
        table = manifest.contents.dataset
        text = table.text or text
        repo = Setting(table.repo, manifest.value(table.repo)) if table.repo else repo
        repos |= table.repos
    return Dataset(text, repo, repos)


def _run(manifests: list[Manifest]) -> Run:
    tables = (msgspec.structs.asdict(manifest.contents.run) for manifest in reversed(manifests))
    return Run(**{key: value for table in tables for key, value in table.items() if value is not None})


@lru_cache(maxsize=256)
def parse_manifest(path: Path, text: str) -> Manifest:
    source, contents = read_table(path, text, Contents, TABLES)
    manifest = Manifest(path, source.lines, contents)
    _check(manifest)
    return manifest


def read_table(
    path: Path, text: str, schema: type[T], tables: Mapping[str, type[Table]]
) -> tuple[Manifest, T]:
    """A TOML file of this schema, and a way to find its keys. `tables` has the schema of each table in it."""
    data = read_toml(path, text)
    source = Manifest(path, Lines(text))
    if data.get("version", VERSION) != VERSION:
        cause = f"this specgap reads `version = {VERSION}`, not {data['version']!r}"
        raise SpecgapError(cause, source.key("version"))
    try:
        return source, msgspec.convert(data, schema)
    except msgspec.ValidationError as error:
        raise _schema_error(source, str(error), data, tables) from error


def _schema_error(
    source: Manifest, message: str, data: dict[str, Any], tables: Mapping[str, type[Table]]
) -> SpecgapError:
    cause, _, location = message.partition(" - at `$.")
    entry = re.match(r"(\w+)\[(\d+)]", location)
    after = source.offset(entry[1], int(entry[2])) if entry else 0
    table = re.sub(r"\[.*?]|`", "", location)
    if unknown := re.fullmatch(r"(?s)Object contains unknown field `(.*)`", cause):
        inside = f" in `{table}`" if table else ""
        advice = suggest(unknown[1], tables[table].__struct_fields__)
        return SpecgapError(f"unknown key `{unknown[1]}`{inside}; {advice}", source.key(unknown[1], after))
    place = source.key(table.rpartition(".")[2], after)
    if missing := re.fullmatch(r"Object missing required field (.*)", cause):
        return SpecgapError(f"`{table}` needs the key {missing[1]}", place)
    if table == "rules" and isinstance(data["rules"], dict):
        return SpecgapError(f"{cause} in `rules`; a level is error, warning, hint or off", place)
    cause = (
        cause.replace(" | null", "").replace("object", "table").replace("of length >= 1", "that is not empty")
    )
    return SpecgapError(f"`{table}`: {cause[0].lower()}{cause[1:]}", place)


def _check(manifest: Manifest) -> None:
    known = list(RULES)
    for rule in manifest.contents.rules:
        if rule not in known:
            raise SpecgapError(f"unknown rule `{rule}`; {suggest(rule, known)}", manifest.key(rule))
    for waiver in manifest.waivers:
        if waiver.rule and waiver.rule not in known:
            cause = f"unknown rule `{waiver.rule}`; {suggest(waiver.rule, known)}"
            raise SpecgapError(cause, manifest.value(waiver.rule))
        if not waiver.reason.strip():
            raise SpecgapError(f"the waiver of `{waiver.name}` needs a reason", waiver.place)
    ids = set()
    for recorded in manifest.obligations:
        if not recorded.text.strip():
            raise SpecgapError("an obligation needs a `text`", recorded.place)
        if recorded.id and (recorded.id, recorded.task) in ids:
            raise SpecgapError(f"two obligations have the id `{recorded.id}`", recorded.place)
        ids.add((recorded.id, recorded.task))
        if recorded.dismissed is not None and not recorded.dismissed.strip():
            raise SpecgapError("`dismissed` needs a reason", recorded.place)
    task = manifest.contents.task
    if task and task.change and (task.tests or task.solution):
        cause = "`change` stands for both `tests` and `solution`; keep either it or them"
        raise SpecgapError(cause, manifest.key("change"))
    run = manifest.contents.run
    for key, other in (("command", "results"), ("results", "command"), ("setup", "command")):
        if getattr(run, key) and not getattr(run, other):
            raise SpecgapError(f"`{key}` needs `{other}` beside it", manifest.key(key))
    if run.results and not all(GLOB_PART.fullmatch(part) for part in run.results.split("/")):
        raise SpecgapError("`results` must be a glob inside the repository", manifest.key("results"))


def suggest(word: str, choices: Iterable[str]) -> str:
    choices = list(choices)
    by_lower = {choice.lower(): choice for choice in choices}
    close = [by_lower[match] for match in difflib.get_close_matches(word.lower(), by_lower, n=1)]
    return f"did you mean `{close[0]}`?" if close else f"the choices are {', '.join(choices)}"
