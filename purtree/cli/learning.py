"""The options for growing and pruning, and the learners that they describe."""

import re
from argparse import Namespace
from collections.abc import Callable, Collection
from typing import Any

from attrs import evolve

import purtree as pt
from purtree.apps.judge.dealing import Progress
from purtree.apps.judge.methods import METHODS, Plan, named_pruners, plan_pruning
from purtree.apps.sources import opened
from purtree.base import checks
from purtree.base.checks import require_name
from purtree.base.errors import OptionError
from purtree.cli.console import log
from purtree.cli.flags import LIST, Group, flag, given, group, keywords, refuse, share, switch
from purtree.cli.inputs import labelled
from purtree.cli.values import by_column, items, listed, number, thresholds, usual_values
from purtree.core.data.schema import Schema
from purtree.core.grow.by_name import ALGORITHMS
from purtree.core.grow.criteria import CRITERIA
from purtree.core.grow.learning import learn

ENGINE_DEPTH = 8  # Each level is a pass over all the rows.


def _class_weight(texts: list[str], _: Collection[str]) -> dict[str, float] | str:
    if texts == ["balanced"]:
        return "balanced"
    parts = [text.rpartition("=") for text in texts]
    return {label: number(factor, "--class-weight CLASS=X") for label, _, factor in parts}


def _costs(triples: list[list[str]], _: Collection[str]) -> dict[tuple[str, str], float]:
    return {(actual, predicted): number(cost, "--cost") for actual, predicted, cost in triples}


def _in_notation(options: dict[str, Any], data: pt.Dataset) -> dict[str, Any]:
    """The options that hold a column's numbers, read as that column writes them."""

    def column(name: str, role: str) -> pt.Feature:
        return data.schema.feature(require_name(name, data.features, f"{role} column"))

    def cuts(name: str, given: str) -> object:
        if learned := re.fullmatch(r"best:(\d+)", given):
            return int(learned[1])
        own = column(name, "cuts")
        return thresholds(given, own, usual_values(data, own))

    found: dict[str, Any] = {}
    if "cuts" in options:
        found["cuts"] = {name: cuts(name, given) for name, given in options["cuts"].items()}
    if isinstance(units := options.get("round_to"), dict):
        found["round_to"] = {
            name: number(unit, "--round-to", column(name, "round_to"))
            for name, unit in units.items()
        }
    return found


_ALGORITHM = flag("-a", "--algorithm", choices=(*ALGORITHMS, "auto"))
_PRE_PRUNE = switch("--pre-prune", "split only if the error on --valid falls; rep is usual")
# Each but --pre-prune is a keyword of `id3`, `c45`, `cart` and `auto`.
_GROW_OPTIONS = (
    flag("--criterion", choices=list(CRITERIA), help="how splits are scored"),
    flag("--splits", choices=("binary", "multiway"), help="for categorical columns"),
    flag(
        "--cuts",
        parse=by_column("--cuts", "COLUMN=80,100"),
        metavar="COLUMN=80,100",
        action="append",
        help="a numeric column's thresholds; COLUMN=best:N learns up to N intervals",
    ),
    flag("--max-depth", type=int, metavar="N", help="the most tests on the way to a leaf"),
    flag(
        "--min-samples-split",
        type=float,
        metavar="N",
        help="the least rows in a split node, counted with their weights and class weights",
    ),
    flag(
        "--min-samples-leaf",
        type=float,
        metavar="N",
        help="the least rows in a leaf, counted with their weights and class weights",
    ),
    flag(
        "--separate-missing",
        nargs="*",
        parse=lambda names, columns: listed(names, columns) or True,
        metavar="COLUMN",
        help="give missing values their own branch, in these columns or all",
    ),
    flag("--min-gain", type=float, metavar="X", help="the least gain for which to split"),
    flag("--split-penalty", type=float, metavar="X", help="charge columns for their many splits"),
    flag("--prefer", parse=listed, metavar="COLUMN", help="columns that win ties", **LIST),
    _PRE_PRUNE,
    flag(
        "--class-weight",
        parse=_class_weight,
        metavar="CLASS=X",
        help="factors for classes, or balanced; they steer splits and labels",
        **LIST,
    ),
    flag(
        "--cost",
        keyword="costs",
        parse=_costs,
        nargs=3,
        metavar=("ACTUAL", "PREDICTED", "COST"),
        action="append",
        help="a mistake's cost, if not 1; it steers labels and pruning, but not splits",
    ),
    flag(
        "--monotone",
        parse=by_column("--monotone", "COLUMN=up"),
        metavar="COLUMN=up|down",
        help="how the rate may move with it",
        **LIST,
    ),
    flag("--min-share", type=share, metavar="X", help="the least share of the rows in a leaf"),
    flag("--min-events", type=float, metavar="N", help="the least events in a leaf"),
    flag(
        "--round-to",
        parse=by_column("--round-to", "COLUMN=UNIT or auto", "auto"),
        metavar="COLUMN=UNIT",
        help="make thresholds multiples; or auto",
        **LIST,
    ),
    flag("--threads", type=int, metavar="N", help="for large nodes; the tree is the same"),
)
GROWING = (_ALGORITHM, *_GROW_OPTIONS)
PRUNING = (
    flag(
        "-p",
        "--prune",
        metavar="METHODS",
        action="append",
        help=f"any of {','.join(METHODS)}; ebp=0.1 sets its confidence factor (0.25)",
    ),
    flag(
        "--valid", reads=True, metavar="FILE", help="rows for rep; without it, a third is held out"
    ),
    flag(
        "--alpha",
        metavar="X|1se",
        help="for ccp; by default cross-validated, and 1se goes by the one-standard-error rule",
    ),
    flag("--max-leaves", type=int, metavar="N", help="the most rules that the tree may have"),
    flag("--shrink", type=float, metavar="N", help="pull small nodes' rates toward their parents'"),
    flag("--folds", type=int, metavar="N", help="for cross-validation (10)"),
    flag("--seed", type=int, metavar="N", help="for splitting rows at random (0)"),
)


