"""What a tree and a rule list both offer, so that whatever uses a model is written once.

- `schema`: the columns, with the outcome as its target.
- `answer`: the column that it concludes, and `actions`, if that is not the target.
- `tested`: the features that it needs.
- `rule_list`: its rules.
- `rules_of(n_rows, columns)`: which of them each row gets.
- `costs`, `class_weight`, `calibrated` and `profiles`.
"""

from typing import Protocol, TypeAlias, overload

from attrs import evolve

from purtree.base.errors import OptionError
from purtree.base.remedies import remedy
from purtree.base.values import Floats, Value
from purtree.core.constraints.monotone import directions_for
from purtree.core.rules.records import RuleList
from purtree.core.rules.shorten import shortened
from purtree.core.tree.record import Tree

Model: TypeAlias = Tree | RuleList


class HasRules(Protocol):
    """A model, or a solved decision."""

    @property
    def rule_list(self) -> RuleList: ...


def has_classes(rules: RuleList) -> bool:
    return rules.concludes == "class"


def _is_rated(rules: RuleList) -> bool:
    """Actions have rates where they come from a tree's policy, or where an event is named."""
    is_policy = rules.origin in ("tree", "shortened") or rules.schema.event is not None
    return has_classes(rules) or bool(rules.action and rules.schema.classes and is_policy)


def has_shares(rules: RuleList) -> bool:
    return _is_rated(rules) and rules.rates is not None


def class_shares(rules: RuleList, user: str) -> Floats:
    """Each rule's class proportions."""
    if rules.rates is None or not _is_rated(rules):
        if not _is_rated(rules):
            advice = " For the rates beside actions, name the event." if rules.action else ""
            raise OptionError(f"{user} needs a classification model, with classes.{advice}")
        raise OptionError(
            f"{user} needs a classification model, with class counts in every rule's stats. "
            f"To count rules, give {remedy('purtree.parse_rules')} a table."
        )
    return rules.rates


def gives_rates(rules: RuleList) -> bool:
    """A shortened rule pools several leaves, so its rate is not that of the model for any row."""
    return has_shares(rules) and rules.origin != "shortened"


def given_rates(rules: RuleList, user: str) -> Floats:
    """Each rule's class proportions, as probabilities for the rows that it answers."""
    shares = class_shares(rules, user)
    if not gives_rates(rules):
        raise OptionError(
            f"{user} needs the rules as they were before shortening. A shortened list keeps the "
            "answers, and not the probabilities."
        )
    return shares


def hides_rates(rules: RuleList) -> bool:
    """Whether every rule has the same label, while their rates differ."""
    if not (has_classes(rules) and gives_rates(rules)):
        return False
    return len({rule.conclusion for rule in rules}) == 1 < len({rule.rates for rule in rules})


def to_rules(model: HasRules) -> RuleList:
    """The if-then rules of a tree, or the policy of a solved decision model.

    A tree gives one rule for each leaf that a row could reach, with one condition for each column
    tested on the way. Every row matches exactly one, even with missing or unseen values.

    A policy has a rule for each state of knowledge in which something is decided, earliest first.
    For a row of what is known so far, the last rule that matches gives the action.

    >>> import purtree as pt
    >>> rule = pt.to_rules(pt.id3(pt.examples.weather()))[2]
    >>> rule.conditions, rule.conclusion, rule.support, rule.confidence
    ((OneOf(feature='Outlook', values=('overcast',), missing=False),), 'yes', 4.0, 1.0)
    """
    if not hasattr(type(model), "rule_list"):
        raise OptionError(
            f"Expected a tree, a rule list or a solution, not {type(model).__name__}."
        )
    return model.rule_list


def shorten(rules: HasRules) -> RuleList:
    """Fewer and shorter rules that give every possible row the same conclusion.

    Rules are merged, lose the conditions that their order makes needless, and end in a default.
    The first match wins. A rule's figures pool those of the leaves that it stands for, so the
    list gives no probabilities. A list that is already ordered is returned as it is, and so is
    that of an event whose rules differ only in their rates.

    Prefer this to `generalize`, which simplifies further but changes some rows' answers.

    >>> import purtree as pt
    >>> [len(rule.conditions) for rule in pt.shorten(pt.id3(pt.examples.weather()))]
    [2, 2, 0]
    """
    listed = to_rules(rules)
    if listed.match == "one" and listed.schema.event is not None and hides_rates(listed):
        return listed
    short = shortened(listed)
    is_pooled = short is not listed and has_shares(listed)
    return short.vouched(origin="shortened") if is_pooled else short


@overload
def for_event(model: Tree, event: Value | None) -> Tree: ...


@overload
def for_event(model: RuleList, event: Value | None) -> RuleList: ...


def for_event(model: Tree | RuleList, event: Value | None) -> Tree | RuleList:
    """The same model, with the rate of another class wanted, or of none."""
    schema = evolve(model.schema, event=event)
    if isinstance(model, RuleList):
        return model.vouched(schema=schema)
    constraints = model.constraints if event is None else directions_for(model, schema)
    return evolve(model, schema=schema, constraints=constraints)
