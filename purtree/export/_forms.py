"""What a record or a result gives to `print`, to a notebook and to pandas."""

from purtree import _checks
from purtree._supplied import Form
from purtree.decide import Solution, SolvedNode
from purtree.document.blocks import written
from purtree.document.subjects import blocks_of, plain_table, table_of
from purtree.document.words import words
from purtree.export._svg import to_svg

_STYLE = "<style>.purtree table :is(th, td):not(.n) { text-align: left }</style>"


def in_form(subject: object, form: Form) -> object:
    say = words("en")
    if form == "svg":
        return to_svg(subject)  # type: ignore[arg-type]
    if form == "frame":
        pandas = _checks.optional("pandas", "pandas", "to_frame")
        if isinstance(subject, Solution):
            return pandas.DataFrame(plain_table(subject.nodes, SolvedNode, say).data)
        return pandas.DataFrame(table_of(subject, say).data)
    text = written(blocks_of(subject, say), form)
    if form == "html":  # The classes keep a notebook from reading a user's $…$ as a formula.
        return f'<div class="purtree tex2jax_ignore mathjax_ignore">{_STYLE}{text}</div>'
    return text
