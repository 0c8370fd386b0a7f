"""Drawing how well a model does on Matplotlib axes."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from purtree.apps.judge.curves import Point
from purtree.apps.judge.ranking import Bucket, area_under_roc, buckets_of, roc_curve
from purtree.apps.judge.rated import interval_heading
from purtree.apps.judge.segments import Segment, Segments
from purtree.apps.judge.totals import Cutoff, Cutoffs
from purtree.base.phrases import shown
from purtree.formats.pictures.colours import COLOURS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LABELLED = 32  # Segments along an axis.


def draw_curve(axes: "Axes", points: Sequence[Point], say: Mapping[str, str]) -> None:
    sizes = [p.n_leaves for p in points]
    held = [p.held_out for p in points]
    marker = "o" if len(points) < 40 else ""
    axes.plot(sizes, [p.training for p in points], marker=marker, label=say["training"])
    axes.plot(sizes, held, marker=marker, label=say["held"])
    spreads = [p.standard_error or 0 for p in points]
    low, high = ([y + sign * e for y, e in zip(held, spreads, strict=True)] for sign in (-1, 1))
    axes.fill_between(sizes, low, high, color=COLOURS[1], alpha=0.2, linewidth=0)
    axes.set(xlabel=say["leaves"], ylabel=say["error"], title=say["curve"])
    axes.yaxis.set_major_formatter("{x:,.12g}")
    if max(sizes) > 30:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.tick_params(which="minor", labelbottom=False)
    else:
        axes.locator_params(axis="x", integer=True)


def _as_percent(share: float, _: object) -> str:
    return f"{100 * share:.4g}%"


def _square(axes: "Axes", titles: Sequence[str], top: float = 1) -> None:
    """Axes of shares, with the diagonal."""
    axes.plot([0, top], [0, top], color="#9aa5b1", linewidth=0.8, linestyle="--")
    axes.set(title=titles[0], xlabel=titles[1], ylabel=titles[2], aspect="equal")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(_as_percent)


def _buckets(found: Sequence[Segment]) -> tuple[Bucket, ...]:
    rates = [-n if math.isnan(s.predicted) else s.predicted for n, s in enumerate(found)]
    return buckets_of(rates, [s.events for s in found], [s.rows - s.events for s in found])


def draw_gains(axes: "Axes", found: Sequence[Segment], say: Mapping[str, str]) -> None:
    buckets = _buckets(found)
    rows = np.cumsum([0, *(bucket.events + bucket.others for bucket in buckets)])
    _square(axes, [say["gains"], say["share of rows"], say["share of events"]])
    axes.plot(rows / rows[-1], roc_curve(buckets)[1], marker="o", markersize=4)


def draw_roc(axes: "Axes", found: Sequence[Segment], say: Mapping[str, str]) -> None:
    title = f"ROC ({say['auc']} {area_under_roc(_buckets(found)):.3f})"
    _square(axes, [title, say["share of others"], say["share of events"]])
    axes.plot(*roc_curve(_buckets(found)), marker="o", markersize=4)


def _reach(lines: Sequence[Segment] | Sequence[Cutoff]) -> tuple[list[float], list[float]]:
    """How far each interval goes below and above its rate: nowhere, if there is none."""
    below = [0 if line.low is None else max(line.rate - line.low, 0) for line in lines]
    return below, [max((line.high or 0) - line.rate, 0) for line in lines]


def draw_calibration(axes: "Axes", found: Sequence[Segment], say: Mapping[str, str]) -> None:
    filled = [s for s in found if s.rows]
    below, above = _reach(filled)
    top = max(max(s.rate + up, s.predicted) for s, up in zip(filled, above, strict=True))
    _square(axes, [say["calibration"], say["model rate"], say["observed rate"]], top)
    points = [s.predicted for s in filled], [s.rate for s in filled]
    axes.errorbar(*points, [below, above], fmt="o", markersize=4, elinewidth=0.9)


def draw_means(axes: "Axes", found: Sequence[Segment], say: Mapping[str, str]) -> None:
    """Each segment's observed mean with its interval, beside the model's."""
    places = np.arange(len(found))
    size = 5 if len(found) <= _LABELLED else 2
    bounded = [(n, s.low, s.high) for n, s in enumerate(found) if s.low is not None]
    axes.plot(places, [s.mean for s in found], "o", markersize=size, label=say["observed mean"])
    predicted = [s.predicted for s in found]
    axes.plot(places, predicted, "_", markersize=2.4 * size, color="black", label=say["model rate"])
    axes.set_ylim(axes.get_ylim())  # The interval of two or three rows would dwarf all the means.
    if bounded:
        at, lows, highs = map(np.array, zip(*bounded, strict=True))
        bottom, top = axes.get_ylim()
        room = (top - bottom) / 4
        axes.set_ylim(
            np.clip(lows.min(), bottom - room, bottom), np.clip(highs.max(), top, top + room)
        )
        level = interval_heading(found.confidence, say) if isinstance(found, Segments) else ""
        axes.vlines(at, lows, highs, color=COLOURS[0], alpha=0.4, linewidth=size / 2, label=level)
    step = math.ceil(len(found) / _LABELLED)
    axes.set_xticks(places[::step], [str(s.rule.number) for s in found[::step]], fontsize=8)
    axes.set(title=say["means by segment"], xlabel=say["rule"])
    if isinstance(found, Segments):
        axes.set_ylabel(shown(found.rules.schema.target.heading))
    axes.yaxis.set_major_formatter("{x:,.12g}")


def _by_share_taken(
    axes: "Axes", lines: Sequence[Cutoff], title: str, say: Mapping[str, str]
) -> tuple[list[Cutoff], list[float], str]:
    """The lines that take some rows, their shares, and a marker if there is room for one."""
    axes.set(title=title, xlabel=say["share taken"], xlim=(0, 1.03))
    axes.xaxis.set_major_formatter(_as_percent)
    filled = [line for line in lines if line.rows]
    return filled, [line.share for line in filled], "o" if len(filled) < 40 else ""


def draw_cutoff_rates(axes: "Axes", lines: Sequence[Cutoff], say: Mapping[str, str]) -> None:
    level = interval_heading(lines.confidence, say) if isinstance(lines, Cutoffs) else ""
    lines, shares, marker = _by_share_taken(axes, lines, say["rate taken"], say)
    rates = np.array([line.rate for line in lines])
    below, above = _reach(lines)
    axes.plot(shares, rates, marker=marker, markersize=4, label=say["rate"])
    if any(line.low is not None for line in lines[:-1] or lines):
        axes.vlines(
            shares,
            rates - below,
            rates + above,
            color=COLOURS[0],
            alpha=0.35,
            linewidth=3,
            label=level,
        )
    if lines[0].amount is not None:
        by_amount = np.array([line.amount_rate for line in lines])
        axes.plot(shares, by_amount, "--", marker=marker, markersize=3, label=say["amount rate"])
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_formatter(_as_percent)


def draw_profits(axes: "Axes", lines: Sequence[Cutoff], say: Mapping[str, str]) -> None:
    lines, shares, marker = _by_share_taken(axes, lines, say["profit"], say)
    profits = np.array([line.profit for line in lines])
    axes.axhline(0, color="#9aa5b1", linewidth=0.8)
    axes.plot(shares, profits, marker=marker, markersize=4, color=COLOURS[2])
    axes.yaxis.set_major_formatter("{x:,.12g}")
