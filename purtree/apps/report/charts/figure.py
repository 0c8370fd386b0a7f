"""A Matplotlib figure that shows in any notebook. Importing this needs the plot extra."""

import io
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.figure import Figure
from matplotlib.text import Text

from purtree.formats.pictures.fonts import fonts_for


class Chart(Figure):
    """A notebook shows an ordinary figure only after something has imported pyplot."""

    def savefig(self, *args: Any, **options: Any) -> None:
        """Letters are drawn in fonts that have them, unless that is left to a browser."""
        if options.get("format") != "svg" or rcParams["svg.fonttype"] != "none":
            texts = self.findobj(Text)
            for path in fonts_for("".join(text.get_text() for text in texts)):
                font_manager.fontManager.addfont(path)
                family = font_manager.get_font(path).family_name
                for text in texts:
                    text.set_fontfamily([*text.get_fontfamily(), family])
        super().savefig(*args, **options)

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()
