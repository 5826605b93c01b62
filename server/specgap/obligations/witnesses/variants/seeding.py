"""The scripts that a search starts from, and the test files that they come from."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from specgap.audit.lines import added_lines, lines_of
from specgap.languages.scripting import Script, words
from specgap.obligations.witnesses.hunt import Hunt
from specgap.obligations.witnesses.variants.aim import Aim
from specgap.obligations.witnesses.variants.borrowing import Around, Seed, borrowed
from specgap.obligations.witnesses.variants.building import built
from specgap.obligations.witnesses.variants.product import Product, text_of
from specgap.obligations.witnesses.variants.watching import watching
from specgap.obligations.witnesses.variants.writing import Page
from specgap.runs.bench import edits_to
from specgap.runs.process import LimitReached
from specgap.runs.sandbox import Unconfined
from specgap.runs.scratch import Edits
from specgap.trees.tree import join, parent

MOST_PAGES, MOST_FILES_RUN = 3, 10


class Seeds:
    def __init__(self, hunt: Hunt, product: Product, aim: Aim) -> None:
        self._hunt, self._product, self._aim = hunt, product, aim
        self._paths = self._test_files()
        self.pages: dict[str, Page] = {}

    def likely(self) -> Iterator[Script]:
        """As far as reading shows."""
        seeds: list[Seed] = []
        pages = list(self._opened(self._paths))
        helping = [path for page in pages[:1] for path in page.helper_files()[:1]]
        pages = list(dict.fromkeys((*pages, *self._opened(helping))))
        for page in pages:
            own = list(borrowed(page, self._aim, page.frames, self._around(page, pages)))
            seeds += [*own, *built(page, self._aim, own)]
        return self._scripts(seeds)

    def failing(self, edits: Edits, seconds: float) -> Iterator[Script]:
        """From the tests that fail with these edits."""
        hunt, tree, paths = self._hunt, self._product.tree, self._paths[:MOST_FILES_RUN]
        failed = []
        with suppress(LimitReached):
            outcomes = hunt.bench.test_added(edits_to(tree, paths), edits, seconds=seconds).outcomes
            failed = [test for test, outcome in outcomes.items() if outcome == "failed"]
        said, names = words(failed), {hunt.language.read_id(test).word for test in failed}
        holding = (path for path in paths if names & words([text_of(tree, path)]) or path in " ".join(failed))
        seeds: list[Seed] = []
        for page in self._opened(holding):
            titles = {
                each: each.parent and each.parent.tail and each.parent.tail.name for each in page.frames
            }
            tests = [
                each
                for each, title in titles.items()
                if each.name in said or any(test.endswith(f" {title}") for test in failed)
            ]
            seeds += borrowed(page, self._aim, tests, Around())
        return self._scripts(seeds)

    def _around(self, page: Page, pages: Sequence[Page]) -> Around:
        def added(path: str) -> list[int]:
            return added_lines(*(lines_of(tree, path) for tree in (code.base, code.after)))

        code = self._hunt.code
        beside = [each for each in pages if parent(each.path) == parent(page.path)]
        texts = ((each.host.text.split("\n"), added(each.path)) for each in beside)
        news = "\n".join(line for lines, numbers in texts for at in numbers for line in lines[at - 1 : at])
        return Around(added(page.path), [each.root for each in beside], news)

    def _scripts(self, seeds: Sequence[Seed]) -> Iterator[Script]:
        for seed in sorted(seeds, key=lambda seed: (seed.cost, len(seed.script.steps))):
            yield from watching(
                self.pages[seed.script.path], self._aim, self._hunt.obligation.kind, seed, seeds
            )

    def _opened(self, paths: Iterable[str]) -> Iterator[Page]:
        def page(path: str) -> Page:
            if path not in self.pages:
                self.pages[path] = Page(self._product, path, isinstance(self._hunt.site.sandbox, Unconfined))
            return self.pages[path]

        return islice((each for each in map(page, paths) if each.frames), MOST_PAGES)

    def _test_files(self) -> list[str]:
        """The task's own first, then those that name the function or a caller, and those beside either."""
        language, own, aim, tree = self._hunt.language, self._hunt.code.tests, self._aim, self._product.tree
        near = frozenset(name for name, hops in aim.callers.items() if hops < 2 and len(name) > 2)
        naming = set(tree.search(near, language.suffixes))
        folders = {parent(path) for path in (*own, aim.path)}
        beside = (join(folder, name) for folder in folders for name in tree.listing(folder).files)
        inline = [*own, aim.path] if self._product.scripting.has_inline_tests else []
        paths = {*filter(language.is_test, (*own, *naming, *beside)), *inline}
        stem = aim.path.rpartition("/")[2].partition(".")[0].lower()

        def rank(path: str) -> tuple[float, str]:
            nearness = (parent(path) == parent(aim.path)) + (stem in path.rpartition("/")[2].lower())
            return -2 * (path in own) - 1.5 * (path in naming) - nearness / 2, path

        held = (path for path in paths if language.is_source(path) and tree.has(path))
        return sorted((path for path in held if not path.endswith("conftest.py")), key=rank)
