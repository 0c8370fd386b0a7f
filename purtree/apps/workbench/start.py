"""Opening a workbench on a user's rows."""

from typing import TYPE_CHECKING

from purtree.apps.auto.auto import auto
from purtree.apps.judge.provenance import provenance
from purtree.apps.sources import in_engine
from purtree.apps.steer.edits import training_rows
from purtree.apps.workbench.state import Rows, State, first_state
from purtree.base import checks
from purtree.base.choices import Lang
from purtree.base.errors import DataError, OptionError
from purtree.base.words import words
from purtree.core.data.dataset import Dataset, require_dataset
from purtree.core.data.schema import Schema
from purtree.core.tree.record import Tree, require_tree
from purtree.formats.tables.conform import conform

if TYPE_CHECKING:
    from purtree.apps.workbench.widget import Workbench


def opening_state(
    train: object, valid: object, tree: Tree | None, test: object, lang: Lang
) -> State:
    words(lang)
    if any(in_engine(rows) is not None for rows in (train, valid, test)):
        raise OptionError("The workbench needs the rows in memory, and not in an engine.")
    start = auto(require_dataset(train)) if tree is None else require_tree(tree, "workbench")
    data = training_rows(start, train, start.schema.positions).data

    def read(rows: object, what: str, schema: Schema = data.schema) -> Dataset | None:
        return None if rows is None else conform(rows, schema, schema.positions, what, reader=start)

    seen = read(valid, "The validation set", data.schema.disclosing(()))
    rows = Rows(data, read(valid, "The validation set"), read(test, "The test set"), seen)
    for name, others in (("training", rows.train), ("validation", rows.valid)):
        if rows.test is None or others is None:
            continue
        if provenance(start, rows.test, others).verdict in ("training", "overlapping"):
            raise DataError(
                f"The test rows overlap the {name} rows, so they are not held out. "
                "Give other rows, or none."
            )
    return first_state(rows, start, lang)


def workbench(
    train: Dataset,
    valid: object,
    tree: Tree | None = None,
    test: object = None,
    *,
    lang: Lang = "en",
) -> "Workbench":
    """A widget for a notebook, in which a tree is steered by pointing at it.

    It needs the workbench extra. Without a `tree` it starts from that of `auto`. The `valid` rows
    are in view beside those of training, and so are not held out once the tree has been edited.
    The `test` rows are used only for cut-offs and the report.

    The widget's `tree` is the tree as it now stands, `versions` has every tree so far, and `code`
    is Python that makes `tree` again from the names train, valid, test and start.

    >>> import purtree as pt
    >>> train, valid = pt.examples.watermelon_train(), pt.examples.watermelon_valid()
    >>> pt.workbench(train, valid, tree=pt.id3(train, max_depth=1)).tree.depth
    1
    """
    checks.optional("anywidget", "workbench", "The workbench")
    from purtree.apps.workbench.widget import Workbench

    return Workbench(opening_state(train, valid, tree, test, lang))
