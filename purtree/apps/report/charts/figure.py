"""A Matplotlib figure that shows in any notebook. Importing this needs the plot extra."""

import io

from matplotlib.figure import Figure


class Chart(Figure):
    """A notebook shows an ordinary figure only after something has imported pyplot."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()
