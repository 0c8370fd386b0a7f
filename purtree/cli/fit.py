"""Learn a tree from a table and print its rules.

examples:
  purtree fit loans.csv --target repaid --ignore id -o model.json
  purtree fit loans.csv --target repaid --event no --max-leaves 8 --round-to auto
  purtree fit loans.csv --target repaid --hold-out 0.25 --save-parts train.csv test.csv
  purtree fit loans.csv --target repaid --hold-out opened=2024-12-31
  purtree fit loans.csv --target repaid --algorithm c45 --prune pep,rep --valid held-out.csv
  purtree fit "folder/*.parquet" --target repaid --engine duckdb --prune ebp
  purtree fit --example loan --algorithm id3 --lang zh
"""

from argparse import Namespace
from collections.abc import Mapping

from attrs import evolve

import purtree as pt
from purtree.apps.judge.scores import score_table
from purtree.apps.teach.remarks import empty_note, tie_note
from purtree.base.blocks import Block, Heading, written
from purtree.base.errors import OptionError
from purtree.base.phrases import amount, percent, rounded
from purtree.base.values import Value
from purtree.base.words import words
from purtree.cli import holding, inputs, learning
from purtree.cli.console import LANG, OUTPUT, emit, log, progress, room
from purtree.cli.flags import refuse
from purtree.cli.replacing import MODEL_START, require_replaceable
from purtree.core.data.schema import with_event
from purtree.core.grow.by_name import ALGORITHMS
from purtree.core.grow.learning import grown_with
from purtree.core.grow.options import make_recipe
from purtree.core.grow.stopping import reason_to_stop
from purtree.core.rules.outline import outline_blocks

USUAL = (
    "--example --target --ignore --event --algorithm --prune --max-leaves --max-depth "
    "--round-to --hold-out --encoding --output --lang"
)
FLAGS = (
    *inputs.table_flags(
        "a table, such as CSV, xlsx or Parquet, or - for standard input", engine=True
    ),
    *learning.learning_flags("auto, or with --prune or --engine cart"),
    holding.FLAGS,
    OUTPUT.but(metavar="MODEL", help="save the tree as JSON"),
    LANG,
)


def fitted(arguments: Namespace, data: pt.Dataset) -> pt.Tree:
    """The tree that the options describe, with a note of how it was made."""
    name = learning.algorithm(arguments, "auto")
    methods = learning.methods(arguments)
    valid = learning.validation(arguments, data.schema)
    with progress("Cross-validating") as advance:
        options = learning.growth(arguments, data, valid)
        grow = learning.grower(arguments, name, options, advance)
        plan = learning.plan(arguments, grow, data, valid, advance, is_auto=name == "auto")
        tree = plan.pruner(plan.tree)
    if name == "auto" and (rarer := _event_to_try(tree)) is not None:
        log.info("No split gives better labels, so these are the rates of %r (--event).", rarer)
        return fitted(arguments, evolve(data, schema=with_event(data.schema, rarer)))
    if name != "auto":
        log.info("Grew %s: %s.", plan.tree.history[0], _leaves(plan.tree))
    learning.note_held_out(plan, data)
    if done := tree.history[len(plan.tree.history) :]:
        log.info("Pruned with %s.", " → ".join(map(str, done)))
    elif methods:
        log.info("Pruning with %s removed nothing.", ", ".join(methods))
    elif name != "auto":
        log.info("It is not pruned; see --prune.")
    result = _training_score(tree)
    if not tree.depth:
        log.info("The tree is one leaf, %s.", _why_one_leaf(plan.tree, options))
    log.info("The tree has %s, depth %s and training %s.", _leaves(tree), tree.depth, result)
    is_ordered = arguments.classes or arguments.order or arguments.example
    ties = [] if is_ordered or tree.event is not None else tie_note(tree, words("en"))
    for remark in (*empty_note(tree, words("en")), *ties):
        log.info("%s", remark)
    return tree


