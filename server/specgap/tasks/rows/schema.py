"""What a row's fields mean in SWE-bench, SWE-bench Pro, SWE-rebench, SWE-EVO and Multi-SWE-bench.

Each part is told by the fields that the row has, so a data set that mixes these schemas is read too.
"""

import json
import math
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import lru_cache
from typing import Any, NamedTuple

from specgap.model import SpecgapError
from specgap.tasks.manifest import MANIFEST, suggest
from specgap.tasks.rows.containers.record import MARK, Fields, Wanted, plain_name
from specgap.tasks.rows.ids import ids_within_limits, without_ids
from specgap.tasks.rows.json_text import holding
from specgap.tasks.rows.limits import PastLimit, loads

STATEMENT, ISSUES = "problem_statement", "resolved_issues"
PRO_LABELS = {"requirements": "Requirements:\n", "interface": "New interfaces introduced:\n"}
FAILING = ("fail_to_pass", "f2p_tests", "n2p_tests", "s2p_tests", "fixed_tests")
SCORED = (*FAILING, "pass_to_pass", "p2p_tests")
IDENTITY = ("instance_id", "org", "repo", "number", "base_commit", "base")
CODE = (MARK, "patch", "fix_patch", "before_repo_set_cmd")
IMAGE = ("image", "image_name", "docker_image")
AUDITED = frozenset({STATEMENT, ISSUES, *PRO_LABELS, *SCORED, *IDENTITY, *CODE, *IMAGE})

CHECKOUT = re.compile(r"git\s+checkout\s+(\w+)\s+--\s+(.+)")


class Checkout(NamedTuple):
    """The files that SWE-bench Pro's harness takes from the commit with the fix."""

    revision: str
    paths: list[str]


def audited_fields(text_fields: Iterable[str] | None) -> Wanted:
    names = AUDITED.union(map(plain_name, text_fields or ()))
    return lru_cache(maxsize=256)(lambda name: plain_name(name) in names)


def has_tests(rows: Iterable[Iterable[str]]) -> bool:
    """Whether rows with fields of these names are tasks."""
    return any(MARK in map(plain_name, names) for names in rows)


