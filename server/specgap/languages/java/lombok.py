"""The members that Lombok generates."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from specgap.languages.java.declarations import (
    DEEPEST_CLASS,
    RECEIVER,
    UNTYPED,
    Class,
    Member,
    Outline,
    Parameter,
    Scope,
    TypeRef,
)
from specgap.languages.java.outline import PUBLIC, PUBLIC_STATIC

_SETTING = re.compile(r"(?m)^\s*lombok\.\w+\.(chain|fluent|prefix|noIsPrefix|fieldName)\s*\+?=\s*(\S+)")
_LEVEL = re.compile(r"\b(PUBLIC|PROTECTED|PACKAGE|MODULE|PRIVATE|NONE)\b")
_FACTORIES = ("Data", "Value", "AllArgsConstructor", "RequiredArgsConstructor", "NoArgsConstructor")
_LOGGERS = ("Slf4j", "XSlf4j", "Log", "Log4j", "Log4j2", "CommonsLog", "JBossLog", "Flogger", "CustomLog")
_PLURALS = (("ies", "y"), ("(ss|x|ch|sh|(?<=stat)us|(?<=ali)as)es", r"\1"), ("s", ""))


class Style(NamedTuple):
    """How generated members are named, by `lombok.config` or `@Accessors`."""

    chain: bool | None = None
    fluent: bool = False
    prefixes: tuple[str, ...] = ()
    has_no_is: bool = False
    logger: str = "log"

    def configured(self, config: str) -> "Style":
        style = self
        for key, value in _SETTING.findall(config):
            if key == "prefix":
                style = style._replace(prefixes=(*style.prefixes, value))
            elif key == "fieldName":
                style = style._replace(logger=value)
            elif key == "noIsPrefix":
                style = style._replace(has_no_is=value == "true")
            else:
                style = style.annotated(f"{key}={value}")
        return style

    def annotated(self, arguments: str) -> "Style":
        chain, fluent = _option(arguments, "chain"), _option(arguments, "fluent")
        prefixes = re.search(r'prefix\s*=\s*(\{[^}]*|"[^"]*")', arguments)
        return Style(
            self.chain if chain is None else chain == "true",
            self.fluent if fluent is None else fluent == "true",
            tuple(re.findall(r'"([^"]*)"', prefixes[1])) if prefixes else self.prefixes,
            self.has_no_is,
            self.logger,
        )

    def stem(self, name: str) -> str:
        for prefix in self.prefixes:
            rest = name.removeprefix(prefix)
            if rest != name and rest and (rest[0].isupper() or not prefix[-1].isalpha()):
                return rest[0].lower() + rest[1:]
        return name


def expand(outline: Outline, style: Style) -> None:
    """Adds the generated members to a file's classes."""
    imported = {each.names[-1]: each.names[0] for each in outline.imports if not each.is_wildcard}
    foreign = {name for name, root in imported.items() if root != "lombok"}
    for owner in list(outline.classes.values()):
        for member in (owner.header, *owner.all_members()):
            # Other libraries have annotations called `Value` and `Builder` too.
            member.annotations = {
                name: text for name, text in member.annotations.items() if name not in foreign
            }
        _Generator(owner, style).run()


def field_behind(owner: Class, outer: Class | None, accessor: str, style: Style) -> str | None:
    """The field for which a class, or the class that a builder builds, would get this method."""
    if outer and any(
        _builder_name(outer, outer.header.annotations[name]) == owner.header.name
        for name in ("Builder", "SuperBuilder")
        if name in outer.header.annotations
    ):
        return accessor
    stem = re.sub(r"^(?:get|is|set|with)([A-Z])", lambda start: start[1].lower(), accessor)
    for written in ("Object", "boolean"):
        field = Member(stem, "field", frozenset(), owner.inside, written_type=written)
        if any(method.name == accessor for method in _Generator(owner, style).accessors(field)):
            return stem
    return None


