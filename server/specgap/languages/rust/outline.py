"""The items of a file, a block or a macro's expansion. The code inside them is read later, if at all."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node

from specgap.languages.rust.attributes import Marks, read_marks
from specgap.languages.rust.lowering import MAX_DEPTH, Lowering
from specgap.languages.rust.snippets import Name, Snippet, Source, Syntax, errors, is_damaged, parts
from specgap.languages.rust.terms import Block, Form, Item, Path, Segment
from specgap.model import Span

FORMS: dict[str, Form] = {
    "function_item": "fn",
    "function_signature_item": "fn",
    "const_item": "const",
    "static_item": "static",
    "struct_item": "struct",
    "union_item": "struct",
    "enum_item": "enum",
    "trait_item": "trait",
    "type_item": "alias",
    "associated_type": "alias",
    "mod_item": "mod",
    "macro_definition": "macro",
    "enum_variant": "variant",
    "field_declaration": "field",
    "impl_item": "impl",
    "use_declaration": "use",
    "extern_crate_declaration": "crate",
    "macro_invocation": "call",
}
CONTAINERS = ("mod_item", "impl_item", "trait_item")


@dataclass(frozen=True, slots=True)
class Outline:
    """`damaged` holds every word of the items with syntax errors. `marks` are the file's own `#![…]`."""

    source: Source
    items: list[Item]
    marks: Marks
    error: Span | None
    damaged: frozenset[str]


class Entry(NamedTuple):
    """A node, and the byte at which its attributes start."""

    node: Node
    marks: Marks
    start: int


def read_file(data: bytes) -> Outline:
    source = Source(data)
    syntax = Syntax(Snippet.of(source))
    reader = Outliner(syntax)
    items = reader.items(syntax.root)
    error = next(map(syntax.span, errors(syntax.root)), None)
    marks = read_marks(_inner_attributes(syntax, syntax.root))
    return Outline(source, items, marks, error or reader.too_deep, frozenset(reader.damaged))


def read_items(snippet: Snippet) -> list[Item] | None:
    """None if the code is not a list of items."""
    syntax = Syntax(snippet)
    allowed = (*FORMS, "foreign_mod_item", "empty_statement")
    if is_damaged(syntax.root) or any(_unwrapped(node).type not in allowed for node in parts(syntax.root)):
        return None
    return Outliner(syntax).items(syntax.root)


def entries(syntax: Syntax, container: Node) -> Iterator[Entry]:
    attributes: list[Node] = []
    for node in container.named_children:
        if node.type == "attribute_item":
            attributes.append(node)
        elif node.type not in ("line_comment", "block_comment", "inner_attribute_item"):
            written = [syntax.cut(each) for attribute in attributes for each in parts(attribute)]
            if node.type == "mod_item" and (body := node.child_by_field_name("body")):
                written += _inner_attributes(syntax, body)
            yield Entry(_unwrapped(node), read_marks(written), (attributes or [node])[0].start_byte)
            attributes = []


def is_test_file(syntax: Syntax) -> bool:
    return read_marks(_inner_attributes(syntax, syntax.root)).is_test_code


def _inner_attributes(syntax: Syntax, container: Node) -> list[Snippet]:
    inner = (node for node in container.named_children if node.type == "inner_attribute_item")
    return [syntax.cut(each) for node in inner for each in parts(node)]


def _unwrapped(node: Node) -> Node:
    is_call = node.type == "expression_statement" and node.children[0].type == "macro_invocation"
    return node.children[0] if is_call else node


