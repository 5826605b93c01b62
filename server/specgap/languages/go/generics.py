"""Infers a generic function's type arguments from the values that it is called with."""

from __future__ import annotations

from typing import TYPE_CHECKING

from specgap.languages.go.meanings import Foreign, Meaning, Named, Shape
from specgap.languages.go.terms import Collection, Function, Index, TermId, TypeParameter

if TYPE_CHECKING:
    from specgap.languages.go.inference import Inference


def infer_arguments(
    inference: Inference, callee: Shape, function: Function, arguments: list[Meaning]
) -> dict[str, Meaning]:
    inferred: dict[str, Meaning] = dict.fromkeys(callee.unbound)
    pending: list[tuple[TermId, Meaning]] = list(zip(function.parameters, arguments, strict=False))
    for parameter, argument in pending:
        wanted = callee.source.terms[parameter]
        shape = inference.underlying(argument)[0]
        pairs: list[tuple[TermId, TermId]] = []
        match wanted, shape:
            case TypeParameter(name, constraint), _:
                if argument is not None and name in inferred and inferred[name] is None:
                    inferred[name] = argument
                    pending.append((constraint, argument))  # `S ~[]E` gives E.
            case Index(_, parameters), _ if isinstance(argument, Named | Foreign):
                pending += zip(parameters, argument.arguments, strict=False)
            case Collection(), Shape(term=Collection() as given):
                pairs = [(wanted.key, given.key), (wanted.element, given.element)]
            case Function(), Shape(term=Function() as given, unbound=()):
                pairs += zip(wanted.parameters, given.parameters, strict=False)
                pairs += zip(wanted.results, given.results, strict=False)
        if isinstance(shape, Shape):
            pending += [(part, inference.type(shape.source, term, shape.bindings)) for part, term in pairs]
    return inferred
