"""`id3`, `c45` and `cart` as users call them: their validation rows may be any source."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar, cast

from purtree.core.grow import c45 as core_c45
from purtree.core.grow import cart as core_cart
from purtree.core.grow import id3 as core_id3
from purtree.core.tree.record import Tree
from purtree.opening import source_of

Learner = TypeVar("Learner", bound=Callable[..., Tree])


def _opening_validation(learn: Learner) -> Learner:
    @wraps(learn)
    def public(data: object, **options: object) -> Tree:
        if options.get("validation") is not None:
            options["validation"] = source_of(options["validation"])
        return learn(data, **options)

    public.__module__ = __name__  # Where pickle finds it.
    return cast(Learner, public)


id3 = _opening_validation(core_id3.id3)
c45 = _opening_validation(core_c45.c45)
cart = _opening_validation(core_cart.cart)
