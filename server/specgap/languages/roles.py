"""What a string is for in a test, told from the calls around it."""

import re
from itertools import islice, takewhile
from typing import Literal

from specgap.languages.outcomes import ASSERT, GROUP, TEST
from specgap.languages.sketch import Node
from specgap.languages.tables import column_of

Role = Literal["message", "expected", "key", "setting", "input", "aside"]
"""An error's or a log's `message` is expected too, and so is a `key`. A `setting` is a key that is passed in.
An `aside` demands nothing: a title, a failure's note, a file's path, what a fake returns, or one of
several alternatives."""

DEEPEST = 12
MOST_SETTINGS = 4
SETTINGS = re.compile(r"(?i)conf|cfg|setting|option|opts|env|args|params")

_ASSERTS = re.compile(rf"(?i){ASSERT}|expect\w*|should|verify\w*")
_MATCHES = re.compile(
    r"to[A-Z]\w*|(?i:raises\w*|warns\w*|deprecated_call|\w*(equals?|contains?|matches)(ignor\w+|exactly\w*|only)?"
    r"|(starts|ends)_?with|has(prefix|suffix|message\w*)|includes?|(full|no_)?(fn|re_)?match(_lines?|string)?"
    r"|check\w*|search|eql?|regexp|indexof|throws|rejects|containsstring|(get|find|query)(all)?by\w+|queryselector(all)?)"
)
_PASSES_ON = re.compile(
    r"(?i)sprint[fl]?n?|format(ted)?|escape|quotemeta|(must)?compile|regexp?|dedent|indoc|join|l?r?strip|trim\w*"
    r"|to_?(string|owned)|json|into|from|some|ok|err|of|aslist|string|byte|encode|new|errorf|call|lines|split\w*"
    r"|\w*(containing|matching)|\w*(error|warning|exception)"
)
_ABOUT_ERRORS = re.compile(
    r"(?i)raise|warn|throw|reject|panic|err|exc(?!l|e[el])|message|msg|log(?!i)|record"
)
_EXPECTS = re.compile(r"(?i)want|expect|^exp(?![a-z])|golden|^match$")
_MESSAGE = re.compile(r"(?i)(?:msg|message|pattern|regex)s?$")
_ERROR_COLUMN = re.compile(r"(?i)(?:want|exp(?:ected)?)?_?err(?:or)?_?(?:msg|message|text)?")
_RESULT = re.compile(r"(?i)^err|(?:err(?:or)?|out(?:put)?|result)s?$")
_TITLES = re.compile(
    rf"{TEST}|{GROUP}|[xf]?(test|context|specify|spec)|Run|subTest|parametrize|DisplayName|ParameterizedTest"
    r"|(?:patch|object|[sg]etattr|hasattr|spyOn|stub|spy|mock|doMock|require|import|import_module|On)"
)
_TITLE_KEYS = re.compile(r"(?i)(test_?|case_?)?name|desc(ription)?|title|scenario|reason|because|ids|comment")
_REPORTS = re.compile(
    r"(?i)(fatal|log|skip|fail(now)?)(f|ln|if|unless|test)?|xfail|e?print(f|ln)?|panic|unreachable|expect_err"
    r"|as|describedas|withfailmessage|withmessage_|disabled|ignore|usefixtures|filterwarnings|simplefilter"
)
_FILES = re.compile(
    r"(?i)(pure)?(posix)?path(buf)?|(read|write|open|create)_?(file|dir|text|to_string)?(sync)?|exists\w*|stat"
    r"|mkdir\w*|makedirs|resolve|joinpath|file|include_(str|bytes)"
)
_NEGATED = re.compile(r"(?i)not_?(in|contain|equal|regex|match|deep|strict|include)|_ne$|no_\w*match")
_IS_FALSE = re.compile(r"(?i)(assert_?)?(is)?false|notok")
_UNARY = re.compile(
    r"(?i)(debug_)?assert|(\w*(true|false|nil|null|none|ok|empty|zero|panics)|(No)?Error)f?|expect"
)
_BINARY = re.compile(r"(?i)\w*(equals?|_eq|_ne|in|contains|same|len|regexp?|error(is|as))f?")
_NOTHING = frozenset({'""', "''", "nil", "null", "None"})
_OUTPUT = re.compile(r"(?i)// *(?:unordered )?output:")
_FAILS = re.compile(r"\.(Error|Fatal|Fail)|\b(panic|fail|raise|throw|exit)\b")
_READS_KEY = re.compile(
    r"(?i)get(string|int|json\w*|attribute)?|pop|has(key)?|contains_?key|path|\w*property"
)


