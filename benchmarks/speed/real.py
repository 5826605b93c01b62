"""Real tasks, from commits and rows, as the folders and checkouts that specgap and its peers read."""

import gzip
import json
import re
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from .options import Options, given
from .table import NotMeasured

SUFFIXES = {"go": ".go", "python": ".py", "rust": ".rs", "typescript": ".ts", "java": ".java"}
TEST_SIDE = re.compile(r"(^|/)(tests?|testdata|__tests__)/|_test\.go$|\.(test|spec)\.ts$")


@dataclass(frozen=True)
class Task:
    """The change is `commit` if there is one, and otherwise the patches."""

    id: str
    repo: str
    base: str
    commit: str = ""
    text: str = ""
    test_patch: str = ""
    patch: str = ""
    scored: tuple[str, ...] = ()


@dataclass(frozen=True)
class Named:
    id: str
    language: str
    names: tuple[str, ...]
    task: Task

    def sources(self, paths: list[str]) -> list[str]:
        return [path for path in paths if path.endswith(SUFFIXES[self.language])]


def git(repo: Path, *arguments: str | Path, stdin: str = "") -> str:
    done = subprocess.run(["git", "-C", repo, *arguments], input=stdin.encode(), capture_output=True)
    if done.returncode:
        raise NotMeasured(f"git {arguments[0]} in {repo}: {done.stderr.decode(errors='replace')[-300:]}")
    return done.stdout.decode()


def lines_of(path: Path) -> list[bytes]:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).splitlines(keepends=True)


def rows(path: Path) -> list[Task]:
    return [_of_row(json.loads(line)) for line in lines_of(path)]


def _of_row(row: dict[str, Any]) -> Task:
    lists = (row.get(key, []) for key in ("FAIL_TO_PASS", "PASS_TO_PASS"))
    scored = tuple(test for ids in lists for test in (json.loads(ids) if isinstance(ids, str) else ids))
    parts = row["problem_statement"], row["test_patch"], row["patch"]
    return Task(row["instance_id"], row["repo"], row["base_commit"], "", *parts, scored)


def has_tests(options: Options, task: Task) -> bool:
    if not task.commit:
        return bool(task.test_patch)
    repo = given(options.repos, "--repos") / task.repo
    changed = git(
        repo, "diff", "--name-only", "--no-renames", "--diff-filter=d", "-z", task.base, task.commit
    )
    return any(map(TEST_SIDE.search, changed.split("\0")))


def _of_commits(options: Options, repo: str, commits: list[str]) -> list[Task]:
    listed = git(given(options.repos, "--repos") / repo, "log", "--no-walk", "--format=%H %P", *commits, "--")
    pairs = (line.split()[:2] for line in listed.splitlines())
    return [Task(f"{Path(repo).name}-{commit[:10]}", repo, base, commit) for commit, base in pairs]


def milestone_commits(options: Options) -> list[Task]:
    metadata = json.loads(given(options.milestones, "--milestones").read_bytes())
    commits = [commit for each in metadata["milestones"] for commit in each["commits"].split(";")]
    return _of_commits(options, metadata["repo_name"], commits)


def named(options: Options, part: str) -> list[Named]:
    """The tasks that the TOML file lists for a part, less those that --task or --language leaves out."""
    listing = tomllib.loads(options.tasks.read_text())
    found = []
    for name in listing[part]:
        entry = listing["tasks"][name]
        if entry["language"] not in options.language or (options.task and name not in options.task):
            continue
        if "instance" in entry:
            by_id = {task.id: task for task in rows(given(options.verified, "--verified"))}
            task = given(by_id.get(entry["instance"]), f"{entry['instance']} in --verified")
        else:
            (task,) = _of_commits(options, entry["repo"], [entry["commit"]])
        found.append(Named(name, entry["language"], tuple(entry.get("names", ())), task))
    if not found:
        raise NotMeasured(f"--task and --language leave none of the tasks for {part}")
    return found


def write_folder(task: Task, folder: Path) -> Path:
    table: dict[str, Any] = {"id": task.id, "base": {"repo": task.repo, "rev": task.base}}
    if task.commit:
        table["change"] = {"rev": task.commit}
    if task.scored:
        table["scored"] = list(task.scored)
    write_manifest(folder, table, task.text)
    for name, patch in (("test.patch", task.test_patch), ("solution.patch", task.patch)):
        if patch:
            (folder / name).write_bytes(patch.encode())
    return folder


def write_manifest(folder: Path, table: dict[str, Any], text: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "specgap.toml").write_text(tomlkit.dumps({"version": 1, "task": table}))
    (folder / "task.md").write_bytes(text.encode())


def check_out(options: Options, task: Task, folder: Path, solved: bool) -> tuple[list[str], list[str]]:
    """The base with the tests, and perhaps the solution. Returns the paths that each of the two writes."""
    repo = (given(options.repos, "--repos") / task.repo).resolve()
    git(repo, "clone", "--quiet", "--shared", "--no-checkout", repo, folder)
    git(folder, "checkout", "--quiet", task.base)
    patches = [task.test_patch, task.patch]
    if task.commit:
        diff = ("diff", "--binary", "--no-renames", task.base, task.commit)
        changed = git(folder, *diff, "--name-only", "-z").split("\0")[:-1]
        sides = ([p for p in changed if bool(TEST_SIDE.search(p)) == is_test] for is_test in (True, False))
        patches = [git(folder, *diff, "--", *paths) for paths in sides]
    for patch in patches[: 1 + solved]:
        git(folder, "apply", stdin=patch)
    tests, solution = (re.findall(r"^\+\+\+ b/(.*?)\t?$", patch, re.MULTILINE) for patch in patches)
    return tests, solution
