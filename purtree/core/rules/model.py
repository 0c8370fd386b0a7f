"""What a tree and a rule list both offer, so that whatever uses a model is written once.

- `schema`: the columns, with the outcome as its target.
- `answer`: the column that it concludes, and `actions`, if that is not the target.
- `tested`: the features that it needs.
- `rule_list`: its rules.
- `rules_of(n_rows, columns)`: which of them each row gets.
- `costs`, `class_weight`, `calibrated` and `profiles`.
"""

from typing import TypeAlias

import numpy as np

from purtree.base.errors import OptionError
from purtree.base.remedies import remedy
from purtree.base.values import Floats
from purtree.core.rules.records import RuleList
from purtree.core.tree.record import Tree
from purtree.core.tree.stats import Counts

Model: TypeAlias = Tree | RuleList


def has_classes(rules: RuleList) -> bool:
    return rules.concludes == "class"


def _is_rated(rules: RuleList) -> bool:
    """Actions have rates where they come from a tree's policy, or where an event is named."""
    is_policy = rules.origin in ("tree", "shortened") or rules.schema.event is not None
    return has_classes(rules) or bool(rules.action and rules.schema.classes and is_policy)


def has_shares(rules: RuleList) -> bool:
    width = len(rules.schema.classes)
    counted = (
        isinstance(r.stats, Counts) and len(r.stats) == width and any(r.stats) for r in rules
    )
    return _is_rated(rules) and all(counted)


def class_shares(rules: RuleList, user: str) -> Floats:
    """Each rule's class proportions."""
    if not has_shares(rules):
        if not _is_rated(rules):
            advice = " For the rates beside actions, name the event." if rules.action else ""
            raise OptionError(f"{user} needs a classification model, with classes.{advice}")
        raise OptionError(
            f"{user} needs a classification model, with class counts in every rule's stats. "
            f"To count rules, give {remedy('purtree.parse_rules')} a table."
        )
    return np.array([rule.rates for rule in rules])
