"""What a cut-off refuses: rows that cannot show a true rate, and actions the wrong way round."""

from collections.abc import Sequence

import numpy as np

from purtree.apps.judge.basis import follows_training
from purtree.apps.judge.chance import wilson
from purtree.apps.judge.counting import open_ledger
from purtree.apps.judge.event_rates import EventRates
from purtree.apps.judge.provenance import are_training_rows, provenance
from purtree.apps.judge.rated import event_text
from purtree.apps.judge.seen import was_seen
from purtree.apps.sources import in_engine
from purtree.base.errors import DataError, OptionError
from purtree.base.remedies import remedy
from purtree.core.tree.actions import for_safe_rows, is_welcome
from purtree.core.tree.record import Tree, has_mixed_counts

USUAL = ("approve", "decline")
_SURELY_SOME = 30  # Expected events, of which chance never leaves none.
_SHIFT = 1.25  # The factor by which a rate may well move, beyond what chance does.
_COMMON = 2 / 3  # An event with a higher rate may well be the good outcome.


def require_unseen(tree: Tree, rows: object, data: object, *, strictly: bool) -> None:
    """A tree is fitted to the luck of its training rows, so its best segments look too good."""
    if has_mixed_counts(tree):
        raise OptionError(
            "An edit counted other rows in one part of the tree, so its training rows can no "
            f"longer be told from new ones. Redo the edit on them, or use {remedy('edit.refresh')}."
        )
    if data is not None and any(in_engine(own) is not None for own in (rows, data)):
        raise OptionError(
            f"Rows in an engine cannot be compared with {remedy('data')} one by one. Bring both "
            "into memory, or make sure in the engine that they share none, and leave that out."
        )
    if rows is None:
        fault = "none were given"
    elif are_training_rows(tree, rows, repeated=False):
        fault = "these are its training rows"
    elif data is not None and provenance(tree, rows, data).verdict in ("training", "overlapping"):
        fault = "more of these equal a training row than chance explains"
    elif follows_training(open_ledger(tree, rows, "cut_off")):
        fault = "the counts of these show that they include training rows"
    elif strictly and was_seen(tree, rows):
        raise OptionError(
            "These rows were used to grow, steer or prune the tree, so they are not held out. "
            "Give others, or ask for no confidence, to go by what was merely observed."
        )
    else:
        return
    raise OptionError(
        f"A limit or a profit needs rows that did not choose the tree, and {fault}. "
        f"Hold some out before fitting, as {remedy('evaluation.train_test_split')} does."
    )


def _is_risk(rates: EventRates) -> bool:
    """Whether the event can be taken for the bad outcome."""
    event = rates.rules.schema.event
    is_rare = np.average(rates.predicted, weights=rates.ledger.all_rows) <= _COMMON
    return bool(is_rare) and not (event is not None and is_welcome(event))


def direction(rates: EventRates, pair: Sequence[str], highest_first: bool | None) -> bool:
    """The usual actions approve the lowest rates, unless the event may be no risk."""
    if highest_first is None and not (tuple(pair) == USUAL and _is_risk(rates)):
        raise OptionError(
            f"A share does not say whether {pair[0]!r} is for the highest rates of "
            f"{event_text(rates.rules)} or the lowest. "
            f"Give {remedy('highest_first', True)} or {remedy('highest_first', False)}."
        )
    return bool(highest_first)


def require_order(pair: Sequence[str], risky: str, highest_first: bool | None) -> None:
    """Two actions are easily given the wrong way round. A direction confirms their order."""
    if highest_first is None and risky == for_safe_rows(pair):
        raise OptionError(
            f"In this order, the rows with the highest rates would get {risky!r}. Swap the "
            f"actions, or confirm that with {remedy('highest_first', risky == pair[0])}."
        )


def require_sense(rates: EventRates, pair: Sequence[str], *, has_rate_limit: bool) -> None:
    """Refuse a goal that would let the worst rows pass, such as a limit on the good ones."""
    if rates.code is None:
        return
    passing, is_risk = for_safe_rows(pair), _is_risk(rates)
    if has_rate_limit and passing == pair[0] and not is_risk:
        raise OptionError(
            f"This would give {passing!r} to the lowest rates of {event_text(rates.rules)}, which "
            f"may be the good outcome. Name the bad one with {remedy('event')}, or confirm the "
            f"limit with {remedy('highest_first', False)}."
        )
    prices = rates.prices
    if prices is not None and is_risk and prices[rates.code] < prices.max() and passing == pair[1]:
        require_order(pair, pair[1], None)


def require_like_training(rates: EventRates) -> None:
    """Refuse rows that were plainly drawn by their outcomes, and so show no true rate."""
    ledger, trained = rates.ledger, rates.rules.schema.sampling.weights
    if rates.code is None or not (rows := ledger.rows.sum()):
        return
    expected, found = ledger.rows @ rates.predicted / rows, rates.totals.sum() / rows
    size, event = ledger.sizes.sum(), event_text(rates.rules)
    if not found and expected * size > _SURELY_SOME and ledger.rows[rates.predicted.argmax()]:
        raise DataError(
            f"None of these rows has {event}, where the model expects {expected:.1%}. Give rows "
            "that were not picked by their outcome, and whose outcome is known by now."
        )
    if trained and ledger.placement and not ledger.placement.data.schema.sampling.weights:
        low, high = wilson(found * size, size, 0.999)
        if not low / _SHIFT <= expected <= high * _SHIFT:
            raise DataError(
                f"The model was trained with the weights in {trained!r}, which these rows lack. "
                f"They have {event} in {found:.1%}, where it expects {expected:.1%}. Add that "
                "column, with 1 in it if each row does count once."
            )
