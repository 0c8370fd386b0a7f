"""Rules and lists of rules."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar, overload

import numpy as np
from attrs import evolve, field, frozen
from pyrsistent import pvector
from pyrsistent.typing import PVector

from purtree.base import checks
from purtree.base.choices import RuleOrder
from purtree.base.display import Tabled
from purtree.base.errors import OptionError
from purtree.base.frozen import Extended, unlisted
from purtree.base.values import Answer
from purtree.core.data.schema import Feature, Schema, class_code
from purtree.core.tree.conditions import Condition
from purtree.core.tree.costs import Costs, frozen_costs
from purtree.core.tree.stats import Stats, merge

T = TypeVar("T")

Match: TypeAlias = Literal["one", "first", "last", "view"]
Conclusion: TypeAlias = Literal["class", "number", "action", "policy"]
Derivation: TypeAlias = Literal["tree", "shortened", "generalized", "actions", "policy", "written"]


class Outlook(NamedTuple):
    """What a tree says of a rule's classes on new rows, which the rule's own counts cannot.

    `expected` are the model's rates without class weights. `doubted` are those that are left if
    every split above it had its usual luck. Intervals that span both are known to cover only for
    `auto`'s trees, which are `calibrated`.
    """

    expected: tuple[float, ...]
    doubted: tuple[float, ...]
    calibrated: bool


def _unless_nan(number: float) -> float | None:
    return None if isinstance(number, float) and math.isnan(number) else number


@frozen
class Rule(Extended):
    """If all the conditions hold, then the conclusion.

    `support` is the training weight behind the rule or, in a policy, the chance of reaching it,
    which is NaN if the model has no probabilities.
    `confidence` is the share of that weight with the concluded class, and None without classes.
    `stats` are the class weights or moments that the conclusion rests on: for a branch without
    rows, its parent's. `value` is the expected value of a concluded action. `shares` are the
    model's rates, where shrinking has moved them from those of `stats`. A `name` serves as a
    reason code, and is shared by the parts of what was named as one.
    """

    number: int
    conditions: tuple[Condition, ...] = field(converter=unlisted)
    conclusion: Answer
    support: float = field(eq=_unless_nan)
    confidence: float | None = None
    stats: Stats | None = field(default=None, converter=unlisted)
    value: float | None = None
    shares: tuple[float, ...] | None = field(
        default=None, kw_only=True, repr=False, converter=unlisted
    )
    name: str | None = field(default=None, kw_only=True, repr=False)
    _outlook: Outlook | None = field(default=None, kw_only=True, repr=False, eq=False)


def pooled_rule(
    number: int, conditions: tuple[Condition, ...], members: Sequence[Rule], schema: Schema
) -> Rule:
    """One rule that stands for several with the same conclusion, and has all their rows."""
    filled, first = [rule for rule in members if rule.support] or members[:1], members[0]
    support = sum(rule.support for rule in filled)
    parts = [rule.stats for rule in filled if rule.stats]
    stats = merge(parts) if len(parts) == len(filled) else None
    confidence = value = None
    if first.confidence is not None and isinstance(stats, tuple):
        confidence = stats[schema.target.codes[first.conclusion]] / sum(stats)
    if first.value is not None:
        value = (
            sum((r.value or 0) * r.support / support for r in filled) if support else first.value
        )

    def mean(rates: Sequence[tuple[float, ...] | None]) -> tuple[float, ...]:
        if not all(rates):
            return ()
        return tuple(np.average(np.array(rates), 0, [r.support or 1 for r in filled]).tolist())

    shares = mean([rule.shares for rule in filled]) or None
    outlooks = [rule._outlook for rule in filled if rule._outlook]
    outlook = None
    if len(outlooks) == len(filled):
        expected, doubted, calibrated = zip(*outlooks, strict=True)
        outlook = Outlook(mean(expected), mean(doubted), all(calibrated))
    figures = support, confidence, stats, value
    return Rule(
        number,
        conditions,
        first.conclusion,
        *figures,
        shares=shares,
        name=first.name,
        outlook=outlook,
    )


def _vector(rules: Iterable[Rule]) -> PVector[Rule]:
    return pvector(rules)


@frozen(repr=False)
class RuleList(Tabled, Sequence[Rule]):
    """A sequence of rules, with the schema of the rows that they apply to.

    `match` says which rule answers for a row: the only "one" that it meets, the "first", or the
    "last". A "view" has been sorted, filtered or sliced for reading, and cannot predict.
    `origin` says how the list was made. The rules' figures include any `class_weight`.
    Where they conclude actions, `outcome` is the column whose classes their `stats` count.
    """

    rules: PVector[Rule] = field(converter=_vector)
    schema: Schema
    costs: Costs = field(converter=frozen_costs)
    match: Match = "one"
    origin: Derivation = "tree"
    class_weight: tuple[float, ...] | None = field(default=None, kw_only=True, converter=unlisted)
    outcome: Feature | None = field(default=None, kw_only=True)
    _vouched: bool = field(default=False, init=False, eq=False)  # Pickles hold this name.

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> "RuleList": ...
    def __getitem__(self, index: int | slice) -> "Rule | RuleList":
        return self._view(self.rules[index]) if isinstance(index, slice) else self.rules[index]

    def __repr__(self) -> str:
        return f"RuleList(target={self.schema.target.name!r}, {len(self)} rules)"

    def sorted_by(self, key: RuleOrder | Callable[[Rule], Any] = "support") -> "RuleList":
        """A view by falling "support" or "confidence", rising "length" or "conclusion"."""
        keys: dict[str, Callable[[Rule], Any]] = {
            "support": lambda rule: -rule.support,
            "confidence": lambda rule: (-(rule.confidence or 0), -rule.support),
            "length": lambda rule: len(rule.conditions),
            "conclusion": lambda rule: self.schema.target.encode(rule.conclusion),
        }
        chosen = key if callable(key) else keys[checks.one_of("key", key, keys)]
        return self._view(sorted(self, key=chosen))

    def for_class(self, label: object) -> "RuleList":
        """A view of the rules that conclude this class."""
        wanted = self.schema.classes[class_code(self.schema.target, label, "for_class")]
        return self._view(rule for rule in self if rule.conclusion == wanted)

    def vouched(self, **changes: Any) -> "RuleList":
        """A copy that the package vouches for, and so never checks. `evolve` drops the mark."""
        made = evolve(self, **changes)
        object.__setattr__(made, "_vouched", True)
        return made

    def _view(self, rules: Iterable[Rule]) -> "RuleList":
        if self._vouched:
            return self.vouched(rules=rules, match="view")
        return evolve(self, rules=rules, match="view")

    @property
    def concludes(self) -> Conclusion:
        """What the rules conclude. A policy concludes actions too, for states of knowledge."""
        if self.origin == "policy":
            return "policy"
        if self.outcome or self.origin == "actions":
            return "action"
        return "class" if self.schema.classes else "number"

    def by_priority(self, user: str) -> list[Rule]:
        """The rules in an order in which the first match answers, and the last takes the rest."""
        if self.concludes == "policy" and not self.rules:
            raise OptionError(f"{user} needs a policy, and this model has no decision.")
        if self.match == "view":
            raise OptionError(
                f"{user} needs a whole rule list. A sorted, filtered or sliced one is for reading."
            )
        return list(self)[::-1] if self.match == "last" else list(self)

    @property
    def _labelled(self) -> Schema:
        """The schema of rows whose outcome is known."""
        return evolve(self.schema, target=self.outcome) if self.outcome else self.schema

    @property
    def bare(self) -> str:
        """How a rule without conditions reads: "first", "always" or "else"."""
        if self.concludes == "policy":
            return "first"
        return "always" if len(self) == 1 and self.match != "view" else "else"

    @cached_property
    def tested(self) -> dict[str, Feature]:
        names = {condition.feature for rule in self for condition in rule.conditions}
        return {feature.name: feature for feature in self.schema.features if feature.name in names}

    @cached_property
    def is_named(self) -> bool:
        return any(rule.name is not None for rule in self)

    @property
    def readings(self) -> dict[str, dict[str, object]]:
        """How a file's cells are read, for the tested columns in which that matters."""
        found = {name: feature.notation.decisive() for name, feature in self.tested.items()}
        return {name: settings for name, settings in found.items() if settings}


def per_condition(
    rules: RuleList, render: Callable[[Condition, Feature], T]
) -> Callable[[Condition], T]:
    """`render`, called once for each condition that the rules share."""
    done: dict[int, T] = {}
    features = rules.tested

    def rendered(condition: Condition) -> T:
        key = id(condition)
        if key not in done:
            done[key] = render(condition, features[condition.feature])
        return done[key]

    return rendered
