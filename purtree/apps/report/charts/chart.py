"""Charts of curves and of decision analyses, drawn with Matplotlib."""

import importlib.util
import io
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from purtree.apps.decisions.frontier import Alternative
from purtree.apps.decisions.sensitivity import Case, Swing
from purtree.apps.decisions.simulate import Simulation
from purtree.apps.judge.curves import AlphaChoice, Point
from purtree.apps.judge.segments import Segment
from purtree.apps.judge.totals import Cutoff
from purtree.apps.report.charts.decisions import (
    draw_cases,
    draw_frontier,
    draw_profiles,
    draw_simulation,
    draw_tornado,
)
from purtree.apps.report.charts.lectures import draw_impurities, draw_regions
from purtree.apps.report.charts.scores import (
    draw_calibration,
    draw_curve,
    draw_cutoff_rates,
    draw_gains,
    draw_means,
    draw_profits,
    draw_roc,
)
from purtree.base import checks
from purtree.base.blocks import Block, Picture
from purtree.base.choices import ChartKind, Lang
from purtree.base.errors import BORROWING, OptionError, ignoring
from purtree.base.words import words
from purtree.core.expected.solve import Strategy
from purtree.core.tree.record import Tree
from purtree.formats.pictures.colours import COLOURS

_CHINESE_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "SimHei",
    "Microsoft JhengHei", "WenQuanYi Micro Hei", "Arial Unicode MS",
)  # fmt: skip
_Drawer: TypeAlias = Callable[[Any, Any, Mapping[str, str]], None]

# For each kind of result, its panels by name.
_PANELS: Mapping[type, Mapping[str, _Drawer]] = {
    str: {"impurities": draw_impurities},
    Tree: {"regions": draw_regions},
    Point: {"curve": draw_curve},
    Segment: {"gains": draw_gains, "roc": draw_roc, "calibration": draw_calibration},
    Cutoff: {"rates": draw_cutoff_rates, "profit": draw_profits},
    Strategy: {"profiles": draw_profiles},
    Case: {"sensitivity": draw_cases},
    Alternative: {"frontier": draw_frontier},
    Simulation: {"simulation": draw_simulation},
    Swing: {"tornado": draw_tornado},
}


def to_chart(
    result: object, *, lang: Lang = "en", kind: ChartKind | None = None, rows: object = None
) -> Any:
    """A Matplotlib figure of what one of these returns. It needs the plot extra.

    `evaluation.error_curve` or `choose_alpha`: error against size. `decide.strategies`: risk
    profiles. `decide.sensitivity`: the options' values, or for two parameters the best policy.
    `decide.tornado`: its bars. `decide.frontier`: cost against effect. `decide.simulate`: the
    acceptability curve, or how often each option is best.
    `evaluation.segments`: "gains", "roc" and "calibration", or the one
    of these that is the `kind`; for a numeric target, "means".
    `evaluation.cutoffs`: "rates" against the share taken, and with
    payoffs "profit". A tree with `rows`: its regions over two numeric columns, or its steps over
    one. The word "impurities": the three against p. Chinese labels need a Chinese font on
    the machine.

    >>> import purtree as pt
    >>> pt.export.to_chart("impurities")
    <Chart size ... with 1 Axes>
    """
    say = words(lang)
    items: Any = result.curve if isinstance(result, AlphaChoice) else result
    if isinstance(result, str):
        items = [checks.one_of("A chart's name", result, ("impurities",))]
    items = (result, rows) if isinstance(result, Tree | Simulation) else items
    panels = _PANELS.get(type(items[0])) if isinstance(items, Sequence) and items else None
    if panels is None:
        raise OptionError(
            "to_chart takes the result of error_curve, choose_alpha, segments, cutoffs or an "
            f"analysis of a decision, not {checks.short(result)}."
        )
    if isinstance(items[0], Cutoff) and items[0].profit is None:
        panels = {"rates": draw_cutoff_rates}
    if isinstance(items[0], Segment) and any(not math.isnan(s.mean) for s in items):
        panels = {"means": draw_means}
    names = list(panels) if kind is None else [checks.one_of("kind", kind, panels)]
    matplotlib = checks.optional("matplotlib", "plot", "A chart")
    from matplotlib import font_manager, rcsetup

    from purtree.apps.report.charts.figure import Chart

    installed = font_manager.get_font_names()
    style = {
        "font.family": ["DejaVu Sans", *filter(installed.__contains__, _CHINESE_FONTS)],
        "text.parse_math": False,
        "axes.prop_cycle": rcsetup.cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with BORROWING, matplotlib.rc_context(style):
        size = (7.5, 4.2) if len(names) == 1 else (max(3.5 * len(names), 9), 3.6)
        chart = Chart(figsize=size, layout="constrained")
        for name, axes in zip(names, chart.subplots(1, len(names), squeeze=False)[0], strict=True):
            panels[name](axes, items, say)
        if chart.axes[0].get_legend_handles_labels()[0]:
            chart.legend(
                loc="outside lower center",
                ncols=3 if isinstance(items[0], str | Tree | Cutoff | Segment) else 2,
                frameon=False,
            )
    return chart


def chart_svg(result: object, lang: Lang) -> str:
    """A chart for a web page, whose text the browser draws with its own fonts."""
    chart, buffer = to_chart(result, lang=lang), io.StringIO()
    import matplotlib

    with (
        BORROWING,
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "purtree"}),
        ignoring(UserWarning),  # About absent glyphs.
    ):
        nothing = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        chart.savefig(buffer, format="svg", metadata=nothing)
    return "<svg" + buffer.getvalue().partition("<svg")[2]


def chart_blocks(result: object, lang: Lang) -> list[Block]:
    drawable = importlib.util.find_spec("matplotlib")
    return [Picture(chart_svg(result, lang)) if drawable else words(lang)["no charts"]]
