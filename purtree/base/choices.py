"""The words that options take, as types, so that a type checker catches a misspelt one."""

from typing import Literal, TypeAlias

# Reading.
Task: TypeAlias = Literal["classification", "regression"]
Delimiter: TypeAlias = Literal[",", ";", "\t", "|", " "]
DecimalMark: TypeAlias = Literal[".", ","]
ThousandsMark: TypeAlias = Literal[",", ".", " ", "'"]
DateOrder: TypeAlias = Literal["dmy", "mdy", "ymd"]
LetterCase: TypeAlias = Literal["merge", "keep"]
FileFormat: TypeAlias = Literal[
    "csv", "xlsx", "xls", "ods", "parquet", "jsonl", "arff", "dta", "sav", "sas7bdat", "xpt"
]

# Growing, pruning and predicting.
AlgorithmName: TypeAlias = Literal["id3", "c45", "cart"]
CriterionName: TypeAlias = Literal[
    "gain", "gain_ratio", "gini", "error", "variance",
    "entropy", "log_loss", "classification_error", "squared_error", "friedman_mse",
]  # fmt: skip
ImpurityName: TypeAlias = Literal["entropy", "gini", "error", "variance", "custom"]
Splits: TypeAlias = Literal["multiway", "binary"]
Priors: TypeAlias = Literal["uniform", "training"]
MissingRoute: TypeAlias = Literal["route", "blend"]

# Writing. The words of `Lang` and `DialectName` are also taken in any other mix of capitals.
Lang: TypeAlias = Literal[
    "en", "zh", "zh-CN", "zh-Hans", "zh-TW", "zh-Hant", "zh-HK",
    "zh_CN", "zh_Hans", "zh_TW", "zh_Hant", "zh_HK",
    "zh-cn", "zh-hans", "zh-tw", "zh-hant", "zh-hk",
    "zh_cn", "zh_hans", "zh_tw", "zh_hant", "zh_hk",
]  # fmt: skip
DialectName: TypeAlias = Literal[
    "sqlite", "duckdb", "postgres", "mysql", "clickhouse", "spark", "tsql", "bigquery",
    "snowflake", "oracle", "hive", "trino", "redshift", "databricks",
    "postgresql", "sqlserver", "mssql", "mariadb",
    "SQLite", "DuckDB", "Postgres", "MySQL", "ClickHouse", "Spark", "TSQL", "BigQuery",
    "Snowflake", "Oracle", "Hive", "Trino", "Redshift", "Databricks",
    "PostgreSQL", "SQLServer", "MSSQL", "MariaDB",
]  # fmt: skip
SqlOutput: TypeAlias = Literal["prediction", "probability", "rule", "name"]
FileRole: TypeAlias = Literal["model", "data", "valid", "test", "earlier"]
TextStyle: TypeAlias = Literal["exact", "plain"]
TextFormat: TypeAlias = Literal["text", "markdown", "latex"]
Detail: TypeAlias = Literal["brief", "full"]
Orientation: TypeAlias = Literal["right", "down"]
RuleOrder: TypeAlias = Literal["support", "confidence", "length", "conclusion"]
ChartKind: TypeAlias = Literal[
    "gains", "roc", "calibration", "means", "rates", "profit", "curve", "regions", "impurities",
    "profiles", "sensitivity", "frontier", "simulation", "tornado",
]  # fmt: skip
