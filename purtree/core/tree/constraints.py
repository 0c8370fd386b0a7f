"""What a business asks of a tree, besides that it fits."""

from collections.abc import Mapping
from typing import Literal, TypeAlias, TypedDict

from attrs import field, frozen

from purtree.base.frozen import unlisted

Direction: TypeAlias = Literal["up", "down"]


@frozen
class Constraints:
    """The constraints that a tree was grown under. Pruners and edits keep its directions.

    `monotone` pairs columns with "up" or "down", and `round_to` with the unit of their thresholds.
    """

    monotone: tuple[tuple[str, Direction], ...] = field(default=(), converter=unlisted)
    min_share: float = 0
    min_events: float = 0
    round_to: tuple[tuple[str, float], ...] = field(default=(), converter=unlisted)


class ConstraintOptions(TypedDict, total=False):
    """The same as keywords. `purtree/constraints/` says what each means."""

    monotone: Mapping[str, Direction] | None
    min_share: float
    min_events: float
    round_to: Mapping[str, float] | Literal["auto"] | None
