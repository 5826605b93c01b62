"""What a text states."""

import pytest

from specgap.audit.passages import Passages
from specgap.audit.prose import reads_as_name
from specgap.audit.text import read_text, without_comments
from specgap.languages import language_of
from specgap.model import Symbol


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("valueSSE", "Add valueSSE."),
        ("valueSSE", "Add **valueSSE**, please"),
        ("valueSSE", "Add _valueSSE_ too"),
        ("valueSSE", "请添加valueSSE常量"),
        ("valueSSE", "| name |\n|---|\n| valueSSE |"),
        ("valueSSE", "<!-- valueSSE -->"),
        ("max_chars", r"Pass max\_chars"),
        ("__len__", "Define __len__ on it"),
        ("COMMANDLINE", "The source may be COMMANDLINE"),
        ("größe_max", "Setze größe_max"),
        ("run", "Add `run`"),
        ("run", "Add `` a ` run ``"),
        ("run", "Add <code>run</code>"),
        ("run", "```\nx = run\n```"),
        ("run", "Like so:\n\n    x = run\n"),
        ("run", "> - in `a\n>   run`"),
        ("run", "Call run() first"),
        ("run", "Call run(job)"),
        ("run", "See Runner.run for it"),
        ("run", "See Runner::run"),
        ("Pool", "See Pool.Close"),
        ("go", "Call runner.go()"),
        ("jitter", "Call retry(f, jitter=1)"),
        ("cached", "Decorate it with @cached"),
        ("spans", "Import clock.spans.parse"),
        ("animate", "Expose follow_end(animate: bool = False), and more"),
        ("pk", "- upsert(rows(), pk, strict=False)"),
        ("Tail", "Add Options{Width int, Tail string}"),
        ("Raw", "Add Token struct {Raw Kind}"),
        ("Errors", "Fields: Errors []Error\r\n"),
        ("Size", "- Size int — how many"),
        ("Kind", "- Kind Kind — which one"),
        ("retry", "It yields { data, id?, retry? } for each"),
        ("keyword", "Constraint: keyword (str); in lower case"),
        ("rank", "Input: name: str, rank: Rank = 1"),
        ("Copy", "Type: Function\r\nName: Copy\r\nPath: a.go"),
        ("Copy", "- **Name:** Copy"),
        ("Cart", "Add shop/Cart.java"),
        ("drain", "Add Cart#drain to it"),
        ("drain", "Add pub fn drain to it"),
        ("drain", "Add drain<T>(keep: T)"),
        ("chain", "Add a chain! macro"),
        ("chain", "Support chain![a, b]"),
        ("jitter", "Add an option jitter?: number to it"),
    ],
)
def test_stated(name, text):
    mention = read_text(text).naming(name)
    assert name.strip("_") in text[mention.start : mention.end].replace("\\", "")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("valueSSE", "Add valueSse and ValueSSE"),
        ("valueSSE", "Add `valueSSEHeader` and `my_valueSSE`"),
        ("max_chars", "The --max-chars flag"),
        ("main", "Pass `_main`"),
        ("run", "It should run quickly"),
        ("run", "Each run(s) of it, and **run**"),
        ("run", "Wait...run"),
        ("run", "An odd ` tick and then run"),
        ("run", r"Not \`run\` code"),
        ("run", "Edit `tools/run.py`"),
        ("docs", "See https://docs.example.org/x"),
        ("Close", "It ends. Close the pool."),
        ("Close", "Call `close`"),
        ("Close", "- Close error reports go to the log"),
        ("Copy", "Name: Copy the file"),
        ("run", "It is slow (run, then wait)"),
        ("run", "See job(which can run now)"),
        ("run", "After job(1), run: string theory"),
        ("reset", "See ./docs/reset.md"),
        ("example", "Ask someone@example.invalid"),
        ("width", '<img width="3">'),
        ("URL", "The URL of the server"),
        ("Cart", "Add shop/Cart.ts"),
        ("usage", "See README#usage"),
        ("run", "It should run! Then stop"),
        ("run", "See it run![screenshot](a.png)"),
    ],
)
def test_not_stated(name, text):
    assert read_text(text).naming(name) is None


@pytest.mark.parametrize(
    ("file", "text", "is_stated"),
    [
        ("src/clock/spans.py", "Create src/clock/spans.py.", True),
        ("src/clock/spans.py", "Create clock/spans.py", True),
        ("src/clock/spans.py", r"Create `clock\spans.py`", True),
        ("src/clock/spans.py", "Create spans.py", True),
        ("src/clock/spans.py", "Create `/app/src/clock/spans.py`", True),
        ("src/clock/spans.py", "Create clock/spans/__init__.py", True),
        ("src/clock/spans.py", "Add clock.spans.parse", True),
        ("src/clock/spans.py", "Add a module `spans`", True),
        ("src/clock/spans.py", "`from clock import dates, spans`", True),
        ("src/clock/spans.py", "`from util import spans`", False),
        ("src/clock/spans.py", "Read `spans.md`", False),
        ("src/clock/spans.py", "Create util/spans.py", False),
        ("src/clock/spans.py", "Create `clock/timespans.py`", False),
        ("src/clock/spans.py", "It parses spans/ranges, and spans.", False),
        ("log/observer/observer.go", "Add log/observer/logs.go", True),
        ("log/observer/observer.go", 'import "example.com/depot/log/observer"', True),
        ("log/observer/observer.go", "Add log/observer.go", False),
        ("log/go-sink/sink.go", "Add the package log/go-sink", True),
    ],
)
def test_modules(file, text, is_stated):
    module_of = language_of(file).module_of
    assert bool(read_text(text).placing(module_of(file), module_of, has_namesake=False)) == is_stated


