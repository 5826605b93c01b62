"""Verdicts in the user's cache, for the editor and for adding a counterexample later."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from specgap.audit.auditor import Auditor
from specgap.model import SpecgapError
from specgap.obligations.model import Card, Mutant, Obligation, Verdict
from specgap.obligations.verdicts import with_verdicts
from specgap.runs.kept import Ledger, digest
from specgap.tasks.task import Code
from specgap.trees.files import Files

VERDICTS = Ledger("verdicts", Verdict)


def keep_verdicts(auditor: Auditor, card: Card, buffers: Mapping[Path, str] | None = None) -> None:
    """A verdict for which no mutant ran is not kept, since its cause may be the machine's."""
    if code := auditor.code:
        new = {
            _key(each, code, each.is_stated): replace(
                verdict,
                mutants=tuple(map(_shown, verdict.mutants)),
                survivor=verdict.survivor and _shown(verdict.survivor),
            )
            for each in card.obligations
            if (verdict := each.verdict)
            if any(mutant.outcome in ("killed", "survived") for mutant in verdict.mutants)
        }
        VERDICTS.add(card.report, code, auditor.source.brief(Files(buffers)), new)


def with_kept_verdicts(auditor: Auditor, card: Card, buffers: Mapping[Path, str] | None = None) -> Card:
    """The card, with the verdicts that still hold. It runs nothing."""
    code, files = auditor.code, Files(buffers)
    if code is None or not card.obligations:
        return card
    kept = VERDICTS.read(card.report, lambda: (code, auditor.source.brief(files)))
    if not kept:
        return card
    live = (each for each in card.obligations if not each.dismissal)
    verdicts = {each.id: verdict for each in live if (verdict := _holding(kept, each, code))}
    return with_verdicts(card, auditor.source.brief(files), verdicts)


def _holding(kept: Mapping[str, Verdict], obligation: Obligation, code: Code) -> Verdict | None:
    """Stating an obligation gives it more mutants, so only a counterexample from before that still holds."""
    if verdict := kept.get(_key(obligation, code, obligation.is_stated)):
        return verdict
    verdict = kept.get(_key(obligation, code, is_stated=False))
    return verdict if verdict and verdict.status == "unenforced" else None


def _shown(mutant: Mutant) -> Mutant:
    return replace(mutant, edits={}, safeguard=None)


def _key(obligation: Obligation, code: Code, is_stated: bool) -> str:
    """What its mutants are made from."""
    recorded = obligation.recorded
    authors = (recorded.mutant, recorded.check) if recorded else ()
    safeguards = [(each.kind, each.code.path, each.code.span) for each in obligation.safeguards]
    files = [_contents(path, code) for path in authors if path]
    return digest((obligation.text, obligation.kind, safeguards, obligation.assets, files, is_stated))


def _contents(path: Path, code: Code) -> object:
    from specgap.runs.alternative import read_change

    try:
        change = read_change(path, code.after)
        return [(name, tree and tree.content_id(name)) for name, tree in sorted(change.items())]
    except SpecgapError as error:
        return error.cause