def marks_behind(owner: Class | None, outer: Class | None, owner_name: str, method: str) -> list[str]:
    """The annotations that would give a class, or the builder inside `outer`, this method as they are."""
    if outer and owner_name == _builder_name(outer, ""):
        return ["Builder"] if method == "build" or ("field", method) in outer.members else []
    if owner and method == "builder":
        return ["Builder"]
    for field in owner.all_members() if owner else ():
        tail = _capitalised(field.name)
        if field.kind == "field" and method == f"set{tail}":
            return ["Setter", "Data"]
        if field.kind == "field" and method == f"{'is' if field.written_type == 'boolean' else 'get'}{tail}":
            return ["Getter", "Data", "Value"]
    return []


class _Generator:
    def __init__(self, owner: Class, style: Style) -> None:
        self._owner = owner
        self._marks = owner.header.annotations
        self._style = _style_inside(owner, style)
        self._own_type = owner.header.type

    def run(self) -> None:
        owner, marks = self._owner, self._marks
        declared = list(owner.all_members())
        fields = [member for member in declared if member.kind in ("field", "constant")]
        for field in fields:
            for method in self.accessors(field):
                _add(owner, method)
            if field.modifiers.isdisjoint(("public", "protected", "private")):
                field.modifiers |= (
                    _access(marks["FieldDefaults"], "PACKAGE") if "FieldDefaults" in marks else set()
                )
        state = [
            Parameter(self._style.stem(each.name), each.type, each.written_type or "", each.annotations)
            for each in fields
            if "static" not in each.modifiers
        ]
        for holder in (owner.header, *(member for member in declared if member.kind == "method")):
            for name in ("Builder", "SuperBuilder"):
                if name in holder.annotations:
                    self._builder(holder, name, state if holder is owner.header else holder.parameters)
        for mark in _FACTORIES:
            if factory := _option(marks.get(mark, ""), "static(?:Name|Constructor)"):
                anything = Parameter("values", UNTYPED, "", {})
                method = self._method(factory, PUBLIC_STATIC, self._own_type, owner.header.name, anything)
                _add(owner, replace(method, is_variadic=True, signature=None))
        if not marks.keys().isdisjoint(("Data", "EqualsAndHashCode")):
            owner.add(Member("canEqual", "method", frozenset({"protected"}), owner.inside, is_implied=True))
        if not marks.keys().isdisjoint(_LOGGERS):
            owner.add(
                Member(self._style.logger, "constant", frozenset({"private"}), owner.inside, is_implied=True)
            )
        if "FieldNameConstants" in marks:
            self._nested(_option(marks["FieldNameConstants"], "innerTypeName") or "Fields").is_open = True
        owner.is_open |= any("Delegate" in member.annotations for member in declared)

    def accessors(self, field: Member) -> Iterator[Member]:
        style = self._style.annotated(field.annotations.get("Accessors", ""))
        stem, written = style.stem(field.name), field.written_type or ""
        is_flag = written == "boolean" and not style.has_no_is
        tail = stem[2:] if is_flag and re.match("is[^a-z]", stem) else _capitalised(stem)
        value, own = Parameter(stem, field.type, written, {}), self._owner.header.name
        methods = []
        if (access := self._asked(field, "Getter", "Data", "Value")) is not None:
            name = stem if style.fluent else f"{'is' if is_flag else 'get'}{tail}"
            methods.append(self._method(name, access, field.type, written))
        if (access := self._asked(field, "Setter", "Data")) is not None and "final" not in field.modifiers:
            chains = style.fluent if style.chain is None else style.chain
            result = (self._own_type, own) if chains else (UNTYPED, "void")
            methods.append(self._method(stem if style.fluent else f"set{tail}", access, *result, value))
        if (access := self._asked(field, "With", "Wither")) is not None:
            methods.append(self._method(f"with{tail}", access, self._own_type, own, value))
        return (replace(method, origin=stem) for method in methods)

    def _asked(self, field: Member, *marks: str) -> frozenset[str] | None:
        """The modifiers of an accessor, if an annotation on the field or on its class asks for one."""
        is_static = "static" in field.modifiers
        places: tuple[Mapping[str, str], ...] = (field.annotations, {} if is_static else self._marks)
        arguments = next((place[mark] for place in places for mark in marks if mark in place), None)
        if arguments is None or "NONE" in _LEVEL.findall(arguments):
            return None
        return _access(arguments) | (field.modifiers & {"static"})

    def _builder(self, holder: Member, mark: str, state: Sequence[Parameter]) -> None:
        owner, arguments = self._owner, holder.annotations[mark]
        product = holder.type if holder.written_type else self._own_type
        if not product.names:
            owner.is_open = True
            return
        name = _option(arguments, "builderClassName") or f"{product.names[-1]}Builder"
        builder = self._nested(name)
        if mark == "SuperBuilder" and " extends " in re.sub("<.*?>", "", owner.header.signature or ""):
            parent = owner.supertypes[0].names
            builder.supertypes = (TypeRef((*parent, f"{parent[-1]}Builder")),)
        start = _option(arguments, "builderMethodName") or "builder"
        _add(owner, self._method(start, PUBLIC_STATIC, TypeRef((name,)), name))
        if _option(arguments, "toBuilder") == "true":
            _add(owner, self._method("toBuilder", PUBLIC, TypeRef((name,)), name))
        finish = _option(arguments, "buildMethodName") or "build"
        _add(builder, self._method(finish, PUBLIC, product, product.names[-1]))
        prefix = _option(arguments, "setterPrefix")
        for each in state:
            setters = {each.name: each}
            if "Singular" in each.annotations:
                one = _singular(each)
                builder.is_open |= one is None
                element = re.sub(r"^[^<]*<|>$", "", each.written)
                setters |= {one: Parameter(one, UNTYPED, element, {})} if one else {}
                clear = self._method(f"clear{_capitalised(each.name)}", PUBLIC, RECEIVER, name)
                _add(builder, replace(clear, origin=each.name))
            for stem, value in setters.items():
                setter = f"{prefix}{_capitalised(stem)}" if prefix else stem
                method = self._method(setter, PUBLIC, RECEIVER, name, value._replace(type=UNTYPED))
                _add(builder, replace(method, origin=each.name, is_variadic=value is not each))

    def _nested(self, name: str) -> Class:
        """The class of this name inside the owner: the one that is written there, or a new one."""
        owner = self._owner
        for written in owner.members.get(("type", name), ()):
            if written.body:
                return written.body
        header = Member(
            name, "type", PUBLIC_STATIC, Scope(owner.inside), signature=f"public static class {name}"
        )
        owner.add(header)
        return Class(header, "class", (), owner.names_of(name))

    def _method(
        self, name: str, modifiers: frozenset[str], result: TypeRef, written: str, *parameters: Parameter
    ) -> Member:
        listed = ", ".join(f"{each.written} {each.name}" for each in parameters)
        signature = " ".join((*sorted(modifiers), written, f"{name}({listed})"))
        return Member(
            name, "method", modifiers, self._owner.inside, result, written, signature, {}, parameters
        )


