"""Build constraints. A task does not say which tags its tests run with, so a tag may stay undecided."""

import ast
import re
from collections.abc import Callable

FALSE, MAYBE, TRUE = 0, 1, 2

_USUAL = frozenset({"linux", "amd64", "unix"})
_SYSTEMS = "aix android darwin dragonfly freebsd hurd illumos ios js nacl netbsd openbsd plan9 solaris wasip1"
_PROCESSORS = "386 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm"
_UNUSUAL = frozenset(f"{_SYSTEMS} windows zos {_PROCESSORS}".split())


def read_constraint(comments: list[str]) -> str:
    """The `//go:build` expression of a file's opening comments, or its `// +build` lines as one."""
    lines = []
    for comment in comments:
        if comment.startswith("//go:build "):
            return comment.removeprefix("//go:build ").strip()
        if old := re.match(r"//\s*\+build\s+(\S.*)", comment):
            lines.append(f"({' || '.join(old[1].split()).replace(',', ' && ')})")
    return " && ".join(lines)


def is_ignored(constraint: str) -> bool:
    """Whether no build includes the file."""
    return _evaluate(constraint, lambda tag: FALSE if tag == "ignore" else MAYBE) == FALSE


def is_for_other_platform(path: str, constraint: str) -> bool:
    """Whether Linux on amd64, where benchmarks run, leaves the file out."""
    suffixes = path.rpartition("/")[2].removesuffix(".go").removesuffix("_test").split("_")[1:]
    if suffixes and suffixes[-1] in _USUAL:
        suffixes.pop()
    if suffixes and suffixes[-1] in _UNUSUAL:
        return True
    return (
        _evaluate(constraint, lambda tag: TRUE if tag in _USUAL else MAYBE * (tag not in _UNUSUAL)) == FALSE
    )


def _evaluate(constraint: str, truth: Callable[[str], int]) -> int:
    if not constraint:
        return TRUE
    expression = re.sub(r"[\w.]+", lambda tag: str(truth(tag[0])), constraint)
    expression = expression.replace("&&", " and ").replace("||", " or ").replace("!", " not ")
    try:
        return _fold(ast.parse(expression.strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return MAYBE


def _fold(node: ast.expr) -> int:
    match node:
        case ast.Constant(int(value)):
            return value
        case ast.UnaryOp(ast.Not(), operand):
            return TRUE - _fold(operand)
        case ast.BoolOp(operator, values):
            return (min if isinstance(operator, ast.And) else max)(map(_fold, values))
    return MAYBE
