"""Types that a build generates, or compiles from another language. No Java file declares them."""

import re

SUFFIXES = (
    *(".groovy", ".kt", ".scala"),
    *(".avdl", ".avsc", ".fbs", ".g4", ".graphqls", ".jj", ".jjt", ".proto", ".thrift", ".wsdl", ".xsd"),
    *(".json", ".yaml", ".yml"),
)
"""Other languages, schemas and grammars, and descriptions of web APIs."""

NAME = re.compile(r"R|BuildConfig|\w+Kt|.*[a-z\d][_$].*|[_$].*")
"""Names that only a tool gives: `AutoValue_Money`, `User_`."""

RELOCATED = frozenset({"relocated", "repackaged", "shade", "shaded", "shadow", "thirdparty"})
"""The packages under which a build puts its copies of dependencies."""

_DECLARES = (
    r"(?:\b(?:class|enum|exception|grammar|input|interface|message|object|record|service|struct|table|trait"
    r'|type|union)\s+|name"?\s*[=:]\s*"|PARSER_BEGIN\()'
)
_COMPANION = re.compile(r"(?<=.)(OrBuilder|Grpc|OuterClass|Lexer|Parser|(Base)?(Visitor|Listener))$")
_PROCESSED = re.compile(
    r"(?:Immutable|Modifiable|Dagger|Q|Auto)(\w+)|(\w+?)(?:Impl|Builder|Factory|JsonAdapter|Record)"
)
_PROCESSORS = re.compile(
    r"org\.immutables|org\.mapstruct|dagger\.|\.persistence\.|querydsl|auto\.(?:value|factory)"
    r"|recordbuilder|freebuilder"
)


def schema_name(name: str) -> str:
    """What a schema calls the thing from which a class of this name would be generated."""
    return _COMPANION.sub("", name)


def yields(path: str, text: str, name: str) -> bool:
    """Whether a file with one of the `SUFFIXES` may give rise to a type."""
    stem, _, suffix = path.rpartition("/")[2].rpartition(".")
    if suffix in ("json", "yaml", "yml"):
        keys = set(re.findall(r'(?m)^[ \t]*"?(\w+)"?[ \t]*:', text))
        return name in keys and not keys.isdisjoint(("openapi", "swagger"))
    names = {name} if suffix in ("groovy", "kt", "scala") else {name, schema_name(name)}
    is_outer_class = suffix == "proto" and re.sub("[-_]", "", stem).lower() == schema_name(name).lower()
    return is_outer_class or any(re.search(rf"{_DECLARES}{re.escape(each)}\b", text) for each in names)


def processor_input(name: str) -> re.Pattern[str] | None:
    """Matches a Java file from which an annotation processor may make a type: `ImmutableX`, `XImpl`."""
    found = _PROCESSED.fullmatch(name)
    declaration = found and rf"\b(?:class|interface|record)\s+(?:Abstract)?{found[1] or found[2]}\b"
    return re.compile(rf"(?s)\A(?=.*(?:{_PROCESSORS.pattern})).*{declaration}") if found else None
