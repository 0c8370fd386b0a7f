"""Figures that mean what they say"""

from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
from attrs import evolve
from measuring import show
from scipy.stats import norm
from simulating import TABLES, world

import purtree as pt

SEEDS = range(100, 107)
EVENTS, RISE = 30, 2.5
NOISY = 120


def wilson_width(rate, rows):
    z = norm.ppf(0.975)
    return 2 * z * np.sqrt(rate * (1 - rate) * rows + z * z / 4) / (rows + z * z)


def alarms(tree, batch):
    return [s.rule.number for s in pt.evaluation.drift(tree, batch).segments if s.outside]


def one_fit(name, leaves, seed):
    """For each segment, whether it covers and its width; then false alarms, and true ones."""
    truth, rng = world(name), np.random.default_rng(seed)
    size = len(truth.rows)
    tree = pt.auto(truth.draw(size, rng), leaves)
    numbers = truth.rule_of_rows(tree)
    covers, widths, caught = [], [], []
    for segment in (s for s in pt.evaluation.segments(tree) if s.rows):
        inside = numbers == segment.rule.number
        rate = truth.chances[inside].mean()
        covers.append(segment.low <= rate <= segment.high)
        widths.append((segment.high - segment.low) / wilson_width(segment.rate, segment.rows))
        needed = round(EVENTS / (rate * inside.mean()))
        if RISE * rate <= 1 and needed <= 3 * size:
            batch = truth.draw(needed, rng, np.where(inside, RISE * rate, truth.chances))
            caught.append((segment.rule.number in alarms(tree, batch), needed <= size))
    false = [bool(alarms(tree, truth.draw(n, rng))) for n in (100, size // 3, size, 3 * size) * 2]
    return covers, widths, false, [hit for hit, within in caught if within], [c[0] for c in caught]


def noise_leaves(seed):
    rng = np.random.default_rng(seed)
    rows = world(TABLES[seed % 4]).rows
    rows = rows.take(rng.permutation(len(rows))[:250])
    is_event = rng.random(250) < (0.15, 0.3, 0.5)[seed % 3]
    code = rows.classes.index(rows.schema.event)
    rows = evolve(rows, y=np.where(is_event, code, 1.0 - code))
    plain = evolve(rows, schema=evolve(rows.schema, event=None))
    return pt.auto(rows).n_leaves, pt.auto(plain).n_leaves


def summary(fits):
    covers, widths, false, caught, rare = (np.concatenate(p) for p in zip(*fits, strict=True))
    shares = (f"{100 * part.mean():.0f}%" for part in (false, caught, rare))
    return [len(covers), f"{100 * covers.mean():.1f}%", widths.mean(), *shares]


def run():
    cases = list(product(TABLES, (None, 8), SEEDS))
    with ProcessPoolExecutor() as pool:
        fits = dict(zip(cases, pool.map(one_fit, *zip(*cases, strict=True)), strict=True))
        rows = [[t, *summary(fits[case] for case in cases if case[0] == t)] for t in TABLES]
        for label, leaves in (("All, unpruned", None), ("All, at 8 leaves", 8)):
            rows.append([label, *summary(fits[case] for case in cases if case[1] == leaves)])
        heading = ["Table", "Segments", "Covered", "Width", "False alarms", "Rises caught"]
        show([*heading, "In up to 3 times the rows"], [*rows, ["All", *summary(fits.values())]])
        sizes = np.array(list(pool.map(noise_leaves, range(1000, 1000 + NOISY))))
    names = ["With an event", "Without"]
    show(
        ["Noise", "Split", "Most leaves"],
        [
            [n, f"{100 * (own > 1).mean():.0f}%", own.max()]
            for n, own in zip(names, sizes.T, strict=True)
        ],
    )
