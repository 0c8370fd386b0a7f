"""What the report of a model holds: first what a committee approves, then the method."""

from collections.abc import Iterator, Mapping
from functools import partial

from attrs import evolve

from purtree.audit.comparison import compare, have_rates
from purtree.data.conform import conform
from purtree.data.schema import with_event
from purtree.document import approval
from purtree.document import scores as results
from purtree.document.blocks import Block, Heading, Picture
from purtree.document.phrases import preparation
from purtree.document.sketch import sketch
from purtree.document.steps import step_text
from purtree.document.subjects import blocks_of
from purtree.document.words import words
from purtree.evaluation._curves import choose_alpha
from purtree.evaluation._dealing import Progress, count_units
from purtree.evaluation._importance import importance
from purtree.evaluation._methods import compare_pruners
from purtree.evaluation._rule_scores import score_rules
from purtree.evaluation._scores import Score, event_schema, score
from purtree.evaluation._segments import segments, training_counts
from purtree.export._chart import chart_blocks
from purtree.export._svg import svg_of, svg_size
from purtree.induction.by_name import recorded_recipe, was_scored
from purtree.induction.learning import grow_tree
from purtree.models import for_event, labelled_schema, to_rules
from purtree.rules.fingerprint import fingerprint
from purtree.rules.records import RuleList
from purtree.tree.losses import in_engine
from purtree.tree.record import Tree

_PAPER = (680, 900)  # Pixels within the margins of A4.


def _with_event(model: Tree | RuleList, test: object) -> Tree | RuleList:
    """Of two classes and no event, the rarer one's rate is shown."""
    schema = event_schema(labelled_schema(model), None, test)
    counts = training_counts(to_rules(model))
    if schema.event is None and len(schema.classes) == 2 and counts is not None:
        schema = with_event(schema, schema.classes[1 - int(counts.sum(axis=0)[::-1].argmin())])
    erased = 0 in (model.class_weight or ())  # Such a weight leaves no true counts.
    return for_event(model, None if erased else schema.event)


def _scores(model: Tree | RuleList, test: object, say: Mapping[str, str]) -> dict[str, Score]:
    scores = {say["training"]: score(model)} if isinstance(model, Tree) else {}
    if test is not None and (isinstance(model, Tree) or model._concludes != "action"):
        scores[say["test"]] = score(model, test)
    return scores


def _shrinking_on_paper(svg: str) -> float:
    across, down = svg_size(svg)
    return max(across / _PAPER[0], down / _PAPER[1], 1)


def _opening(
    model: Tree | RuleList, test: object, scores: Mapping[str, Score], lang: str
) -> Iterator[Block]:
    say, rated = words(lang), _with_event(model, test)
    counted = test is not None or training_counts(to_rules(model)) is not None
    found = segments(rated, test) if counted and rated.schema.event is not None else ()
    answer = approval.rate_answer(found, say) if found else []
    if scores and (model.schema.event is None or not answer):
        answer.insert(0, approval.score_answer(list(scores.values())[-1], say))
    source = say["on training" if test is None else "on held out"]
    if answer or found:
        yield say["space"].join([*answer, source])
    if found:
        yield from (Heading(say["segments"]), *blocks_of(found, say))
    elif test is not None and scores and in_engine(test) is None:
        yield Heading(say["segments"])
        yield results.rule_score_table(score_rules(to_rules(model), test), say).grid
    if isinstance(model, Tree):
        drawing = sketch(rated, None, 120, lang, for_owners=True)
        pictures = (svg_of(drawing, direction) for direction in ("right", "down"))
        yield from (Heading(say["tree"]), Picture(min(pictures, key=_shrinking_on_paper)))
    if found and model.schema.event is not None and sum(s.events for s in found) > 0:
        yield from chart_blocks(found, lang)


def _changes(
    model: Tree | RuleList, earlier: Tree | RuleList, rows: object, say: Mapping[str, str]
) -> Iterator[Block]:
    """Where two models of an event give the same answers, their rates are compared."""
    change = compare(earlier, model, rows)
    yield from (
        Heading(say["earlier"]),
        say["earlier hash"].format(hash=fingerprint(to_rules(earlier))),
    )
    if change.equivalent and have_rates(earlier, model):
        change = compare(earlier, model, rows, by="rate")
        if not change.equivalent:
            yield say["other rates"]
    yield from blocks_of(change, say)


def model_page(
    model: Tree | RuleList, test: object, earlier: Tree | RuleList | None, rows: object, lang: str
) -> Iterator[Block]:
    """`rows` are those on which a change from an earlier model is counted."""
    say, rules = words(lang), to_rules(model)
    scores = _scores(model, test, say)
    yield from _opening(model, test, scores, lang)
    yield from (Heading(say["rules"]), *blocks_of(rules, say), *preparation(rules))
    if scores:
        yield from (Heading(say["scores"]), *results.with_confusion(scores, say).blocks)
    yield from approval.constraint_blocks(model, say)
    yield from approval.override_blocks(model, say)
    yield from approval.cost_blocks(rules, say)
    yield from () if earlier is None else _changes(model, earlier, rows, say)
    yield from approval.signature_blocks(rules, say)


def method_page(
    tree: Tree, data: object, folds: int, seed: int, lang: str, progress: Progress
) -> Iterator[Block]:
    say = words(lang)
    yield Heading(say["method"])
    yield say["space"].join(step_text(s, say) for s in tree.history if f"step {s.name}" in say)
    if tree.depth:
        yield results.importance_table(importance(tree), say).grid
    if data is not None and (tree.criterion == "custom" or was_scored(tree)):
        yield say["own criterion"]
    elif data is not None:
        rows = conform(data, tree.schema, tree.schema.positions, "The data")
        weights = tree.class_weight and dict(zip(tree.classes, tree.class_weight, strict=True))
        recipe = evolve(recorded_recipe(tree, {}), costs=tree.costs, class_weight=weights or None)
        learn, folds = partial(grow_tree, recipe), min(folds, count_units(rows))
        compared = compare_pruners(rows, learn, folds, seed, progress=progress)
        yield from (
            Heading(say["pruners"]),
            f"{say['validated']}{say['colon']}{step_text(recipe.step(), say)}",
        )
        yield results.pruner_table(compared, say).grid
        yield from chart_blocks(choose_alpha(learn, rows, folds, seed), lang)
