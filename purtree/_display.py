"""How records appear under print and in notebooks.

The records know nothing of exporters, so these methods are given to them here.
"""

from purtree.decide import Solution
from purtree.export import to_markdown, to_svg, to_text
from purtree.rules.records import RuleList
from purtree.rules.why import Reason
from purtree.tree.record import Tree

_METHODS = {
    "__str__": (to_text, (RuleList, Reason, Solution)),
    "_repr_markdown_": (to_markdown, (RuleList, Reason)),
    "_repr_svg_": (to_svg, (Tree, Solution)),
}


def install() -> None:
    for name, (method, records) in _METHODS.items():
        for record in records:
            setattr(record, name, method)
