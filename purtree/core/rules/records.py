"""Rules and lists of rules."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, TypeAlias, TypeVar, overload

import numpy as np
from attrs import evolve, field, frozen
from attrs.converters import optional
from pyrsistent import pvector
from pyrsistent.typing import PVector
from toolz import unique

from purtree.base import checks
from purtree.base.checks import find_name
from purtree.base.choices import RuleOrder, TextStyle
from purtree.base.display import Say, Tabled
from purtree.base.errors import OptionError
from purtree.base.frozen import EMPTY, FrozenDict, derived, frozen_dict, unlisted
from purtree.base.phrases import shown
from purtree.base.tables import Table
from purtree.base.values import Answer, Answers, Floats, Ints, Value
from purtree.base.words import words
from purtree.core.data.dataset import label_array
from purtree.core.data.profiles import Profiles, profiles_within
from purtree.core.data.schema import Feature, Schema, class_code
from purtree.core.rules.match import Gate, first_match, first_matches
from purtree.core.tree.conditions import Condition, Interval, worded_alone
from purtree.core.tree.costs import Costs
from purtree.core.tree.stats import Counts, Stats, as_stats, merge

T = TypeVar("T")

Match: TypeAlias = Literal["one", "first", "last", "view"]
Conclusion: TypeAlias = Literal["class", "number", "action", "policy"]
Derivation: TypeAlias = Literal["tree", "shortened", "generalized", "actions", "policy", "written"]


def _unless_nan(number: float) -> float | None:
    return None if isinstance(number, float) and math.isnan(number) else number


@frozen
class Rule:
    """If all the conditions hold, then the conclusion.

    `support` is the training weight behind the rule or, in a policy, the chance of reaching it,
    which is NaN if the model has no probabilities.
    `confidence` is the share of that weight with the concluded class, and None without classes.
    `stats` are the observed counts or moments that the conclusion rests on: for a branch without
    rows, its parent's. `value` is the expected value of a concluded action. A `name` serves as a
    reason code, and is shared by the parts of what was named as one. `answers` names the column
    that is concluded, and its list fills that in.

    `shares` are the model's rates, where shrinking has moved them from those of `stats`. In a
    tree's rule, `doubted` is what is left of the observed rates, or of the mean, if every split
    above it had its usual luck. It widens an interval on the training rows.
    """

    number: int
    conditions: tuple[Condition, ...] = field(converter=unlisted)
    conclusion: Answer
    support: float = field(eq=_unless_nan)
    confidence: float | None = None
    stats: Stats | None = field(default=None, converter=optional(as_stats))
    value: float | None = None
    shares: tuple[float, ...] | None = field(
        default=None, kw_only=True, repr=False, converter=unlisted
    )
    name: str | None = field(default=None, kw_only=True, repr=False)
    doubted: tuple[float, ...] | None = field(
        default=None, kw_only=True, repr=False, converter=unlisted
    )
    answers: str = field(default="", kw_only=True, repr=False)

    @property
    def rates(self) -> tuple[float, ...]:
        """The model's rate of each class, or nothing if the rule has no class counts."""
        if self.shares or not isinstance(self.stats, Counts) or not self.stats.weight:
            return self.shares or ()
        weight = self.stats.weight
        return tuple([count / weight for count in self.stats.counts])

    def __str__(self) -> str:
        return sentence_alone(self, words("en"))


def sentence_alone(rule: Rule, say: Say) -> str:
    """A rule whose list is not at hand."""
    name = "" if rule.name is None else f"{shown(rule.name)}: "
    premise = f" {say['and']} ".join(worded_alone(own, say) for own in rule.conditions)
    bare = say["else" if rule.number > 1 else "always"]
    opening = f"{say['if']} {premise} {say['then']}" if premise else bare
    column = f"{shown(rule.answers)} = " if rule.answers else ""
    return f"{name}{opening} {column}{shown(rule.conclusion)}"


