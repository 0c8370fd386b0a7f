"""One of each thing that the public functions return."""

from functools import cache

import purtree as pt
from purtree import decide, edit, evaluation, examples, metrics, prune


@cache
def with_rows():
    data, numbers, factory = examples.weather(), examples.weather_numeric(), examples.factory()
    tree, stump = pt.id3(data), pt.id3(data, max_depth=1)
    change = pt.compare(tree, stump, data, event="no")
    moved = evaluation.drift(tree, data, event="no")
    validated = evaluation.cross_validate(pt.id3, data, 3)
    care = decide.load(CARE)
    return {
        "rules": pt.to_rules(tree),
        "reason": pt.why(tree, {"Outlook": "rain", "Windy": True, "Humidity": "High"}),
        "segments": evaluation.segments(tree, event="no"),
        "drift": moved,
        "drift's segments": moved.segments,
        "comparison": change,
        "swaps": change.swaps,
        "regions": change.regions,
        "score": evaluation.score(tree, data),
        "validation": validated,
        "folds": validated.folds,
        "rule scores": evaluation.score_rules(pt.to_rules(tree), data),
        "cutoffs": evaluation.cutoffs(tree, data, payoffs={"yes": 1, "no": -2}, event="no"),
        "totals": evaluation.totals(tree, data, event="no"),
        "candidates": edit.candidates(tree, [], data, data, 2),
        "curve": evaluation.error_curve(tree, data),
        "alpha": evaluation.choose_alpha(pt.id3, data, 3),
        "pruners": evaluation.compare_pruners(data, pt.id3, 2),
        "importance": evaluation.importance(tree),
        "path": prune.cost_complexity_path(tree),
        "verdicts": prune.pessimistic().verdicts(tree),
        "diff": edit.diff(tree, stump),
        "cuts": metrics.candidate_cuts(numbers, "Humidity"),
        "strategies": decide.strategies(factory),
        "sensitivity": decide.sensitivity(factory, {"p_good": [0, 0.5, 1]}),
        "tornado": decide.tornado(factory),
        "breakpoints": decide.breakpoints(factory, "p_good"),
        "information": decide.information(care, "illness"),
        "criteria": decide.criteria(
            {"a": {"x": 1, "y": 5}, "b": {"x": 2, "y": 3}}, 0.6, [0.5, 0.5]
        ),
        "frontier": decide.frontier(care),
        "simulation": decide.simulate(care, 200),
    }


def _outcome(cost, years):
    return {"amount": {"cost": cost, "years": years}}


CARE = {
    "parameters": {"p": 0.5},
    "uncertain": {"p": "beta(5, 5)"},
    "payoffs": {"cost": -1, "years": 100},
    "tree": {
        "decision": "care",
        "branches": {
            "wait": _outcome(0, 1),
            "treat": {
                "chance": "illness",
                "branches": {
                    "mild": {"probability": "p", **_outcome(100, 4)},
                    "grave": {"probability": "1 - p", **_outcome(300, 2)},
                },
            },
        },
    },
}
