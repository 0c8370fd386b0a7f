"""What the tests add to `purtree.testing`: trees with their data, and rows that probe them."""

import csv
import datetime as dt
import math
import tempfile
import warnings
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from attrs import frozen
from hypothesis import strategies as st

import purtree as pt
from purtree.testing import datasets
from purtree.testing.strategies import CLOCKS, DATES, NUMBERS, TIMES, grown, learners, sources

RANKS = [0.25, 1.5, 2.75, 4.0, 5.25]

counts = st.lists(st.integers(0, 50), min_size=2, max_size=5).filter(any)


@st.composite
def fitted(draw, task=None, **limits):
    """A tree and the data that it was grown on."""
    data = draw(datasets(task, **limits))
    return draw(grown(data)), data


@cache
def _folder():
    return tempfile.TemporaryDirectory()


@frozen
class Case:
    """A tree with any settings, and all that made it."""

    columns: dict
    reading: dict  # The keywords of `dataset`.
    learn: object
    strength: float  # Of shrinking.
    edits: tuple  # Each is a function of `edit`, the number of a leaf, and keywords.

    @property
    def has_notation(self):
        return bool(self.reading.keys() & {"missing_values", "recode"})

    def source(self, order=None):
        """The cells of training. Only a file has a notation."""
        columns = {n: [c[i] for i in order or range(len(c))] for n, c in self.columns.items()}
        if not self.has_notation:
            return columns
        path = Path(_folder().name, f"{abs(hash(repr(columns)))}.csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        return path

    def data(self, order=None):
        with warnings.catch_warnings(action="ignore", category=pt.PurtreeWarning):
            return pt.dataset(self.source(order), "y", **self.reading)

    def grown(self, data=None):
        with warnings.catch_warnings(action="ignore", category=pt.PurtreeWarning):
            return self.learn(self.data() if data is None else data)

    def tree(self, data=None):
        tree = self.grown(data)
        tree = pt.prune.shrink(self.strength)(tree) if self.strength else tree
        for name, number, keywords in self.edits:
            leaves = [path for path in tree.paths() if not tree.at(path).children]
            # An edit may go against a direction.
            with suppress(*[pt.PurtreeError] * bool(tree.constraints.monotone)):
                tree = getattr(pt.edit, name)(tree, leaves[number % len(leaves)], **keywords)
        return tree


def _sometimes(draw):
    return draw(st.sampled_from([False, False, True]))


def _reading(draw, columns, options, needs_event, in_file):
    """More columns, and keywords for an event, weights, groups and notation."""
    size, more, reading = len(columns["y"]), {}, {}

    def column(*pool):
        rest = st.lists(st.sampled_from(pool), min_size=size - len(pool), max_size=size - len(pool))
        return [*pool, *draw(rest)]

    if options["task"] == "classification" and (needs_event or draw(st.booleans())):
        reading["event"] = draw(st.sampled_from(sorted(set(columns["y"]))))
    if weighting := draw(st.sampled_from([None, None, "counts", "sample"])):
        more["w"] = column(1, 2, 5) if weighting == "counts" else column(0.5, 2, 3.25)
        reading |= {"weights": "w", "weighting": weighting}
    if _sometimes(draw):
        more["g"], reading["groups"] = column("g1", "g2", "g3", "g4"), "g"
    notation = draw(st.sampled_from(["marks", "recode", "both"])) if in_file else None
    if notation in ("marks", "both"):
        more["coded"], reading["missing_values"] = column("1", "2", "7", "999"), {"coded": ["999"]}
    if notation in ("recode", "both"):
        more["risk"], reading["recode"] = column("low", "high", "lo"), {"risk": {"lo": "low"}}
    return more, reading


def _growing(draw, data, directed):
    """Keywords for class weights, costs and constraints."""
    classes, options = data.schema.classes, {}
    numbers = [f.name for f in data.schema.features if f.kind == "numeric"]
    if classes and _sometimes(draw):
        options["class_weight"] = draw(st.sampled_from(["balanced", {classes[0]: 3}]))
    if classes and _sometimes(draw):
        options["costs"] = {tuple(draw(st.permutations(classes))[:2]): 4}
    has_rate = not classes or data.schema.event is not None
    if has_rate and (directed or _sometimes(draw)):
        options["monotone"] = {"rank": draw(st.sampled_from(["up", "down"]))}
    if _sometimes(draw):
        options["min_share"] = 0.1
    is_plain = data.schema.sampling.is_plain  # Otherwise events are counted in effective rows.
    if is_plain and data.column("y").count(data.schema.event) >= 4 and draw(st.booleans()):
        options["min_events"] = 1
    if _sometimes(draw):
        options["round_to"] = {"rank": 1}
    if numbers and _sometimes(draw):
        options["cuts"] = {numbers[0]: 3}
    return options


@st.composite
def cases(draw, task=None, *, event=False, directed=False):
    """Trees with every kind of setting. With `directed`, the column "rank" has a direction."""
    in_file = _sometimes(draw)
    kinds = {"kinds": ["numeric", "text", "ordinal", "date"]} if in_file else {}
    tables = sources(task, max_rows=24, **kinds)
    columns, options = draw(tables.filter(lambda source: len(set(source[0]["y"])) > 1))
    size = len(columns["y"])
    rank = draw(st.lists(st.sampled_from(RANKS), min_size=size - 2, max_size=size - 2))
    more, reading = _reading(draw, columns, options, event or directed, in_file)
    columns, reading = more | {"rank": [RANKS[0], RANKS[-1], *rank]} | columns, options | reading
    data = Case(columns, reading, None, 0, ()).data()
    learn = partial(draw(learners(options["task"])), **_growing(draw, data, directed))
    classes = data.schema.classes
    edits = [
        ("relabel", {"label": draw(st.sampled_from(classes or [7.5]))}),
        ("assign", {"name": "R07"}),
        *[("assign", {"action": "refer"})] * bool(classes),
    ]
    chosen = [(n, draw(st.integers(0, 5)), given) for n, given in edits if _sometimes(draw)]
    return Case(columns, reading, learn, draw(st.sampled_from([0, 0, 5])), tuple(chosen))


def probes(tree, feature):
    """Values to try on a column: missing, unseen, and on and next to each threshold."""
    if feature.is_discrete:
        unseen = {str: ["unseen", "A", "a "], int: [99], bool: []}
        return [*feature.categories, None, *unseen[type((*feature.categories, 0)[0])]]
    tests = [
        node.test for node in pt.walk(tree.root) if node.children and node.feature == feature.name
    ]
    cuts = [cut for test in tests for cut in test.cuts]
    if feature.kind == "numeric":
        near = [math.nextafter(cut, way) for cut in cuts for way in (-math.inf, math.inf)]
        return [*cuts, *near, *NUMBERS, None]
    if feature.kind == "time":
        return [
            *(feature.decode(max(cut + k, 0)) for cut in cuts for k in (-1, 0, 1)),
            *CLOCKS,
            None,
        ]
    step = dt.timedelta(days=1) if feature.kind == "date" else dt.timedelta(microseconds=1)
    near = [feature.decode(cut) + k * step for cut in cuts for k in (-1, 0, 1)]
    return [*near, *(DATES if feature.kind == "date" else TIMES), None]


def rows_for(tree):
    row = {feature.name: st.sampled_from(probes(tree, feature)) for feature in tree.schema.features}
    # A column that held only unknown categories would earn a warning.
    known = {f.name: f.categories[0] for f in tree.schema.features if f.categories}
    rows = st.lists(st.fixed_dictionaries(row), min_size=8, max_size=20)
    return rows.map(lambda drawn: [*drawn, drawn[0] | known])
