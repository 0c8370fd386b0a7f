"""Change a tree, or save a file of rules as a model. With no change, list a tree's nodes.

examples:
  purtree edit model.json
  purtree edit model.json --move 0.1 40000 --prune-at 1.0 --data loans.csv -o edited.json
  purtree edit model.json --candidates 0.1 --data loans.csv --test held-out.csv
  purtree edit model.json --cut-off approve decline --max-rate 0.05 --test held-out.csv
  purtree edit policy.txt --like model.json --data loans.csv -o policy.json
"""

from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

import purtree as pt
from purtree.apps.judge.totals import as_earned, batch_rates, batch_totals
from purtree.apps.sources import labelled, opened
from purtree.apps.steer.candidate_table import Candidate, RankedSplits, with_allowed
from purtree.base import checks
from purtree.base.blocks import Block, Grid, written
from purtree.base.errors import OptionError
from purtree.base.words import words
from purtree.cli import inputs, models
from purtree.cli.console import LANG, OUTPUT, emit, log, room
from purtree.cli.flags import Flag, flag, given, group, keywords, refuse, share
from purtree.cli.pasting import pasted
from purtree.cli.replacing import MODEL_START, require_replaceable
from purtree.cli.values import number, path_in, split_in
from purtree.core.rules.ledger import counted
from purtree.core.rules.outline import outline_blocks
from purtree.core.tree.counting import count_nodes
from purtree.core.tree.phrases import path_text
from purtree.formats.typed.splits import split_text

_COUNTING = ("--move", "--split", "--refresh")


class _Change(NamedTuple):
    flag: str | None
    values: list[str]


class _InOrder(Action):
    def __call__(
        self, parser: ArgumentParser, space: Namespace, values: Any, name: str | None = None
    ) -> None:
        space.edits = [*space.edits, _Change(name, values)]


def _change(name: str, *takes: str, help: str) -> Flag:
    return flag(
        name, action=_InOrder, dest="edits", default=[], nargs=len(takes), metavar=takes, help=help
    )


def _confidence(text: str) -> float | str:
    try:
        return "none" if text.lower() == "none" else share(text)
    except ValueError:
        raise ArgumentTypeError(f"give a share such as 0.9, or none, not {text!r}") from None


_TOP = flag("--top", type=int, metavar="N", help="how many candidates to show (5)")
_SEED = flag("--seed", type=int, metavar="N", help="for the resamples that count wins (0)")
_LIMITS = (
    flag("--max-rate", type=share, metavar="X", help="keep the taken rows' true rate within this"),
    flag(
        "--min-sensitivity",
        type=share,
        metavar="X",
        help="give TAKEN to at least this share of the events",
    ),
)
_GOALS = (
    flag("--share", type=share, metavar="X", help="take at most this share of the rows"),
    *_LIMITS,
    *models.MONEY,
)
_CUTTING = (
    *_GOALS,
    models.CONFIDENCE.but(
        type=_confidence, help="with which a limit holds (0.9); none goes by the observed rate"
    ),
    *models.DIRECTION,
)
USUAL = (
    "--data --test --candidates --split --move --prune-at --cut-off --share --max-rate "
    "--min-sensitivity --payoffs --assign --output"
)
FLAGS = (
    models.MODEL,
    flag("--data", reads=True, metavar="FILE", help="the training rows, to count again"),
    flag("--test", reads=True, metavar="FILE", help="held-out rows, for candidates and cut-offs"),
    OUTPUT.but(metavar="MODEL", help="save the result as JSON"),
    LANG,
    group(
        "changes, made in order. A NODE is root, or such as 0.1",
        _change("--move", "NODE", "THRESHOLD", help="move a threshold, and keep the rest"),
        _change("--prune-at", "NODE", help="make it a leaf"),
        _change(
            "--split",
            "NODE",
            "SPLIT",
            help="COLUMN, COLUMN=CUTS, COLUMN<CUTS or COLUMN=A,B; add missing=best, apart or N",
        ),
        _change(
            "--route-missing",
            "NODE",
            "WAY",
            help="send missing values the riskiest or safest way, or to a branch; NODE may be all",
        ),
        _change("--refresh", help="count the whole tree again on --data"),
        _change("--cut-off", "TAKEN", "REST", help="give two actions by a cut-off"),
        _change(
            "--assign",
            "NODE",
            "ACTION",
            help="give its leaves an action or class, or a leaf a number",
        ),
        _change("--name", "NODE", "NAME", help="name its rules"),
    ),
    group(
        "candidates",
        flag(
            "--candidates",
            metavar="NODE",
            help="list each column's best split there, after any changes",
        ),
        _TOP,
        _SEED,
    ),
    group("choosing a cut-off, on --test; a share alone needs no outcomes and no rows", *_CUTTING),
    *models.JUDGING,
)


def _edited(tree: pt.Tree, change: _Change, rows: Any, cut_off: Callable[..., pt.Tree]) -> pt.Tree:
    if rows is None and change.flag in _COUNTING:
        raise OptionError(f"{change.flag} counts rows again, so it needs --data FILE.")
    match change:
        case _Change("--move", [node, threshold]):
            return pt.edit.move_threshold(tree, path_in(node), threshold, rows)
        case _Change("--prune-at", [node]):
            return pt.edit.prune_at(tree, path_in(node))
        case _Change("--split", [node, column]):
            split, side = split_in(column, tree, rows)
            return pt.edit.split_at(tree, path_in(node), split, rows, missing=side, max_depth=0)
        case _Change("--route-missing", [node, text]):
            way: Any = int(text) if text.isdecimal() else text
            at = None if node == "all" else path_in(node)
            return pt.edit.route_missing(tree, way, path=at, data=rows)
        case _Change("--cut-off", actions):
            return cut_off(tree, actions=actions)
        case _Change("--assign", [node, answer]) if not tree.classes:
            value = number(answer, "--assign, in a regression,", tree.schema.target)
            return pt.edit.relabel(tree, path_in(node), value)
        case _Change("--assign", [node, action]):
            return pt.edit.assign(tree, path_in(node), action)
        case _Change("--name", [node, name]):
            return pt.edit.assign(tree, path_in(node), name=name)
    return pt.edit.refresh(tree, rows)


