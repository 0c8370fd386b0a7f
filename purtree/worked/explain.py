"""`explain`, which puts the working for its subject together."""

from collections.abc import Callable
from typing import Unpack

from purtree import _checks
from purtree._choices import AlgorithmName, Detail, Lang, TextFormat
from purtree.data.dataset import Dataset
from purtree.decide import Criteria, Model, Solution, solve
from purtree.document.blocks import Block, Heading, written
from purtree.document.phrases import weights_note
from purtree.document.remarks import empty_note, tie_note
from purtree.document.subjects import blocks_of
from purtree.document.words import words
from purtree.errors import OptionError
from purtree.induction.by_name import algorithm_named
from purtree.induction.options import GrowOptions, make_recipe
from purtree.rules.extract import tree_rules
from purtree.tree.losses import in_engine
from purtree.tree.record import Tree
from purtree.worked.book_order import listed_tree
from purtree.worked.criteria import criteria_working
from purtree.worked.growth import growth
from purtree.worked.pruning import pruning
from purtree.worked.rollback import rollback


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
    full = _checks.one_of("detail", detail, ("brief", "full")) == "full"
    say = words(lang, lecture=True)
    most = _checks.integer("max_nodes", max_nodes, 1)
    _checks.one_of("format", format, ("text", "markdown", "latex"))
    if in_engine(subject) is not None:
        raise OptionError("Explaining growth needs the rows in memory, and they are in an engine.")
    blocks: list[Block] = []
    if isinstance(subject, Dataset):
        recipe = make_recipe(algorithm_named(algorithm), subject.schema.target, options)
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
    subject = listed_tree(subject)
    listed = tree_rules(subject)
    if full and len(listed) > most:
        rules = [*blocks_of(listed[:most], say), say["cut short"].format(n=len(listed) - most)]
    else:
        rules = blocks_of(listed, say)
    remarks = [*empty_note(subject, say), *(tie_note(subject, say) if pruner else ())]
    return written([*blocks, Heading(say["rules"], 1), *rules, *remarks], format)
