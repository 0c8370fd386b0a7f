"""The pure step that turns a partition into a leaf, or into a split and smaller partitions.

`unfold` hands each level to `prepare`, which does the work on rows for all its partitions at
once, and then each partition to `step`, which decides.
"""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from attrs import frozen

from purtree.data.values import TOLERANCE, Floats
from purtree.induction import search
from purtree.induction.intervals import with_intervals
from purtree.induction.level import Brood
from purtree.induction.recipe import Recipe
from purtree.induction.searcher import Searcher, Survey
from purtree.induction.trace import Candidate, Proposal, Reason, Visit
from purtree.tree.costs import labels_of, losses
from purtree.tree.flow import C45_EPSILON, Flow
from purtree.tree.nodes import Node, builder
from purtree.tree.record import Path, as_path
from purtree.tree.splits import Test
from purtree.tree.stats import Moments, Stats, as_matrix, weight_of
from purtree.tree.traversal import Sprout, unfold

# The way to a node: None at the root, else (the parent's trail, its test, this branch).
Trail: TypeAlias = Any


@frozen(eq=False)
class Generation:
    """What the partitions of a level share: their depth and number, and the search's results."""

    depth: int
    older: int  # The nodes of the levels above.
    size: int
    survey: Survey
    winners: Sequence[int]
    required: Floats
    findings: Sequence[Sequence[float]]


# A child to be: (its parent's generation, the parent's place in that survey, trail, held-out rows).
Seed: TypeAlias = tuple[Any, int, Trail, Flow | None]
# The root's seed has its rows and its depth in the first two places.
# A node: (its generation, its place in that survey, trail, held-out rows, statistics, why it is
# a leaf). Plain tuples, since a large tree makes very many.
Partition: TypeAlias = tuple[Generation | None, int, Trail, Flow | None, Stats, Reason | None]


