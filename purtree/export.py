"""Trees, rules and solutions as text, code and pictures. All but charts and PNG are strings."""

from purtree.apps.report.charts.chart import to_chart
from purtree.apps.report.html import to_html
from purtree.formats.csv import to_csv
from purtree.formats.json import to_json
from purtree.formats.pictures.graphs import to_dot, to_mermaid
from purtree.formats.pictures.latex import to_latex
from purtree.formats.pictures.svg import to_png, to_svg
from purtree.formats.pmml import to_pmml
from purtree.formats.python import to_python
from purtree.formats.sql.export import to_sql
from purtree.formats.text import to_markdown, to_outline, to_text

__all__ = [
    "to_chart",
    "to_csv",
    "to_dot",
    "to_html",
    "to_json",
    "to_latex",
    "to_markdown",
    "to_mermaid",
    "to_outline",
    "to_pmml",
    "to_png",
    "to_python",
    "to_sql",
    "to_svg",
    "to_text",
]
