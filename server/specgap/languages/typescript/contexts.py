"""What the code around an expression expects it to be."""

from specgap.languages.typescript import (
    annotations,
    calls,
    library,
    members,
    mocks,
    modules,
    nodes,
    outline,
    scopes,
    values,
)
from specgap.languages.typescript.memory import remembered
from specgap.languages.typescript.shapes import EMPTY, FOREIGN, UNKNOWN, Lazy, Loose, Shape, several
from specgap.languages.typescript.sites import Site

_PASSES = nodes.BRACKETS | {"ternary_expression", "binary_expression", "await_expression"}
_MOST_MENTIONS = 8


@remembered(FOREIGN)
def expected(site: Site) -> Shape:
    """It is foreign where nothing of the project's is expected."""
    around = site.up
    kind = around.kind
    if kind in _PASSES:
        return expected(around)
    if kind in nodes.CASTS:
        written = annotations.shape_of(
            around.parts[0].first if kind == "type_assertion" else around.parts[-1], EMPTY
        )
        if kind == "satisfies_expression":
            return written
        return Loose(expected(around) if written is UNKNOWN or len(around.parts) == 1 else written)
    if site.kind == "method_definition":
        return _under_key(around, outline.name_of(site))
    match kind:
        case "arguments":
            return _argument(around.up, site.position)
        case "pair" | "jsx_attribute":
            return _under_key(around.up, around.first)
        case "array":
            return library.element(expected(around), site.position)
        case "spread_element":
            holder = around.up.up if around.up.kind == "jsx_expression" else around.up
            return Loose(keys_of(holder)) if holder.kind in nodes.ELEMENTS | {"object"} else FOREIGN
        case "assignment_expression":
            target = around.parts[0]
            declared = scopes.bindings(target) if target.kind == "identifier" else ()
            return _variable(declared[0].up) if declared else Loose(values.value(target, EMPTY))
        case "return_statement" | "arrow_function":
            function = next((each for each in site.around() if each.kind in nodes.FUNCTIONS), None)
            return _result(function) if function else FOREIGN
        case "variable_declarator" | "public_field_definition" | "required_parameter":
            return _variable(around)
    return FOREIGN


@remembered(FOREIGN)
def keys_of(literal: Site) -> Shape:
    """What an object literal, a JSX element or the body of a class gives members to."""
    if literal.kind in nodes.ELEMENTS:
        name = literal.field("name")
        is_tag = name is None or (name.kind == "identifier" and name.text[0].islower())
        return FOREIGN if is_tag else members.objects_of(calls.props_of(values.value(name, EMPTY)))
    if literal.kind != "class_body":
        return members.objects_of(expected(literal))
    bases = [calls.instance(values.value(base, EMPTY), ()) for base in outline.extended(literal.up)]
    return Loose(
        several([*bases, *(annotations.shape_of(each, EMPTY) for each in outline.implemented(literal.up))])
    )


def passed_to(parameter: Site) -> Shape:
    """The value of a callback's parameter that has no written type."""
    function = parameter.up if parameter.up.kind == "arrow_function" else parameter.up.up
    listed = scopes.parameters(function)
    if (
        function.kind in nodes.FUNCTION_DECLARATIONS
        or parameter not in listed
        or not function.source.is_test_side
    ):
        return UNKNOWN
    wanted = expected(function)
    if wanted is FOREIGN and function.up.kind != "arguments":
        return UNKNOWN
    return calls.parameter_of(wanted, listed.index(parameter))


def _under_key(literal: Site, key: Site | None) -> Shape:
    return members.select(keys_of(literal), key.word) if key else FOREIGN


def _argument(call: Site, index: int) -> Shape:
    if subject := mocks.compared_with(call):
        return Loose(Lazy(_compared, subject, call.called))
    if mocks.is_partial_matcher(call) or (call.called == "assign" and call.parts[0].text == "Object.assign"):
        return Loose(expected(call))
    if call.called == "createElement" and index == 1:
        return Loose(calls.props_of(values.value(call.arguments[0], EMPTY)))
    if call.callee and call.callee.kind == "super":
        return UNKNOWN
    if any(each.kind == "spread_element" for each in call.arguments[:index]):
        return UNKNOWN
    return calls.parameter_of(values.value(call.callee, EMPTY), index, call)


def _compared(subject: Site, matcher: str) -> Shape:
    shape = library.awaited(values.value(subject, EMPTY))
    return library.element(shape) if matcher == "toContainEqual" else shape


def _result(function: Site) -> Shape:
    if written := function.field("return_type"):
        return library.awaited(annotations.shape_of(written, EMPTY))
    if specifier := mocks.mocked_by(function):
        return Loose(modules.imported(specifier))
    if function.kind in nodes.FUNCTION_DECLARATIONS or (wanted := expected(function)) is FOREIGN:
        return FOREIGN
    return Loose(library.awaited(calls.result_of(wanted)))


def _variable(declarator: Site) -> Shape:
    """A variable with no type is expected to be whatever it is passed as."""
    if (written := annotations.shape_of(declarator.field("type"), EMPTY)) is not UNKNOWN:
        return written
    name = declarator.field("name")
    if name is None or name.kind != "identifier":
        return FOREIGN
    passed = [
        use
        for use in scopes.mentions(name)
        if use.up.kind in ("arguments", "spread_element", "pair", "jsx_expression")
    ]
    return Loose(several(Lazy(expected, use) for use in passed[:_MOST_MENTIONS])) if passed else FOREIGN
