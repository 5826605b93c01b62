"""Valid Python that the grammar rejects, rewritten so that every name keeps its line and column."""

import re

TOKEN = re.compile(
    rb"""(?P<string>(?P<quote>'''|\"\"\"|'|")(?:[^\\]|\\.)*?(?:(?P=quote)|\Z)) | \\\r?\n | \#[^\r\n]*\Z
    | (?P<open>[(\[{]) | (?P<close>[)\]}]) | (?P<comma>,) | (?P<equals>=)
    | (?P<end>(?:\#[^\r\n]*)?\r?\n)(?=(?P<margin>[ \t]*))""",
    re.VERBOSE | re.DOTALL,
)
FILL = re.compile(rb"(\{[\w.]+):=")
GENERIC = re.compile(rb"^[ \t]*(?:class|def|async def|type) +\w+\[", re.MULTILINE)


def disguised(source: bytes) -> bytes:
    """The grammar ends a block at a line in brackets that is indented less, and knows no `[T = int]`.

    It also takes the format of `f"{n:=5}"` for an assignment.
    """
    generics = {header.end() for header in GENERIC.finditer(source)}
    pieces, copied = [], 0
    depth, margin, is_generic, default = 0, 0, False, None
    for token in TOKEN.finditer(source):
        if is_generic and depth == 1 and token["equals"]:
            default = token.start()
        elif default and depth == 1 and (token["comma"] or token["close"]):
            pieces += [source[copied:default], re.sub(rb"[^\r\n]", b" ", source[default : token.start()])]
            copied, default = token.start(), None
        elif token["string"] and not default and b":=" in token[0]:
            pieces += [source[copied : token.start()], FILL.sub(rb"\1:>", token[0])]
            copied = token.end()
        elif token["end"] and not depth:
            margin = len(token["margin"])
        elif token["end"] and not default and len(token["margin"]) < margin:
            pieces += [source[copied : token.start()], b"\\\n"]
            copied = token.end()
        if token["open"] and not depth:
            is_generic = token.end() in generics
        depth = max(0, depth + bool(token["open"]) - bool(token["close"]))
    return b"".join([*pieces, source[copied:]])
