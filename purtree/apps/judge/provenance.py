"""What can be shown about whether a model has seen the rows that it is tested on."""

from collections import Counter
from contextlib import suppress
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from attrs import evolve

from purtree.apps.judge.basis import BEYOND_CHANCE, TELLING
from purtree.apps.judge.chance import chance_of_rise
from purtree.apps.judge.counting import open_ledger
from purtree.apps.judge.seen import was_seen
from purtree.apps.sources import in_engine
from purtree.base.checks import find_name
from purtree.base.errors import DataError, PurtreeWarning, ignoring
from purtree.base.values import Floats
from purtree.core.data.dataset import Dataset
from purtree.core.rules.ledger import training_ledger
from purtree.core.rules.model import Model
from purtree.core.tree.record import OUR_STEPS, Tree
from purtree.core.tree.subset import Subset, recount
from purtree.formats.tables.build import open_table
from purtree.formats.tables.conform import conform

Standing: TypeAlias = Literal[
    "training",  # They have the counts that the model was made with.
    "seen",  # They were used to grow, steer or prune the tree.
    "overlapping",  # More of them are in the data than chance explains.
    "alike",  # Some are in the data, whose own rows repeat as often.
    "apart",  # None is in the data, but the model may have seen more than the data.
    "held out",  # None is in the data, which is all that the model has seen.
    "unknown",
]


class Provenance(NamedTuple):
    """Of so many test `rows`, `shared` are equal to a row of the data."""

    verdict: Standing
    shared: int = 0
    rows: int = 0


def _agree(trained: Floats, counted: Floats, *, has_classes: bool, repeated: bool) -> bool:
    """Whether each rule has the rows that it had in training, or else one multiple of them."""
    if trained.shape != counted.shape:
        return False
    sizes = slice(None) if has_classes else slice(1)
    times = counted[:, sizes].sum() / (trained[:, sizes].sum() or 1)
    if repeated and times > 1 and np.count_nonzero(trained[:, sizes]) >= TELLING:
        counted = counted.copy()
        counted[:, sizes] /= times
    filled = trained[:, sizes].any(axis=1)
    is_near = np.isclose(trained, counted, rtol=1e-6, atol=1e-9 * np.abs(trained).max(axis=0))
    return bool(is_near[filled].all() and not counted[~filled, sizes].any())


def _has_counts(model: Model, rows: object, repeated: bool) -> bool:
    has_classes = bool(model.schema.classes)
    if isinstance(model, Tree) and model.fractional and isinstance(rows, Dataset):
        if rows.classes != model.classes:
            return False
        root = recount(model.root, Subset.of(rows, model.class_weight), True, follow_heaviest=False)
        trained, counted = (tree.layout.observed for tree in (model, evolve(model, root=root)))
        if _agree(trained, counted, has_classes=has_classes, repeated=repeated):
            return True
    if (own := training_ledger(model.rule_list)) is None:
        return False
    counted = open_ledger(model, rows, "provenance").stats
    return _agree(own.stats, counted, has_classes=has_classes, repeated=repeated)


def are_training_rows(model: Model, source: object, *, repeated: bool = True) -> bool:
    """Whether some rows have the model's own counts, with their weights or without.

    With `repeated`, a multiple of those counts will do.
    """
    if in_engine(source) is not None:
        return _has_counts(model, source, repeated)
    rows = conform(source, model.schema, model.tested, "The table", reader=model)
    unweighted = evolve(rows, weights=np.ones(len(rows)))
    return _has_counts(model, rows, repeated) or _has_counts(model, unweighted, repeated)


def _comparable(model: Model, *sources: object) -> list[Dataset]:
    """Tables with those of the model's columns that they all have. The rest are left missing."""
    schema = model.schema
    tables = [open_table(source, {}, [schema.target.name]) for source in sources]
    common = [name for name in schema.positions if all(find_name(name, t.names) for t in tables)]
    with ignoring(PurtreeWarning), suppress(DataError):  # Of untested columns.
        found = [conform(source, schema, common, "The table") for source in sources]
        unshared = [[name not in common] for name in schema.positions]
        return [evolve(rows, values=np.where(unshared, np.nan, rows.values)) for rows in found]
    return []


def _keys(rows: Dataset) -> list[bytes]:
    """Equal rows get equal bytes, whatever the sign of a zero or of a NaN."""
    cells = np.column_stack([*rows.values, rows.y]) + 0.0
    return [row.tobytes() for row in np.where(np.isnan(cells), np.nan, cells)]


def _overlap(data: Dataset, test: Dataset) -> Provenance:
    """New rows equal a row of the data about as often as one of its rows equals another."""
    is_tallied = data.schema.sampling.weighting == "counts"
    copies: dict[bytes, float] = {}
    keys = _keys(data)
    for key, weight in zip(keys, data.weights.tolist(), strict=True):
        if weight:
            copies[key] = copies.get(key, 0) + (weight if is_tallied else 1)
    tested = _keys(test)
    shared, size = sum(key in copies for key in tested), sum(copies.values())
    if not shared:
        return Provenance("apart", 0, len(test))
    repeated = sum(count for count in copies.values() if count > 1) / size
    is_beyond = chance_of_rise(repeated, size, shared / len(test), len(test)) < BEYOND_CHANCE
    is_beyond |= not repeated and shared > len(test) / 10  # Too few rows for the test of chance.
    is_beyond |= Counter(keys) == Counter(tested)
    return Provenance("overlapping" if is_beyond else "alike", shared, len(test))


def _has_seen_only(model: Model, data: object) -> bool:
    """A list keeps no history, and a group's rows may be on both sides without being equal."""
    if not isinstance(model, Tree) or model.schema.sampling.groups:
        return False
    for step in model.history:
        if step.name not in OUR_STEPS:  # A user's own pruner may have looked at any rows.
            return False
        settings = dict(step.settings)
        if step.name in ("refresh", "reduced_error") or settings.keys() & {
            "other_rows",
            "validation",
        }:
            return False
    return are_training_rows(model, data)


def provenance(model: Model, test: object, data: object = None) -> Provenance:
    """The model's counts can give its training rows away. Only the `data` can clear other rows."""
    if was_seen(model, test):
        return Provenance("seen")
    found = Provenance("unknown")
    in_memory = data is not None and in_engine(data) is None and in_engine(test) is None
    if in_memory and (tables := _comparable(model, data, test)):
        found = _overlap(*tables)
    if found.verdict == "apart" and _has_seen_only(model, data):
        return found._replace(verdict="held out")
    return found._replace(verdict="training") if are_training_rows(model, test) else found
