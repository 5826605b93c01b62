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
    *(".bash", ".bats", ".c", ".cc", ".clj", ".cljs", ".coffee", ".cpp", ".cr", ".cs", ".cu", ".cxx"),
    *(
        ".dart",
        ".el",
        ".elm",
        ".erl",
        ".ex",
        ".exs",
        ".f90",
        ".fs",
        ".gleam",
        ".groovy",
        ".hpp",
        ".hs",
        ".jl",
    ),
    *(".kt", ".lisp", ".lua", ".m", ".ml", ".mm", ".nim", ".php", ".phpt", ".pl", ".ps1", ".pyx", ".R", ".r"),
    *(
        ".rb",
        ".rkt",
        ".robot",
        ".scala",
        ".sh",
        ".sol",
        ".svelte",
        ".swift",
        ".t",
        ".tcl",
        ".vb",
        ".vue",
        ".zig",
    ),
)
"""Source code that no language here reads. A test in one of them is reported as unchecked."""


def language_of(path: str) -> Language[Any] | None:
    return next((language for language in LANGUAGES if language.is_source(path)), None)
