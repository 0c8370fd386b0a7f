"""Score a model on a table, or compare the pruners on one by cross-validation.

examples:
  purtree evaluate model.json test.csv
  # compares all pruners:
  purtree evaluate loans.csv --target repaid
  # cross-validates one way to fit:
  purtree evaluate loans.csv --target repaid --algorithm auto
"""

from argparse import Namespace
from collections.abc import Mapping
from typing import Any, NamedTuple

import purtree as pt
from purtree import evaluation
from purtree.apps.judge import scores as results
from purtree.apps.judge.dealing import count_units
from purtree.apps.judge.diagnosis import diagnosis_of
from purtree.apps.judge.scoring import can_be_scored
from purtree.apps.judge.totals import as_earned
from purtree.base.blocks import Block, written
from purtree.base.display import json_text
from purtree.base.errors import OptionError
from purtree.base.words import words
from purtree.cli import console, inputs, learning, models
from purtree.cli.flags import LIST, Flag, flag, given, keywords, refuse
from purtree.core.tree.record import require_tree


class _Outcome(NamedTuple):
    data: dict[str, Any]
    blocks: list[Block]
    curve: object  # What --chart draws.
    result: object = None  # What CSV holds, if that is one table.


USUAL = (
    "--example --target --ignore --event --amount --payoffs --algorithm --folds "
    "--output --format --lang"
)
FLAGS = (
    *inputs.table_flags("a model, or with --target a table", engine=True),
    flag("rows", reads=True, nargs="?", metavar="TEST", help="labelled rows to score the model on"),
    flag("--compare", metavar="METHODS", help="chains of pruners, such as pep pep,rep", **LIST),
    flag("--missing", choices=("route", "blend"), help="blend mixes branches as C4.5 does"),
    *models.MONEY,
    models.POSITIVE,
    console.CHART.but(help="draw error against size, as .png, .svg or .pdf"),
    *console.document_flags("text", "markdown", "json", "csv", "latex"),
    models.RULES_FILE,
    *learning.learning_flags("cart"),
)


def _of_model(arguments: Namespace, say: Mapping[str, str]) -> _Outcome:
    model = models.learned_model(arguments)
    unused: list[Flag | str] = [*models.learning_options(arguments), *learning.PRUNING, "compare"]
    refuse(arguments, unused, "is for learning from a table, not for a saved model")
    if arguments.format == "csv":
        raise OptionError("A saved model gives several tables, and CSV holds one. Use JSON.")
    tree = model if isinstance(model, pt.Tree) else None
    scores = {"training": evaluation.score(tree)} if tree else {}
    test, money = None, keywords(arguments, models.MONEY)
    has_actions = bool(model.actions)
    if arguments.rows:
        test = inputs.labelled(arguments.rows, model.schema, arguments, reader=model)
        if can_be_scored(model.rule_list):
            scores["test"] = evaluation.score(model, test, **given(arguments, ["missing"]))
    else:
        refuse(arguments, ["chart", "missing", "weights", "positive"], "needs a TEST file")
    found: dict[str, Any] = dict(scores)
    blocks: list[Block] = []
    if has_actions or money:
        lines = evaluation.totals(model, test, **money)
        blocks += as_earned(lines, model).blocks(say)
    elif not scores:
        raise OptionError("A rule list is scored on rows. Give a TEST file.")
    if scores:
        named = {say[name]: score for name, score in scores.items()}
        blocks += results.with_confusion(named, say, every_score=True).blocks
    if test is not None and arguments.missing != "blend":
        if (diagnosis := diagnosis_of(model, test, arguments.positive)) is not None:
            found["diagnosis"] = diagnosis
            blocks += diagnosis.blocks(say)
    else:
        refuse(arguments, ["positive"], "does not go with --missing blend")
    if tree:
        found["importance"] = evaluation.importance(tree)
        if tree.depth:
            blocks.append(found["importance"].table(say).grid)
    if has_actions or money:
        found["totals"] = lines
    curve = arguments.chart and evaluation.error_curve(require_tree(model, "--chart"), test)
    return _Outcome(found, blocks, curve)


def _of_table(arguments: Namespace, say: Mapping[str, str]) -> _Outcome:
    if arguments.rows:
        raise OptionError("With --target, give one table. To score a saved model, leave it out.")
    refuse(
        arguments,
        ["engine", "positive", *models.MONEY],
        "is for a saved model and a TEST file",
    )
    name = learning.algorithm(arguments, "cart")
    methods = learning.methods(arguments)
    data = inputs.training(arguments)
    valid = learning.validation(arguments, data.schema)
    grow = learning.grower(arguments, name, learning.growth(arguments, data, valid))
    folds = min(10, max(count_units(data), 2)) if arguments.folds is None else arguments.folds
    seed = arguments.seed or 0
    chains = arguments.compare and {chain: chain for chain in arguments.compare}
    result: Any
    found: dict[str, Any]

    def learn(rows: pt.Dataset) -> pt.Tree:
        plan = learning.plan(arguments, grow, rows, valid)
        return plan.pruner(plan.tree)

    with console.progress("Cross-validating") as advance:
        if arguments.prune or learning.prunes(arguments) or name == "auto":
            refuse(arguments, ["compare"], "does not go with one way to prune")
            way = given(arguments, ["missing"])
            result = evaluation.cross_validate(learn, data, folds, seed, progress=advance, **way)
            found = {"validated": result}
            done = " then ".join([name, *methods])
        else:
            refuse(arguments, ["missing"], "needs one way to prune; see --prune")
            result = evaluation.compare_pruners(
                data, grow, folds, seed, progress=advance, pruners=chains
            )
            found = {"pruners": result}
            done = f"{name} with each pruner"
        curve = arguments.chart and evaluation.choose_alpha(
            grow, data, folds, seed, progress=advance
        )
    console.log.info("Cross-validated %s, in %s folds with seed %s.\n", done, folds, seed)
    if isinstance(result, dict):
        table = results.pruner_table(result, say, every_score=True)
    else:
        table = results.with_confusion({say["validated"]: result}, say, every_score=True)
    return _Outcome(found, table.blocks, curve, result)


def run(arguments: Namespace) -> None:
    say = words(arguments.lang)
    judge = _of_table if inputs.wants_table(arguments) else _of_model
    outcome = judge(arguments, say)
    if arguments.format == "json":
        text = json_text(outcome.data)
    elif arguments.format == "csv":
        text = pt.export.to_csv(outcome.result, lang=arguments.lang)
    else:
        text = written(outcome.blocks, arguments.format)
    console.emit(text, arguments.output)
    if arguments.chart:
        console.emit_chart(outcome.curve, arguments.chart, arguments.lang)
