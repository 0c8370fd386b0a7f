"""Solve and analyse a decision model. Without a FILE, it is the factory expansion.

examples:
  purtree decide
  purtree decide model.yaml --set p_good=0.6 --discount 0.1 --strategies
  purtree decide model.yaml --sensitivity p_good=0:1:0.1 --breakpoints p_good --chart p.png
  purtree decide model.yaml --tornado --evpi demand --format json
  purtree decide model.yaml --information demand=0.8
  purtree decide payoffs.csv --optimism 0.6
"""

import re
from argparse import Namespace
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, get_args

from attrs import evolve

import purtree as pt
from purtree import decide
from purtree.apps.decisions.sensitivity import MAX_CASES, default_range
from purtree.base.blocks import Block, written
from purtree.base.display import Results, json_text
from purtree.base.errors import OptionError, note
from purtree.base.words import words
from purtree.cli import console, inputs, models, payoffs
from purtree.cli.flags import LIST, flag, given, group, refuse, switch
from purtree.cli.inputs import FACTORIES
from purtree.cli.replacing import require_replaceable
from purtree.cli.values import items, numbers, pairs
from purtree.core.expected.arithmetic import evaluate, normal
from purtree.core.expected.figures import parameter_values, setting
from purtree.core.expected.model import Criterion, configured
from purtree.core.expected.resolve import chances_of
from purtree.core.expected.text import whole_solution
from purtree.formats.tables.files.formats import is_table

_STEPS = 10
_MODEL_KEY = re.compile(rb"""\b(SilverDecisions|trees?)["']?\s*:""")
_OF_TABLES = ("hurwicz", "laplace", "regret")
_FOR_TREES = ("risk_tolerance", "utility", "save")
_CHARTED = ("simulation", "frontier", "sensitivity", "tornado", "strategies")


USUAL = (
    "--example --set --criterion --discount --strategies --sensitivity --tornado "
    "--breakpoints --evpi --chart --optimism --output --lang"
)
_ANALYSES = group(
    "analyses, which follow the rollback",
    switch("--sunk", "give node values with sunk costs"),
    switch("--strategies", "every strategy, with its risk profile"),
    flag("--sensitivity", metavar="NAME[=A,B,C|=LOW:HIGH[:STEP]]", help="one or two", **LIST),
    flag("--tornado", nargs="*", metavar="NAME=LOW:HIGH", help="by default, all by 20%%"),
    flag(
        "--lead",
        nargs="*",
        metavar="OPTION",
        help="for --tornado: follow one option's lead over another; by default the best two",
    ),
    flag("--breakpoints", metavar="NAME[=LOW:HIGH]", help="where the best policy changes", **LIST),
    flag("--evpi", metavar="CHANCE", help="the value of knowing it; A,B for both", **LIST),
    flag(
        "--frontier",
        nargs="*",
        metavar="PAYOFF",
        help="cost against effect, which may be named",
    ),
    flag(
        "--simulate",
        nargs="?",
        type=int,
        const=10_000,
        metavar="DRAWS",
        help="draw the parameters",
    ),
    flag("--seed", type=int, metavar="N", help="for the draws (0)"),
    flag("--information", metavar="CHANCE[=ACCURACY]", help="the value of an imperfect test"),
    flag(
        "--likelihood",
        nargs=3,
        metavar=("TRUE", "SAID", "P"),
        action="append",
        help="in place of ACCURACY",
    ),
    console.CHART.but(help="draw an analysis, or else the risk profiles"),
)
FLAGS = (
    flag(
        "source",
        reads=True,
        nargs="?",
        metavar="FILE",
        help="YAML, JSON, SilverDecisions or a payoff table",
    ),
    models.FACTORY,
    group(
        "settings, which override the file's",
        flag(
            "--set",
            metavar="NAME=VALUE",
            help='change parameters; "p~beta(7, 3)" makes one uncertain',
            **LIST,
        ),
        payoffs.GOAL,
        flag(
            "--criterion",
            choices=(*get_args(Criterion), *_OF_TABLES),
            help="the last three are for a payoff table",
        ),
        flag("--discount", metavar="RATE", help="a year, such as 0.1"),
        flag("--risk-tolerance", metavar="R", help="for the utility 1 - exp(-gain/R)"),
        flag(
            "--utility",
            metavar="EXPRESSION",
            help="of the gain x, or a table as in '0=0, 80=0.7, 200=1'",
        ),
        flag(
            "--save",
            writes=True,
            metavar="FILE",
            help="write the model, with these settings, as YAML or JSON",
        ),
    ),
    _ANALYSES,
    payoffs.FLAGS,
    inputs.READING,
    *console.document_flags("text", "markdown", "json", "csv"),
)


