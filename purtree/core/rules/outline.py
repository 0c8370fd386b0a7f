"""A tree as an outline: a line for each branch, with each condition once."""

import math
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from purtree.base.blocks import Block, Grid, aligned, width
from purtree.base.phrases import percent, shown, whole
from purtree.base.values import ratio
from purtree.core.rules.extract import rule_numbers
from purtree.core.rules.plain import Held, is_plain, plain_notes, plain_predicate, uncounted
from purtree.core.tree.conditions import MARK, predicate
from purtree.core.tree.phrases import mean_writer
from purtree.core.tree.record import Tree
from purtree.core.tree.site import Site
from purtree.core.tree.traversal import indented

_FEWEST = 3  # However narrow the page, a set shows this many entries before it is wrapped.
_DEEPEST_NAMED = 40  # A name grows with its depth, and every line is padded to the longest.


def _figures(tree: Tree, say: Mapping[str, str]) -> dict[str, Callable[[int], str]]:
    layout = tree.layout
    columns: dict[str, Callable[[int], str]] = {say["n rows"]: lambda i: whole(layout.rows.item(i))}
    if tree.event is not None:
        rates = layout.observed_shares[:, tree.classes.index(tree.event)].tolist()
        columns[say["rate"]] = lambda i: percent(rates[i]) if layout.rows[i] else "-"
    elif tree.classes:
        right = layout.observed[np.arange(len(layout.nodes)), layout.labels.astype(np.intp)]
        columns[say["confidence"]] = lambda i: (
            percent(ratio(right[i], layout.rows[i])) if layout.is_leaf[i] else ""
        )
    return columns


def _name(site: Site) -> str:
    return site.name if site.depth <= _DEEPEST_NAMED else "…"


def outline_blocks(tree: Tree, say: Mapping[str, str], style: str, room: int | None) -> list[Block]:
    layout = tree.layout
    regions = layout.regions
    numbers = rule_numbers(tree)
    plain = is_plain(style)
    target = tree.schema.target
    columns: dict[str, Callable[[int], str]] = {
        say["node"]: lambda i: _name(Site(tree, i)),
        "#": lambda i: str(numbers.get(i, "")),
        **_figures(tree, say),
    }
    cells = {index: [write(index) for write in columns.values()] for index in regions}
    taken = width(aligned(Grid(list(columns), list(cells.values()), ">" * len(columns)))[0]) + 2
    left = room - taken if room else math.inf
    conditions = {i: c for i in regions if (c := Site(tree, i).condition)}

    telling = (
        tree.event is None or tree.actions or len({Site(tree, i).prediction for i in numbers}) > 1
    )

    as_mean = mean_writer(layout.nodes[index].stats for index in numbers)

    def held(index: int) -> Held:
        return Held(layout.rows.item(index), layout.nodes[index].stats.missing)

    def line(index: int, lead: str) -> str:
        label = Site(tree, index).prediction
        answer = as_mean(label) if plain and not tree.classes else shown(label)
        tail = f" → {answer}" if index in numbers and telling else ""
        tail += f" [{shown(layout.names[index])}]" if index in layout.names else ""
        if not index:
            return say["all rows"] + tail
        condition = conditions[index]
        phrase = partial(plain_predicate, held=held(index)) if plain else predicate
        feature = tree.tested[condition.feature]
        fitting = max(min(len(feature.categories), int(left) // 3), _FEWEST) if room else 0
        sizes = range(fitting, _FEWEST - 1, -1)
        for most in (None, *(sizes if plain else ())):
            text = lead + phrase(condition, feature, say, shown(feature.name), most) + tail
            if width(text) <= left:
                break
        return text

    def below(index: int) -> list[int]:
        return [child for child in layout.children[index] if child in regions]

    lines = indented(0, below, max(int(left) - 26, 0) // 3) if room else indented(0, below)
    rows = [[*cells[index], line(index, lead)] for index, lead in lines]
    align = "<" + ">" * (len(columns) - 1) + "<"
    subject = shown(target.name) + (f" = {shown(tree.event)}" if tree.event is not None else "")
    if plain:
        notes = plain_notes(
            (c for i, own in conditions.items() for c in uncounted([own], held(i))),
            tree.tested,
            say,
        )
    else:
        notes = [say["footnote"]] if any(MARK in row[-1] for row in rows) else []
    return [Grid([*columns, subject], rows, align), *notes]
