"""`explain`, which puts the working for its subject together."""

from collections.abc import Callable
from typing import Unpack

from purtree.apps.decisions.criteria import Criteria
from purtree.apps.sources import in_engine, with_opened_rows
from purtree.apps.teach.decisions import criteria_working, rollback
from purtree.apps.teach.growth import growth
from purtree.apps.teach.pruning import pruning
from purtree.apps.teach.remarks import empty_note, tie_note
from purtree.base import checks
from purtree.base.blocks import Block, Heading, written
from purtree.base.choices import AlgorithmName, Detail, Lang, TextFormat
from purtree.base.errors import OptionError
from purtree.base.tables import cut_short
from purtree.base.words import words
from purtree.core.data.dataset import Dataset
from purtree.core.expected.model import Model
from purtree.core.expected.solve import Solution, solve
from purtree.core.grow.by_name import algorithm_named
from purtree.core.grow.options import GrowOptions, make_recipe
from purtree.core.rules.extract import tree_rules
from purtree.core.tree.phrases import weights_note
from purtree.core.tree.record import Tree


def explain(
    subject: Dataset | Tree | Solution | Model | Criteria,
    algorithm: AlgorithmName = "id3",
    *,
    pruner: Callable[[Tree], Tree] | None = None,
    lang: Lang = "en",
    format: TextFormat = "text",
    max_nodes: int = 200,
    detail: Detail = "brief",
    **options: Unpack[GrowOptions],
) -> str:
    """Every step with its numbers, as "text", "markdown" or a "latex" document.

    For a dataset, that is the growth of a tree by `algorithm` and `options`, and then each verdict
    of `pruner`. For a tree it is the pruning alone, and for a decision model the rollback. For
    what `decide.criteria` returns it is each criterion, with the table of regrets. Each
    part shows at most `max_nodes` nodes. With `detail="full"` it has every line of the blackboard:
    the rows at each node, every candidate, and each formula with its numbers.

    For the reason that one row gets its answer, use `why`.

    >>> import purtree as pt
    >>> print(pt.explain(pt.examples.loan()))
    Growing the tree
    ...
        H = − 9/15·log₂(9/15) − 6/15·log₂(6/15) = 0.9710
    ...
    """
    full = checks.one_of("detail", detail, ("brief", "full")) == "full"
    say = words(lang, lecture=True)
    most = checks.integer("max_nodes", max_nodes, 1)
    checks.one_of("format", format, ("text", "markdown", "latex"))
    if in_engine(subject) is not None:
        raise OptionError("Explaining growth needs the rows in memory, and they are in an engine.")
    blocks: list[Block] = []
    if isinstance(subject, Dataset):
        recipe = make_recipe(
            algorithm_named(algorithm), subject.schema.target, with_opened_rows(options)
        )
        subject, blocks = growth(recipe, subject, say, most, full)
    elif options or (pruner is None) == isinstance(subject, Tree):
        raise OptionError(
            "explain takes a dataset, to show growth; a tree with pruner=; or a decision model."
        )
    if isinstance(subject, Criteria):
        return written(criteria_working(subject, say), format)
    if not isinstance(subject, Tree):
        solution = subject if isinstance(subject, Solution) else solve(subject)
        return written(rollback(solution, say, most), format)
    blocks += weights_note(subject.classes, subject.class_weight, "weighted counts", say)
    if pruner is not None:
        subject, steps = pruning(subject, pruner, say, most, full)
        blocks += steps
    listed = tree_rules(subject)
    if full and len(listed) > most:
        rules = [*listed[:most].blocks(say), *cut_short(listed, most, say)]
    else:
        rules = listed.blocks(say)
    remarks = [*empty_note(subject, say), *(tie_note(subject, say) if pruner else ())]
    return written([*blocks, Heading(say["rules"], 1), *rules, *remarks], format)