def _model(arguments: Namespace) -> decide.Model:
    if arguments.source:
        refuse(arguments, ["example"], "does not go with a FILE")
        model = decide.load(arguments.source, **given(arguments, ["encoding"]))
    else:
        model = pt.examples.factory(FACTORIES[arguments.example or "factory"])
    reading = [each for each in inputs.READING.flags if each.dest != "encoding"]
    if unused := given(arguments, reading):
        raise OptionError(f"--{next(iter(unused)).replace('_', '-')} is for reading a table.")
    settings = given(arguments, ("goal", "criterion", "discount", "risk_tolerance"))
    if arguments.criterion in _OF_TABLES:
        del settings["criterion"]
    draws = [text for text in arguments.set or () if "~" in text.partition("=")[0]]
    fixed = [text for text in arguments.set or () if text not in draws]
    settings["parameters"] = dict(pairs(fixed, "--set", "NAME=VALUE"))
    if draws:
        more = dict(pairs((text.replace("~", "=", 1) for text in draws), "--set", "NAME~DRAW"))
        settings["uncertain"] = dict(configured(model, settings).uncertain) | more
    if "=" in (arguments.utility or ""):
        settings["utility"] = list(pairs(items([arguments.utility]), "--utility", "GAIN=UTILITY"))
    elif arguments.utility:
        known = parameter_values(configured(model, settings))
        settings["utility"] = lambda x: float(evaluate(arguments.utility, {**known, "x": x}))
    return configured(model, settings)


def _range(text: str, option: str, model: decide.Model, most: int = 2) -> tuple[str, list[Any]]:
    """NAME=LOW:HIGH, with the parameter's usual range where only NAME is given."""
    name, _, ends = (part.strip() for part in text.partition("="))
    if not ends:
        return name, list(default_range(model, name))
    if not 2 <= len(ends.split(":")) <= most:
        raise OptionError(f"{option} takes NAME=LOW:HIGH, not {text!r}.")
    return name, [setting(option, end, parameter_values(model)) for end in ends.split(":")]


