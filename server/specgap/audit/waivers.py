"""Which gap a waiver covers, and which waivers cover none."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from specgap.model import Finding, Report, Symbol, Waiver
from specgap.rules import HIDDEN_NAME, MISNAMED, STALE_WAIVER

PLACEHOLDER = "TODO"


def names_of(symbol: Symbol) -> tuple[str, str]:
    """What a user may call a need: `Reset` or `Pool.Reset`, `clock/spans` or `clock.spans`."""
    return symbol.name, symbol.home if symbol.kind == "module" else f"{symbol.owner}.{symbol.name}"


def covers(waiver: Waiver, task: str, symbol: Symbol, rule: str) -> bool:
    return (
        waiver.name in names_of(symbol)
        and waiver.task in (None, task)
        and waiver.rule in (None, rule, MISNAMED.name if rule == HIDDEN_NAME.name else None)
        and waiver.module in (None, symbol.module, symbol.home)
        and waiver.owner in (None, symbol.owner or "", f"{symbol.scope}.{symbol.owner}")
    )


def with_stale_waivers(reports: Sequence[Report], roots: Collection[Path]) -> list[Report]:
    """The reports, with a finding on the first heir of each waiver that no task uses.

    `roots` are the paths that were searched for tasks: one elsewhere may still need a shared waiver.
    """
    heirs: dict[Waiver, list[int]] = defaultdict(list)
    for number, report in enumerate(reports):
        for waiver in report.waivers:
            heirs[waiver].append(number)
    unsure = {folder for report in reports if report.errors for folder in (report.home, *report.home.parents)}
    result = list(reports)
    for waiver, numbers in heirs.items():
        folder = waiver.place.file.parent
        named = [number for number in numbers if reports[number].id == waiver.task]
        users = [reports[number] for number in named or numbers]
        is_all_seen = bool(named) or (
            any(folder.is_relative_to(root) for root in roots) and folder not in unsure
        )
        is_unused = all(user.is_complete and waiver not in user.used_waivers for user in users)
        first = (named or numbers)[0]
        level = reports[first].stale_waiver_level
        if is_all_seen and is_unused and level != "off":
            finding = Finding(
                STALE_WAIVER.name, level, f"The waiver of `{waiver.name}` matches no gap", waiver.place
            )
            result[first] = replace(result[first], findings=(*result[first].findings, finding))
    return result
