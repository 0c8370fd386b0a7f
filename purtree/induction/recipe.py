"""The settings of the one growing step."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypedDict

import numpy as np
from attrs import field, fields_dict, frozen
from numpy.typing import NDArray

from purtree import _checks
from purtree.data.schema import Feature
from purtree.data.values import plain
from purtree.errors import OptionError
from purtree.induction.trace import Proposal, Visit
from purtree.tree.record import Step, Tree

Criterion = str | Callable[[tuple[float, ...]], float]

# Each criterion's impurity. "entropy" and "squared_error" are scikit-learn's names.
IMPURITY_OF = {
    "gain": "entropy",
    "gain_ratio": "entropy",
    "gini": "gini",
    "error": "error",
    "variance": "variance",
    "entropy": "entropy",
    "classification_error": "error",
    "squared_error": "variance",
}


class GrowOptions(TypedDict, total=False):
    """Keywords that `id3`, `c45` and `cart` accept; `cart` describes them."""

    criterion: Criterion | None
    splits: str
    cuts: Mapping[str, int | Sequence[Any]] | None
    max_depth: int | None
    min_samples_split: float
    min_samples_leaf: float
    min_gain: float
    split_penalty: float
    prefer: Iterable[str]
    validation: Any
    stop: Callable[[Proposal], bool] | None
    class_weight: Mapping[Any, float] | str | None
    costs: Mapping[tuple[Any, Any], float] | None
    threads: int | None


_DEFAULTS: Mapping[str, GrowOptions] = {
    "id3": {"criterion": "gain", "splits": "multiway"},
    "c45": {"criterion": "gain_ratio", "splits": "multiway", "min_samples_leaf": 2},
    "cart": {"criterion": "gini", "splits": "binary"},
}
ALGORITHMS = tuple(_DEFAULTS)
# The settings that a tree records in its history, from which it can be regrown.
RECORDED = (
    "criterion",
    "splits",
    "cuts",
    "max_depth",
    "min_samples_split",
    "min_samples_leaf",
    "min_gain",
    "split_penalty",
    "prefer",
)


def _cuts(cuts: Any) -> tuple[tuple[str, Any], ...]:
    try:
        pairs = dict(cuts or {}).items()
    except (TypeError, ValueError):
        raise OptionError(f"cuts must map columns to their cuts, not {cuts!r}.") from None
    return tuple(
        (name, tuple(map(_setting, given)))
        if isinstance(given, Iterable)
        else (name, _checks.integer(f"The number of intervals in cuts[{name!r}]", given, 2))
        for name, given in pairs
    )


def _setting(value: Any) -> Any:
    value = plain(value)
    return value if isinstance(value, int | float) else str(value)


@frozen(kw_only=True)
class Recipe:
    algorithm: str
    criterion: Criterion
    splits: str
    cuts: tuple[tuple[str, Any], ...] = field(default=(), converter=_cuts)
    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_gain: float = 0
    split_penalty: float = 0
    prefer: tuple[str, ...] = field(default=(), converter=_checks.names)
    validation: Any = None
    stop: Callable[[Proposal], bool] | None = None
    class_weight: Mapping[Any, float] | str | None = None
    costs: Mapping[tuple[Any, Any], float] | None = None
    threads: int | None = None
    # Given which columns can split each node of a level, those that may not.
    veto: Callable[[NDArray[np.bool_]], NDArray[np.bool_]] | None = None
    observe: Callable[[Visit], None] | None = None
    observed: int = 0  # Candidates are worked out for at least this many nodes, nearest the root.

    def __attrs_post_init__(self) -> None:
        if not callable(self.criterion):
            _checks.one_of("criterion", self.criterion, IMPURITY_OF)
        _checks.one_of("splits", self.splits, ("multiway", "binary"))
        for name in ("min_samples_split", "min_samples_leaf", "min_gain", "split_penalty"):
            _checks.number(name, getattr(self, name), 0)
        if self.max_depth is not None:
            _checks.integer("max_depth", self.max_depth)
        if self.threads is not None:
            _checks.integer("threads", self.threads, 1)
        _checks.function("stop", self.stop, of="a Proposal")

    @cached_property
    def quinlan(self) -> bool:
        return self.algorithm == "c45"

    @property
    def impurity(self) -> str:
        return IMPURITY_OF[self.criterion] if isinstance(self.criterion, str) else "custom"

    def step(self) -> Step:
        usual = {name: field.default for name, field in fields_dict(Recipe).items()}
        usual |= {**_DEFAULTS[self.algorithm], "criterion": None}
        settings = {name: getattr(self, name) for name in RECORDED}
        if callable(self.criterion):
            settings["criterion"] = "custom"
        changed = [(name, plain(value)) for name, value in settings.items() if value != usual[name]]
        used = [(name, True) for name in ("validation", "stop") if getattr(self, name) is not None]
        return Step(self.algorithm, (*changed, *used))


def make_recipe(algorithm: str, target: Feature, options: Mapping[str, Any]) -> Recipe:
    """An algorithm's defaults for this target, under the user's options."""
    _checks.one_of("algorithm", algorithm, ALGORITHMS)
    for name in options:
        if name not in GrowOptions.__annotations__:
            advice = _checks.suggest(name, GrowOptions.__annotations__)
            raise OptionError(f"{algorithm} has no option {name!r}. {advice}")
    settings: dict[str, Any] = {**_DEFAULTS[algorithm], **options}
    if options.get("criterion") is None:
        usual = _DEFAULTS[algorithm]["criterion"]
        settings["criterion"] = usual if target.is_discrete else "variance"
    recipe = Recipe(algorithm=algorithm, **settings)
    if not target.is_discrete and recipe.quinlan:
        raise OptionError("c45 needs classes. For regression use cart, or id3 for multiway splits.")
    if (recipe.impurity == "variance") == target.is_discrete:
        task = "classification" if target.is_discrete else "regression"
        raise OptionError(f"The criterion {recipe.criterion!r} does not serve {task}.")
    return recipe


def recorded_recipe(tree: Tree, options: Mapping[str, Any]) -> Recipe:
    """The settings that a tree was grown with, under the user's options."""
    first = tree.history[0] if tree.history else Step("")
    algorithm = first.name if first.name in ALGORITHMS else "cart"
    recorded = {name: value for name, value in first.settings if name in RECORDED}
    settings = {"criterion": tree.criterion, **recorded, **options}
    if settings["criterion"] == "custom":
        raise OptionError("This tree was grown with your own criterion. Pass it as criterion=.")
    for name in ("costs", "class_weight", "validation"):
        if name in options:
            raise OptionError(f"{name} holds for a whole tree, and cannot be set for a part.")
    return make_recipe(algorithm, tree.schema.target, settings)
