"""What a schema remembers of a training table, besides its columns."""

from typing import Literal, TypeAlias

from attrs import frozen

Weighting: TypeAlias = Literal["counts", "sample"]


@frozen(kw_only=True)
class Sampling:
    """How the rows were drawn: the columns of their weights and groups, and what a weight means.

    A count stands for that many rows, and a sample's weight for one row that speaks for several.
    Only a meaning that is `binding`, because the user declared it or `auto` chose by it, changes
    how far rates are shrunk.
    """

    weights: str | None = None
    weighting: Weighting | None = None
    binding: bool = False
    groups: str | None = None

    @property
    def is_plain(self) -> bool:
        """Whether each unit of weight is an independent row."""
        return self.weighting != "sample" and self.groups is None


@frozen
class Profile:
    """How a column's values were spread, in independent rows.

    `marks` are the tops of a measure's bins, or the codes of the commonest categories. `counts`
    has an entry for each mark, then one for all other values, and last one for missing values.
    """

    marks: tuple[float, ...]
    counts: tuple[float, ...]
