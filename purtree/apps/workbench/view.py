"""What the page draws of a state, as plain data, and the files that it can take away."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from attrs import asdict, evolve

from purtree.apps.judge.scores import Score, further_figures
from purtree.apps.judge.segments import segments
from purtree.apps.judge.totals import as_earned, totals
from purtree.apps.report.html import to_html
from purtree.apps.steer.candidate_table import with_allowed
from purtree.apps.workbench.actions import cutoff_lines
from purtree.apps.workbench.columns import distribution
from purtree.apps.workbench.state import State, Version
from purtree.base.blocks import Grid
from purtree.base.display import Say
from purtree.base.errors import PurtreeError, PurtreeWarning, ignoring
from purtree.base.phrases import amount, percent, shown
from purtree.base.tables import optional
from purtree.base.values import as_text
from purtree.base.words import words
from purtree.core.rules.plain import Held, plain_predicate
from purtree.core.tree.conditions import Condition
from purtree.core.tree.nodes import Leaf, Split
from purtree.core.tree.phrases import path_text, stats_text
from purtree.core.tree.site import Site
from purtree.core.tree.splits import has_missing_branch
from purtree.core.tree.traversal import fold, walk
from purtree.formats.pictures.sketch import Shape, tree_sketch
from purtree.formats.pictures.svg import svg_of
from purtree.formats.sql.dialects import DIALECTS
from purtree.formats.sql.export import to_sql
from purtree.formats.store.files import model_text
from purtree.formats.text import to_text

_MOST_NODES = 4000
_MANY_LEAVES = 16
_LEVELS = 2  # That are drawn below the chosen node of a larger tree.
_NAMED = 8  # Categories in one condition.
_BORROWED = (
    "tag", "colon", "node", "column", "n rows", "rate", "mean", "branch", "name", "action",
    "amount", "training", "source valid", "leaves", "missing values", "no candidates", "all rows",
    "none",
)  # fmt: skip


def _words(lang: str) -> Say:
    """Pictures and tables would call the validation rows a test, or held out."""
    say = words(lang)
    return {**say, **dict.fromkeys(("test", "held", "held share"), say["source valid"])}


def page_words(lang: str) -> dict[str, str]:
    say = words(lang)
    own = {key.removeprefix("bench "): say[key] for key in say if key.startswith("bench ")}
    return {key: say[key] for key in _BORROWED} | own


def _around(root: Shape, chosen: Site, say: Say) -> Shape:
    """The way to a node and a few levels below it. Other subtrees are only counted."""
    way = {path_text(chosen.path[:depth]) for depth in range(chosen.depth)}
    below = walk(chosen, lambda site: site.children * (site.depth + 1 < chosen.depth + _LEVELS))
    opened = way | {site.name for site in below}

    def combine(shape: Shape, children: tuple[Shape, ...]) -> Shape:
        if shape.name in opened or not shape.children:
            return evolve(shape, children=children)
        leaves = sum(own.kind == "leaf" for own in walk(shape))
        return evolve(shape, children=(Shape("more", say["more"].format(n=leaves)),))

    return fold(combine, root, lambda shape: shape.children if shape.name in opened else ())


def _is_partial(state: State) -> bool:
    return state.tree.n_leaves > _MANY_LEAVES and not state.is_whole


def framing(state: State) -> tuple[object, ...]:
    """All that the picture depends on."""
    return state.current, state.direction, _is_partial(state) and state.node


def picture(state: State) -> str:
    say, valid = _words(state.lang), state.rows.valid
    drawing = tree_sketch(state.tree, say, _MOST_NODES, plain=True, rows=valid)
    if _is_partial(state):
        drawing = evolve(drawing, root=_around(drawing.root, state.site, say))
    return svg_of(drawing, state.direction)


def _figures(score: Score | None, say: Say) -> dict[str, str]:
    """The few scores to steer by."""
    if score is None:
        return {}
    further = further_figures(score)
    names: list[str] = [name for name in ("auc", "ks", "r2") if name in further] or ["log_loss"]
    figures = {say[name]: optional("{:.3f}".format)(further[name]) for name in names}
    if not score.classes:
        figures[say["rmse"]] = amount(score.rmse, 4)
    elif not score.actions and score.event is None:
        figures[say["accuracy"]] = percent(score.accuracy)
    return figures


def _edit_text(version: Version, say: Say) -> str:
    if version.parent is None:
        return say["bench start"]
    step = version.tree.history[-1]
    settings: dict[str, Any] = dict(step.settings)
    form = say.get(f"bench did {step.name}") or say[f"edit {step.name}"]
    path = settings.get("path", ())
    node = version.tree.at(path)
    column = shown(node.feature) if isinstance(node, Split) else ""
    return form.format(path=path_text(path), to=shown(settings.get("to")), column=column)


def _candidates(state: State, say: Say) -> dict[str, Any]:
    """The lines of their table, which end in a branch's three cells, gathered by candidate."""
    if not state.found:
        return {"header": [], "lines": []}
    [grid] = [block for block in state.found.blocks(say) if isinstance(block, Grid)]
    listed = dict(with_allowed(state.found))
    lines: list[dict[str, Any]] = []
    for number, _, *figures, rows, outcome, condition in grid.rows:
        if number:
            column = listed[number].feature
            lines.append({"number": number, "column": column, "figures": figures, "branches": []})
        lines[-1]["branches"].append([condition, rows, outcome])
    return {"header": grid.header[2:-1], "lines": lines}