def role_of(string: Node) -> Role:
    if string.parent is None or string.parent.form == "block" or string.parent.parent is None:
        return "aside"
    role: Role | None = None
    inner = string
    for outer in islice(string.around(), DEEPEST):
        if outer.form in ("function", "block", "type"):
            break
        found = _role_in(outer, inner, string)
        if found == "aside" and role != "input":
            return found
        if found == "input" and role == "setting":
            break
        role = "key" if role == "setting" and found in ("expected", "message") else role or found
        inner = outer
    return role or "input"


def is_in_document(string: Node) -> bool:
    """Whether it is part of a nested or long literal, which is not bound to a name for settings."""
    literals = list(takewhile(lambda outer: outer.form in ("list", "record", "pair"), string.around()))
    holder = literals[-1].parent if literals else None
    if holder is None or SETTINGS.search(holder.name):
        return False
    return sum(each.form == "pair" for each in literals) > 1 or len(literals[-1].children) > MOST_SETTINGS


def is_trial_run(string: Node) -> bool:
    """Whether a script that is run by itself asserts on it, or prints what a function makes of it."""
    around = list(islice(string.around(), DEEPEST))
    if not any(each.form == "branch" and each.head and each.head.name == "__name__" for each in around):
        return False
    calls = [each for each in around if each.form == "call"]
    is_tried = len(calls) > 1 and calls[0] is around[0] and not calls[0].receiver and calls[1].name == "print"
    return is_tried or any(each.form == "assert" for each in around)


def expected_output(comment: Node) -> str:
    """What a comment says that the example around it prints, as Go's do."""
    example = next((each for each in comment.around("function") if each.name.startswith("Example")), None)
    if example is None:
        return ""
    above = example.text.split("\n")[: comment.span.line - example.span.line + 1]
    return _OUTPUT.sub("", comment.text).removeprefix("//") if any(map(_OUTPUT.search, above)) else ""


def is_pattern(string: Node) -> bool:
    """Whether it is read as a regular expression, as far as the next call or keyword tells."""
    holder = next(string.around("call", "keyword", "assign"), None)
    return string.form == "regex" or bool(
        holder and re.search(r"(?i)match|regex|search|compile|pattern", holder.name)
    )


def _role_in(outer: Node, inner: Node, string: Node) -> Role | None:
    """None if the outer node only passes the string on."""
    match outer.form:
        case "import" | "return":
            return "aside"
        case "binary" if outer.operator in ("or", "||", "and", "&&"):
            is_failing = next(outer.around("branch", "block", "function"), outer).form == "branch"
            return "aside" if is_failing == (outer.operator in ("and", "&&")) else None
        case "assert":
            return "aside" if inner is outer.tail else outer.once(_expected)
        case "index" if inner is string and inner is outer.tail:
            return "key"
        case "pair" if inner is string and inner is outer.head:
            return "setting"
        case "pair" | "keyword" | "assign" if inner in outer.positions:
            return _role_as(outer, inner is string)
        case "binary" if re.search(r"[=!]=|\bin\b", outer.operator):
            is_lookup = inner.form == "call" and any(each.is_one_of(_NOTHING) for each in outer.children)
            return (
                "aside"
                if _is_refused(outer) and (not is_lookup or _is_refused(outer, True))
                else outer.once(_expected)
            )
        case "binary" if outer.operator == "/":
            return "aside"
        case "decorator" if outer.name == "should_panic":
            return "message"
        case "list" if inner is string and (column := column_of(string)):
            return _role_in_column(string, *column)
        case "call" | "decorator" if inner in outer.positions:
            return _role_passed(outer, outer.positions[inner], inner is string)
    return None


def _role_in_column(string: Node, number: int, name: str) -> Role | None:
    if number == 0 and " " in string.value and (name == "label" or _TITLE_KEYS.fullmatch(name)):
        return "aside"
    return "message" if number and _ERROR_COLUMN.fullmatch(name) else None


