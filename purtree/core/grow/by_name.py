"""Finding an algorithm by its name, and the recipe that a tree was grown with."""

from collections.abc import Mapping

from attrs import asdict

from purtree.base import checks
from purtree.base.errors import OptionError
from purtree.core.constraints.kinds import KINDS
from purtree.core.grow.algorithm import Algorithm
from purtree.core.grow.c45 import C45
from purtree.core.grow.cart import CART
from purtree.core.grow.id3 import ID3
from purtree.core.grow.options import RECORDED, Recipe, make_recipe
from purtree.core.tree.record import Tree

ALGORITHMS = {algorithm.name: algorithm for algorithm in (ID3, C45, CART)}


def algorithm_named(name: str) -> Algorithm:
    return ALGORITHMS[checks.one_of("algorithm", name, ALGORITHMS)]


def was_scored(tree: Tree) -> bool:
    return any(("score", True) in step.settings for step in tree.history[:1])


def recorded_recipe(tree: Tree, options: Mapping[str, object]) -> Recipe:
    """The settings that a tree was grown with, under the user's options.

    A tree that was imported or built by hand has none, and gets those of CART.
    """
    grown = next((step for step in tree.history[:1] if step.name in ALGORITHMS), None)
    kept = (*RECORDED, "round_to")
    recorded = {name: value for name, value in grown.settings if name in kept} if grown else {}
    settings = {"criterion": tree.criterion, **asdict(tree.constraints), **recorded, **options}
    if settings["criterion"] == "custom":
        raise OptionError("This tree was grown with your own criterion. Pass it as criterion=.")
    if was_scored(tree) and "score" not in options:
        raise OptionError("This tree was grown with your own score. Pass it as score=.")
    for name in ("costs", "class_weight", "validation", *KINDS):
        if name in options:
            raise OptionError(f"{name} holds for a whole tree, and cannot be set for a part.")
    return make_recipe(ALGORITHMS[grown.name] if grown else CART, tree.schema.target, settings)
