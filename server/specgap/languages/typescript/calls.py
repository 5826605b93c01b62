"""What calling or constructing something takes and gives."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from specgap.languages.typescript import (
    annotations,
    generics,
    library,
    members,
    modules,
    nodes,
    outline,
    scopes,
    values,
)
from specgap.languages.typescript.memory import remembered
from specgap.languages.typescript.shapes import (
    EMPTY,
    FOREIGN,
    NOTHING,
    UNKNOWN,
    Assigned,
    Declared,
    Env,
    Function,
    Generic,
    Lazy,
    Loose,
    Module,
    Native,
    Options,
    Shape,
    Unwritten,
    across,
    parts,
    several,
)
from specgap.languages.typescript.sites import Site
from specgap.languages.typescript.writes import PROTOTYPE, holder_made

_LOADS_NOW = frozenset(
    {"require", "requireActual", "requireMock", "createMockFromModule", "rewire", "proxyquire"}
)
_LOADS_LATER = frozenset({"import", "importActual", "importMock"})


_MOST_OVERLOADS = 3


class Signature(NamedTuple):
    site: Site
    env: Env


def loaded(call: Site) -> Site | None:
    """The specifier of `require("…")`, `import("…")` and their kin in test libraries."""
    name = call.called
    is_loader = name in _LOADS_NOW | _LOADS_LATER
    if not is_loader or (name in ("require", "import") and call.parts[0].text != name):
        return None
    return next((argument for argument in call.arguments[:1] if argument.string), None)


def result(call: Site, callee: Shape, env: Env) -> Shape:
    if specifier := loaded(call):
        module = modules.imported(specifier)
        return Generic("Promise", (module,)) if call.called in _LOADS_LATER else module
    if call.called in _LOADS_NOW | _LOADS_LATER and callee is FOREIGN:
        return UNKNOWN
    if all(part is FOREIGN for part in parts(callee)):
        if call.called == "bind" and call.callee and call.callee.first:
            return Loose(Lazy(values.value, call.callee.first, env))
        return library.result(call, env) or FOREIGN
    return across(callee, _constructed if call.kind == "new_expression" else _returned, call, env)


def result_of(function: Shape) -> Shape:
    """What a function gives, whatever it is passed."""
    return across(function, _returned, None, EMPTY)


def instance(constructor: Shape, arguments: tuple[Shape, ...]) -> Shape:
    return across(constructor, _instance, arguments)


def parameter_of(function: Shape, index: int, call: Site | None = None) -> Shape:
    """What a function takes in one place, in any overload that the call may be of."""
    return across(function, _parameter, index, call)


def props_of(component: Shape) -> Shape:
    return across(component, _props)


@remembered(())
def signatures(part: Shape) -> tuple[Signature, ...]:
    """Of a function, of a type that can be called, or of a class's constructor."""
    if isinstance(part, Function):
        return tuple(Signature(site, part.env) for site in part.sites)
    if isinstance(part, Module):
        return tuple(each for plain in parts(modules.whole(part.source)) for each in signatures(plain))
    if not isinstance(part, Declared):
        return ()
    own = [Signature(each, part.env) for site in part.sites for each in _own_signatures(site, part.is_static)]
    inherited = (each for base in members.bases(part) for plain in parts(base) for each in signatures(plain))
    return tuple(own or inherited)


def _own_signatures(site: Site, is_static: bool) -> Iterator[Site]:
    if site.kind in nodes.CLASSES and is_static:
        makers = [name.up for name in outline.members(site).names.get("constructor", ())]
        yield from [maker for maker in makers if not maker.field("body")] or makers
    elif site.kind in ("interface_declaration", "object_type"):
        yield from (
            each for each in outline.body_of(site) if each.kind in ("call_signature", "construct_signature")
        )


def _fitting(part: Shape, call: Site | None) -> list[Signature]:
    def fits(signature: Signature, count: int) -> bool:
        listed = scopes.parameters(signature.site)
        required = sum(each.kind == "required_parameter" and not is_rest(each) for each in listed)
        return required <= count and (count <= len(listed) or any(map(is_rest, listed)))

    found = list(signatures(part))
    return [each for each in found if call and fits(each, len(call.arguments))] or found


def is_rest(parameter: Site) -> bool:
    return scopes.pattern_of(parameter).kind == "rest_pattern"


def _uncallable(part: Shape) -> Shape:
    """Assigned members and a namespace come beside the function that they belong to."""
    is_beside = isinstance(part, Declared) and part.sites[0].kind in nodes.NAMESPACES | {"object"}
    return NOTHING if is_beside or isinstance(part, Assigned) else FOREIGN if part is FOREIGN else UNKNOWN


