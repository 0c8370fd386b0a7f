"""What a picture of a tree shows, whichever format draws it."""

import heapq
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple

from attrs import evolve, frozen

from purtree.base import checks
from purtree.base.errors import OptionError
from purtree.base.frozen import FrozenDict
from purtree.base.phrases import amount, percent, shown, whole
from purtree.base.values import Floats, Value
from purtree.base.words import words
from purtree.core.data.schema import Feature, is_number
from purtree.core.expected.solve import Solution
from purtree.core.expected.text import branches_of, money, probability, standing, terms_of
from purtree.core.rules.extract import rule_numbers
from purtree.core.rules.plain import Held, is_plain, plain_notes, plain_predicate, uncounted
from purtree.core.rules.titles import Titles, titled
from purtree.core.tree.conditions import MARK, Condition, predicate
from purtree.core.tree.counting import Counting, LabelledRows, count_nodes
from purtree.core.tree.nodes import Node, Split
from purtree.core.tree.phrases import mean_writer
from purtree.core.tree.record import Tree, require_tree
from purtree.core.tree.site import Site
from purtree.core.tree.subset import heaviest
from purtree.core.tree.traversal import fold, walk
from purtree.formats.pictures.colours import colour_of, tint
from purtree.formats.tables.conform import conform

_RATE, _MEAN = colour_of(5), colour_of(0)
LONGEST_WORD = 60  # A box widens to hold a word of so many letters whole.
_NAMED = 8  # The categories on one branch; the rest are counted.
_COUNTED = 4  # The classes in one node.


@frozen
class Shape:
    """A node and the edge into it.

    `name` is a tree's name for the node, and `condition` is its edge together with the column.
    `shares` are those of the classes, and `struck` marks a rejection.
    """

    kind: Literal["split", "leaf", "decision", "chance", "outcome", "more"]
    title: str
    details: Sequence[str] = ()
    edge: tuple[str, ...] = ()
    shares: Sequence[float] = ()
    fill: str | None = None
    faded: bool = False
    struck: bool = False
    children: tuple["Shape", ...] = ()
    name: str = ""
    condition: str = ""

    @property
    def lines(self) -> list[str]:
        """What is written in the node, the title first."""
        return [self.title, *self.details]


@frozen
class Sketch:
    root: Shape
    legend: Mapping[str, str]  # The colour of each entry.
    notes: Sequence[str]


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


def _heading(feature: Feature) -> str:
    """A title is prose, so its commas and signs need no quotes."""
    return (
        feature.title if feature.title.isprintable() and feature.title else shown(feature.heading)
    )


def _event_of(tree: Tree) -> Value | None:
    """Of 0 and 1, or false and true, it needs no naming."""
    if tree.event is None and tree.classes in ((0, 1), (1, 0)):
        return tree.classes[tree.classes.index(1)]
    return tree.event


def _figures(
    tree: Tree,
    classes: Sequence[Value],
    stats: list[float],
    as_mean: Callable[[float], str],
    say: Mapping[str, str],
) -> str:
    """What was observed of some rows at a node."""
    rows = sum(stats) if classes else stats[0]
    if not rows:
        return "n = 0"
    if not classes:
        return f"n = {whole(rows)} · {say['mean'].lower()} = {as_mean(stats[1])}"
    if (event := _event_of(tree)) is None:
        return _class_counts(classes, stats, say)
    events = stats[classes.index(event)]
    rate = percent(events / rows)
    return say["events of rows"].format(events=whole(events), rows=whole(rows), rate=rate)


class _Colouring(NamedTuple):
    """The fill of some nodes, by their numbers in the layout, and what explains it."""

    fills: Mapping[int, str]
    legend: Mapping[str, str] = FrozenDict()
    notes: Sequence[str] = ()


def _shaded(values: Floats, least: float, colour: str, note: str) -> _Colouring:
    depths = (values - least) / (values.max() - least or 1)
    return _Colouring({n: tint(colour, depth) for n, depth in enumerate(depths)}, notes=[note])


