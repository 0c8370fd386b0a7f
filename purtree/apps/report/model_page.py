"""What the report of a model holds: first what a committee approves, then the method."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from attrs import evolve, frozen
from toolz import concat

from purtree.apps.audit.changes import Comparison
from purtree.apps.audit.comparison import compare
from purtree.apps.judge import scores as results
from purtree.apps.judge import shortfalls
from purtree.apps.judge.counting import event_schema, open_ledger
from purtree.apps.judge.diagnosis import diagnosis_of
from purtree.apps.judge.event_rates import Payoffs
from purtree.apps.judge.importance import Importances, importance
from purtree.apps.judge.provenance import provenance
from purtree.apps.judge.scores import Score
from purtree.apps.judge.scoring import can_be_scored, score, score_rules
from purtree.apps.judge.seen import chose_cut_off
from purtree.apps.judge.segments import Segments, segments
from purtree.apps.judge.totals import Totals, as_earned, totals
from purtree.apps.report import approval, opening
from purtree.apps.report.charts.chart import chart_blocks
from purtree.apps.sources import in_engine, labelled
from purtree.apps.teach.remarks import empty_note
from purtree.base.blocks import Alert, Block, Grid, Heading, Picture
from purtree.base.choices import Lang
from purtree.base.frozen import FrozenDict
from purtree.base.phrases import shown
from purtree.base.values import Floats
from purtree.base.words import words
from purtree.core.data.schema import with_event
from purtree.core.data.weighting import design_of
from purtree.core.rules.fingerprint import fingerprint
from purtree.core.rules.ledger import training_ledger
from purtree.core.rules.model import for_event, to_rules
from purtree.core.rules.plain import plain_notes, plain_premise
from purtree.core.rules.records import RuleList
from purtree.core.rules.shorten import shortened
from purtree.core.rules.text import rule_table
from purtree.core.tree.policy import gains_of, last_change, last_cut_off
from purtree.core.tree.record import OUR_STEPS, Tree, has_mixed_counts
from purtree.core.tree.steps import step_text
from purtree.formats.pictures.sketch import tree_sketch
from purtree.formats.pictures.svg import on_paper
from purtree.formats.stored_values import preparation
from purtree.formats.tables.conform import conform

_MOST_NODES = 120  # Of a picture.
_FEW_RULES = 12


@frozen(eq=False)
class Figures:
    """What is counted of a model, on the `test` rows if there are any."""

    model: Tree | RuleList
    data: object
    test: object
    earlier: Tree | RuleList | None = None
    amount: str | None = None
    payoffs: Payoffs | None = None
    positive: object = None

    @cached_property
    def rules(self) -> RuleList:
        return to_rules(self.model)

    @property
    def has_actions(self) -> bool:
        return self.rules.concludes == "action"

    @property
    def is_priced(self) -> bool:
        return self.amount is not None or self.payoffs is not None

    @cached_property
    def trained(self) -> Floats | None:
        """The rows of each class that each rule was made with. A view may lack rules."""
        own = None if self.rules.match == "view" else training_ledger(self.rules)
        return own.stats if own and own.classes else None

    @cached_property
    def rows(self) -> object:
        """None stands for the model's own counts, which have no amounts and no earlier model."""
        is_paired = self.earlier is not None and (self.has_actions or self.is_priced)
        is_counted = any(rule.stats for rule in self.rules)
        needs_rows = is_paired or self.amount is not None or not is_counted
        return self.data if self.test is None and needs_rows else self.test

    @cached_property
    def change(self) -> Comparison | None:
        if self.earlier is None:
            return None
        rows = self.data if self.test is None else self.test
        if rows is None or not (self.has_actions or self.is_priced):
            return compare(self.earlier, self.model, rows)
        return compare(self.earlier, self.rated, rows, amount=self.amount, payoffs=self.payoffs)

    @cached_property
    def totals(self) -> tuple[Totals, Totals | None]:
        """The model's, and the earlier model's where the two were counted on the same rows."""
        if self.rows is not None and self.change and len(both := self.change.totals) == 2:
            return both["new"], both["old"]
        return totals(self.rated, self.rows, amount=self.amount, payoffs=self.payoffs), None

    @cached_property
    def counts(self) -> Floats | None:
        if self.rows is None:
            return self.trained
        return open_ledger(self.model, self.rows, "A report").stats

    @cached_property
    def rated(self) -> Tree | RuleList:
        """The model with an event. Of two classes and none, that is the rarer."""
        schema = event_schema(self.model.schema, None, self.rows)
        counts = self.counts if self.trained is None else self.trained
        if schema.event is None and len(schema.classes) == 2 and counts is not None:
            rarer = 1 - int(counts.sum(axis=0)[1::-1].argmin())
            schema = with_event(schema, schema.classes[rarer])
        return for_event(self.model, schema.event)

    @cached_property
    def segments(self) -> Segments | None:
        schema = self.rated.schema
        if not schema.classes:
            is_counted = self.rows is not None or training_ledger(self.rules) is not None
            is_whole = self.rules.match != "view"
            return segments(self.model, self.rows) if is_counted and is_whole else None
        if self.counts is None or schema.event is None:
            return None
        return segments(self.rated, self.rows)

    @cached_property
    def training_score(self) -> Score | None:
        return score(self._scored) if isinstance(self.model, Tree) else None

    @cached_property
    def test_score(self) -> Score | None:
        if self.test is None or not can_be_scored(to_rules(self._scored)):
            return None
        return score(self._scored, self.test)

    @property
    def _scored(self) -> Tree | RuleList:
        """A policy is scored by its rates."""
        return self.rated if self.has_actions else self.model


