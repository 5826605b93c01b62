"""Ordinary words that a text uses as names, although it puts no backticks around them."""

import re
from collections.abc import Mapping

from specgap.model import Kind

REACH = 400
"""How far from a word its line is read."""

TYPE = (
    r"(?:(?:\[\]|\*)+[\w.]+|map\[\S+|[a-z]+\.[A-Z]\w+|[A-Z][a-z]+[A-Z]\w*|u?int\d*|float\d*|[uif](?:8|16|32|64|size)"
    r"|any|bool|boolean|bytes?|dict|error|list|number|str|string)"
)
IN_ARGUMENTS = re.compile(r"(?:\w\(|\{)(?:[^(){}]|\([^()]*\))*(?<=[({,; ])\Z")
ARGUMENT_START = re.compile(r"[({,;] *\Z")
ARGUMENT_END = re.compile(r" *[,:;=)}?]| [\w.*\[\]]+ *[,;)}]")
ITEM_START = re.compile(r"(?:^[ \t]*[-*+] +|[,:;] +|\bfields? )\Z")
TYPED = re.compile(
    rf" \({TYPE}\)|(?:\??: | ){TYPE}(?= *(?:[,;=\[—\u2013]|\.(?!\w)|- |$))|: [A-Z]\w* =| [A-Z]\w* — "
)
LABEL = re.compile(
    r"(?i)^[ \t*+-]*(?:class|constant|field|function|method|name|struct|variable)(?: name)?\**:\** +\Z"
)
LABEL_END = re.compile(r"[ \t*]*(?:$|\()")
CODE_BEFORE = re.compile(r"(?:\b[A-Z]\w*[a-z]\w*#|\bfn )\Z")
CODE_AFTER = re.compile(rf"!(?:[({{]|\[(?![^\]]*\]\()| macro\b)|<[\w ,:']+>\(|\?: {TYPE}\b")
"""A macro, a generic function or an optional property."""

ASIDE = r"(?: \([^()]*\))?"
LIST_BEFORE = re.compile(rf"(?:\b\w+{ASIDE}(?:, and |, or |, | and ))*\Z")
LIST_AFTER = re.compile(rf"{ASIDE}(?:(?:, and |, or |, | and )\w+{ASIDE})*")
IDENTIFIER = re.compile(r"\b(?:[a-z]+_\w+|\w*[a-z][A-Z][a-z]\w*)")
CALLED = re.compile(r"\b(?:called|named) [\"']?\Z")
MID_SENTENCE = re.compile(r"(?:\b[a-z]+,? |\()\Z")
VALUES = "attribute|field|key|member|property|properties|variable|constant"
NOUNS: Mapping[Kind, str] = {
    "function": "decorator|function|helper|hook",
    "method": "classmethod|function|method|property|properties|staticmethod",
    "type": "class|classes|enum|exception|interface|struct|subtype|trait|type",
    "field": f"{VALUES}|array|object|option|prop",
    "constant": VALUES,
    "variable": VALUES,
    "variant": "constant|member|variant",
    "macro": "macro",
    "parameter": "argument|keyword|kwarg|option|parameter|prop",
    "module": "module|package|submodule|subpackage",
}


def is_unmarked_code(source: str, start: int, end: int) -> bool:
    """Whether the word is in a signature (`wait(animate: bool)`), has a type, or is the value of `Name:`."""
    before, after = _line_around(source, start, end)
    return bool(
        (ARGUMENT_START.search(before) and ARGUMENT_END.match(after) and IN_ARGUMENTS.search(before))
        or (TYPED.match(after) and ITEM_START.search(before))
        or (LABEL.search(before) and LABEL_END.match(after))
        or CODE_BEFORE.search(before)
        or CODE_AFTER.match(after)
    )


def reads_as_name(source: str, start: int, end: int, kind: Kind) -> bool:
    """Whether a reader would take the word for a name: "a Close method", "Key, KeyFile and Salt"."""
    before, after = _line_around(source, start, end)
    nouns = f"(?:{NOUNS.get(kind) or '|'.join(NOUNS.values())})s?"
    earlier, later = LIST_BEFORE.search(before), LIST_AFTER.match(after)
    head, tail = earlier[0] if earlier else "", later[0] if later else ""
    is_listed = "," in head + tail
    return bool(
        CALLED.search(before)
        or re.match(rf"[\"']? {nouns}\b", after[len(tail) :])
        or re.search(rf"\b{nouns}{':?' if is_listed else ':'} \Z", before[: len(before) - len(head)])
        or IDENTIFIER.search(re.sub(r"\([^()]*\)", "", f"{head} {tail}"))
        or (kind == "type" and source[start:end].istitle() and MID_SENTENCE.search(before))
    )


def _line_around(source: str, start: int, end: int) -> tuple[str, str]:
    before, after = source[max(start - REACH, 0) : start], source[end : end + REACH]
    return before.rpartition("\n")[2], after.partition("\n")[0].rstrip()
