"""Immutable decision trees whose rules people read, audit and deploy."""

from purtree import _startup  # noqa: F401

# isort: split
from purtree import _display, decide, edit, errors, evaluation, examples, export, metrics, prune
from purtree.api import dataset, predict, predict_proba, why
from purtree.audit.comparison import Comparison, compare
from purtree.audit.witnesses import witnesses
from purtree.data.dataset import Dataset
from purtree.data.schema import Feature, Schema
from purtree.engines import labelled as _labelled
from purtree.errors import PurtreeError, PurtreeWarning
from purtree.export import _forms
from purtree.induction.c45 import c45
from purtree.induction.cart import cart
from purtree.induction.id3 import id3
from purtree.induction.proposal import Proposal
from purtree.models import generalize, load, save, shorten, to_rules
from purtree.parsing.rules import parse_rules
from purtree.rules.records import Rule, RuleList
from purtree.rules.why import Reason
from purtree.selection.auto import auto
from purtree.tree import losses as _losses
from purtree.tree.conditions import Interval, IsMissing, OneOf
from purtree.tree.counts import from_counts
from purtree.tree.nodes import Leaf, Node, Split
from purtree.tree.record import Step, Tree
from purtree.tree.splits import Cuts, Groups
from purtree.tree.stats import Moments
from purtree.tree.traversal import fold, unfold, walk
from purtree.worked.explain import explain

__version__ = "0.1.0"

_display.displayed.supply(_forms.in_form)
_losses.in_engine.supply(_labelled.as_counting)


__all__ = [
    "Comparison",
    "Cuts",
    "Dataset",
    "Feature",
    "Groups",
    "Interval",
    "IsMissing",
    "Leaf",
    "Moments",
    "Node",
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
    "compare",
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
    "parse_rules",
    "predict",
    "predict_proba",
    "prune",
    "save",
    "shorten",
    "to_rules",
    "unfold",
    "walk",
    "why",
    "witnesses",
]
