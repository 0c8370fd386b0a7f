"""The entry points that serve several kinds of source or model."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol, Unpack, cast, overload

import numpy as np
from attrs import evolve

from purtree.apps.engines.answers import with_answers
from purtree.apps.engines.batches import require_readable
from purtree.apps.engines.dataset import EngineDataset
from purtree.apps.engines.profile import engine_dataset
from purtree.apps.engines.relations import Relation, as_relation
from purtree.apps.sources import opened
from purtree.base import checks
from purtree.base.checks import find_name
from purtree.base.choices import MissingRoute, Task
from purtree.base.errors import DataError, OptionError
from purtree.base.remedies import remedy
from purtree.base.values import Answers, Floats, Ints, plain
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Weighting, with_event
from purtree.core.data.unknown import Unknown
from purtree.core.expected.solve import RuleSource
from purtree.core.rules.generalize import generalized
from purtree.core.rules.model import Model, given_rates, to_rules
from purtree.core.rules.records import RuleList
from purtree.core.rules.why import Check, Reason
from purtree.core.tree.blending import blended_labels, blended_shares
from purtree.core.tree.record import Tree, require_tree
from purtree.core.tree.router import route_row
from purtree.formats.tables.batches import ROUTE
from purtree.formats.tables.build import build_dataset, open_table
from purtree.formats.tables.conform import encode_rows
from purtree.formats.tables.options import ReadOptions
from purtree.formats.tables.ordering import Order, in_table_order

_SCALARS = frozenset({float, int, str, bool, type(None), np.float64, np.int64})


class _Relation(Protocol):
    def sql_query(self) -> str: ...


class _SparkFrame(Protocol):
    def createOrReplaceTempView(self, name: str) -> None: ...


@overload
def dataset(source: _Relation | _SparkFrame, target: str, **options: object) -> EngineDataset: ...  # type: ignore[overload-overlap]
@overload
def dataset(
    source: object,
    target: str,
    *,
    ignore: Iterable[str] = (),
    categorical: Iterable[str] = (),
    numeric: Iterable[str] = (),
    ordinal: Mapping[str, Iterable[object]] | None = None,
    classes: Iterable[object] | None = None,
    weights: str | None = None,
    task: Task = "classification",
    bins: int = 256,
    event: object = None,
    weighting: Weighting | None = None,
    groups: str | None = None,
    order: Order = "sorted",
    **reading: Unpack[ReadOptions],
) -> Dataset: ...
def dataset(  # type: ignore[misc]
    source: object,
    target: str,
    *,
    ignore: Iterable[str] = (),
    categorical: Iterable[str] = (),
    numeric: Iterable[str] = (),
    ordinal: Mapping[str, Iterable[object]] | None = None,
    classes: Iterable[object] | None = None,
    weights: str | None = None,
    task: Task = "classification",
    bins: int = 256,
    event: object = None,
    weighting: Weighting | None = None,
    groups: str | None = None,
    order: Order = "sorted",
    **reading: Unpack[ReadOptions],
) -> Dataset | EngineDataset:
    """A table made ready for learning.

    Rows without a target are dropped with a warning, and rows of weight zero silently. Classes and
    categories are in declared order, or else sorted; the first wins a tie.

    Args:
        source: The path of a file, such as CSV, xlsx or Parquet, or "-" for standard input; a
            pandas, Polars or Arrow frame; a dict of columns; a list of row dicts; or a DuckDB
            relation or PySpark frame, whose rows then stay where they are.
        target: The column to predict.
        ignore: Columns to leave out.
        categorical, numeric: Columns to read as that, whatever they look like.
        ordinal: Columns whose categories rank, each with its categories in order.
        classes: The classes in order, which may include ones without rows.
        weights: The column that says how many rows each row counts as.
        weighting: "counts" if a weight stands for that many like rows, or "sample" if its row is
            one observation. Whole weights need it, and fractions are taken for a sample's.
        groups: The column whose rows belong together, such as a patient's. No fold divides them.
        order: "table" puts categories and classes in order of first appearance, as textbooks do.
            `ordinal` and `classes` still hold.
        task: "classification" or "regression".
        event: The class whose rate is wanted, such as a loan that goes bad.
        bins: In an engine, the most quantiles at which a numeric column may be cut.
        reading: How to read a file: encoding, delimiter, decimal, thousands, missing_values, skip,
            sheet, date_order, case, file_format, header, names, century and recode. A model
            remembers how cells were read, as defaults for later files.

    >>> import purtree as pt
    >>> pt.dataset({"size": [1, 2, 8], "kind": ["cat", "cat", "dog"]}, target="kind")
    Dataset(3 rows, 1 features, target='kind', task='classification')
    """
    roles = {"target": target, "ignore": ignore, "categorical": categorical, "numeric": numeric}
    roles |= {"ordinal": ordinal, "classes": classes, "weights": weights, "task": task}  # type: ignore[dict-item]
    roles |= {"weighting": weighting, "groups": groups}  # type: ignore[dict-item]
    follows_table = checks.one_of("order", order, ("sorted", "table")) == "table"
    if not reading and (rows := as_relation(source)):
        if follows_table:
            raise OptionError(
                f"{remedy('order', 'table')} needs the rows in memory, in their order."
            )
        remote = engine_dataset(rows, bins, **roles)
        return evolve(remote, schema=with_event(remote.schema, event))
    data = build_dataset(open_table(source, reading, [str(target)]), **roles)
    if follows_table:
        data = in_table_order(data, () if classes is None else [data.schema.target.name])
    return evolve(data, schema=with_event(data.schema, event))


def _remote(model: RuleSource, rows: object, blended: bool, unknown: Unknown) -> Relation | None:
    checks.one_of("unknown", unknown, ("check", "route", "warn", "error"))
    if type(rows) is dict:
        return None
    remote = rows.source.rows if isinstance(rows, EngineDataset) else as_relation(rows)
    if remote and blended:
        raise OptionError('missing="blend" needs the rows in memory: in SQL, a row takes one path.')
    if remote and unknown in ("warn", "error"):
        raise OptionError(f"unknown={unknown!r} needs the rows in memory.")
    if remote and unknown == "check":
        require_readable(to_rules(model), remote, ROUTE)
    return remote


def _blended(model: RuleSource, missing: str) -> bool:
    if missing == "route":
        return False
    checks.one_of("missing", missing, ("route", "blend"))
    if not isinstance(model, Tree):
        raise OptionError('missing="blend" needs a tree: in rules, a row takes one path.')
    return True


def _leaves(tree: Tree, rows: Any, reading: ReadOptions, unknown: Unknown) -> Ints | slice:
    """The layout's numbers of the leaves that the rows reach, ready to index an array."""
    if not reading and (row := _plain_row(tree, rows, unknown)):
        leaf = route_row(tree.layout, tree.tested, row)
        return slice(leaf, leaf + 1)
    return tree.router.route(*encode_rows(rows, tree, reading, unknown))


