"""Decision analysis: trees of choices, chances and payoffs."""

from purtree.apps.decisions.breakpoints import Breakpoint, breakpoints
from purtree.apps.decisions.criteria import Criteria, Ranking, criteria
from purtree.apps.decisions.frontier import Alternative, frontier
from purtree.apps.decisions.information import Finding, Information, evpi, information
from purtree.apps.decisions.sensitivity import Case, Swing, sensitivity, tornado
from purtree.apps.decisions.simulate import Simulation, simulate
from purtree.apps.decisions.strategies import strategies
from purtree.core.expected.model import Branch, Chance, Decision, Model, Outcome, Test
from purtree.core.expected.policy import best_actions
from purtree.core.expected.solve import Choice, Solution, SolvedNode, Strategy, solve
from purtree.formats.decisions.load import load
from purtree.formats.decisions.save import save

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
