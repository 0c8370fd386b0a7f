"""Choosing how to grow and how far to prune, by cross-validation."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count, islice
from typing import NamedTuple, Unpack, cast

import numpy as np
from attrs import evolve

from purtree.apps.auto.born_again import Member, convene, teachers, without_twins
from purtree.apps.auto.evidence import STRENGTHS, log_losses_saved, regression_evidence, vouched_for
from purtree.apps.auto.rates import choose_rates
from purtree.apps.auto.strategies import Draft, Drafter, price_unit
from purtree.apps.judge.curves import ladder
from purtree.apps.judge.dealing import Progress, count_units, deal_folds, require_rows
from purtree.apps.judge.methods import plan_pruning
from purtree.apps.sources import with_opened_rows
from purtree.base import checks
from purtree.base.errors import note
from purtree.base.remedies import remedy
from purtree.base.values import Floats
from purtree.core.constraints.kinds import require_room
from purtree.core.data.dataset import Dataset
from purtree.core.data.weighting import design_of
from purtree.core.grow.c45 import C45
from purtree.core.grow.cart import CART
from purtree.core.grow.learning import learn, stump, with_profiles
from purtree.core.grow.options import GrowOptions, make_recipe
from purtree.core.prune.shrink import shrink
from purtree.core.tree.counting import shrunk_losses
from purtree.core.tree.record import Step, Tree

_FOLDS = 5
_FEW_ROWS = 40  # Below this, cross-validation is mostly noise.
_MANY_ROWS = 50_000  # Above this, one held-out fold is evidence enough.
_MOST_COPIES = 200_000
_TAUGHT_ROWS, _TAUGHT_COLUMNS = 5000, 250  # A committee adds little to more, and takes long.
_MEMBERS, _UNSTEADY_ROWS = 20, 500  # Of a committee. On so few rows it needs twice as many.
_TAUGHT_CLASSES = 40  # Each of its nodes holds a count for every class.
_TAUGHT_OPTIONS = {"max_depth", "prefer", "threads", "round_to"}  # The others speak of real rows.

# Alphas for cost-complexity pruning, as shares of a mistake's cost or of the target's variance.
_PRICES = np.array([0, 1, 2, 4, 8, 12, 20, 30, 50, 80, 130, 200, 400]) / 10_000
_MEAN_STRENGTHS = (0, 3, 10, 30)  # Of shrinking a regression, which must gain a hundredth.
_READING = 0.0002  # What a leaf must save in held-out error to be worth reading.
_HEATS = 2  # The folds after which a way that is behind the taught one is given up.
_STEP_DOUBT = 0.045  # For each step from a way's usual price.


class _Way(NamedTuple):
    """A doubt, over the root of the rows, is what cross-validation must gain to be believed."""

    usual_price: int
    doubt: float


class _Trial(NamedTuple):
    """A way's draft, with the pruning and shrinking that gave its lowest score."""

    score: float
    way: str
    draft: Draft
    price: float
    strength: float
    evidence: float
    running: Sequence[float]  # The least loss so far, after each fold.


_WAYS = {"cautious": _Way(1, 0.11), "plain": _Way(4, 0.22), "taught": _Way(5, 0)}