@frozen(eq=False)
class Grower:
    recipe: Recipe
    searcher: Searcher
    cost_matrix: Floats

    def grow(self, rows: Brood, held_out: Flow | None = None, depth: int = 0) -> Node:
        """The tree of some rows, whose root stands at the given depth."""
        return unfold(self.step, (rows, depth, None, held_out), self.prepare)

    def prepare(self, seeds: list[Seed]) -> list[Partition]:
        """Divide the rows of the level above, and search every child that may be split."""
        above, depth, trail, held_out = seeds[0]
        if trail is None:
            return self.search(above, [(None, held_out)], depth, 0)
        firsts = [(place, trail[1]) for _, place, trail, _ in seeds if not trail[2]]
        nodes = above.survey.nodes[[place for place, _ in firsts]].tolist()
        brood = above.survey.level.divide(nodes, [test for _, test in firsts], self.recipe.quinlan)
        ways = [seed[2:] for seed in seeds]
        return self.search(brood, ways, above.depth + 1, above.older + above.size)

    def search(
        self, brood: Brood, ways: Sequence[tuple[Trail, Flow | None]], depth: int, older: int
    ) -> list[Partition]:
        stats, make_level = brood
        reasons = [self.closed(summary, depth) for summary in stats]
        trails = {node: ways[node][0] for node, reason in enumerate(reasons) if reason is None}
        generation = None
        if trails:
            nodes = np.array(list(trails), dtype=np.int64)
            variances = np.array([getattr(stats[node], "variance", 1.0) for node in trails])
            survey = self.searcher.survey(make_level(trails), nodes, variances)
            if self.searcher.intervals:
                survey = with_intervals(self.searcher, survey)
            if self.recipe.veto:
                gains = survey.table[:, :, search.GAIN]
                gains[self.recipe.veto(~np.isnan(gains))] = np.nan
            winners, required = self.searcher.choose(survey)
            findings = survey.table[np.arange(len(nodes)), winners].tolist()
            generation = Generation(
                depth, older, len(ways), survey, winners.tolist(), required, findings
            )
        places = {node: place for place, node in enumerate(trails)}
        return [
            (generation, places.get(node, -1), trail, held_out, stats[node], reasons[node])
            for node, (trail, held_out) in enumerate(ways)
        ]

    def closed(self, stats: Stats, depth: int) -> Reason | None:
        """Why a node is a leaf, where its statistics alone tell."""
        recipe, weight = self.recipe, weight_of(stats)
        slack = C45_EPSILON if recipe.quinlan else TOLERANCE * weight
        if weight <= 0:
            return "empty"
        if isinstance(stats, Moments):
            if stats.variance <= 0:
                return "pure"
        elif max(stats) > weight - slack if recipe.quinlan else stats.count(0) >= len(stats) - 1:
            return "pure"
        if recipe.max_depth is not None and depth >= recipe.max_depth:
            return "max_depth"
        if (
            weight + slack < recipe.min_samples_split
            or weight + slack < 2 * recipe.min_samples_leaf
        ):
            return "too_few"
        return None if self.searcher.features else "no_split"

    def step(self, partition: Partition) -> Sprout[Node, Any]:
        generation, place, trail, held_out, stats, reason = partition
        recipe, test, errors, flows = self.recipe, None, None, None
        if generation and not reason:
            column, finding = generation.winners[place], generation.findings[place]
            unit = stats.variance if isinstance(stats, Moments) else 1.0
            score = finding[search.SCORE] * unit
            if column < 0:
                reason = "no_split"
            else:
                test = self.searcher.test(generation.survey, place, column, finding)
                if score + TOLERANCE * unit < recipe.min_gain:
                    reason = "min_gain"
                elif held_out or recipe.stop:
                    branches = self.branches(generation.survey, place, test)
                    if held_out:
                        flows = held_out.divide(test, fractional=False)
                        errors = self.held_out_errors([stats, *branches], [held_out, *flows])
                    if errors and errors[1] >= errors[0] * (1 - TOLERANCE):
                        reason = "validation"
                    elif recipe.stop and recipe.stop(
                        Proposal(path_of(trail), stats, test, branches, score)
                    ):
                        reason = "stop"
        if recipe.observe:
            wanted = generation and place >= 0 and generation.older < recipe.observed
            candidates, required = (
                self.candidates(generation, place) if generation and wanted else ((), None)
            )
            recipe.observe(Visit(path_of(trail), stats, candidates, required, test, errors, reason))
        if reason or test is None:
            return builder(None, stats), ()
        return builder(test, stats), [
            (generation, place, (trail, test, branch), flows[branch] if flows else None)
            for branch in range(test.n_branches)
        ]

    def branches(self, survey: Survey, place: int, test: Test) -> tuple[Stats, ...]:
        return tuple(
            survey.level.divide([survey.nodes.item(place)], [test], self.recipe.quinlan)[0]
        )

    def held_out_errors(
        self, family: Sequence[Stats], flows: Sequence[Flow]
    ) -> tuple[float, float]:
        """The errors of a node as a leaf, and of its children as leaves."""
        trained = as_matrix([stats if weight_of(stats) else family[0] for stats in family])
        held = as_matrix([flow.stats() for flow in flows])
        lost = losses(held, labels_of(trained, self.cost_matrix), self.cost_matrix)
        return float(lost[0]), float(lost[1:].sum())

    def candidates(
        self, generation: Generation, place: int
    ) -> tuple[tuple[Candidate, ...], float | None]:
        """Each column's best split, and the gain that was required of the winner."""
        survey, winner = generation.survey, generation.winners[place]
        required, unit = generation.required.item(place), survey.variances.item(place)
        best = generation.findings[place][search.SCORE] if winner >= 0 else math.nan
        tie = C45_EPSILON if self.recipe.quinlan else TOLERANCE
        found = []
        for column, finding in enumerate(survey.table[place].tolist()):
            gain, score = finding[search.GAIN], finding[search.SCORE]
            if not math.isnan(gain):
                test = self.searcher.test(survey, place, column, finding)
                tied = gain >= required and abs(score - best) <= tie and column != winner
                found.append(
                    Candidate(
                        test,
                        self.branches(survey, place, test),
                        gain * unit,
                        finding[search.CHARGE] * unit,
                        finding[search.INFORMATION],
                        score * unit,
                        gain >= required,
                        tied,
                    )
                )
        return tuple(found), required if math.isfinite(required) else None


def path_of(trail: Trail) -> Path:
    branches = []
    while trail:
        trail, _, branch = trail
        branches.append(branch)
    return as_path(reversed(branches))