class Outliner:
    def __init__(self, syntax: Syntax) -> None:
        self._syntax = syntax
        self._depth = 0
        self.damaged: set[str] = set()
        self.too_deep: Span | None = None

    def items(self, container: Node) -> list[Item]:
        if self._depth == MAX_DEPTH:
            self.too_deep = self.too_deep or self._syntax.span(container)
            self.damaged |= self._syntax.words(container)
            return []
        self._depth += 1
        items = [item for entry in entries(self._syntax, container) for item in self.read(entry)]
        self._depth -= 1
        return items

    def read(self, entry: Entry) -> Iterator[Item]:
        node, syntax = entry.node, self._syntax
        form, body = FORMS.get(node.type), node.child_by_field_name("body")
        is_sound = not is_damaged(node) or (node.type in CONTAINERS and _is_closed(node, body))
        if not is_sound or (form is None and node.parent and node.parent.has_error):
            self.damaged |= syntax.words(node)
        if node.type == "foreign_mod_item" and body:
            yield from self.items(body)
        if form is None:
            return
        name = node.child_by_field_name("alias") or node.child_by_field_name("name")
        item = Item(syntax.name(name) if name else Name(""), form, self._visibility(node), entry.marks)
        if form == "use":
            yield from self._imports(node, item) if is_sound else ()
            return
        self._fill(item, node, body)
        if not is_sound:
            item.mentions, item.code = [], None
        yield item

    def _visibility(self, node: Node) -> str:
        first = node.children[0]
        return "".join(self._syntax.text(first).split()) if first.type == "visibility_modifier" else ""

    def _fill(self, item: Item, node: Node, body: Node | None) -> None:
        syntax, field = self._syntax, node.child_by_field_name
        lowering = Lowering(syntax, item.mentions, None)
        if item.form == "call":
            called = lowering.path(field("macro"), "macro")
            item.name = called.segments[-1].name if called else item.name
            item.code = syntax.inside(parts(node)[-1])
            return
        if item.form == "crate":
            item.type = lowering.path(field("name"), "import")
            return
        ends = [body or field("value"), *(each for each in node.children if each.type in ("=", ";"))]
        if item.form == "macro":
            ends = [next((each for each in node.children if each.type in ("{", "(", "[")), None)]
            item.code = syntax.snippet.cut(ends[0].end_byte, node.end_byte) if ends[0] else None
            item.code = item.code and item.code.cut(0, len(item.code.data.rstrip(b"; \r\n")) - 1)
        elif item.form in ("alias", "variant") or (body and body.type == "ordered_field_declaration_list"):
            ends = [each for each in node.children if each.type == ";"]
        item.head = syntax.snippet.cut(
            node.start_byte, min((e.start_byte for e in ends if e), default=node.end_byte)
        )
        item.generics = lowering.generics(node)
        item.type = lowering.type(field("return_type") or field("type"))
        item.bounds = (lowering.type(trait),) if (trait := field("trait")) else lowering.bounds(node)
        item.mentions += [Path(tuple(map(Segment, names)), "derive") for names in item.marks.derives]
        if item.form == "fn":
            self._function(item, node, lowering)
        elif value := field("value"):
            item.code = syntax.cut(node) if item.form != "variant" else None
            item.value = syntax.text(value) if value.type.endswith("_literal") else None
        if body and body.type == "ordered_field_declaration_list":
            item.members = list(self._positional(body, lowering))
        elif body and item.form != "fn":
            item.members = self.items(body)

    def _function(self, item: Item, node: Node, lowering: Lowering) -> None:
        parameters = parts(node.child_by_field_name("parameters"))
        item.has_self = bool(parameters) and any(each.type == "self" for each in parameters[0].children)
        item.parameters = tuple(
            lowering.type(each.child_by_field_name("type")) for each in parameters[item.has_self :]
        )
        modifiers = (each for each in node.children if each.type == "function_modifiers")
        item.is_async = any("async" in self._syntax.text(each) for each in modifiers)
        item.code = self._syntax.cut(node) if node.type == "function_item" else None

    def _positional(self, body: Node, lowering: Lowering) -> Iterator[Item]:
        for number, node in enumerate(body.children_by_field_name("type")):
            before = node.prev_named_sibling
            is_public = before is not None and before.type == "visibility_modifier"
            yield Item(Name(str(number)), "field", "pub" * is_public, type=lowering.type(node))

    def _imports(self, declaration: Node, shared: Item) -> Iterator[Item]:
        lowering = Lowering(self._syntax, [], None)
        pending = [(declaration.child_by_field_name("argument"), Path((), "import"))]
        while pending:
            node, prefix = pending.pop()
            if node is None or len(prefix.segments) > MAX_DEPTH:
                continue
            if node.type == "use_list":
                pending += [(each, prefix) for each in reversed(parts(node))]
                continue
            is_glob = node.type == "use_wildcard"
            written: Node | None = node
            if is_glob or node.type in ("scoped_use_list", "use_as_clause"):
                written = next(iter(parts(node)), None)
            own = lowering.unnoted_path(written, "import") or Path((), "import", is_global=True)
            segments = prefix.segments + own.segments
            if len(segments) > 1 and own.segments and own.last == "self":
                segments = segments[:-1]
            path = Path(segments, "import", is_global=(prefix if prefix.segments else own).is_global)
            if node.type == "scoped_use_list":
                pending.append((node.child_by_field_name("list"), path))
            elif segments:
                alias = node.child_by_field_name("alias")
                name = Name("") if is_glob else self._syntax.name(alias) if alias else segments[-1].name
                form: Form = "glob" if is_glob else "use"
                yield Item(name, form, shared.visibility, shared.marks, type=path, mentions=[path])


def read_block(syntax: Syntax, found: list[Entry], parent: Block | None) -> Block:
    reader = Outliner(syntax)
    return Block(parent, [item for entry in found for item in reader.read(entry)])


def _is_closed(node: Node, body: Node | None) -> bool:
    """Whether a container's errors are all inside its braces, where they concern single members."""
    if body is None or body.children[-1].is_missing:
        return False
    return not any(child.has_error for child in node.children if child != body)
