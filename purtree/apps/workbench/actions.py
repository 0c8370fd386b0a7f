"""What the page can ask for. Each action is a function from a state to the next."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attrs import evolve

from purtree.apps.judge.totals import Cutoffs, cutoffs
from purtree.apps.steer.candidate_table import with_allowed
from purtree.apps.steer.edits import move_threshold, prune_at, split_at
from purtree.apps.steer.policy import assign, cut_off
from purtree.apps.steer.routing import route_missing
from purtree.apps.workbench.calls import Name, call
from purtree.apps.workbench.columns import branches_by_code, own_test
from purtree.apps.workbench.state import State, Terms, edited, focused
from purtree.base.errors import BORROWING, OptionError, PurtreeError, PurtreeWarning
from purtree.base.words import words
from purtree.core.tree.nodes import Split
from purtree.core.tree.splits import Cuts, Groups, Test

_TRAIN = Name("train")
_RESAMPLES = 30


def _split(state: State, test: Test, max_depth: int = 0, **options: object) -> State:
    return edited(state, call(split_at, state.node, test, _TRAIN, max_depth=max_depth, **options))


def _apply(state: State, number: str) -> State:
    """The candidate that has this number in the table."""
    return _split(state, dict(with_allowed(state.found or ()))[number].split)


def _threshold(state: State, value: str) -> State:
    """The node's own threshold is moved, which keeps what is below it."""
    if own_test(state) is None:
        return _split(state, Cuts(state.column, [value]))  # type: ignore[list-item]
    return edited(state, call(move_threshold, state.node, value, _TRAIN))


def _regroup(state: State, moved: Sequence[tuple[int, int]]) -> State:
    """Each of `moved` is a category's code and its new branch."""
    feature = state.rows.train.schema.feature(state.column)
    branches = branches_by_code(state) | dict(moved)
    groups = [
        [feature.categories[code] for code in sorted(branches) if branches[code] == branch]
        for branch in sorted(set(branches.values()))
    ]
    if len(groups) < 2:
        raise OptionError(words(state.lang)["bench one group"])
    return _split(state, Groups(feature.name, groups))


def _missing(state: State, branch: int | None) -> State:
    """Without a branch, missing values get one of their own."""
    node = state.site.node
    if branch is None and isinstance(node, Split):
        return _split(state, node.test, missing="apart")
    return edited(state, call(route_missing, branch, path=state.node, data=_TRAIN))


def _grow(state: State, levels: int) -> State:
    """A split stays, and a leaf takes its best allowed candidate as the first level."""
    node = state.site.node
    if isinstance(node, Split):
        return _split(state, node.test, state.site.depth + 1 + levels)
    allowed = [own for _, own in with_allowed(state.found or ()) if not own.blocked]
    if not allowed:
        raise OptionError(words(state.lang)["no candidates"])
    return _split(state, allowed[0].split, state.site.depth + levels)


def _assign(state: State, action: str = "", name: str = "") -> State:
    return edited(state, call(assign, state.node, action or None, name=name or None))


def _terms(state: State, highest_first: bool, payoffs: Sequence[float], amount: str) -> State:
    changed = evolve(state, terms=Terms(highest_first, tuple(payoffs), amount or None))
    cutoff_lines(changed)  # Terms that the rows cannot bear are refused now.
    return changed


def cutoff_lines(state: State) -> Cutoffs:
    _, rows = state.rows.judging
    order = state.terms.highest_first
    return cutoffs(state.tree, rows, highest_first=order, event=state.event, **state.money)


def _cut_off(state: State, actions: Sequence[str], **goal: object) -> State:
    name, _ = state.rows.judging
    return edited(state, call(cut_off, Name(name), tuple(actions), **goal, event=state.event))


def _take(state: State, actions: Sequence[str], line: int) -> State:
    share = float(cutoff_lines(state)[line].share)
    return _cut_off(state, actions, share=share, highest_first=state.terms.highest_first)


def _limit(state: State, actions: Sequence[str], percent: float) -> State:
    """Only test rows can give a confidence."""
    observed = {"confidence": None} if state.rows.test is None else {}
    return _cut_off(state, actions, max_rate=round(percent / 100, 12), **observed, **state.money)


def _go_to(state: State, version: int | None) -> State:
    return state if version is None else focused(evolve(state, current=version), state.node)


_ACTIONS: Mapping[str, Callable[..., State]] = {
    "tab": lambda state, tab: evolve(state, tab=tab),
    "turn": lambda state: evolve(state, direction="right" if state.direction == "down" else "down"),
    "whole": lambda state: evolve(state, is_whole=not state.is_whole),
    "select": lambda state, node: focused(state, node),
    "column": lambda state, column: evolve(state, column=column),
    "event": lambda state, code: evolve(state, event=state.tree.classes[code]),
    "resample": lambda state: evolve(focused(state, state.node, _RESAMPLES), column=state.column),
    "apply": _apply,
    "threshold": _threshold,
    "regroup": _regroup,
    "missing": _missing,
    "grow": _grow,
    "prune": lambda state: edited(state, call(prune_at, state.node)),
    "assign": _assign,
    "terms": _terms,
    "take": _take,
    "limit": _limit,
    "undo": lambda state: _go_to(state, state.versions[state.current].parent),
    "redo": lambda state: _go_to(state, state.next),
    "version": _go_to,
}


def act(state: State, do: str, **given: Any) -> State:
    """The next state, with any warnings as its message. A refusal changes only the message."""
    with BORROWING, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PurtreeWarning)
        try:
            after = _ACTIONS[do](evolve(state, message="", is_refused=False), **given)
        except PurtreeError as error:
            return evolve(state, message=str(error), is_refused=True)
    notes = [str(each.message) for each in caught if each.category is PurtreeWarning]
    return evolve(after, message=" ".join(dict.fromkeys([after.message, *notes])).strip())
