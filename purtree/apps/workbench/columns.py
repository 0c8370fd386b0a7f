"""One column among the training rows of a node: its distribution, and the rate or mean along it."""

import math
from typing import Any

import numpy as np

from purtree.apps.steer.edits import rows_at
from purtree.apps.workbench.state import State
from purtree.base.phrases import amount, percent, shown, whole
from purtree.base.values import DAY, Floats, Ints
from purtree.core.data.readings import has_decimal_comma
from purtree.core.data.schema import Feature
from purtree.core.tree.nodes import Split
from purtree.core.tree.splits import Cuts, Groups, Test
from purtree.core.tree.subset import Subset
from purtree.formats.tables.typed import with_one_reading

_BARS = 24
_LISTED = 200  # Categories. Rarer ones stay on the branch that they have.


def own_test(state: State) -> Test | None:
    """The chosen node's test, if it is of the chosen column."""
    node = state.site.node
    return node.test if isinstance(node, Split) and node.feature == state.column else None


def _shown_test(state: State) -> Test | None:
    best = (own.allowed or own for own in state.found or () if own.feature == state.column)
    return own_test(state) or next((own.split for own in best), None)


def branches_by_code(state: State) -> dict[int, int]:
    """Each category's branch: in the node's own split, or else in the column's best."""
    test = _shown_test(state)
    categories = state.rows.train.schema.feature(state.column).categories
    if not isinstance(test, Groups):
        return dict.fromkeys(range(len(categories)), 0)
    return {n: test.branches.get(own, test.missing or 0) for n, own in enumerate(categories)}


def _upper_ends(known: Floats, feature: Feature) -> Floats:
    """Where the bars end: at round, even steps. The outer bars also take the extremes."""
    distinct = np.unique(known)
    if len(distinct) <= _BARS:
        return distinct
    low, high = np.quantile(known, [0.01, 0.99], method="nearest")
    if low == high:
        low, high = distinct[0], distinct[-1]
    unit = DAY if feature.is_temporal and high - low > _BARS * DAY else 1
    least = (high - low) / _BARS / unit
    power = math.floor(math.log10(least))
    step = unit * next(n * 10.0**power for n in (1, 2, 5, 10) if n * 10.0**power >= least)
    ends = np.arange(math.ceil(low / step), math.ceil(high / step)) * step
    return np.append(np.round(ends, max(-power, 0)), distinct[-1])


def _typed(number: float, feature: Feature) -> str:
    """A threshold as text that reads back as itself."""
    text = feature.spell(number)
    return with_one_reading(text) if has_decimal_comma(feature.notation) else text


def _bars(state: State, rows: Subset, places: Ints, count: int) -> list[dict[str, Any]]:
    """The weight in each of some places, and its rate or mean."""
    classes = state.tree.classes
    y = rows.data.y[rows.rows]
    outcomes = y == classes.index(state.event) if classes else y
    weights = np.bincount(places, rows.weights, count).tolist()
    sums = np.bincount(places, rows.weights * outcomes, count).tolist()

    def bar(weight: float, total: float) -> dict[str, Any]:
        if not weight:
            return {"rows": 0, "count": "0", "value": None, "text": "-"}
        text = percent(total / weight) if classes else amount(total / weight, 4)
        return {"rows": weight, "count": whole(weight), "value": total / weight, "text": text}

    return list(map(bar, weights, sums))


def distribution(state: State) -> dict[str, Any]:
    """The bars of numbers are in their order, and unordered categories in that of their rates."""
    tree, train = state.tree, state.rows.train
    rows = rows_at(tree, state.site.path, Subset.of(train, tree.class_weight))
    feature, values = train.encoded(state.column)
    values = values[rows.rows]
    is_absent = np.isnan(values)
    if feature.is_discrete:
        ends = np.arange(len(feature.categories), dtype=float)
    else:
        ends = _upper_ends(values[~is_absent], feature)
    places = np.where(is_absent, len(ends), np.searchsorted(ends, values))
    *bars, absent = _bars(state, rows, places, len(ends) + 1)
    view = {"missing": absent, "isOwn": own_test(state) is not None}
    if feature.is_discrete:
        branches = branches_by_code(state)
        commonest = sorted(branches, key=lambda code: -bars[code]["rows"])[:_LISTED]
        codes = sorted(code for code in commonest if bars[code]["rows"])
        if feature.kind == "categorical":
            codes.sort(key=lambda code: bars[code]["value"])
        named = [
            bars[code] | {"label": shown(feature.decode(code)), "code": code, "to": branches[code]}
            for code in codes
        ]
        return view | {"categories": named}
    test = _shown_test(state)
    cuts = test.cuts if isinstance(test, Cuts) else ()
    labelled = [
        bar | {"label": _typed(end, feature)} for bar, end in zip(bars, ends.tolist(), strict=True)
    ]
    return view | {
        "bars": labelled,
        "threshold": _typed(cuts[0], feature) if cuts else "",
        "marks": [float(np.interp(cut, ends, np.arange(len(ends)))) + 1 for cut in cuts],
    }
