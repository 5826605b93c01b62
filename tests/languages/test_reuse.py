"""What is kept from one version of a file gives the next the same result as reading it afresh."""

import random
import shutil

import pytest
import tree_sitter

from specgap.languages import reparsing
from specgap.languages.go.parsing import GRAMMAR as GO
from specgap.languages.protocol import Focus
from specgap.languages.python import outline, uses
from specgap.languages.python.expressions import GRAMMAR as PYTHON
from specgap.languages.python.sources import Sources
from specgap.languages.python.usage import Usage
from specgap.shelf import Shelf, sweep
from specgap.trees.commit import CommitTree
from specgap.trees.repository import Repository
from support import audit, commit, gaps, git, write

PYTHON_LINES = ["class A{n}(Base):", "    def f{n}(self, x):", "        if x:", "            y = 'é{n}'", "        return x.g({n})", "", "    # {n}", "z{n} = [1,", "  2]"]  # fmt: skip
GO_LINES = ["func f{n}(x int) int {{", "\tif x > {n} {{", '\t\tprintln("é")', "\t}}", "\treturn x", "}}", "", "// {n}"]  # fmt: skip


def shape(tree):
    found, pending = [], [tree.root_node]
    while pending:
        node = pending.pop()
        found.append((node.type, node.byte_range, tuple(node.start_point), tuple(node.end_point)))
        pending += node.children
    return found


@pytest.mark.parametrize(("grammar", "block"), [(PYTHON, PYTHON_LINES), (GO, GO_LINES)], ids=["python", "go"])
def test_a_text_parsed_from_its_like_has_the_tree_of_a_fresh_parse(grammar, block, monkeypatch):
    edits, edited = [], reparsing._edited
    monkeypatch.setattr(reparsing, "_edited", lambda *given: edits.append(edited(*given)) or edits[-1])
    chance = random.Random(7)
    sound = [line.format(n=n) for n in range(30) for line in block]
    for step in range(60):
        lines, at = list(sound), chance.randrange(len(sound))
        lines[at : at + chance.randrange(3)] = [
            line.format(n=step) for line in chance.sample(block, step % 3)
        ]
        source = "\n".join([*lines, ""]).encode()
        assert shape(reparsing.parse(grammar, source)) == shape(tree_sitter.Parser(grammar).parse(source))
    assert sum(map(bool, edits)) > 30


def test_a_shelf_drops_what_was_used_least_recently():
    shelf, made = Shelf(2500), []
    for key in "abacab":
        assert shelf.get(key, lambda key=key: (made.append(key) or key.upper(), 1000)) == key.upper()
    assert made == ["a", "b", "c", "b"]


def test_a_sweep_drops_what_was_not_used_since_the_last():
    shelf, made = Shelf(3000), []
    for keys in ("abc", "a", "a", "adeab"):
        for key in keys:
            shelf.get(key, lambda key=key: (made.append(key), 1000))
        sweep()
    shelf.get("d", lambda: (made.append("d"), 1000))
    sweep()
    shelf.get("a", lambda: (made.append("a"), 1000))
    assert "".join(made) == "abcdebda"


SUITE = """\
import pool

class TestPool:
    def setUp(self):
        self.held = pool.Pool()
{more}
    def test_drain(self):
        self.held.drain()
"""


def test_only_the_functions_that_differ_are_read_again(monkeypatch):
    outline.extract_outline(first := SUITE.format(more="").encode())
    Usage(first).references()
    read = []
    for reader, step in ((outline._Outliner, "_function"), (uses._Walker, "_definition")):
        own = getattr(reader, step)
        monkeypatch.setattr(reader, step, lambda self, node, *rest, own=own: read.append(node.text) or own(self, node, *rest))  # fmt: skip
    second = SUITE.format(more="\n    def test_unseen(self):\n        unseen()\n").encode()
    outline.extract_outline(second)
    references = Usage(second).references()
    assert [text for text in read if not text.startswith(b"class")] == 2 * [
        b"def test_unseen(self):\n        unseen()"
    ]
    assert [use.span for use in references if use.name == "drain"] == [(11, 19, 11, 24)]


def test_a_focus_has_every_use_of_its_words_and_on_its_lines():
    usage = Usage(
        b"""\
PLACE = "depot.pool"
def test_a(): a.drain
def test_b(): patch(f"{PLACE}.size")
def test_c(): c.self
def test_d(): d.fill
def test_e(): e.caf\xc3\xa9, e.\xc3\xa9"""
    )
    for use in usage.references():
        assert use in usage.references(Focus({use.name}))
        assert use in usage.references(Focus(set(), [use.span.line]))
        assert use in usage.named(use.name)
    assert {"pool", "self", "café", "é"} < {use.name for use in usage.references()}
    assert [use.name for use in usage.references(Focus({"drain"}, [5]))] == ["drain", "fill"]


def test_each_of_many_names_has_its_own_uses():
    usage = Usage("".join(f"def test_{n}(): pool.fill{n}(pool.fill{n + 1})\n" for n in range(100)).encode())
    for n in range(1, 100):
        assert [use.span.line for use in usage.named(f"fill{n}")] == [n, n + 1]
    assert usage.named("fill") == []


def gaps_of(folder, test):
    base = "class Pool:\n    def fill(self): ...\nclass Tank:\n    def drain(self): ...\n"
    return gaps(audit(write(folder, {"task.md": "", "base/pool.py": base, "tests/test_pool.py": test})))


def test_a_function_that_is_kept_sees_what_is_around_it_now(tmp_path):
    marked = "@pytest.mark.parametrize('given', [held])\ndef test_a(given):\n    given.drain()\n"
    test = f"import pool, pytest\nheld = pool.{{}}()\n{marked}held = pool.{{}}()\n"
    assert gaps_of(tmp_path / "a", test.format("Tank", "Pool")) == []
    assert gaps_of(tmp_path / "b", test.format("Pool", "Tank")) == ["drain"]


