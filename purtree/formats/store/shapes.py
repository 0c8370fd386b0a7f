"""The records of a model file, which have its keys, and their checks. docs/formats.md has more."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Literal, Self, cast

from attrs import asdict, field, frozen
from toolz import dissoc

from purtree.base.checks import MAX_CLASSES, short
from purtree.base.choices import ImpurityName
from purtree.base.errors import ModelError
from purtree.base.frozen import EMPTY, FrozenDict
from purtree.base.values import Value
from purtree.core.constraints.kinds import checked_constraints
from purtree.core.data.notation import Notation
from purtree.core.data.profiles import Profile
from purtree.core.data.schema import Feature, Sampling, Schema, with_event
from purtree.core.rules.fingerprint import condition_json
from purtree.core.rules.model import Model
from purtree.core.rules.records import Derivation, Rule, RuleList
from purtree.core.tree.conditions import Condition, Interval, IsMissing, OneOf
from purtree.core.tree.constraints import Constraints
from purtree.core.tree.costs import checked_costs
from purtree.core.tree.nodes import Leaf, Node, Split
from purtree.core.tree.record import Step, Tree
from purtree.core.tree.splits import Cuts, Groups
from purtree.core.tree.stats import Counts, Moments, Stats
from purtree.core.tree.validate import check_rows, check_settings
from purtree.formats.store.converting import structured
from purtree.formats.tables.options import Reading


@frozen(kw_only=True)
class _Observed:
    """The keys of statistics: `counts`, or else `weight`, `mean` and `variance`."""

    counts: tuple[float, ...] | None = None
    weight: float | None = None
    mean: float | None = None
    variance: float | None = None
    unit: float = 1.0
    missing_rows: dict[str, float] = field(factory=dict)

    @staticmethod
    def keys_of(stats: Stats | None) -> dict[str, Any]:
        if stats is None:
            return {}
        keys = asdict(stats, recurse=False)
        return {"missing_rows": dict(keys.pop("missing")), **keys}

    def stats(self) -> Stats | None:
        missing = FrozenDict(self.missing_rows) or EMPTY
        if self.counts is not None:
            return Counts(self.counts, unit=self.unit, missing=missing)
        if self.weight is None or self.mean is None or self.variance is None:
            return None
        return Moments(self.weight, self.mean, self.variance, unit=self.unit, missing=missing)


@frozen(kw_only=True)
class NodeLine(_Observed):
    label: Value | None = None
    name: str | None = None
    feature: str | None = None
    cuts: tuple[float, ...] | None = None
    closed: Literal["right", "left"] | None = None
    groups: tuple[tuple[Value, ...], ...] | None = None
    missing: int | None = None
    children: tuple[int, ...] = ()

    @classmethod
    def of(cls, node: Node, children: Iterable[int]) -> Self:
        stats = cls.keys_of(node.stats)
        if isinstance(node, Leaf):
            return cls(**stats, label=node.label, name=node.name)
        return cls(**stats, **asdict(node.test, recurse=False), children=tuple(children))

    def node(self, children: Sequence[Node]) -> Node:
        if (stats := self.stats()) is None:
            raise ModelError("it needs counts, or a weight, a mean and a variance.")
        if self.feature is None and not children:
            return Leaf(stats, self.label, name=self.name)
        if self.feature is not None and self.groups is not None:
            return Split(Groups(self.feature, self.groups, self.missing), stats, children)
        if self.feature is None or self.cuts is None or self.closed is None:
            raise ModelError("a split needs a feature, and either groups or cuts and closed.")
        return Split(Cuts(self.feature, self.cuts, self.missing, self.closed), stats, children)


@frozen(kw_only=True)
class _ModelFile:
    """What the files of trees and of rule lists share."""

    target: Feature
    event: Value | None = None
    sampling: Sampling = field(factory=Sampling)
    costs: tuple[tuple[Value, Value, float], ...] = ()
    class_weight: tuple[float, ...] | None = None
    calibrated: bool = False
    features: tuple[Feature, ...]
    profiles: dict[str, Profile] = field(factory=dict)

    @staticmethod
    def keys_of(model: Model) -> dict[str, Any]:
        codes = model.schema.target.codes
        pairs = sorted(model.costs, key=lambda pair: [codes[label] for label in pair])
        return {
            **{key: getattr(model.schema, key) for key in ("target", "event", "sampling")},
            "features": tuple(model.schema.features),
            "costs": tuple((*pair, model.costs[pair]) for pair in pairs),
            "class_weight": model.class_weight,
            "calibrated": model.calibrated,
            "profiles": dict(model.profiles),
        }

    def parts(self) -> dict[str, Any]:
        """The fields that every model has, checked."""
        target, factors = _sound(self.target), self.class_weight
        schema = Schema(map(_sound, self.features), target, sampling=self.sampling)
        if len(schema.positions) != len(schema.features):
            raise ModelError("two features have one name.")
        check_settings(schema, factors)
        for name, profile in self.profiles.items():
            if not profile.suits(schema.feature(name)):
                raise ModelError(f"the profile of {name!r} does not suit it.")
        return {
            "schema": with_event(schema, self.event),
            "costs": checked_costs(target, {(a, b): cost for a, b, cost in self.costs}),
            "class_weight": factors,
            "calibrated": self.calibrated,
            "profiles": self.profiles,
        }

    def __attrs_post_init__(self) -> None:
        if self.target.kind != "numeric" and not 0 < len(self.target.categories) <= MAX_CLASSES:
            raise ModelError(f"the target must be numeric or have 1 to {MAX_CLASSES} classes.")


def checked_notation(notation: Notation) -> Notation:
    options = ("decimal", "thousands", "date_order", "century", "case")
    Reading(**{option: getattr(notation, option) for option in options})
    return notation


def _sound(feature: Feature) -> Feature:
    values, notation = feature.categories, feature.notation
    if len(set(map(type, values))) > 1 or len(set(values)) < len(values):
        raise ModelError(f"the categories of {feature.name!r} must be distinct and of one type.")
    if values and not feature.is_discrete:
        raise ModelError(f"the {feature.kind} column {feature.name!r} can have no categories.")
    checked_notation(notation)
    return feature


@frozen(kw_only=True)
class TreeFile(_ModelFile):
    FORMAT: ClassVar[str] = "purtree.tree"
    VERSION: ClassVar[int] = 4

    criterion: ImpurityName
    fractional: bool
    shrinkage: float = 0.0
    actions: tuple[str, ...] = ()
    constraints: Constraints = field(factory=Constraints)
    history: tuple[Step, ...]
    nodes: tuple[NodeLine, ...]

    @classmethod
    def of(cls, tree: Tree) -> Self:
        check_rows(tree.layout)
        return cls(
            **cls.keys_of(tree),
            criterion=tree.criterion,
            fractional=tree.fractional,
            shrinkage=tree.shrinkage,
            actions=tree.actions,
            constraints=tree.constraints,
            history=tree.history,
            nodes=tuple(map(NodeLine.of, tree.layout.nodes, tree.layout.children)),
        )

    def model(self) -> Tree:
        parts = self.parts()
        if (self.criterion == "variance") == self.target.is_discrete:
            raise ModelError(f"{self.criterion!r} is no criterion for this target.")
        tree = Tree(
            self._root(),
            **parts,
            criterion=self.criterion,
            fractional=self.fractional,
            shrinkage=self.shrinkage,
            actions=self.actions,
            history=self.history,
            constraints=checked_constraints(parts["schema"], asdict(self.constraints)),
        )
        check_rows(tree.layout)
        return tree

    def _root(self) -> Node:
        """Nodes are listed level by level, so each one's children come just before the next's."""
        nodes: dict[int, Node] = {}
        end = len(self.nodes)
        for index, line in reversed(list(enumerate(self.nodes))):
            start = end - len(line.children)
            try:
                if line.children and (line.children != tuple(range(start, end)) or start <= index):
                    raise ModelError(f"its children {short(line.children)} are not in level order.")
                nodes[index] = line.node([nodes.pop(child) for child in line.children])
            except ModelError as cause:
                raise ModelError(f"node {index}: {cause}") from cause
            end = start
        if end != 1:
            raise ModelError("the nodes do not form one tree.")
        return nodes[0]


@frozen(kw_only=True)
class _Keys:
    """Those of a condition, of which "in" is called `values` here."""

    feature: str
    missing: bool
    values: tuple[Value, ...] | None = None
    range: dict[Literal[">", ">=", "<", "<="], float] | None = None


def _condition(record: dict[str, Any]) -> Condition:
    """The inverse of `condition_json`."""
    own = structured({"values" if key == "in" else key: v for key, v in record.items()}, _Keys)
    if own.values is not None and own.range is None:
        return OneOf(own.feature, own.values, own.missing)
    if own.values is None and own.range is None and own.missing:
        return IsMissing(own.feature)
    ends = own.range
    if ends is None or own.values or {">", ">="} <= set(ends) or {"<", "<="} <= set(ends):
        raise ModelError('a condition needs "in", or a "range" with > or >=, and < or <=.')
    low = ends.get(">", ends.get(">=", -math.inf))
    high = ends.get("<", ends.get("<=", math.inf))
    return Interval(own.feature, low, high, ">=" in ends, "<" not in ends, own.missing)


@frozen(kw_only=True)
class RuleLine(_Observed):
    number: int
    conditions: tuple[dict[str, Any], ...]
    conclusion: Value
    support: float | None  # None in a policy without probabilities.
    confidence: float | None = None
    value: float | None = None
    shares: tuple[float, ...] | None = None
    doubted: tuple[float, ...] | None = None
    name: str | None = None

    @classmethod
    def of(cls, rule: Rule) -> Self:
        own = dissoc(asdict(rule, recurse=False), "stats", "answers")
        own["conditions"] = tuple(condition_json(c, float) for c in rule.conditions)
        own["support"] = None if math.isnan(rule.support) else rule.support
        return cls(**own, **cls.keys_of(rule.stats))

    def rule(self, n_classes: int) -> Rule:
        is_mean = not n_classes and len(self.doubted or ()) == 1
        doubted = None if is_mean else self.doubted
        if any(own and len(own) != n_classes for own in (self.counts, self.shares, doubted)):
            raise ModelError(f"a rule's counts and shares must number {n_classes}, one a class.")
        if not all(0 <= share <= 1 for share in (*(self.shares or ()), *(doubted or ()))):
            raise ModelError("a rule's shares must lie between 0 and 1.")
        return Rule(
            self.number,
            tuple(map(_condition, self.conditions)),
            self.conclusion,
            math.nan if self.support is None else self.support,
            self.confidence,
            self.stats(),
            self.value,
            shares=self.shares,
            doubted=self.doubted,
            name=self.name,
        )


@frozen(kw_only=True)
class RuleListFile(_ModelFile):
    FORMAT: ClassVar[str] = "purtree.rule-list"
    VERSION: ClassVar[int] = 3

    match: Literal["one", "first", "last"]
    origin: Derivation
    action: Feature | None = None
    rules: tuple[RuleLine, ...]

    @classmethod
    def of(cls, rules: RuleList) -> Self:
        rules.by_priority("save")
        return cls(
            **cls.keys_of(rules),
            match=cast(Literal["one", "first", "last"], rules.match),
            origin=rules.origin,
            action=rules.action,
            rules=tuple(map(RuleLine.of, rules)),
        )

    def model(self) -> RuleList:
        return RuleList(
            [line.rule(len(self.target.categories)) for line in self.rules],
            **self.parts(),
            match=self.match,
            origin=self.origin,
            action=self.action and _sound(self.action),
        ).rule_list
