"""A tree's record of the rows that were in view while it was steered."""

import hashlib
import zlib

import numpy as np
from attrs import evolve

from purtree.apps.sources import in_engine
from purtree.base.checks import find_name
from purtree.base.errors import OptionError, PurtreeWarning, ignoring
from purtree.base.values import as_text
from purtree.core.data.dataset import Dataset
from purtree.core.tree.record import Step, Tree, require_tree
from purtree.formats.tables.build import open_table
from purtree.formats.tables.conform import conform


def _digest(rows: Dataset, name: str) -> str:
    """Of how much weight each value has, whatever the order of the rows or of the categories."""
    feature, values = rows.encoded(name)
    is_known = ~np.isnan(values)
    values = values[is_known] + 0.0
    if feature.is_discrete:
        codes = [zlib.crc32(as_text(own).encode(errors="replace")) for own in feature.categories]
        values = np.array(codes, dtype=float)[values.astype(np.intp)]
    distinct, places = np.unique(values, return_inverse=True)
    weights = np.bincount(places, rows.weights[is_known]).astype(np.float32)
    return hashlib.sha256(distinct.tobytes() + weights.tobytes()).hexdigest()[:8]


def _digests(tree: Tree, source: object) -> tuple[str, ...]:
    """One for the target and one for each feature, which is empty if the rows lack it."""
    schema = tree.schema.disclosing(())
    target = schema.target.name
    names = open_table(source, {}, [target]).names
    present = [name for name in schema.positions if find_name(name, names)]
    with ignoring(PurtreeWarning):
        rows = conform(source, schema, present, "The table")
    features = (_digest(rows, name) if name in present else "" for name in schema.positions)
    return _digest(rows, target), *features


def was_seen(model: object, rows: object) -> bool:
    """Whether these are rows that `mark_seen` recorded. A part of them is not recognised."""
    steps = model.history if isinstance(model, Tree) else ()
    marks = [dict(step.settings).get("digests") for step in steps if step.name == "mark_seen"]
    if not marks or not isinstance(model, Tree) or in_engine(rows) is not None:
        return False
    own = _digests(model, rows)
    return any(
        all(mine == theirs for mine, theirs in zip(own, mark, strict=False) if mine and theirs)
        for mark in marks
        if isinstance(mark, tuple)
    )


def mark_seen(tree: Tree, rows: object) -> Tree:
    """An equal tree, whose history says that these rows were in view while it was steered.

    They are then no longer held out: `cut_off` gives no confidence on them, and a report on them
    opens with a warning. The history keeps a short digest of each column, and no row.

    >>> import purtree as pt
    >>> tree = pt.edit.mark_seen(pt.cart(pt.examples.cheat_train()), pt.examples.cheat_test())
    >>> tree.history[-1].name
    'mark_seen'
    """
    if in_engine(rows) is not None:
        raise OptionError("mark_seen needs the rows in memory, and not in an engine.")
    if was_seen(require_tree(tree, "mark_seen"), rows):
        return tree
    step = Step("mark_seen", (("validation", True), ("digests", _digests(tree, rows))))
    return evolve(tree, history=(*tree.history, step))
