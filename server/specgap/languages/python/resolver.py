"""Answers, for one tree, whether each reference has something to refer to."""

from dataclasses import dataclass, field, replace

from specgap.languages.protocol import Found, Missing
from specgap.languages.python import standard, symbols
from specgap.languages.python.facts import Attribute, Name, Reference, is_class_name, is_dunder
from specgap.languages.python.inference import Inference
from specgap.languages.python.keywords import Search
from specgap.languages.python.rivals import Rivals
from specgap.languages.python.sources import Sources
from specgap.languages.python.symbols import Symbols
from specgap.languages.python.values import (
    UNKNOWN,
    Absent,
    Caught,
    Container,
    Declaration,
    Doubt,
    File,
    Module,
    Object,
    Routine,
    Site,
    Standard,
    Super,
    Supplied,
    Unknown,
    Value,
)
from specgap.model import CONFIDENCES, Confidence, Kind, Symbol
from specgap.trees.tree import join

MODULE_ATTRIBUTES = frozenset(
    f"__{name}__"
    for name in ("name", "file", "doc", "path", "dict", "spec", "package", "loader", "class", "builtins")
)

Outcome = Found | Missing | Doubt


@dataclass(frozen=True, slots=True, kw_only=True)
class Sighting(Found):
    """What a reference found, kept so that another tree can be searched for the same.

    It is a name in a `module`, or one of a class or callable that `declares` it, reached from the one that
    the test `holds`. With none of these, the name was only seen somewhere in the tree.
    """

    resolver: "Resolver" = field(compare=False, repr=False)
    file: File = field(compare=False, repr=False)
    reference: Reference = field(compare=False, repr=False)
    module: Module | None = field(default=None, compare=False, repr=False)
    declares: Site | None = field(default=None, compare=False, repr=False)
    holds: Site | None = field(default=None, compare=False, repr=False)


