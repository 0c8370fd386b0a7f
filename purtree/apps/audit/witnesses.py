"""A small table of rows on which a faulty copy of a model gives itself away."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from purtree.apps.audit.answers import with_source_cells
from purtree.apps.audit.precision import Decimals, scales_of
from purtree.apps.audit.probing import DisjointProber, Need, OrderedProber
from purtree.base.errors import ModelError, warn
from purtree.base.values import Answer
from purtree.core.data.schema import Feature
from purtree.core.data.unknown import unseen_value
from purtree.core.expected.solve import RuleSource
from purtree.core.rules.model import to_rules
from purtree.core.tree.algebra import Region
from purtree.core.tree.conditions import Condition
from purtree.core.tree.regions import common, value_in

MAX_CELLS = 25_000_000
_RECENT = 2  # The rows that a further need is tried on before it gets one of its own.


def _shared_rows(needs: Iterable[Need], features: Mapping[str, Feature], most: int) -> list[Region]:
    """Few regions, such that each need holds all of one."""
    rows: dict[int, list[Region]] = defaultdict(list)
    count = 0
    for rank, need in needs:
        own = rows[rank]
        for place in reversed(range(max(len(own) - _RECENT, 0), len(own))):
            if (both := common(need, own[place], features)) is not None:
                own[place] = both
                break
        else:
            own.append(need)
            if (count := count + 1) > most:
                raise ModelError(f"The test rows would pass the limit of {MAX_CELLS:,} cells.")
    return [region for rank in sorted(rows) for region in rows[rank]]


def witnesses(model: RuleSource, *, decimals: Decimals = None) -> list[dict[str, Answer]]:
    """Test rows: for every rule, both sides of every bound, and missing and unseen values.

    The two sides of a bound are neighbouring floats, or whole numbers in a column that had only
    those in training. For a system that keeps fewer `decimals`, give their number for all other
    columns, or a dict by column, in which None stands for floats. None in a row is a missing value.
    The last rows hold any stored codes, such as -999 for missing, that a copy must not ignore.

    >>> import purtree as pt
    >>> tree = pt.cart(pt.dataset({"age": [20, 30], "adult": [0, 1]}, "adult"))
    >>> [row["age"] for row in pt.witnesses(tree)]
    [25.0, None, 26.0]
    """
    rules = to_rules(model)
    features = {feature.name: feature for feature in rules.schema.features}
    scales = scales_of(rules, decimals)
    search = (DisjointProber if rules.match == "one" else OrderedProber)(rules, scales)
    unseen = {name: unseen_value(f) for name, f in rules.tested.items() if f.is_discrete}

    @cache
    def value(name: str, condition: Condition | None) -> Answer:
        if name not in scales:
            return value_in(condition, features[name])
        return features[name].decode(scales[name].ordinary(condition))

    usual, rows = {name: value(name, None) for name in features}, {}
    for region in _shared_rows(search.needs(), features, MAX_CELLS // max(len(features), 50)):
        row = usual | {name: value(name, condition) for name, condition in region.items()}
        strange = row | {name: other for name, other in unseen.items() if row[name] is None}
        for each in (row, strange):
            rows[tuple(each.values())] = each
    if search.gave_up:
        warn("These rules overlap too much to try every condition, so some faults could escape.")
    return with_source_cells(rules, list(rows.values()))
