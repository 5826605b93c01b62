"""Keeping control codes out of what is shown."""

import re

CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    """A task's text must not steer the terminal."""
    return CONTROL.sub("\ufffd", text)
