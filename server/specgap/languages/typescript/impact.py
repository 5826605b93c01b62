"""Which tests reach a use, and which fail without it."""

from collections.abc import Iterable, Iterator
from functools import cache

from specgap.languages.protocol import Impact, Test
from specgap.languages.typescript import ids, modules, nodes, outline, paths, scopes
from specgap.languages.typescript.project import Project, Source
from specgap.languages.typescript.runners import Runner, runner_of
from specgap.languages.typescript.shapes import Module
from specgap.languages.typescript.sites import Site
from specgap.languages.typescript.suites import Block, suites
from specgap.languages.typescript.uses import Use, uses

_TYPES = nodes.TYPE_DECLARATIONS | {
    "type_annotation",
    "type_arguments",
    "type_parameters",
    "type_query",
    "implements_clause",
    "ambient_declaration",
    "type_identifier",
    "nested_type_identifier",
}


class Radius:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.importers = cache(self._importers)
        self._everything = cache(self._tests_loading)
        self._reached = cache(self._reach)

    def impact(self, source: Source, use: Use, is_checked: bool) -> Impact:
        site, runner = source.at(use.start, use.end), runner_of(source.root)
        starts = _starts(site, use)
        running = [start for start in starts if not _is_in_type(start)]
        users = self._union(starts)
        is_import = (
            site.up.kind in ("import_statement", "import_require_clause", "export_statement")
            or use.role == "import"
        )
        is_loaded = is_import and (bool(running) or _is_kept(site))
        if use.role == "module":
            is_fatal = is_loaded or (not is_import and bool(running) and self._reached(site)[1])
        else:
            is_fatal = (is_loaded and runner is Runner.LINKS) or (
                use.role == "spy" and self._reached(site)[1]
            )
        is_fatal |= runner is Runner.CHECKS and is_checked
        is_fatal |= use.role != "key" and any(self._reached(each)[1] and _throws(each) for each in running)
        failing = (start for start in running if not _may_throw_anything(start))
        blocked = self._everything(source) if is_fatal else self._union(failing)
        if source.is_typed and is_checked and not any(test.declared for test in blocked):
            blocked |= {ids.type_check(source.path)}
        return Impact(users, blocked)

    def _union(self, starts: Iterable[Site]) -> frozenset[Test]:
        return frozenset[Test]().union(*(self._reached(start)[0] for start in starts))

    def _reach(self, start: Site) -> tuple[frozenset[Test], bool]:
        """The tests that depend on the code at a site, and whether that code runs while a file loads."""
        tests: set[Test] = set()
        is_at_load = False
        seen, pending = {start}, [(start, True)]
        while pending:
            site, is_running = pending.pop()
            block, names, is_deferred = _setting(site)
            onward = [use for name in names for use in self._mentions(name) if use not in seen]
            if block and block.role != "suite":
                owner = block if block.role == "test" else block.outer
                tests.update(owner.tests if owner else self._everything(site.source))
                continue
            is_at_load |= is_running and not is_deferred and (site == start or _throws(site))
            if not names and not _is_in_type(site):
                tests.update(block.tests if block else self._everything(site.source))
            seen.update(onward)
            pending += [(use, is_running and is_deferred) for use in onward]
        return frozenset(tests), is_at_load

    def _mentions(self, name: Site) -> list[Site]:
        """A variable's uses, in the files that import a helper too."""
        source = name.source
        found = list(scopes.mentions(name)) if name.kind != "property_identifier" else []
        if suites(source.root).declared or not (
            name.kind == "property_identifier" or name.text in outline.exports(source.root).names
        ):
            return found
        for importer in self.importers(source):
            for site in importer.occurrences(name.text):
                found += (
                    scopes.mentions(site.up.field("alias") or site)
                    if site.up.kind == "import_specifier"
                    else [site]
                )
        return found

    def _tests_loading(self, source: Source) -> frozenset[Test]:
        """All the tests of a file or, for a helper, of the files that import it."""
        reached = [source]
        for each in reached:
            if not (suites(each.root).declared or paths.is_test(each.path)):
                reached += [importer for importer in self.importers(each) if importer not in reached]
        files = [each for each in reached if suites(each.root).declared or paths.is_test(each.path)] or [
            source
        ]
        return frozenset(test for each in files for test in suites(each.root).tests)

    def _importers(self, helper: Source) -> list[Source]:
        word = helper.module.rpartition("/")[2]
        found = self._project.tree.search(frozenset({word}), paths.SUFFIXES)
        sources = (
            self._project.source(path) for path in found if paths.is_source(path) and paths.is_test_side(path)
        )
        return [source for source in sources if source and helper in _imported_by(source, word)]


