"""What one file declares. Every file of a package is read this way, so function bodies are skipped."""

import re
from itertools import dropwhile

from tree_sitter import Node

from specgap.languages.go import signatures
from specgap.languages.go.constraints import read_constraint
from specgap.languages.go.lowering import Lowering, field_text, receiver_name
from specgap.languages.go.parsing import fields, parse, parts, specs
from specgap.languages.go.terms import Declaration, Fact, Term, ValueOf
from specgap.languages.go.testing import damaged_tests, is_test_function
from specgap.languages.shelf import FactCache
from specgap.languages.syntax import Parsed
from specgap.model import Kind, Span


class Import(Fact, frozen=True):
    path: str
    alias: str | None


class FileFacts(Fact, frozen=True):
    """`damaged_words` are those of the declarations with syntax errors: all that they might declare."""

    package: str
    package_span: Span | None
    constraint: str
    imports: tuple[Import, ...]
    declarations: tuple[Declaration, ...]
    terms: tuple[Term, ...]
    tests: tuple[str, ...]
    error: Span | None
    damaged_words: frozenset[str]
    has_damaged_header: bool


def read_import(parsed: Parsed, spec: Node) -> Import:
    return Import(field_text(parsed, spec, "path")[1:-1], field_text(parsed, spec, "name") or None)


def extract(data: bytes) -> FileFacts:
    salvaged = parse(data)
    parsed = salvaged.parsed
    reader = _Reader(parsed)
    package, comments, imports, tests = "", [], [], []
    package_span = None
    for node in parsed.root.named_children:
        match node.type:
            case "comment" if not package:
                comments.append(parsed.text(node))
            case "package_clause":
                package, package_span = parsed.text(parts(node)[0]), parsed.span(node)
            case "import_declaration":
                imports += [read_import(parsed, spec) for spec in specs(node)]
            case "function_declaration" | "method_declaration":
                reader.read_function(node)
                if is_test_function(parsed, node):
                    tests.append(field_text(parsed, node, "name"))
            case "type_declaration":
                reader.read_types(node)
            case "const_declaration":
                reader.read_values(node, "constant")
            case "var_declaration":
                reader.read_values(node, "variable")

    return FileFacts(
        package=package,
        package_span=package_span,
        constraint=read_constraint(comments),
        imports=tuple(imports),
        declarations=tuple(reader.declarations),
        terms=tuple(reader.terms),
        tests=(*tests, *damaged_tests(salvaged.damaged)),
        error=salvaged.error or _misplaced_header(parsed),
        damaged_words=frozenset(word for piece in salvaged.damaged for word in re.findall(r"\w+", piece)),
        has_damaged_header=not package or any(map(_may_hold_imports, salvaged.damaged)),
    )


DECLARATIONS = FactCache(extract)


def _misplaced_header(parsed: Parsed) -> Span | None:
    """Go wants one package clause, then the imports, then the rest. The grammar takes any order, or none."""
    nodes = parts(parsed.root)
    if not nodes:
        return Span(1, 1, 1, 1)
    if nodes[0].type != "package_clause":
        return parsed.span(nodes[0])
    rest = dropwhile(lambda node: node.type == "import_declaration", nodes[1:])
    misplaced = (node for node in rest if node.type in ("package_clause", "import_declaration"))
    return next(map(parsed.span, misplaced), None)


def _may_hold_imports(piece: str) -> bool:
    """Whether damaged text is the file's header, or import lines that lost their keyword."""
    if re.match(r"(?:func|type|var|const)\b", piece):
        return False
    return bool(re.search(r'^(?:package|import)\b|^[\w. \t]*"', piece, re.MULTILINE))


class _Reader(Lowering):
    def __init__(self, parsed: Parsed) -> None:
        super().__init__(parsed)
        self.declarations: list[Declaration] = []

    def read_function(self, node: Node) -> None:
        self.owner = name = field_text(self.parsed, node, "name")
        receiver = receiver_name(self.parsed, node)
        with self.inner_scope():
            type_parameters = self.type_parameters(node)
            value = self.add(ValueOf(self.add(self.function(node)[0])))
        signature = signatures.header(self.parsed, node, before=node.child_by_field_name("body"))
        kind: Kind = "method" if receiver else "function"
        yields = signatures.result(self.parsed, node)
        self.declarations.append(
            Declaration(name, kind, value, receiver, signature, None, type_parameters, yields=yields)
        )

    def read_types(self, node: Node) -> None:
        for spec in specs(node):
            self.owner = name = field_text(self.parsed, spec, "name")
            definition = parts(spec)[-1]
            with self.inner_scope():
                type_parameters = self.type_parameters(spec)
                term = self.term(definition)
            signature = signatures.type_signature(self.parsed, spec, definition)
            is_alias = spec.type == "type_alias"
            self.declarations.append(
                Declaration(name, "type", term, None, signature, None, type_parameters, is_alias)
            )

    def read_values(self, node: Node, kind: Kind) -> None:
        type_node, values = None, []
        for spec in specs(node):
            names = [self.parsed.text(name) for name in fields(spec, "name")]
            own_values = parts(spec.child_by_field_name("value"))
            if own_values or kind == "variable":  # A bare constant repeats the line above.
                type_node, values = spec.child_by_field_name("type"), own_values
            self.owner = names[0]
            terms = [self.value_of(type_node)] * len(names) if type_node else self.values(values, len(names))
            for position, (name, term) in enumerate(zip(names, terms, strict=True)):
                value = values[position] if len(values) == len(names) else None
                written = signatures.outline(self.parsed, type_node) if type_node else None
                if value and kind == "variable":
                    written = written or signatures.evident_type(self.parsed, value)
                signature = written and f"{node.children[0].type} {name} {written}"
                literal = signatures.literal(self.parsed, value) if value and kind == "constant" else None
                self.declarations.append(
                    Declaration(name, kind, term, None, signature, literal, yields=written)
                )
