"""Rows that stay in DuckDB or Spark give the trees that they give in memory."""

import datetime as dt
import importlib.util
import os
import shutil
import sys
import tempfile

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import need, quiet, reference, shape, shared

import purtree as pt
from purtree.apps.engines import relations
from purtree.testing.strategies import AWKWARD, TASKS, learners, sources


def in_duckdb(columns):
    return duckdb.from_arrow(pa.table(columns))


def assert_same(counted, held):
    assert counted.schema == held.schema
    assert shape(counted) == (shape(held) if held.classes else approx_shape(held))
    assert np.allclose(counted.layout.weighted, held.layout.weighted, rtol=1e-9, atol=1e-9)


def approx_shape(tree):
    return [pytest.approx(item) if isinstance(item, float) else item for item in shape(tree)]


@given(TASKS, st.data())
def test_duckdb_grows_the_tree_of_memory(task, draw):
    learn = draw.draw(learners(task))
    columns, options = draw.draw(sources(task, missing=draw.draw(st.booleans())))
    if draw.draw(st.booleans()):
        size, pool = len(columns["y"]), st.sampled_from([0, 0.5, 1, 2, 3.25])
        columns["w"] = [1, *draw.draw(st.lists(pool, min_size=size - 1, max_size=size - 1))]
        options |= {"weights": "w", "weighting": "sample"}
    held, counted = quiet(columns, **options), quiet(in_duckdb(columns), **options)
    more = {"class_weight": "balanced"} if held.classes and draw.draw(st.booleans()) else {}
    numeric = [f.name for f in held.schema.features if not f.is_discrete]
    more |= {"cuts": {numeric[0]: 3}} if numeric and draw.draw(st.booleans()) else {}
    tree = learn(held, **more)
    if tree.fractional and np.isnan(held.values).any():
        with pytest.raises(pt.PurtreeError, match=r"fractional rows.*nearest setting"):
            learn(counted, **more)
        return
    assert_same(learn(counted, **more), tree)
    theirs, ours = pt.evaluation.score(tree, counted), pt.evaluation.score(tree, held)
    assert (theirs.weight, theirs.cost) == pytest.approx((ours.weight, ours.cost), abs=1e-9)
    answers = pt.predict(tree, in_duckdb(columns)).fetchall()
    assert [row[-1] for row in answers] == pt.predict(tree, columns).tolist()


@pytest.mark.parametrize("learn", [pt.id3, pt.c45, pt.cart])
@pytest.mark.parametrize("size", [200, 2000])
def test_an_engine_leaves_out_what_only_tells_rows_or_people_apart(learn, size):
    rng = np.random.default_rng(0)
    x, person = rng.integers(4, size=size), np.arange(size) // 5
    columns = {
        "ticket": [None, *(f"T{n}" for n in range(1, size))],
        "row_no": np.arange(size) % 200,
        "customer_id": person % 40,
        "x": x,
        "y": (x > 1) ^ (person % 40 < 8),
    }
    counted, held = quiet(in_duckdb(columns)), quiet(columns)
    left_out = ["ticket", *["row_no"] * (size == 200), "customer_id"]
    assert list(counted.identifiers) == list(held.identifiers) == left_out
    assert_same(learn(counted, max_depth=2), learn(held, max_depth=2))
    named = quiet(in_duckdb(columns), numeric=["customer_id"], ignore=["row_no"])
    assert "customer_id" in learn(named).tested


def test_in_an_engine_a_counted_row_stands_for_its_copies():
    columns = {"town": list("abcdefghijkl"), "y": [0, 1] * 6, "n": [1] * 11 + [2]}
    for copies, left_out in ((1, ()), (0, ("town",))):
        columns["n"] = [1 + 4 * copies] * 12
        assert quiet(in_duckdb(columns), weights="n", weighting="counts").identifiers == left_out