def auto(
    data: Dataset,
    max_leaves: int | None = None,
    seed: int = 0,
    *,
    progress: Progress = None,
    **options: Unpack[GrowOptions],
) -> Tree:
    """A small, accurate tree, its recipe and pruning chosen by seeded cross-validation.

    Where the data name an event, it is chosen by held-out log loss, and its rates are shrunk.
    The tree is an ordinary one, with the counts of these rows, and `history` records the choice.
    A table of fewer than 40 rows gets C4.5 and its pruning, or for regression CART and its own.
    Columns that only tell rows apart, `data.identifiers`, are left out unless they are in `prefer`.

    Args:
        max_leaves: The most leaves that the tree may have.
        progress: Called with the steps done and the steps in all.
        options: As for `cart`. They hold for every recipe that is tried.

    >>> import purtree as pt
    >>> pt.auto(pt.examples.weather()).n_leaves
    5
    """
    require_rows(data)
    options = cast(GrowOptions, with_opened_rows(options))
    checks.function("progress", progress)
    seed = checks.integer("seed", seed)
    max_leaves = None if max_leaves is None else checks.integer("max_leaves", max_leaves, 1)
    preferred = set(map(data.schema.position, checks.names(options.get("prefer"))))
    left_out = tuple(n for n in data.identifiers if data.schema.positions[n] not in preferred)
    data = _as_copies(_blanked(data, left_out))
    recipe = make_recipe(CART, data.schema.target, options)
    require_room(stump(recipe, data))
    unit = 1 if data.schema.sampling.is_plain else design_of(data).unit()
    drafter = Drafter(options, max_leaves, float(data.weights.sum()), unit)
    units = count_units(data)
    few = max(len(data), units) < _FEW_ROWS or units < 2
    if data.schema.event is not None:
        taught = not few and _can_be_taught(data, options)
        name, tree = choose_rates(
            data, drafter, None if few else _folds(data), _tried(data), taught, seed, progress
        )
    elif few:
        name = "textbook"
        algorithm, method = (C45, "ebp") if data.classes else (CART, "ccp")
        plan = plan_pruning(
            lambda rows: learn(algorithm, rows, options),
            data,
            [method],
            max_leaves=max_leaves,
            seed=seed,
        )
        tree = plan.pruner(plan.tree)
    else:
        name, tree = _choose(data, drafter, seed, progress)
    choice = Step("auto", (("way", name), ("max_leaves", max_leaves), ("seed", seed)))
    if left_out:
        note(f"auto left out {checks.listing(left_out)}, which can only tell rows apart.")
        choice = evolve(choice, settings=(*choice.settings, ("left_out", left_out)))
    tree = with_profiles(evolve(tree, history=(*tree.history, choice), calibrated=True), data)
    advise_event(tree)
    return tree


def advise_event(tree: Tree) -> None:
    """One leaf is often the most accurate tree where a class is rare, and of no use."""
    counts = tree.layout.observed[0]
    if tree.depth or not tree.classes or np.count_nonzero(counts) < 2:
        return
    by_auto = tree.history[-1].name == "auto"
    if by_auto and tree.event is not None:
        note("No split made the event's rate more certain, within the limits that were set.")
    elif by_auto:
        note("The tree is one leaf, since no split gave better labels on held-out rows.")
    if tree.event is not None:
        return
    rarest = tree.classes[int(np.where(counts > 0, counts, np.inf).argmin())]
    note(f"For segments that differ in the rate of a class, give {remedy('event', rarest)}.")


def _folds(data: Dataset) -> int:
    return min(_FOLDS, count_units(data))


def _tried(data: Dataset) -> int:
    return _folds(data) if len(data) <= _MANY_ROWS else 1


def _blanked(data: Dataset, names: Sequence[str]) -> Dataset:
    """The rows without values in some columns, whose categories then stay out of the model too."""
    if not names:
        return data
    values = np.array(data.values)
    values[[data.schema.positions[name] for name in names]] = np.nan
    features = [evolve(f, categories=()) if f.name in names else f for f in data.schema.features]
    return evolve(
        data, schema=evolve(data.schema, features=features), values=values, identifiers=()
    )


def _as_copies(data: Dataset) -> Dataset:
    """Counted rows written out, so that a tally gets the tree of its long form, unless too long."""
    if data.schema.sampling.weighting != "counts" or data.weights.sum() > _MOST_COPIES:
        return data
    repeated = data.take(np.arange(len(data)).repeat(np.ceil(data.weights).astype(np.intp)))
    return evolve(repeated, weights=np.ones(len(repeated)))


def _ways(data: Dataset, options: Mapping[str, object]) -> list[str]:
    if not data.classes:
        return ["plain"]
    if _can_be_taught(data, options):
        return ["taught", "cautious", "plain"]
    return ["cautious", "plain"]


def _can_be_taught(data: Dataset, options: Mapping[str, object]) -> bool:
    return (
        max(len(data), count_units(data)) <= _TAUGHT_ROWS
        and _folds(data) == _FOLDS
        and 0 < len(data.features) <= _TAUGHT_COLUMNS
        and len(data.classes) <= _TAUGHT_CLASSES
        and all(name in _TAUGHT_OPTIONS or value is None for name, value in options.items())
    )


