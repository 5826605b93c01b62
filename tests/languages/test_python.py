"""What the fixtures cannot show: exact positions, odd ids, and input of extreme shape."""

import pytest

from specgap.audit.auditor import Auditor
from specgap.languages.python import Python
from specgap.model import Span, Symbol
from specgap.tasks.folder import FolderTask
from specgap.trees.files import Files
from specgap.trees.folder import FolderTree
from support import conventions, write

POOL = "class Pool:\n    def again(self):\n        return self\n"
NEEDY = "import pool\ndef test_it():\n    pool.drain()\n"


def gaps(folder, base, test):
    files = {"task.md": "", "tests/test_it.py": test, **{f"base/{name}": text for name, text in base.items()}}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    report = Auditor(FolderTask(folder)).run()
    assert not report.errors
    return {gap.symbol.name: gap for gap in report.gaps}


def test_a_mock_target_points_at_its_segment(tmp_path):
    test = 'from unittest.mock import patch\ndef test_it():\n    é = patch(r"pool.Pool.drain")\n'
    (use,) = gaps(tmp_path, {"pool.py": POOL}, test)["drain"].uses
    assert use.span == Span(3, 27, 3, 32)


@pytest.mark.parametrize(
    "code",
    [
        pytest.param("x = pool.Pool()" + ".again()" * 3000, id="chained calls"),
        pytest.param("x = " + "[" * 3000 + "]" * 3000 + "\nx.y", id="nested lists"),
        pytest.param("x = " + " or ".join(["pool"] * 3000) + "\nx.Pool", id="long condition"),
        pytest.param("x = pool.Pool()\n" + "x = x.again()\n" * 3000, id="reassignment"),
        pytest.param("x = pool.Pool()\n" + "x = [x, x]\n" * 300 + "x[0].count", id="doubling"),
        pytest.param(
            "".join(f"{' ' * depth}if pool:\n" for depth in range(200)) + " " * 200 + "x = 1", id="blocks"
        ),
        pytest.param(
            "class C0: ...\n" + "".join(f"class C{i + 1}(C{i}): ...\n" for i in range(1500)) + "C1500().x",
            id="inheritance",
        ),
        pytest.param(
            "".join(f"def f{i}(**k): return f{i + 1}(**k)\n" for i in range(1500)) + "f0(a=1).b",
            id="forwarding",
        ),
        pytest.param('x: "' + "a." * 90 + 'b" = 1\nT = "T"\ny: T = 1\nx.z, y.z', id="annotations"),
    ],
)
def test_extreme_code_leaves_the_rest_audited(tmp_path, code):
    assert set(gaps(tmp_path, {"pool.py": POOL}, f"{NEEDY}{code}\n")) == {"drain"}


def test_cycles_end(tmp_path):
    base = {
        "pool.py": "from other import *\nfrom other import loop, B\nclass A(B): ...\n",
        "other.py": "from pool import *\nfrom pool import loop, A\nclass B(A): ...\n",
    }
    assert set(gaps(tmp_path, base, NEEDY + "    pool.loop.x, pool.A(a=1).y\n")) == {"drain"}


@pytest.mark.parametrize(
    ("scored", "word", "variant"),
    [
        ("tests/test_a.py::TestA::test_b[x::y]", "test_b", "[x::y]"),
        ("tests/test_a.py", None, ""),
        ("test_b (app.tests.ATests.test_b) (size=1)", "test_b", " (size=1)"),
        ("Named URLs should be reversible", None, ""),
        ("github.com/a/b/TestX/sub", None, ""),
        ("", None, ""),
    ],
)
def test_reading_ids(scored, word, variant):
    reading = Python().read_id(scored)
    assert (reading.word, reading.variant) == (word, variant)


SHOP = {
    "shop/__init__.py": "import os\nfrom json import dumps\nfrom .cart import Cart\nfrom .tax import *\n",
    "shop/tax.py": "from os import sep\nRATE: float = 0.2\ndef levy(net: int, *, rate=1, **more) -> int: ...\n",
    "shop/cart.py": """\
        from dataclasses import dataclass

        class Cart:
            def __init__(self, owner: str, **options):
                self._limit: int = options.pop("limit")
            def get_total(self, net: bool = True) -> float: ...
            @property
            def size(self) -> int: ...

        @dataclass
        class Line:
            count: int
        """,
    "shop/ports.py": """\
        from abc import ABC, abstractmethod
        from typing import Protocol

        class Store(ABC):
            @abstractmethod
            def save(self): ...
        class Cache(Store): ...
        class Saver(Protocol):
            def save(self): ...
        class Writer:
            def save(self):
                "Writes it all."
                raise NotImplementedError
        class Plain:
            def save(self): ...
        """,
}


def program(folder, files):
    return Python().open(FolderTree(write(folder, files), Files()))


