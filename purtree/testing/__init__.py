"""Hypothesis strategies, and a check of the laws for people who write pruners.

It needs the testing extra.
"""

from purtree.base.checks import optional

optional("hypothesis", "testing", "purtree.testing")

from purtree.testing.laws import check_pruner  # noqa: E402
from purtree.testing.strategies import count_tables, datasets, trees  # noqa: E402

__all__ = ["check_pruner", "count_tables", "datasets", "trees"]