@pytest.mark.parametrize(
    ("module", "text", "is_stated"),
    [
        ("my_crate::retry", "Add `crate::retry::wait`", True),
        ("my_crate::retry", "Add `my-crate::retry`", True),
        ("my_crate::retry", "Add my-crate/src/retry.rs", True),
        ("my_crate::net::retry", "Add `crate::retry`", False),
        ("crates/core/src/retry", "Add core/retry.rs", True),
        ("crates/core/src/retry", "Add cli/src/retry.rs", False),
        ("src/net/retry", "Add src/retry.rs", False),
        ("src/retry", "Import `engine/retry`", True),
        ("src/retry", "Import `./net/retry`", False),
        ("src/retry", "Add timeout/retry logic", False),
        ("src/net/retry", "Import `engine/retry`", False),
        ("packages/core/src/lib/retry", "Import `@acme/engine/lib/retry`", True),
        ("packages/core/src/lib/retry", "Import `@acme/engine/util/retry`", False),
    ],
)
def test_modules_inside_a_named_package(module, text, is_stated):
    assert (
        bool(read_text(text).placing(module, language_of("a.rs").module_of, has_namesake=False)) == is_stated
    )


def test_a_functions_name_does_not_place_its_namesake_module():
    def placed(text):
        return read_text(text).placing("util/slugify", language_of("a.py").module_of, has_namesake=True)

    assert not placed("Add `slugify` to the helpers.")
    assert placed("Add a module `slugify`.")


@pytest.mark.parametrize(
    ("literal", "text", "has_it"),
    [
        ('"text/event-stream"', "Send `Accept: text/event-stream`", True),
        ('"Accept"', "Acceptance: accept it", False),
        ("4096", "At most 4096.", True),
        ("4", "At most 4096, or 1.4, or 4.5", False),
        ("1", "1. First", False),
        ("8", "Write UTF-8", False),
        ('"a"', "Add a pool", False),
        ('""', 'Say ""', False),
    ],
)
def test_values(literal, text, has_it):
    assert read_text(text).has_value(literal) == has_it


def test_a_word_in_an_address_is_not_offered_backticks():
    assert read_text("See https://example.invalid/docs/reset").plain_word("reset") is None
    assert read_text("It can reset.").plain_word("reset").start == 7


def test_words_after_a_comment_do_not_become_code():
    assert read_text(without_comments("<!-- a note --> It can reset.\n")).naming("reset") is None


def test_a_comment_may_outlast_its_block():
    assert "one_a" not in without_comments("<div>\n<!-- a\n\none_a -->\n")


def test_comments_are_blanked_unless_shown_as_code():
    text = "<!-- one_a\n\ntwo_a -->\n\nA `<!-- kept_a -->` b <!-- three_a --> kept_b\n\n```\n<!-- kept_c -->\n```\n"
    visible = without_comments(text)
    names = ["one_a", "two_a", "three_a", "kept_a", "kept_b", "kept_c"]
    assert [name for name in names if read_text(visible).naming(name)] == names[3:]
    assert (len(visible), visible.count("\n")) == (len(text), text.count("\n"))


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("maxRetries", None, "Failed calls are retried."),
        ("headerKey", '"X-Trace"', "Send X-Trace with each call."),
        ("unrelated", None, "Calls"),
    ],
)
def test_the_closest_passage(name, value, expected):
    text = "# Calls\n\n- Calls time out. Failed calls are retried. Send X-Trace with each call.\n"
    passage = Passages(read_text(text)).about(Symbol(name, "constant", "rpc", "rpc", value=value), [])
    assert text[passage.start : passage.end] == expected


@pytest.mark.parametrize(
    ("name", "kind", "text", "expected"),
    [
        ("Close", "method", "Give it a Close method.", True),
        ("Close", "field", "Give it a Close method.", False),
        ("Close", "method", "Close the pool in that method.", False),
        ("Read", "method", "It has Read, Write and SetDeadline.", True),
        ("Salt", "field", "It has KeyFile (a path), Key, Salt. Done.", True),
        ("Side", "field", "It has the fields: Port, Side.", True),
        ("label", "parameter", "It takes label and count parameters.", True),
        ("winner", "field", "An object with fields winner, strategy.", True),
        ("resolution", "field", "It has a resolution object.", True),
        ("matter", "field", "Both fields matter here.", False),
        ("Valid", "type", "It returns a Valid or fails.", True),
        ("Valid", "type", "Valid input passes.", False),
        ("ansi", "module", "Add a package called ansi.", True),
        ("added", "field", "Report what was added, changed or removed, in diff_tool.", False),
    ],
)
def test_a_plain_word_may_read_as_a_name(name, kind, text, expected):
    assert reads_as_name(text, text.index(name), text.index(name) + len(name), kind) == expected


def test_two_names_may_share_a_tail():
    text = read_text("Add get/set_size, add/removeHook, and src/my_tool.py.")
    names = ("get_size", "set_size", "addHook", "src_tool")
    assert [bool(text.naming(name)) for name in names] == [True, True, True, False]
