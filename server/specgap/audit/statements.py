"""All that the solver is told: the author's own prose, and the interface lines that `fix` wrote."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from specgap.audit.interface import InterfaceLine, addendum_section, find_lines
from specgap.audit.passages import Passages
from specgap.audit.text import Mention, blank, read_text, without_comments
from specgap.languages.protocol import Language
from specgap.model import Document, Excerpt, Place, Symbol
from specgap.positions import Lines
from specgap.tasks.task import Brief


class Page:
    """One document, with its interface lines set apart from its prose unless they are `disowned`."""

    def __init__(
        self, document: Document, strip_comments: bool, is_section: bool, disowned: bool = False
    ) -> None:
        self.document = document
        visible = without_comments(document.text) if strip_comments else document.text
        self.lines = find_lines(visible, is_section)
        heading = addendum_section(visible)
        ours = [(line.start, line.end) for line in self.lines] + ([heading[:2]] if heading else [])
        self.prose = read_text(visible if disowned and self.lines else blank(visible, sorted(ours)))
        self._index = Lines((document.container or document).text)

    def excerpt(self, stretch: Mention | InterfaceLine) -> Excerpt:
        file, container = self.document.file, self.document.container
        ends = (stretch.start, stretch.end)
        span = self._index.span(*(map(container.offset, ends) if container else ends))
        place = Place(file, span) if file else None
        return Excerpt(file.name if file else "the task text", span, self._index.line(span.line), place)


class Statements:
    def __init__(self, brief: Brief) -> None:
        # `fix` keeps only one addendum, so if that is a file, lines left in the text are the author's now.
        self._text = Page(brief.text, brief.strip_comments, is_section=True, disowned=bool(brief.addendum))
        self.addendum = (
            Page(brief.addendum, brief.strip_comments, is_section=False) if brief.addendum else self._text
        )
        self.is_section = brief.addendum is None
        self._pages = [self._text, self.addendum] if brief.addendum else [self._text]
        self._pages += [Page(more, brief.strip_comments, is_section=True) for more in brief.more_text]

    def in_prose(self, symbol: Symbol, language: Language[Any], has_namesake: bool) -> Excerpt | None:
        for page in self._pages:
            if symbol.kind == "module":
                mention = page.prose.placing(symbol.name, language.module_of, has_namesake)
            else:
                mention = page.prose.naming(symbol.name)
            if mention is None and symbol.kind == "name" and symbol.owner is None:
                # `from pkg import spans` may well be of a module.
                path = f"{symbol.module}/{symbol.name}".removeprefix("./")
                mention = page.prose.placing(path, language.module_of, has_namesake=False)
            if mention:
                return page.excerpt(mention)
        return None

    def has_value(self, symbol: Symbol) -> bool:
        return bool(symbol.value) and any(page.prose.has_value(symbol.value or "") for page in self._pages)

    def about(self, symbol: Symbol, tests: Iterable[str]) -> tuple[Excerpt, bool]:
        """The passage for a gap, and whether it is the name itself, written as an ordinary word."""
        word = self._text.prose.plain_word(symbol.name)
        return self._text.excerpt(word or self._passages.about(symbol, tests)), word is not None

    @cached_property
    def _passages(self) -> Passages:
        return Passages(self._text.prose)
