"""Declarations and lacks as the audit sees them."""

from collections.abc import Sequence

from specgap.languages.java.sources import Source, Sources, Type
from specgap.languages.java.terms import Case, Term
from specgap.languages.java.values import Absent, Hit, Lack, Package
from specgap.model import Kind, Symbol
from specgap.trees.tree import parent

DEFAULT_PACKAGE = "(default)"


def declared_symbol(hits: Sequence[Hit], holder: Type | None = None) -> Symbol:
    """The first hit, as a member of `holder` if that is given. Its signature covers its overloads."""
    first = hits[0]
    source, names = (holder.source, holder.body.names) if holder else (first.source, first.owner_names)
    overloads = (hit.member.signature for hit in hits if hit.owner is first.owner)
    signature = "; ".join(filter(None, overloads)) or None
    member, folder = first.member, parent(source.path) or "."
    return _symbol(member.name, member.kind, folder, source.package, names, signature, member.value)


def lacking_symbol(sources: Sources, viewer: Source, lack: Lack, term: Term) -> Symbol:
    if lack.hidden:
        hidden = lack.hidden
        folder = parent(hidden.source.path) or "."
        return _symbol(lack.name, hidden.member.kind, folder, hidden.source.package, hidden.owner_names)
    holder, kind = lack.holder, _kind_shown(lack, term)
    if isinstance(holder, Package):
        return _symbol(lack.name, kind, sources.home_folder(holder.name, viewer), holder.name, ())
    if isinstance(holder, Type):
        return _symbol(
            lack.name, kind, parent(holder.source.path) or ".", holder.source.package, holder.body.names
        )
    folder = (
        (parent(holder.outer.source.path) or ".")
        if holder.outer
        else sources.home_folder(holder.package, viewer)
    )
    return _symbol(lack.name, kind, folder, holder.package, holder.names)


def owner_names(symbol: Symbol) -> tuple[str, ...]:
    return (
        (*symbol.scope.split("."), symbol.owner)
        if symbol.scope and symbol.owner
        else (symbol.owner,)
        if symbol.owner
        else ()
    )


def _symbol(
    name: str,
    kind: Kind,
    folder: str,
    package: str,
    owner: tuple[str, ...],
    signature: str | None = None,
    value: str | None = None,
) -> Symbol:
    scope = ".".join(owner[:-1]) or None
    return Symbol(
        name, kind, folder, package or DEFAULT_PACKAGE, owner[-1] if owner else None, scope, signature, value
    )


def _kind_shown(lack: Lack, term: Term) -> Kind:
    """What a use shows of a name that nothing declares."""
    if lack.group != "field":
        return lack.group
    is_enum = isinstance(lack.holder, Type) and lack.holder.body.form == "enum"
    if isinstance(term, Case) and (is_enum or isinstance(lack.holder, Absent)):
        return "variant"
    if not lack.name.isupper():
        return "field"
    return "variant" if is_enum else "name" if isinstance(lack.holder, Absent) else "constant"
