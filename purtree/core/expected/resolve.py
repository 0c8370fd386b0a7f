"""Checking a model and working out its numbers: a flat list of nodes, ready to roll back."""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from attrs import frozen
from pyrsistent import pmap
from pyrsistent.typing import PMap
from toolz import groupby

from purtree.base.checks import listing, suggest
from purtree.base.errors import ModelError
from purtree.base.remedies import remedy
from purtree.core.expected.arithmetic import Number, anywhere, tidy
from purtree.core.expected.beliefs import Beliefs, Known, Shares, beliefs_of, shares_of
from purtree.core.expected.figures import parameter_values, payments_of
from purtree.core.expected.model import (
    Branch,
    Chance,
    Decision,
    Fork,
    Model,
    ModelNode,
    Outcome,
    at_line,
)
from purtree.core.tree.traversal import fold

MAX_NODES = 1_000_000
_PATH_SHOWN = 300  # The characters of a path that a message keeps.
Facts: TypeAlias = PMap[str, str]


class Stop(NamedTuple):
    """A node and the branch into it, whose `amount` is discounted to the start.

    `sunk` is the sum of the amounts from the root to here. A chance that repeats one earlier on
    its path is `settled`: it has only the child that agrees. The `probability` is None after a
    decision, and after a chance that gives none.
    """

    kind: Literal["decision", "chance", "outcome"]
    name: str
    branch: str
    probability: Number | None
    amount: Number
    sunk: Number
    parent: int
    children: range
    settled: bool


@frozen
class Resolved:
    """The nodes level by level, the parameters' values, and the probabilities of the chances."""

    stops: Sequence[Stop]
    parameters: Mapping[str, Number]
    beliefs: Beliefs


def path_to(stops: Sequence[Any], index: int) -> tuple[str, ...]:
    names = []
    while index > 0:
        names.append(stops[index].branch)
        index = stops[index].parent
    return tuple(reversed(names))


def distinct_nodes(root: ModelNode) -> list[ModelNode]:
    """Each node once, children first, if the model's size is allowed."""
    sizes: dict[int, int] = {}
    nodes = []

    def combine(node: ModelNode, below: tuple[int, ...]) -> int:
        if id(node) not in sizes:
            sizes[id(node)] = 1 + sum(below)
            nodes.append(node)
        if sizes[id(node)] > MAX_NODES:
            raise ModelError(
                f"The model is past the limit of {MAX_NODES:,} nodes, counting each alias's uses."
            )
        return sizes[id(node)]

    fold(combine, root, lambda node: () if id(node) in sizes else node.children)
    return nodes


def _has_probabilities(node: Fork) -> bool:
    return any(branch.probability is not None for branch in node.branches)


def chances_of(model: Model) -> dict[str, list[Chance]]:
    """The nodes of each name, one that gives probabilities first."""
    nodes = (n for n in distinct_nodes(model.root) if isinstance(n, Chance) and n.name)
    return dict(
        groupby(lambda node: node.name, sorted(nodes, key=lambda n: not _has_probabilities(n)))
    )


def lacks_probabilities(model: Model) -> bool:
    """Whether some uncertainty has none at all, so that only its worst or best case can count."""
    unnamed = (n for n in distinct_nodes(model.root) if isinstance(n, Chance) and not n.name)
    firsts = [*unnamed, *(nodes[0] for nodes in chances_of(model).values())]
    return not model.tests and not all(map(_has_probabilities, firsts))


def _check_labels(node: Fork) -> None:
    labels = Counter(branch.name for branch in node.branches)
    if not labels:
        raise ModelError("a node needs at least one branch")
    if len(labels) < len(node.branches):
        raise ModelError(f"two branches are named {labels.most_common(1)[0][0]!r}")
    if isinstance(node, Decision) and _has_probabilities(node):
        raise ModelError("the branches of a decision have no probability")


