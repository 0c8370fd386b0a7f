"""A policy is a tree whose leaves have actions."""

from collections.abc import Mapping, Sequence

from attrs import evolve
from toolz import unique, valfilter

from purtree.apps.judge.event_rates import Payoffs
from purtree.apps.judge.totals import batch_rates, known_rates
from purtree.apps.sources import reusable
from purtree.apps.steer import guards
from purtree.apps.steer.choosing import by_profit, by_rate, by_sensitivity, by_share
from purtree.apps.steer.edits import replaced
from purtree.base import checks
from purtree.base.errors import OptionError
from purtree.base.remedies import remedy
from purtree.base.values import as_text
from purtree.core.data.digest import digests
from purtree.core.data.schema import Feature
from purtree.core.data.unknown import near_matches, skeleton
from purtree.core.rules.model import for_event
from purtree.core.tree.nodes import Leaf, Node, with_children
from purtree.core.tree.phrases import path_text
from purtree.core.tree.policy import leaves_under, with_actions
from purtree.core.tree.record import PathLike, Step, Tree, require_tree
from purtree.core.tree.traversal import fold

_CONFIDENCE = 0.9


def _word(what: str, given: object) -> str:
    if not isinstance(given, str | int) or not (text := as_text(given).strip()):
        raise OptionError(f"{what} must be some text, not {checks.short(given)}.")
    return text


def _require_unused(tree: Tree, name: str, leaves: Sequence[int]) -> None:
    layout = tree.layout
    for leaf in layout.names.keys() - set(leaves):
        if layout.names[leaf] == name:
            raise OptionError(
                f"The leaf at {path_text(layout.paths[leaf])} has the name {name!r} already."
            )


def _require_distinct(tree: Tree, action: str) -> None:
    """A slip of the pen must not make a new action. Words that begin differently are no slips."""
    known = list(unique([*tree.actions, *map(as_text, tree.classes)]))
    if action in known:
        return
    alike = [own for own in known if skeleton(own)[0] == skeleton(action)[0]]
    near = near_matches(Feature("action", "categorical", tuple(alike)), [action])
    if meant := near.spelling.get(action) or near.slips.get(action):
        raise OptionError(
            f"{action!r} nearly matches {meant!r}. Write it so, or for a new action choose a name "
            "that differs more."
        )


def assign(tree: Tree, path: PathLike, action: object = None, *, name: str | None = None) -> Tree:
    """The tree in which the leaf at the path, or every leaf under it, takes this action or name.

    An action that is no class makes the tree a policy. Its other leaves keep their answers. One
    that nearly matches a class or another action is refused.

    To set the number that a regression's leaf predicts, use `relabel`.

    >>> import purtree as pt
    >>> tree = pt.edit.assign(pt.from_counts([(9, 1), (3, 2)]), [1], "refer", name="R07")
    >>> [(rule.conclusion, rule.name) for rule in pt.to_rules(tree)]
    [('0', None), ('refer', 'R07')]
    """
    path = require_tree(tree, "assign").site(path).path
    leaves = leaves_under(tree, tree.index_of(path))
    if action is None and name is None:
        raise OptionError("assign needs an action, or a name.")
    if name is not None:
        _require_unused(tree, name := _word("A name", name), leaves)
    target = tree.schema.target
    label = target.decode(target.encode(action)) if tree.classes else None
    if action is not None and (tree.actions or label is None):
        require_tree(tree, "A policy", classification=True)
        action = _word("An action", action)
        _require_distinct(tree, action)
        step = Step("assign", (("path", tuple(map(int, path))), ("to", action)))
        names = None if name is None else dict.fromkeys(leaves, name)
        return with_actions(tree, dict.fromkeys(leaves, action), step, names=names)

    def combine(node: Node, children: tuple[Node, ...]) -> Node:
        if not isinstance(node, Leaf):
            return with_children(node, children)
        return evolve(node, label=node.label if label is None else label, name=name or node.name)

    settings = {} if label is None else {"to": label}
    return replaced(
        tree, path, fold(combine, tree.at(path)), "assign" if settings else "name", **settings
    )


def _pair(actions: Sequence[object]) -> list[str]:
    pair = [_word("An action", action) for action in checks.names(actions)]  # type: ignore[arg-type]
    if len(pair) != 2 or skeleton(pair[0]) == skeleton(pair[1]):
        raise OptionError(
            "cut_off needs two actions: for the rows that are taken, and for the rest."
        )
    return pair


def _goals(confidence: object, **given: object) -> dict[str, float]:
    """The limits that were given, with any confidence that one of them is to hold with."""
    goals = {key: checks.number(key, own, 0, 1) for key, own in given.items() if own is not None}
    if confidence is None:
        return goals
    level = checks.number("confidence", confidence, 0, 1)
    is_limited = bool(goals.keys() - {"share"})
    if not 0.5 < level < 1 or (not is_limited and level != _CONFIDENCE):
        raise OptionError(
            f"A confidence is for {remedy('max_rate')} or {remedy('min_sensitivity')}, and lies "
            "between 0.5 and 1."
        )
    return goals | {"confidence": level} if is_limited else goals


