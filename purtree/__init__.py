"""Immutable decision trees whose rules people read, audit and deploy."""

from purtree import _startup  # noqa: F401

# isort: split
from importlib import import_module
from typing import TYPE_CHECKING, Any

from purtree import _supplied

if TYPE_CHECKING:
    from purtree import decide, edit, errors, evaluation, examples, export, metrics, prune
    from purtree.api import dataset, predict, predict_proba, why
    from purtree.audit.comparison import Comparison, compare
    from purtree.audit.witnesses import witnesses
    from purtree.data.dataset import Dataset
    from purtree.data.schema import Feature, Schema
    from purtree.errors import PurtreeError, PurtreeWarning
    from purtree.induction.c45 import c45
    from purtree.induction.cart import cart
    from purtree.induction.id3 import id3
    from purtree.induction.proposal import Proposal
    from purtree.models import generalize, load, save, shorten, to_rules
    from purtree.parsing.rules import parse_rules
    from purtree.rules.records import Rule, RuleList
    from purtree.rules.why import Reason
    from purtree.selection.auto import auto
    from purtree.tree.conditions import Interval, IsMissing, OneOf
    from purtree.tree.counts import from_counts
    from purtree.tree.nodes import Leaf, Node, Split
    from purtree.tree.record import Step, Tree
    from purtree.tree.splits import Cuts, Groups
    from purtree.tree.stats import Moments
    from purtree.tree.traversal import fold, unfold, walk
    from purtree.worked.explain import explain

__version__ = "0.1.0"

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

# Each name is imported when it is first used. One that is not here is a module.
_HOMES = {
    "api": "dataset predict predict_proba why",
    "audit.comparison": "Comparison compare",
    "audit.witnesses": "witnesses",
    "data.dataset": "Dataset",
    "data.schema": "Feature Schema",
    "errors": "PurtreeError PurtreeWarning",
    "induction.c45": "c45",
    "induction.cart": "cart",
    "induction.id3": "id3",
    "induction.proposal": "Proposal",
    "models": "generalize load save shorten to_rules",
    "parsing.rules": "parse_rules",
    "rules.records": "Rule RuleList",
    "rules.why": "Reason",
    "selection.auto": "auto",
    "tree.conditions": "Interval IsMissing OneOf",
    "tree.counts": "from_counts",
    "tree.nodes": "Leaf Node Split",
    "tree.record": "Step Tree",
    "tree.splits": "Cuts Groups",
    "tree.stats": "Moments",
    "tree.traversal": "fold unfold walk",
    "worked.explain": "explain",
}
# These are not public, but programs could reach them after `import purtree`.
_PARTS = "api audit data document engines induction models parsing rules selection sql tree worked"


def _imported(name: str) -> object:
    if name not in __all__ and name not in _PARTS.split():
        raise AttributeError(f"module 'purtree' has no attribute {name!r}")
    for home, names in _HOMES.items():
        if name in names.split():
            return globals().setdefault(name, getattr(import_module(f"purtree.{home}"), name))
    return import_module(f"purtree.{name}")


if not TYPE_CHECKING:  # A type checker would then accept any name.
    __getattr__ = _imported


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


@_supplied.displayed.supply
def _in_form(subject: object, form: _supplied.Form) -> Any:
    from purtree.export._forms import in_form

    return in_form(subject, form)


@_supplied.counted_in_engine.supply
def _as_counting(source: object) -> object:
    from purtree.engines.labelled import as_counting

    return as_counting(source)
