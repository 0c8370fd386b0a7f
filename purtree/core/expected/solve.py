"""Rolling a model back from its outcomes."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Literal, TypeAlias, Unpack

from attrs import field, frozen

from purtree.base.checks import suggest
from purtree.base.choices import TextStyle
from purtree.base.display import Printed, Row, Say, shown_fields
from purtree.base.errors import ModelError, OptionError
from purtree.base.frozen import frozen_dict
from purtree.base.tables import Table, plain_table
from purtree.core.expected.arithmetic import Number, anywhere, greatest, least, tidy, tied
from purtree.core.expected.attitude import attitude, expectation
from purtree.core.expected.distributions import sampler
from purtree.core.expected.model import (
    Branch,
    Fork,
    Model,
    ModelNode,
    Settings,
    at_line,
    configured,
)
from purtree.core.expected.resolve import Resolved, Stop, distinct_nodes, path_to, resolve
from purtree.core.rules.records import RuleList
from purtree.core.tree.record import Tree
from purtree.core.tree.traversal import fold, walk


def is_bare_wait(branch: Branch) -> bool:
    return branch.years != 0 and branch.yearly == 0


def first_bare_wait(model: Model) -> Branch | None:
    forks = (node for node in distinct_nodes(model.root) if isinstance(node, Fork))
    return next((b for fork in forks for b in fork.branches if is_bare_wait(b)), None)


def _require_yearly(model: Model) -> None:
    if branch := first_bare_wait(model):
        raise ModelError(
            f"{at_line(branch._line)}The branch {branch.name!r} has years without yearly. For a "
            'sum that is paid each year, write yearly in place of amount. To wait, give yearly "0".'
        )


def reviewed(model: Model) -> Resolved:
    resolved = resolve(model)
    if model._is_reviewed:
        return resolved
    for test in model.tests:
        for result, chance in resolved.beliefs.shares(test.name, {}).items():
            if not chance:
                raise ModelError(
                    f"{model._at('tests', test.name)}The result {result!r} of the test "
                    f"{test.name!r} cannot occur: its probability is 0."
                )
    _require_yearly(model)
    for name, _ in model.uncertain:
        sampler(model, name, resolved)
    return resolved


@frozen
class SolvedNode:
    """A node, the branch into it, and their worth. Amounts are discounted to the start.

    `value` looks forward from the node, and `sunk` sums the amounts on the way there, of which
    `amount` is the last branch's. `parent`, `children` and `best` are positions in the solution's
    nodes. `best` holds a decision's best options: several if they tie, of which the first is taken.
    """

    kind: Literal["decision", "chance", "outcome"]
    name: str
    branch: str
    probability: Number | None
    amount: Number
    sunk: Number
    parent: int
    children: range
    settled: bool = field(repr=False)
    value: Number
    best: tuple[int, ...]

    @property
    def branch_value(self) -> Number:
        """The worth of taking the branch into this node, looking forward."""
        return tidy(self.amount + self.value)

    @property
    def total(self) -> Number:
        """The node's value with sunk costs."""
        return tidy(self.sunk + self.value)

    def as_json(self) -> object:
        return shown_fields(self, "branch_value", "total")


@frozen
class Choice:
    """The option to take at the decision that these branches lead to."""

    path: tuple[str, ...]
    decision: str
    option: str


@frozen
class Strategy(Row):
    """A choice at every decision that can be reached, and what follows from them.

    `profile` pairs each total payoff with its probability, lowest first. `value` follows the
    model's criterion. A loss is a negative gain, or a positive cost. What needs probabilities that
    the model lacks is NaN.
    """

    choices: tuple[Choice, ...]
    value: Number
    expected_value: Number
    profile: tuple[tuple[Number, Number], ...]
    chance_of_loss: Number

    @classmethod
    def tabulate(cls, rows: Sequence["Strategy"], say: Say) -> Table:
        from purtree.core.expected.text import strategy_table

        return strategy_table(rows, say)


def share_of(stops: Sequence[Stop | SolvedNode], index: int) -> Number:
    """The chance of a node, given its parent: 1 for an option, and NaN where none is known."""
    stop = stops[index]
    if stop.probability is not None:
        return stop.probability
    return math.nan if index and stops[stop.parent].kind == "chance" else 1


def strategy_of(
    stops: Sequence[Stop | SolvedNode],
    reached: Iterable[int],
    model: Model,
    parameters: Mapping[str, Number],
    made: dict[int, Choice],
) -> Strategy:
    """The strategy under which these nodes are reached, listed each after its parent.

    `made` keeps the choice of each option, which strategies then share.
    """
    chances: dict[int, Number] = {-1: 1}
    payoffs: defaultdict[Number, Number] = defaultdict(int)
    choices = []
    for index in reached:
        stop = stops[index]
        chances[index] = tidy(chances[stop.parent] * share_of(stops, index))
        if index and stops[stop.parent].kind == "decision":
            if index not in made:
                made[index] = Choice(
                    path_to(stops, stop.parent), stops[stop.parent].name, stop.branch
                )
            choices.append(made[index])
        if not stop.children and chances[index]:
            payoffs[stop.sunk] = tidy(payoffs[stop.sunk] + chances[index])
    profile = tuple(sorted(payoffs.items()))
    losing = sum(p for payoff, p in profile if (payoff < 0 if model.goal == "max" else payoff > 0))
    value = attitude(model, parameters)(profile, 0)
    return Strategy(tuple(choices), value, expectation(profile), profile, tidy(losing))


