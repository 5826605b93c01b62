"""Counterexamples from varied tests. Python's and Go's are run; for the others, what would be run is read."""

from contextlib import contextmanager

import pytest

from mutating import found_in, mutants_of
from specgap.languages import language_of
from specgap.obligations.model import Counterexample, Obligation
from specgap.obligations.proving import confirm
from specgap.obligations.witnesses.hunt import Budget, Draft, Hunt
from specgap.obligations.witnesses.variants import hunting
from specgap.obligations.witnesses.variants.probing import Prober, Sighting
from specgap.obligations.witnesses.variants.writing import Page
from specgap.runs.bench import Bench, site_for
from specgap.runs.options import Options
from specgap.tasks.discovery import discover
from specgap.trees.files import Files
from support import write


@contextmanager
def hunt_in(folder, files, kind="refusal", sandbox="bubblewrap"):
    (source,) = discover([write(folder, {"base/README": "", **files})])
    code, brief = source.code(Files(), None), source.brief(Files())
    guard = next(each for each in found_in(code) if each.kind == kind)
    obligation = Obligation("id", guard.summary, "reference", kind, safeguards=(guard,))
    with site_for(code, brief, Options(sandbox=sandbox), folder) as site:
        language, mutant = language_of(guard.code.path), next(mutants_of(code, guard))
        yield Hunt(
            site,
            Bench(site, code, brief, language),
            code,
            brief,
            language,
            obligation,
            mutant,
            Budget(),
            source,
        )


def first_draft(hunt):
    return next((each for each in hunting.find(hunt) if isinstance(each, Draft)), None)


def test_two_options_at_once_are_found_through_a_fixture_and_a_caller(tmp_path, needs):
    needs()
    files = {
        "task.md": "`Shelf.put` takes `fragile` and `stacked`, and must raise ValueError if given both.\n",
        "solution/shelf.py": """\
            def _check(fragile, stacked):
                if fragile and stacked:
                    raise ValueError("it would break")

            class Shelf:
                def put(self, name, *, fragile=False, stacked=False):
                    _check(fragile, stacked)
                    return name
            """,
        "tests/test_shelf.py": """\
            import pytest
            from shelf import Shelf

            @pytest.fixture
            def shelf():
                return Shelf()

            @pytest.mark.parametrize("name, wanted", [("cup", "cup")])
            def test_put(shelf, name, wanted):
                unused = 1
                assert shelf.put(name, fragile=True) == wanted
            """,
    }
    with hunt_in(tmp_path, files) as hunt:
        draft = first_draft(hunt)
        assert isinstance(confirm(hunt, draft), Counterexample)
    assert "with pytest.raises(ValueError):" in draft.source
    assert "stacked=True" in draft.source
    assert "unused" not in draft.source


def test_a_changed_argument_is_seen_in_go(tmp_path, needs, monkeypatch):
    needs("go")
    monkeypatch.setattr(hunting, "BATCHES", (1,))
    files = {
        "task.md": "`Lowest(prices)` must not modify the caller's slice.\n",
        "base/go.mod": "module example.com/shop\n\ngo 1.21\n",
        "solution/shop.go": 'package shop\n\nimport "sort"\n\nfunc Lowest(prices []int) int {\n\town := append([]int(nil), prices...)\n\tsort.Ints(own)\n\treturn own[0]\n}\n',
        "tests/shop_test.go": 'package shop\n\nimport "testing"\n\nfunc TestLowest(t *testing.T) {\n\tif Lowest([]int{4, 2}) != 2 {\n\t\tt.Fail()\n\t}\n}\n',
    }
    with hunt_in(tmp_path, files, "copy") as hunt:
        draft = first_draft(hunt)
        assert isinstance(confirm(hunt, draft), Counterexample)
    assert "[]int{4, 2})" in draft.source


def pretended(folder, files, monkeypatch, refused, error="!Error", on_mutant="?"):
    """The draft, if the reference refuses just the calls that hold some text."""

    def run(_, scripts, edits):
        is_mutant = edits == hunt.mutant.edits
        reached = {
            "start": [],
            "call": ["?"] * (files is GO) + [on_mutant if is_mutant else error],
            "end": ["9"],
        }
        return {each: Sighting(reached) for each in scripts if refused in each.call}

    monkeypatch.setattr(Prober, "run", run)
    with hunt_in(folder, files, sandbox="none") as hunt:
        draft = first_draft(hunt)
    return draft and draft.source