def _choose(data: Dataset, drafter: Drafter, seed: int, progress: Progress) -> tuple[str, Tree]:
    rng = np.random.default_rng(seed)
    ways = _ways(data, drafter.options)
    tried = _tried(data)
    committee: list[Member] = []
    recipe = make_recipe(CART, data.schema.target, drafter.options)
    if "taught" in ways:
        data = without_twins(data, recipe.prefer)
    folds = deal_folds(data, _folds(data), seed)
    if "taught" in ways:
        members = 2 * _MEMBERS if len(data) <= _UNSTEADY_ROWS else _MEMBERS
        committee = convene(evolve(recipe, max_depth=None), folds, rng, members)
    done, steps = count(1), len(ways) * (tried + 1)
    alphas = _PRICES * price_unit(stump(recipe, data))

    def advance(drafts: int) -> None:
        if progress:
            for step in islice(done, drafts):
                progress(step, steps)

    def draft(way: str, rows: Dataset, held_out: int | None) -> Draft:
        makers: dict[str, Callable[[], Draft]] = {
            "cautious": lambda: drafter.cautious(rows),
            "plain": lambda: drafter.plain(rows),
            "taught": lambda: drafter.taught(rows, teachers(committee, held_out), rng),
        }
        made = makers[way]()
        advance(1)
        return made

    def judged(way: str, rival: _Trial | None) -> _Trial | None:
        strengths = (0,) if data.classes else _MEAN_STRENGTHS
        losses = np.zeros((len(strengths), len(_PRICES)))
        saved = np.zeros((len(STRENGTHS), len(_PRICES)))
        weight = as_root = 0.0
        running: list[float] = []
        for fold, (train, test) in enumerate(islice(folds.pairs(), tried)):
            part = draft(way, train, fold)
            path = ladder(part.tree, part.cost)
            by_node, held_out = shrunk_losses(part.tree, test, strengths)
            losses += [path.total(own, alphas) for own in by_node]
            weight += held_out
            as_root += by_node[0].item(0)
            if data.classes:
                saved += log_losses_saved(path, test, alphas)[0]
            del part, path  # With many classes, two trees at once are too large.
            running.append(float(losses.min()))
            if rival and len(running) >= _HEATS and running[-1] > rival.running[fold]:
                advance(tried - fold)
                return None
        whole = draft(way, data, None)
        errors = losses / (weight * price_unit(whole.tree) or 1)
        errors[1:] *= 1.01
        leaves = ladder(whole.tree, whole.cost).leaves(alphas)
        scores = errors + _leaf_prices(whole, errors, drafter.size) * leaves
        scores += _doubts(_WAYS[way], drafter.size)
        strength, price = divmod(int(scores.argmin()), len(_PRICES))
        if data.classes:
            evidence = saved.max() / drafter.row_weight(whole.tree) * folds.count / tried
        else:
            evidence = regression_evidence(as_root, losses.min(), drafter.size)
        chosen = float(_PRICES[price]), strengths[strength]
        return _Trial(float(scores.min()), way, whole, *chosen, evidence, running)

    trials: list[_Trial] = []
    for way in ways:
        taught = trials[0] if committee and trials else None
        if trial := judged(way, taught):
            trials.append(trial)
    best = min(trials, key=lambda trial: trial.score)
    evidence = max(trial.evidence for trial in trials)
    tree = vouched_for(best.draft.finish(best.price), evidence, "error")
    return best.way, shrink(best.strength)(tree)


def _leaf_prices(draft: Draft, errors: Floats, n_rows: float) -> Floats:
    """A tree that barely beats its root may be noise, so its leaves cost up to half a row more."""
    layout = draft.tree.layout
    at_root = layout.errors[0] / layout.weights[0] / (price_unit(draft.tree) or 1)
    return np.asarray(_READING + np.minimum(errors / (at_root or 1), 1) ** 8 / 2 / n_rows)


def _doubts(way: _Way, n_rows: float) -> Floats:
    steps = np.abs(np.arange(len(_PRICES)) - way.usual_price)
    return np.asarray((way.doubt + _STEP_DOUBT * steps) / np.sqrt(n_rows))
