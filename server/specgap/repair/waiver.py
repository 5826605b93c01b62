"""Recording a waiver in `specgap.toml`."""

from collections.abc import Sequence

import tomlkit
from tomlkit.items import Array

from specgap.audit.interface import subject_of
from specgap.model import Need, Report, SpecgapError
from specgap.positions import line_end
from specgap.repair.edit import Edit
from specgap.tasks.manifest import VERSION


def waive(report: Report, needs: Sequence[Need], reason: str, manifest_text: str) -> Edit:
    """Waivers as narrow as the needs, added to the manifest's present text, which is "" if there is none."""
    if not reason.strip():
        raise SpecgapError("a waiver needs a reason")
    tables = [_table(report, need, reason.strip()) for need in needs]
    tables = [table for number, table in enumerate(tables) if table not in tables[:number]]
    document = tomlkit.parse(manifest_text)
    if isinstance(inline := document.get("waiver"), Array):
        # `waiver = [{ … }]` cannot be continued by `[[waiver]]`.
        for table in tables:
            item = tomlkit.inline_table()
            item.update(table)
            inline.append(item)
        return Edit(report.manifest, manifest_text, document.as_string())
    newline = line_end(manifest_text)
    kept = manifest_text if manifest_text.strip() else f"version = {VERSION}"
    gap = "" if kept.endswith(newline * 2) else newline if kept.endswith(newline) else newline * 2
    return Edit(
        report.manifest, manifest_text, kept + gap + tomlkit.dumps({"waiver": tables}).replace("\n", newline)
    )


def _table(report: Report, need: Need, reason: str) -> dict[str, str]:
    symbol = need.symbol
    table = {"name": symbol.name}
    if symbol.kind != "module":
        # An empty owner keeps the waiver from a member of the same name.
        table |= {"owner": subject_of(symbol).owner, "module": symbol.module}
    if report.manifest.parent != report.home:
        table["task"] = report.id
    return table | {"reason": reason}
