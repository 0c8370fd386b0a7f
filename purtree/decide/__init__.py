"""Decision analysis: trees of choices, chances and payoffs."""

from purtree.decide._breakpoints import Breakpoint, breakpoints
from purtree.decide._criteria import Criteria, Ranking, criteria
from purtree.decide._frontier import Alternative, frontier
from purtree.decide._information import Finding, Information, evpi, information
from purtree.decide._load import load
from purtree.decide._model import Branch, Chance, Decision, Model, Outcome, Test
from purtree.decide._policy import best_actions
from purtree.decide._save import save
from purtree.decide._sensitivity import Case, Swing, sensitivity, tornado
from purtree.decide._simulate import Simulation, simulate
from purtree.decide._solve import Choice, Solution, SolvedNode, Strategy, solve
from purtree.decide._strategies import strategies

__all__ = [
    "Alternative",
    "Branch",
    "Breakpoint",
    "Case",
    "Chance",
    "Choice",
    "Criteria",
    "Decision",
    "Finding",
    "Information",
    "Model",
    "Outcome",
    "Ranking",
    "Simulation",
    "Solution",
    "SolvedNode",
    "Strategy",
    "Swing",
    "Test",
    "best_actions",
    "breakpoints",
    "criteria",
    "evpi",
    "frontier",
    "information",
    "load",
    "save",
    "sensitivity",
    "simulate",
    "solve",
    "strategies",
    "tornado",
]
