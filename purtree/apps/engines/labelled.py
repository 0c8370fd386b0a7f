"""Labelled rows in an engine, encoded and counted under a model's schema."""

from collections.abc import Collection, Iterable, Sequence

from attrs import evolve, frozen

from purtree.apps.engines.queries import count, encoded, matching, routing
from purtree.apps.engines.relations import FRACTIONS, Relation
from purtree.base.checks import find_name, listing
from purtree.base.errors import DataError, warn
from purtree.base.values import Value
from purtree.core.data.schema import Feature, Schema
from purtree.core.rules.model import Model
from purtree.core.rules.records import Rule
from purtree.core.tree.nodes import Split
from purtree.core.tree.record import Tree
from purtree.core.tree.splits import Test
from purtree.core.tree.stats import Moments, Stats
from purtree.formats.tables.cells.stored import at_any_width
from purtree.formats.tables.conform import weights_column

OTHER_CLASSES = "(other)"
_BLANK = "CAST(NULL AS DOUBLE)"


@frozen(eq=False)
class Labelled:
    """Rows in an engine, and the column of their weights."""

    rows: Relation
    weights: str | None = None
    is_sample: bool = False
    is_squared: bool = False
    is_weighed: bool = False  # Its weights, or its lack of any, are settled.
    row_weight: float = 1  # What each weight is divided by.

    def under(self, schema: Schema, needed: Collection[str], what: str) -> "Labelled":
        trained = schema.sampling
        if self.is_weighed:
            return self
        name = self.weights or weights_column(list(self.rows.types()), trained)
        is_sample = bool(name) and trained.weighting == "sample"
        return evolve(self, weights=name, is_sample=is_sample, is_weighed=True)

    def has(self, column: str) -> bool:
        return find_name(column, list(self.rows.types())) is not None

    def squared(self) -> "Labelled | None":
        return evolve(self, is_squared=True) if self.is_sample else None

    def present(self, target: str) -> str:
        column, kind = self.rows.column(target)
        known = f"{column} IS NOT NULL"
        return f"{known} AND NOT isnan({column})" if kind in FRACTIONS else known

    def weight(self) -> str:
        if not self.weights:
            return "1"
        weight = encoded(self.rows, at_any_width(Feature(self.weights)))
        if self.row_weight != 1:
            weight = f"({weight} / {self.row_weight:.17e})"
        return f"POWER({weight}, 2)" if self.is_squared else weight

    def kept(self, target: str) -> Relation:
        present = self.present(target)
        return self.rows.where(f"{present} AND {self.weight()} > 0" if self.weights else present)

    def coded(
        self, schema: Schema, names: Iterable[str], blank: Collection[str] = ()
    ) -> tuple[Relation, dict[str, tuple[str, Feature]]]:
        """The encoded target as y, weight as w and some features; and those features' aliases.

        A class that the schema lacks comes after its own.
        """
        rows = self.kept(schema.target.name)
        aliases = {name: (f"c{schema.positions[name]}", schema.feature(name)) for name in names}
        target = encoded(rows, at_any_width(schema.target))
        y = f"COALESCE({target}, {len(schema.classes)}) AS y"
        columns = [
            f"{_BLANK if f.name in blank else encoded(rows, f)} AS {alias}"
            for alias, f in aliases.values()
        ]
        return rows.select(y, f"{self.weight()} AS w", *columns), aliases

    def count_leaves(self, tree: Tree) -> tuple[tuple[Value, ...], list[Stats]]:
        layout = tree.layout

        def below(index: int) -> tuple[Test, range] | int:
            node = layout.nodes[index]
            return (node.test, layout.children[index]) if isinstance(node, Split) else index

        rows, aliases = self.coded(tree.schema, tree.tested)
        node = routing(rows, aliases, 0, below)
        return _counted(rows, tree.schema, node, layout.labels.tolist())

    def count_rules(self, model: Model) -> tuple[tuple[Value, ...], list[Stats]]:
        if isinstance(model, Tree):  # Its nested tests are far fewer than those of its rules.
            classes, nodes = self.count_leaves(model)
            return classes, [nodes[leaf] for leaf in model.layout.rule_leaves]
        rules = model.rule_list
        rows, aliases = self.coded(rules.schema, rules.tested)
        return _counted(
            rows, rules.schema, matching(rows, aliases, rules), list(map(_centre, rules))
        )


def _centre(rule: Rule) -> float:
    """A number that the targets of a rule's rows are likely to be near."""
    if isinstance(rule.conclusion, float):
        return rule.conclusion
    return rule.stats.mean if isinstance(rule.stats, Moments) else 0.0


def _counted(
    rows: Relation, schema: Schema, group: str, centres: Sequence[float]
) -> tuple[tuple[Value, ...], list[Stats]]:
    """The classes, and the statistics of the groups that an expression numbers."""
    classes = schema.classes
    cells = count(rows, group, len(classes) + bool(classes), centres)
    if not len(cells.y):
        raise DataError(f"No row in the engine has a value of {schema.target.name!r}.")
    if classes and cells.y.min() == len(classes):
        raise DataError(f"No row in the engine has one of the classes {listing(classes)}.")
    if classes and cells.y.max() == len(classes):
        warn(f"Classes other than {listing(classes)} count as errors, under {OTHER_CLASSES!r}.")
        classes = (*classes, OTHER_CLASSES)
    return classes, cells.stats(len(classes), cells.node, len(centres))
