"""What a record or a result gives to `print`, to a notebook and to pandas."""

from purtree.apps.report.subjects import blocks_of, plain_table, table_of
from purtree.base import checks
from purtree.base.blocks import written
from purtree.base.supplied import Form
from purtree.base.words import words
from purtree.core.expected.solve import Solution, SolvedNode
from purtree.formats.pictures.svg import to_svg

_STYLE = "<style>.purtree table :is(th, td):not(.n) { text-align: left }</style>"


def in_form(subject: object, form: Form) -> object:
    say = words("en")
    if form == "svg":
        return to_svg(subject)  # type: ignore[arg-type]
    if form == "frame":
        pandas = checks.optional("pandas", "pandas", "to_frame")
        if isinstance(subject, Solution):
            return pandas.DataFrame(plain_table(subject.nodes, SolvedNode, say).data)
        return pandas.DataFrame(table_of(subject, say).data)
    text = written(blocks_of(subject, say), form)
    if form == "html":  # The classes keep a notebook from reading a user's $…$ as a formula.
        return f'<div class="purtree tex2jax_ignore mathjax_ignore">{_STYLE}{text}</div>'
    return text
