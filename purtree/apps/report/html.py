"""One self-contained HTML page about a model or a decision."""

import datetime as dt
import html
import os
from collections.abc import Mapping
from typing import get_args

from purtree.apps.judge.event_rates import Payoffs
from purtree.apps.report.decision_page import decision_page
from purtree.apps.report.model_page import Figures, model_page
from purtree.apps.report.opening import Cover, Source, cover_blocks
from purtree.apps.sources import reusable
from purtree.base import checks
from purtree.base.blocks import Block, Heading, written
from purtree.base.choices import FileRole, Lang
from purtree.base.errors import OptionError
from purtree.base.phrases import NOT_XML, shown
from purtree.base.words import words
from purtree.core.data.dataset import Dataset
from purtree.core.expected.solve import RuleSource, Solution
from purtree.core.rules.model import to_rules
from purtree.core.rules.records import RuleList
from purtree.core.rules.titles import Titles, titled
from purtree.core.tree.record import Tree
from purtree.formats.tables.table import Table

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2933; background: #fff;
       max-width: 80rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h1 { line-height: 1.2; }
p { max-width: 55rem; }
:is(h1, .warning) + p:not(.warning) { font-size: 1.15em; }
.warning { padding: .6rem .8rem; border-left: 5px solid #b42318; background: #fef3f2; }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #cbd2d9; }
.wide { overflow-x: auto; margin: 1rem 0; }
table { border-collapse: collapse; }
th, td { padding: .25rem .7rem; text-align: left; vertical-align: top; }
th { border-bottom: 2px solid #cbd2d9; }
tbody tr:nth-child(odd) { background: #f5f7fa; }
.n { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
td:not(.n) { min-width: 5em; }
td.long { overflow-wrap: anywhere; }
.n ~ td:last-child:not(.n) { min-width: 18em; }
table:has(th:nth-child(11)) :is(th, td) { padding-inline: .3rem; }
@media print, (min-width: 701px) {
  table:not(:has(th:nth-child(13))) td.short { min-width: 0; }
}
.wide > svg { max-width: max(100%, var(--least, 0px)); height: auto; }
@media screen and (max-width: 700px) {
  h1 { font-size: 1.5em; }
  th, td { padding: .25rem .3rem; font-size: 13px; }
  th, th.n { white-space: normal; word-break: keep-all; }
  td:not(.n), .n ~ td:last-child:not(.n) { min-width: 4.5em; overflow-wrap: anywhere; }
  .wide > svg { max-width: 100%; height: auto; }
  .stacks {
    table, tbody { display: block; }
    tr { display: flex; flex-wrap: wrap; padding: .3rem 0; border-top: 1px solid #cbd2d9; }
    thead { display: none; }
    td { box-sizing: border-box; padding: .15rem .2rem; }
    td.n { text-align: left; min-width: 25%; }
    td:empty { display: none; }
    td::before { content: attr(data-name); display: block; font-size: 11px; color: #52606d; }
    td:is(:first-child, :last-child):not(.n) { flex-basis: 100%; font-weight: 600; }
  }
}
@page { size: A4; margin: 15mm; }
@media print {
  body { font-size: 9pt; margin: 0; padding: 0; print-color-adjust: exact; }
  h2 { margin-top: 1.2rem; break-after: avoid; }
  .wide { overflow: visible; margin: .5rem 0; }
  .wide > svg { max-width: 100%; max-height: 240mm; width: auto; height: auto; }
  th, td { padding: .15rem .3rem; }
  th, th.n { white-space: normal; word-break: keep-all; }
  td:not(.n), .n ~ td:last-child:not(.n) { min-width: 4em; }
  table:has(th:nth-child(9)) { font-size: 7.5pt; :is(th, td) { padding-inline: .2rem; } }
  table:has(th:nth-child(13)) :is(th, td) { white-space: normal; overflow-wrap: anywhere; }
  table:has(th:nth-child(25)) { width: 100%; table-layout: fixed; font-size: 5pt; }
  .folds table {
    width: 100%;
    font-size: 8pt;
    tr { display: flex; flex-wrap: wrap; }
    :is(th, td) { flex: 1 1 0; border: 0; }
    thead tr { border-bottom: 2px solid #cbd2d9; }
    :is(th, td):first-child { flex-grow: .4; text-align: left; font-weight: 700; }
    :is(th, td):last-child { flex-basis: 100%; padding: 0 0 .3rem 2.5em; }
  }
  h2 + p, thead { break-after: avoid; }
  tr, svg, .warning, .wide:not(:has(tr:nth-child(8))) { break-inside: avoid; }
}
"""


_ROLES = get_args(FileRole)


def _line(name: str, given: object) -> str | None:
    """A user's text, without the characters that no page can hold."""
    return None if given is None else NOT_XML.sub("\ufffd", checks.instance(name, given, str))


def _file_names(files: object, given: Mapping[str, object]) -> dict[str, str | None]:
    paths = {role: each for role, each in given.items() if isinstance(each, str | os.PathLike)}
    named = {**paths, **checks.instance("files", files or {}, Mapping)}  # type: ignore[type-abstract]
    return {
        checks.one_of("A key of files", role, _ROLES): _line(
            "A file's name", os.path.basename(str(name))
        )
        for role, name in named.items()
    }


def _sources(names: Mapping[str, str | None], tables: Mapping[str, object]) -> list[Source]:
    def size(rows: object) -> int | None:
        if isinstance(rows, Table):
            return rows.n_rows
        return len(rows) if isinstance(rows, Dataset) else None

    used = [role for role in _ROLES if role in names or tables.get(role) is not None]
    return [Source(role, names.get(role), size(tables.get(role))) for role in used]


def _usual_title(model: Tree | RuleList, say: Mapping[str, str]) -> str:
    kind = (
        "rules" if isinstance(model, RuleList) else "tree of actions" if model.actions else "tree"
    )
    column = model.answer if isinstance(model, RuleList) else model.schema.target
    return f"{say[kind]}{say['colon']}{shown(column.heading)}"


def to_html(
    model: RuleSource,
    data: object = None,
    *,
    test: object = None,
    lang: Lang = "en",
    earlier: Tree | RuleList | None = None,
    title: str | None = None,
    owner: str | None = None,
    purpose: str | None = None,
    files: Mapping[FileRole, str] | None = None,
    amount: str | None = None,
    payoffs: Payoffs | None = None,
    positive: object = None,
    titles: Titles = None,
) -> str:
    """A page without scripts or links to other files, which prints on A4.

    For a tree or a rule list it is one to approve: any warnings, what the model does on any `test`
    rows, its segments, picture, rules and constraints, the changes from an `earlier` model, and its
    hash. The test rows are called held out only if the training `data` show that. For a solution
    the page has the policy, the strategies, the sensitivity and the value of perfect information.

    A table that is given as a path is named on the page. `files` names other sources, by the keys
    "model", "data", "valid" (rows that it was pruned with), "test" and "earlier". `amount` and
    `payoffs` are for the totals at the top, as in `evaluation.totals`, and `positive` is as in
    `evaluation.diagnose`. `titles` are as in `to_svg`.

    >>> import purtree as pt
    >>> print(pt.export.to_html(pt.id3(pt.examples.weather()), title="Tennis"))
    <!DOCTYPE html>...<h1>Tennis</h1>...
    """
    say, rules = words(lang), to_rules(model)
    names = _file_names(files, {"data": data, "test": test})
    data, test = (reusable(rows, rules.schema.target.name) for rows in (data, test))
    sources = _sources(names, {"data": data, "test": test})
    cover = Cover(_line("owner", owner), _line("purpose", purpose), dt.date.today(), sources)
    blocks: list[Block]
    if isinstance(model, Solution):
        if amount is not None or payoffs is not None or titles:
            raise OptionError(
                "amount, payoffs and titles are for a tree or a rule list, not a decision."
            )
        usual = model.model.name or say["tree"]
        blocks = [*decision_page(model, lang), *cover_blocks(cover, say)]
    else:
        model = titled(model, titles) if isinstance(model, Tree) else titled(rules, titles)
        usual = _usual_title(model, say)
        figures = Figures(model, data, test, earlier, amount, payoffs, positive)
        blocks = list(model_page(figures, cover, lang))
    title = _line("title", title) or usual
    body = written([Heading(title, 1), *blocks], "page")
    return (
        f'<!DOCTYPE html>\n<html lang="{say["tag"]}">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(title)}</title>\n<style>{_STYLE}</style>\n"
        f"{body}</html>\n"
    )
