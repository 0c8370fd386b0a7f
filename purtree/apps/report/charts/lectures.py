"""Drawing a lecture's pictures on Matplotlib axes: the impurities, and a tree's regions."""

from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from purtree.base import checks
from purtree.base.errors import DataError, OptionError
from purtree.base.phrases import shown
from purtree.base.remedies import remedy
from purtree.base.values import Floats
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import Feature
from purtree.core.metrics import IMPURITIES
from purtree.core.tree.algebra import span
from purtree.core.tree.record import Tree
from purtree.formats.pictures.colours import colour_of
from purtree.formats.tables.conform import conform

if TYPE_CHECKING:
    from matplotlib.axes import Axes
_MOST_POINTS = 5000


def draw_impurities(axes: "Axes", _subject: object, say: Mapping[str, str]) -> None:
    shares = np.linspace(0, 1, 201)
    for (name, measure), style in zip(IMPURITIES.items(), ("-", "--", ":"), strict=True):
        impurities = measure(np.column_stack((shares, 1 - shares)))
        axes.plot(shares, impurities, style, label=say[f"value {name}"])
    axes.set(xlabel="p", ylabel=say["impurity"], xlim=(0, 1), ylim=(0, 1.03))


def _plane(tree: Tree) -> list[Feature]:
    """Two numeric columns or, for a regression on one, that column alone."""
    numeric = [feature for feature in tree.schema.features if feature.kind == "numeric"]
    spare = [feature for feature in numeric if feature.name not in tree.tested]
    is_curve = not tree.classes and len(tree.tested) == 1
    plane = [*tree.tested.values(), *spare][: 1 if is_curve else 2]
    if len(tree.tested) > 2 or {feature.kind for feature in plane} != {"numeric"}:
        raise OptionError(
            "Regions are drawn over one or two numeric columns, and this tree tests "
            f"{checks.listing(tree.tested)}. Grow it on such columns alone, with "
            f"{remedy('ignore')}."
        )
    return sorted(plane, key=numeric.index)


def _draw_steps(axes: "Axes", tree: Tree, feature: Feature, x: Floats, data: Dataset) -> None:
    """The target against one column, and the tree's answers as a line of steps."""
    known = np.flatnonzero(np.isfinite(x))
    low, high = x[known].min(), x[known].max()
    known = known[:: -(-len(known) // _MOST_POINTS)]
    axes.scatter(x[known], data.y[known], 16, colour_of(0), alpha=0.6)
    layout = tree.layout
    spans = {n: span(layout.regions[n].get(feature.name), feature) for n in layout.rule_leaves}
    steps = sorted((ends, layout.labels[n]) for n, ends in spans.items() if ends[0] <= ends[1])
    corners = np.clip([ends for ends, _ in steps], low, high).ravel()
    axes.plot(corners, np.repeat([answer for _, answer in steps], 2), color=colour_of(5))
    axes.set(xlabel=shown(feature.heading), ylabel=shown(tree.schema.target.heading))
    if tree.classes:
        axes.set_yticks(range(len(data.classes)), list(map(shown, data.classes)))


def draw_regions(axes: "Axes", subject: tuple[Tree, object], say: Mapping[str, str]) -> None:
    from matplotlib import colormaps, colors

    tree, rows = subject
    plane = _plane(tree)
    if rows is None:
        raise OptionError("A chart of a tree's regions needs the rows to put on them, as rows=.")
    data = conform(rows, tree.schema, [feature.name for feature in plane], "The data")
    points = np.array([data.encoded(feature.name)[1] for feature in plane])
    known = np.flatnonzero(np.isfinite(points).all(axis=0))
    if not len(known):
        raise DataError("No row has a value in every column of the chart.")
    if len(plane) == 1:
        _draw_steps(axes, tree, plane[0], points[0], data)
        return
    lows, highs = points[:, known].min(axis=1), points[:, known].max(axis=1)
    margins = np.where(highs > lows, (highs - lows) / 15, 1)
    lows, highs = lows - margins, highs + margins
    layout = tree.layout
    scale = colors.Normalize(data.y.min(), data.y.max())
    shades = colormaps["viridis"]
    for index in tree.layout.rule_leaves:
        region = tree.layout.regions[index]
        ends = np.array([span(region.get(feature.name), feature) for feature in plane])
        if (ends[:, 0] <= ends[:, 1]).all():
            (left, bottom), (right, top) = np.clip(ends.T, lows, highs)
            label = layout.labels.item(index)
            tint = colour_of(int(label)) if tree.classes else shades(scale(label))
            axes.fill_between([left, right], bottom, top, facecolor=(tint, 0.25), edgecolor="gray")
    known = known[:: -(-len(known) // _MOST_POINTS)]
    size = 36 if len(known) < 200 else 8
    for (code, name), marker in zip(enumerate(data.classes), cycle("os^Dv")):
        own = known[data.y[known] == code]
        legend = f" {shown(tree.schema.target.heading)} = {shown(name)}"
        axes.scatter(
            points[0, own], points[1, own], size, colour_of(code), marker=marker, label=legend
        )
    if not tree.classes:
        x, y = points[:, known]
        dots = axes.scatter(x, y, size, data.y[known], cmap=shades, norm=scale)
        axes.figure.colorbar(dots, label=shown(tree.schema.target.heading))
    axes.set(xlabel=shown(plane[0].heading), ylabel=shown(plane[1].heading), title=say["regions"])
    axes.set(xlim=(lows[0], highs[0]), ylim=(lows[1], highs[1]))
