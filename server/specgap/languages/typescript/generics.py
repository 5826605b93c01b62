"""What a call's arguments say that its type parameters stand for."""

from specgap.languages.typescript import annotations, calls, library, members, outline, scopes, values
from specgap.languages.typescript.memory import remembered
from specgap.languages.typescript.shapes import UNKNOWN, Declared, Env, Generic, Lazy, Loose, Shape, across
from specgap.languages.typescript.sites import Site


def inferred(
    owner: Site,
    outer: Env,
    call: Site | None,
    env: Env,
    taker: Site | None = None,
    skipped: int | None = None,
) -> Env:
    """`outer` with the type parameters of `owner`. A class's are inferred through `taker`, its constructor.

    The argument at `skipped` is the one whose type is being asked for, so it says nothing.
    """
    listed = owner.parts_of("type_parameters")
    if call is None or not listed:
        return outer
    written = annotations.arguments_of(call, env)
    types = dict(outer.types)
    inner = Env(types, outer.this)
    pairs = enumerate(zip(scopes.parameters(taker or owner), call.arguments, strict=False))
    given = tuple((parameter.field("type"), argument) for at, (parameter, argument) in pairs if at != skipped)
    for at, parameter in enumerate(listed):
        types[parameter.first or parameter] = (
            written[at] if at < len(written) else Lazy(_infer, parameter, given, env, inner)
        )
    return inner


def _infer(parameter: Site, given: tuple[tuple[Site | None, Site], ...], env: Env, inner: Env) -> Shape:
    """It is loose, since other arguments, or the place that the result goes to, may widen it."""
    name = (parameter.first or parameter).text
    for written, argument in given:
        if written and (shape := _match(name, written, Lazy(values.value, argument, env))):
            return Loose(shape)
    return Loose(annotations.shape_of(parameter.field("constraint", "value"), inner))


@remembered(None)
def _match(name: str, written: Site, shape: Shape) -> Shape | None:
    """The part of a shape that is where a written type has the name."""
    for site in annotations.alternatives(written):
        if site.text == name:
            return shape
        inside: list[tuple[Site | None, Shape]] = []
        if site.kind == "array_type":
            inside = [(site.first, Lazy(library.element, shape))]
        elif site.kind == "function_type":
            inside = [(site.field("return_type"), Lazy(calls.result_of, shape))]
        elif site.kind == "constructor_type":
            inside = [(site.field("type"), Lazy(calls.instance, shape, ()))]
        elif site.kind == "object_type":
            names = (each[0] for each in outline.members(site).names.values())
            inside = [(each.up.field("type"), Lazy(members.select, shape, each.word)) for each in names]
        elif site.kind == "generic_type":
            arguments = enumerate(site.parts_of("type_arguments"))
            inside = [
                (each, Lazy(across, shape, _argument, site.parts[0].text, at)) for at, each in arguments
            ]
        for inner, part in inside:
            if inner and (found := _match(name, inner, part)):
                return found
    return None


def _argument(part: Shape, generic: str, index: int) -> Shape:
    if isinstance(part, Generic):
        return part.at(index)
    name = part.sites[0].field("name") if isinstance(part, Declared) else None
    if not isinstance(part, Declared) or name is None or name.text != generic:
        return UNKNOWN
    listed = part.sites[0].parts_of("type_parameters")[index:]
    return part.env.types.get(listed[0].first or listed[0], UNKNOWN) if listed else UNKNOWN