def _shortfalls(figures: Figures) -> Iterator[shortfalls.Shortfall]:
    """A model of an event is judged by its rates, and any other by its answers."""
    model, scores = figures.model, (figures.training_score, figures.test_score)
    has_rates = bool(figures.segments) and figures.trained is not None
    is_of_rates = figures.has_actions or (has_rates and model.schema.event is not None)
    if figures.segments and has_rates:
        trained, unit = segments(figures.rated), 1.0
        if in_engine(figures.test) is None:
            unit = design_of(conform(figures.test, model.schema, (), "The test")).unit()
        yield from shortfalls.of_ranking(trained, figures.segments, scores, unit)
        yield from shortfalls.of_rates(trained, figures.segments) if is_of_rates else ()
    if figures.test_score and not figures.test_score.classes:
        yield from shortfalls.of_numbers(figures.training_score, figures.test_score)
    elif figures.test_score and not is_of_rates:
        yield from shortfalls.of_labels(figures.training_score, figures.test_score, figures.rules)


def _basis(figures: Figures, cover: opening.Cover, say: Mapping[str, str]) -> Block:
    """Which rows the figures are from."""
    model = figures.model
    if figures.test is not None:
        found = provenance(model, figures.test, figures.data)
        if found.verdict == "held out" and any(s.role == "valid" for s in cover.sources):
            found = found._replace(verdict="apart")
        return opening.provenance_block(found, say)
    if not any(rule.stats for rule in figures.rules):
        return say["on nothing" if figures.rows is None else "on data"]
    if figures.rows is not None and provenance(model, figures.rows).verdict != "training":
        return say["on data"]
    if isinstance(model, Tree) and has_mixed_counts(model):
        return Alert(say["warning"] + say["on mixed"])
    return say["on counted" if figures.rules.origin == "written" else "on training"]


def _limit(figures: Figures, say: Mapping[str, str]) -> list[Block]:
    """The limit that a cut-off was set by, as a warning if the test rows do not keep it."""
    terms = last_cut_off(figures.model)
    if not terms.keys() & {"max_rate", "min_sensitivity"} or not figures.has_actions:
        return []
    last = last_change(figures.model.history) if isinstance(figures.model, Tree) else None
    is_edited = last is None or last.name != "cut_off"
    # A third action might stand for either side of the limit.
    others = set(figures.model.actions) - {terms.get("positive", terms["to"])}
    tested = figures.totals[0] if figures.test is not None and len(others) < 2 else ()
    return [opening.limit_block(terms, tested, say, is_edited=is_edited)]


def _opening(figures: Figures, cover: opening.Cover, say: Mapping[str, str]) -> Iterator[Block]:
    """Any warnings, and then what the model does."""
    basis, rules = _basis(figures, cover, say), to_rules(figures.rated)
    if isinstance(basis, Alert):
        yield basis
    if figures.test is not None:
        yield from opening.shortfall_alert(list(_shortfalls(figures)), say)
    limit = _limit(figures, say)
    yield from (block for block in limit if isinstance(block, Alert))
    notes: list[Block] = []
    if rules.concludes == "number" and not figures.is_priced:
        yield opening.range_answer(rules, say)
    elif figures.is_priced or (figures.counts is not None and figures.counts.any()):
        lines, earlier = figures.totals
        table = opening.totals_table(as_earned(lines, figures.model), earlier, say)
        yield from (*table.before, table.grid)
        notes += table.after
        if figures.payoffs is not None:
            gains = gains_of(rules.schema.target, figures.payoffs).tolist()
            notes.append(approval.payoff_text(rules.schema.classes, gains, figures.amount, say))
        if len(lines) == 1 and figures.segments and rules.schema.classes:
            notes += opening.rate_range(figures.segments, say)
    last = figures.test_score or figures.training_score
    has_rates = figures.model.schema.event is not None and figures.segments
    if last and not (has_rates or figures.has_actions):
        notes.append(opening.score_answer(last, say))
    notes += [block for block in limit if not isinstance(block, Alert)]
    if notes:
        yield say["space"].join(map(str, notes))
    if not isinstance(basis, Alert):
        yield basis
    if figures.test is not None and chose_cut_off(figures.model, figures.test):
        yield say["test chose cut-off"]


