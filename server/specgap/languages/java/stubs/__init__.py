"""What is known of the JDK and of common test libraries: a type a line, as its name and its source.

`WriteJdk.java` writes `jdk.txt`. `libraries.txt` has only the members that hand a repository's type back.
"""

from functools import cache
from importlib.resources import files

from specgap.languages.java.declarations import Outline
from specgap.languages.java.outline import read_outline
from specgap.languages.java.parsing import parse

NAME_ONLY = ("Any",)
"""The type of a member whose types and parameters are not recorded."""

EVERYDAY_SUPERTYPES = (
    *("java.io.Closeable", "java.io.Flushable", "java.lang.Appendable", "java.lang.AutoCloseable"),
    *("java.lang.CharSequence", "java.lang.Comparable", "java.lang.Iterable", "java.lang.Runnable"),
    *("java.util.Comparator", "java.util.Iterator", "java.util.concurrent.Callable"),
    *("java.util.function.Consumer", "java.util.function.Function", "java.util.function.Predicate"),
    *("java.util.function.Supplier", "java.util.concurrent.Executor"),
)
"""Interfaces that a class may implement with no sign of it in its name."""

_ASSERTIONS = ("junit.framework.Assert", "org.junit.Assert", "org.junit.jupiter.api.Assertions")


@cache
def _table(name: str) -> dict[str, str]:
    lines = files(__name__).joinpath(name).read_text(encoding="utf-8").splitlines()
    return dict(line.split(" ", 1) for line in lines)


def jdk_types() -> list[str]:
    return list(_table("jdk.txt"))


@cache
def listed_packages() -> frozenset[str]:
    """The packages whose every type is known."""
    return frozenset(name.rpartition(".")[0] for name in jdk_types())


def may_supply(holder: str, member: str) -> bool:
    """JUnit's classes of assertions have nothing else, in any version."""
    return holder not in _ASSERTIONS or member.startswith(("assert", "fail", "expect", "format"))


def outline(package: str, name: str) -> Outline | None:
    table = "jdk.txt" if package.startswith("java.") else "libraries.txt"
    source = _table(table).get(f"{package}.{name}")
    return _read(package, source) if source else None


@cache
def _read(package: str, source: str) -> Outline:
    found = read_outline(parse(f"package {package};{source}".encode()))
    for each in found.classes.values():
        each.is_open = "final" in each.header.modifiers or not package.startswith("java.")
        for member in (each.header, *each.all_members()):
            if "protected" not in member.modifiers:
                member.modifiers |= {"public"}
    return found