def pooled_rule(
    number: int, conditions: tuple[Condition, ...], members: Sequence[Rule], schema: Schema
) -> Rule:
    """One rule that stands for several with the same conclusion, and has all their rows."""
    filled, first = [rule for rule in members if rule.support] or members[:1], members[0]
    support = sum(rule.support for rule in filled)
    parts = [rule.stats for rule in filled if rule.stats]
    stats = merge(parts) if len(parts) == len(filled) else None
    confidence = value = None
    if first.confidence is not None and isinstance(stats, Counts):
        confidence = stats[schema.target.codes[first.conclusion]] / sum(stats)
    if first.value is not None:
        value = (
            sum((r.value or 0) * r.support / support for r in filled) if support else first.value
        )

    def mean(rates: Sequence[tuple[float, ...] | None]) -> tuple[float, ...] | None:
        if not all(rates):
            return None
        return tuple(np.average(np.array(rates), 0, [r.support or 1 for r in filled]).tolist())

    return evolve(
        first,
        number=number,
        conditions=conditions,
        support=support,
        confidence=confidence,
        stats=stats,
        value=value,
        shares=mean([rule.shares for rule in filled]),
        doubted=mean([rule.doubted for rule in filled]),
    )


def _vector(rules: Iterable[Rule]) -> PVector[Rule]:
    return pvector(rules)


