"""The sentences in which a task's author speaks, as against code, logs, quotations and templates."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from specgap.audit.blocks import Block
from specgap.audit.passages import LINE_MARKUP
from specgap.audit.text import Mention, Text

Section = Literal["wanted", "observed", "aside", "plain"]

CODE_SPAN = re.compile(r"(`{1,3})(?:(?!\1).){1,400}\1|\"[^\"\n]{1,200}\"", re.S)
_LINE = re.compile(r"[^\r\n]+")
_STOP = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\.\.)[.!?][*_)]*(\s+)(?=[A-Z`*\"])")
_NOT_PROSE = re.compile(
    r"""\s*(?:>|\.\.\. |\$ |//|File "|Traceback|at \S+ ?\(|(?:In|Out) ?\[|E {3}|-+> |\d+ {2,}\S"""
    r"""|\[?\d{4}[-/]\d\d"""
    r"|(?:[-*+] )?\[[ xX]\] (?:I|This|My|Have)\b|[\w.]*(?:Error|Exception|Warning): "
    r"|(?:ERROR|WARN\w*|FAIL\w*|panic)\b:"
    r"|(?:def|class|func|fn) \w+ ?[(:]|(?:raise|throw new) [\w.]+\(|(?:from \S+ )?import \S+$|[\w.\[\]]+ = \S"
    r"|(?:assert|return|raise|if|elif) [^`]*[=(\[][^`]*[:)\]]$|.*[{;]$(?<![a-z`];))"
)
_LABEL = re.compile(r"\s*(?:#+\s+(.+)|\*\*([^*]{1,60})\*\*:?\s*|([A-Z][\w /'-]{1,40}):\s*)")
_SECTIONS: dict[Section, re.Pattern[str]] = {
    "wanted": re.compile(r"(?i)expect|desired|requirement|acceptance|constraint|should|solution|rules"),
    "observed": re.compile(
        r"(?i)actual|current|observed|reproduc|\bbug\b|problem|happen|\blogs?\b|traceback|impact|motivation"
    ),
    "aside": re.compile(r"(?i)checklist|alternatives|workaround|code of conduct|out of scope|non-goals"),
}
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")


class Sentence(NamedTuple):
    """`lead` is the sentence that ends in a colon above the list that it is in."""

    text: str
    at: Mention
    section: Section
    is_heading: bool = False
    lead: str = ""


def masked(text: str) -> str:
    """The text with a filler inside its code spans and quotations, whose words and stops are not its own."""
    return CODE_SPAN.sub(lambda span: "`" + "x" * (len(span[0]) - 2) + "`", text)


def sentences(text: Text) -> Iterator[Sentence]:
    source, lead, depth = text.source, "", -1
    section: Section = "plain"
    for block in (block for block in text.blocks if block.token.type == "inline"):
        is_item = bool(_ITEM.match(source, block.start))
        lead = lead if is_item and block.token.level > depth else ""
        for start, end in _runs(source, block):
            if label := _LABEL.fullmatch(source, start, end):
                section = next((name for name, words in _SECTIONS.items() if words.search(label[0])), "plain")
            markup = LINE_MARKUP.match(source, start, end)
            for at in _split(source, markup.end() if markup else start, end):
                said = " ".join(source[at.start : at.end].split())
                yield Sentence(said, at, section, bool(label and not label[3]), lead)
                if said.rstrip("*").endswith(":") and not lead:
                    lead, depth = said.rstrip(":*"), block.token.level


def _runs(source: str, block: Block) -> Iterator[tuple[int, int]]:
    """A block's stretches of prose. A line goes on with the one above unless it looks like a fresh start."""
    runs: list[tuple[int, int]] = []
    above = ""
    for line in _LINE.finditer(source, block.start, block.end):
        written = line[0].rstrip()
        if _NOT_PROSE.match(written) or (written.startswith("\t") and not block.token.level > 1):
            above = ""
            continue
        is_apart = written[:1] in "|#" or (written.lstrip()[:1].isupper() and len(above) < 60)
        goes_on = above and not is_apart and not _LABEL.fullmatch(above) and not _LABEL.fullmatch(written)
        start = runs.pop()[0] if goes_on else line.start()
        runs.append((start, line.start() + len(written)))
        above = written
    return iter(runs)


def _split(source: str, start: int, end: int) -> Iterator[Mention]:
    at, words = start, masked(source[start:end])
    if words.count(" - ") > 2:
        # A list that has lost its line ends.
        words = re.sub(r"\S - (?=[A-Z`])", ".   ", words)
    for stop in _STOP.finditer(words):
        yield Mention(at, start + stop.start(1))
        at = start + stop.end()
    if at < end:
        yield Mention(at, end)