def _rate_of_action(tree: Tree, action: Value) -> float:
    """The event's rate among the training rows that get an action, so the riskiest is darkest."""
    leaves = [leaf for leaf in tree.layout.rule_leaves if tree.answers[leaf] == action]
    counts = tree.layout.observed[leaves].sum(axis=0)
    event = _event_of(tree)
    return 0 if event is None else counts[tree.classes.index(event)] / (counts.sum() or 1)


def _colouring(tree: Tree, say: Mapping[str, str]) -> _Colouring:
    """A policy goes by its actions, and any other tree by its rate, its mean or its classes."""
    layout, target = tree.layout, _heading(tree.schema.target)
    if tree.actions:
        actions = tree.answer.categories
        step = 1 / max(len(actions) - 1, 1)
        ranked = sorted(actions, key=partial(_rate_of_action, tree))
        fills = {action: tint(colour_of(n), n * step) for n, action in enumerate(ranked)}
        by_leaf = {leaf: fills[tree.answers[leaf]] for leaf in layout.rule_leaves.tolist()}
        return _Colouring(by_leaf, {shown(action): fill for action, fill in fills.items()})
    if tree.event is not None:
        rates = layout.observed_shares[:, tree.classes.index(tree.event)]
        return _shaded(rates, 0, _RATE, say["shaded"])
    if not tree.classes:
        means = layout.observed[layout.evidence, 1]
        return _shaded(means, means.min(), _MEAN, say["shaded by mean"].format(target=target))
    legend = {f"{target} = {shown(label)}": colour_of(n) for n, label in enumerate(tree.classes)}
    labels = enumerate(layout.labels.tolist())
    return _Colouring({n: tint(colour_of(int(label)), 0.1) for n, label in labels}, legend)


