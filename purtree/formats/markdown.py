"""Rules and results as Markdown."""

from purtree.apps.report.subjects import blocks_of
from purtree.base.blocks import written
from purtree.base.choices import Lang, TextStyle
from purtree.base.words import words


def to_markdown(rules: object, *, lang: Lang = "en", style: TextStyle = "exact") -> str:
    """What `to_text` gives, in Markdown, with every name and value escaped."""
    return written(blocks_of(rules, words(lang), style), "markdown")