def _plain_row(model: Model, rows: Any, unknown: Unknown) -> dict[str, Any] | None:
    """One row of plain values, which needs no table. By default only a unit can get it refused."""
    row = rows[0] if type(rows) is list and len(rows) == 1 else rows
    if type(row) is not dict or not row.keys() >= model.tested.keys():
        return None
    if unknown == "check" and any(feature.notation.unit for feature in model.tested.values()):
        return None
    if any(f.notation.sample and type(row[name]) is str for name, f in model.tested.items()):
        return None  # The reader of files knows the notations.
    is_plain = unknown in ("check", "route") and _SCALARS.issuperset(map(type, row.values()))
    return row if is_plain else None


def _encoded_row(model: Model, row: Mapping[str, object]) -> dict[str, Floats]:
    values = np.array([feature.read(row[name]) for name, feature in model.tested.items()], float)
    return dict(zip(model.tested, values[:, None], strict=True))


def fired_for(
    model: Model, rows: object, options: Mapping[str, object], unknown: Unknown = "route"
) -> Ints:
    """The position of the rule that answers for each row."""
    if not options and (row := _plain_row(model, rows, unknown)):
        return model.rules_of(1, _encoded_row(model, row))
    return model.rules_of(*encode_rows(rows, model, options, unknown))


