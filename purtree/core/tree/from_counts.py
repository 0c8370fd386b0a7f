"""Building a tree from class counts, as textbooks give them."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from numbers import Real
from typing import Any

from purtree.base import checks
from purtree.base.choices import CriterionName
from purtree.base.errors import OptionError
from purtree.base.values import Value, as_text
from purtree.core.data.schema import Feature, Schema, declared_categories
from purtree.core.tree.costs import GivenCosts, checked_costs, impurity_named
from purtree.core.tree.nodes import Leaf, Node, Split
from purtree.core.tree.record import Step, Tree
from purtree.core.tree.splits import Groups
from purtree.core.tree.stats import merge
from purtree.core.tree.subset import heaviest
from purtree.core.tree.traversal import Sprout, unfold


def from_counts(
    shape: object,
    *,
    classes: Iterable[object] | None = None,
    target: str = "class",
    criterion: CriterionName = "gini",
    costs: GivenCosts | None = None,
) -> Tree:
    """A classification tree with the given class counts in its leaves.

    A leaf is a sequence of counts. A split is a list of subtrees, or `{feature: {value: subtree}}`
    to give it names. Inner counts are sums, and classes are 0, 1, … unless given.

    >>> import purtree as pt
    >>> tree = pt.from_counts([(6, 3), [(3, 2), (0, 2)]], classes=["yes", "no"])
    >>> tree.root.stats, tree.n_leaves
    ((9.0, 7.0), 3)
    >>> pt.predict(pt.from_counts({"rain": {"yes": (1, 4), "no": (5, 0)}}), {"rain": "yes"})
    array([1])
    """
    known: dict[str, dict[Value, None]] = {}
    widths: set[int] = set()
    numbers = count(1)

    def step(part: object) -> Sprout[Node, Any]:
        if isinstance(part, Mapping) and len(part) == 1 and isinstance(*part.values(), Mapping):  # type: ignore[call-arg]
            [(name, branches)] = part.items()
        elif isinstance(part, Sequence) and not isinstance(part, str) and part:
            if all(isinstance(item, Real) for item in part):
                leaf = Leaf([checks.number("A count", item, 0) for item in part])
                widths.add(len(part))
                return lambda _: leaf, ()
            name, branches = f"x{next(numbers)}", dict(enumerate(part, 1))
        else:
            raise OptionError(
                "A subtree is a sequence of counts, a list of subtrees or "
                f"{{feature: {{value: subtree}}}}, not {checks.short(part)}."
            )
        if len(branches) < 2:
            raise OptionError(f"The split on {name!r} needs at least two branches.")
        values = [as_text(value) for value in branches]
        known.setdefault(str(name), {}).update(dict.fromkeys(values))

        def build(children: tuple[Node, ...]) -> Node:
            if len(widths) > 1:
                raise OptionError(
                    f"Every leaf needs a count for each class; found {sorted(widths)}."
                )
            test = Groups(str(name), [[v] for v in values], heaviest([c.weight for c in children]))
            return Split(test, merge([child.stats for child in children]), children)

        return build, list(branches.values())

    root = unfold(step, shape)
    [width] = widths
    labels = declared_categories("classes", range(width) if classes is None else classes)
    if len(labels) != width or root.weight <= 0:
        raise OptionError(
            f"The counts must not all be zero, and number {len(labels)}, one a class."
        )
    features = [
        Feature(name, "categorical", tuple(values), complete=True) for name, values in known.items()
    ]
    schema = Schema(features, Feature(target, "categorical", labels))
    if (impurity := impurity_named("criterion", criterion)) == "variance":
        raise OptionError(f"The criterion {criterion!r} does not serve classification.")
    checked = checked_costs(schema.target, costs)
    return Tree(root, schema, impurity, costs=checked, history=(Step("from_counts"),))
