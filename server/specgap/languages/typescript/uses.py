"""The places in a test file that name something which other code might have to supply."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from specgap.languages.typescript import calls, mocks, modules, nodes, outline, paths, scopes, standard
from specgap.languages.typescript.sites import Site, kept
from specgap.languages.typescript.writes import property_of
from specgap.model import Span

Role = Literal["module", "import", "member", "spy", "pattern", "key", "global"]

_MODULE_SYNTAX = re.compile(rb"(?m)^[ \t]*(?:import|export)\b|\b(?:require|import)\(|\bexports\b")
_SUPPLIED_BY_JSX = frozenset({"key", "ref", "children", "class", "css"})


@dataclass(frozen=True, slots=True)
class Use:
    name: str
    span: Span
    role: Role
    start: int
    end: int


@kept
def uses(root: Site) -> list[Use]:
    syntax = root.source.syntax
    return [
        Use(_name(site, role), syntax.span(site.node), role, site.node.start_byte, site.node.end_byte)
        for whole in root.within()
        for site, role in (_named_in_script if is_script(root) else _named_by)(whole)
        if not site.node.is_missing
    ]


@kept
def is_script(root: Site) -> bool:
    """Whether a file imports nothing, so that it can only reach other code through globals."""
    return not _MODULE_SYNTAX.search(root.source.syntax.source)


def is_global(site: Site) -> bool:
    """Whether an identifier is neither declared in its file nor one that every test has."""
    return (
        site.kind == "identifier" and site.text not in standard.GLOBALS and not scopes.bindings(site, "any")
    )


def _named_in_script(site: Site) -> Iterator[tuple[Site, Role]]:
    return iter([(site, "global")]) if is_global(site) else _named_by(site)


def specifier_in(site: Site) -> Site | None:
    """The module that a statement, a call or a type refers to."""
    if site.kind == "call_expression":
        return calls.loaded(site) or mocks.mocked(site)
    if site.kind in ("import_statement", "export_statement", "import_require_clause"):
        return site.field("source")
    return site if modules.is_import_type(site) else None


def _name(site: Site, role: Role) -> str:
    if role == "module":
        return posixpath.basename(paths.module_of(modules.specifier_text(site)))
    return "default" if site.up.kind == "import_clause" else site.word


def _named_by(site: Site) -> Iterator[tuple[Site, Role]]:
    kind = site.kind
    if specifier := specifier_in(site):
        yield specifier, "module"
    elif name := property_of(site):
        yield name, "member"
    elif kind == "call_expression" and (spied := mocks.spied(site)):
        yield spied[1], "spy"
    elif kind == "import_specifier" or (kind == "export_specifier" and site.up.up.field("source")):
        yield site.field("name") or site, "import"
    elif kind == "import_clause" and (name := site.part("identifier")):
        yield name, "import"
    elif kind in ("object", "object_pattern", "class_body"):
        keys = (
            key for key in map(outline.name_of, site.parts) if key and key.kind in nodes.NAMES | {"string"}
        )
        yield from (
            (key, "pattern" if kind == "object_pattern" else "key")
            for key in keys
            if key.word not in ("", "constructor")
        )
    elif (
        kind == "jsx_attribute"
        and (prop := site.parts[0]).text not in _SUPPLIED_BY_JSX
        and prop.text.isidentifier()
    ):
        yield prop, "key"
