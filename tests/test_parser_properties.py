"""Our own parsers on generated input: each gives an answer or a `SpecgapError`."""

import contextlib
import difflib
import tomllib
from pathlib import Path

import tomlkit
from hypothesis import example, given
from hypothesis import strategies as st

from specgap.audit.blocks import blocks_of, parse
from specgap.audit.text import Text, without_comments
from specgap.languages import LANGUAGES
from specgap.model import Span, SpecgapError
from specgap.tasks.image.dockerfile import build
from specgap.tasks.toml import read_toml
from specgap.trees.patch import apply_patch
from test_patches import TEXTS, Flat, patched

FILE = Path("file")


def made_of(pieces, most=12):
    return st.lists(st.sampled_from(pieces.split("¦")), max_size=most).map("".join)


@given(TEXTS, TEXTS, st.integers(1, 3), st.integers(1, 30))
def test_a_diff_applies_further_down(old, new, context, shift):
    old, new, above = ["top\n", *old], ["top\n", *new], "other\n" * shift
    patch = "".join(difflib.unified_diff(old, new, "a/f", "b/f", n=context + len(old)))
    assert patched(patch, {"f": above + "".join(old)}) == {"f": above + "".join(new)}


@given(
    made_of(
        '@@ -1 +1 @@\n¦@@ -0,0 +1,9 @@\n¦+x\n¦-a\n¦ a\n¦\n¦\\ No\n¦--- "\\x"\n¦+++ g\n¦diff --git a/f b/g\n'
    )
)
def test_an_added_line_is_where_the_patch_has_it(rest):
    patch = f"--- a/f\n+++ b/f\n{rest}"
    with contextlib.suppress(SpecgapError):
        for path, tree in apply_patch(patch, Flat({"f": "a\na\n"}), FILE)[0].items():
            for number, line in enumerate(tree.read(path).splitlines() if tree else (), 1):
                at = tree.locate(path, Span(number, 1, number, 2)).span.line
                assert line != b"x" or patch.split("\n")[at - 1] == "+x"


@given(made_of("a¦A¦.¦::¦/¦ ¦(¦)¦[¦]¦_1¦test¦Test¦.py¦.js¦ > ¦|¦$¦#¦a.rs - ¦(line 1)¦\n¦é"))
def test_any_id_has_a_reading(scored):
    for language in LANGUAGES:
        word = language.read_id(scored).word
        assert word in (None, "pub") or word in scored


@given(made_of("run¦`¦ ¦\n¦\r¦\n\n¦[¦(¦<!--¦-->¦<code>¦> ¦- ¦.¦/¦```¦    ¦é¦\x0c"))
def test_a_mention_is_the_word_and_comments_move_nothing(source):
    mention = Text(source).naming("run")
    assert mention is None or source[mention.start : mention.end] == "run"
    assert len(without_comments(source)) == len(source)


@given(
    made_of("\nRUN ¦\nCOPY ¦\nWORKDIR ¦cp ¦mv ¦cat ¦echo ¦a ¦../ ¦/ ¦** ¦$a ¦> ¦| ¦(¦\"¦'¦<<E ¦\nE\n¦[", 20)
)
def test_a_dockerfile_makes_only_paths_inside_its_image(text):
    with contextlib.suppress(SpecgapError):
        files = build(f"FROM python{text}", FILE, Flat({"a": "x\n"}), None).files
        assert not any(path.startswith("/") or ".." in path.split("/") for path in files)


@given(made_of("[¦{¦.¦\"¦'¦\\¦#¦\n"), st.booleans())
def test_strings_and_comments_are_no_nesting(unit, is_long):
    string = tomlkit.string(unit * 101, multiline=is_long).as_string()
    text = f"a = {string} # {'[.' * 101}\nb = [{'1.5, ' * 101}]"
    assert read_toml(FILE, text) == tomllib.loads(text)


@given(made_of("\n\n# a¦\r\n\r\n## `b`¦\n¦\n\n¦```¦- ¦> ¦    ¦<!--¦-->¦<pre>¦[a]¦[a]: b¦text¦---"))
@example("```\n\n# a\n```\n\n# b")
@example("[a]\n\n# a\n\n[a]: b")
def test_a_text_parsed_by_sections_has_the_blocks_of_the_whole(text):
    def seen(blocks):
        return [
            (each.start, each.end, each.token.type, each.token.level, each.token.children) for each in blocks
        ]

    assert seen(blocks_of(text)) == seen(parse(text))
