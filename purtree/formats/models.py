"""Whatever can be read as rules, and its file."""

from typing import Any, TypeAlias, overload

from attrs import evolve

from purtree.base.errors import OptionError
from purtree.base.files import FilePath
from purtree.base.values import Value
from purtree.core.constraints.kinds import checked_constraints
from purtree.core.constraints.monotone import directions_for
from purtree.core.data.schema import Schema
from purtree.core.expected.policy import policy_rules
from purtree.core.expected.solve import Solution
from purtree.core.rules.checking import checked_rules
from purtree.core.rules.extract import tree_rules
from purtree.core.rules.generalize import generalized
from purtree.core.rules.records import RuleList
from purtree.core.rules.shorten import shortened
from purtree.core.tree.record import Tree, require_tree
from purtree.formats.store import rules as list_file
from purtree.formats.store import trees as tree_file
from purtree.formats.store.shared import read_document, write_document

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
    if isinstance(model, RuleList):
        return checked_rules(model)
    if isinstance(model, Tree):
        return tree_rules(model)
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
    return generalized(to_rules(rules), data, confidence)


def labelled_schema(model: Tree | RuleList) -> Schema:
    """The columns of rows whose outcome is known."""
    return model.schema if isinstance(model, Tree) else model._labelled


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


def save(tree: Tree | RuleList, path: FilePath) -> None:
    """Write a tree or a rule list as JSON in one step, so a failure leaves an old file whole."""
    if isinstance(tree, RuleList):
        write_document(path, list_file.rules_document(checked_rules(tree)))
    else:
        write_document(path, tree_file.tree_document(require_tree(tree, "save")))


def load(path: FilePath) -> Tree | Any:  # A union with RuleList would fail typed scripts on trees.
    """Read the tree or rule list that `save` wrote. A damaged file raises a ModelError."""

    def read_tree(document: dict[str, Any]) -> Tree | RuleList:
        return tree_file.read_tree(document, checked_constraints)

    return read_document(
        path,
        {
            tree_file.FORMAT: (tree_file.VERSION, read_tree),
            list_file.FORMAT: (list_file.VERSION, list_file.read_rule_list),
        },
    )
