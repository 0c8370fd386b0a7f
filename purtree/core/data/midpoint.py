"""Where to cut between two neighbouring values."""

import math
from decimal import Context, Decimal

from purtree.base.values import DAY, SECOND
from purtree.core.data.schema import Feature

_EXACT = Context(prec=60)
_HALF = Decimal("0.5")


def midpoint(feature: Feature, low: float, high: float) -> float:
    """The cut c with low ≤ c < high that lies halfway between the values as they are written.

    Between dates it is a whole day, and between timestamps a whole second, where one fits.
    """
    total = _EXACT.add(Decimal(repr(low)), Decimal(repr(high)))
    middle = float(_EXACT.multiply(total, _HALF)) + 0.0  # Adding zero clears the sign of -0.0.
    if feature.kind != "numeric":
        units = (DAY, SECOND, 1) if feature.kind == "date" else (SECOND, 1)
        floors = (float(math.floor(middle) // unit * unit) for unit in units)
        middle = next((floor for floor in floors if floor >= low), low)
    return middle if low <= middle < high else low
