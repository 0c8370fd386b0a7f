"""What a schema remembers of a training table, besides its columns."""

from typing import Literal, TypeAlias

from attrs import frozen

Weighting: TypeAlias = Literal["counts", "sample"]


@frozen(kw_only=True)
class Sampling:
    """How the rows were drawn: the columns of their weights and groups, and what a weight means.

    A count stands for that many rows, and a sample's weight for one row that speaks for several.
    """

    weights: str | None = None
    weighting: Weighting | None = None
    groups: str | None = None

    @property
    def is_plain(self) -> bool:
        """Whether each unit of weight is an independent row."""
        return self.weighting != "sample" and self.groups is None