def _values(text: str, model: decide.Model) -> tuple[str, list[Any]]:
    name, _, listed = text.partition("=")
    if listed and ":" not in listed:
        usual = parameter_values(model).get(normal(name), 0)
        return name.strip(), numbers(listed, [float(usual)])
    name, ends = _range(text, "--sensitivity", model, 3)
    low, high, *rest = map(Fraction, ends)
    step = rest[0] if rest else (high - low) / _STEPS
    if not (step > 0 and 0 <= (high - low) / step < MAX_CASES):
        raise OptionError(f"--sensitivity {text} must rise, in fewer than {MAX_CASES:,} steps.")
    return name, [low + step * i for i in range((high - low) // step + 1)]


def _test(arguments: Namespace, model: decide.Model) -> decide.Information:
    name, _, accuracy = arguments.information.partition("=")
    table: dict[str, dict[str, str]] = {}
    for truth, said, probability in arguments.likelihood or ():
        table.setdefault(truth, {})[said] = probability
    if bool(table) == bool(accuracy):
        raise OptionError("Give either --information CHANCE=ACCURACY, or CHANCE and --likelihood.")
    return decide.information(model, name.strip(), table or accuracy)


def _first_options(model: decide.Model) -> list[str]:
    return [branch.name for branch in getattr(model.root, "branches", ())]


def _analyses(arguments: Namespace, model: decide.Model) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if arguments.strategies:
        found["strategies"] = decide.strategies(model)
    if arguments.sensitivity:
        values = dict(_values(text, model) for text in arguments.sensitivity)
        found["sensitivity"] = decide.sensitivity(model, values)
    if arguments.tornado is not None:
        ranges: Any = dict(_range(text, "--tornado", model) for text in arguments.tornado)
        lead = arguments.lead is not None and (items(arguments.lead, _first_options(model)) or True)
        found["tornado"] = decide.tornado(model, ranges or None, lead=lead)
        has_still = not all(swing.size for swing in found["tornado"])
        if has_still and not lead and isinstance(model.root, decide.Decision):
            note("A parameter of a losing option has no swing. To see its effect, add --lead.")
    else:
        refuse(arguments, ["lead"], "goes with --tornado")
    if arguments.breakpoints:
        spans = [_range(text, "--breakpoints", model) for text in arguments.breakpoints]
        changes = (c for name, ends in spans for c in decide.breakpoints(model, name, *ends))
        found["breakpoints"] = Results(changes, decide.Breakpoint)
    if arguments.evpi:
        found["evpi"] = [
            decide.information(model, items([text], list(chances_of(model))))
            for text in arguments.evpi
        ]
    if arguments.frontier is not None:
        if len(arguments.frontier) > 2:
            raise OptionError("--frontier takes the cost and then the effect.")
        found["frontier"] = decide.frontier(model, *arguments.frontier)
    if arguments.simulate is not None:
        found["simulation"] = decide.simulate(model, arguments.simulate, arguments.seed or 0)
    else:
        refuse(arguments, ["seed"], "goes with --simulate")
    if arguments.information:
        found["information"] = _test(arguments, model)
    else:
        refuse(arguments, ["likelihood"], "goes with --information")
    return found


def _blocks(name: str, result: Any, say: Mapping[str, str]) -> list[Block]:
    parts = result if name == "evpi" else [result]
    return [block for part in parts for block in part.blocks(say)]


def _show_criteria(arguments: Namespace, *, from_table: bool) -> None:
    for_models = ("example", "set", "discount") if from_table else ()
    unused = [*for_models, *_FOR_TREES, *_ANALYSES.flags]
    refuse(arguments, unused, "does not apply to a payoff table")
    found = payoffs.criteria(arguments, arguments.source if from_table else _model(arguments))
    if name := arguments.criterion:
        found = evolve(found, rankings={name: found[name]})
    console.emit_result(found, arguments)


def run(arguments: Namespace) -> None:
    path = arguments.source
    from_table = bool(path and (arguments.file_format or _is_payoff_file(path)))
    asked = given(arguments, payoffs.FLAGS.flags)
    if from_table or asked or arguments.criterion in _OF_TABLES:
        _show_criteria(arguments, from_table=from_table)
    elif arguments.format == "csv":
        raise OptionError("CSV is for a payoff table. A rollback is text, markdown or json.")
    else:
        _roll_back(arguments)


def _is_payoff_file(path: str) -> bool:
    """A model may be kept under a name that tables have too, such as model.txt."""
    return is_table(path) and not _MODEL_KEY.search(inputs.head_of(path))


def _roll_back(arguments: Namespace) -> None:
    say = words(arguments.lang)
    model = _model(arguments)
    solution = decide.solve(model)
    found = _analyses(arguments, model)
    if arguments.format == "json":
        text = json_text({"value": solution.value, "solution": solution, **found})
    else:
        blocks = whole_solution(solution, say, arguments.sunk)
        blocks += [block for name, result in found.items() for block in _blocks(name, result, say)]
        text = written(blocks, arguments.format)
    console.emit(text, arguments.output)
    if arguments.save:
        is_json = arguments.save.lower().endswith(".json")
        require_replaceable(arguments.save, b"{}" if is_json else b"tree:")
        decide.save(model, arguments.save)
    if arguments.chart:
        drawn = next((found[name] for name in _CHARTED if name in found), None)
        console.emit_chart(drawn or decide.strategies(model), arguments.chart, arguments.lang)