def _event_to_try(tree: pt.Tree) -> Value | None:
    """Where one of two classes is rare, one leaf is often the most accurate tree, and of no use."""
    if tree.depth or tree.event is not None or len(tree.classes) != 2 or 0 in tree.root.counts:
        return None
    return tree.classes[tree.root.counts.index(min(tree.root.counts))]


def _why_one_leaf(grown: pt.Tree, options: Mapping[str, object]) -> str:
    way = dict(grown.history[-1].settings).get("way")
    if way == "textbook":
        return "since so few rows get a recipe that prunes hard. For every split, use fit -a id3"
    if way:
        advice = "" if grown.event is not None or not grown.classes else ". For rates, give --event"
        return f"since no split did better on held-out rows{advice}"
    if grown.depth:
        return "since pruning removed every split"
    recipe = make_recipe(ALGORITHMS[grown.history[0].name], grown.schema.target, options)
    match reason_to_stop(recipe, grown.weighed(grown.root.stats), 0):
        case "too_few":
            size = amount(grown.site().weight)
            return f"since its rows count as {size}, too few for the limits on the size of a node"
        case "pure":
            return "since all its rows have one answer"
        case "max_depth":
            return "since --max-depth is 0"
    return "since no column can split its rows within the limits that were set"


def _training_score(tree: pt.Tree) -> str:
    score = pt.evaluation.score(tree)
    if tree.event is not None:
        return f"AUC {score.auc:.3f}"
    if tree.classes:
        return f"accuracy {percent(score.accuracy)}"
    return f"RMSE {rounded(score.rmse)}"


def _leaves(tree: pt.Tree) -> str:
    return "1 leaf" if tree.n_leaves == 1 else f"{tree.n_leaves:,} leaves"


def run(arguments: Namespace) -> None:
    if arguments.output == "-":
        raise OptionError("fit prints rules on standard output, so -o needs a file's name.")
    if arguments.output:
        require_replaceable(arguments.output, MODEL_START)
    if "ccp" not in learning.methods(arguments):
        refuse(arguments, ["folds"], "goes with --prune ccp")
    holding.check(arguments)
    parts = None if arguments.hold_out is None else holding.divided(arguments)
    tree = fitted(arguments, parts.train if parts else inputs.training(arguments))
    if parts:
        tree = grown_with(tree, parts.whole, "drawn_from")
    if parts and arguments.save_parts:
        holding.save(parts.table, (parts.train, parts.test), arguments)
    if arguments.output:
        pt.save(tree, arguments.output)
        log.info("Saved it as %s.", arguments.output)
    log.info("")
    show(tree, arguments, parts.test if parts else None)


def _has_segments(tree: pt.Tree) -> bool:
    return tree.event is not None or not tree.classes


def _held_out_blocks(tree: pt.Tree, rows: pt.Dataset, say: Mapping[str, str]) -> list[Block]:
    segments = pt.evaluation.segments(tree, rows).blocks(say) if _has_segments(tree) else []
    scores = {
        say["training"]: pt.evaluation.score(tree),
        say["test"]: pt.evaluation.score(tree, rows),
    }
    return [Heading(say["held"]), *segments, score_table(scores, say["on"], say, True).grid]


def show(tree: pt.Tree, arguments: Namespace, held_out: pt.Dataset | None = None) -> None:
    """On a terminal the outline, and elsewhere the exact rules; and the segments of an event.

    A numeric target's segments are rounded, so they are only for a terminal.
    """
    say = words(arguments.lang)
    width = room(arguments, even_with_output=True)
    blocks = outline_blocks(tree, say, "plain", width) if width else []
    if tree.event is not None or (blocks and _has_segments(tree)):
        blocks = [*blocks[:1], *pt.evaluation.segments(tree).blocks(say)]
    tested = [] if held_out is None else _held_out_blocks(tree, held_out, say)
    emit(written([*(blocks or pt.to_rules(tree).blocks(say)), *tested], room=width))
