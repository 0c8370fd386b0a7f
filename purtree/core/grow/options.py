"""The options for growing, and the recipe that they make with an algorithm."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, TypeAlias, TypedDict, cast

from attrs import evolve, field, frozen
from pyrsistent import pmap

from purtree.base import checks
from purtree.base.choices import Splits
from purtree.base.errors import OptionError
from purtree.base.values import plain
from purtree.core.constraints.kinds import KINDS
from purtree.core.data.schema import Feature
from purtree.core.grow.algorithm import Algorithm, highest_score
from purtree.core.grow.criteria import (
    VARIANCE,
    Criterion,
    CriterionOption,
    SplitScore,
    as_criterion,
)
from purtree.core.grow.proposal import Proposal
from purtree.core.tree.constraints import ConstraintOptions
from purtree.core.tree.costs import ByClass, GivenCosts
from purtree.core.tree.counting import Source
from purtree.core.tree.record import Step

GivenCuts: TypeAlias = Mapping[str, int | Sequence[object]]


class _SearchOptions(TypedDict, total=False):
    criterion: CriterionOption | None
    score: SplitScore | None
    splits: Splits
    cuts: GivenCuts | None
    max_depth: int | None
    min_samples_split: float
    min_samples_leaf: float
    min_gain: float
    split_penalty: float
    separate_missing: bool | Iterable[str]
    prefer: Iterable[str]
    validation: object
    stop: Callable[[Proposal], bool] | None
    class_weight: ByClass | Literal["balanced"] | None
    costs: GivenCosts | None
    threads: int | None


class GrowOptions(_SearchOptions, ConstraintOptions, total=False):
    """Keywords that `id3`, `c45` and `cart` accept; `cart` describes them."""


# The settings that a tree records in its history, from which it can be regrown.
RECORDED = (
    *("criterion", "splits", "cuts", "max_depth", "min_samples_split", "min_samples_leaf"),
    *("min_gain", "split_penalty", "prefer", "separate_missing"),
)


def _cuts(cuts: GivenCuts | None) -> tuple[tuple[str, int | tuple[object, ...]], ...]:
    try:
        pairs = dict(cuts or {}).items()
    except (TypeError, ValueError):
        raise OptionError(f"cuts must map columns to their cuts, not {cuts!r}.") from None
    return tuple(
        (name, tuple(map(_setting, given)))
        if isinstance(given, Iterable)
        else (name, checks.integer(f"The number of intervals in cuts[{name!r}]", given, 2))
        for name, given in pairs
    )


def _all_or_some(columns: bool | Iterable[str] | None) -> bool | tuple[str, ...]:
    return columns if isinstance(columns, bool) else checks.names(columns) or False


def _setting(value: object) -> float | str:
    value = plain(value)
    return value if isinstance(value, int | float) else str(value)


@frozen(kw_only=True)
class Recipe:
    """An algorithm, with the user's options checked."""

    algorithm: Algorithm
    criterion: Criterion = field(converter=as_criterion)
    splits: str
    min_samples_leaf: float
    cuts: tuple[tuple[str, int | tuple[object, ...]], ...] = field(default=None, converter=_cuts)
    max_depth: int | None = None
    min_samples_split: float = 2
    min_gain: float = 0
    split_penalty: float = 0
    prefer: tuple[str, ...] = field(default=(), converter=checks.names)
    separate_missing: bool | tuple[str, ...] = field(default=False, converter=_all_or_some)
    validation: Source | None = None
    stop: Callable[[Proposal], bool] | None = None
    class_weight: ByClass | str | None = None
    costs: GivenCosts | None = None
    threads: int | None = None
    constraints: Mapping[str, object] = pmap()  # As they were given.
    # No node with less squared error is split. It spares the splits that pruning would remove.
    min_error: float = 0

    def __attrs_post_init__(self) -> None:
        checks.one_of("splits", self.splits, ("multiway", "binary"))
        for name in ("min_samples_split", "min_samples_leaf", "min_gain", "split_penalty"):
            checks.number(name, getattr(self, name), 0)
        if self.max_depth is not None:
            checks.integer("max_depth", self.max_depth)
        if self.threads is not None:
            checks.integer("threads", self.threads, 1)
        checks.function("stop", self.stop, of="a Proposal")

    @property
    def rounds(self) -> bool:
        """Whether each split chooses how round its threshold is."""
        return isinstance(self.constraints.get("round_to"), str)

    def step(self) -> Step:
        """This recipe as a tree's history records it: the criterion, and what is not usual."""
        usual = _defaults(self.algorithm)
        changed = [n for n in RECORDED[1:] if getattr(self, n) != getattr(usual, n)]
        settings = [(name, plain(getattr(self, name))) for name in changed]
        used = [(name, True) for name in ("validation", "stop") if getattr(self, name) is not None]
        if self.rounds:
            settings.append(("round_to", "auto"))
        if self.criterion.score:
            used.append(("score", True))
        return Step(self.algorithm.name, (("criterion", self.criterion.name), *settings, *used))


def _defaults(algorithm: Algorithm) -> Recipe:
    return Recipe(
        algorithm=algorithm,
        criterion=algorithm.criterion,
        splits=algorithm.splits,
        min_samples_leaf=algorithm.min_samples_leaf,
    )


def _scored(recipe: Recipe, score: object, target: Feature) -> Recipe:
    """The highest score wins, so C4.5's rules about gains are set aside."""
    checks.function("score", score, of="the branches' class counts")
    if not target.is_discrete:
        raise OptionError("score is a function of class counts, so it does not serve regression.")
    rules = recipe.algorithm.rules._replace(threshold_charge=0.0, least_threshold_gain=-math.inf)
    return evolve(
        recipe,
        algorithm=evolve(recipe.algorithm, choose=highest_score, rules=rules),
        criterion=evolve(recipe.criterion, as_ratio=False, score=cast(SplitScore, score)),
    )


def make_recipe(algorithm: Algorithm, target: Feature, options: Mapping[str, object]) -> Recipe:
    """An algorithm's defaults for this target, under the user's options."""
    for name in options:
        if name not in GrowOptions.__annotations__:
            advice = checks.suggest(name, GrowOptions.__annotations__)
            raise OptionError(f"{algorithm.name} has no option {name!r}. {advice}")
    if options.get("criterion") is None:
        options = {**options, "criterion": algorithm.criterion if target.is_discrete else VARIANCE}
    constraints = {name: options[name] for name in KINDS if name in options}
    settings = {name: value for name, value in options.items() if name not in ("score", *KINDS)}
    recipe = evolve(_defaults(algorithm), constraints=constraints, **settings)  # type: ignore[arg-type]
    if (score := options.get("score")) is not None:
        recipe = _scored(recipe, score, target)
    if not (target.is_discrete or algorithm.serves_regression):
        raise OptionError(
            f"{algorithm.name} needs classes. For regression use cart, or id3 for multiway splits."
        )
    if (recipe.criterion.impurity == "variance") == target.is_discrete:
        task = "classification" if target.is_discrete else "regression"
        raise OptionError(f"The criterion {recipe.criterion.name!r} does not serve {task}.")
    return recipe
