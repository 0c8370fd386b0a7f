"""Running exports for real: SQL in databases, Python in a namespace, PMML in evaluators."""

import datetime as dt
import importlib.util
import math
import os
import shutil
import sqlite3
import uuid

import duckdb
from sqlglot import exp

import purtree as pt
from purtree.core.rules.model import hides_rates
from support import need

RUN = ["sqlite", "duckdb", "postgres", "mysql", "clickhouse", "spark"]
TYPES = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE PRECISION", str: "TEXT"}
OWN_TYPES = {
    "mysql": {"TIMESTAMP": "DATETIME(6)", "TIME": "TIME(6)"},
    "clickhouse": {"TIMESTAMP": "DateTime64(6)", "DATE": "Date32", "TIME": "String"},
    "spark": {"TIMESTAMP": "TIMESTAMP_NTZ", "TIME": "STRING", "TEXT": "STRING"},
    "trino": {"TIMESTAMP": "TIMESTAMP(6)", "TIME": "TIME(6)", "TEXT": "VARCHAR"},
}


def spark_session():
    need(shutil.which("java") and importlib.util.find_spec("pyspark"), "Java or PySpark")
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1"}
    settings |= {"spark.sql.shuffle.partitions": "2", "spark.ui.showConsoleProgress": "false"}
    return SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()


def _connect(dialect):
    if dialect == "postgres":
        need(os.environ.get("PURTREE_POSTGRES"), "PURTREE_POSTGRES, a connection string,")
        import psycopg

        return psycopg.connect(
            os.environ["PURTREE_POSTGRES"], options="-c jit=off", autocommit=True
        )
    if dialect == "mysql":
        need(os.environ.get("PURTREE_MYSQL"), "PURTREE_MYSQL, the socket of a server,")
        import pymysql

        return pymysql.connect(
            unix_socket=os.environ["PURTREE_MYSQL"], user="root", autocommit=True
        )
    if dialect == "trino":
        import trino

        port = int(os.environ["PURTREE_TRINO"])
        return trino.dbapi.connect("127.0.0.1", port, user="test", catalog="memory", timezone="UTC")
    if dialect == "clickhouse":
        need(importlib.util.find_spec("chdb"), "chdb")
        from chdb.session import Session

        return Session()
    return {"sqlite": lambda: sqlite3.connect(":memory:"), "duckdb": duckdb.connect}.get(
        dialect, spark_session
    )()


