"""Paths and types, from syntax to terms."""

from tree_sitter import Node

from specgap.languages.rust.snippets import Syntax, parts
from specgap.languages.rust.terms import Block, Mention, Path, Role, Segment, Shape, Term

MAX_DEPTH = 60

NAMES = frozenset({"identifier", "type_identifier", "primitive_type", "self", "super", "crate"})
SCOPED = frozenset({"scoped_identifier", "scoped_type_identifier"})
GENERIC = frozenset({"generic_type", "generic_type_with_turbofish", "generic_function"})


class Lowering:
    """It notes each path that it makes in `mentions`."""

    def __init__(self, syntax: Syntax, mentions: list[Mention], block: Block | None) -> None:
        self.syntax = syntax
        self.mentions = mentions
        self.block = block
        self.depth = 0

    def path(self, node: Node | None, role: Role) -> Path | None:
        path = self.unnoted_path(node, role)
        if path:
            self.mentions.append(path)
        return path

    def unnoted_path(self, node: Node | None, role: Role) -> Path | None:
        segments: list[Segment] = []
        arguments, qualifier = None, None
        is_global = True
        while node and len(segments) < MAX_DEPTH:
            if node.type in GENERIC:
                arguments, node = node.child_by_field_name("type_arguments"), node.named_children[0]
            elif node.type in SCOPED and (name := node.child_by_field_name("name")):
                segments.append(self.segment(name, arguments))
                arguments, node = None, node.child_by_field_name("path")
            elif node.type in NAMES:
                segments.append(self.segment(node, arguments))
                node, is_global = None, False
            elif node.type == "bracketed_type" and segments:
                qualifier = Shape("bounds", self._qualifiers(parts(node)))
                node, is_global = None, False
            else:
                return None
        if node or not segments:
            return None
        return Path(tuple(reversed(segments)), role, self.block, is_global, qualifier)

    def segment(self, name: Node, arguments: Node | None) -> Segment:
        if arguments is None:
            return Segment(self.syntax.name(name))
        listed = [each for each in parts(arguments) if each.type != "lifetime"]
        return Segment(
            self.syntax.name(name),
            tuple(self.type(each) for each in listed if each.type != "type_binding"),
            tuple(
                (self.syntax.text(each.named_children[0]), self.type(each.child_by_field_name("type")))
                for each in listed
                if each.type == "type_binding"
            ),
        )

    def type(self, node: Node | None) -> Term:
        if node is None or self.depth >= MAX_DEPTH:
            return None
        self.depth += 1
        term = self._type(node)
        self.depth -= 1
        return term

    def generics(self, item: Node) -> dict[str, tuple[Term, ...]]:
        """The bounds of each of an item's type and constant parameters."""
        bounds: dict[str, tuple[Term, ...]] = {}
        for parameter in parts(item.child_by_field_name("type_parameters")):
            if parameter.type != "lifetime_parameter" and (name := parameter.child_by_field_name("name")):
                bounds[self.syntax.text(name)] = self.bounds(parameter)
                self.type(parameter.child_by_field_name("default_type"))
        for clause in item.children:
            for predicate in parts(clause) if clause.type == "where_clause" else ():
                left, more = self.syntax.text(predicate.children[0]), self.bounds(predicate)
                if left in bounds:
                    bounds[left] += more
                else:
                    self.type(predicate.children[0])
        return bounds

    def bounds(self, node: Node) -> tuple[Term, ...]:
        return tuple(filter(None, map(self.type, parts(node.child_by_field_name("bounds")))))

    def _qualifiers(self, inside: list[Node]) -> tuple[Term, ...]:
        """The `T` of `<T>`, or both sides of `<T as Trait>`."""
        return tuple(map(self.type, parts(inside[0]) if inside[0].type == "qualified_type" else inside))

    def _type(self, node: Node) -> Term:
        field = node.child_by_field_name
        match node.type:
            case "reference_type" | "higher_ranked_trait_bound":
                return self.type(field("type"))
            case "pointer_type":
                return Shape("pointer", (self.type(field("type")),))
            case "array_type":
                if (length := field("length")) and length.type in NAMES | SCOPED:
                    self.path(length, "value")
                return Shape("slice", (self.type(field("element")),))
            case "tuple_type" | "unit_type":
                inner = tuple(map(self.type, parts(node)))
                return inner[0] if len(inner) == 1 and node.child_count == 3 else Shape("tuple", inner)
            case "dynamic_type" | "abstract_type":
                return Shape("bounds", (self.type(field("trait")),))
            case "bounded_type":
                return Shape("bounds", tuple(filter(None, map(self.type, parts(node)))))
            case "function_type":
                for parameter in parts(field("parameters")):
                    self.type(
                        parameter.child_by_field_name("type") if parameter.type == "parameter" else parameter
                    )
                return Shape("Fn", (self.type(field("return_type")),))
        return (
            None if self.syntax.source[node.start_byte : node.end_byte] == b"_" else self.path(node, "type")
        )
