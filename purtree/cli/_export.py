"""Write a model as rules, code or a picture.

examples:
  purtree export model.json --format sql --dialect postgres
  purtree export model.json --shorten --lang zh -o rules.md
  purtree export model.json -o tree.svg
  purtree export model.json --payoff accept good 0 --payoff accept bad -5 \\
                            --payoff refuse good -1 --payoff refuse bad 0
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import purtree as pt
from purtree import _checks, export
from purtree.cli import _inputs, _models
from purtree.cli._console import emit, log, on_terminal, room
from purtree.cli._inputs import FACTORIES
from purtree.cli._words import LIST, given, names_of, number, pair, refuse
from purtree.document.languages import language_choices
from purtree.document.phrases import preparation
from purtree.errors import OptionError
from purtree.sql.dialects import DIALECTS
from purtree.sql.expression import OUTPUTS


class _Format(NamedTuple):
    write: Callable[..., str | bytes]
    suffixes: tuple[str, ...]
    options: tuple[str, ...] = ()


_DRAWING = ("lang", "max_nodes", "pruned", "direction")
_TABLE = ("types", "columns", "table", "view")
_SELF_DESCRIBING = ("python", "sql", "pmml")  # They say how the data must be prepared.
_FORMATS = {
    "text": _Format(export.to_text, (".txt", ".rules"), ("lang", "style")),
    "outline": _Format(export.to_outline, (), ("lang", "style", "width")),
    "markdown": _Format(export.to_markdown, (".md",), ("lang", "style")),
    "csv": _Format(export.to_csv, (".csv",), ("lang",)),
    "json": _Format(export.to_json, (".json",)),
    "python": _Format(export.to_python, (".py",)),
    "sql": _Format(export.to_sql, (".sql",), ("dialect", "gives", "label", *_TABLE)),
    "pmml": _Format(export.to_pmml, (".pmml", ".xml")),
    "svg": _Format(export.to_svg, (".svg",), _DRAWING),
    "png": _Format(export.to_png, (".png",), _DRAWING),
    "latex": _Format(export.to_latex, (".tex",), _DRAWING),
    "dot": _Format(export.to_dot, (".dot", ".gv"), _DRAWING),
    "mermaid": _Format(export.to_mermaid, (".mmd",), _DRAWING),
}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "source",
        nargs="?",
        metavar="MODEL",
        help="a saved model, a file of rules, or a decision model",
    )
    add("--example", choices=FACTORIES)
    add("-f", "--format", help=f"{', '.join(_FORMATS)}; by default from -o, else text")
    add("-o", "--output", metavar="FILE", help="write to a file")
    add("--lang", help=language_choices())
    add("--style", choices=("exact", "plain"), help="plain is for reading, and not for editing")
    add("--width", type=int, metavar="N", help="fit an outline to so many columns")
    parser.set_defaults(binary=(".png",))
    add("--true-rates", action="store_true", help="give probabilities without class weights")
    add = parser.add_argument_group("SQL").add_argument
    add("--dialect", help=f"duckdb by default: {', '.join(DIALECTS)}")
    add("--gives", choices=OUTPUTS, help="what the expression gives; by default the prediction")
    add("--label", metavar="CLASS", help="the class whose probability it gives")
    add("--types", metavar="NAME=TYPE", help="columns' SQL types, such as rate=real", **LIST)
    add("--columns", metavar="NAME=COLUMN", help="their names there; or lower, or upper", **LIST)
    add("--table", help="write a whole SELECT from this table")
    add("--view", help="with --table, write CREATE VIEW")
    add = parser.add_argument_group("pictures").add_argument
    add("--max-nodes", type=int, metavar="N", help="draw only the heaviest nodes")
    add("--direction", choices=("right", "down"))
    add("--pruned", metavar="MODEL", help="grey out what this pruned tree lacks")
    rules = parser.add_argument_group("rules")
    add = rules.add_argument
    add("--shorten", action="store_true", help="fewer rules that give the same answers")
    add("--generalize", dest="data", metavar="FILE", help="a simpler model, judged on these rows")
    add("--confidence", type=float, metavar="X", help="for --generalize (0.25)")
    triple = ("ACTION", "CLASS", "GAIN")
    add("--payoff", nargs=3, metavar=triple, action="append", help="conclude the best action")
    add("--sort", choices=("support", "confidence", "length", "conclusion"), help="for reading")
    add("--only", metavar="CLASS", help="for reading, the rules of one class")
    parser.set_defaults(rule_options=names_of(rules))
    _models.add_rules_options(parser)
    _inputs.add_reading(parser)


def _format(arguments: Namespace) -> str:
    if arguments.format:
        return str(_checks.one_of("--format", arguments.format.lower(), _FORMATS))
    suffix = Path(arguments.output or "").suffix.lower()
    for name, form in _FORMATS.items():
        if not suffix or suffix in form.suffixes:
            return name
    raise OptionError(f"Name the --format of {arguments.output}: {_checks.listing(_FORMATS)}.")


def _rules(arguments: Namespace, model: Any) -> pt.RuleList:
    if arguments.payoff:
        payoffs: dict[str, dict[str, float]] = {}
        for action, label, gain in arguments.payoff:
            payoffs.setdefault(action, {})[label] = number(gain, "--payoff")
        model = pt.decide.best_actions(model, payoffs)
    rules = pt.to_rules(model)
    if arguments.data:
        rows = _inputs.table(arguments.data, arguments, [rules.schema.target.name])
        rules = pt.generalize(rules, rows, **given(arguments, ["confidence"]))
    else:
        refuse(arguments, ["confidence"], "goes with --generalize")
    rules = pt.shorten(rules) if arguments.shorten else rules
    rules = rules if arguments.only is None else rules.for_class(arguments.only)
    return rules.sorted_by(arguments.sort) if arguments.sort else rules


def run(arguments: Namespace) -> None:
    name = _format(arguments)
    form, every = _FORMATS[name], {option for f in _FORMATS.values() for option in f.options}
    refuse(arguments, sorted(every - {*form.options, "lang"}), f"does not apply to {name}")
    model: Any = _models.rules_source(arguments)
    options = given(arguments, form.options)
    if "gives" in options:
        options["output"] = options.pop("gives")
    for option in {"types", "columns"} & options.keys():
        texts, names = options[option], list(pt.to_rules(model).schema.positions)
        pairs = (pair(text, f"--{option}", "NAME=VALUE", names) for text in texts)
        options[option] = texts[0] if texts in (["lower"], ["upper"]) else dict(pairs)
    if "pruned" in options:
        options["pruned"] = pt.load(options["pruned"])
    if form.options != _DRAWING and name != "outline":
        model = _rules(arguments, model)
    elif any(getattr(arguments, option) for option in arguments.rule_options):
        raise OptionError(f"{name} draws the tree, so the options for rules do not apply.")
    if name not in _SELF_DESCRIBING:
        for line in preparation(pt.to_rules(model)):
            log.info("%s", line)
    if name == "outline":
        options.setdefault("width", room(arguments))
    if name == "png" and on_terminal(arguments):
        raise OptionError("A PNG needs a file. Name one with -o.")
    emit(form.write(model, **options), arguments.output)
