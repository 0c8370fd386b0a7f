"""Engines"""

import os
import tempfile
from pathlib import Path

import duckdb
from measuring import apart, peak_bytes, seconds, show

import purtree as pt

NAMES = [f"x{i}" for i in range(20)]


def write(folder, millions):
    values = ", ".join(f"random() AS {name}" for name in NAMES)
    label = "CAST(x0 + x1 * x2 + 0.3 * random() > 0.9 AS INT) AS y"
    for part in range(millions):
        rows = duckdb.sql(f"SELECT *, {label} FROM (SELECT {values} FROM range(1000000))")
        rows.write_parquet(f"{folder}/{part:02}.parquet")
    return sorted(map(str, Path(folder).glob("*.parquet")))


def in_duckdb(files):
    duckdb.sql("SET enable_progress_bar = false")
    time = seconds(lambda: pt.cart(pt.dataset(duckdb.read_parquet(files), "y"), max_depth=6), 1)
    return time, peak_bytes() // 10**6


def in_spark(files):
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import VectorAssembler
    from pyspark.sql import SparkSession

    settings = {"spark.driver.memory": "8g", "spark.driver.host": "127.0.0.1"}
    settings |= {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    settings["spark.sql.shuffle.partitions"] = "8"
    settings["spark.sql.codegen.aggregate.fastHashMap.capacityBit"] = "19"
    spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    frame = spark.read.parquet(*files)
    vectors = VectorAssembler(inputCols=NAMES, outputCol="features").transform(frame)
    theirs = DecisionTreeClassifier(labelCol="y", maxDepth=6, maxBins=256)
    ours = seconds(lambda: pt.cart(pt.dataset(frame, "y"), max_depth=6), 2)
    return ours, seconds(lambda: theirs.fit(vectors), 2)


def run():
    with tempfile.TemporaryDirectory() as folder:
        files = write(folder, 20)
        rows = ((f"{n},000,000", *apart(in_duckdb, files[:n])) for n in (5, 20))
        show(["Rows in DuckDB", "Depth 6, s", "Peak of the process, MB"], rows)
        rows = ((f"{n},000,000", *apart(in_spark, files[:n])) for n in (4, 12))
        show(["Rows in Spark", "purtree, s", "MLlib, s"], rows)