def _require_one_aim(
    goals: Mapping[str, float], payoffs: Payoffs | None, highest_first: bool | None
) -> None:
    named = goals.keys() - {"confidence"}
    if not named and payoffs is None:
        options = (remedy(name) for name in ("share", "max_rate", "min_sensitivity"))
        raise OptionError(f"A cut-off needs {', '.join(options)} or {remedy('payoffs')}.")
    if "min_sensitivity" in named and (len(named) > 1 or payoffs is not None):
        raise OptionError(
            f"{remedy('min_sensitivity')} alone decides the cut-off, so leave out the other goals."
        )
    if ("max_rate" in named and highest_first) or (
        "min_sensitivity" in named and highest_first is False
    ):
        raise OptionError(
            "The direction follows from the limit, so leave out "
            f"{remedy('highest_first', highest_first)}."
        )


def cut_off(
    tree: Tree,
    rows: object = None,
    actions: Sequence[object] = guards.USUAL,
    *,
    share: float | None = None,
    max_rate: float | None = None,
    min_sensitivity: float | None = None,
    confidence: float | None = _CONFIDENCE,
    payoffs: Payoffs | None = None,
    amount: str | None = None,
    highest_first: bool | None = None,
    event: object = None,
    data: object = None,
) -> Tree:
    """The policy whose segments take the first action up to a cut-off, and the second beyond it.

    `max_rate` takes the safest segments, as many as keep the event's true rate within it with this
    `confidence`, by an exact bound. With `confidence=None` only the observed rate is kept within
    it. `payoffs` takes each segment that pays; they and `amount` are as in `evaluation.cutoffs`.
    Both need `rows` that did not choose the tree, and take no segment that has none of them. Given
    the training `data`, rows that overlap it are refused too.

    `min_sensitivity` is such a limit too. It gives the first action, such as "scan", to at least
    that share of the events, and clears as many of the safest rows as it can. A segment without
    rows is not cleared. With the default actions, the cleared rows are the approved ones.

    `share` is the most of the rows that may be taken. Alone it needs no outcomes, and for actions
    of your own it must be told whether the `highest_first` are taken. That also confirms an order
    of the actions that would give the riskiest rows one such as "approve".

    >>> import purtree as pt
    >>> tree = pt.from_counts({"k": {"a": (76, 4), "b": (14, 6)}}, classes=[0, 1], target="y")
    >>> held_out = {"k": ["a"] * 50 + ["b"] * 10, "y": [0] * 55 + [1] * 5}
    >>> policy = pt.edit.cut_off(tree, held_out, max_rate=0.06)
    >>> policy.prediction([0]), policy.prediction([1])
    ('approve', 'decline')
    """
    require_tree(tree, "cut_off", classification=True)
    pair = _pair(actions)
    for action in pair:
        _require_distinct(tree, action)
    goals = _goals(confidence, share=share, max_rate=max_rate, min_sensitivity=min_sensitivity)
    _require_one_aim(goals, payoffs, highest_first)
    is_limited = bool(goals.keys() - {"share"})
    chosen, rest = pair
    if min_sensitivity is not None and tuple(pair) != guards.USUAL:
        rest, chosen = pair  # The first action is for the rows that are not cleared.
    if is_limited:
        guards.require_order(pair, rest, highest_first)
    if payoffs is None and not is_limited:
        rates = batch_rates(tree, rows, event)
        taken = by_share(
            rates, goals["share"], highest_first=guards.direction(rates, pair, highest_first)
        )
    else:
        rows, data = (reusable(own, tree.schema.target.name) for own in (rows, data))
        guards.require_unseen(tree, rows, data, strictly=confidence is not None)
        rates = known_rates(tree, rows, "cut_off", event, amount, payoffs, needs_event=is_limited)
        guards.require_like_training(rates)
        if highest_first is None:
            guards.require_sense(rates, pair, has_rate_limit=max_rate is not None)
        level = goals.get("confidence")
        if min_sensitivity is not None:
            taken = by_sensitivity(rates, goals["min_sensitivity"], level)
        elif max_rate is not None:
            taken = by_rate(rates, goals["max_rate"], level, goals.get("share"))
        else:
            taken = by_profit(rates, goals.get("share"))
    ends = tree.layout.rule_leaves
    given = dict.fromkeys(leaves_under(tree, 0), rest) | {ends[rule]: chosen for rule in taken}
    is_fitted, placed = is_limited or payoffs is not None, rates.ledger.placement
    marks = {
        "positive": min_sensitivity is not None and rest,
        "observed": is_limited and confidence is None,
        "by_profit": payoffs is not None,
        "payoffs": None if rates.prices is None else tuple(rates.prices.tolist()),
        "amount": payoffs is not None and amount,
        "validation": is_fitted,
        "set_on": is_fitted and placed and digests(placed.data, tree.tested),
    }
    step = Step("cut_off", (("to", pair[0]), *goals.items(), *valfilter(bool, marks).items()))
    rated = rates.rules.schema.event
    return with_actions(tree if rated == tree.event else for_event(tree, rated), given, step, pair)