def _steer(state: State, say: Say) -> dict[str, Any]:
    tree, site = state.tree, state.site
    view: dict[str, Any] = {"candidates": _candidates(state, say), "column": state.column}
    if isinstance(site.node, Split):
        test = site.node.test
        is_apart = has_missing_branch(test, tree.tested[test.feature])
        view |= {"branches": test.n_branches - is_apart, "missing": test.missing}
    with suppress(PurtreeError):  # No training row comes here, as the message says.
        view["distribution"] = distribution(state)
    return view


def _decide(state: State, say: Say) -> dict[str, Any]:
    tree = state.tree
    name, rows = state.rows.judging
    if not tree.classes:
        return {"basis": name, "segments": asdict(segments(tree, rows).table(say).grid)}
    lines = cutoff_lines(state)
    view = {
        "basis": name,
        "terms": asdict(state.terms),
        "amounts": [own.name for own in rows.schema.features if own.kind == "numeric"],
        "cutoffs": asdict(lines.table(say).grid),
    }
    if tree.actions:
        found = as_earned(totals(tree, rows, event=state.event, **state.money), tree)
        view["totals"] = asdict(found.table(say).grid)
    return view


def _versions(state: State, say: Say) -> dict[str, Any]:
    lines = [
        {
            "edit": _edit_text(version, say),
            "parent": version.parent,
            "leaves": version.tree.n_leaves,
            "scores": _figures(version.validation or version.training, say),
        }
        for version in state.versions
    ]
    return {"lines": lines}


def _take_away(state: State, say: Say) -> dict[str, Any]:
    return {"code": state.code, "dialects": list(DIALECTS), "basis": state.rows.judging[0]}


_TABS = {"steer": _steer, "decide": _decide, "versions": _versions, "files": _take_away}


def page(state: State) -> dict[str, Any]:
    """Only the open tab is worked out, so the test rows are in view only where they must be."""
    tree, site, say = state.tree, state.site, _words(state.lang)
    version = state.versions[state.current]

    held = Held(site.stats.weight, site.stats.missing)

    def phrase(own: Condition) -> str:
        return plain_predicate(own, tree.tested[own.feature], say, shown(own.feature), _NAMED, held)

    with ignoring(PurtreeWarning):
        panel = _TABS[state.tab](state, say)
    return {
        "target": tree.schema.target.name,
        "columns": state.rows.train.features,
        "classes": list(map(as_text, tree.classes)),
        "event": None if state.event is None else tree.classes.index(state.event),
        "canChooseEvent": tree.event is None and bool(tree.classes),
        "leaves": tree.n_leaves,
        "training": _figures(version.training, say),
        "validation": _figures(version.validation, say),
        "version": state.current,
        "canUndo": version.parent is not None,
        "canRedo": state.next is not None,
        "isLarge": tree.n_leaves > _MANY_LEAVES,
        "isWhole": state.is_whole,
        "runsDown": state.direction == "down",
        "node": state.node,
        "conditions": list(map(phrase, site.conditions)),
        "counts": stats_text(site.stats, tree.classes, say),
        "isLeaf": not site.children,
        "name": site.node.name if isinstance(site.node, Leaf) else None,
        "action": site.prediction if tree.actions and not site.children else None,
        "tab": state.tab,
        "panel": panel,
    }


def _report(state: State) -> str:
    rows = state.rows
    test = rows.seen if rows.test is None else rows.test
    return to_html(state.tree, rows.train, test=test, lang=state.lang, **state.money)


FILES: Mapping[str, Callable[..., str]] = {
    "model.json": lambda state: model_text(state.tree),
    "start.json": lambda state: model_text(state.versions[0].tree),
    "rules.txt": lambda state: to_text(state.tree, lang=state.lang),
    "rules.sql": lambda state, dialect: to_sql(state.tree, dialect),
    "report.html": _report,
    "replay.py": lambda state: state.code,
}