def _style_inside(owner: Class, style: Style) -> Style:
    """`@Accessors` reaches into nested classes."""
    marks: list[str] = []
    scope: Scope | None = owner.inside
    while scope and len(marks) < DEEPEST_CLASS:
        marks += [scope.owner.header.annotations.get("Accessors", "")] if scope.owner else []
        scope = scope.parent
    return reduce(Style.annotated, filter(None, reversed(marks)), style)


def _add(owner: Class, method: Member) -> None:
    """Lombok leaves out a method that is written already."""
    written = owner.members.get(("method", method.name), ())
    if all(len(each.parameters) != len(method.parameters) for each in written):
        owner.add(method)


def _builder_name(owner: Class, arguments: str) -> str:
    return _option(arguments, "builderClassName") or f"{owner.header.name}Builder"


def _option(arguments: str, key: str) -> str | None:
    found = re.search(rf'\b{key}\s*=\s*"?(\w+)', arguments)
    return found[1] if found else None


def _access(arguments: str, default: str = "PUBLIC") -> frozenset[str]:
    level = next(iter(_LEVEL.findall(arguments)), default).lower()
    return frozenset({level} & {"public", "protected", "private"})


def _capitalised(name: str) -> str:
    return name[:1].upper() + name[1:]


def _singular(plural: Parameter) -> str | None:
    if given := re.search(r'"(\w+)"', plural.annotations["Singular"]):
        return given[1]
    if re.search("(ves|ices|[^s]ses|oes)$", plural.name) and not plural.name.endswith(("tatuses", "liases")):
        return None
    forms = (re.subn(f"{ending}$", single, plural.name) for ending, single in _PLURALS)
    return next((form for form, count in forms if count), None)
