"""A payoff table, its regrets and what each criterion makes of them."""

from collections.abc import Mapping

from purtree.apps.decisions.criteria import Criteria
from purtree.apps.decisions.payoff_table import Payoffs
from purtree.base.blocks import Block, Grid, Heading
from purtree.base.phrases import shown
from purtree.base.tables import Column, Table
from purtree.core.expected.text import money, probability


def criterion_name(found: Criteria, name: str, say: Mapping[str, str]) -> str:
    """Of costs, the cautious choice is the minimax and the hopeful one the minimin."""
    key = f"criterion {name}"
    own = say.get(f"{key} of costs", say[key]) if found.goal == "min" else say[key]
    return own.format(optimism=probability(found.optimism))


def best_options(found: Criteria, name: str, say: Mapping[str, str]) -> str:
    return say["list comma"].join(map(shown, found[name].best))


def _grid(table: Payoffs, shares: Mapping[object, str], say: Mapping[str, str]) -> Grid:
    states = next(iter(table.values()))
    rows = [[shown(option), *map(money, row.values())] for option, row in table.items()]
    if shares:
        rows.append([say["probability"], *shares.values()])
    return Grid([say["option"], *map(shown, states)], rows, "<" + ">" * len(states))


def payoff_table_blocks(found: Criteria, say: Mapping[str, str]) -> list[Block]:
    shares = {state: probability(share) for state, share in found.probabilities.items()}
    return [Heading(say[f"payoff table {found.goal}"]), _grid(found.payoffs, shares, say)]


def regret_blocks(found: Criteria, say: Mapping[str, str]) -> list[Block]:
    return [say["regret is"], _grid(found.regrets, {}, say)]


def criteria_table(found: Criteria, say: Mapping[str, str]) -> Table:
    names = {name: criterion_name(found, name, say) for name in found}

    def best_by(option: object) -> str:
        return ", ".join(name for name in found if option in found[name].best)

    columns = [
        Column("option", say["option"], shown, "<", lambda option: option),
        *(Column(n, names[n], money, get=found[n].values.get) for n in found),
        Column("best_by", say["best by"], get=best_by),
    ]
    before = payoff_table_blocks(found, say)
    if "regret" in found:
        before += [Heading(say["regrets"]), *regret_blocks(found, say)]
    choices = [[names[name], best_options(found, name, say)] for name in found]
    after = [Grid([say["criterion of choice"], say["best option"]], choices, "<<")]
    return Table(list(found.payoffs), columns, [*before, Heading(say["criteria"])], after)
