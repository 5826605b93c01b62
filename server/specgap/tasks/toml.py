"""Reading TOML within limits. `tomllib` recurses on nesting, and takes quadratic memory for a dotted key."""

import re
import tomllib
from pathlib import Path
from typing import Any

from specgap.model import Place, SpecgapError
from specgap.positions import Lines
from specgap.trees.limits import too_large

MAX_BYTES = 8 << 20
MAX_DEPTH = 100
STRING = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+\'"""
LONG_STRING = r'''"""(?:[^"\\]|\\[\s\S]|"(?!""))*+(?:"{3,5})?''' r"""|'''(?:[^']|'(?!''))*+(?:'{3,5})?"""
NOT_STRUCTURE = re.compile(rf"""{LONG_STRING}|{STRING}|[#"'][^\n]*""")
STRUCTURE = re.compile(rf"[\[\]{{}}]|(?<![^\n,=\[{{])(?:[^\n,=\[\]{{}}.]*+\.){{{MAX_DEPTH}}}")
"""A bracket, or a key with too many parts."""


def read_toml(path: Path, text: str) -> dict[str, Any]:
    if len(text) > MAX_BYTES:
        raise SpecgapError(too_large(MAX_BYTES), Place(path))
    depth = 0
    for token in STRUCTURE.finditer(NOT_STRUCTURE.sub("", text)):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > MAX_DEPTH or len(token[0]) > 1:
            raise SpecgapError(f"is nested deeper than the limit of {MAX_DEPTH} levels", Place(path))
    try:
        return tomllib.loads(text)
    except ValueError as error:
        at = re.search(r"at line (\d+)", str(error))
        span = Lines(text).whole_line(int(at[1])) if at else None
        raise SpecgapError(f"not valid TOML: {error}", Place(path, span)) from error
