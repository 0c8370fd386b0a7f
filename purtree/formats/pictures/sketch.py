"""What a picture of a tree shows, whichever format draws it."""

import heapq
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Literal

from attrs import evolve, frozen

from purtree.base import checks
from purtree.base.errors import OptionError
from purtree.base.phrases import amount, percent, shown
from purtree.base.values import Value
from purtree.base.words import words
from purtree.core.expected.solve import Solution
from purtree.core.expected.text import branches_of, money, probability, standing, terms_of
from purtree.core.rules.extract import rule_numbers
from purtree.core.rules.plain import Held, is_plain, plain_notes, plain_predicate, uncounted
from purtree.core.tree.conditions import MARK, Condition, predicate
from purtree.core.tree.nodes import Node, Split
from purtree.core.tree.record import Tree, require_tree
from purtree.core.tree.site import Site
from purtree.core.tree.subset import heaviest
from purtree.core.tree.traversal import fold, walk

# Okabe and Ito's colours, which the colour-blind can tell apart, and then others.
COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#332288",
    "#882255", "#999933", "#44aa99", "#aa4499", "#661100", "#6699cc", "#117733", "#777777",
)  # fmt: skip
_HOT = "#d55e00"
_NAMED = 8  # The categories on one branch; the rest are counted.
_COUNTED = 4  # The classes in one node.


@frozen
class Shape:
    """A node and the edge into it.

    `colour` numbers its class, `heat` is its rate over the highest, and `struck` marks a rejection.
    `counts` has its rows by class.
    """

    kind: Literal["split", "leaf", "decision", "chance", "outcome", "more"]
    title: str
    detail: str = ""
    edge: tuple[str, ...] = ()
    shares: Sequence[float] = ()
    colour: int | None = None
    faded: bool = False
    struck: bool = False
    children: tuple["Shape", ...] = ()
    heat: float | None = None
    counts: str = ""

    @property
    def lines(self) -> list[str]:
        """What is written in the node, the title first."""
        return [self.title, *filter(None, (self.counts, self.detail))]

    @property
    def fill(self) -> str | None:
        """Its colour and opacity, as #rrggbbaa."""
        if self.heat is not None:
            return f"{_HOT}{round(10 + 150 * self.heat):02x}"
        return None if self.colour is None else f"{colour_of(self.colour)}40"


@frozen
class Sketch:
    root: Shape
    classes: Sequence[str]
    notes: Sequence[str]


