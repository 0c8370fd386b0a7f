"""What the name of an action says of the rows that it is meant for, and that of an outcome."""

from collections.abc import Sequence

from purtree.base.values import Value, as_text

_LETTING_PASS = frozenset({
    "accept", "allow", "approve", "clear", "discharge", "release",
    "accepted", "allowed", "approved", "cleared", "discharged", "released",
    "批准", "核准", "接受", "通过", "通過", "放行", "出院",
})  # fmt: skip
_WELCOME = frozenset({
    "good", "paid", "fully paid", "repaid", "healthy", "normal", "survived",
    "好", "良好", "正常", "健康",
})  # fmt: skip


def is_welcome(outcome: Value) -> bool:
    return as_text(outcome).lower() in _WELCOME


def for_safe_rows(actions: Sequence[Value]) -> Value | None:
    """The one action that lets a row pass, such as "approve", if the names tell."""
    passing = [action for action in actions if as_text(action).lower() in _LETTING_PASS]
    return passing[0] if len(passing) == 1 else None
