"""Reading a file's declarations, without looking into the bodies of its methods."""

import re
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from specgap.languages.java.declarations import (
    CONSTRUCTOR,
    UNTYPED,
    Class,
    Import,
    Member,
    Outline,
    Parameter,
    Scope,
    TypeRef,
)
from specgap.languages.java.parsing import (
    ANNOTATIONS,
    child_of_type,
    dotted,
    name_of,
    one_line,
    parts,
    segments,
    type_ref,
    with_dimensions,
)
from specgap.languages.syntax import Parsed
from specgap.model import Span

FORMS = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "record_declaration": "record",
    "annotation_type_declaration": "annotation",
}
METHODS = ("method_declaration", "constructor_declaration", "annotation_type_element_declaration")
FIELDS = ("field_declaration", "constant_declaration")
PUBLIC = frozenset({"public"})
PUBLIC_STATIC = frozenset({"public", "static"})

_IMPLIED_SUPERTYPES = {
    "enum": ("java", "lang", "Enum"),
    "record": ("java", "lang", "Record"),
    "annotation": ("java", "lang", "annotation", "Annotation"),
}


def read_outline(parsed: Parsed) -> Outline:
    reader = ClassReader(parsed, {})
    package, imports, types = "", [], {}
    for node in parts(parsed.root):
        name = child_of_type(node, "identifier", "scoped_identifier")
        if node.type in FORMS:
            declared = reader.named(node, None, (name_of(parsed, node),))
            types[declared.header.name] = declared
        elif name and node.type == "package_declaration":
            package = ".".join(dotted(parsed, name))
        elif name and node.type == "import_declaration":
            flags = (child_of_type(node, word) is not None for word in ("static", "asterisk"))
            imports.append(Import(dotted(parsed, name), *flags))
    swallowed = _swallowed_line(parsed)
    error, doubts = (
        swallowed or parsed.first_error(),
        parsed.words(parsed.root) if swallowed else _doubts(parsed),
    )
    return Outline(package, tuple(imports), types, reader.classes, error, doubts, b"lombok." in parsed.source)


def members_of(body: Node | None) -> Iterator[Node]:
    for node in parts(body):
        yield from parts(node) if node.type == "enum_body_declarations" else (node,)


def read_modifiers(parsed: Parsed, node: Node) -> tuple[frozenset[str], Mapping[str, str]]:
    """A declaration's keywords, and its annotations."""
    first = node.child(0)
    keywords, annotations = set(), {}
    for each in first.children if first and first.type == "modifiers" else ():
        if each.type in ANNOTATIONS and (name := each.child_by_field_name("name")):
            arguments = each.child_by_field_name("arguments")
            annotations[parsed.text(segments(name)[-1])] = parsed.text(arguments) if arguments else ""
        else:
            keywords.add(each.type)
    return frozenset(keywords), annotations


def read_parameter(parsed: Parsed, node: Node) -> Parameter:
    declarator = child_of_type(node, "variable_declarator") or node
    written = next((each for each in parts(node) if each.type != "modifiers"), node)
    declared = with_dimensions(type_ref(parsed, written), declarator)
    is_spread = node.type == "spread_parameter"
    return Parameter(
        name_of(parsed, declarator),
        declared._replace(dimensions=declared.dimensions + 1) if is_spread else declared,
        one_line(parsed, written) + "[]" * is_spread,
        read_modifiers(parsed, node)[1],
    )


def generic_scope(parsed: Parsed, node: Node, parent: Scope | None) -> Scope:
    """The scope of a declaration's type variables, each with its first bound."""
    variables = {}
    for each in parts(node.child_by_field_name("type_parameters")):
        if name := child_of_type(each, "type_identifier"):
            bounds = parts(child_of_type(each, "type_bound"))
            variables[parsed.text(name)] = type_ref(parsed, bounds[0]) if bounds else UNTYPED
    return Scope(parent, variables)


