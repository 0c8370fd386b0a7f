"""Immutable decision trees whose rules people read, audit and deploy."""

from purtree import _startup  # noqa: F401

# isort: split
from importlib import import_module
from typing import TYPE_CHECKING, Any

from purtree.base import supplied

if TYPE_CHECKING:
    from purtree import decide, edit, errors, evaluation, examples, export, metrics, prune
    from purtree.apps.answers import dataset, predict, predict_proba, why
    from purtree.apps.audit.comparison import Comparison, compare
    from purtree.apps.audit.witnesses import witnesses
    from purtree.apps.auto.auto import auto
    from purtree.apps.teach.explain import explain
    from purtree.base.errors import PurtreeError, PurtreeWarning
    from purtree.core.data.dataset import Dataset
    from purtree.core.data.schema import Feature, Schema
    from purtree.core.grow.c45 import c45
    from purtree.core.grow.cart import cart
    from purtree.core.grow.id3 import id3
    from purtree.core.grow.proposal import Proposal
    from purtree.core.rules.records import Rule, RuleList
    from purtree.core.rules.why import Reason
    from purtree.core.tree.conditions import Interval, IsMissing, OneOf
    from purtree.core.tree.counts import from_counts
    from purtree.core.tree.nodes import Leaf, Node, Split
    from purtree.core.tree.record import Step, Tree
    from purtree.core.tree.splits import Cuts, Groups
    from purtree.core.tree.stats import Moments
    from purtree.core.tree.traversal import fold, unfold, walk
    from purtree.formats.models import generalize, load, save, shorten, to_rules
    from purtree.formats.typed.rules import parse_rules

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
    "apps.answers": "dataset predict predict_proba why",
    "apps.audit.comparison": "Comparison compare",
    "apps.audit.witnesses": "witnesses",
    "core.data.dataset": "Dataset",
    "core.data.schema": "Feature Schema",
    "base.errors": "PurtreeError PurtreeWarning",
    "core.grow.c45": "c45",
    "core.grow.cart": "cart",
    "core.grow.id3": "id3",
    "core.grow.proposal": "Proposal",
    "formats.models": "generalize load save shorten to_rules",
    "formats.typed.rules": "parse_rules",
    "core.rules.records": "Rule RuleList",
    "core.rules.why": "Reason",
    "apps.auto.auto": "auto",
    "core.tree.conditions": "Interval IsMissing OneOf",
    "core.tree.counts": "from_counts",
    "core.tree.nodes": "Leaf Node Split",
    "core.tree.record": "Step Tree",
    "core.tree.splits": "Cuts Groups",
    "core.tree.stats": "Moments",
    "core.tree.traversal": "fold unfold walk",
    "apps.teach.explain": "explain",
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


@supplied.displayed.supply
def _in_form(subject: object, form: supplied.Form) -> Any:
    from purtree.formats.forms import in_form

    return in_form(subject, form)


@supplied.counted_in_engine.supply
def _as_counting(source: object) -> object:
    from purtree.apps.engines.labelled import as_counting

    return as_counting(source)
