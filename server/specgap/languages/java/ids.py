"""How runners spell a test's id. A key is a class's dotted name, perhaps with `#` and a method."""

import re
from itertools import takewhile

from specgap.languages.protocol import Test, TestId

_UNSEEN, _TITLE = "*", "?"
_CLASS = r"(?P<class>[\w$]+(?:\.[\w$]+)*)"
_METHOD = r"(?P<method>[\w$]+)"
_VARIANT = r"(?P<variant>(?:\s*[(\[{:]| > ).*)?"
_FILE = re.compile(r"^(?:\S*/)?([\w$]+)\.java(?=$|[#:])")
_SPELLINGS = tuple(
    re.compile(spelling, re.DOTALL)
    for spelling in (
        r"(?P<method>[a-z_][\w$]*)(?P<variant>[\[{].*[\]}])?\((?P<class>(?:[\w$]+\.)+[A-Z][\w$]*|(?=[\w$]*+\))[\w$]*Test\w*+)\)",
        rf"{_CLASS}(?:#|::?){_METHOD}{_VARIANT}",
        rf"(?P<class>(?:[\w$]+\.){{0,100}}?[A-Z][\w$]*(?:\.[A-Z][\w$]*){{0,100}})\.(?P<method>[a-z_][\w$]*){_VARIANT}",
    )
)


def make_test(path: str, package: str, names: tuple[str, ...], method: str) -> Test:
    keys = (*_method_keys(package, names, method), *_class_keys(package, names), f"#{method}")
    return Test(path, f"{'.'.join(names)}#{method}", keys)


def make_unseen(path: str, package: str, names: tuple[str, ...], is_alone: bool, has_methods: bool) -> Test:
    """Stands for the tests of a class whose names are not in its source. `is_alone` if it has no others.

    Unless it `has_methods`, an id that reads as a method's name is not one of them.
    """
    keys = _method_keys(package, names, _TITLE)
    keys += _method_keys(package, names, _UNSEEN) if has_methods else ()
    keys += _class_keys(package, names) if is_alone else ()
    return Test(path, ".".join(names), tuple(keys), declared=False)


def _method_keys(package: str, names: tuple[str, ...], method: str) -> list[str]:
    spellings = dict.fromkeys((".".join((package, *names)).lstrip("."), ".".join(names), names[-1]))
    return [f"{name}#{method}" for name in spellings]


def _class_keys(package: str, names: tuple[str, ...]) -> list[str]:
    """A class's name means the tests of the classes inside it too."""
    classes = [".".join(names[: end + 1]) for end in range(len(names))]
    return [*classes, *(f"{package}.{name}" for name in classes if package)]


def read_id(scored: str) -> TestId:
    scored = _FILE.sub(r"\1", scored.strip())
    if re.match(rf"{_CLASS} > ", scored):
        return _read_gradle(*scored.split(" > "))
    for spelling in _SPELLINGS:
        if found := spelling.fullmatch(scored):
            return _of_method(found["class"], found["method"], found["variant"] or "")
    if titled := re.fullmatch(rf"{_CLASS}(?:#|::)(?P<title>.+)", scored):
        return _of_title(titled["class"], titled["title"])
    if bare := re.fullmatch(rf"(?P<method>[a-z_][\w$]*){_VARIANT}", scored):
        return TestId((f"#{bare['method']}",), bare["variant"] or "", bare["method"])
    if not re.fullmatch(_CLASS, scored):
        return TestId(())
    outer, _, last = scored.replace("$", ".").rpartition(".")
    return TestId((scored.replace("$", "."), f"{outer}#{last}"), "", last)


def _read_gradle(name: str, *steps: str) -> TestId:
    """`Outer > Inner > method() > [1] a`, in which any step may be a display name."""
    inner = list(takewhile(re.compile(r"[A-Z][\w$]*").fullmatch, steps[:-1]))
    name, title = ".".join((name, *inner)), " > ".join(steps[len(inner) :])
    if found := re.fullmatch(_METHOD + _VARIANT, title, re.DOTALL):
        return _of_method(name, found["method"], found["variant"] or "")
    return _of_title(name, title)


def _of_title(name: str, title: str) -> TestId:
    name = name.replace("$", ".")
    return TestId((f"{name}#{_TITLE}",), title, name.rpartition(".")[2])


def _of_method(name: str, method: str, variant: str) -> TestId:
    """An inherited test is not named in its class's file, so the word to look for is the class."""
    name = name.replace("$", ".")
    variant = re.sub(r"^(\([^)]*\)|\{[^}]*\})", "", variant).strip()
    nested = (f"{name}.{method}",) * method[0].isupper()
    other = _UNSEEN if variant[:1] in ("", "[", ">") and not method[0].isdigit() else _TITLE
    return TestId((f"{name}#{method}", *nested, f"{name}#{other}"), variant, name.rpartition(".")[2])
