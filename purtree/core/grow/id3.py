"""ID3 (Quinlan, 1986).

1. If the rows are all of one class, or no column divides them, make a leaf.
2. Otherwise work out each column's information gain, Gain(D, A) = H(D) − Σ |Dᵢ|/|D| · H(Dᵢ).
3. Split on the column that gains most, with one branch for each of its values.
4. Do the same with the rows of each branch. A branch without rows answers as its parent does.

The recursion of steps 1 and 4 is the same for every algorithm, and is in grow.py. The book's ID3
has no numeric columns; here they are cut in two, halfway between neighbouring values.
"""

from typing import Unpack

from purtree.core.grow.algorithm import Algorithm, halfway, highest_score
from purtree.core.grow.criteria import INFORMATION_GAIN
from purtree.core.grow.learning import TrainingSet, learn
from purtree.core.grow.options import GrowOptions
from purtree.core.tree.record import Tree

ID3 = Algorithm(
    name="id3",
    criterion=INFORMATION_GAIN,
    splits="multiway",
    choose=highest_score,
    threshold=halfway,
)


def id3(data: TrainingSet, **options: Unpack[GrowOptions]) -> Tree:
    """An unpruned tree by information gain, with one branch for each category (Quinlan, 1986).

    A categorical column is used once on a path, and a numeric one gets thresholds. Missing values
    take the branch where they gain most. The options are those of `cart`.

    >>> import purtree as pt
    >>> pt.id3(pt.examples.weather()).root.feature
    'Outlook'
    """
    return learn(ID3, data, options)
