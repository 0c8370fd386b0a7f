"""One self-contained HTML page about a model or a decision."""

import html

from purtree import decide
from purtree.document.blocks import Heading, written
from purtree.document.phrases import shown
from purtree.document.words import words
from purtree.evaluation._dealing import Progress
from purtree.export._decision_page import decision_page
from purtree.export._model_page import method_page, model_page
from purtree.models import RuleSource, to_rules
from purtree.rules.records import RuleList
from purtree.tree.record import Tree

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2933; background: #fff;
       max-width: 80rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h1 + p { font-size: 1.15em; max-width: 55rem; }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #cbd2d9; }
.wide { overflow-x: auto; margin: 1rem 0; }
table { border-collapse: collapse; }
th, td { padding: .25rem .7rem; text-align: left; vertical-align: top; }
th { border-bottom: 2px solid #cbd2d9; }
tr:nth-child(even) { background: #f5f7fa; }
.n { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
td:not(.n) { overflow-wrap: anywhere; min-width: 5em; }
.n ~ td:last-child:not(.n) { min-width: 18em; }
.wide > svg[height$="pt"] { max-width: 100%; min-width: 30rem; height: auto; }
@media screen and (max-width: 700px) {
  table:has(td.n ~ td:last-child:not(.n)) {
    &, tbody { display: block; }
    tr { display: flex; flex-wrap: wrap; }
    :is(th, td) { flex: 1 1 0; min-width: 0; padding: .15rem; font-size: 11px; white-space: normal;
                  overflow-wrap: anywhere; border: 0; }
    :is(th, td):first-child { flex-grow: .5; }
    tr > :is(th, td):last-child { flex-basis: 100%; min-width: 0; font-size: 14px; }
  }
}
@page { size: A4; margin: 15mm; }
@media print {
  body { font-size: 9pt; margin: 0; padding: 0; print-color-adjust: exact; }
  h2 { margin-top: 1.2rem; break-after: avoid; }
  .wide { overflow: visible; margin: .5rem 0; }
  .wide > svg { max-width: 100%; max-height: 240mm; width: auto; height: auto; }
  th, td { padding: .15rem .3rem; }
  th.n { white-space: normal; }
  td:not(.n), .n ~ td:last-child:not(.n) { min-width: 4em; }
  table:has(th:nth-child(13)) :is(th, td) { white-space: normal; overflow-wrap: anywhere; }
  table:has(th:nth-child(25)) { width: 100%; table-layout: fixed; font-size: 5pt; }
  tr, svg { break-inside: avoid; }
}
"""


def to_html(
    model: RuleSource,
    data: object = None,
    *,
    test: object = None,
    folds: int = 10,
    seed: int = 0,
    lang: str = "en",
    progress: Progress = None,
    earlier: Tree | RuleList | None = None,
) -> str:
    """A page without scripts or links to other files, which prints on A4.

    For a tree or a rule list it is one to approve: the segments on any `test` rows, the picture,
    the rules, the constraints, the changes from an `earlier` model, and the model's hash. Given a
    tree's training `data`, it also compares the pruners by cross-validation. For a solution it has
    the policy, the strategies, the sensitivity and the value of perfect information.
    """
    say = words(lang)
    target = shown(to_rules(model).schema.target.name)
    if isinstance(model, decide.Solution):
        title = model.model.name or say["tree"]
        blocks = list(decision_page(model, lang))
    else:
        model = model if isinstance(model, Tree) else to_rules(model)
        title = f"{say['tree' if isinstance(model, Tree) else 'rules']}{say['colon']}{target}"
        blocks = list(model_page(model, test, earlier, data if test is None else test, lang))
    if isinstance(model, Tree):
        blocks += method_page(model, data, folds, seed, lang, progress)
    return (
        f'<!DOCTYPE html>\n<html lang="{say["tag"]}">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(title)}</title>\n<style>{_STYLE}</style>\n"
        f"{written([Heading(title, 1), *blocks], 'html')}</html>\n"
    )
