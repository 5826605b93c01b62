"""The names that a change could bring into being, told from its lines without parsing them."""

import re
from collections.abc import Sequence

OPEN_ENDED = re.compile(
    r"^\s*@.*(?:dataclass|attr\.|define|frozen)|import +\*|[(, ]\*\*\w"
    r"|\b(?:setattr|globals|locals|exec)\(|def __getattr|\b__all__\b"
)
"""These bring names that they do not spell."""
CLASS = re.compile(r"(?m)^\s*class (\w+)")
DECLARING = re.compile(
    r"(?:^|[:;])\s*(?:from|import|class|def|async def|global|for) .*"  # Every word of a header.
    r"|^[\s(\[]*[\w.*]+(?:, *[\w.*]+)+[,)\] ]*=(?!=)"  # Several targets of one assignment.
    r"|\b\w+(?=\s*=(?!=)|:[ \w])"  # A target, or a parameter with a default or a type.
    r"|(?:^|,)\s*\w+(?=,|\)(?::| ->| *$)| as | *$| +#)"  # A header or an import that goes on.
    r"""|\bas \w+|["'][\w -]+["']"""  # Keys of `**kwargs`, slots and the like.
)


def declarable(added: Sequence[str], removed: Sequence[str]) -> set[str] | None:
    """A class whose header changes may inherit anything."""
    rebased = set(CLASS.findall("\n".join(added))).intersection(CLASS.findall("\n".join(removed)))
    if rebased or any(map(OPEN_ENDED.search, added)):
        return None
    stretches = (found[0] for line in added for found in DECLARING.finditer(line))
    return {word for stretch in stretches for word in re.findall(r"\w+", stretch)}