def test_a_function_that_is_kept_is_guarded_only_where_it_has_a_guard(tmp_path):
    function = "    def test_a():\n        pool.Pool().drain()\n"
    assert gaps_of(tmp_path / "a", f"import pool\nif True:\n{function}") == ["drain"]
    assert gaps_of(tmp_path / "b", f"import pool\ntry:\n{function}except AttributeError: ...\n") == []


def test_classes_of_one_name_keep_their_own_attributes(tmp_path):
    holder = "class Holder:\n    def __init__(self):\n        self.held = pool.{}()\n"
    test = f"import pool\n{holder}Old = Holder\n{holder}def test_a():\n    Old().held.drain()\n"
    assert gaps_of(tmp_path / "a", test.format("Tank", "Pool")) == []
    assert gaps_of(tmp_path / "b", test.format("Pool", "Tank")) == ["drain"]


def test_an_old_line_counts_among_the_uses_of_what_a_new_line_needs(tmp_path):
    old = "from pool import Pool as Kind\n\ndef test_old():\n    Kind().fill()\n"
    files = {
        "task.md": "",
        "base/pool.py": "class Pool:\n    def fill(self): ...\nclass Tank: ...\n",
        "base/test_pool.py": old,
        "solution/pool.py": "class Pool:\n    def fill(self): ...\nclass Tank(Pool): ...\n",
        "tests/test_pool.py": old.replace("Pool as", "Tank as") + "\ndef test_new():\n    Kind().fill(  )\n",
    }
    [need] = audit(write(tmp_path, files))["needs"]
    assert (need["name"], len(need["uses"])) == ("fill", 2)


@pytest.mark.parametrize(("first", "second", "line"), [("Pool", "Tank", 3), ("Tank", "Pool", 6)])
def test_functions_of_one_text_each_see_what_is_before_them(tmp_path, first, second, line):
    twin = "held = pool.{}()\n@held.drain\ndef _(): ...\n"
    assert gaps_of(tmp_path, f"import pool\n{twin.format(first)}{twin.format(second)}") == ["drain"]
    assert [use["line"] for use in audit(tmp_path)["needs"][0]["uses"]] == [line]


@pytest.mark.parametrize(
    ("supply", "use", "is_new_word"),
    [
        ("def retry(\n\tcall,\n\tjitter,\n): ...", "retry(print, jitter=1)", False),
        ("def retry(\n    call,\n    jitter:int=0\n): ...", "retry(print, jitter=1)", False),
        ("jitter\t= 1", "jitter", False),
        ("[jitter, wait] = 1, 2", "jitter", False),
        ("try: from random import jitter\nfinally: pass", "jitter", False),
        ("wait = 1; (jitter,) = [2]", "jitter", True),
    ],
)
def test_an_old_line_needs_what_the_solution_declares_in_any_form(tmp_path, supply, use, is_new_word):
    base = "def retry(call): ...\n" + ("" if is_new_word else "# No jitter yet\n")
    test = f"def test_retry():\n    net.{use}\n"
    files = {
        "task.md": "",
        "base/net.py": base,
        "base/test_net.py": f"import net, pytest\n@pytest.mark.xfail\n{test}",
        "solution/net.py": f"{base}{supply}\n",
        "tests/test_net.py": f"import net, pytest\n{test}",
    }
    assert gaps(audit(write(tmp_path, files))) == ["jitter"]


HEIRS = {
    "python": (
        "pool.py",
        "class Pool:\n    def Fill(self): ...\nclass Tank{}: ...\n",
        "(Pool)",
        "test_pool.py",
        "import pool\ndef test_old():\n    kind = pool.{}()\n    kind.Fill()\n",
        "def test_new():\n    pool.Pool().Fill()\n",
    ),
    "go": (
        "pool.go",
        "package pool\ntype Pool int\nfunc (Pool) Fill() {{}}\ntype Tank struct{{{}}}\n",
        "Pool",
        "pool_test.go",
        'package pool\nimport "testing"\nfunc TestOld(t *testing.T) {{\n\tvar kind {}\n\tkind.Fill()\n}}\n',
        "func TestNew(t *testing.T) { Pool(1).Fill() }\n",
    ),
}


@pytest.mark.parametrize(("path", "code", "heir", "test_path", "old", "new"), HEIRS.values(), ids=HEIRS)
def test_an_old_line_needs_what_the_solution_lets_a_type_inherit(
    tmp_path, path, code, heir, test_path, old, new
):
    files = {
        "task.md": "",
        f"base/{path}": code.format(""),
        f"base/{test_path}": old.format("Pool"),
        f"solution/{path}": code.format(heir),
        f"tests/{test_path}": old.format("Tank") + new,
    }
    assert gaps(audit(write(tmp_path, files))) == ["Fill"]


def test_a_file_that_one_clone_lacks_is_still_searched_in_another(tmp_path):
    rev = commit(tmp_path / "whole", {"depot/pool.py": "def drain_what_one_clone_lacks(): ...\n"})
    shutil.copytree(tmp_path / "whole", tmp_path / "partial")
    blob = git(tmp_path / "whole", "rev-parse", "HEAD:depot/pool.py").strip()
    (tmp_path / "partial/.git/objects" / blob[:2] / blob[2:]).unlink()
    clones = (Sources(CommitTree(Repository(tmp_path / name), rev)) for name in ("partial", "whole"))
    assert [clone.holds("drain_what_one_clone_lacks") for clone in clones] == [False, True]
