"""Tasks of any size in each language.

The repository is a package of modules, each a class. The tests call the first module's class, and one test in
ten calls a method of its own that only the solution has. Every module has the first such name as a local
variable, so a search for it cannot pass over any file.
"""

import difflib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from string import Template

from .real import Task, git

TESTS_PER_NAME = 10


@dataclass(frozen=True)
class Templates:
    """`listing` is a file with an `entry` for each module."""

    fixed: Mapping[str, str]
    listing: str
    entry: str
    module_path: str
    module: str
    method: str
    tests_path: str
    tests: str
    test: str


LANGUAGES = {
    "go": Templates(
        {"go.mod": "module example.com/shop\n\ngo 1.21\n"},
        "",
        "",
        "part$n.go",
        "package shop\n\ntype Part$n struct{ size int }\n\n"
        "func NewPart$n(size int) *Part$n { return &Part$n{size: size} }\n$methods",
        "\nfunc (p *Part$n) $name(by int) int {\n\textra0 := p.size + by\n\treturn extra0\n}\n",
        "shop_test.go",
        'package shop\n\nimport "testing"\n$tests',
        "\nfunc TestCase$n(t *testing.T) {\n\tpart := NewPart0($seed)\n"
        '\tif got := part.$name($n); got != $sum {\n\t\tt.Fatalf("case $n gave %d", got)\n\t}\n}\n',
    ),
    "python": Templates(
        {},
        "shop/__init__.py",
        "from .part$n import Part$n\n",
        "shop/part$n.py",
        "class Part$n:\n    def __init__(self, size):\n        self.size = size\n$methods",
        "\n    def $name(self, by):\n        extra0 = self.size + by\n        return extra0\n",
        "tests/test_shop.py",
        "from shop import Part0\n$tests",
        "\n\ndef test_case_$n():\n    part = Part0($seed)\n"
        '    got = part.$name($n)\n    assert got == $sum, f"case $n gave {got}"\n',
    ),
    "rust": Templates(
        {"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'},
        "src/lib.rs",
        "mod part$n;\npub use part$n::Part$n;\n",
        "src/part$n.rs",
        "pub struct Part$n {\n    size: i64,\n}\n\nimpl Part$n {\n"
        "    pub fn new(size: i64) -> Self {\n        Self { size }\n    }\n$methods}\n",
        "\n    pub fn $name(&self, by: i64) -> i64 {\n"
        "        let extra0 = self.size + by;\n        extra0\n    }\n",
        "tests/shop.rs",
        "use shop::Part0;\n$tests",
        "\n#[test]\nfn case_$n() {\n    let part = Part0::new($seed);\n"
        '    let got = part.$name($n);\n    assert_eq!(got, $sum, "case $n gave {got}");\n}\n',
    ),
    "typescript": Templates(
        {"package.json": '{"name": "shop", "devDependencies": {"vitest": "*"}}\n'},
        "src/index.ts",
        'export { Part$n } from "./part$n";\n',
        "src/part$n.ts",
        "export class Part$n {\n  constructor(private size: number) {}\n$methods}\n",
        "\n  $name(by: number): number {\n    const extra0 = this.size + by;\n    return extra0;\n  }\n",
        "src/shop.test.ts",
        'import { expect, test } from "vitest";\nimport { Part0 } from "./index";\n$tests',
        '\ntest("case $n", () => {\n  const part = new Part0($seed);\n'
        "  const got = part.$name($n);\n  expect(got).toBe($sum);\n});\n",
    ),
    "java": Templates(
        {"pom.xml": "<project><artifactId>shop</artifactId></project>\n"},
        "",
        "",
        "src/main/java/shop/Part$n.java",
        "package shop;\n\npublic class Part$n {\n  private final int size;\n\n"
        "  public Part$n(int size) {\n    this.size = size;\n  }\n$methods}\n",
        "\n  public int $name(int by) {\n    int extra0 = size + by;\n    return extra0;\n  }\n",
        "src/test/java/shop/ShopTest.java",
        "package shop;\n\nimport static org.junit.jupiter.api.Assertions.assertEquals;\n\n"
        "import org.junit.jupiter.api.Test;\n\nclass ShopTest {\n$tests}\n",
        "\n  @Test\n  void case$n() {\n    Part0 part = new Part0($seed);\n"
        '    int got = part.$name($n);\n    assertEquals($sum, got, "case $n");\n  }\n',
    ),
}


def missing_names(tests: int) -> list[str]:
    return [f"extra{n}" for n in range(0, tests, TESTS_PER_NAME)]


def repository(language: str, modules: int, folder: Path) -> str:
    """Makes a bare repository, and returns its commit."""
    templates = LANGUAGES[language]
    files = {**templates.fixed, **dict(_module(templates, n, []) for n in range(modules))}
    if templates.listing:
        files[templates.listing] = "".join(_fill(templates.entry, n=n) for n in range(modules))
    stream = "commit refs/heads/main\ncommitter a <a@example.com> 0 +0000\ndata 0\n"
    stream += "".join(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
    git(folder, "init", "--quiet", "--bare")
    git(folder, "fast-import", "--quiet", stdin=stream)
    return git(folder, "rev-parse", "main").strip()


def task(language: str, repo: str, base: str, tests: int, seed: int = 0) -> Task:
    """Tasks of different seeds share no changed file."""
    templates = LANGUAGES[language]
    cases = (
        _fill(
            templates.test, n=n, seed=seed, sum=seed + n, name="grow" if n % TESTS_PER_NAME else f"extra{n}"
        )
        for n in range(tests)
    )
    test_patch = _patch(templates.tests_path, "", _fill(templates.tests, tests="".join(cases)))
    path, old = _module(templates, 0, [])
    _, new = _module(templates, 0, [*missing_names(tests), f"helper{seed}"])
    text = f"Let a part grow in more ways, as in request {seed}."
    return Task(f"{language}-{seed}", repo, base, "", text, test_patch, _patch(path, old, new))


def as_row(task: Task) -> str:
    row = {"instance_id": task.id, "repo": task.repo, "base_commit": task.base, "patch": task.patch}
    return json.dumps(row | {"problem_statement": task.text, "test_patch": task.test_patch}) + "\n"


def _fill(template: str, **values: object) -> str:
    return Template(template).substitute(values)


def _module(templates: Templates, n: int, more: list[str]) -> tuple[str, str]:
    methods = "".join(_fill(templates.method, n=n, name=name) for name in ("grow", "shrink", *more))
    return _fill(templates.module_path, n=n), _fill(templates.module, n=n, methods=methods)


def _patch(path: str, old: str, new: str) -> str:
    before = f"a/{path}" if old else "/dev/null"
    return "".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True), before, f"b/{path}"))