def _returned(part: Shape, call: Site | None, env: Env) -> Shape:
    if isinstance(part, Module):
        return across(modules.whole(part.source), _returned, call, env)
    if isinstance(part, Native):
        given = Lazy(values.value, next(iter(call.arguments), None) if call else None, env)
        return part.result if isinstance(part.result, Shape) else part.result(given)
    fitting = _fitting(part, call)
    if not fitting:
        return _uncallable(part)
    results = [
        Lazy(_result, each.site, generics.inferred(each.site, each.env, call, env))
        for each in fitting[:_MOST_OVERLOADS]
    ]
    return results[0] if len(results) == 1 else Loose(several(results))


@remembered(UNKNOWN)
def _result(function: Site, env: Env) -> Shape:
    written = function.field("return_type", "type")
    if written:
        return annotations.shape_of(written, env)
    given = several(values.value(each, env) for each in outline.returned(function))
    given = UNKNOWN if given is NOTHING or function.part("*") else given
    return Generic("Promise", (given,)) if function.part("async") else given


def _constructed(part: Shape, call: Site, env: Env) -> Shape:
    written = annotations.arguments_of(call, env)
    made = _instance(part, written)
    if isinstance(made, Declared) and not written and made.sites[0].field("type_parameters"):
        maker = next((each.site for each in _fitting(part, call)), None)
        return replace(made, env=generics.inferred(made.sites[0], EMPTY, call, env, maker))
    return made


def _instance(part: Shape, arguments: tuple[Shape, ...]) -> Shape:
    if isinstance(part, Module):
        return instance(modules.whole(part.source), arguments)
    if isinstance(part, Unwritten):
        return replace(part, is_instance=True) if part.name else UNKNOWN
    if isinstance(part, Declared) and part.is_static and part.sites[0].kind in nodes.CLASSES:
        name = part.sites[0].field("name")
        namesakes = (each.up for each in scopes.bindings(name, "type")) if name else ()
        sites = (part.sites[0], *(site for site in namesakes if site.kind == "interface_declaration"))
        return Declared(sites, annotations.bound(sites, arguments))
    made: list[Shape] = []
    for site, env in signatures(part):
        if site.kind in ("construct_signature", "constructor_type"):
            made.append(Loose(Lazy(_result, site, env)))
        elif site.field("body"):
            made.append(Assigned(site.source, (*holder_made(site), PROTOTYPE)))
            made += [Lazy(_result, site, env)] if outline.returned(site) else []
    return several(made) if made else _uncallable(part)


def _parameter(part: Shape, index: int, call: Site | None) -> Shape:
    if isinstance(part, Module):
        return parameter_of(modules.whole(part.source), index, call)
    if isinstance(part, Native):
        return part.parameters[index] if index < len(part.parameters) else FOREIGN
    fitting = _fitting(part, call)
    taken = several(Lazy(_taken, each, index, call) for each in fitting[:_MOST_OVERLOADS])
    return Loose(taken) if fitting[_MOST_OVERLOADS:] else taken if fitting else _uncallable(part)


def _taken(signature: Signature, index: int, call: Site | None) -> Shape:
    listed = scopes.parameters(signature.site)
    parameter = (
        listed[index] if index < len(listed) else listed[-1] if listed and is_rest(listed[-1]) else None
    )
    if parameter is None:
        return UNKNOWN
    env = generics.inferred(signature.site, signature.env, call, EMPTY, skipped=index)
    shape = annotations.shape_of(parameter.field("type"), env)
    if is_rest(parameter):
        return library.element(shape, index - len(listed) + 1)
    if shape is not UNKNOWN or not signature.site.field("body"):
        return shape
    default = parameter.field("value", "right")
    taken: list[Shape] = [Options(scopes.pattern_of(parameter))]
    return several(taken + ([Lazy(values.value, default, env)] if default and default.parts else []))


def _props(part: Shape) -> Shape:
    if isinstance(part, Unwritten) and part.name:
        return part
    if isinstance(part, Module):
        return props_of(modules.whole(part.source))
    if not (isinstance(part, Declared) and part.is_static and part.sites[0].kind in nodes.CLASSES):
        return NOTHING if part is FOREIGN else _parameter(part, 0, None)
    site = part.sites[0]
    written = [each for base in outline.extended(site) for each in annotations.arguments_of(base.up, EMPTY)]
    if not written:
        return Options(site)
    return written[0] if outline.extended(site)[0].text.endswith("Component") else Loose(written[0])