def _imported_by(source: Source, word: str) -> Iterator[Source]:
    for use in uses(source.root):
        if use.role == "module" and use.name == word:
            module = modules.imported(source.at(use.start, use.end))
            yield from [module.source] if isinstance(module, Module) else ()


def _starts(site: Site, use: Use) -> list[Site]:
    """An imported name matters where the file uses it."""
    if use.role == "module" and site.up.kind == "import_statement":
        return [mention for name in scopes.declared_by(site.up) for mention in scopes.mentions(name)]
    if use.role == "import" and site.up.kind != "export_specifier":
        return scopes.mentions(site.up.field("alias") or site)
    local = site.up.field("value") or site
    if use.role == "pattern" and local.kind in nodes.NAMES and local in scopes.bindings(local):
        return scopes.mentions(local)
    return [site.up if use.role == "member" else site]


def _is_kept(site: Site) -> bool:
    """Whether an import that nothing runs is still loaded. TypeScript drops it, unless it names nothing."""
    statement = next(each for each in site.around() if each.kind.endswith("_statement"))
    return not statement.part("type", "typeof") and not (
        site.source.is_typed and statement.part("import_clause")
    )


def _is_in_type(site: Site) -> bool:
    known, passed = site.source.known, []
    while (found := known.get((_is_in_type, site.node.id))) is None:
        passed.append((_is_in_type, site.node.id))
        found = site.kind in _TYPES or modules.is_import_type(site)
        if found or site.kind.endswith("_statement") or site == site.source.root:
            break
        site = site.up
    known.update(dict.fromkeys(passed, found))
    return bool(found)


def _throws(site: Site) -> bool:
    """Whether the code fails at once if this is `undefined`."""
    return site.fills("function", "constructor", "object") or site.up.kind in (
        "extends_clause",
        "class_heritage",
    )


def _may_throw_anything(site: Site) -> bool:
    """In `expect(() => missing()).toThrow()`, the error of the missing name will do."""
    function = next((each for each in site.around() if each.kind in nodes.FUNCTIONS), None)
    if function is None or not _throws(site) or function.up.kind != "arguments":
        return False
    subject = function.up.up
    matcher = subject.up.up
    if matcher.up.kind == "expression_statement" and matcher.up.up.parts[-1] != matcher.up:
        return False  # What follows may look at what the call did.
    is_asked = subject.called == "expect" and matcher.kind == "call_expression"
    return is_asked and matcher.called in ("toThrow", "toThrowError") and not matcher.arguments


def _setting(site: Site) -> tuple[Block | None, list[Site], bool]:
    """The block that a site is in, the names that it is declared under there, and whether it runs later."""
    blocks = suites(site.source.root).blocks
    names: list[Site] = []
    is_deferred, inner = False, site
    for each in site.around():
        if (block := blocks.get(each)) and (inner.kind == "arguments" or block.role == "test"):
            return block, names, is_deferred
        is_callback = each.up.kind in ("arguments", "parenthesized_expression")
        is_deferred |= each.kind in nodes.FIELDS or (each.kind in nodes.FUNCTIONS and not is_callback)
        if each.kind == "variable_declarator":
            names = list(scopes.names_in(each.parts[0]))
        elif each.kind in nodes.FUNCTION_DECLARATIONS | nodes.NAMED_TYPES and each.field("name"):
            names = list(scopes.declared_by(each))
        elif each.kind == "assignment_expression" and is_deferred:
            names = [name for name in [each.parts[0].field("property")] if name and name.text != "exports"]
        inner = each
    return None, names, is_deferred