def learning_flags(default: str) -> tuple[Group, ...]:
    """The flags for growing and pruning. `default` says which algorithm the command takes."""
    chosen = _ALGORITHM.but(help=f"by default {default}")
    return group("growing", chosen, *_GROW_OPTIONS), group("pruning", *PRUNING)


def _named(arguments: Namespace) -> list[str]:
    return [name.lower() for name in items(arguments.prune) if name.lower() != "none"]


def methods(arguments: Namespace) -> list[str]:
    """The pruners that were named, with a check that their options have one to serve."""
    named = ["ebp" if name.startswith("ebp=") else name for name in _named(arguments)]
    for name in named:
        checks.one_of("--prune", name, (*METHODS, "none"))
    if "rep" not in named and not arguments.pre_prune:
        refuse(arguments, ["valid"], "goes with --prune rep or --pre-prune")
    if "ccp" not in named:
        refuse(arguments, ["alpha"], "goes with --prune ccp")
    return named


def _pruning(arguments: Namespace) -> dict[str, Any]:
    """The pruners' settings, as keywords of `plan_pruning`."""
    settings = given(arguments, ["max_leaves"])
    if arguments.alpha == "1se":
        settings["one_se"] = True
    elif arguments.alpha is not None:
        settings["alpha"] = number(arguments.alpha, "--alpha")
    factors = {name for name in _named(arguments) if name.startswith("ebp")}
    if len(factors) > 1:
        raise OptionError("Give ebp the same confidence factor each time that --prune names it.")
    for name in factors - {"ebp"}:
        settings["confidence"] = number(name.removeprefix("ebp="), "--prune ebp=")
    return settings


def algorithm(arguments: Namespace, default: str) -> str:
    """Whoever names a pruner, or uses an engine, wants a tree that is not pruned already."""
    unpruned = arguments.prune or arguments.pre_prune or arguments.engine
    return str(arguments.algorithm or ("cart" if default == "auto" and unpruned else default))


def validation(arguments: Namespace, schema: Schema) -> Any:
    if arguments.pre_prune and not arguments.valid:
        raise OptionError("--pre-prune needs --valid FILE.")
    if arguments.example and arguments.valid in ("watermelon_valid", "watermelon-valid"):
        return pt.examples.watermelon_valid()
    return arguments.valid and labelled(arguments.valid, schema, arguments, second=True)


def growth(arguments: Namespace, data: pt.Dataset, valid: object) -> dict[str, Any]:
    """The keywords for `id3`, `c45`, `cart` or `auto`."""
    options = keywords(arguments, _GROW_OPTIONS, data.features)
    options |= _in_notation(options, data)
    if options.pop(_PRE_PRUNE.keyword, False):
        options["validation"] = opened(valid)
    if arguments.engine:
        options.setdefault("max_depth", ENGINE_DEPTH)
    return options


def grower(
    arguments: Namespace, name: str, options: dict[str, Any], progress: Progress = None
) -> Callable[[pt.Dataset], pt.Tree]:
    if name != "auto":
        return lambda rows: learn(ALGORITHMS[name], rows, options)
    settings = given(arguments, ("max_leaves", "seed"))
    return lambda rows: pt.auto(rows, **settings, progress=progress, **options)


def plan(
    arguments: Namespace,
    grow: Callable[[pt.Dataset], pt.Tree],
    data: pt.Dataset,
    valid: object,
    progress: Progress = None,
    *,
    is_auto: bool = False,
) -> Plan:
    settings = _pruning(arguments) | given(arguments, ("folds", "seed"))
    if is_auto:  # It has kept to the limit, by its own measure.
        settings.pop("max_leaves", None)
    made = plan_pruning(grow, data, methods(arguments), valid=valid, progress=progress, **settings)
    return evolve(made, pruner=_then_shrunk(made.pruner, arguments))


def _then_shrunk(pruner: pt.prune.Pruner, arguments: Namespace) -> pt.prune.Pruner:
    strength = arguments.shrink
    return pruner if strength is None else pt.prune.chain(pruner, pt.prune.shrink(strength))


def prunes(arguments: Namespace) -> bool:
    return bool(methods(arguments) or given(arguments, ("max_leaves", "shrink")))


def pruner(arguments: Namespace, valid: object) -> pt.prune.Pruner:
    """The named pruners, for a tree whose training rows are not at hand."""
    named = methods(arguments)
    if "rep" in named and valid is None:
        raise OptionError("For a saved tree, rep needs --valid.")
    settings = _pruning(arguments)
    if "ccp" in named and "alpha" not in settings:
        raise OptionError("For a saved tree, ccp needs a number for --alpha.")
    alphas = [settings.pop("alpha", 0)] * len(named)
    return _then_shrunk(named_pruners(named, alphas, None, valid, **settings), arguments)


def note_held_out(made: Plan, data: pt.Dataset) -> None:
    if made.rows is not data:
        held = len(data) - len(made.rows)
        if data.schema.sampling.weighting == "counts":
            held = round(data.weights.sum() - made.rows.weights.sum())
        log.info("Held out %s rows for rep, as there is no --valid.", held)
