"""Decision analysis: trees of choices, chances and payoffs."""

from purtree.decide._information import Finding, Information, evpi, information
from purtree.decide._load import load
from purtree.decide._model import Branch, Chance, Decision, Model, Outcome
from purtree.decide._policy import best_actions
from purtree.decide._sensitivity import Breakpoint, Case, Swing, breakpoints, sensitivity, tornado
from purtree.decide._solve import Choice, Solution, SolvedNode, Strategy, solve
from purtree.decide._strategies import strategies

__all__ = [
    "Branch",
    "Breakpoint",
    "Case",
    "Chance",
    "Choice",
    "Decision",
    "Finding",
    "Information",
    "Model",
    "Outcome",
    "Solution",
    "SolvedNode",
    "Strategy",
    "Swing",
    "best_actions",
    "breakpoints",
    "evpi",
    "information",
    "load",
    "sensitivity",
    "solve",
    "strategies",
    "tornado",
]
