"""The options for a payoff table, which `decide` and `explain` share."""

from argparse import Namespace

from purtree import decide
from purtree.apps.decisions.criteria import PayoffSource, Probabilities
from purtree.base.errors import OptionError, note
from purtree.base.remedies import remedy
from purtree.cli import inputs
from purtree.cli.flags import LIST, flag, given, group, switch
from purtree.cli.values import items, pairs
from purtree.formats.tables.files.formats import is_table

GOAL = flag("--goal", choices=("max", "min"), help="min if the amounts are costs")
FLAGS = group(
    "for a payoff table, which has a row for each option and a column for each state",
    switch("--criteria", "take FILE for one, and show every criterion; --criterion takes one"),
    switch("--states-in-rows", "FILE has a row for each state, and a column for each option"),
    flag("--optimism", metavar="X", help="Hurwicz's weight for the best case (0.5)"),
    flag("--probabilities", metavar="[STATE=]P", help="for the expected value", **LIST),
)


def _probabilities(texts: list[str]) -> Probabilities:
    typed = items(texts)
    if not any("=" in text for text in typed):
        return typed
    named = dict(pairs(typed, "--probabilities", "STATE=P for all states or for none"))
    if len(named) < len(typed):
        raise OptionError("--probabilities names a state twice.")
    return named


def criteria(arguments: Namespace, source: PayoffSource) -> decide.Criteria:
    settings = given(arguments, ("optimism", "goal", "states_in_rows"))
    if arguments.probabilities:
        settings["probabilities"] = _probabilities(arguments.probabilities)
    if isinstance(source, str):
        settings |= inputs.reading_options(arguments)
    found = decide.criteria(source, **settings)
    is_doubtful = not (found.probabilities or arguments.states_in_rows)
    if is_doubtful and isinstance(source, str) and is_table(source):
        note(f"Each row is an option. If they are states, give {remedy('states_in_rows', True)}.")
    return found