def tree_sketch(
    tree: Tree,
    say: Mapping[str, str],
    most: int,
    *,
    plain: bool = True,
    pruned: Tree | None = None,
    rows: LabelledRows | None = None,
    node_names: bool = False,
    numbered: bool = False,
) -> Sketch:
    """Leaves have their rules' numbers if `numbered`, and always with an event or actions."""
    layout = tree.layout
    kept = None if pruned is None else _survivors(tree, require_tree(pruned, "pruned"))
    tested = None if rows is None else count_nodes(tree, rows)
    colouring = _colouring(tree, say)
    as_mean = mean_writer(layout.nodes[leaf].stats for leaf in layout.rule_leaves)
    is_of_classes = bool(tree.classes) and tree.event is None and not tree.actions
    numbers = rule_numbers(tree) if numbered or tree.actions or tree.event is not None else {}
    has_one_answer = len(set(tree.answers[layout.is_leaf].tolist())) == 1
    drawn: list[Condition] = []

    def branch(site: Site) -> tuple[tuple[str, ...], str]:
        """The edge into a node, and its whole condition."""
        if (condition := site.condition) is None:
            return (), say["all rows"]
        feature = tree.tested[condition.feature]
        held = Held(site.node.weight, site.stats.missing)
        drawn.extend(uncounted([condition], held))
        is_plain = plain or condition.feature in held.missing
        phrase = partial(plain_predicate, held=held) if is_plain else predicate
        edge = phrase(condition, feature, say, "…", _NAMED).removeprefix("… ")
        edge = edge.removeprefix(f"{say['in']} ")
        if not any(map(is_number, feature.categories or [0])):
            edge = edge.removeprefix("= ")
        full = phrase(condition, feature, say, _heading(feature), _NAMED)
        return (edge,), full

    def answer(site: Site) -> str:
        parts = [f"#{numbers[site.index]}"] if site.index in numbers else []
        if site.index in layout.names:
            parts.append(shown(layout.names[site.index]))
        if not tree.classes and not tree.actions:
            parts.append(as_mean(layout.labels.item(site.index)))
        elif tree.event is not None and has_one_answer and not tree.actions:
            parts.append(percent(site.rates[tree.classes.index(tree.event)]))
        else:
            parts.append(shown(site.prediction))
        return " · ".join(parts)

    def shape(index: int) -> Shape:
        site = Site(tree, index)
        node = site.node
        is_cut = isinstance(node, Split) and bool(kept and kept.get(index))
        column = _heading(tree.tested[node.feature]) if isinstance(node, Split) else ""
        ends = is_cut or not site.children
        details = [_figures(tree, tree.classes, layout.observed[index].tolist(), as_mean, say)]
        if tested is not None:
            figures = _figures(tree, tested[0], tested[1][index].tolist(), as_mean, say)
            details.append(f"{say['test']}{say['colon']}{figures}")
        if is_cut:
            details.append(f"✂ {column}")
        if node_names:
            details.append(f"{say['node']} {site.name}")
        edge, condition = branch(site)
        return Shape(
            "leaf" if ends else "split",
            answer(site) if ends else column,
            details,
            edge,
            layout.observed_shares[index].tolist() if is_of_classes and node.weight else (),
            None if is_of_classes and not ends else colouring.fills.get(index),
            faded=kept is not None and index not in kept,
            name=site.name,
            condition=condition,
        )

    reachable = [[n for n in below if n in layout.regions] for below in layout.children]
    root = _trimmed(reachable, layout.rows.tolist(), shape, most, say)
    sentences = [*colouring.notes, *([say["leaf numbers"]] if numbers else [])]
    if (event := _event_of(tree)) is not None:
        outcome = f"{_heading(tree.schema.target)} = {shown(event)}"
        sentences.insert(0, say["events counted"].format(event=outcome))
    notes = [say["space"].join(sentences)] if sentences else []
    if plain:
        notes += plain_notes(drawn, tree.tested, say)
    elif any(MARK in "".join(node.edge) for node in walk(root)):
        notes.append(say["footnote"])
    return Sketch(root, colouring.legend, notes)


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
            [detail] if detail else [],
            tuple(filter(None, edge)),
            faded=rejected[index],
            struck=standing(solution, index) == "rejected",
        )

    root = _trimmed([node.children for node in nodes], chances, shape, most, say)
    return Sketch(root, {}, [say["picture legend"]])


def runs_down(direction: str) -> bool:
    return checks.one_of("direction", direction, ("right", "down")) == "down"


def sketch(
    subject: object,
    pruned: Tree | None,
    max_nodes: int,
    lang: str,
    style: str,
    titles: Titles,
    rows: object,
    node_names: bool,
) -> Sketch:
    """From the arguments that every picture takes."""
    plain = is_plain(style)
    most = checks.integer("max_nodes", max_nodes, 3)
    say = words(lang)
    if isinstance(subject, Solution):
        if titles or node_names or pruned is not None or rows is not None:
            raise OptionError("pruned, titles, rows and node_names are for a tree, not a decision.")
        return _solution_sketch(subject, most, say)
    if not isinstance(subject, Tree):
        raise OptionError(f"A picture shows a tree or a solution, not {type(subject).__name__}.")
    tree = titled(subject, titles)
    if isinstance(rows, Counting):
        rows = rows.under(tree.schema, tree.tested, "The test")
    elif rows is not None:
        rows = conform(rows, tree.schema, tree.tested, "The test", reader=tree)
    return tree_sketch(
        tree, say, most, plain=plain, pruned=pruned, rows=rows, node_names=node_names
    )


def numbered(root: Shape) -> Iterator[tuple[int, int | None, Shape]]:
    """Each shape with its own number and its parent's."""
    parents: dict[int, int] = {}
    for number, shape in enumerate(walk(root)):
        parents.update(dict.fromkeys(map(id, shape.children), number))
        yield number, parents.get(id(shape)), shape
