"""Seeded tables with noise in their labels."""

from functools import cache

import numpy as np

from support import quiet


def loans(n=600, classes=("bad", "good"), **options):
    rng = np.random.default_rng(n)
    x, z = rng.random((2, n))
    y = np.where(rng.random(n) < 0.02 + 0.35 * (x > 0.7), classes[0], rng.choice(classes[1:], n))
    return quiet({"x": x, "z": z, "y": y, "w": rng.integers(1, 4, n)}, event="bad", **options)


@cache
def noisy(n=150):
    """Three classes that follow two of three columns, but for a third of the rows."""
    rng = np.random.default_rng(0)
    x, z, other = rng.random((3, n))
    y = np.where(rng.random(n) < 1 / 3, rng.integers(0, 3, n), (x > 0.4) * (1 + (z > 0.5)))
    return quiet({"x": x, "z": z, "other": other, "y": y})