def _require_training_rows(tree: pt.Tree, rows: object) -> None:
    """The outline shows the tree's own counts, which must not pass for those of other rows."""
    counts = count_nodes(tree, labelled(rows, tree.schema, tree.tested, "--data"))[1][0]
    trained = tree.layout.observed[0]
    held_a_third_out = any(step.name == "reduced_error" for step in tree.history)
    if held_a_third_out and abs(counts.sum() * 2 / 3 - trained.sum()) <= 1:
        log.info("The figures are those of the two thirds of --data that the tree was grown on.")
    elif counts.shape != trained.shape or not np.allclose(counts, trained):
        raise OptionError(
            "--data holds other rows than the tree's, and nothing here counts them. For their "
            "figures add --refresh, or use segments or evaluate."
        )


def _candidate_blocks(found: RankedSplits, say: Mapping[str, str]) -> list[Block]:
    """The candidates, and the flag that applies each."""
    if not found:
        return [say["no candidates"]]

    def flag_of(own: Candidate) -> str:
        text = split_text(own.split, found.schema.feature(own.feature))
        return pasted("--split", [(path_text(found.path), text)])

    flags = [[number, flag_of(own)] for number, own in with_allowed(found[: found.most])]
    return [*found.blocks(say), Grid(["#", say["to apply"]], flags, "<<")]


def _cutting(arguments: Namespace) -> dict[str, Any]:
    """The keywords of `cut_off`."""
    options = keywords(arguments, _GOALS) | models.direction(arguments)
    if not given(arguments, _LIMITS):
        refuse(arguments, ["confidence"], "goes with a limit, such as --max-rate")
    if arguments.confidence is not None:
        options["confidence"] = None if arguments.confidence == "none" else arguments.confidence
    return options


def _outcome_blocks(
    policy: pt.Tree, rows: object, arguments: Namespace, say: Mapping[str, str]
) -> list[Block]:
    """What a cut-off comes to on the rows that chose it."""
    if arguments.share is not None and not given(arguments, [*_LIMITS, *models.MONEY]):
        counted = batch_rates(policy, rows).ledger
        if not np.allclose(counted.rows, counted.all_rows):
            return batch_totals(policy, rows).blocks(say)
    lines = pt.evaluation.totals(policy, rows, **keywords(arguments, models.MONEY))
    blocks = as_earned(lines, policy).blocks(say)
    if arguments.min_sensitivity is not None:
        blocks += pt.evaluation.diagnose(policy, rows).blocks(say)
    return blocks


def _steered(
    tree: pt.Tree, rows: Any, arguments: Namespace, width: int | None
) -> tuple[pt.Tree, list[Block]]:
    """The tree after all the changes, and what is to be shown of it."""
    say, done = words(arguments.lang), {change.flag for change in arguments.edits}
    if "--cut-off" not in done:
        refuse(arguments, _CUTTING, "goes with --cut-off")
    if not arguments.candidates:
        refuse(
            arguments,
            [_TOP, _SEED, *["test"] * ("--cut-off" not in done)],
            "goes with --candidates",
        )
        if rows is not None and not done & {*_COUNTING, "--route-missing", "--cut-off"}:
            _require_training_rows(tree, rows)
    test = arguments.test and inputs.labelled(arguments.test, tree.schema, arguments, reader=tree)
    judged = rows if test is None else test
    data = None if test is None else rows
    cut_off = partial(pt.edit.cut_off, rows=judged, data=data, **_cutting(arguments))
    for change in arguments.edits:
        tree = _edited(tree, change, rows, cut_off)
    if arguments.candidates:
        if rows is None:
            raise OptionError("--candidates searches the training rows, so it needs --data FILE.")
        path, options = path_in(arguments.candidates), given(arguments, [_SEED])
        found = pt.edit.candidates(tree, path, rows, test, **options)
        if arguments.top is not None:
            found = evolve(found, most=checks.integer("--top", arguments.top, 1))
        return tree, _candidate_blocks(found, say)
    blocks = outline_blocks(tree, say, "plain", width)
    if "--cut-off" in done:
        blocks += _outcome_blocks(tree, judged, arguments, say)
    return tree, blocks


def run(arguments: Namespace) -> None:
    say = words(arguments.lang)
    model = models.learned_model(arguments)
    if arguments.output == "-" or Path(arguments.output or "").suffix in (".txt", ".rules"):
        raise OptionError("edit saves JSON, so -o needs a name such as edited.json.")
    rows = arguments.data and inputs.labelled(arguments.data, model.schema, arguments, reader=model)
    width = room(arguments, even_with_output=True)
    if isinstance(model, pt.Tree):
        model, blocks = _steered(model, rows, arguments, width)
    elif arguments.edits or arguments.candidates:
        raise OptionError("Rules are edited as text. Export them, and change the file.")
    else:
        if rows is not None:
            readable = labelled(rows, model.schema, model.tested, "The data", model)
            model = counted(model, opened(readable))
        blocks = pt.to_rules(model).blocks(say)
    if arguments.output:
        require_replaceable(arguments.output, MODEL_START)
        pt.save(model, arguments.output)
        log.info("Saved it as %s.", arguments.output)
    elif arguments.edits:
        log.info("Nothing is saved without -o.")
    emit(written(blocks, room=width))
