"""What one use asks for: the shape in which its name is looked up, and what it shows of that name."""

import re
from itertools import islice
from typing import NamedTuple

from specgap.languages.typescript import contexts, declarations, mocks, modules, nodes, scopes, values
from specgap.languages.typescript.project import Source
from specgap.languages.typescript.shapes import EMPTY, FOREIGN, UNKNOWN, Shape, parts
from specgap.languages.typescript.sites import Site, kept
from specgap.languages.typescript.uses import Role, Use, is_global, is_script
from specgap.model import Kind

_SILENCER = re.compile(rb"@ts-(?:expect-error|ignore)|\$Expect(?:Type)?Error|\$FlowExpectedError")
_LONGEST_LINE = 400
_LONGEST_CHAIN = 8
_CHOICE_DEPTH = 3


class Demand(NamedTuple):
    site: Site
    name: str
    role: Role

    @property
    def held(self) -> Shape:
        site = self.site
        match self.role:
            case "import":
                return modules.origin(site) or UNKNOWN
            case "module" | "global":
                return UNKNOWN
            case "member":
                held = values.value(site.up.first, EMPTY)
                return UNKNOWN if _starts_with_global(site.up) and FOREIGN in parts(held) else held
            case "spy":
                spied = mocks.spied(site.up.up)
                return values.value(spied[0], EMPTY) if spied else UNKNOWN
        whole = site.up if site.up.kind in ("object", "object_pattern") else site.up.up
        return declarations.pattern_value(whole, EMPTY) if self.role == "pattern" else contexts.keys_of(whole)

    @property
    def kind(self) -> Kind:
        """`method` if it is called, `type` if it is constructed or used as one, and otherwise `field`."""
        site = self.site
        if self.role in ("import", "pattern"):
            local = site.up.field("alias", "value") or site
            shown = map(_kind_of_use, scopes.mentions(local) if local.kind in nodes.NAMES else ())
            return next((kind for kind in shown if kind != "field"), "field")
        if self.role in ("member", "global"):
            return _kind_of_use(site.up if self.role == "member" else site)
        is_spied_on = self.role == "spy" and not self.is_untyped_string
        return "method" if is_spied_on or site.up.kind == "method_definition" else "field"

    @property
    def is_untyped_string(self) -> bool:
        """Whether it is `a["name"]` or `toHaveProperty("name")`, which the compiler may let pass."""
        is_string = self.site.kind in nodes.STRINGS
        return is_string and (self.role == "member" or self.site.up.up.called == "toHaveProperty")

    @property
    def is_silenced(self) -> bool:
        """Whether a comment on its line or the one before says that the compiler rejects it."""
        return _SILENCER.search(self._lines) is not None

    @property
    def is_forced_call(self) -> bool:
        """Whether a statement calls it under `@ts-ignore`, as tests do to reach a private method."""
        call = self.site.up.up
        statement = call.up.up if call.up.kind == "await_expression" else call.up
        is_run = self.role == "member" and self.kind == "method" and statement.kind == "expression_statement"
        return is_run and b"@ts-ignore" in self._lines

    @property
    def has_fallback(self) -> bool:
        """Whether an untyped test takes another member if this one is absent: `a.count ?? a.total`."""
        if self.role != "member" or self.site.source.is_typed:
            return False
        whole = self.site.up
        for choice in islice(whole.around(), _CHOICE_DEPTH):
            is_ternary = choice.kind == "ternary_expression"
            if is_ternary or (choice.kind == "binary_expression" and choice.part("??", "||")):
                first, last = choice.parts[-2:]
                is_probed = not is_ternary or first.text in choice.parts[0].text
                if is_probed and whole.text in (first.text, last.text) and _are_siblings(first, last):
                    return True
        return False

    @property
    def is_lent_key(self) -> bool:
        """Whether the test made the name up for a dependency to hand back: `parallel({ a }, (r) => r.a)`."""
        return self.name in _lent_keys(self.site.source.root)

    @property
    def _lines(self) -> bytes:
        """Its line and the one before."""
        text, start = self.site.source.syntax.source, self.site.node.start_byte
        before = text[max(start - _LONGEST_LINE, 0) : start].split(b"\n")[-2:]
        after = text[start : start + _LONGEST_LINE].partition(b"\n")[0]
        return b" ".join([*before, after])


def demand_of(source: Source, use: Use) -> Demand:
    return Demand(source.at(use.start, use.end), use.name, use.role)


@kept
def _lent_keys(root: Site) -> set[str]:
    keys: set[str] = set()
    for call in (site for site in root.within() if site.kind == "call_expression"):
        given = call.arguments
        if (
            given[1:]
            and given[0].kind == "object"
            and given[-1].kind in nodes.FUNCTIONS
            and FOREIGN in parts(values.value(call.callee, EMPTY))
        ):
            keys.update((entry.field("key") or entry).word for entry in given[0].parts)
    return keys


def _are_siblings(first: Site, second: Site) -> bool:
    is_pair = first.kind == second.kind == "member_expression" and first.text != second.text
    return is_pair and first.parts[0].text == second.parts[0].text


def _kind_of_use(whole: Site) -> Kind:
    if whole.kind in ("type_identifier", "nested_type_identifier") or whole.fills("constructor"):
        return "type"
    return "method" if whole.fills("function") or whole.up.kind in nodes.ELEMENTS else "field"


def _starts_with_global(selection: Site) -> bool:
    """Whether an expression starts with a global, in a test that has no other way to the project's code."""
    start = selection
    for _ in range(_LONGEST_CHAIN if is_script(selection.source.root) else 0):
        start = start.bare
        declared = scopes.bindings(start) if start.kind == "identifier" else ()
        earlier = declared[0].up.field("value") if declared else start.field("object") or start.callee
        start = earlier or start
    return is_global(start)
