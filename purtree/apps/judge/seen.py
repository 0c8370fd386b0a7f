"""A tree's record of the rows that were in view while it was steered."""

from collections.abc import Iterable

from attrs import evolve

from purtree.apps.sources import in_engine
from purtree.base.checks import find_name
from purtree.base.errors import OptionError, PurtreeWarning, ignoring
from purtree.core.data.digest import digests
from purtree.core.tree.policy import last_cut_off
from purtree.core.tree.record import Step, Tree, require_tree
from purtree.formats.tables.build import open_table
from purtree.formats.tables.conform import conform

_MARKS = ("digests", "drawn_from")


def _digests(tree: Tree, source: object) -> tuple[str, ...]:
    """One for the target and one for each feature, which is empty if the rows lack it."""
    schema = tree.schema.disclosing(())
    target = schema.target.name
    names = open_table(source, {}, [target]).names
    present = [name for name in schema.positions if find_name(name, names)]
    with ignoring(PurtreeWarning):
        return digests(conform(source, schema, present, "The table"), present)


def _are_marked(model: object, rows: object, marks: Iterable[object]) -> bool:
    known = [mark for mark in marks if isinstance(mark, tuple)]
    if not known or not isinstance(model, Tree) or in_engine(rows) is not None:
        return False
    own = _digests(model, rows)
    return any(
        all(mine == theirs for mine, theirs in zip(own, mark, strict=False) if mine and theirs)
        for mark in known
    )


def was_seen(model: object, rows: object) -> bool:
    """Whether these are rows that the history has recorded. A part is not recognised."""
    steps = model.history if isinstance(model, Tree) else ()
    marks = (own for step in steps for key, own in step.settings if key in _MARKS)
    return _are_marked(model, rows, marks)


def chose_cut_off(model: object, rows: object) -> bool:
    return _are_marked(model, rows, [last_cut_off(model).get("set_on")])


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