class Resolver:
    def __init__(self, sources: Sources, is_solved: bool) -> None:
        self.sources = sources
        self._is_solved = is_solved
        self.inference = Inference(sources)
        self.symbols = Symbols(self.inference)
        self.rivals = Rivals(self.inference)
        self._by_name: dict[tuple[File, str], list[Reference]] = {}
        self._used_as_module: dict[tuple[File, str], bool] = {}

    def resolve(self, file: File, reference: Reference) -> Outcome:
        outcome = self._look_up(file, reference)
        is_of_object = isinstance(outcome, Missing) and outcome.symbol.owner is not None
        return Doubt() if is_of_object and self.rivals.is_on_double(file, reference) else outcome

    def _look_up(self, file: File, reference: Reference) -> Outcome:
        if reference.role == "starred":
            return self._starred(file, reference)
        values = self.inference.evaluate(file, reference.of) or UNKNOWN
        if any(isinstance(value, Absent) and self._is_faked(file, value) for value in values):
            return Doubt(foreign=True)
        if reference.role == "module":
            return self._module(file, reference, values[0])
        if reference.role != "keyword":
            outcomes = [self._member(file, reference, value) for value in values]
            return self._missing_from_some(file, reference, outcomes) or _combined(outcomes)
        outcome = _combined([self._keyword(file, reference, value) for value in values])
        return self._of_missing_method(file, reference) or outcome if isinstance(outcome, Doubt) else outcome

    def _is_faked(self, file: File, absent: Absent) -> bool:
        parts = absent.home.split(".")
        return any(self.rivals.fakes_module(file, ".".join(parts[: i + 1])) for i in range(len(parts)))

    def named(self, file: File, name: str) -> list[Reference]:
        if (file, name) not in self._by_name:
            self._by_name[file, name] = self.sources.uses(file.path).named(name)
        return self._by_name[file, name]

    def product_class(self, site: Site) -> Site | None:
        """The class itself or, for one that the tests define, its nearest ancestor that they do not."""
        classes = self.inference.classes.lineage(site).classes
        return next((cls for cls in classes if not self.sources.is_test_side(cls.file.path)), None)

    def _missing_from_some(self, file: File, reference: Reference, outcomes: list[Outcome]) -> Missing | None:
        """Where a value is only partly known, a name that the project has nowhere is still missing."""
        name = reference.name
        missing = [outcome for outcome in outcomes if isinstance(outcome, Missing)]
        # Tests touch the private names of their own project, and seldom those of a dependency.
        unsure = outcomes.count(Doubt()) + name.startswith("_") * outcomes.count(Doubt(foreign=True))
        if not missing or not unsure or len(missing) + unsure < len(outcomes):
            return None
        if name in standard.vocabulary() or self.sources.holds(name) or self.rivals.in_tests(file, name):
            return None
        return Missing(missing[0].symbol, _weakest(missing[0].confidence, "likely"))

    def _starred(self, file: File, reference: Reference) -> Outcome:
        """A bare name that the file does not bind belongs to one of the modules that it imports all of."""
        names = self.inference.names
        found = names.in_scope(file, reference.of) if isinstance(reference.of, Name) else Doubt()
        if isinstance(found, Declaration) and found.site.file == file:
            return Found()
        if file.outline.error and not isinstance(found, Declaration):
            return Doubt(file.path)
        return self._through_stars(file, reference, file, found)

    def _through_stars(
        self, file: File, reference: Reference, importer: File, found: Declaration | Doubt | None
    ) -> Outcome:
        """Looks in the modules that a test-side file imports all of, past any that are test-side too."""
        files, modules = [importer], []
        for current in files:
            for module in (self.inference.modules.imported(current, star) for star in current.outline.stars):
                relay = self._relay(module, reference.name)
                if relay is None:
                    modules.append(module)
                elif relay not in files:
                    files.append(relay)
        outcomes = [self._member(file, reference, module) for module in dict.fromkeys(modules)]
        if isinstance(found, Declaration):
            return next((outcome for outcome in outcomes if isinstance(outcome, Sighting)), Found())
        is_dynamic = any(each.outline.dynamic for each in files)
        if len(outcomes) == 1 and isinstance(outcomes[0], Missing) and not is_dynamic:
            return replace(outcomes[0], confidence=_weakest(outcomes[0].confidence, "likely"))
        return Doubt(found.damaged if found else None)

    def _relay(self, module: Value, name: str) -> File | None:
        """The file of a test-side module that can have a name only by a star import."""
        if not isinstance(module, Module) or (file := module.file) is None or not file.outline.stars:
            return None
        is_own = name in Site(file).facts.names or self.inference.modules.submodule(module, name)
        return file if not is_own and self.sources.is_test_side(file.path) else None

    def _module(self, file: File, reference: Reference, value: Value) -> Outcome:
        match value:
            case Module():
                return Sighting(
                    symbols.of_module(value), resolver=self, file=file, reference=reference, module=value
                )
            case Absent():
                return Missing(symbols.of_module(value), value.confidence)
        return Found() if isinstance(value, Standard) else Doubt(foreign=True)

    def _member(self, file: File, reference: Reference, value: Value) -> Outcome:
        if isinstance(value, Module):
            return self._global(file, reference, value)
        if isinstance(value, Absent):
            return self._of_absent(file, reference, value)
        if is_dunder(reference.name) or isinstance(value, Standard | Container | Caught):
            return Found()
        if isinstance(value, Object | Super):
            return self._class_member(file, reference, value)
        return Doubt(foreign=isinstance(value, Unknown) and value.foreign)

    def _global(self, file: File, reference: Reference, module: Module) -> Outcome:
        name, modules = reference.name, self.inference.modules
        found = self.inference.names.in_module(module, name)
        if relay := self._relay(module, name):
            return self._through_stars(file, reference, relay, found)
        if isinstance(found, Declaration):
            # Describing a name means parsing the file that it comes from, and only the solution's is shown.
            bare = Symbol(name, "name", module.path, module.home)
            symbol = self.symbols.of_global(module, found) if self._is_solved else bare
            return Sighting(symbol, resolver=self, file=file, reference=reference, module=module)
        if submodule := modules.submodule(module, name):
            return self._module(file, reference, submodule)
        if name in MODULE_ATTRIBUTES:
            return Found()
        if found:
            return Doubt(found.damaged)
        if reference.role == "store" or self.rivals.set_from_outside(file, name):
            return Doubt()
        if module.folders and modules.is_built(module, name):
            return Doubt(foreign=True)
        if module.file is None:
            absent = modules.absent(module, name, test_side=True)
            return self._module(file, reference, absent)
        as_module = Absent(join(module.path.removeprefix("."), name), f"{module.home}.{name}", "certain")
        if module.folders and self._is_used_as_module(file, name, as_module.path):
            return Missing(symbols.of_module(as_module))
        return Missing(Symbol(name, self._shown_kind(file, reference), module.path, module.home))

    def _is_used_as_module(self, file: File, name: str, path: str) -> bool:
        """Whether the file imports from a missing name, or has it in the middle of a mock's target."""
        if (file, path) not in self._used_as_module:
            imports = (imported for imported in file.outline.imports if name in imported.module)
            modules = (self.inference.modules.imported(file, imported) for imported in imports)
            self._used_as_module[file, path] = any(
                isinstance(module, Absent) and f"{module.path}/".startswith(f"{path}/") for module in modules
            ) or (name.islower() and any(reference.dotted for reference in self.named(file, name)))
        return self._used_as_module[file, path]

    def _class_member(self, file: File, reference: Reference, holder: Object | Super) -> Outcome:
        name, lineage = reference.name, self.inference.lineage(holder)
        receiver = Object(holder.receiver.site, instance=True) if isinstance(holder, Super) else holder
        if reference.role in ("store", "override"):
            ancestors = (cls for cls in lineage.classes if not self.sources.is_test_side(cls.file.path))
            lineage = replace(lineage, classes=tuple(ancestors))
        found, held = lineage.member(name), self.product_class(receiver.site)
        if isinstance(found, Supplied):
            return Found()
        if isinstance(found, Declaration):
            if held is None or self.sources.is_test_side(found.site.file.path):
                return Found()
            return Sighting(
                self.symbols.of_member(found.site, found),
                self.symbols.of_member(held, found) if held != found.site else None,
                resolver=self,
                file=file,
                reference=reference,
                declares=found.site,
                holds=held,
            )
        if not found and held == receiver.site and self._is_new_setting(file, held, reference):
            return Missing(self.symbols.lacking(name, "field", held), "likely")
        if found or held is None or reference.role in ("store", "override"):
            return found or Doubt()
        if (lineage.decorated and self.sources.holds(name)) or self.rivals.may_supply(file, receiver, name):
            return Doubt()
        kind: Kind = "method" if reference.role == "call" else "name"
        sure = receiver.exact and not lineage.decorated
        return Missing(self.symbols.lacking(name, kind, held), "certain" if sure else "likely")

    def _is_new_setting(self, file: File, cls: Site, reference: Reference) -> bool:
        """An attribute that a test sets and never reads is there for the solution to read."""
        return reference.role == "store" and self.rivals.is_only_set(file, cls, reference.name)

    def _of_absent(self, file: File, reference: Reference, absent: Absent) -> Outcome:
        """A new class may inherit, so only a member that nothing else could supply is sure to be its own."""
        name = reference.name
        if reference.role == "store" or (is_dunder(name) and (absent.name or name in MODULE_ATTRIBUTES)):
            return Doubt()
        if absent.name is None:
            path = f"{absent.path}/{name}"
            if self._is_used_as_module(file, name, path):
                return Missing(
                    symbols.of_module(Absent(path, f"{absent.home}.{name}", "likely")), absent.confidence
                )
            symbol = Symbol(name, self._shown_kind(file, reference), absent.path, absent.home)
            return Missing(symbol, absent.confidence)
        inner = Absent(f"{absent.path}/{absent.name}", f"{absent.home}.{absent.name}", absent.confidence)
        in_package = absent.name.islower() and self.sources.is_package(absent.path)
        if in_package and self._is_used_as_module(file, absent.name, inner.path):
            return self._of_absent(file, reference, inner)
        is_class = is_class_name(absent.name) and not absent.name.isupper()
        inheritable = standard.inheritable(absent.name) if is_class else standard.vocabulary()
        if name in inheritable or self.sources.holds(name) or self.rivals.in_tests(file, name):
            return Doubt()
        if in_package:
            return self._of_absent(file, reference, inner)
        kind: Kind = "method" if reference.role == "call" else "name"
        confidence = _weakest(absent.confidence, "likely" if is_class else "possible")
        return Missing(Symbol(name, kind, absent.path, absent.home, absent.name), confidence)

    def _keyword(self, file: File, reference: Reference, callee: Value) -> Outcome:
        name = reference.name
        match callee:
            case Absent(name=str(owner), instance=False):
                if self.rivals.kin_may_take(callee.path, owner, name):
                    return Doubt()
                symbol = Symbol(name, "parameter", callee.path, callee.home, owner)
                return Missing(symbol, _weakest(callee.confidence, "likely"))
            case Standard() | Module():
                return Found() if isinstance(callee, Standard) else Doubt(foreign=True)
            case Object() | Routine():
                return self._searched_keyword(file, reference, callee)
        return Doubt(foreign=isinstance(callee, Unknown) and callee.foreign)

    def _searched_keyword(self, file: File, reference: Reference, callee: Object | Routine) -> Outcome:
        name, is_test_side = reference.name, self.sources.is_test_side
        search = Search(self.inference, name).call(callee)
        held = self.product_class(callee.site) if isinstance(callee, Object) else callee.site
        if held is None or is_test_side(held.file.path):
            held = next((site for site in search.visited if not is_test_side(site.file.path)), None)
        if search.takers:
            taker = search.takers[0]
            if held is None or is_test_side(taker.file.path):
                return Found()
            symbol, through = self.symbols.of_parameter(name, taker), self.symbols.of_parameter(name, held)
            if taker.is_class and any(other.role == "read" for other in self.named(file, name)):
                symbol = replace(symbol, kind="field")
            return Sighting(
                symbol,
                through if through.key != symbol.key else None,
                resolver=self,
                file=file,
                reference=reference,
                declares=taker,
                holds=held,
            )
        if search.open or search.damaged or held is None or (search.wrapped and self.sources.holds(name)):
            return Doubt(search.damaged)
        receiver = callee if isinstance(callee, Object) else callee.receiver
        if receiver and self.rivals.override_may_take(file, receiver, callee, name):
            return Doubt()
        sure = not search.wrapped and (receiver is None or receiver.exact)
        return Missing(self.symbols.lacking(name, "parameter", held), "certain" if sure else "likely")

    def _of_missing_method(self, file: File, reference: Reference) -> Missing | None:
        if not isinstance(method := reference.of, Attribute):
            return None
        call = Reference(method.name, reference.span, "call", method.of, reference.units, reference.eager)
        outcome = self.resolve(file, call)
        if not isinstance(outcome, Missing):
            return None
        lacking = outcome.symbol
        symbol = replace(
            lacking, name=reference.name, kind="parameter", owner=lacking.name, scope=lacking.owner
        )
        if self.rivals.kin_may_take(lacking.module, lacking.name, reference.name):
            return None
        # A new class method may pass its keywords on to the constructor.
        holders = self.inference.evaluate(file, method.of)
        classes = (value for value in holders if isinstance(value, Object) and not value.instance)
        if any(Search(self.inference, reference.name).call(cls).takers for cls in classes):
            return None
        return Missing(symbol, _weakest(outcome.confidence, "likely"))

    def _shown_kind(self, file: File, reference: Reference) -> Kind:
        """A capitalised name that is called may be a class or a function."""
        is_called = reference.role == "call" or self.sources.uses(file.path).calls(reference.name)
        return "function" if is_called and not is_class_name(reference.name) else "name"


def _weakest(*confidences: Confidence) -> Confidence:
    return max(confidences, key=CONFIDENCES.index)


def _combined(outcomes: list[Outcome]) -> Outcome:
    """A name is missing from a value that may be several things only if it is missing from them all."""
    if sighting := next((outcome for outcome in outcomes if isinstance(outcome, Sighting)), None):
        return sighting
    missing = [outcome for outcome in outcomes if isinstance(outcome, Missing)]
    if len(missing) == len(outcomes):
        return Missing(missing[0].symbol, _weakest(*(outcome.confidence for outcome in missing)))
    if all(isinstance(outcome, Found) for outcome in outcomes):
        return Found()
    doubts = [outcome for outcome in outcomes if isinstance(outcome, Doubt)]
    damaged = next((doubt.damaged for doubt in doubts if doubt.damaged), None)
    return Doubt(damaged, foreign=len(doubts) == len(outcomes) and all(doubt.foreign for doubt in doubts))