GO = {
    "task.md": "`Pad` refuses a width above `Widest`.\n",
    "solution/pad.go": 'package pad\n\nimport "errors"\n\nconst Widest = 1 << 6\n\nfunc Pad(text string, width int) (string, error) {\n\tif width > Widest {\n\t\treturn "", errors.New("wide")\n\t}\n\treturn text, nil\n}\n',
    "tests/pad_test.go": """\
        package pad

        import (
        \t"testing"

        \t"github.com/stretchr/testify/require"
        )

        func TestPad(t *testing.T) {
        \trows := []struct {
        \t\tname, text string
        \t\twidth int
        \t}{{name: "plain", text: "hat", width: 3}}
        \tfor _, row := range rows {
        \t\tt.Run(row.name, func(t *testing.T) {
        \t\t\tpadded, err := Pad(row.text, row.width)
        \t\t\trequire.NoError(t, err)
        \t\t\trequire.Len(t, padded, row.width)
        \t\t})
        \t}
        }
        """,
}
RUST = {
    "task.md": "`Jar::take` refuses more than 12.\n",
    "base/Cargo.toml": '[package]\nname = "jar"\nversion = "0.1.0"\n',
    "solution/src/lib.rs": "pub struct Jar;\n\nimpl Jar {\n    pub fn take(&self, count: u8) -> Result<u8, ()> {\n        if count > 12 {\n            return Err(());\n        }\n        Ok(count)\n    }\n}\n",
    "tests/tests/jar.rs": "use jar::Jar;\n\n#[test]\nfn takes() {\n    let jar = Jar;\n    assert_eq!(jar.take(2).unwrap(), 2);\n}\n",
}
JAVA = {
    "task.md": "`Jar.take` throws IllegalStateException for more than 12.\n",
    "solution/src/main/java/Jar.java": "public class Jar {\n    public int take(int count) {\n        if (count > 12) {\n            throw new IllegalStateException();\n        }\n        return count;\n    }\n}\n",
    "tests/src/test/java/JarTest.java": "import org.junit.jupiter.api.Test;\n\nclass JarTest {\n    @Test\n    void takes() {\n        Jar jar = new Jar();\n        assertEquals(2, jar.take(2));\n    }\n}\n",
}
TYPESCRIPT = {
    "task.md": "`take` refuses more than 12.\n",
    "solution/jar.ts": "export function take(count: number) {\n  if (count > 12) {\n    throw new RangeError();\n  }\n  return count;\n}\n",
    "tests/jar.test.ts": 'import { take } from "./jar";\n\nit("takes", () => {\n  expect(take(2)).toBe(2);\n});\n',
}
PYTHON = {
    "task.md": "`unpack` refuses a name that leads out.\n",
    "solution/box.py": 'def unpack(name):\n    if name.startswith("x") or ".." in name:\n        raise ValueError\n    return name\n',
    "tests/test_box.py": 'import unittest\nfrom box import unpack\n\nclass TestBox(unittest.TestCase):\n    def test_unpack(self):\n        self.assertEqual(unpack("a"), "a")\n',
}


@pytest.mark.parametrize(
    ("files", "refused", "error", "body"),
    [
        (GO, '"hat", 65', "!", '\t_, err := Pad("hat", 65)\n\trequire.Error(t, err)\n}'),
        (RUST, "jar.take(13)", "!", "    let jar = Jar;\n    assert!(jar.take(13).is_err());\n}"),
        (JAVA, "jar.take(13)", "!IllegalStateException Exception", "Jar();\n    assertThrows(IllegalStateException.class, () -> jar.take(13));\n}"),
        (TYPESCRIPT, "(13)", "!RangeError Error", '", () => {\n  expect(() => take(13)).toThrow();\n});'),
        (PYTHON, '("x")', "!ValueError Exception", '(self):\n    with self.assertRaises(Exception):\n        unpack("x")'),
    ],
    ids=["go", "rust", "java", "typescript", "python"],
)  # fmt: skip
def test_a_value_past_the_bound_is_written_in_the_style_of_the_task(
    tmp_path, monkeypatch, files, refused, error, body
):
    assert pretended(tmp_path, files, monkeypatch, refused, error).endswith(body)


def test_another_error_tells_only_if_the_text_states_the_type(tmp_path, monkeypatch):
    errors = "!ValueError Exception", "!KeyError Exception"
    assert pretended(tmp_path / "a", PYTHON, monkeypatch, '("x")', *errors) is None
    stated = PYTHON | {"task.md": "`unpack` raises ValueError for a name that leads out.\n"}
    assert "assertRaises(ValueError)" in pretended(tmp_path / "b", stated, monkeypatch, '("x")', *errors)


def test_no_path_that_leads_out_is_made_up_without_a_sandbox(tmp_path, monkeypatch):
    assert pretended(tmp_path, PYTHON, monkeypatch, "..") is None


