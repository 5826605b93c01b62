"""The languages that can be audited. A new one is a folder here and an entry in `LANGUAGES`."""

from typing import Any

from specgap.languages.go import Go
from specgap.languages.java import Java
from specgap.languages.protocol import Language
from specgap.languages.python import Python
from specgap.languages.rust import Rust
from specgap.languages.typescript import TypeScript

LANGUAGES: tuple[Language[Any], ...] = (Go(), Python(), TypeScript(), Java(), Rust())

UNSUPPORTED_SUFFIXES = (
    *(".c", ".cc", ".clj", ".cpp", ".cs", ".dart", ".erl", ".ex", ".exs", ".groovy", ".hs", ".jl"),
    *(".kt", ".lua", ".ml", ".php", ".pl", ".R", ".rb", ".scala", ".sh", ".swift", ".vue", ".zig"),
)
"""Source code that no language here reads. A test in one of them is reported as unchecked."""


def language_of(path: str) -> Language[Any] | None:
    return next((language for language in LANGUAGES if language.is_source(path)), None)
