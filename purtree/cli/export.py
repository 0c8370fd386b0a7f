"""Write a model as rules, code or a picture.

examples:
  purtree export model.json --format sql --dialect postgres
  purtree export model.json --shorten --lang zh -o rules.md
  purtree export model.json -o tree.svg
  purtree export model.json --payoff accept good 0 --payoff accept bad -5 \
--payoff refuse good -1 --payoff refuse bad 0
"""

from argparse import BooleanOptionalAction, Namespace
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

from attrs import evolve

import purtree as pt
from purtree import export
from purtree.base import checks
from purtree.base.errors import OptionError
from purtree.cli import inputs, models
from purtree.cli.console import LANG, OUTPUT, emit, log, on_terminal, room
from purtree.cli.flags import LIST, Flag, flag, given, group, keywords, refuse, switch
from purtree.cli.values import by_column, items, number
from purtree.formats.sql.dialects import DIALECTS
from purtree.formats.sql.expression import OUTPUTS
from purtree.formats.stored_values import preparation


class _Format(NamedTuple):
    write: Callable[..., str | bytes]
    suffixes: tuple[str, ...]
    options: tuple[Flag, ...] = ()


_LANG = LANG.but(default=None)
_STYLE = flag(
    "--style", choices=("exact", "plain"), help="plain is for reading, and not for editing"
)
_DIALECT = flag("--dialect", help=f"duckdb by default: {', '.join(DIALECTS)}")
_EXPRESSION = (
    flag(
        "--gives",
        keyword="output",
        parse=lambda text, _: items([text]) if "," in text else text,
        metavar="WHAT",
        help=f"{', '.join(OUTPUTS)}, or several with commas; by default the first",
    ),
    flag("--label", metavar="CLASS", help="the class whose probability it gives"),
    flag(
        "--columns",
        parse=by_column("--columns", "NAME=VALUE", "lower", "upper"),
        metavar="NAME=COLUMN",
        help="their names there; or lower, or upper",
        **LIST,
    ),
)
_RAW = flag(
    "--raw-values",
    keyword="raw",
    action=BooleanOptionalAction,
    help="the table holds the cells as training had them (the default), or prepared values",
)
# Each is a keyword of `to_sql`.
SQL = (
    _DIALECT,
    *_EXPRESSION,
    flag(
        "--types",
        parse=by_column("--types", "NAME=VALUE", "lower", "upper"),
        metavar="NAME=TYPE",
        help="columns' SQL types, such as rate=real",
        **LIST,
    ),
    flag("--table", help="write a whole SELECT from this table"),
    flag("--view", help="with --table, write CREATE VIEW"),
    _RAW,
    switch("--utf8", "the connection is in UTF-8: escape no Chinese for PostgreSQL or MySQL"),
)
# Each is a keyword of every function that draws.
_PICTURES = (
    flag("--max-nodes", type=int, metavar="N", help="draw only the heaviest nodes"),
    flag("--direction", choices=("right", "down"), help="in which the tree grows"),
    models.TITLES,
    flag(
        "--test",
        keyword="rows",
        reads=True,
        metavar="FILE",
        help="labelled rows, whose figures stand below training's",
    ),
    switch("--node-names", "show names such as 0.1"),
)
_RULES = (
    switch("--shorten", "fewer rules that give the same answers"),
    flag(
        "--generalize",
        reads=True,
        dest="data",
        metavar="FILE",
        help="simpler than --shorten, but with other answers; judged on these rows",
    ),
    flag(
        "--payoff",
        nargs=3,
        metavar=("ACTION", "CLASS", "GAIN"),
        action="append",
        help="conclude the best of any actions; for two, prefer edit --cut-off",
    ),
)
_DRAWING = (_LANG, _STYLE, *_PICTURES)
_SELF_DESCRIBING = ("python", "sql", "pmml")  # They say how the data must be prepared.
_FORMATS = {
    "text": _Format(export.to_text, (".txt", ".rules"), (_LANG, _STYLE)),
    "outline": _Format(export.to_outline, (), (_LANG, _STYLE)),
    "markdown": _Format(export.to_markdown, (".md",), (_LANG, _STYLE)),
    "csv": _Format(export.to_csv, (".csv",), (_LANG,)),
    "json": _Format(export.to_json, (".json",)),
    "python": _Format(export.to_python, (".py",)),
    "sql": _Format(export.to_sql, (".sql",), SQL),
    "pmml": _Format(export.to_pmml, (".pmml", ".xml"), (_RAW,)),
    "svg": _Format(export.to_svg, (".svg",), _DRAWING),
    "png": _Format(export.to_png, (".png",), _DRAWING),
    "latex": _Format(export.to_latex, (".tex",), _DRAWING),
    "dot": _Format(export.to_dot, (".dot", ".gv"), _DRAWING),
    "mermaid": _Format(export.to_mermaid, (".mmd",), _DRAWING),
}