class ClassReader:
    """Reads classes, and the classes in them, into `classes`."""

    def __init__(self, parsed: Parsed, classes: dict[int, Class]) -> None:
        self._parsed = parsed
        self._pending: list[tuple[Class, Node | None]] = []
        self.classes = classes

    def named(self, node: Node, scope: Scope | None, names: tuple[str, ...] = ()) -> Class:
        declared = self._declare(node, scope, names)
        self._read_bodies()
        return declared

    def anonymous(self, body: Node, scope: Scope, supertype: TypeRef) -> Class:
        declared = Class(Member("", "type", PUBLIC, Scope(scope)), "class", (supertype,), ())
        self._pending.append((declared, body))
        self._read_bodies()
        return declared

    def _declare(self, node: Node, scope: Scope | None, names: tuple[str, ...]) -> Class:
        parsed, form, body = self._parsed, FORMS[node.type], node.child_by_field_name("body")
        modifiers, annotations = read_modifiers(parsed, node)
        header = Member(name_of(parsed, node), "type", modifiers, generic_scope(parsed, node, scope))
        header.annotations = annotations
        header.signature = one_line(parsed, node, body.start_byte if body else None)
        header.type = TypeRef(names or (header.name,), tuple(TypeRef((v,)) for v in header.scope.variables))
        supertypes = [type_ref(parsed, each) for each in _supertypes(node)]
        if form in _IMPLIED_SUPERTYPES:
            supertypes.append(TypeRef(_IMPLIED_SUPERTYPES[form], (header.type,) if form == "enum" else ()))
        declared = self.classes[node.start_byte] = Class(header, form, tuple(supertypes), names)
        if form == "enum":
            for name, result in (("values", header.type._replace(dimensions=1)), ("valueOf", header.type)):
                parameters = (Parameter("name", UNTYPED, "String", {}),) * (name == "valueOf")
                method = Member(name, "method", PUBLIC_STATIC, declared.inside, result, is_implied=True)
                method.parameters = parameters
                declared.add(method)
        header.parameters = self._parameters(node)
        self._pending.append((declared, body))
        return declared

    def _read_bodies(self) -> None:
        while self._pending:
            owner, body = self._pending.pop()
            for node in members_of(body):
                for member in self._members(owner, node):
                    if owner.form in ("interface", "annotation") and "private" not in member.modifiers:
                        member.modifiers |= PUBLIC
                    owner.add(member)
            for component in owner.header.parameters:
                _add_component(owner, component)

    def _members(self, owner: Class, node: Node) -> Iterator[Member]:
        name = name_of(self._parsed, node)
        if node.type in METHODS:
            yield self._method(owner, node, CONSTRUCTOR if node.type == "constructor_declaration" else name)
        elif node.type in FIELDS:
            yield from self._fields(owner, node)
        elif node.type in FORMS:
            yield self._declare(node, owner.inside, owner.names_of(name)).header
        elif node.type == "enum_constant":
            yield Member(name, "variant", PUBLIC_STATIC, owner.inside, owner.header.type)

    def _method(self, owner: Class, node: Node, name: str) -> Member:
        parsed, result, body = (
            self._parsed,
            node.child_by_field_name("type"),
            node.child_by_field_name("body"),
        )
        modifiers, annotations = read_modifiers(parsed, node)
        if owner.form == "interface" and modifiers.isdisjoint(("default", "static", "private")):
            modifiers |= {"abstract"}
        return Member(
            name,
            "method",
            modifiers,
            generic_scope(parsed, node, owner.inside),
            with_dimensions(type_ref(parsed, result), node),
            one_line(parsed, result) if result else None,
            one_line(parsed, node, body.start_byte if body else None),
            annotations,
            self._parameters(node),
            any(each.type == "spread_parameter" for each in parts(node.child_by_field_name("parameters"))),
        )

    def _parameters(self, node: Node) -> tuple[Parameter, ...]:
        nodes = parts(node.child_by_field_name("parameters"))
        return tuple(
            read_parameter(self._parsed, each) for each in nodes if each.type != "receiver_parameter"
        )

    def _fields(self, owner: Class, node: Node) -> Iterator[Member]:
        parsed, written = self._parsed, node.child_by_field_name("type") or node
        modifiers, annotations = read_modifiers(parsed, node)
        if node.type == "constant_declaration":
            modifiers |= {"static", "final"}
        is_constant = modifiers >= {"static", "final"}
        element, start = type_ref(parsed, written), one_line(parsed, node, written.end_byte)
        for declarator in node.children_by_field_name("declarator"):
            name, value = name_of(parsed, declarator), declarator.child_by_field_name("value")
            declared = with_dimensions(element, declarator)
            brackets = "[]" * (declared.dimensions - element.dimensions)
            yield Member(
                name,
                "constant" if is_constant else "field",
                modifiers,
                owner.inside,
                declared,
                one_line(parsed, written) + brackets,
                f"{start}{brackets} {name}",
                annotations,
                value=parsed.text(value) if is_constant and value and _is_literal(value) else None,
            )


def _add_component(record: Class, component: Parameter) -> None:
    name, declared, written, annotations = component
    private = frozenset({"private", "final"})
    signature = f"private final {written} {name}"
    record.add(Member(name, "field", private, record.inside, declared, written, signature, annotations))
    if all(method.parameters for method in record.members.get(("method", name), ())):
        record.add(
            Member(name, "method", PUBLIC, record.inside, declared, written, f"public {written} {name}()")
        )


def _supertypes(declaration: Node) -> Iterator[Node]:
    for clause in declaration.named_children:
        if clause.type in ("superclass", "super_interfaces", "extends_interfaces"):
            yield from parts(child_of_type(clause, "type_list") or clause)


def _is_literal(node: Node) -> bool:
    node = node.child_by_field_name("operand") or node
    is_one_line = node.start_point.row == node.end_point.row
    return is_one_line and (node.type in ("true", "false") or node.type.endswith("_literal"))


def _swallowed_line(parsed: Parsed) -> Span | None:
    """A lone carriage return ends a comment for the compiler, but not for the grammar."""
    for found in re.finditer(rb"\r[ \t]*\S", parsed.source):
        node = parsed.root.descendant_for_byte_range(found.start(), found.end())
        if node and node.type == "line_comment":
            return parsed.span(node)
    return None


def _doubts(parsed: Parsed) -> frozenset[str]:
    """An error inside a method's body casts doubt on that method, and any other on the whole file."""
    doubts: set[str] = set()
    pending = [parsed.root] if parsed.root.has_error else []
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            return parsed.words(parsed.root)
        if node.type in METHODS:
            doubts |= parsed.words(node)
        else:
            pending += (child for child in node.children if child.has_error)
    return frozenset(doubts)
