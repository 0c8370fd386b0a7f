"""purtree in scikit-learn pipelines, and scikit-learn's trees in purtree."""

from purtree.base import checks

checks.optional("sklearn", "sklearn", "purtree.sklearn")

from purtree.sklearn.convert import from_sklearn  # noqa: E402
from purtree.sklearn.estimators import TreeClassifier, TreeRegressor  # noqa: E402

__all__ = ["TreeClassifier", "TreeRegressor", "from_sklearn"]
