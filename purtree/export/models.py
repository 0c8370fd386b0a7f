"""What can be read as rules."""

from typing import TypeAlias

from purtree.decide._policy import policy_rules
from purtree.decide._solve import Solution
from purtree.errors import OptionError
from purtree.rules.extract import tree_rules
from purtree.rules.records import RuleList
from purtree.tree.record import Tree

Model: TypeAlias = Tree | RuleList | Solution


def to_rules(model: Model) -> RuleList:
    """The if-then rules of a tree, or the policy of a solved decision model.

    A tree gives one rule for each leaf that a row could reach, with one condition for each column
    tested on the way. Every row matches exactly one, even with missing or unseen values.

    A policy has a rule for each state of knowledge in which something is decided, in order of time.
    For a row of what is known so far, the last rule that matches gives the action.

    >>> import purtree as pt
    >>> rule = pt.to_rules(pt.id3(pt.examples.weather()))[0]
    >>> rule.conditions, rule.conclusion, rule.support, rule.confidence
    ((OneOf(feature='Outlook', values=('overcast',), missing=False),), 'yes', 4.0, 1.0)
    """
    if isinstance(model, RuleList):
        return model
    if isinstance(model, Tree):
        return tree_rules(model)
    if isinstance(model, Solution):
        return policy_rules(model)
    raise OptionError(f"Expected a tree, a rule list or a solution, not {type(model).__name__}.")
