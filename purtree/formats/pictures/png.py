"""A tree as PNG, drawn from its SVG by resvg."""

from pathlib import Path

from purtree.base import checks
from purtree.base.choices import Lang, Orientation, TextStyle
from purtree.base.errors import OptionError
from purtree.core.expected.solve import Solution
from purtree.core.tree.record import Tree
from purtree.formats.pictures.svg import svg_size, to_svg

_ZOOM = 2
_MOST_PIXELS = 60_000_000


def to_png(
    tree: Tree | Solution,
    *,
    pruned: Tree | None = None,
    max_nodes: int = 120,
    lang: Lang = "en",
    direction: Orientation = "right",
    style: TextStyle = "plain",
) -> bytes:
    """The picture of `to_svg` as the bytes of a PNG file. It needs the plot extra."""
    svg = to_svg(
        tree, pruned=pruned, max_nodes=max_nodes, lang=lang, direction=direction, style=style
    )
    resvg, plots = (checks.optional(name, "plot", "A PNG") for name in ("resvg_py", "matplotlib"))
    across, down = svg_size(svg)
    if across * down > _MOST_PIXELS:
        raise OptionError(
            f"The picture would pass {_MOST_PIXELS:,} pixels. Lower max_nodes, or use SVG."
        )
    fonts = Path(plots.get_data_path(), "fonts", "ttf").glob("DejaVuSans*.ttf")  # A last resort.
    picture = resvg.svg_to_bytes(
        svg_string=svg,
        zoom=_ZOOM if across * down * _ZOOM**2 <= _MOST_PIXELS else 1,
        font_files=list(map(str, fonts)),
        sans_serif_family="DejaVu Sans",
    )
    return bytes(picture)