def test_an_engine_gives_no_assurance_that_it_cannot_check():
    rows = {"g": [n // 5 for n in range(200)], "x": [0, 1] * 100, "y": [0, 0, 0, 1] * 50}
    tree = pt.cart(quiet(rows, groups="g"))
    with pytest.raises(pt.PurtreeError, match="count their groups"):
        pt.evaluation.segments(tree, in_duckdb(rows))
    ungrouped = {"x": [0] * 90 + [1] * 10, "y": [0] * 95 + [1] * 5}
    assert pt.evaluation.score(tree, in_duckdb(rows)).weight == 200
    assert pt.edit.cut_off(tree, in_duckdb(ungrouped), max_rate=0.04).actions
    for test, data in ((in_duckdb(ungrouped), rows), (ungrouped, in_duckdb(rows))):
        with pytest.raises(pt.PurtreeError, match="cannot be compared"):
            pt.edit.cut_off(tree, test, max_rate=0.04, data=data)


def test_binned_adult_is_as_accurate():
    data, stored = reference("adult")
    train, test = (data.take(np.equal(stored["folds"], 0) == side) for side in (False, True))
    columns = {name: train.column(name) for name in (*data.features, stored["target"])}
    counted = pt.dataset(in_duckdb(columns), stored["target"])
    assert max(map(len, counted.edges.values())) == 256
    theirs, ours = (pt.evaluation.score(pt.cart(d, max_depth=8), test) for d in (counted, train))
    assert abs(theirs.accuracy - ours.accuracy) <= 0.003


def test_counts_are_those_of_the_rows_when_values_are_binned():
    chance = np.random.default_rng(0)
    x, z = chance.normal(size=(2, 9000))
    columns = {"x": x, "z": np.where(z > 1.5, z, 0), "y": (x + z > 0.3) * 1}
    counted = pt.dataset(in_duckdb(columns), "y", bins=16)
    assert len(counted.edges["x"]) == 16 and len(counted.edges["z"]) > 8
    assert np.mean(x <= counted.edges["x"][7]) == pytest.approx(0.5, abs=0.05)
    for tree in (pt.cart(counted), pt.c45(counted), pt.id3(counted, cuts={"x": [0.1, 0.7]})):
        assert pt.edit.refresh(tree, pt.dataset(columns, "y")).root == tree.root


@pytest.mark.parametrize(
    "values",
    [
        [10.0**power for power in range(-300, 300, 7)],
        [-1.7e308, -1.0, 0.0, 5e-324, 1.0, 1.7e308, 1.75e308],
        [1 + step * 2.0**-52 for step in range(40)],
        [0.0, 1e-320, 2e-320, 3e-320],
    ],
)
def test_every_value_finds_its_bin(values):
    columns = {"x": values, "y": [position % 3 for position in range(len(values))]}
    counted = pt.cart(pt.dataset(duckdb.from_arrow(pa.table(columns)), "y"))
    assert pt.predict(counted, columns).tolist() == columns["y"]


def test_one_query_a_level_and_one_to_prune(monkeypatch):
    rows = duckdb.read_csv(str(shared("reference", "credit-g.csv")))
    data, fetched, fetch = pt.dataset(rows, "class"), [], relations.Relation.fetch
    monkeypatch.setattr(relations.Relation, "fetch", lambda self: fetched.append(1) or fetch(self))
    tree = pt.cart(data, max_depth=5)
    assert len(fetched) == 5
    pruned = pt.prune.reduced_error(rows.filter("age > 40"))(tree)
    assert len(fetched) == 6
    assert pruned == pt.prune.reduced_error(pa.table(rows.filter("age > 40")))(tree) != tree


def test_probabilities_and_time_zones():
    connection = duckdb.connect()
    connection.execute("SET TimeZone = 'Asia/Shanghai'")
    moments = [dt.datetime(2024, 1, 1, hour, tzinfo=dt.UTC) for hour in (1, 2, 3, 4)]
    rows = connection.from_arrow(pa.table({"t": moments, "y": list("aabb")}))
    tree = pt.cart(pt.dataset(rows, "y"))
    assert tree == pt.cart(pt.dataset({"t": moments, "y": list("aabb")}, "y"))
    assert pt.predict_proba(tree, rows).project("p_b").fetchall() == [(0,), (0,), (1,), (1,)]


HOMES = {"home": ["own"] * 60 + ["rent"] * 40, "y": ["good"] * 60 + ["bad"] * 40}


def check_batches(in_engine):
    tree = pt.cart(quiet(HOMES, event="bad"))
    renamed = in_engine(HOMES | {"home": ["own"] * 60 + ["rents"] * 30 + ["?"] * 5 + [None] * 5})
    for call in (pt.predict, pt.predict_proba, pt.evaluation.segments, pt.evaluation.score):
        with pytest.raises(
            pt.PurtreeError, match="'rents', which the model does not know, in 30 of 100"
        ):
            call(tree, renamed)
    assert "prediction" in pt.predict(tree, renamed, unknown="route").columns
    assert pt.evaluation.drift(tree, renamed).segments
    for odd in (["tent", "boat", "van"], ["?", "", None, " OWN "] * 10):
        homes = [*odd, *HOMES["home"][len(odd) :]]
        assert "prediction" in pt.predict(tree, in_engine(HOMES | {"home": homes})).columns


def test_a_renamed_category_is_refused_and_a_few_new_ones_are_not():
    check_batches(in_duckdb)


def test_a_stream_is_refused_with_the_way_to_answer_it():
    def stream():
        return duckdb.from_arrow(pa.table(HOMES).to_reader())

    tree = pt.cart(quiet(HOMES))
    with pytest.raises(pt.PurtreeError, match=r'only once.*unknown="route"'):
        pt.predict(tree, stream())
    assert len(pt.predict(tree, stream(), unknown="route").fetchall()) == 100


def test_three_unknown_rows_can_be_too_many():
    with pytest.raises(pt.PurtreeError, match="in 3 of 3 rows"):
        pt.predict(pt.cart(quiet(HOMES)), in_duckdb({"home": ["tent"] * 3}))


def test_nan_is_missing_among_numbers_and_unknown_among_words():
    codes = pt.cart(quiet({"k": [1, 2] * 50, "y": [0, 1] * 50}, categorical=["k"]))
    assert pt.predict(codes, in_duckdb({"k": [1.0, np.nan] * 50})).fetchall()
    with pytest.raises(pt.PurtreeError, match="holds 'nan'"):
        pt.predict(pt.cart(quiet(HOMES)), in_duckdb({"home": ["own", "nan"] * 50}))


def test_a_batch_of_millions_is_judged_by_its_share_of_unknown_rows():
    tree = pt.cart(quiet(HOMES))
    rows = "SELECT IF(i % {} = 0, 'tent', 'own') AS home FROM range(3000000) t(i)"
    assert "prediction" in pt.predict(tree, duckdb.sql(rows.format(10))).columns
    with pytest.raises(pt.PurtreeError, match="in 600,000 of 3,000,000 rows"):
        pt.predict(tree, duckdb.sql(rows.format(5)))


def test_long_integer_codes_stay_apart():
    rows = in_duckdb({"x": [2**53, 2**53 + 1], "y": ["a", "b"]})
    assert pt.cart(pt.dataset(rows, "y", categorical=["x"])).n_leaves == 2


def test_single_precision_codes_as_categories():
    rows = in_duckdb({"x": np.float32([0.1, 0.1, 0.7]), "y": list("aab")})
    tree = pt.cart(pt.dataset(rows, "y", categorical=["x"]))
    assert [row[-1] for row in pt.predict(tree, rows).fetchall()] == list("aab")


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("SELECT [1] AS x, 1 AS y", {}, r"'x' has the type INTEGER\[\]"),
        (
            "SELECT 'c' || i AS x, i % 2 AS y FROM range(50000) t(i)",
            {},
            "'x' has too many categories",
        ),
        ("SELECT 1 AS x, i / 7 AS y FROM range(50) t(i)", {}, "continuous"),
        ("SELECT 1 AS x, 1 AS y WHERE false", {}, "no rows"),
        ("SELECT -1 AS x, 1 AS y", {"weights": "x"}, "negative"),
        ("SELECT 'inf'::DOUBLE AS x, 1 AS y", {}, "infinite"),
        ("SELECT 1 AS x, 1 AS y", {"bins": 1}, "bins must be"),
        ("SELECT 'word' AS x, 1 AS y", {"numeric": ["x"]}, "DuckDB failed.*word"),
    ],
)
def test_refusals_leave_nothing_behind(query, options, message):
    connection = duckdb.connect()
    with pytest.raises(pt.PurtreeError, match=message):
        pt.dataset(connection.sql(query), "y", **options)
    assert connection.sql("SHOW ALL TABLES").fetchall() == []


