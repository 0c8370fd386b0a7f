"""Opening the files of earlier versions: trees of 1 to 3, and rule lists of 1 and 2.

Each of those only added keys to the one before, so one step brings them all up to date. First the
keys are moved to where they now stand, and then the figures are given their present meaning.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from attrs import evolve

from purtree.base.errors import ModelError
from purtree.base.values import TOLERANCE
from purtree.core.constraints.base import without_weights
from purtree.core.data.widths import are_widened
from purtree.formats.store.converting import structured
from purtree.formats.store.shapes import RuleLine, RuleListFile, TreeFile

Document: TypeAlias = dict[str, Any]


def upgraded(old: Document, kind: type[TreeFile | RuleListFile]) -> TreeFile | RuleListFile:
    try:
        is_binding = bool(old.get("sampling", {}).get("binding"))
        document = _shared_keys(old if kind is TreeFile else _rule_list_keys(old))
    except (AttributeError, KeyError, TypeError) as cause:
        raise ModelError(f"its keys are not those of its version ({cause}).") from cause
    if kind is TreeFile:
        return _tree(structured(document, TreeFile), is_binding=is_binding)
    return _rule_list(structured(document, RuleListFile))


def _without(document: Document, *keys: str) -> Document:
    return {key: value for key, value in document.items() if key not in keys}


def _feature(old: Document) -> Document:
    """Every route now trims cells. A profile shows whether numbers came from four bytes."""
    notation = _without(old.get("notation", {}), "trimmed")
    seen = [*old.get("categories", ()), *old.get("profile", {}).get("marks", ())]
    if are_widened(np.array([number for number in seen if type(number) is float])):
        notation["widened"] = True
    return _without(old, "profile") | {"notation": notation}


def _shared_keys(old: Document) -> Document:
    """A profile stood in its feature. The layout of the training file is no longer kept."""
    return _without(old, "layout") | {
        "sampling": _without(old.get("sampling", {}), "binding"),
        "features": list(map(_feature, old["features"])),
        "target": _feature(old["target"]),
        "profiles": {f["name"]: f["profile"] for f in old["features"] if "profile" in f},
    }


def _rule_list_keys(old: Document) -> Document:
    """The target was the column of any actions, and a rule's further rates its "outlook"."""

    def rule(own: Document) -> Document:
        stats = own.get("stats", {})
        moved = dict(stats) if isinstance(stats, dict) else {"counts": stats}
        if "outlook" in own:
            moved["doubted"] = own["outlook"]["doubted"]
        if "shares" in own and old.get("class_weight"):
            moved["shares"] = own.get("outlook", {}).get("expected")
        return _without(own, "stats", "outlook") | moved

    calibrated = all(own.get("outlook", {}).get("calibrated") for own in old["rules"])
    new = old | {"rules": list(map(rule, old["rules"])), "calibrated": calibrated}
    if "outcome" not in old:
        return new
    return _without(new, "outcome") | {"target": old["outcome"], "action": old["target"]}


def _observed(
    counts: tuple[float, ...] | None, class_weight: Sequence[float] | None
) -> tuple[float, ...] | None:
    """Counts included the class weights. A class of weight 0 has left none."""
    if not (counts and class_weight and len(counts) == len(class_weight)):
        return counts
    true = without_weights(np.array(counts), class_weight)
    is_whole = np.isclose(true, true.round(), rtol=TOLERANCE, atol=0)
    return tuple(np.where(is_whole, true.round(), true).tolist())


def _tree(file: TreeFile, *, is_binding: bool) -> TreeFile:
    """Only `auto`'s history made a tree calibrated, and only `binding` made shrinking use units."""
    lines = []
    tested: dict[int, frozenset[str | None]] = {0: frozenset()}
    units = {0: 1.0}
    for index, line in enumerate(file.nodes):
        above = tested.pop(index, frozenset())
        unit = units.get(index, 1.0) if line.unit == 1 and line.children else line.unit
        tested |= dict.fromkeys(line.children, above | {line.feature})
        units |= dict.fromkeys(line.children, unit)
        shrank_by_weight = bool(file.shrinkage and line.children) and not is_binding
        lines.append(
            evolve(
                line,
                counts=_observed(line.counts, file.class_weight),
                unit=1.0 if shrank_by_weight else unit,
                missing_rows={name: n for name, n in line.missing_rows.items() if name in above},
            )
        )
    calibrated = any(step.name == "auto" for step in file.history)
    return evolve(file, nodes=tuple(lines), calibrated=calibrated)


def _rule_list(file: RuleListFile) -> RuleListFile:
    def rule(line: RuleLine) -> RuleLine:
        counts = _observed(line.counts, file.class_weight)
        if counts is line.counts or not counts or not sum(counts):
            return line
        code = file.target.codes.get(line.conclusion)
        confidence = None if line.confidence is None or code is None else counts[code] / sum(counts)
        return evolve(
            line, counts=counts, support=line.support and sum(counts), confidence=confidence
        )

    return evolve(file, rules=tuple(map(rule, file.rules)))