def predict(
    model: RuleSource,
    rows: object,
    *,
    missing: MissingRoute = "route",
    unknown: Unknown = "check",
    **reading: Unpack[ReadOptions],
) -> Answers:
    """The class or number that a tree or a rule list gives each row.

    `rows` is a source as for `dataset`, a Dataset, or one dict. Columns are matched by name, and
    only the tested ones are needed. A missing value or unknown category takes the branch recorded
    in the split; with `missing="blend"` it takes all of them, weighted by training rows, as in
    C4.5. Rows that the model cannot read are refused, unless `unknown="route"`: far more unknown
    categories than training predicts, a file's column gone blank, or numbers on another scale.
    With `"warn"` or `"error"`, even one unknown category gives a warning or an error.
    For rows in DuckDB or Spark, the result is those rows with a column "prediction" added.

    >>> import purtree as pt
    >>> tree = pt.id3(pt.examples.weather())
    >>> pt.predict(tree, {"Outlook": "rain", "Windy": True, "Humidity": None})
    array(['no'], dtype=object)
    """
    blended = _blended(model, missing)
    if remote := _remote(model, rows, blended, unknown):
        return cast(Answers, with_answers(to_rules(model), remote, probabilities=False))
    if isinstance(model, Tree):
        if blended:
            return blended_labels(model, *encode_rows(rows, model, reading, unknown))
        return model.answers[_leaves(model, rows, reading, unknown)].copy()
    rules = to_rules(model)
    return rules.answers[fired_for(rules, rows, reading, unknown)]


def predict_proba(
    model: RuleSource,
    rows: object,
    *,
    missing: MissingRoute = "route",
    unknown: Unknown = "check",
    **reading: Unpack[ReadOptions],
) -> Floats:
    """For each row, the model's rate of each class, in the order of `tree.classes`.

    These are the training shares in the row's leaf, with any shrinking. Class weights steer
    splits and labels, and leave these as estimates of the true rates.

    >>> import purtree as pt
    >>> stump = pt.id3(pt.examples.weather(), max_depth=1)
    >>> stump.classes, pt.predict_proba(stump, [{"Outlook": "sunny"}]).tolist()
    (('no', 'yes'), [[0.6, 0.4]])
    """
    blended = _blended(model, missing)
    if remote := _remote(model, rows, blended, unknown):
        return cast(Floats, with_answers(to_rules(model), remote, probabilities=True))
    if isinstance(model, Tree):
        tree = require_tree(model, "predict_proba", classification=True)
        if blended:
            return blended_shares(tree, *encode_rows(rows, tree, reading, unknown))
        return tree.layout.shares[_leaves(tree, rows, reading, unknown)].copy()
    rules = to_rules(model)
    return given_rates(rules, "predict_proba")[fired_for(rules, rows, reading, unknown)]


def why(model: RuleSource, row: object) -> Reason:
    """The rule that answers for one row, the values that it tested, and the evidence behind it.

    This is about one row. `explain` works out how a whole tree is grown or pruned.

    >>> import purtree as pt
    >>> tree = pt.id3(pt.examples.weather())
    >>> reason = pt.why(tree, {"Outlook": "rain", "Windy": True, "Humidity": "High"})
    >>> reason.conclusion, reason.values, reason.rule.stats
    ('no', {'Outlook': 'rain', 'Windy': True}, (2.0, 0.0))
    """
    return reason_for(to_rules(model), row)


def _one_row(rules: RuleList, row: object) -> tuple[Mapping[str, object], Mapping[str, Floats]]:
    """A row's values in the tested columns: as they were given, and encoded."""
    if plain_row := _plain_row(rules, row, "check"):
        return plain_row, _encoded_row(rules, plain_row)
    rows = [row] if isinstance(row, Mapping) and not row else row
    table = open_table(rows, {}, rules.tested)
    table = table.with_blanks or table
    if table.n_rows != 1:
        raise DataError(f"why explains one row, and got {table.n_rows}.")
    columns = encode_rows(table, rules, {})[1]
    return {name: table.cells(find_name(name, table.names) or name)[0] for name in columns}, columns


def reason_for(rules: RuleList, row: object) -> Reason:
    cells, columns = _one_row(rules, row)
    rule = rules[int(rules.rules_of(1, columns)[0])]
    checks = []
    for condition in rule.conditions:
        name = condition.feature
        value = rules.tested[name].decode(columns[name][0])
        given = plain(cells[name])
        checks.append(Check(condition, given if value is None else value, value is None))
    return Reason(rule, tuple(checks), rules)


def generalize(rules: RuleSource, data: object, *, confidence: float = 0.25) -> RuleList:
    """A different, simpler model: the conditions and rules that pessimistic error on data supports.

    Each rule drops the conditions that do not lower its pessimistic error rate. The rules are put
    in order of that rate before a default, and those that save too few errors are dropped.
    C4.5rules instead chooses rules by description length. `data` is usually the training
    set; a lower `confidence` simplifies more.

    Some rows get other answers. To keep every answer, use `shorten`.

    >>> import purtree as pt
    >>> data = pt.examples.watermelon()
    >>> len(pt.generalize(pt.id3(data), data))
    2
    """
    return generalized(to_rules(rules), opened(data), confidence)