def test_the_binned_copy_needs_no_writing_and_is_always_dropped(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch [1]").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with duckdb.connect(tmp_path / "rows.db") as writer:
        writer.execute("CREATE TABLE t AS SELECT i AS x, i > 6 AS y FROM range(10) r(i)")

    def interrupt(*_):
        assert len(list(scratch.iterdir())) == 1
        raise KeyboardInterrupt

    with duckdb.connect(tmp_path / "rows.db", read_only=True) as reader:
        data = pt.dataset(reader.table("t"), "y")
        assert pt.cart(data).root.test.cuts == (6.5,)
        with pytest.raises(KeyboardInterrupt):
            pt.cart(data, stop=interrupt)
    assert list(scratch.iterdir()) == []


def test_what_needs_rows_says_so(monkeypatch):
    data = pt.dataset(in_duckdb({"x": [1, 2, 3, 4], "y": list("abab")}), "y")
    for attempt in (
        lambda: pt.auto(data),
        lambda: pt.evaluation.cross_validate(pt.cart, data),
        lambda: pt.prune.error_based(raise_with=data)(pt.cart(data)),
        lambda: pt.cart(data, validation=data),
        lambda: pt.predict(pt.cart(data), data, missing="blend"),
    ):
        with pytest.raises(pt.PurtreeError, match="in memory"):
            attempt()
    monkeypatch.setattr("purtree.apps.engines.counted.MAX_CELLS", 3)
    with pytest.raises(pt.PurtreeError, match="count table at depth 0"):
        pt.cart(data)


@pytest.fixture(scope="module", params=["local[2]", "local-cluster[2,1,1024]"])
def spark(request, tmp_path_factory):
    need(shutil.which("java") and importlib.util.find_spec("pyspark"), "Java or PySpark")
    import pyspark
    from pyspark.sql import SparkSession

    if other := SparkSession.getActiveSession():
        other.stop()
    os.environ.update(
        SPARK_HOME=os.path.dirname(pyspark.__file__),
        SPARK_SCALA_VERSION="2.13",
        SPARK_LOCAL_IP="127.0.0.1",
        PYSPARK_PYTHON=sys.executable,
    )
    settings = {
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "America/New_York",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    session = SparkSession.builder.master(request.param).config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.mark.spark
@pytest.mark.xdist_group("spark")
class TestSpark:
    @pytest.fixture
    def both(self, spark, tmp_path):
        import pyarrow.parquet as pq

        chance, size = np.random.default_rng(1), 400

        def column(pool):
            return [pool[i] for i in chance.integers(len(pool), size=size)]

        columns = {
            "my `col`.x": column([0.1, 0.2, 0.30000000000000004, 7.0, None, float("nan")]),
            "text": column([*AWKWARD, "${env:HOME}", None]),
            "flag": column([True, False]),
            "day": column([dt.date(2024, 1, day) for day in (1, 2, 9)]),
            "clock": column([dt.datetime(2024, 1, 1, hour) for hour in (1, 2, 3)]),
            "moment": column([dt.datetime(2024, 1, 1, hour, tzinfo=dt.UTC) for hour in (1, 2, 3)]),
            "w": column([0.5, 1.0, 2.0]),
            "amount": column([1.5, 2.0, 40.0]),
            "y": column(["p", "q", "O'r"]),
        }
        pq.write_table(pa.table(columns), tmp_path / "rows.parquet")
        return columns, spark.read.parquet(str(tmp_path / "rows.parquet"))

    def test_trees_and_predictions(self, spark, both):
        columns, frame = both
        cases = [(pt.cart, {"target": "y", "weights": "w", "weighting": "sample"})]
        if "cluster" not in spark.sparkContext.master:
            cases.append((pt.id3, {"target": "amount", "task": "regression"}))
            cases.append((pt.c45, {"target": "y", "ignore": ["my `col`.x", "text"]}))
        for learn, roles in cases:
            counted, held = pt.dataset(frame, **roles), pt.dataset(columns, **roles)
            tree = learn(counted, max_depth=4)
            assert_same(tree, learn(held, max_depth=4))
            answers = pt.predict(tree, frame).toArrow()["prediction"].to_pylist()
            assert answers == pt.predict(tree, columns).tolist()
            assert pt.evaluation.score(tree, counted).cost == pytest.approx(
                pt.evaluation.score(tree).cost
            )

    @pytest.mark.parametrize("name", ["clock", "moment"])
    def test_exported_times_ignore_the_sessions_zone(self, both, name):
        columns, frame = both
        hours = [moment.hour for moment in columns[name]]
        tree = pt.cart(pt.dataset({name: columns[name], "y": hours}, "y"))
        answers = frame.selectExpr(pt.export.to_sql(tree, "spark")).collect()
        assert [answer for (answer,) in answers] == hours

    def test_a_renamed_category_is_refused(self, spark):
        check_batches(lambda columns: spark.createDataFrame(pa.table(columns)))

    def test_a_stream_is_answered_without_being_read(self, spark):
        stream = spark.readStream.format("rate").load().selectExpr("'own' AS home")
        assert pt.predict(pt.cart(quiet(HOMES)), stream).columns == ["home", "prediction"]

    def test_many_columns_do_not_stall_the_planner(self, spark):
        values = [f"CAST(hash(id, {n}) % 5 AS DOUBLE) AS x{n}" for n in range(30)]
        frame = spark.range(2000).selectExpr(*values, "hash(id) % 2 AS y")
        tree = pt.cart(pt.dataset(frame.toArrow(), "y"))
        assert pt.evaluation.score(tree, frame).errors == 0
        assert len(pt.dataset(frame, "y", bins=2)) == 2000

    def test_values_on_and_beside_an_edge_find_their_bins(self, spark):
        values = [-1.7e308, -5e-324, -0.0, 0.0, 5e-324, 1.0, 1 + 2.0**-52, 1.7e308]
        columns = {"x": values, "same": [1.0] * 8, "y": [0, 1, 2, 2, 0, 1, 2, 0]}
        tree = pt.cart(pt.dataset(spark.createDataFrame(pa.table(columns)), "y"))
        assert pt.predict(tree, columns).tolist() == columns["y"]

    @pytest.mark.parametrize("values", [1, 8, 300])
    def test_neighbouring_columns_keep_their_own_bins_and_gaps(self, spark, values):
        rng = np.random.default_rng(values)
        cells = rng.integers(0, values, (20, 900)).astype(float)
        cells[rng.random(cells.shape) < 0.1] = np.nan
        columns = {f"x{i}": own for i, own in enumerate(cells)} | {"y": rng.random(900) < 0.5}
        there = pt.dataset(spark.createDataFrame(pa.table(columns)), "y", bins=300)
        assert_same(pt.cart(there, max_depth=3), pt.cart(quiet(columns), max_depth=3))

    def test_the_session_keeps_its_settings_even_during_a_query(self, spark, monkeypatch):
        frame = spark.range(9).selectExpr("id AS x", "id > 4 AS y")
        before = spark.conf.getAll
        during = []
        run = type(frame).toArrow

        def watched(query):
            during.append(spark.conf.getAll)
            return run(query)

        monkeypatch.setattr(type(frame), "toArrow", watched)
        assert pt.cart(pt.dataset(frame, "y")).depth == 1
        assert during
        assert all(settings == before for settings in [*during, spark.conf.getAll])

    def test_a_failure_is_clear_and_leaves_nothing(self, spark, both):
        with pytest.raises(pt.errors.EngineError, match="Spark failed"):
            pt.dataset(both[1], "y", numeric=["text"])
        data = pt.dataset(both[1], "y", ignore=["text"])
        with pytest.raises(ZeroDivisionError):
            pt.cart(data, stop=lambda *_: 1 / 0)
        assert spark.catalog.listTables() == []
        assert spark.sparkContext._jsc.getPersistentRDDs().size() == 0


def judged(model, rows):
    """Scores and, given classes, segments and totals, as plain numbers."""
    score = pt.evaluation.score(model, rows)
    if not score.classes:
        return [score.weight, score.cost, score.r2]
    event = score.classes[0]
    lines = [
        *pt.evaluation.segments(model, rows, event=event),
        *pt.evaluation.totals(model, rows, event=event),
    ]
    rates = [figure for line in lines for figure in (line.rows, line.events, line.low, line.high)]
    return [score.weight, score.cost, score.log_loss, *rates]


@given(TASKS, st.data())
def test_an_engine_judges_trees_and_rule_lists_as_memory_does(task, draw):
    columns, options = draw.draw(sources(task, missing=True))
    columns["w"] = [(0.5, 2, 3.25)[row % 3] for row in range(len(columns["y"]))]
    options |= {"weights": "w", "weighting": "sample"}
    held, counted = quiet(columns, **options), quiet(in_duckdb(columns), **options)
    tree = draw.draw(learners(task))(held)
    expected = pytest.approx(judged(tree, held), abs=1e-9, nan_ok=True)
    assert judged(tree, counted) == expected
    assert judged(pt.to_rules(tree), counted) == expected
    short = pt.shorten(tree)
    assert judged(short, counted) == pytest.approx(judged(short, held), abs=1e-9, nan_ok=True)