def _in_short(figures: Figures, say: Mapping[str, str]) -> list[Block]:
    """Many segments take one action, so a policy can often be said in a few rules."""
    rules = figures.rules
    if not figures.has_actions or rules.match != "one" or len(rules) > _MOST_NODES:
        return []
    short = shortened(rules)
    if len(short) > min(_FEW_RULES, len(rules) / 2):
        return []
    premise = plain_premise(short, say)
    rows = [[premise(rule, None), shown(rule.conclusion)] for rule in short]
    notes = plain_notes(concat(rule.conditions for rule in short), short.tested, say)
    table = Grid([say["conditions"], say["action"]], rows, "<<")
    return [Heading(say["in short"]), say["in short says"], table, *notes]


def _pictures(figures: Figures, tree: Tree, say: Mapping[str, str]) -> list[Block]:
    """With the figures of any test rows, and with the nodes' names if the report cites one."""
    rows = None
    if figures.test is not None:
        rows = labelled(figures.test, tree.schema, tree.tested, "The test", tree)
    is_cited = bool(approval.cited_nodes(tree, say))
    drawing = tree_sketch(tree, say, _MOST_NODES, rows=rows, node_names=is_cited, numbered=True)
    return [Heading(say["tree"]), *map(Picture, on_paper(drawing))]


def _segments(figures: Figures, lang: Lang) -> Iterator[Block]:
    say, found, rated = words(lang), figures.segments, figures.rated
    if found:
        yield Heading(say["segments"])
        if figures.rules.concludes == "class":
            yield from approval.rate_answer(found, say)
        elif found.measure == "mean":
            yield from approval.mean_answer(found, say)
        yield from found.blocks(say)
        if found.measure == "mean" and len(found) > 1:
            yield from chart_blocks(found, lang)
    elif figures.test_score and in_engine(figures.test) is None and not figures.has_actions:
        yield Heading(say["segments"])
        yield score_rules(figures.rules, figures.test).table(say).grid
    if isinstance(rated, Tree):
        yield from _pictures(figures, rated, say)
    if figures.model.schema.event is not None and any(s.events for s in found or ()):
        yield from chart_blocks(found, lang)


def _changes(figures: Figures, say: Mapping[str, str]) -> Iterator[Block]:
    earlier, change = figures.earlier, figures.change
    if earlier is None or change is None:
        return
    yield from (
        Heading(say["earlier"]),
        say["earlier hash"].format(hash=fingerprint(to_rules(earlier))),
    )
    is_at_the_top = figures.rows is not None and len(change.totals) == 2
    yield from (evolve(change, totals=FrozenDict()) if is_at_the_top else change).blocks(say)


def _method(tree: Tree, say: Mapping[str, str]) -> Iterator[Block]:
    told = [s for s in tree.history if f"step {s.name}" in say or s.name not in OUR_STEPS]
    steps = [step_text(step, say) for step in told]
    reshaping = {step.name for step in tree.history} - {"assign", "cut_off", "mark_seen"}
    if steps and any(f"edit {name}" in say for name in reshaping):
        steps.append(say["edited since"])
    yield from (Heading(say["method"]), say["space"].join(steps) or say["no history"])
    if tree.depth:
        named = {tree.schema.feature(name).heading: own for name, own in importance(tree).items()}
        yield Importances(named).table(say).grid


def model_page(figures: Figures, cover: opening.Cover, lang: Lang) -> Iterator[Block]:
    """All that is signed."""
    say, model, rules = words(lang), figures.model, figures.rules
    yield from _opening(figures, cover, say)
    if figures.counts is not None and (
        found := diagnosis_of(model, figures.rows, figures.positive)
    ):
        yield from (Heading(say["diagnosis"]), *found.blocks(say))
    yield from _in_short(figures, say)
    yield from opening.cover_blocks(cover, say)
    yield from _segments(figures, lang)
    yield from (Heading(say["rules"]), *rule_table(rules, say, rounding=True).blocks)
    yield from approval.title_blocks(rules, say)
    yield from empty_note(model, say) if isinstance(model, Tree) else ()
    yield from preparation(rules, lang)
    scores = {say["training"]: figures.training_score, say["test"]: figures.test_score}
    if known := {name: each for name, each in scores.items() if each}:
        yield from (Heading(say["scores"]), *results.with_confusion(known, say).blocks)
    yield from approval.constraint_blocks(model, say)
    yield from approval.override_blocks(model, say)
    yield from approval.cost_blocks(rules, say)
    yield from _changes(figures, say)
    yield from _method(model, say) if isinstance(model, Tree) else ()
    yield from approval.signature_blocks(rules, say)
