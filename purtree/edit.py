"""Changing a tree by hand. Each edit returns a new tree that shares what it did not touch."""

from purtree.apps.judge.seen import mark_seen
from purtree.apps.steer.candidate_table import Candidate
from purtree.apps.steer.candidates import candidates
from purtree.apps.steer.diff import Change, diff
from purtree.apps.steer.edits import move_threshold, prune_at, refresh, relabel, split_at
from purtree.apps.steer.policy import assign, cut_off
from purtree.apps.steer.routing import route_missing

__all__ = [
    "Candidate",
    "Change",
    "assign",
    "candidates",
    "cut_off",
    "diff",
    "mark_seen",
    "move_threshold",
    "prune_at",
    "refresh",
    "relabel",
    "route_missing",
    "split_at",
]