@pytest.mark.parametrize(
    ("kind", "module", "owner", "scope", "expected"),
    [
        ("name", "shop", None, None, ["Cart type", "RATE constant float", "levy function int"]),
        ("name", "shop/cart", None, None, ["Cart type", "Line type"]),
        ("name", "shop/new", None, None, []),
        ("method", "shop", "Cart", None, ["_limit field int", "get_total method float", "size field int"]),
        ("method", "shop", "New", None, []),
        ("parameter", "shop/tax", "levy", None, ["net parameter int", "rate parameter"]),
        ("parameter", "shop/cart", "Cart", None, ["limit parameter", "owner parameter str"]),
        ("parameter", "shop/cart", "Line", None, ["count parameter int"]),
        ("parameter", "shop/cart", "get_total", "Cart", ["net parameter bool"]),
    ],
)
def test_neighbours(tmp_path, kind, module, owner, scope, expected):
    found = program(tmp_path, SHOP).neighbours(Symbol("new", kind, module, module, owner, scope))
    assert sorted(f"{each.name} {each.kind} {each.yields or ''}".strip() for each in found) == expected


@pytest.mark.parametrize(
    ("bases", "member", "cues"),
    [
        ("Cache", "save", {"Cache", "Store"}),
        ("Saver", "save", {"Saver"}),
        ("Writer", "save", {"Writer"}),
        ("Plain", "save", set()),
        ("MutableSet", "discard", {"MutableSet"}),
        ("MutableSet", "clear", set()),
        ("Store", "load", set()),
    ],
)
def test_grounds_are_the_abstract_classes_that_the_solution_derives_from(tmp_path, bases, member, cues):
    changed = {
        "shop/ports.py": SHOP["shop/ports.py"].replace(
            "(ABC):", "(ABC):\n            @abstractmethod\n            def load(self): ..."
        ),
        "shop/disk.py": "from collections.abc import MutableSet\nfrom .ports import *\n"
        f"class Disk({bases}):\n    def {member}(self): ...\n",
        "test_disk.py": f"from shop.disk import Disk\nDisk().{member}()\n",
    }
    solved = program(tmp_path / "after", SHOP | changed)
    found = solved.resolve("test_disk.py", solved.references("test_disk.py")[-1])
    assert {each.cue for each in program(tmp_path / "before", SHOP).grounds(found.symbol, found)} == cues


@pytest.mark.parametrize(
    ("member", "cues"), [("save", {"Store", "Saver", "Writer"}), ("add", {"MutableSet"})]
)
def test_without_a_solution_any_class_that_asks_for_the_member_is_a_ground(tmp_path, member, cues):
    symbol = Symbol(member, "method", "shop/cart", "shop.cart", "Cart")
    assert {each.cue for each in program(tmp_path, SHOP).grounds(symbol, None)} == cues


FORM = "    def __init__(self, data, strict=False): ...\n    def clean(self): ...\n    def save(self, force=False): ...\n"


@pytest.mark.parametrize(
    ("solution", "source", "change"),
    [
        ({"forms.py": f"class Form:\n{FORM}"}, "from forms import Form", "renames"),
        ({"forms.py": "", "web.py": f"class Signup:\n{FORM}"}, "from web import Signup as Form", "moves"),
        (
            {"web.py": f"class Form:\n{FORM}", "forms.py": "from web import Form\nclass Signup(Form): ...\n"},
            "from web import Form",
            "builds on `Form`",
        ),
    ],
    ids=["renamed", "moved", "new base class"],
)
def test_the_base_settles_what_a_reshaped_class_had(tmp_path, solution, source, change):
    files = {
        "base/forms.py": f"class Signup:\n{FORM}",
        **{f"solution/{path}": text.replace("self", "this") for path, text in solution.items()},
        "tests/test_it.py": f"{source}\ndef test_it():\n    Form(1, strict=True).save(force=True)\n",
    }
    assert conventions(tmp_path, files) == {
        "strict": f"`strict` was a keyword of `Signup`, which the solution {change}.",
        "save": f"`save` was a member of `Signup`, which the solution {change}.",
        "force": f"`force` was a keyword of `Signup.save`, which the solution {change}.",
    }


def test_a_member_that_moves_up_is_a_gap_only_for_a_class_that_lacked_it(tmp_path):
    files = {
        "task.md": "",
        "base/forms.py": "class Signup:\n    def save(self): ...\nclass Login: ...\ndef load(name): ...\n",
        "solution/forms.py": "class Form:\n    def save(this): ...\nclass Signup(Form): ...\n"
        "class Login(Form): ...\ndef load(name) -> Form: ...\n",
        "tests/test_it.py": "import forms\ndef test_it():\n    forms.load('a').save()\n    forms.Login().save()\n",
    }
    (need,) = Auditor(FolderTask(write(tmp_path, files))).run().needs
    assert (need.status, need.symbol.owner, [use.span.line for use in need.uses]) == ("gap", "Login", [4])


def test_the_base_settles_a_keyword_that_is_passed_on_with_the_rest(tmp_path):
    queue = "class Queue:\n    def __init__(self, key=None, level=0): ...\n"
    urgent = (
        "    @classmethod\n    def urgent(cls, key, level, **rest):\n        return cls(key=key, **rest)\n"
    )
    files = {
        "base/queues.py": queue,
        "solution/queues.py": queue + urgent,
        "tests/test_it.py": "from queues import Queue\ndef test_it():\n    Queue.urgent(key=1, level=2)\n",
    }
    assert conventions(tmp_path, files) == {
        "key": "`key` is a keyword of `Queue`, to which `Queue.urgent` passes its own."
    }
