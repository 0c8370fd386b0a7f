"""Trees, rules and solutions as text, code and pictures. All but `to_chart` return a string."""

from purtree.export.charts import to_chart
from purtree.export.graphs import to_dot, to_mermaid
from purtree.export.pmml import to_pmml
from purtree.export.prose import to_markdown, to_text
from purtree.export.python import to_python
from purtree.export.report import to_html
from purtree.export.sql import to_sql
from purtree.export.svg import to_svg
from purtree.export.tables import to_csv, to_json

__all__ = [
    "to_chart",
    "to_csv",
    "to_dot",
    "to_html",
    "to_json",
    "to_markdown",
    "to_mermaid",
    "to_pmml",
    "to_python",
    "to_sql",
    "to_svg",
    "to_text",
]