class _Chances:
    """Checks each chance node against the others of its name, once."""

    def __init__(self, beliefs: Beliefs, parameters: Shares, needs_shares: bool) -> None:
        self.beliefs = beliefs
        self.needs_shares = needs_shares
        self.parameters = parameters
        self.written: dict[str, Mapping[str, Number | None]] = {}
        self.seen: set[tuple[str, int]] = set()

    def check(self, node: Chance, name: str) -> None:
        if (name, id(node)) in self.seen:
            return
        self.seen.add((name, id(node)))
        if name in self.beliefs.tests and _has_probabilities(node):
            raise ModelError("a test's node has no probabilities: they follow from its likelihoods")
        if name in self.beliefs.linked and not _has_probabilities(node):
            results = self.beliefs.shares(name, {})
            if {branch.name for branch in node.branches} != results.keys():
                names = listing(branch.name for branch in node.branches)
                raise ModelError(f"the results that can occur are {listing(results)}, not {names}")
            return
        if self.beliefs.tests and not _has_probabilities(node):
            raise ModelError(
                f"it has no probabilities, and is no test. {suggest(name, self.beliefs.tests)[:-1]}"
            )
        shares: Mapping[str, Number | None] = dict.fromkeys(b.name for b in node.branches)
        if _has_probabilities(node):
            shares = shares_of(((b.name, b.probability) for b in node.branches), self.parameters)
            self.beliefs.priors.setdefault(name, shares)
        elif self.needs_shares:
            raise ModelError(
                f"the branch {node.branches[0].name!r} needs a probability. If none are known, set "
                f"the model's {remedy('criterion')} to maximin or maximax"
            )
        first = self.written.setdefault(name, shares)
        if first is not shares and (
            first.keys() != shares.keys() or any(anywhere(first[r] != shares[r]) for r in first)
        ):
            raise ModelError(
                "another chance node has this name but other results or probabilities. "
                "Nodes with one name are one uncertainty, so name this one differently"
            )


def resolve(
    model: Model,
    *,
    known: Known = pmap(),
    priors: Mapping[str, Shares] = pmap(),
    drawn: Shares = pmap(),
) -> Resolved:
    """Some results may be `known` beforehand, `priors` replaced, or parameters `drawn`."""
    named = chances_of(model)
    parameters = parameter_values(model, drawn)
    payments = payments_of(model, parameters)
    beliefs = beliefs_of(
        model, {name: nodes[0] for name, nodes in named.items()}, parameters, priors
    )
    remembered = {name for name, nodes in named.items() if len(nodes) > 1} | beliefs.linked
    stops: list[Stop] = []
    chances = _Chances(beliefs, parameters, needs_shares=model.criterion == "expected")

    def results(node: Chance, name: str, facts: Facts) -> list[tuple[Branch, Number | None, Facts]]:
        chances.check(node, name)
        if name in facts:
            return [(branch, 1, facts) for branch in node.branches if branch.name == facts[name]]
        shares = beliefs.shares(name, facts) if beliefs.covers(name) else {}
        is_kept = name in remembered
        return [
            (b, shares.get(b.name), facts.set(name, b.name) if is_kept else facts)
            for b in node.branches
        ]

    waiting: deque[tuple[Branch, Number | None, int, int, Facts]] = deque()
    waiting.append((Branch("", model.root), None, -1, 0, pmap(known)))
    while waiting:
        branch, probability, parent, year, facts = waiting.popleft()
        node = branch.then
        index = len(stops)
        line = branch._line
        name = getattr(node, "name", "")
        onward: list[tuple[Branch, Number | None, Facts]] = []
        try:
            amount, year = payments.present_value(branch, year)
            if not isinstance(node, Outcome):
                line = node.branches[0]._line if node.branches else line
                _check_labels(node)
                if isinstance(node, Chance):
                    name = name or f"chance {index}"
                    onward = results(node, name, facts)
                else:
                    onward = [(option, None, facts) for option in node.branches]
        except ModelError as cause:
            path = " > ".join([*path_to(stops, parent), branch.name] if index else ["the root"])
            where = path if len(path) < _PATH_SHOWN else f"… {path[-_PATH_SHOWN:]}"
            if name:
                where += f" ({name!r})"
            raise ModelError(f"{at_line(line)}At {where}: {cause}.") from None
        kind: Any = "decision" if isinstance(node, Decision) else "chance" if onward else "outcome"
        sunk = tidy(stops[parent].sunk + amount) if index else amount
        first = index + 1 + len(waiting)
        below = range(first, first + len(onward))
        settled = kind == "chance" and name in facts
        stops.append(
            Stop(kind, name, branch.name, probability, amount, sunk, parent, below, settled)
        )
        waiting.extend([(b, share, index, year, further) for b, share, further in onward])
    return Resolved(stops, parameters, beliefs)