class Database:
    """A connection with a schema of its own, in which the table t is made again and again."""

    def __init__(self, dialect):
        self.dialect, self.connection = dialect, _connect(dialect)
        self.schema = f"s{uuid.uuid4().hex}"
        for statement in {
            "postgres": ["CREATE SCHEMA {}", "SET search_path = {}"],
            "mysql": ["CREATE DATABASE {} CHARACTER SET utf8mb4", "USE {}"],
            "trino": ["CREATE SCHEMA {}", "USE memory.{}"],
            "clickhouse": [
                *("CREATE DATABASE {}", "USE {}", "SET max_query_size = 100000000"),
                "SET max_ast_elements = 0, max_expanded_ast_elements = 100000000",
            ],
        }.get(dialect, ()):
            self.run(statement.format(self.schema))

    def close(self):
        if self.dialect in ("postgres", "mysql", "clickhouse"):
            kind = "SCHEMA {} CASCADE" if self.dialect == "postgres" else "DATABASE {}"
            self.run(f"DROP {kind.format(self.schema)}")
        if self.dialect != "spark":
            self.connection.close()

    def run(self, sql):
        if self.dialect == "spark":
            return [tuple(row) for row in self.connection.sql(sql).collect()]
        if self.dialect == "clickhouse":
            import pyarrow as pa

            content = self.connection.query(sql, "Arrow").bytes()
            table = pa.ipc.open_file(content).read_all() if content else pa.table({})
            return list(zip(*table.to_pydict().values(), strict=True))
        cursor = self.connection if self.dialect == "duckdb" else self.connection.cursor()
        # Trino's client takes the semicolon off a statement, and its driver does not.
        cursor.execute(sql.removesuffix(";\n") if self.dialect == "trino" else sql)
        return list(map(tuple, cursor.fetchall())) if cursor.description else []

    def _literal(self, value):
        """Every value travels as text, by another way than the exporter's."""
        if value is None or (value != value and self.dialect in ("sqlite", "mysql")):
            return "NULL"
        if isinstance(value, bool):
            return "'1'" if value else "'0'"
        if isinstance(value, float) and self.dialect == "sqlite":
            return "9e999" if value == math.inf else f"{value:.17e}"
        text = "1e308" if value == math.inf and self.dialect == "mysql" else str(value)
        if self.dialect == "trino" and isinstance(value, float):
            text = {"nan": "NaN", "inf": "Infinity"}.get(text, text)
        hexed = {"mysql": "CONVERT(X'{}' USING utf8mb4)", "spark": "CAST(X'{}' AS STRING)"}
        if not text.isalnum() and self.dialect in hexed:
            return hexed[self.dialect].format(text.encode().hex())
        text = text.replace("\\", "\\\\") if self.dialect == "clickhouse" else text
        return "'" + text.replace("'", "''") + "'"

    def load(self, types, rows):
        """Make the table t, whose columns have these types, and the rows' positions as n_."""
        spelling = "mysql" if self.dialect == "sqlite" else self.dialect
        names = [exp.to_identifier(name, quoted=True).sql(spelling) for name in types]
        cells = (", ".join(self._literal(row[name]) for name in types) for row in rows)
        values = ", ".join(f"({n}, {line})" for n, line in enumerate(cells))
        pairs = list(zip(names, types.values(), strict=True))
        if self.dialect == "spark":
            casts = [
                f"CAST(col{n} AS STRING) {kind[7:]} AS {name}"
                if "COLLATE" in kind
                else f"CAST(col{n} AS {kind}) AS {name}"
                for n, (name, kind) in enumerate(pairs, 2)
            ]
            view = f"SELECT col1 AS n_, {', '.join(casts)} FROM VALUES {values}"
            return self.run(f"CREATE OR REPLACE TEMPORARY VIEW t AS {view}")
        if self.dialect == "trino":
            aliases = ", ".join(f"c{n}" for n in range(len(pairs)))
            casts = [f"CAST(c{n} AS {kind}) AS {name}" for n, (name, kind) in enumerate(pairs)]
            query = f"SELECT n_, {', '.join(casts)} FROM (VALUES {values}) v (n_, {aliases})"
            self.run("DROP TABLE IF EXISTS t")
            return self.run(f"CREATE TABLE t AS {query}")
        form, end = (
            ("Nullable({})", "ENGINE = Memory") if self.dialect == "clickhouse" else ("{}", "")
        )
        columns = ", ".join(f"{name} {form.format(kind)}" for name, kind in pairs)
        self.run("DROP TABLE IF EXISTS t")
        self.run(f"CREATE TABLE t (n_ INTEGER, {columns}) {end}")
        return self.run(f"INSERT INTO t VALUES {values}")

    def answers(self, rules, **options):
        """What the exported expression gives for each row of t."""
        if "output" not in options and hides_rates(pt.to_rules(rules)):  # Alone, it is refused.
            options["output"] = ["prediction", "rule"]
        expression = pt.export.to_sql(rules, self.dialect, **options)
        return [row[0] for row in self.run(f"SELECT {expression} FROM t ORDER BY n_")]

    def usual_types(self, schema):
        def usual(feature):
            kind = "DOUBLE PRECISION" if feature.kind == "numeric" else feature.kind.upper()
            kind = TYPES[type((*feature.categories, "")[0])] if feature.is_discrete else kind
            kind = kind if self.dialect == "postgres" else kind.removesuffix(" PRECISION")
            return OWN_TYPES.get(self.dialect, {}).get(kind, kind)

        return {feature.name: usual(feature) for feature in schema.features}

    def __call__(self, rules, rows, **options):
        self.load(self.usual_types(rules.schema), rows)
        return self.answers(rules, **options)


def python_module(rules):
    module = {}
    exec(pt.export.to_python(rules), module)
    return module


def by_python(rules, rows):
    return list(map(python_module(rules)["predict"], rows))


def by_pypmml(rules, rows, **options):
    need(shutil.which("java"), "Java")
    import pypmml

    model = pypmml.Model.fromString(pt.export.to_pmml(rules, **options))
    return [dict(model.predict(row)) for row in rows]


def by_jpmml(rules, rows, **options):
    need(shutil.which("java") and importlib.util.find_spec("jpmml_evaluator"), "JPMML")
    from jpmml_evaluator import make_evaluator

    def sent(value):
        return value.isoformat() if isinstance(value, dt.date | dt.time) else value

    model = make_evaluator(pt.export.to_pmml(rules, **options).encode(), backend="jpype")
    return [model.evaluate({name: sent(value) for name, value in row.items()}) for row in rows]
