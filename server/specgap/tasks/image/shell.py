"""A shell script as its simple commands, in order. Every branch and body counts once."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from specgap.model import SpecgapError
from specgap.positions import LINE_END
from specgap.trees.limits import Budget

MOST_BYTES = 16 << 20
MOST_TOKENS = 500_000
HEREDOC_STEPS = 50
SUBSTITUTION = r"\$\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)|\$\{[^}\n]{0,500}+\}|`[^`]*+`"
DOUBLE_QUOTED = rf'"(?:{SUBSTITUTION}|[^"\\]|\\.)*+"'
TOKEN = re.compile(
    r"(?s)(?P<blank>(?:[ \t]|\\\n)+|#[^\n]*)|(?P<redirect>\d?(?:<<<|<<-?|>>|>&|<&|>\|?|<)|&>>?)"
    r"|(?P<end>&&|\|\||[\n;|&()])"
    rf"""|(?P<word>(?:'[^']*+'|{DOUBLE_QUOTED}|{SUBSTITUTION}|\\[^\n]|[^ \t\n;|&()<>\\'"])++|.)"""
)
VARIABLE = r"\$(?:(?P<name>\w+)|\{(?P<braced>\w+)(?::?-(?P<default>[^}$]*))?\})"
UNQUOTED = re.compile(rf"(?s)'(?P<single>[^']*)'|(?P<double>{DOUBLE_QUOTED})|\\(?P<escaped>.)|{VARIABLE}")
QUOTED = re.compile(rf"""\\\n|\\(?P<escaped>[$`"\\])|{VARIABLE}""")
IN_HEREDOC = re.compile(rf"\\\n|\\(?P<escaped>[$`\\])|{VARIABLE}")
KEYWORDS = frozenset(
    {
        "!",
        "{",
        "}",
        "do",
        "done",
        "elif",
        "else",
        "fi",
        "if",
        "then",
        "time",
        "until",
        "while",
        "sudo",
        "exec",
    }
)


class Text(NamedTuple):
    """`line` is where it starts in its script, if it stands there as it is."""

    text: str
    line: int | None = None


@dataclass
class Command:
    """Words and files are as written. `depth` counts the subshells around it."""

    line: int
    depth: int
    joint: str
    """The operator before it."""
    words: list[str] = field(default_factory=list)
    heredoc: Text | None = None
    is_literal: bool = True
    input: str | None = None
    output: str | None = None
    appends: bool = False


def commands(script: str, line: int = 1) -> list[Command]:
    """Some are empty, and show only that a subshell has ended."""
    script = LINE_END.sub("\n", script)
    found, waiting = [Command(line, 0, "")], list[tuple[Command, str, bool]]()
    at, redirect, budget = 0, "", Budget(MOST_TOKENS, "splitting a script into words")
    while token := TOKEN.match(script, at):
        budget.spend(1, token.end() - at)
        at, command, text = token.end(), found[-1], token[0]
        line += text.count("\n")
        if token.lastgroup == "redirect":
            redirect = text
        elif token.lastgroup == "word" and redirect:
            if redirect in ("<<", "<<-"):
                waiting.append((command, text, redirect == "<<-"))
            _redirect(command, redirect, text)
            redirect = ""
        elif token.lastgroup == "word" and (command.words or text not in KEYWORDS):
            command.words.append(text)
        elif token.lastgroup == "end":
            while text == "\n" and waiting:
                budget.spend(HEREDOC_STEPS)
                at, line = _heredoc(*waiting.pop(0), script, at, line)
            is_empty = not (command.words or command.output)
            joint = command.joint if is_empty and text in "\n(" else text
            found.append(Command(line, max(command.depth + (text == "(") - (text == ")"), 0), joint))
    return found


def expand(word: str, variables: Mapping[str, str], pattern: re.Pattern[str] = UNQUOTED) -> str:
    """What is not known stays as it is written, with its `$`."""

    def value(match: re.Match[str]) -> str:
        parts = match.groupdict()
        if double := parts.get("double"):
            return expand(double[1:-1], variables, QUOTED)
        if name := parts["name"] or parts["braced"]:
            return variables.get(name, match[0] if parts["default"] is None else parts["default"])
        return parts.get("single") or parts["escaped"] or ""

    if sum(len(variables.get(name, "")) for name in re.findall(r"\$\{?(\w+)", word)) > MOST_BYTES:
        raise SpecgapError(f"a script's variables grow beyond {MOST_BYTES >> 20} MiB")
    return pattern.sub(value, word)


def operands(words: list[str]) -> Iterator[str]:
    return (word for word in words if not word.startswith("-"))


def _redirect(command: Command, operator: str, word: str) -> None:
    if operator == "<":
        command.input = word
    elif operator.lstrip("1&") in (">", ">>", ">|"):
        command.output, command.appends = word, operator.endswith(">>")


def _heredoc(command: Command, word: str, untabs: bool, script: str, at: int, line: int) -> tuple[int, int]:
    """The offset and line after it."""
    name = expand(word, {})
    end = re.compile("(?m)^" + r"\t*" * untabs + re.escape(name) + r"$\n?").search(script, at)
    body, after = (script[at : end.start()], end.end()) if end else (script[at:], len(script))
    command.heredoc = Text(re.sub(r"(?m)^\t+", "", body)) if untabs else Text(body, line)
    command.is_literal = name != word
    return after, line + script.count("\n", at, after)
