"""The words that an identifier is made of."""

import re

PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+|[^\W\d_a-zA-Z]+")
FILLER = frozenset({"a", "and", "get", "in", "is", "new", "of", "set", "test", "the", "to", "with"})


def parts(name: str) -> list[str]:
    """`maxURLSize` and `max_url_size` are both max, url, size."""
    return [part.lower() for part in PART.findall(name)]


def squashed(name: str) -> str:
    """The name whatever its letter case and separators."""
    return "".join(parts(name))


def stems(text: str) -> set[str]:
    """The words that carry meaning, without their endings."""
    return {re.sub(r"(?<=...)(ing|ed|es|e|s)$", "", word) for word in set(parts(text)) - FILLER}
