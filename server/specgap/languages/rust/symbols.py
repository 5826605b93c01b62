"""Declarations as a solver is told of them: kind, place and signature."""

import re
from dataclasses import replace

from specgap.languages.rust.members import Member
from specgap.languages.rust.modules import Def, Module
from specgap.languages.rust.names import Door, Meaning, Names
from specgap.languages.rust.paths import beside
from specgap.languages.rust.tokens import one_line
from specgap.model import Kind, Symbol

_KINDS: dict[str, Kind] = {
    "const": "constant",
    "static": "variable",
    "macro": "macro",
    "variant": "variant",
    "field": "field",
    "mod": "module",
    **dict.fromkeys(("struct", "enum", "trait", "alias"), "type"),
}


def kind_of(own: Def) -> Kind:
    if own.item.form != "fn":
        return _KINDS.get(own.item.form, "name")
    return "macro" if own.item.marks.macro is not None else "method" if own.owner else "function"


def signature_of(own: Def) -> str | None:
    """A member of a trait's impl is shown inside it, since an inherent one would not be the same thing."""
    item, owner = own.item, own.owner
    if item.head is None or item.marks.macro is not None:
        return None
    text = "#[macro_export] " * item.marks.is_exported + one_line(item.head)
    if owner and owner.item.form == "impl" and owner.item.bounds:
        return f"{signature_of(owner)} {{ {text} }}"
    return text


def result_of(own: Def) -> str | None:
    """The text of a function's result type, or of a value's type."""
    text = one_line(own.item.head) if own.item.head and own.item.type else ""
    if own.item.form != "fn":
        return text.partition(": ")[2] or None if own.item.form in ("const", "static", "field") else None
    depth = 0
    for sign in re.finditer(r"->|[(<)>]", text):
        if sign[0] == "->" and not depth:
            return text[sign.end() :].partition(" where ")[0].strip()
        depth += (sign[0] in "(<") - (sign[0] in ")>")
    return None


class Symbols:
    def __init__(self, names: Names) -> None:
        self._names = names

    def at_door(self, door: Door, kind: Kind) -> Symbol:
        """What a use shows of a name that is not there."""
        if isinstance(door.holder, Def):
            return self.of_owner(door.holder, door.name, "variant")
        module = door.holder.normal
        below = (*door.below, door.name) if kind == "module" else door.below
        place, home = beside(module.place, "/".join(below) or "."), "::".join((module.home, *below))
        return Symbol(place if kind == "module" else door.name, kind, place, home)

    def of_meaning(self, door: Door, meaning: Meaning) -> Symbol | None:
        if isinstance(meaning, Module):
            return self.at_door(door, "module")
        if not isinstance(meaning, Def):
            return None
        if meaning.owner and door.name == meaning.name:
            door = Door(meaning.owner, door.name)
        signature = signature_of(meaning)
        if signature and door.name != meaning.name:
            signature = re.sub(rf"\b{meaning.name}\b", door.name, signature, count=1)
        return replace(self.at_door(door, kind_of(meaning)), signature=signature, value=meaning.item.value)

    def of_member(self, owner: Def, name: str, member: Member) -> Symbol:
        own, impl = member.declared, member.impl
        if own and (own.owner is owner or not isinstance(member.trait, Def)):
            return replace(
                self.of_owner(owner, name, kind_of(own)), signature=signature_of(own), value=own.item.value
            )
        signature = (
            None if impl is None else f"#[derive({member.trait})]" if impl is owner else signature_of(impl)
        )
        return replace(self.of_owner(owner, name, kind_of(own) if own else "method"), signature=signature)

    def of_owner(self, owner: Def, name: str, kind: Kind) -> Symbol:
        outermost = owner.owner or owner
        module = self.exporter(outermost)
        label = f"{outermost.name}::{owner.name}" if owner.owner else owner.name
        return Symbol(name, kind, module.place, module.home, label)

    def exporter(self, own: Def) -> Module:
        """The nearest module in which other crates can name a type, or else the one that declares it."""
        modules = list(own.module.normal.outwards())
        for at, module in enumerate(modules):
            declarations = (each.pieces[0].declaration for each in modules[at:-1])
            if all(declared and declared.item.visibility == "pub" for declared in declarations):
                found = self._names.within(module, own.name, "type", module)
                if own in found.meanings and not (found.door and found.door.is_borrowed):
                    return module
        return modules[0]
