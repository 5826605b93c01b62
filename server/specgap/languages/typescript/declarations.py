"""The value that a declared name has."""

from specgap.languages.typescript import (
    annotations,
    calls,
    contexts,
    library,
    members,
    modules,
    nodes,
    outline,
    scopes,
    values,
)
from specgap.languages.typescript.memory import remembered
from specgap.languages.typescript.project import Source
from specgap.languages.typescript.shapes import (
    EMPTY,
    NOTHING,
    PRIMITIVE,
    UNKNOWN,
    Assigned,
    Declared,
    Env,
    Function,
    Lack,
    Lazy,
    Lookup,
    Loose,
    Shape,
    several,
)
from specgap.languages.typescript.sites import Site
from specgap.languages.typescript.writes import Holder, holder_declared, holder_of, writes

_MOST_ASSIGNMENTS = 40


def value_of(found: Lookup) -> Shape:
    is_loose, found = found.is_loose, modules.unaliased(found)
    if isinstance(found, Lack):
        return found.shape
    shape = found.shape or _merged(
        tuple(site for site in found.sites if scopes.is_in(site, "value")), found.env
    )
    return Loose(shape) if is_loose else shape


@remembered(UNKNOWN)
def assigned(source: Source, holder: Holder, env: Env = EMPTY) -> Shape:
    """All that a file assigns to a holder, with the members that it then adds."""
    targets = writes(source.root).targets.get(holder, [])
    given = [Lazy(values.value, target.up.field("right"), env) for target in targets[:_MOST_ASSIGNMENTS]]
    return several([*given, Assigned(source, holder), *([UNKNOWN] if targets[_MOST_ASSIGNMENTS:] else [])])


@remembered(UNKNOWN)
def pattern_value(pattern: Site, env: Env) -> Shape:
    """The value that a variable, or a pattern, takes in the declaration that it is part of."""
    around = pattern.up
    match around.kind:
        case "variable_declarator":
            return _variable(around, env)
        case "required_parameter" | "optional_parameter" if around.field("type"):
            return annotations.shape_of(around.field("type"), env)
        case "required_parameter" | "optional_parameter" | "assignment_pattern" | "object_assignment_pattern":
            return pattern_value(around, env)
        case "formal_parameters" | "arrow_function":
            return contexts.passed_to(pattern)
        case "pair_pattern" | "object_pattern":
            entry = around if around.kind == "pair_pattern" else pattern
            key, whole = outline.name_of(entry), pattern_value(entry.up, env)
            return members.select(whole, key.word) if key else Loose(whole)
        case "rest_pattern":
            return pattern_value(around, env)
        case "array_pattern":
            commas = (each for each in around.node.children if each.type == ",")
            index = sum(comma.start_byte < pattern.node.start_byte for comma in commas)
            whole = pattern_value(around, env)
            return UNKNOWN if pattern.kind == "rest_pattern" else library.element(whole, index)
        case "for_in_statement" if around.part("of"):
            return library.awaited(library.element(values.value(around.field("right"), env)))
        case "assignment_expression":
            return values.value(around.field("right"), env)
    return UNKNOWN


@remembered(UNKNOWN)
def _merged(names: tuple[Site, ...], env: Env) -> Shape:
    """A name may be declared as overloads, or as a function, class or enum and a namespace too."""
    functions = tuple(name.up for name in names if _is_callable(name))
    overloads = tuple(site for site in functions if not site.field("body")) or functions
    others = [_declared(name, env) for name in names[:_MOST_ASSIGNMENTS] if not _is_callable(name)]
    if functions and functions[0].kind not in nodes.METHODS:
        others.append(Assigned(names[0].source, holder_declared(names[0])))
    shapes = [Function(overloads, env), *others] if overloads else others
    return several(shapes) if shapes else UNKNOWN


def _is_callable(name: Site) -> bool:
    return (
        name.up.kind in nodes.FUNCTIONS
        and name.fills("name")
        and not name.up.part("get", "set", "static get")
    )


def _declared(name: Site, env: Env) -> Shape:
    around = name.up
    kind = around.kind
    if kind in nodes.NAMED_TYPES:
        return Declared((around,), is_static=True)
    if kind in nodes.METHODS:
        return NOTHING if around.part("set") else calls.result_of(Function((around,), env))
    if kind in nodes.FIELDS or kind == "pair":
        written = around.field("type")
        if written or around.field("value") or name.source.is_typed:
            return annotations.shape_of(written, env) if written else _initial(around.field("value"), env)
        return UNKNOWN
    if name.kind == nodes.SHORTHAND:
        return values.value(name, env)
    if kind in ("enum_body", "enum_assignment"):
        return PRIMITIVE
    if kind in ("member_expression", "subscript_expression"):
        holder = holder_of(around)
        return assigned(name.source, holder, env) if holder else UNKNOWN
    return pattern_value(name, env)


def _initial(value: Site | None, env: Env) -> Shape:
    """Something that starts as `null` is given its real value later."""
    shape = values.value(value, env)
    return UNKNOWN if shape is NOTHING else shape


def _variable(declarator: Site, env: Env) -> Shape:
    name, written, value = declarator.parts[0], declarator.field("type"), declarator.field("value")
    initial = Lazy(values.value, value, env) if value else NOTHING
    is_fixed = (
        declarator.up.part("const")
        and name.source.is_typed
        and value
        and value.kind not in nodes.FUNCTION_VALUES
    )
    held = initial if name.kind != "identifier" or is_fixed else Lazy(_with_writes, name, initial)
    if written is None:
        return held
    shape = annotations.shape_of(written, env)
    return Loose(held) if shape is UNKNOWN else shape


def _with_writes(name: Site, initial: Shape) -> Shape:
    holder = holder_declared(name)
    if initial is NOTHING and holder not in writes(name.source.root).targets:
        return UNKNOWN
    written = assigned(name.source, holder)
    return written if holder != (name.node.id,) and not holder[:-1] else several([initial, written])