def _role_as(binding: Node, is_direct: bool) -> Role | None:
    name = binding.name
    is_note = binding.form == "keyword" and name in ("msg", "err_msg") and _is_assertion(binding.parent)
    is_title = is_direct and binding.form != "assign" and _TITLE_KEYS.fullmatch(name)
    is_note = is_note or (name == "id" and binding.parent is not None and binding.parent.name == "param")
    if is_note or (is_title and not any(map(_is_assertion, islice(binding.around("call"), 1)))):
        return "aside"
    if binding.type == "field_declaration":
        return "key"
    holder = binding.parent.name if binding.form == "keyword" and binding.parent else ""
    if _EXPECTS.search(name) or (binding.form == "assign" and _MESSAGE.search(name)):
        return "message" if _ABOUT_ERRORS.search(f"{name} {holder}") else "expected"
    return "expected" if binding.form == "pair" and _RESULT.search(name) else None


def _role_passed(call: Node, position: int, is_direct: bool) -> Role | None:
    name, chain = call.name, call.chain
    is_method = call.receiver is not None
    if (
        _REPORTS.fullmatch(name)
        or (name == "expect" and is_method)
        or (
            is_direct and name in ("assertThrows", "assertThrowsExactly") and call.type == "method_invocation"
        )
        or (name in ("Error", "Errorf") and chain[0] in ("t", "b", "tb", "console"))
        or (is_direct and position < 2 and _TITLES.fullmatch(name))
        or (is_direct and position == 0 and _TITLES.fullmatch(chain[0]) and chain[0] != "mock")
        or (position == 0 and _FILES.fullmatch(name))
        or (name.lower() == "join" and chain[0] in ("os", "path", "filepath"))
    ):
        return "aside"
    if _is_assertion(call):
        is_refused = _NEGATED.search(name) or "not" in chain or _is_refused(call)
        return "aside" if is_refused or _is_note(call, position) else call.once(_expected)
    if is_direct and position == 0 and is_method and _READS_KEY.fullmatch(name):
        return "input" if name.startswith("set") else "key"
    return None if _PASSES_ON.fullmatch(name) else "input"


def _is_assertion(call: Node | None) -> bool:
    return call is not None and bool(
        _MATCHES.fullmatch(call.name) or any(map(_ASSERTS.fullmatch, call.chain))
    )


def _is_note(call: Node, position: int) -> bool:
    """Whether an argument is the note for a failure, which is the last, or in JUnit 4 the first."""
    operands = 1 if _UNARY.fullmatch(call.name) else 2 if _BINARY.fullmatch(call.name) else None
    if (
        operands is None
        or call.tails[position].form == "keyword"
        or re.search(r"(?i)raises|warns|throws|exactly", call.name)
    ):
        return False
    arguments = [argument for argument in call.tails if argument.form != "keyword"]
    if re.fullmatch(r"(?i)(equal)error|errorcontains", call.name):
        operands = 2
    operands += bool(arguments) and arguments[0].is_one_of(("t", "tb", "b", "s.T()"))
    is_first = (
        call.type == "method_invocation" and len(arguments) > operands and arguments[-1].form != "string"
    )
    return position == 0 if is_first else position >= operands


def _is_refused(test: Node, is_opposite: bool = False) -> bool:
    """Whether a test can pass without this match: `not in`, or a branch that does not fail for want of it."""
    is_negated = is_opposite != (test.form == "binary" and bool(re.search(r"!=|not in", test.operator)))
    for outer in test.around():
        if outer.form == "other" and outer.operator in ("!", "not"):
            is_negated = not is_negated
        elif outer.form == "branch":
            return not (is_negated and _FAILS.search(outer.text, 0, 400))
        elif outer.form == "call":
            return is_negated != bool(_IS_FALSE.fullmatch(outer.name))
        elif outer.form != "binary":
            break
    return is_negated


def _expected(assertion: Node) -> Role:
    words = (node.text for node in islice(assertion.walk("name"), DEEPEST))
    return "message" if any(map(_ABOUT_ERRORS.search, words)) else "expected"