class Row:
    """Fields are asked for by their plain names, and changed under those that they are stored with."""

    def __init__(self, fields: Fields) -> None:
        self._fields = fields
        self._keys: dict[str, list[str]] = defaultdict(list)
        for key in fields:
            self._keys[plain_name(key)].append(key)

    def has(self, name: str) -> bool:
        return name in self._keys

    def key(self, name: str) -> str:
        if not self.has(name):
            raise SpecgapError(f"missing required field `{name}`")
        return name if name in self._fields else self._keys[name][0]

    def text(self, name: str) -> str:
        """Empty if the row has no such field."""
        value = self._value(name)
        if not isinstance(value, str | None):
            raise SpecgapError(f"`{self.key(name)}` is not a string")
        return value or ""

    @property
    def id(self) -> str | None:
        given, org, repo, number = map(self._value, ("instance_id", "org", "repo", "number"))
        if given is not None and str(given).strip():
            return str(given).strip()
        return f"{org}__{repo}-{number}" if org and repo and number else None

    @property
    def repo(self) -> str | None:
        org, repo = self.text("org").strip(), self.text("repo").strip()
        return f"{org}/{repo}" if org and repo and "/" not in repo else repo or None

    @property
    def commit(self) -> str:
        if self.has("base_commit") or not self.has("base"):
            name, commit = self.key("base_commit"), self.text("base_commit")
        else:
            base = self._nested("base")
            name, commit = "base.sha", base.get("sha", "") if isinstance(base, dict) else ""
        if not (isinstance(commit, str) and commit.strip()):
            raise SpecgapError(f"`{name}` names no commit")
        return commit.strip()

    @property
    def image(self) -> str | None:
        return next((name for name in map(self._value, IMAGE) if name and isinstance(name, str)), None)

    @property
    def solution_field(self) -> str:
        return "fix_patch" if self.has("fix_patch") and not self.text("patch") else "patch"

    @property
    def resets_tests(self) -> bool:
        """Whether a file of both patches loses the solution's change. Two harnesses just apply both."""
        return not (self.has("fix_patch") or self.has("install_config"))

    @property
    def checkout(self) -> Checkout | None:
        command = CHECKOUT.fullmatch(self.text("before_repo_set_cmd").strip().rpartition("\n")[2].strip())
        try:
            return Checkout(command[1], shlex.split(command[2])) if command else None
        except ValueError as error:
            raise SpecgapError(f"`before_repo_set_cmd`: {error}") from error

    def scored(self, names: Sequence[str] = SCORED) -> list[str]:
        return list(dict.fromkeys(test for _, ids in self._lists(names) for test in ids))

    def without_scored(self, ids: Set[str]) -> Fields:
        return {
            key: without_ids(self._fields[key], ids)
            for key, listed in self._lists(SCORED)
            if not ids.isdisjoint(listed)
        }

    def prompt(self, chosen: Sequence[str] | None) -> list[str]:
        """What the solver is shown, part by part. The addendum goes in the first."""
        parts: list[str] = []
        for name in self._text_fields(chosen):
            if name == ISSUES:
                parts += [f"{title}\n{body}" for title, body in self._issues()]
            elif (text := self._decoded(name)) or not parts:
                parts.append(self._label(name) + text)
        return parts

    def with_text(self, chosen: Sequence[str] | None, text: str) -> Fields:
        """The fields that make this the first part of the prompt."""
        name = self._text_fields(chosen)[0]
        stored = self._value(name)
        if name == ISSUES:
            first, *others = self._nested(name)
            new: Any = [first | {"body": text.removeprefix(f"{self._issues()[0][0]}\n")}, *others]
            is_encoded = isinstance(stored, str)
        else:
            new = text.removeprefix(self._label(name))
            is_encoded = self._decoded(name) != self.text(name)
        return {self.key(name): holding(stored, new) if is_encoded else new}

    def _text_fields(self, chosen: Sequence[str] | None) -> list[str]:
        for name in chosen or ():
            if not self.has(plain_name(name)):
                cause = f"`text` under `[dataset]` names the field `{name}`, which the row lacks"
                raise SpecgapError(f"{cause}; {suggest(name, self._fields)}")
        if chosen:
            return list(map(plain_name, chosen))
        if not (self.has(STATEMENT) or self.has(ISSUES)):
            advice = f'if the text has another name, add `text = ["name"]` under `[dataset]` in {MANIFEST}'
            raise SpecgapError(f"missing required field `{STATEMENT}`; {advice}")
        is_issues = self.has(ISSUES) and not self.text(STATEMENT)
        return [ISSUES if is_issues else STATEMENT, *PRO_LABELS]

    def _label(self, name: str) -> str:
        return PRO_LABELS.get(name, "") if self.has("requirements") else ""

    def _decoded(self, name: str) -> str:
        """SWE-bench Pro has texts that were encoded as JSON twice, in which `\\nName` reads as `nName`."""
        text = self.text(name)
        if text.startswith('"') and (self.has("requirements") or "\\n" in text):
            try:
                return str(json.loads(text))
            except ValueError:
                pass
        return text

    def _issues(self) -> list[tuple[str, str]]:
        issues = self._nested(ISSUES)
        is_list = isinstance(issues, list) and all(isinstance(i, dict) and "body" in i for i in issues)
        if not (issues and is_list):
            raise SpecgapError(f"`{self.key(ISSUES)}` is not a list of issues, each with a `body`")
        return [(str(issue.get("title") or ""), str(issue["body"] or "")) for issue in issues]

    def _lists(self, names: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
        """A row may have both `FAIL_TO_PASS` and `fail_to_pass`."""
        for key in (key for name in names for key in self._keys.get(name, ())):
            try:
                ids = ids_within_limits(_given(self._fields[key]))
            except PastLimit as error:
                raise SpecgapError(f"`{key}` {error.cause}") from error
            if ids is None:
                raise SpecgapError(f"`{key}` is not a list of test ids")
            yield key, ids

    def _nested(self, name: str) -> Any:
        """A table's cell holds an object as JSON."""
        value = self._value(name)
        try:
            return loads(value) if isinstance(value, str) else value
        except PastLimit as error:
            raise SpecgapError(f"`{self.key(name)}` {error.cause}") from error
        except ValueError as error:
            raise SpecgapError(f"`{self.key(name)}` is not valid JSON: {error}") from error

    def _value(self, name: str) -> Any:
        return _given(self._fields[self.key(name)]) if self.has(name) else None


def _given(value: Any) -> Any:
    """pandas writes a missing value as NaN."""
    return None if isinstance(value, float) and math.isnan(value) else value
