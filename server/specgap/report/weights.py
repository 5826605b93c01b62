"""Weighed tests and ranked candidates, as JSON data and for a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from math import isnan
from statistics import fmean
from typing import Any

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from specgap.report.control import printable
from specgap.report.data import VERSION
from specgap.report.messages import count
from specgap.scores.accuracy import assumption, deltas, pass_at
from specgap.scores.weighing import Weighing

Data = dict[str, Any]

NAMES = {
    "auto": "auto",
    "aces-c": "ACES-C",
    "aces-o": "ACES-O",
    "majority": "majority vote",
    "codet": "CodeT",
}


def task_data(weighing: Weighing, ks: Sequence[int], problems: Mapping[str, str]) -> Data:
    matrix, labels = weighing.matrix, weighing.matrix.labels
    delta = None if labels is None else deltas(matrix, labels)
    unknown = ~matrix.known
    ordered = np.sort(weighing.scores[weighing.ranked])
    ranks = len(ordered) + 1 - np.searchsorted(ordered, weighing.scores, "right")
    data: Data = {
        "id": matrix.id,
        "method": weighing.method,
        "fallback": "majority" if weighing.fell_back else None,
        "missing": int(unknown.sum()) + matrix.assumed,
        "tests": _records(
            matrix.tests,
            weight=weighing.weights,
            loo_auc=weighing.loo_auc,
            passed=matrix.passed.sum(axis=0),
            missing=unknown.sum(axis=0),
            valid=matrix.valid,
            delta=delta,
        ),
        "candidates": _records(
            matrix.candidates,
            score=weighing.scores,
            rank=np.ma.array(ranks, mask=~weighing.ranked),
            passed=matrix.passed.sum(axis=1),
            missing=unknown.sum(axis=1),
            label=labels,
            problem=np.array(list(map(problems.get, matrix.candidates)), object) if problems else None,
        ),
    }
    if labels is not None and delta is not None:
        scores = np.where(weighing.ranked, weighing.scores, -1.0)
        fourth = assumption(delta[~np.isnan(weighing.loo_auc)])
        data["pass_at_k"] = {str(k): float(pass_at(k, scores, labels)) for k in ks}
        data["unranked_pass_at_k"] = {str(k): float(pass_at(k, 0 * scores, labels)) for k in ks}
        data["assumption_4"] = fourth and {**fourth._asdict(), "holds": fourth.holds}
    return data


def document(tasks: Sequence[Data], missing: str) -> Data:
    labelled = [task for task in tasks if "pass_at_k" in task]
    summary = {
        "missing": sum(task["missing"] for task in tasks),
        "missing_as": missing,
        "labelled": len(labelled),
    }
    for key in ("pass_at_k", "unranked_pass_at_k") if labelled else ():
        summary[key] = {k: fmean(task[key][k] for task in labelled) for k in labelled[0][key]}
    return {"version": VERSION, "tasks": tasks, "summary": summary}


def lines(data: Data, top: int) -> Iterator[Text]:
    """`top` is how many candidates and tests to show of each task. 0 shows all."""
    for task in data["tasks"]:
        yield from _task_lines(task, top)
        yield Text()
    summary, parts = data["summary"], [f"{count(len(data['tasks']), 'task')} weighed"]
    if summary["missing"]:
        taken = "taken for failures" if summary["missing_as"] == "fail" else "left unknown"
        parts.append(f"{count(summary['missing'], 'missing result')} {taken}")
    if summary["labelled"] and len(data["tasks"]) > 1:
        parts.append(f"over {count(summary['labelled'], 'labelled task')}, {_passes(summary)}")
    yield Text("; ".join(parts), "bold")


def _task_lines(task: Data, top: int) -> Iterator[Text]:
    candidates, tests = task["candidates"], task["tests"]
    sizes = [count(len(candidates), "candidate"), count(len(tests), "test")]
    sizes += [count(task["missing"], "missing result")] * bool(task["missing"])
    yield Text.assemble((printable(task["id"]), "bold"), f": {', '.join(sizes)}, by {NAMES[task['method']]}")
    if not tests:
        yield Text("  With no tests, all candidates tie.")
    elif task["fallback"]:
        yield Text("  No test earned a weight, so this is majority vote.", "yellow")
    for candidate in (each for each in candidates if each.get("problem")):
        yield Text(printable(f"  `{candidate['id']}` has no results: {candidate['problem']}"), "yellow")
    if tests:
        best = sorted(candidates, key=lambda each: each["rank"] or len(candidates) + 1)
        rows = [_candidate_row(each, len(tests)) for each in best[: top or None]]
        yield from _table(rows, len(best), "candidate")
        yield from _test_lines(tests, len(candidates), top)
    if "pass_at_k" in task:
        yield Text(f"  {_passes(task)}")
        yield Text(f"  Assumption 4 {_assumption(task['assumption_4'])}")


def _test_lines(tests: Sequence[Data], candidates: int, top: int) -> Iterator[Text]:
    """The heaviest and the lightest, and a count of each kind that deserves a look."""
    best = sorted(tests, key=lambda test: (-test["weight"], -_auc(test)))
    shown = best[: top - top // 2] + best[len(best) - top // 2 :] if 0 < top < len(best) else best
    yield from _table([_test_row(test, candidates) for test in shown], len(best), "test", "between these")
    backwards = sum(_auc(test) < 0.5 for test in tests)
    unpassed = sum(not test["passed"] and test["missing"] < candidates for test in tests)
    if backwards:
        yield Text(f"  Ranking candidates backwards (LOO-AUC below 0.5): {count(backwards, 'test')}")
    if unpassed:
        yield Text(f"  Passed by no candidate: {count(unpassed, 'test')}")


def _auc(test: Data) -> float:
    return 0.5 if test["loo_auc"] is None else float(test["loo_auc"])


def _candidate_row(candidate: Data, tests: int) -> dict[str, str]:
    return {
        "rank": str(candidate["rank"] or "-"),
        "score": f"{candidate['score']:.4f}",
        "passed": f"{candidate['passed']}/{tests - candidate['missing']}",
        **({"label": "right" if candidate["label"] else "wrong"} if "label" in candidate else {}),
        "candidate": candidate["id"],
    }


def _test_row(test: Data, candidates: int) -> dict[str, str]:
    return {
        "weight": f"{test['weight']:.4f}",
        "LOO-AUC": "-" if test["loo_auc"] is None else f"{test['loo_auc']:.3f}",
        "passed": f"{test['passed']}/{candidates - test['missing']}",
        **({"δ": "-" if test["delta"] is None else f"{test['delta']:+.2f}"} if "delta" in test else {}),
        **({"reference": "passes" if test["valid"] else "fails"} if "valid" in test else {}),
        "test": test["id"],
    }


def _table(rows: Sequence[Mapping[str, str]], whole: int, noun: str, where: str = "below") -> Iterator[Text]:
    """Figures are aligned right, and the id comes last since it may be long."""
    heads = [head for head in rows[0] if head != noun]
    widths = {head: max(cell_len(head), *(len(row[head]) for row in rows)) for head in heads}
    for number, row in enumerate(({head: head for head in rows[0]}, *rows)):
        figures = "  ".join(row[head].rjust(widths[head]) for head in heads)
        yield Text(f"  {figures}  {' '.join(printable(row[noun]).splitlines())}", "" if number else "dim")
    if whole > len(rows):
        yield Text(f"  … {whole - len(rows)} more {where}", "dim")


def _passes(data: Data) -> str:
    chance = data["unranked_pass_at_k"]
    return ", ".join(
        f"Pass@{k} {each:.2%} (unranked {chance[k]:.2%})" for k, each in data["pass_at_k"].items()
    )


def _assumption(fourth: Data | None) -> str:
    if fourth is None:
        return "cannot be checked: it needs right and wrong candidates, and a test that varies"
    verdict = "holds" if fourth["holds"] else "does not hold"
    return f"{verdict}: mean δ is {fourth['mean_delta']:.3f}, and must exceed {fourth['threshold']:.3f}"


def _records(ids: Sequence[str], **columns: Any) -> list[Data]:
    """A column that is None is left out, and NaN is null."""
    lists = {key: column.tolist() for key, column in columns.items() if column is not None}
    return [
        {"id": name, **{key: _plain(values[number]) for key, values in lists.items()}}
        for number, name in enumerate(ids)
    ]


def _plain(value: object) -> object:
    return None if isinstance(value, float) and isnan(value) else value
