"""How a worked solution writes numbers, sets of rows, splits, impurities and nodes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from purtree.base.blocks import Formula, formula
from purtree.base.latex import latex_math
from purtree.base.phrases import amount, shown
from purtree.base.values import Bools
from purtree.core.data.schema import Feature, Schema
from purtree.core.metrics import IMPURITIES
from purtree.core.rules.plain import as_flag
from purtree.core.tree.algebra import Region, branch_conditions, narrowed
from purtree.core.tree.conditions import MARK, Condition, predicate
from purtree.core.tree.record import Path
from purtree.core.tree.splits import Cuts, Test
from purtree.core.tree.stats import Moments, Stats
from purtree.core.tree.subset import Subset

_ROWS = 40  # In a set.
SHOWN = 12  # Branches, or terms of a formula.


def fixed(number: float) -> str:
    usual = abs(number) < 1e-12 or 1e-3 <= abs(number) < 1e9
    return f"{round(number, 4) + 0.0:.4f}" if usual else amount(number, 4)


def some(texts: Sequence[str], joint: str) -> str:
    return joint.join([*texts[:SHOWN], "…"] if len(texts) > SHOWN else texts)


class ImpurityLine(NamedTuple):
    value: float
    formula: Formula


def impurity_line(stats: Stats, name: str, of: str = "") -> ImpurityLine | None:
    """A node's impurity, and its formula with the counts put in. `of` is such as "(D₁)"."""
    if isinstance(stats, Moments):
        value = fixed(stats.variance)
        if of:
            squares = f"{amount(stats.variance * stats.weight, 4)}/{amount(stats.weight)}"
            working = f"Σ (y − {amount(stats.mean, 4)})² / {amount(stats.weight)} = {squares}"
            working = working.replace("− -", "+ ")
            return ImpurityLine(stats.variance, formula(f"Var{of} = {working} = {value}"))
        return ImpurityLine(stats.variance, Formula(f"Var = {value}", rf"\mathrm{{Var}} = {value}"))
    if name not in IMPURITIES:
        return None
    impurity = float(IMPURITIES[name](np.array([stats]))[0])
    total = amount(sum(stats))
    counts = [amount(n) for n in ([max(stats)] if name == "error" else stats) if n]
    text, latex, plain_term, latex_term = {
        "entropy": ("H =", "H =", "− {0}·log₂({0})", r"- {0}\log_2{0}"),
        "gini": ("Gini = 1", r"\mathrm{Gini} = 1", "− ({0})²", r"- \left({0}\right)^2"),
        "error": ("E = 1", "E = 1", "− {0}", "- {0}"),
    }[name]
    terms = some([plain_term.format(f"{n}/{total}") for n in counts], " ")
    fractions = some([latex_term.format(rf"\frac{{{n}}}{{{total}}}") for n in counts], " ")
    value = fixed(impurity)
    text = text.replace(" =", f"{of} =")
    latex = latex.replace(" =", f"{latex_math(of)} =")
    line = Formula(f"{text} {terms} = {value}", f"{latex} {fractions} = {value}")
    return ImpurityLine(impurity, line)


def sub(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def row_set(subset: Subset, say: Mapping[str, str]) -> str:
    """Rows by their own names, each with its weight if that is not 1."""
    pairs = zip(
        subset.data.names_of(subset.rows[:_ROWS]).tolist(), subset.weights.tolist(), strict=False
    )
    names = [
        shown(name) if weight == 1 else f"{shown(name)} (× {amount(weight, 4)})"
        for name, weight in pairs
    ]
    if len(subset.rows) > _ROWS:
        names.append(say["plus more"].format(n=len(subset.rows) - _ROWS))
    return f"{{{', '.join(names)}}}"


def picked(subset: Subset, mask: Bools) -> Subset:
    return Subset(subset.data, subset.rows[mask], subset.weights[mask])


def split_text(test: Test, schema: Schema, say: Mapping[str, str]) -> str:
    if isinstance(test, Cuts):
        cuts = list(map(schema.feature(test.feature).spell, test.cuts))
        sign = "≤" if test.closed == "right" else "<"
        ending = f"{sign} {some(cuts, ', ')}" if cuts else say["is known"]
        return f"{shown(test.feature)} {ending}"
    groups = [some(list(map(shown, g)), ", ") or say["missing"] for g in test.groups]
    return f"{shown(test.feature)}{say['colon']}{some(groups, ' | ')}"


def condition_text(condition: Condition, feature: Feature, say: Mapping[str, str]) -> str:
    """Without †, where no training row lacked a value."""
    text = predicate(as_flag(condition, feature), feature, say, shown(feature.name))
    return text.removesuffix(f" {MARK}") if feature.complete else text


def place_text(region: Region, schema: Schema, say: Mapping[str, str]) -> str:
    texts = [condition_text(c, schema.feature(name), say) for name, c in region.items()]
    return f" {say['and']} ".join(texts) or say["root"]


def places(
    schema: Schema, say: Mapping[str, str], tests: Sequence[tuple[Path, Test | None]]
) -> list[str]:
    """Each node as the conditions that lead to it. Parents must come before their children."""
    above: dict[tuple[int, ...], tuple[Region, Test | None]] = {}
    names = []
    for path, test in tests:
        steps = tuple(path)
        known, parent = above[steps[:-1]] if steps else ({}, None)
        if parent is not None:
            feature = schema.feature(parent.feature)
            condition = branch_conditions(parent, feature)[steps[-1]]
            known = narrowed(known, condition, feature) or known
        above[steps] = known, test
        names.append(place_text(known, schema, say))
    return names
