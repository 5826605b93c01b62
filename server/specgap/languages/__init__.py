"""The languages that can be audited. A new one is a folder here and an entry in `LANGUAGES`."""

from typing import Any

from specgap.languages.go import Go
from specgap.languages.protocol import Language
from specgap.languages.python import Python

LANGUAGES: tuple[Language[Any], ...] = (Go(), Python())


def language_of(path: str) -> Language[Any] | None:
    return next((language for language in LANGUAGES if language.is_source(path)), None)
