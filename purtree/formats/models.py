"""Whatever can be read as rules, and its file."""

from typing import TypeAlias, overload

from attrs import evolve

from purtree.base.errors import OptionError
from purtree.base.values import Value
from purtree.core.constraints.monotone import directions_for
from purtree.core.expected.policy import policy_rules
from purtree.core.expected.solve import Solution
from purtree.core.rules.model import Model
from purtree.core.rules.records import RuleList
from purtree.core.rules.shorten import shortened
from purtree.core.tree.record import Tree

RuleSource: TypeAlias = Tree | RuleList | Solution


def to_rules(model: RuleSource) -> RuleList:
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
    if isinstance(model, Model):
        return model.rule_list
    if isinstance(model, Solution):
        return policy_rules(model)
    raise OptionError(f"Expected a tree, a rule list or a solution, not {type(model).__name__}.")


def shorten(rules: RuleSource) -> RuleList:
    """Fewer and shorter rules that give every possible row the same conclusion.

    Rules are merged, lose the conditions that their order makes needless, and end in a default.
    The first match wins. A rule's figures pool those of the leaves that it stands for, so
    probabilities can change. A list that is already ordered is returned as it is.

    Prefer this to `generalize`, which simplifies further but changes some rows' answers.

    >>> import purtree as pt
    >>> [len(rule.conditions) for rule in pt.shorten(pt.id3(pt.examples.weather()))]
    [2, 2, 0]
    """
    return shortened(to_rules(rules))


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