def colour_of(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def _trimmed(
    children: Sequence[Sequence[int]],
    weights: Sequence[float],
    shape: Callable[[int], Shape],
    most: int,
    say: Mapping[str, str],
) -> Shape:
    """The tree with about this many of its nodes, the heaviest first, and a count of the rest."""
    leaves = [1] * len(children)
    for index in reversed(range(len(children))):
        leaves[index] = sum(leaves[child] for child in children[index]) or int(weights[index] > 0)
    opened: dict[int, Sequence[int]] = {}
    heap = [(0.0, 0)]
    room = most - 1
    while heap and room > 1:
        index = heapq.heappop(heap)[1]
        opened[index] = sorted(sorted(children[index], key=lambda i: -weights[i])[:room])
        room -= len(opened[index])
        for child in opened[index]:
            heapq.heappush(heap, (-weights[child], child))

    def combine(index: int, below: tuple[Shape, ...]) -> Shape:
        own = shape(index)
        hidden = len(children[index]) - len(below)
        if hidden:
            text = (
                say["more branches"].format(n=hidden)
                if below
                else say["more"].format(n=leaves[index])
            )
            below = (*below, Shape("more", text, faded=own.faded))
        return evolve(own, children=below)

    return fold(combine, 0, lambda index: opened.get(index, ()))


def _survivors(tree: Tree, pruned: Tree) -> dict[int, bool]:
    """The nodes that the pruned tree keeps, each with whether it is a leaf there."""
    layout = tree.layout
    kept = {}

    def onward(place: tuple[int, Node]) -> list[tuple[int, Node]]:
        index, theirs = place
        mine = layout.nodes[index]
        below = layout.children[index]
        if not isinstance(theirs, Split):
            kept[index] = True
            return []
        if not isinstance(mine, Split):
            raise OptionError("pruned must be a tree that a pruner made from this one.")
        if evolve(mine.test, missing=0) == evolve(theirs.test, missing=0):
            kept[index] = False
            return list(zip(below, theirs.children, strict=True))
        last_heaviest = heaviest([child.weight for child in reversed(mine.children)])
        return [(below[-1 - last_heaviest], theirs)]  # That child was raised into this place.

    list(walk((0, pruned.root), onward))
    return kept


def _class_counts(classes: Sequence[Value], counts: Sequence[float], say: Mapping[str, str]) -> str:
    """Such as "7 good, 2 bad". Of many classes, the largest are named and the others summed."""
    named = list(range(len(classes)))
    if len(named) > _COUNTED:
        largest = sorted(named, key=lambda n: -counts[n])[:_COUNTED]
        named = sorted(n for n in largest if counts[n])
    has_numbers = any(re.match(r"\W*\d", shown(label)) for label in classes)
    form = "{label}: {n}" if has_numbers else "{n} {label}"
    parts = [form.format(label=shown(classes[n]), n=amount(counts[n])) for n in named]
    if rest := sum(count for n, count in enumerate(counts) if n not in named):
        parts.append(say["plus more"].format(n=amount(rest)))
    return say["comma"].join(parts) or "0"


def _tree_sketch(
    tree: Tree, pruned: Tree | None, most: int, say: Mapping[str, str], plain: bool, in_report: bool
) -> Sketch:
    """In a report, and with an event, each leaf has its rule's number and its share."""
    for_owners = in_report or tree.event is not None
    layout = tree.layout
    target = tree.schema.target
    kept = None if pruned is None else _survivors(tree, require_tree(pruned, "pruned"))

    regions = layout.regions
    true = layout.observed
    weights = layout.rows

    rates = (
        None
        if tree.event is None
        else layout.observed_shares[:, tree.classes.index(tree.event)].tolist()
    )
    hottest = max(rates or [0])
    labels = set(tree.answers[layout.is_leaf].tolist())
    numbers = rule_numbers(tree) if for_owners else {}
    drawn: list[Condition] = []

    def edge_into(index: int) -> str:
        if (condition := Site(tree, index).condition) is None:
            return "-"
        held = Held(weights.item(index), layout.nodes[index].stats.missing)
        drawn.extend(uncounted([condition], held))
        is_counted = condition.feature in held.missing
        phrase = partial(plain_predicate, held=held) if plain or is_counted else predicate
        text = phrase(condition, tree.tested[condition.feature], say, "…", _NAMED)
        return text.removeprefix("… ").removeprefix("= ").removeprefix(f"{say['in']} ")

    def shape(index: int) -> Shape:
        node = layout.nodes[index]
        edge = edge_into(index) if index else ""
        label = layout.labels.item(index)
        weight = weights.item(index)
        answer = shown(Site(tree, index).prediction) if tree.classes else amount(label, 4)
        ends = not isinstance(node, Split) or bool(kept and kept.get(index))
        figures = []
        if for_owners:
            figures.append(f"n = {amount(weight)} ({percent(weight / weights[0])})")
        elif not tree.classes:
            figures.append(f"n = {amount(weight)}")
        if rates is not None:
            rate = percent(rates[index])
            answer = f"{rate} · {answer}" if len(labels) > 1 else rate
            if not ends:
                figures.append(rate)
        elif not (tree.classes or ends):
            figures.append(f"{say['mean'].lower()} = {answer}")
        if index in layout.names:
            answer = f"{shown(layout.names[index])} · {answer}"
        if index in numbers:
            answer = f"#{numbers[index]} · {answer}"
        if ends and isinstance(node, Split):
            figures.append(f"✂ {shown(node.feature)}")
        has_counts = tree.classes and not (in_report and rates is not None)
        return Shape(
            "leaf" if ends else "split",
            shown(node.feature) if isinstance(node, Split) and not ends else answer,
            " · ".join(figures),
            (edge,) if edge else (),
            (true[index] / weight).tolist() if tree.classes and weight and rates is None else (),
            int(label) if tree.classes and ends and rates is None else None,
            kept is not None and index not in kept,
            heat=None if rates is None else rates[index] / (hottest or 1),
            counts=_class_counts(tree.classes, true[index].tolist(), say) if has_counts else "",
        )

    reachable = [[child for child in below if child in regions] for below in layout.children]
    root = _trimmed(reachable, weights.tolist(), shape, most, say)
    if plain:
        notes = plain_notes(drawn, tree.tested, say)
    else:
        marked = any(MARK in "".join(node.edge) for node in walk(root))
        notes = [say["footnote"]] if marked else []
    if rates is not None:
        event = f"{shown(target.name)} = {shown(tree.event)}"
        return Sketch(root, (), [say["shaded"].format(event=event), *notes])
    return Sketch(root, [f"{shown(target.name)} = {shown(c)}" for c in tree.classes], notes)


def _solution_sketch(solution: Solution, most: int, say: Mapping[str, str]) -> Sketch:
    nodes = solution.nodes
    branches = branches_of(solution)
    chances = [1.0]
    rejected = [False]
    for index, node in enumerate(nodes[1:], 1):
        out = standing(solution, index) == "rejected"
        share = 0.01 if out else float(1 if node.probability is None else node.probability)
        chances.append(chances[node.parent] * share)
        rejected.append(out or rejected[node.parent])

    def shape(index: int) -> Shape:
        node = nodes[index]
        figures = [] if node.probability is None else [f"p = {probability(node.probability)}"]
        name = " · ".join([shown(node.branch), *figures]) if index else ""
        edge = name, *terms_of(solution, branches[index], node.amount, say)
        # An option's amounts are weighed in choosing it. Those after a chance are past.
        is_net = node.kind == "outcome" or nodes[node.parent].kind == "decision"
        if node.kind == "outcome":
            detail = f"Σ {money(node.total)}"
        else:
            detail = shown(node.name) if node.name else ""
        return Shape(
            node.kind,
            money(node.branch_value if is_net else node.value),
            detail,
            tuple(filter(None, edge)),
            faded=rejected[index],
            struck=standing(solution, index) == "rejected",
        )

    root = _trimmed([node.children for node in nodes], chances, shape, most, say)
    return Sketch(root, (), [say["picture legend"]])


def runs_down(direction: str) -> bool:
    return checks.one_of("direction", direction, ("right", "down")) == "down"


def sketch(
    subject: object,
    pruned: Tree | None,
    max_nodes: int,
    lang: str,
    style: str,
    *,
    in_report: bool = False,
) -> Sketch:
    plain = is_plain(style)
    most = checks.integer("max_nodes", max_nodes, 3)
    say = words(lang)
    if isinstance(subject, Solution) and pruned is None:
        return _solution_sketch(subject, most, say)
    if not isinstance(subject, Tree):
        raise OptionError(f"A picture shows a tree or a solution, not {type(subject).__name__}.")
    return _tree_sketch(subject, pruned, most, say, plain, in_report)


def numbered(root: Shape) -> Iterator[tuple[int, int | None, Shape]]:
    """Each shape with its own number and its parent's."""
    parents: dict[int, int] = {}
    for number, shape in enumerate(walk(root)):
        parents.update(dict.fromkeys(map(id, shape.children), number))
        yield number, parents.get(id(shape)), shape