JUNIT_3 = JAVA | {
    "tests/src/test/java/JarTest.java": "import junit.framework.TestCase;\n\npublic class JarTest extends TestCase {\n    public void testTakes() {\n        assertEquals(2, new Jar().take(2));\n    }\n}\n",
}
QUOTING = PYTHON | {
    "solution/box.py": 'def unpack(name):\n    if is_odd(name):\n        # Such as "lid=off".\n        raise ValueError\n    return name\n',
}
SEGMENTS = {
    "task.md": "`Host` refuses a second port.\n",
    "base/Cargo.toml": RUST["base/Cargo.toml"],
    "solution/src/lib.rs": "pub struct Host;\n\nimpl Host {\n    fn parse(text: &str) -> Result<Host, ()> {\n        if text.matches(':').count() > 1 {\n            return Err(());\n        }\n        Ok(Host)\n    }\n}\n",
    "tests/tests/jar.rs": 'use jar::Host;\n\n#[test]\nfn parses() {\n    let host: Host = "shop:80".parse().unwrap();\n}\n',
}
HANDED = {
    "task.md": "`Eval` refuses the size of a number.\n",
    "solution/calc.go": 'package calc\n\nimport "errors"\n\nfunc Eval(code string) error {\n\tif isOdd(code) {\n\t\treturn errors.New("no size")\n\t}\n\treturn nil\n}\n',
    "base/rows_test.go": 'package calc\n\nimport "testing"\n\ntype row struct{ code string }\n\nfunc try(t *testing.T, rows []row) {\n\tfor _, each := range rows {\n\t\terr := Eval(each.code)\n\t\tt.Log(err)\n\t}\n}\n',
    "tests/calc_test.go": 'package calc\n\nimport "testing"\n\nfunc TestSize(t *testing.T) {\n\ttry(t, []row{{code: "size(a + b, c)"}})\n}\n',
}
ENUM = {
    "task.md": "`Mix` refuses `Sand`.\n",
    "solution/mix.go": 'package mix\n\nimport "errors"\n\ntype Grain int\n\nconst (\n\tRye Grain = iota\n\tSand\n)\n\nfunc Mix(grains []Grain) error {\n\tif grains[0] == Sand {\n\t\treturn errors.New("grit")\n\t}\n\treturn nil\n}\n',
    "tests/mix_test.go": 'package mix\n\nimport "testing"\n\nfunc TestMix(t *testing.T) {\n\tMix(nil)\n}\n',
}
FOREIGN = {
    "task.md": "`Send` refuses one method.\n",
    "solution/send.go": 'package send\n\nimport "net/http"\n\nfunc Send(method string) {\n\tif method == http.MethodHead {\n\t\tpanic("no")\n\t}\n}\n',
    "tests/send_test.go": 'package send\n\nimport (\n\t"net/http"\n\t"testing"\n)\n\nfunc TestSend(t *testing.T) {\n\tSend(http.MethodGet)\n}\n',
}
SETTINGS = {
    "task.md": "`send` refuses a bad `STAFF`, and needs `ssl`.\n",
    "solution/post.py": "from conf import settings\n\nssl = None\n\ndef send():\n    if ssl is None or len(settings.STAFF) != 2:\n        raise ValueError\n",
    "tests/test_post.py": 'from conf import override_settings\nfrom post import send\n\n@override_settings(STAFF=["ann", "bo"])\ndef test_send():\n    send()\n',
}


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        (JUNIT_3, "new Jar().take(13)"),
        (QUOTING, 'unpack("lid=off")'),
        (SEGMENTS, '"shop:80:80".parse::<Host>()'),
        (TYPESCRIPT, "take(Promise.resolve(1) as any)"),
        (HANDED, 'Eval("size(1, c)")'),
        (ENUM, "Mix([]Grain{Sand, Sand})"),
        (FOREIGN, "Send(http.MethodHead)"),
        (SETTINGS, 'with override_settings(STAFF=["ann"]):'),
        (SETTINGS, 'with patch("post.ssl", None):'),
    ],
    ids=["junit 3", "comment", "segment", "promise", "helper's rows", "enum", "imported", "setting", "flag"],
)
def test_what_the_guard_and_the_tests_suggest_is_tried(tmp_path, monkeypatch, files, wanted):
    tried = []
    monkeypatch.setattr(hunting, "BATCHES", (180,))
    monkeypatch.setattr(Page, "allows", lambda *_: True)
    monkeypatch.setattr(Prober, "run", lambda _, scripts, edits: tried.extend(scripts) or {})
    with hunt_in(tmp_path, files, sandbox="none") as hunt:
        first_draft(hunt)
    assert wanted in {piece for each in tried for piece in (*each.steps, each.call)}


def test_the_reference_is_searched_once_for_all_the_mutants_of_a_guard(tmp_path, monkeypatch):
    runs = []
    monkeypatch.setattr(Prober, "run", lambda *given: runs.append(given) or {})
    with hunt_in(tmp_path, PYTHON, sandbox="none") as hunt:
        first, count = list(hunting.find(hunt)), len(runs)
        assert list(hunting.find(hunt)) == first
    assert len(runs) == count > 0


def test_a_go_probe_with_an_argument_after_a_spread_one_is_left_out():
    scripting = language_of("a.go").scripting()
    assert not scripting.is_sound("add(names..., names...)")
    assert scripting.is_sound('add("a..., b", names...,\n)')
