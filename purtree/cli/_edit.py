"""Change a tree, or save a file of rules as a model. With no change, list a tree's nodes.

examples:
  purtree edit model.json
  purtree edit model.json --move 0.1 40000 --prune-at 1.0 --data loans.csv -o edited.json
  purtree edit policy.txt --like model.json --data loans.csv -o policy.json
"""

import re
from argparse import Action, ArgumentParser, Namespace
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

import purtree as pt
from purtree.cli import _inputs, _models
from purtree.cli._console import LANG, OUTPUT, emit, log, room
from purtree.cli._flags import Flag, flag, group
from purtree.cli._words import number, pair, thresholds, usual_values
from purtree.data.conform import conform
from purtree.document.blocks import written
from purtree.document.outline import outline_blocks
from purtree.document.subjects import blocks_of
from purtree.document.words import words
from purtree.errors import OptionError
from purtree.models import labelled_schema
from purtree.rules.counting import counted
from purtree.tree.losses import count_nodes
from purtree.tree.record import layout_of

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


FLAGS = (
    _models.MODEL,
    flag("--data", reads=True, metavar="FILE", help="the training rows, to count again"),
    OUTPUT.but(metavar="MODEL", help="save the result as JSON"),
    LANG,
    group(
        "changes, made in order. A NODE is root, or such as 0.1",
        _change("--move", "NODE", "THRESHOLD", help="move a threshold, and keep the rest"),
        _change("--prune-at", "NODE", help="make it a leaf"),
        _change("--relabel", "NODE", "ANSWER", help="override a leaf's answer"),
        _change("--split", "NODE", "COLUMN[=CUTS]", help="split it, and grow nothing below"),
        _change("--refresh", help="count the whole tree again on --data"),
    ),
    *_models.JUDGING,
)


def _path(text: str) -> list[int]:
    if text != "root" and not re.fullmatch(r"\d{1,9}(\.\d{1,9})*", text):
        raise OptionError(f"A node is root, or branch numbers such as 0.1, not {text!r}.")
    return [] if text == "root" else list(map(int, text.split(".")))


def _split(text: str, tree: pt.Tree, rows: object) -> pt.Cuts | str:
    if "=" not in text or text in tree.schema.positions:
        return text
    name, cuts = pair(text, "--split", "COLUMN=80,100", tree.schema.positions)
    column = tree.schema.feature(name)
    usual = usual_values(conform(rows, tree.schema, [column.name], "--data"), column)
    return pt.Cuts(name, cast(list[float], thresholds(cuts, column, usual)))


def _edited(tree: pt.Tree, change: _Change, rows: Any) -> pt.Tree:
    if rows is None and change.flag in _COUNTING:
        raise OptionError(f"{change.flag} counts rows again, so it needs --data FILE.")
    match change:
        case _Change("--move", [node, threshold]):
            return pt.edit.move_threshold(tree, _path(node), threshold, rows)
        case _Change("--prune-at", [node]):
            return pt.edit.prune_at(tree, _path(node))
        case _Change("--relabel", [node, label]):
            path = _path(node)
            answer = label if tree.classes else number(label, "--relabel", tree.schema.target)
            return pt.edit.relabel(tree, path, answer)
        case _Change("--split", [node, column]):
            return pt.edit.split_at(
                tree, _path(node), _split(column, tree, rows), rows, max_depth=0
            )
    return pt.edit.refresh(tree, rows)


def _require_training_rows(tree: pt.Tree, rows: object) -> None:
    """The outline shows the tree's own counts, which must not pass for those of other rows."""
    counts = count_nodes(tree, rows, "--data")[1][0]
    trained = layout_of(tree).observed[0]
    held_a_third_out = any(step.name == "reduced_error" for step in tree.history)
    if held_a_third_out and abs(counts.sum() * 2 / 3 - trained.sum()) <= 1:
        log.info("The figures are those of the two thirds of --data that the tree was grown on.")
    elif counts.shape != trained.shape or not np.allclose(counts, trained):
        raise OptionError(
            "--data holds other rows than the tree's, and nothing here counts them. For their "
            "figures add --refresh, or use segments or evaluate."
        )


def run(arguments: Namespace) -> None:
    say = words(arguments.lang)
    model = _models.learned_model(arguments)
    if arguments.output == "-" or Path(arguments.output or "").suffix in (".txt", ".rules"):
        raise OptionError("edit saves JSON, so -o needs a name such as edited.json.")
    rows = arguments.data and _inputs.labelled(arguments.data, labelled_schema(model), arguments)
    width = room(arguments, even_with_output=True)
    if isinstance(model, pt.Tree):
        if rows is not None and not any(change.flag in _COUNTING for change in arguments.edits):
            _require_training_rows(model, rows)
        for change in arguments.edits:
            model = _edited(model, change, rows)
        blocks = outline_blocks(model, say, "plain", width, paths=True)
    elif arguments.edits:
        raise OptionError("Rules are edited as text. Export them, and change the file.")
    else:
        model = model if rows is None else counted(model, rows)
        blocks = blocks_of(model, say)
    if arguments.output:
        pt.save(model, arguments.output)
        log.info("Saved it as %s.", arguments.output)
    elif arguments.edits:
        log.info("Nothing is saved without -o.")
    emit(written(blocks, room=width))