@frozen(repr=False)
class Solution(Printed):
    """A rolled-back model. `nodes` lists the nodes level by level, the root first."""

    model: Model
    parameters: Mapping[str, Number] = field(converter=frozen_dict)
    nodes: tuple[SolvedNode, ...]

    def __repr__(self) -> str:
        return f"Solution(value={self.value}, {len(self.nodes)} nodes)"

    @property
    def value(self) -> Number:
        """An int or a Fraction wherever the arithmetic could be exact, else a float."""
        return self.nodes[0].total

    @property
    def rule_list(self) -> RuleList:
        """The rules of the best policy."""
        from purtree.core.expected.policy import policy_rules

        return policy_rules(self)

    def at(self, path: Sequence[str] = ()) -> SolvedNode:
        """The node that these branch names lead to."""
        node = self.nodes[0]
        for name in [path] if isinstance(path, str) else path:
            below = {self.nodes[child].branch: self.nodes[child] for child in node.children}
            if name not in below:
                raise OptionError(
                    f"The path {list(path)} has no branch {name!r}. {suggest(name, below)}"
                )
            node = below[name]
        return node

    def _taken(self, index: int) -> Sequence[int]:
        """The children of a node that the policy can go on to."""
        return self.nodes[index].best[:1] or self.nodes[index].children

    @cached_property
    def strategy(self) -> Strategy:
        """The best strategy, with its risk profile."""
        return strategy_of(self.nodes, walk(0, self._taken), self.model, self.parameters, {})

    @property
    def ties(self) -> tuple[Choice, ...]:
        """The options that are as good as the one taken at their decision."""
        return tuple(
            Choice(path_to(self.nodes, index), node.name, self.nodes[other].branch)
            for index, node in enumerate(self.nodes)
            for other in node.best[1:]
        )

    def table(self, say: Say, style: TextStyle = "exact") -> Table:
        """Its rows are the nodes, which the text lays out as an outline."""
        from purtree.core.expected.text import whole_solution

        columns = plain_table((), SolvedNode, say).columns
        return Table(self.nodes, columns, whole_solution(self, say), is_laid_out=True)

    def as_json(self) -> object:
        return {name: getattr(self, name) for name in ("value", "parameters", "strategy", "nodes")}

    def _repr_svg_(self) -> str:
        from purtree.formats.pictures.svg import to_svg

        return to_svg(self)


def worth_of(
    model: Model,
    stops: Sequence[Stop],
    parameters: Mapping[str, Number],
    below: Callable[[int], Sequence[int]] | None = None,
    solved: dict[int, SolvedNode] | None = None,
    start: int = 0,
) -> Number:
    """The rollback. A node with one child `below` it is certain. `solved` keeps each node."""
    worth = attitude(model, parameters)
    better = greatest if model.goal == "max" else least

    def combine(index: int, values: tuple[Number, ...]) -> Number:
        stop = stops[index]
        value: Number = values[0] if values else 0
        best: tuple[int, ...] = ()
        if stop.kind == "decision":
            value = better(*values)
            if solved is not None:
                best = tuple(
                    c for c, v in zip(stop.children, values, strict=True) if tied(v, value)
                )
                value = values[best[0] - stop.children.start]
        elif len(values) > 1:
            shares = (share_of(stops, child) for child in stop.children)
            pairs = zip(values, shares, strict=True)
            value = worth([(v, p) for v, p in pairs if anywhere(p != 0)], stop.sunk)
        if solved is not None:
            solved[index] = SolvedNode(*stop, value, best)
        return tidy(stop.amount + value)

    return fold(combine, start, below or (lambda index: stops[index].children))


def roll_back(model: Model, stops: Sequence[Stop], parameters: Mapping[str, Number]) -> Solution:
    solved: dict[int, SolvedNode] = {}
    worth_of(model, stops, parameters, solved=solved)
    return Solution(model, parameters, tuple(map(solved.__getitem__, range(len(stops)))))


def solve(model: Model | ModelNode, **settings: Unpack[Settings]) -> Solution:
    """The worth of every node and the best option at every decision.

    `settings` override the model's own: parameters, goal, criterion, discount, risk_tolerance,
    utility and payoffs. Time is linear in the number of nodes.

    >>> import purtree as pt
    >>> solution = pt.decide.solve(pt.examples.factory())
    >>> solution.value, [choice.option for choice in solution.strategy.choices]
    (719, ['build the small plant', 'expand'])
    """
    chosen = configured(model, settings)
    if settings and not (isinstance(model, Model) and model._is_reviewed):
        _require_yearly(chosen)
    resolved = resolve(chosen) if settings else reviewed(chosen)
    return roll_back(chosen, resolved.stops, resolved.parameters)


RuleSource: TypeAlias = Tree | RuleList | Solution