USUAL = "--example --format --output --dialect --gives --table --view --style --shorten --lang"
FLAGS = (
    models.ANY_MODEL.but(nargs="?"),
    models.FACTORY,
    flag("-f", "--format", help=f"{', '.join(_FORMATS)}; by default from -o, else text"),
    evolve(OUTPUT, binary=(".png",)),
    _LANG,
    _STYLE,
    group("SQL", *SQL),
    group("pictures", *_PICTURES),
    group("rules", *_RULES),
    *models.LOADING,
)


def _format(arguments: Namespace) -> str:
    if arguments.format:
        return str(checks.one_of("--format", arguments.format.lower(), _FORMATS))
    suffix = Path(arguments.output or "").suffix.lower()
    for name, form in _FORMATS.items():
        if not suffix or suffix in form.suffixes:
            return name
    raise OptionError(f"Name the --format of {arguments.output}: {checks.listing(_FORMATS)}.")


def _rules(arguments: Namespace, model: Any) -> pt.RuleList:
    if arguments.payoff:
        payoffs: dict[str, dict[str, float]] = {}
        for action, label, gain in arguments.payoff:
            payoffs.setdefault(action, {})[label] = number(gain, "--payoff")
        model = pt.decide.best_actions(model, payoffs)
    rules = pt.to_rules(model)
    if arguments.data:
        rows = inputs.table(arguments.data, arguments, [rules.schema.target.name])
        rules = pt.generalize(rules, rows)
    return pt.shorten(rules) if arguments.shorten else rules


def run(arguments: Namespace) -> None:
    name = _format(arguments)
    form = _FORMATS[name]
    every = {option for other in _FORMATS.values() for option in other.options}
    foreign = every - {*form.options, _LANG}
    refuse(arguments, sorted(option.dest for option in foreign), f"does not apply to {name}")
    model: Any = models.rules_source(arguments)
    columns: Collection[str] = ()
    if arguments.types or arguments.columns or arguments.titles:
        columns = pt.to_rules(model).schema.positions
    options = keywords(arguments, form.options, columns)
    if arguments.test and isinstance(model, pt.Tree):
        target = model.schema.target.name
        options["rows"] = inputs.table(arguments.test, arguments, [target])
    if form.options != _DRAWING and name != "outline":
        model = _rules(arguments, model)
    elif given(arguments, _RULES):
        raise OptionError(f"{name} draws the tree, so the options for rules do not apply.")
    if name not in _SELF_DESCRIBING:
        for line in preparation(pt.to_rules(model)):
            log.info("%s", line)
    if name == "sql" and not arguments.dialect:
        log.info("This SQL is for DuckDB. For another database, give --dialect.")
    if name == "outline":
        options["width"] = room(arguments)
    if name == "png" and on_terminal(arguments):
        raise OptionError("A PNG needs a file. Name one with -o.")
    emit(form.write(model, **options), arguments.output)
