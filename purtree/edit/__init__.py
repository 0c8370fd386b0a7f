"""Changing a tree by hand. Each edit returns a new tree that shares what it did not touch."""

from purtree.edit._candidates import Candidate, candidates
from purtree.edit._diff import Change, diff
from purtree.edit._policy import assign, cut_off
from purtree.edit._tree import move_threshold, prune_at, refresh, relabel, split_at, unweight

__all__ = [
    "Candidate",
    "Change",
    "assign",
    "candidates",
    "cut_off",
    "diff",
    "move_threshold",
    "prune_at",
    "refresh",
    "relabel",
    "split_at",
    "unweight",
]
