"""A test that a protected file is as the base has it. It goes in a new file beside the task's own tests."""

import hashlib
import json
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from specgap.languages.go import Go
from specgap.languages.java import Java
from specgap.languages.python import Python
from specgap.languages.rust import Rust
from specgap.languages.typescript import TypeScript
from specgap.obligations.model import Evidence
from specgap.obligations.witnesses.hunt import Draft, Hunt
from specgap.runs.runners.runner import Site
from specgap.trees.tree import decode, join, parent

LAYER = "checksum"

PYTHON = """\
import hashlib
from pathlib import Path


def test_{snake}():
    content = (Path(__file__).parent / {path}).read_bytes()
    assert hashlib.sha256(content).hexdigest() == "{digest}"
"""
GO = """\
{package}

import (
\t"crypto/sha256"
\t"fmt"
\t"os"
\t"testing"
)

func Test{camel}(t *testing.T) {{
\tcontent, err := os.ReadFile({path})
\tif err != nil {{
\t\tt.Fatal(err)
\t}}
\tif fmt.Sprintf("%x", sha256.Sum256(content)) != "{digest}" {{
\t\tt.Fatal("the file was changed")
\t}}
}}
"""
RUST = """\
#[test]
fn {snake}() {{
    let content = std::fs::read({path}).unwrap();
    let sum = content.iter().fold(0u64, |sum, &byte| sum.wrapping_mul(257).wrapping_add(byte.into()));
    assert_eq!((content.len(), sum), ({length}, {sum}));
}}
"""
SCRIPT = """\
{imports}

test("{snake}", () => {{
  const content = readFileSync(join(__dirname, {path}));
  expect(createHash("sha256").update(content).digest("hex")).toBe("{digest}");
}});
"""
JAVA = """\
{package}

import static {assertions}.assertEquals;

import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.MessageDigest;
import {junit}.Test;

public class {camel}Test {{
    @Test
    public void isUnchanged() throws Exception {{
        byte[] sum = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(Paths.get({path})));
        assertEquals("{digest}", String.format("%064x", new BigInteger(1, sum)));
    }}
}}
"""
NODE_IMPORTS = {"createHash": "node:crypto", "readFileSync": "node:fs", "join": "node:path"}


class _Subject(NamedTuple):
    """A protected file, and the test file whose manner the new one follows."""

    site: Site
    asset: str
    content: bytes
    model: str

    @property
    def words(self) -> list[str]:
        return ["unchanged", *re.findall(r"[a-z\d]+", self.asset.lower())]

    @property
    def snake(self) -> str:
        return "_".join(self.words)

    @property
    def camel(self) -> str:
        return "".join(map(str.capitalize, self.words))

    @property
    def text(self) -> str:
        return decode(self.site.tree.read(self.model) or b"")

    @property
    def package(self) -> str:
        found = re.search(r"(?m)^package [\w.]+;?", self.text)
        return found[0] if found else ""

    def draft(self, name: str, file: str, template: str, start: str | None = None, **more: object) -> Draft:
        """The test reads the file by a path from `start`, or from its own folder."""
        folder = parent(self.model) if start is None else start
        source = template.format(
            snake=self.snake,
            camel=self.camel,
            package=self.package,
            path=json.dumps(posixpath.relpath(f"/{self.asset}", f"/{folder}"), ensure_ascii=False),
            digest=hashlib.sha256(self.content).hexdigest(),
            **more,
        ).lstrip()
        return Draft(
            name, source, {join(folder if "/" in file else parent(self.model), file): source.encode()}, LAYER
        )


def _python(subject: _Subject) -> Draft:
    return subject.draft(subject.snake, f"test_{subject.snake}.py", PYTHON)


def _go(subject: _Subject) -> Draft:
    """A file whose name ends in `_js` or `_linux` would be built only there."""
    return subject.draft(subject.camel, f"{subject.snake}_sum_test.go", GO)


def _rust(subject: _Subject) -> Draft:
    """The standard library has no stable hash."""
    total = 0
    for byte in subject.content:
        total = (total * 257 + byte) % 2**64
    file, start = f"tests/{subject.snake}.rs", subject.site.nearest(subject.model, "Cargo.toml") or ""
    return subject.draft(subject.snake, file, RUST, start, length=len(subject.content), sum=total)


def _script(subject: _Subject) -> Draft:
    is_module = re.search(r"(?m)^import ", subject.text)
    line = 'import {{ {} }} from "{}";' if is_module else 'const {{ {} }} = require("{}");'
    runner = re.search(r"""["'](vitest|@jest/globals)["']""", subject.text)
    imports = NODE_IMPORTS | ({"expect, test": runner[1]} if runner else {})
    file = subject.snake + "".join(PurePosixPath(subject.model).suffixes[-2:])
    return subject.draft(
        subject.snake, file, SCRIPT, imports="\n".join(line.format(*each) for each in imports.items())
    )


def _java(subject: _Subject) -> Draft:
    is_new = "org.junit.jupiter" in subject.text
    junit, assertions = ("org.junit.jupiter.api", "Assertions") if is_new else ("org.junit", "Assert")
    file, start = f"{subject.camel}Test.java", subject.site.nearest(subject.model, "pom.xml") or ""
    return subject.draft(subject.camel, file, JAVA, start, junit=junit, assertions=f"{junit}.{assertions}")


WRITERS: Mapping[type, Callable[[_Subject], Draft]] = {
    Python: _python,
    Go: _go,
    Rust: _rust,
    TypeScript: _script,
    Java: _java,
}


def find(hunt: Hunt) -> Iterator[Draft | Evidence]:
    if hunt.obligation.kind != "protection":
        return
    code, language = hunt.code, hunt.language
    sources = (path for path, tree in code.tests.items() if tree and language.is_source(path))
    model = min(sources, key=lambda path: (not language.is_test(path), path))
    for asset in hunt.mutant.edits:
        if (content := code.base.read(asset)) is not None:
            yield WRITERS[type(language)](_Subject(hunt.site, asset, content, model))
