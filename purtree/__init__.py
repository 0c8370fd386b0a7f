"""Immutable decision trees whose rules people read, audit and deploy."""

from purtree import _display, decide, edit, errors, evaluation, examples, export, metrics, prune
from purtree._dispatch import dataset, predict, predict_proba, why
from purtree.data.dataset import Dataset
from purtree.data.schema import Feature, Schema
from purtree.errors import PurtreeError, PurtreeWarning
from purtree.evaluation._auto import auto
from purtree.export.explain import explain
from purtree.export.models import generalize, shorten, to_rules
from purtree.induction.algorithms import c45, cart, id3
from purtree.induction.trace import Proposal
from purtree.rules.records import Rule, RuleList
from purtree.rules.why import Reason
from purtree.tree.conditions import Interval, IsMissing, OneOf
from purtree.tree.counts import from_counts
from purtree.tree.nodes import Leaf, Split
from purtree.tree.record import Step, Tree
from purtree.tree.splits import Cuts, Groups
from purtree.tree.stats import Moments
from purtree.tree.storage import load, save
from purtree.tree.traversal import fold, unfold, walk

__version__ = "0.1.0"

_display.install()

__all__ = [
    "Cuts",
    "Dataset",
    "Feature",
    "Groups",
    "Interval",
    "IsMissing",
    "Leaf",
    "Moments",
    "OneOf",
    "Proposal",
    "PurtreeError",
    "PurtreeWarning",
    "Reason",
    "Rule",
    "RuleList",
    "Schema",
    "Split",
    "Step",
    "Tree",
    "auto",
    "c45",
    "cart",
    "dataset",
    "decide",
    "edit",
    "errors",
    "evaluation",
    "examples",
    "explain",
    "export",
    "fold",
    "from_counts",
    "generalize",
    "id3",
    "load",
    "metrics",
    "predict",
    "predict_proba",
    "prune",
    "save",
    "shorten",
    "to_rules",
    "unfold",
    "walk",
    "why",
]