@frozen(repr=False)
class RuleList(Tabled, Sequence[Rule]):
    """A sequence of rules, with the schema of the rows that they apply to.

    `match` says which rule answers for a row: the only "one" that it meets, the "first", or the
    "last". A "view" has been sorted, filtered or sliced for reading, and cannot predict.
    `origin` says how the list was made. The schema's target is the outcome, whose classes the
    rules' `stats` count. Where they conclude actions, `action` is the column of those.
    The other fields are as in a `Tree`.
    """

    rules: PVector[Rule] = field(converter=_vector)
    schema: Schema
    costs: Costs = field(default=EMPTY, converter=frozen_dict)
    match: Match = "one"
    origin: Derivation = "tree"
    class_weight: tuple[float, ...] | None = field(default=None, kw_only=True, converter=unlisted)
    action: Feature | None = field(default=None, kw_only=True)
    calibrated: bool = field(default=False, kw_only=True)

    profiles: Profiles = field(default=EMPTY, kw_only=True, eq=False, converter=frozen_dict)
    is_checked: bool = field(default=False, init=False, eq=False)  # Only spares a second check.

    def __attrs_post_init__(self) -> None:
        names = list(self.schema.positions)
        conditions = (c for rule in self.rules if isinstance(rule, Rule) for c in rule.conditions)
        named = unique(getattr(condition, "feature", "") for condition in conditions)
        schema = self.schema.disclosing(find_name(name, names) or "" for name in named)
        object.__setattr__(self, "schema", schema)
        object.__setattr__(self, "profiles", profiles_within(self.profiles, schema))
        object.__setattr__(self, "rules", _self_describing(self))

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
        return f"RuleList(target={self.answer.name!r}, {len(self)} rules)"

    def sorted_by(self, key: RuleOrder | Callable[[Rule], Any] = "support") -> "RuleList":
        """A view by falling "support" or "confidence", rising "length" or "conclusion"."""
        keys: dict[str, Callable[[Rule], Any]] = {
            "support": lambda rule: -rule.support,
            "confidence": lambda rule: (-(rule.confidence or 0), -rule.support),
            "length": lambda rule: len(rule.conditions),
            "conclusion": lambda rule: self.answer.encode(rule.conclusion),
        }
        chosen = key if callable(key) else keys[checks.one_of("key", key, keys)]
        return self._view(sorted(self, key=chosen))

    def for_class(self, label: object) -> "RuleList":
        """A view of the rules that conclude this class."""
        wanted = self.answer.categories[class_code(self.answer, label, "for_class")]
        return self._view(rule for rule in self if rule.conclusion == wanted)

    def vouched(self, **changes: Any) -> "RuleList":
        """A copy that the package vouches for, and so never checks. `evolve` drops the mark."""
        made = evolve(self, **changes)
        object.__setattr__(made, "is_checked", True)
        return made

    def _view(self, rules: Iterable[Rule]) -> "RuleList":
        if self.is_checked:
            return self.vouched(rules=rules, match="view")
        return evolve(self, rules=rules, match="view")

    @property
    def concludes(self) -> Conclusion:
        """What the rules conclude. A policy concludes actions too, for states of knowledge."""
        if self.origin == "policy":
            return "policy"
        if self.action or self.origin == "actions":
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
    def answer(self) -> Feature:
        """The column that it answers: the target, or that of its actions."""
        return self.action or self.schema.target

    @property
    def actions(self) -> tuple[Value, ...]:
        return self.action.categories if self.action else ()

    @property
    def rule_list(self) -> "RuleList":
        """Itself, checked: in its columns' own values, and without a gap."""
        from purtree.core.rules.checking import checked_rules

        return checked_rules(self)

    @cached_property
    def _gates(self) -> list[list[Gate]]:
        gate = per_condition(self, Gate.of)
        return [list(map(gate, rule.conditions)) for rule in self.by_priority("Predicting")]

    @derived
    def answers(self) -> Answers:
        """What each rule concludes, as `predict` returns it."""
        return label_array([rule.conclusion for rule in self])

    @derived
    def rates(self) -> Floats | None:
        """Each rule's rate of each class, if they all have counts."""
        counts = [rule.stats.counts if isinstance(rule.stats, Counts) else () for rule in self]
        if not all(len(own) == len(self.schema.classes) and any(own) for own in counts):
            return None
        if all(rule.shares for rule in self):
            return np.array([rule.shares for rule in self])
        return np.asarray(counts / np.sum(counts, axis=1, keepdims=True))

    def rules_of(self, n_rows: int, columns: Mapping[str, Floats]) -> Ints:
        """For each of some encoded rows, the position of the rule that answers for it."""
        if n_rows == 1:
            row = {name: float(columns[name][0]) for name in self.tested}
            found: Ints = np.array([first_match(self._gates, row)])
        else:
            found = first_matches(self.by_priority("Predicting"), self.tested, n_rows, columns)
        return len(self) - 1 - found if self.match == "last" else found

    @property
    def bare(self) -> str:
        """How a rule without conditions reads: "first", "always" or "else"."""
        if self.concludes == "policy":
            return "first"
        return "always" if len(self) == 1 and self.match != "view" else "else"

    @cached_property
    def tested(self) -> Mapping[str, Feature]:
        names = {condition.feature for rule in self for condition in rule.conditions}
        return self.schema.only(names)

    @cached_property
    def is_named(self) -> bool:
        return any(rule.name is not None for rule in self)

    @property
    def readings(self) -> Mapping[str, Mapping[str, object]]:
        """How a file's cells are read, for the tested columns in which that matters."""
        found = {name: feature.notation.decisive() for name, feature in self.tested.items()}
        return FrozenDict(
            {name: FrozenDict(settings) for name, settings in found.items() if settings}
        )

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        from purtree.core.rules.text import rule_table

        return rule_table(self.rule_list, say, plain=style == "plain")


def _self_describing(listed: RuleList) -> PVector[Rule]:
    """The rules, each knowing enough to print itself: what it answers, and its dates for dates."""
    name = "" if listed.origin == "policy" else listed.answer.name
    kinds = {
        feature.name: feature.kind for feature in listed.schema.features if feature.is_temporal
    }

    def dated(condition: Condition) -> Condition:
        kind = kinds.get(getattr(condition, "feature", ""))
        if kind and isinstance(condition, Interval) and condition.kind != kind:
            return evolve(condition, kind=kind)
        return condition

    def described(rule: Rule) -> Rule:
        if not isinstance(rule, Rule):  # A check says so.
            return rule
        if kinds:
            rule = evolve(rule, conditions=tuple(map(dated, rule.conditions)))
        return rule if rule.answers == name else evolve(rule, answers=name)

    return pvector(map(described, listed.rules))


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
