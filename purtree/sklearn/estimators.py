"""purtree's learners as scikit-learn estimators."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from attrs import evolve
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from purtree.apps.answers import dataset, fired_for, predict, predict_proba
from purtree.apps.auto.auto import auto
from purtree.apps.judge.methods import plan_pruning
from purtree.apps.sources import with_opened_rows
from purtree.base import checks
from purtree.base.checks import unused
from purtree.base.choices import AlgorithmName
from purtree.base.errors import DataError, OptionError
from purtree.base.values import Answers
from purtree.core.data.dataset import Dataset
from purtree.core.data.schema import with_event
from purtree.core.grow.by_name import ALGORITHMS
from purtree.core.grow.criteria import CriterionOption
from purtree.core.grow.learning import learn
from purtree.core.tree.costs import ByClass
from purtree.core.tree.record import Tree
from purtree.evaluation import importance
from purtree.formats.tables.frames import memory_table
from purtree.prune import chain


class _TreeEstimator(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        recipe: AlgorithmName | Literal["auto"] | Callable[..., Tree] = "cart",
        pruner: Callable[[Tree], Tree] | str | None = None,
        *,
        criterion: CriterionOption | None = None,
        max_depth: int | None = None,
        min_samples_split: float | None = None,
        min_samples_leaf: float | None = None,
        class_weight: ByClass | Literal["balanced"] | None = None,
        categorical: Sequence[str] | None = None,
        options: Mapping[str, object] | None = None,
        event: object = None,
        monotonic_cst: Sequence[int] | Mapping[str, int] | None = None,
        min_share: float | None = None,
        min_events: float | None = None,
        round_to: Mapping[str, float] | Literal["auto"] | None = None,
    ) -> None:
        self.recipe = recipe
        self.pruner = pruner
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.class_weight = class_weight
        self.categorical = categorical
        self.options = options
        self.event = event
        self.monotonic_cst = monotonic_cst
        self.min_share = min_share
        self.min_events = min_events
        self.round_to = round_to

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags

    def _columns(self, X: Any, *, reset: bool) -> dict[str, Any]:
        """The columns of a frame as they are, and those of an array checked, by name."""
        if hasattr(X, "columns"):
            table = memory_table(X)
            validate_data(self, X, reset=reset, skip_check_array=True)
            named = hasattr(X, "column_names")
            columns = [X[name] for name in (table.names if named else X.columns)]
        else:
            X = X.toarray() if hasattr(X, "toarray") else X
            array = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)
            textual = array.dtype.kind in "US" and isinstance(X, list | tuple)
            columns = list((np.array(X, dtype=object) if textual else array).T)
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(len(columns))])
        return dict(zip(names, columns, strict=True))

    def _fit(self, X: Any, y: Any, name: object, sample_weight: Any, **roles: Any) -> Self:
        columns = self._columns(X, reset=True)
        check_consistent_length(X, y, sample_weight)
        target = unused(str(name or "y"), columns)
        weights = None
        columns[target] = y
        if sample_weight is not None:
            weights = unused("weight", columns)
            columns[weights] = _as_rows(sample_weight)
        categorical = checks.names(self.categorical)
        if weights:
            roles |= {"weights": weights, "weighting": "sample"}  # Which accepts fractions.
        data = dataset(columns, target, categorical=categorical, event=self.event, **roles)
        if weights:
            counts = evolve(data.schema.sampling, weighting="counts")
            data = evolve(data, schema=evolve(data.schema, sampling=counts))
        if (
            self.event is None
            and len(data.classes) == 2
            and (self._directions(data) or self.min_events)
        ):
            data = evolve(data, schema=with_event(data.schema, data.classes[1]))
        if isinstance(self.pruner, str):
            plan = plan_pruning(self._grow, data, self.pruner.split(","))
            self.tree_ = plan.pruner(plan.tree)
        else:
            self.tree_ = chain(*[self.pruner] if self.pruner else [])(self._grow(data))
        return self

    def _directions(self, data: Dataset) -> dict[str, str]:
        signs = {} if self.monotonic_cst is None else self.monotonic_cst
        if not isinstance(signs, Mapping):
            if len(signs) != len(data.features):
                raise OptionError(f"monotonic_cst needs {len(data.features)} values, one a column.")
            signs = dict(zip(data.features, signs, strict=True))
        if not all(sign in (-1, 0, 1) for sign in signs.values()):
            raise OptionError(f"monotonic_cst holds -1, 0 or 1, not {checks.short(signs)}.")
        return {name: "up" if sign > 0 else "down" for name, sign in signs.items() if sign}

    def _grow(self, data: Dataset) -> Tree:
        limits = ("criterion", "max_depth", "min_samples_split", "min_samples_leaf", "class_weight")
        names = (*limits, "min_share", "min_events", "round_to")
        given = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        given |= {"monotone": ways} if (ways := self._directions(data)) else {}
        for name in ("min_samples_split", "min_samples_leaf"):
            size = given.get(name, 0)
            if 0 < checks.number(name, size) < 1 or (name, repr(size)) == (
                "min_samples_split",
                "1.0",
            ):
                given[name] *= float(data.weights.sum())
        if isinstance(weights := given.get("class_weight"), Mapping):
            present = {c: w for c, w in weights.items() if c in data.classes}
            if len(present) == len(data.classes):  # A fold may lack a class; a slip leaves one out.
                given["class_weight"] = present
        options = with_opened_rows({**(self.options or {}), **given})
        if callable(self.recipe):
            return self.recipe(data, **options)
        if checks.one_of("recipe", self.recipe, (*ALGORITHMS, "auto")) == "auto":
            return auto(data, **options)
        return learn(ALGORITHMS[self.recipe], data, options)

    def _rows(self, X: object) -> dict[str, Any]:
        check_is_fitted(self)
        return self._columns(X, reset=False)

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        check_is_fitted(self)
        shares = importance(self.tree_)
        return np.array([shares[feature.name] for feature in self.tree_.schema.features])


def _as_rows(sample_weight: object) -> NDArray[np.float64]:
    """purtree counts a weight of 1 as a row, so shares, as in boosting, are scaled up."""
    weights: NDArray[np.float64] = check_array(sample_weight, ensure_2d=False, dtype=np.float64)
    positive = weights[weights > 0]
    return weights / min(float(positive.mean()), 1) if len(positive) else weights


def _target(y: object, dtype: object) -> Answers:
    if y is None:
        raise DataError("This estimator requires y to be passed, but the target y is None.")
    checked = check_array(y, ensure_2d=False, dtype=dtype, input_name="y")
    return np.asarray(column_or_1d(checked, warn=True))


class TreeClassifier(ClassifierMixin, _TreeEstimator):  # type: ignore[misc]
    """A classifier whose fitted `tree_` is a purtree Tree. It takes text and missing values.

    Args:
        recipe: "id3", "c45", "cart", "auto", or a function from a dataset to a tree.
        pruner: A function from tree to tree; or short names as on the command line, such as "ccp"
            or "pep,rep", which take what they need from the training rows.
        criterion, max_depth, min_samples_split, min_samples_leaf, class_weight: None leaves the
            recipe's own. A size below 1, or a min_samples_split of 1.0, is a share
            of the rows, as in scikit-learn.
        categorical: Numeric columns to read as categories. An array's are named x0, x1, ….
        options: Further keywords for the recipe.
        event, min_share, min_events, round_to: As for `dataset` and `cart`.
        monotonic_cst: 1, 0 or -1 for each column, or a dict of those by name. It is about the
            event, which of two classes is by default the second.
    """

    def fit(self, X: object, y: object, sample_weight: object = None) -> Self:
        labels = _target(y, None)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        return self._fit(X, labels, getattr(y, "name", None), sample_weight, classes=self.classes_)

    def predict(self, X: object) -> Answers:
        rows = self._rows(X)
        answers = predict(self.tree_, rows, unknown="route").tolist()
        codes = self.tree_.schema.target.codes
        return np.asarray(self.classes_[[codes[answer] for answer in answers]])

    def predict_proba(self, X: object) -> NDArray[np.float64]:
        """As in scikit-learn, and unlike `purtree.predict_proba`, these include class weights."""
        rows = self._rows(X)
        if self.tree_.class_weight is None:
            return predict_proba(self.tree_, rows, unknown="route")
        layout = self.tree_.layout
        return np.asarray(
            layout.weighted_shares[layout.rule_leaves][fired_for(self.tree_, rows, {})]
        )


class TreeRegressor(RegressorMixin, _TreeEstimator):  # type: ignore[misc]
    """A regressor whose fitted `tree_` is a purtree Tree. Its parameters are TreeClassifier's."""

    def fit(self, X: object, y: object, sample_weight: object = None) -> Self:
        values = _target(y, np.float64)
        return self._fit(X, values, getattr(y, "name", None), sample_weight, task="regression")

    def predict(self, X: object) -> NDArray[np.float64]:
        rows = self._rows(X)
        return predict(self.tree_, rows, unknown="route")
