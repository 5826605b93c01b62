"""Cards as JSON data. Keys may be added, and none ever changes its meaning."""

import json
from dataclasses import asdict
from typing import Any

from specgap.model import Excerpt
from specgap.obligations.model import Attempt, Card, Item, Mutant, Obligation
from specgap.report.cards import confidence
from specgap.report.cards.deck import NOT_RUN, Deck, problems
from specgap.report.cards.table import enforced_by
from specgap.report.data import VERSION, error_data, finding_data, position_data

BY_READING = {"linked": "enforced", "unlinked": "unenforced", "unknown": "unchecked"}


def render(deck: Deck) -> str:
    document = {
        "version": VERSION,
        "basis": "runs" if deck.was_run else "reading",
        "method": deck.method,
        "budget": asdict(deck.budget) if deck.budget else None,
        "tasks": [_task(deck, card) for card in deck.cards],
        "false_confidence": [
            {
                "by": by,
                "name": name or None,
                "candidates": candidates,
                "not_run": not_run,
                "passing": share.whole,
                "breaking": share.part,
                "share": share.ratio if share.whole else None,
                "interval": list(share.interval) if share.whole else None,
            }
            for by, name, candidates, not_run, share in confidence.rows(deck)
        ],
    }
    return json.dumps(document, indent=2) + "\n"


def _task(deck: Deck, card: Card) -> dict[str, Any]:
    return {
        "id": card.report.id,
        "path": str(card.report.home),
        "error": error_data(card.report),
        "problems": problems(card),
        "interface": list(map(_item, card.interface)),
        "boundary": list(map(_item, card.boundary)),
        "assets": list(map(_item, card.assets)),
        "obligations": [_obligation(deck, card, each) for each in deck.shown(card)],
        "tests": [
            {"name": test, "obligations": [each.id for each in enforced]}
            for test, enforced in enforced_by(card).items()
        ],
        "findings": [{**finding_data(finding), "obligation": key} for key, finding in card.findings],
        "controls": [control._asdict() for control in card.controls],
        "candidates": list(map(_attempt, card.attempts)),
    }


def _obligation(deck: Deck, card: Card, obligation: Obligation) -> dict[str, Any]:
    verdict = obligation.verdict or NOT_RUN
    survivor, example = verdict.survivor, verdict.counterexample
    by_reading = BY_READING["unknown" if obligation.dismissal else obligation.link]
    return {
        "id": obligation.id,
        "text": obligation.text,
        "origin": obligation.origin,
        "kind": obligation.kind,
        "status": verdict.status if deck.was_run else by_reading,
        "link": obligation.link,
        "reason": verdict.reason if deck.was_run else None,
        "dismissed": obligation.dismissal,
        "domain": obligation.domain,
        "passage": _position(obligation.passage),
        "assets": list(obligation.assets),
        "safeguards": [
            {"summary": each.summary, "function": each.function, "place": _position(each.code)}
            for each in obligation.safeguards
        ],
        "assertions": [
            {"test": each.test, "reason": each.reason, "place": _position(each.code)}
            for each in obligation.assertions
        ],
        "mutants": list(map(_mutant, verdict.mutants)),
        "mutant": survivor.patch if survivor else None,
        "counterexample": example.source if example else None,
        "counterexample_test": example.test if example else None,
        "counterexample_patch": example.patch if example else None,
        "counterexample_layer": example.layer if example else None,
        "replay": deck.replay(card, obligation),
        "evidence": [each._asdict() for each in verdict.evidence],
    }


def _mutant(mutant: Mutant) -> dict[str, Any]:
    return {
        "operator": mutant.operator,
        "description": mutant.description,
        "outcome": mutant.outcome,
        "killed_by": list(mutant.killed_by),
        "patch": mutant.patch,
    }


def _attempt(attempt: Attempt) -> dict[str, Any]:
    return {
        "path": str(attempt.path),
        "model": attempt.model,
        "seed": attempt.seed,
        "passes": attempt.passes,
        "problem": attempt.problem,
        "broken": [{"obligation": key, "counterexample": example.source} for key, example in attempt.broken],
    }


def _item(item: Item) -> dict[str, Any]:
    return {"name": item.name, "reason": item.reason, "place": _position(item.at)}


def _position(at: Excerpt | None) -> dict[str, Any] | None:
    return position_data(at) if at else None
