"""What the search of a level is given, and what it finds, as arrays and numbers."""

from typing import NamedTuple

from purtree.base.values import Bools, Floats, Ints
from purtree.core.grow.rows import SearchRules
from purtree.core.grow.search.impurity import Loads, Measure

SKIPPED, ORDERED, MULTIWAY, GROUPED = range(4)  # The ways to split a column.


class Settings(NamedTuple):
    """A `Search` as numbers. Split information is optional, as its logarithms are slow."""

    ways: Ints
    gaps: Floats
    classes: int
    least_leaf: float
    split_penalty: float
    wants_split_information: bool
    rules: SearchRules
    measure: Measure


class Room(NamedTuple):
    """Arrays for one thread to work in."""

    loads: Loads
    tallies: Floats
    runs: Floats
    order: Floats


class Findings(NamedTuple):
    """Tables by [node, column], as in `Candidates`, from which the tests can be made.

    A cut falls before the entry `at`. Missing values join the branch or run `missing`, and
    `heavier` is the side with more weight. `sides` is shaped like the level's entries, and holds
    the side of each run of a GROUPED column.
    """

    gain: Floats
    charge: Floats
    split_information: Floats
    at: Ints
    missing: Ints
    heavier: Ints
    sides: Bools
