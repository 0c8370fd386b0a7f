"""How databases differ, as a row of data for each.

In a template, {x} is the column. One that compares has the {sign}, and the bound as {text} and as
{micros} since 1970.
"""

from typing import Literal

from attrs import evolve, frozen

from purtree.base import checks


@frozen(kw_only=True)
class Dialect:
    """The defaults are those of standard SQL."""

    spelling: str  # SQLGlot's name for it.
    quoting: str = ""  # Another of SQLGlot's, to quote names as that one does.
    folds_names: bool = True  # Even quoted names ignore letter case.
    name_bytes: int | None = None  # Longer names are cut to this.
    variable: str = ""  # What starts a variable, even inside quotes.
    own_types: tuple[tuple[str, str], ...] = ()  # Types, and the usual ones that they stand for.

    # Text.
    text: str  # A column of any type and collation as text, in which case and accents count
    compared: str = "{}"  # once it is in this form.
    trim: str = "TRIM({})"
    text_of_codes: str = ""  # As `text`, where that would print the code 10 as 1.0E1.
    cut: str = "RTRIM({}, {})"  # Text without the copies of a character at its end.
    lowers_unicode: bool = True  # LOWER changes more than the letters of ASCII.
    printed_text: str = ""  # As `text`, where a truth value or an address is printed otherwise.
    prints_null: bool = False  # Its client writes NULL into a file as that word.
    prints_escapes: bool = False  # Its client writes a tab as \t, and a bit as \0 or 0x00.
    ignores_padding: bool = False  # No comparison sees trailing spaces.
    empty_is_null: bool = False
    literal: str = "{}"
    escapes: tuple[tuple[str, str], ...] = ()  # What is not safe in quotes, and what is.
    # How to write text in ASCII, where a connection's settings decide what other bytes mean.
    coded_text: Literal["hexadecimal", "unicode"] | None = None
    is_utf8: bool = False  # The connection is known to be, so text beyond ASCII need not be coded.

    # Numbers and truth values.
    needs_exponent: bool = False  # 0.1 is a decimal, and only 0.1e0 a double.
    double: str = "{}"
    misreads_decimals: bool = False  # Some need 18 digits to be read as the nearest double.
    narrow: str = "real|float4"  # The types of four bytes,
    narrow_digits: int | None = None  # and the digits that drivers get, if not all that matter.
    as_printed: str = (
        ""  # A column that compares with six digits as they are printed, in any width.
    )
    is_nan: str = ""
    not_nan: str = ""
    nan_is_greatest: bool = False
    doubtful_nan: bool = False  # Its documentation does not say that it is.
    truths: tuple[str, str] = ("FALSE", "TRUE")
    truth_as_number: str = "CAST({x} AS INTEGER)"
    number: str = ""  # A column as a number, where text would silently compare in another way.
    flag: str = ""  # A column of 0 and 1 as a number, be it of bits, truth values or text.
    dollars: str = ""  # A column of money, of text such as $1,234.50 or of numbers, as a number.
    duration: str = ""  # A column of durations in units of {seconds}, or of numbers, as a number.
    reads: str = "(?!)"  # The shapes of text, besides plain ones, that its templates read.
    any_type: bool = False  # A column can hold text beside numbers, whatever its type.

    # Times. `day` is for a bound without a time of day.
    day: str = "{x} {sign} CAST('{text}' AS DATE)"
    naive: str = "{x} {sign} CAST('{text}' AS TIMESTAMP)"
    zoned: str
    clock: str = "{x} {sign} CAST('{text}' AS TIME)"
    time: str = "{x}"  # A column of times, NULL where it holds none.
    times_as_text: tuple[str, ...] = ()  # The templates that compare ISO text.
    years: range = range(1, 10_000)

    # Rows in a query. Without `values`, each is a SELECT of a union.
    values: str = "(VALUES {rows}) AS v ({names})"
    value_column: str = "column{}"
    no_table: str = ""
    barrier: str = ""  # Ends a subquery, so that the query round it is not copied into each row.
    casts: tuple[tuple[str, str], ...] = ()  # By type, where SQLGlot's gives another.

    # Limits.
    longest_list: int | None = None
    deepest: int = 10  # Levels of nested rules. SQLite fails at about 24, with those of a test.
    longest_case: int | None = None
    longest_statement: int | None = None  # In bytes, under the usual settings.
    most_tests: int | None = None  # The comparisons in one expression.


_ZONED_TIMESTAMP = (("timestamp", "timestamptz"),)
_NAN = "CAST('NaN' AS {})"
_ZONES = r"9999-99-99[T ][9:.]+(Z|[+-]99(:99)?)"
_DURATIONS = r"[-+9:]+:99:99[.9]*|[-+9]+ days?( [-+9:.]+)?"
_DURATION = (
    "CASE WHEN CAST({x} AS TEXT) ~ '.*(:|day|mon|year).*' THEN "
    "EXTRACT(EPOCH FROM CAST(CAST({x} AS TEXT) AS INTERVAL)) / {seconds} "
    "ELSE CAST(CAST({x} AS TEXT) AS DOUBLE PRECISION) END"
)
_PLAIN_TEXT = "{x} {sign} '{text}'"
_ISO_TEXT = "REPLACE({x}, 'T', ' ') {sign} '{text}'"
_EPOCH = "EPOCH_US({x}) {sign} EPOCH_US(CAST('{text}' AS TIMESTAMP))"
_SINCE_1970 = "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {0})"
_STRING_CLOCK = "CAST({x} AS STRING) {sign} '{text}'"

SQLITE = Dialect(
    spelling="sqlite",
    quoting="mysql",  # An unknown name in double quotes is read as text; in backticks it fails.
    text="CAST({x} AS TEXT) COLLATE BINARY",
    lowers_unicode=False,
    reads=_ZONES,
    number="CASE WHEN {x} = CAST({x} AS NUMERIC) THEN CAST({x} AS REAL) END",
    misreads_decimals=True,
    narrow="",
    truths=("0", "1"),
    any_type=True,
    day=_ISO_TEXT,
    naive=_ISO_TEXT,
    zoned=(  # Seconds are kept from STRFTIME, which would round them.
        "CASE WHEN {x} GLOB '*[+-]??:??' THEN STRFTIME('%Y-%m-%d %H:%M', "
        "SUBSTR({x}, 1, 16) || SUBSTR({x}, -6)) || SUBSTR({x}, 17, LENGTH({x}) - 22) "
        "WHEN {x} GLOB '*:*[+-]??' THEN STRFTIME('%Y-%m-%d %H:%M', SUBSTR({x}, 1, 16) || "
        "SUBSTR({x}, -3) || ':00') || SUBSTR({x}, 17, LENGTH({x}) - 19) "
        "ELSE RTRIM(REPLACE({x}, 'T', ' '), 'Z') END {sign} '{text}'"
    ),
    time="CASE WHEN {x} GLOB '[0-9]*' THEN {x} END",
    clock="CAST({x} AS TEXT) {sign} '{text}'",
    times_as_text=("day", "naive", "zoned", "clock"),
    values="(VALUES {rows}) AS v",
    barrier="\nLIMIT {} OFFSET 0",
    casts=(("date", "{}"), ("timestamp", "{}"), ("time", "{}")),
)
DUCKDB = Dialect(
    spelling="duckdb",
    text='CAST({x} AS TEXT) COLLATE "binary"',
    prints_null=True,
    needs_exponent=True,
    flag="IF(TYPEOF({x}) = 'BIT', CAST(CAST({x} AS TEXT) AS DOUBLE), CAST({x} AS DOUBLE))",
    narrow="real|float4?",
    as_printed="{x}",  # A decimal takes the width of what it is compared with.
    duration=_DURATION,
    reads=f"{_ZONES}|{_DURATIONS}",
    is_nan="{x} = " + _NAN.format("DOUBLE"),
    not_nan="{x} <> " + _NAN.format("DOUBLE"),
    nan_is_greatest=True,
    naive=_EPOCH,
    zoned=_EPOCH,
)
POSTGRES = Dialect(
    spelling="postgres",
    folds_names=False,
    name_bytes=63,
    text='CAST({x} AS TEXT) COLLATE "C"',
    printed_text='LEFT(CONCAT({x}), LENGTH(CAST({x} AS TEXT))) COLLATE "C"',
    coded_text="unicode",
    flag=(
        "CASE CAST({x} AS TEXT) WHEN 'true' THEN 1 WHEN 'false' THEN 0 "
        "ELSE CAST(CAST({x} AS TEXT) AS DOUBLE PRECISION) END"
    ),
    lowers_unicode=False,
    duration=_DURATION,
    dollars="CAST(TRANSLATE(CAST({x} AS TEXT), '$,', '') AS DOUBLE PRECISION)",
    reads=rf"{_ZONES}|{_DURATIONS}|\$9+(,999)?",
    is_nan="{x} = " + _NAN.format("DOUBLE PRECISION"),
    not_nan="{x} <> " + _NAN.format("DOUBLE PRECISION"),
    nan_is_greatest=True,
    naive="CAST({x} AS TIMESTAMP) {sign} '{text}'",
    zoned="CAST({x} AS TIMESTAMPTZ) {sign} '{text}+00:00'",
)
MYSQL = Dialect(
    spelling="mysql",
    text="CONVERT({x} USING utf8mb4)",
    compared="CAST({} AS BINARY)",
    trim="TRIM(TRAILING X'0d' FROM TRIM({}))",  # LOAD DATA leaves it at the end of a line.
    cut="TRIM(TRAILING {1} FROM {0})",
    reads=r"-?9+:99:99[.9]*",
    prints_null=True,
    prints_escapes=True,
    coded_text="hexadecimal",
    truth_as_number="{x}",
    duration=(
        "IF(CONCAT({x}) LIKE '%:%', TIMESTAMPDIFF(MICROSECOND, '2000-01-01', "
        "ADDTIME('2000-01-01 00:00:00', CONCAT({x}))) / 1e6, {x} + 0)"
    ),
    time="IF(CONCAT({x}) REGEXP '[0-9]', {x}, NULL)",
    number=(
        "CASE WHEN CHARSET({x}) = 'binary' THEN {x} + 0 "
        "WHEN CONVERT({x} USING utf8mb4) REGEXP '[0-9]' THEN CONCAT({x}) + 0 END"
    ),
    needs_exponent=True,
    narrow="float4?",
    narrow_digits=6,
    as_printed=(
        "CASE WHEN CHARSET({x}) = 'binary' OR CONVERT({x} USING utf8mb4) REGEXP '[0-9]' "
        "THEN CONCAT({x}) + 0 END"
    ),
    day=_PLAIN_TEXT,
    naive="{x} {sign} CAST('{text}' AS DATETIME(6))",
    zoned=(  # UNIX_TIMESTAMP gives 0 or NULL outside its years.
        "COALESCE(NULLIF(UNIX_TIMESTAMP({x}), 0) * 1000000, "
        "TIMESTAMPDIFF(MICROSECOND, FROM_UNIXTIME(0), {x})) {sign} {micros}"
    ),
    clock="{x} {sign} CAST('{text}' AS TIME(6))",
    values="",
    barrier="\nLIMIT {}",
    casts=(
        ("boolean", "{}"),
        ("text", "CONVERT({} USING utf8mb4)"),
        ("timestamp", "CAST({} AS DATETIME(6))"),
        (
            "zoned",
            f"COALESCE(FROM_UNIXTIME({_SINCE_1970} * 0.000001), "
            f"TIMESTAMPADD(MICROSECOND, {_SINCE_1970}, FROM_UNIXTIME(0)))",
        ),
        ("time", "CAST({} AS TIME(6))"),
    ),
    own_types=(("timestamp", "local timestamp"),),
)
TSQL = Dialect(
    spelling="tsql",
    own_types=(("timestamp", "a row version"),),
    escapes=(("\\\n", "\\' + N'\n"), ("\\\r", "\\' + N'\r")),  # They would join two lines.
    text="CAST({x} AS NVARCHAR(MAX)) COLLATE Latin1_General_BIN2",
    trim="LTRIM(RTRIM({}))",
    deepest=6,  # It allows 10, and a test may have 3.
    ignores_padding=True,
    prints_null=True,
    literal="N{}",
    needs_exponent=True,
    narrow="real",
    truths=("0", "1"),
    casts=(("text", "CAST({} AS NVARCHAR(MAX))"),),
    # A DATETIME that is printed as .003 would be compared as .0033333.
    naive="CAST(CONVERT(VARCHAR(40), {x}, 121) AS DATETIME2) {sign} CAST('{text}' AS DATETIME2)",
    zoned=(
        "CAST(CONVERT(VARCHAR(40), {x}, 121) AS DATETIMEOFFSET) {sign} "
        "CAST('{text} +00:00' AS DATETIMEOFFSET)"
    ),
)
BIGQUERY = Dialect(
    spelling="bigquery",
    text="COLLATE(CAST({x} AS STRING), '')",
    narrow="",
    is_nan="IS_NAN({x})",
    not_nan="NOT IS_NAN({x})",
    day=_PLAIN_TEXT,
    naive="CAST({x} AS DATETIME) {sign} '{text}'",
    zoned="CAST({x} AS TIMESTAMP) {sign} '{text}+00:00'",
    own_types=_ZONED_TIMESTAMP,
    values="",
    casts=(("timestamp", "CAST({} AS DATETIME)"), ("zoned", "CAST({} AS TIMESTAMP)")),
    longest_statement=1 << 20,
)
SPARK = evolve(
    DUCKDB,
    spelling="spark",
    variable="${",
    prints_null=False,
    flag="",
    escapes=(("${", r"$\u007B"),),
    text="DECODE(ENCODE({x}, 'UTF-8'), 'UTF-8')",  # It drops a collation, and Spark 3 has it too.
    cut="TRIM(TRAILING {1} FROM {0})",
    as_printed="",
    duration="",
    reads=_ZONES,
    naive="{x} {sign} TIMESTAMP_NTZ '{text}'",
    zoned="{x} {sign} TIMESTAMP '{text}+00:00'",
    clock=_STRING_CLOCK,
    times_as_text=("clock",),
    own_types=_ZONED_TIMESTAMP,
    casts=(
        ("timestamp", "CAST({} AS TIMESTAMP_NTZ)"),
        ("zoned", "CAST(CONCAT({}, '+00:00') AS TIMESTAMP)"),
        ("time", "{}"),
    ),
)
DATABRICKS = evolve(
    SPARK,
    spelling="databricks",
    text="CAST({x} AS STRING) COLLATE UTF8_BINARY",
    longest_statement=16 << 20,
)
HIVE = evolve(
    SPARK,
    spelling="hive",
    text="CAST({x} AS STRING)",
    reads="(?!)",
    is_nan="CAST({x} AS STRING) = 'NaN'",
    not_nan="CAST({x} AS STRING) <> 'NaN'",
    doubtful_nan=True,
    naive="{x} {sign} CAST('{text}' AS TIMESTAMP)",
    zoned="{x} {sign} CAST('{text} UTC' AS TIMESTAMP WITH LOCAL TIME ZONE)",
    own_types=(),
    values="",
    casts=(("zoned", "CAST(CONCAT({}, ' UTC') AS TIMESTAMP WITH LOCAL TIME ZONE)"), ("time", "{}")),
)
CLICKHOUSE = Dialect(
    spelling="clickhouse",
    folds_names=False,
    text="toString({x})",
    cut="TRIM(TRAILING {1} FROM {0})",
    lowers_unicode=False,
    narrow="real|float(32)?|single",
    is_nan="isNaN(toFloat64({x}))",
    not_nan="NOT isNaN(toFloat64({x}))",
    day="toDateTime64(toString({x}), 6, 'UTC') {sign} toDateTime64('{text}', 6, 'UTC')",
    naive="toDateTime64(toString({x}), 6, 'UTC') {sign} toDateTime64('{text}', 6, 'UTC')",
    zoned="{x} {sign} toDateTime64('{text}', 6, 'UTC')",
    clock="toString({x}) {sign} '{text}'",
    times_as_text=("clock",),
    years=range(1900, 2300),
    values="VALUES({rows}) AS v",
    value_column="c{}",
    casts=(("date", "toDate32({})"), ("timestamp", "toDateTime64({}, 6, 'UTC')"), ("time", "{}")),
    longest_statement=1 << 18,
)
SNOWFLAKE = Dialect(
    spelling="snowflake",
    folds_names=False,
    text="COLLATE(CAST({x} AS VARCHAR), 'utf8')",
    double="CAST('{}' AS DOUBLE)",
    narrow="",
    is_nan="CAST({x} AS DOUBLE) = " + _NAN.format("DOUBLE"),
    not_nan="CAST({x} AS DOUBLE) <> " + _NAN.format("DOUBLE"),
    nan_is_greatest=True,
    naive="{x} {sign} CAST('{text}' AS TIMESTAMP_NTZ)",
    zoned="DATE_PART(EPOCH_MICROSECOND, {x}) {sign} {micros}",
    longest_list=16_384,
)
ORACLE = Dialect(
    spelling="oracle",
    own_types=(("date", "timestamp"), ("float", "decimal"), ("long", "text")),
    folds_names=False,
    text="TO_NCHAR({x}) COLLATE BINARY",
    empty_is_null=True,
    literal="N{}",  # All of them: a CASE cannot mix character sets.
    double="{}d",
    values="",
    no_table=" FROM dual",
    casts=(
        ("double", "CAST({} AS BINARY_DOUBLE)"),
        ("date", "TO_DATE({}, 'YYYY-MM-DD')"),
        ("timestamp", "TO_TIMESTAMP({}, 'YYYY-MM-DD HH24:MI:SS.FF6')"),
        ("zoned", "FROM_TZ(TO_TIMESTAMP({}, 'YYYY-MM-DD HH24:MI:SS.FF6'), '+00:00')"),
        *((kind, "{}") for kind in ("text", "boolean", "time")),
    ),
    narrow="binary_float",
    is_nan="{x} IS NAN",
    not_nan="{x} IS NOT NAN",
    nan_is_greatest=True,
    truths=("0", "1"),
    day="{x} {sign} DATE '{text}'",
    naive="{x} {sign} TIMESTAMP '{text}'",
    zoned="{x} {sign} TIMESTAMP '{text} +00:00'",
    clock="{x} {sign} '{text}'",
    times_as_text=("clock",),
    longest_list=1000,
    deepest=0,
    longest_case=32_000,
)
TRINO = Dialect(
    spelling="trino",
    text="CAST({x} AS VARCHAR)",
    text_of_codes=(
        "COALESCE(IF(TYPEOF({x}) IN ('double', 'real'), CAST(TRY_CAST(TRY_CAST(CAST({x} AS VARCHAR)"
        " AS DOUBLE) AS DECIMAL(38, 9)) AS VARCHAR)), CAST({x} AS VARCHAR))"
    ),
    cut="TRIM(TRAILING {1} FROM {0})",
    flag="CAST({x} AS DOUBLE)",
    needs_exponent=True,
    narrow="real",
    is_nan="IS_NAN({x})",
    not_nan="NOT IS_NAN({x})",
    naive="{x} {sign} TIMESTAMP '{text}'",
    zoned="{x} {sign} TIMESTAMP '{text} UTC'",
    clock="{x} {sign} TIME '{text}'",
    casts=(
        ("timestamp", "CAST({} AS TIMESTAMP(6))"),
        ("zoned", "with_timezone(CAST({} AS TIMESTAMP(6)), 'UTC')"),
        ("time", "CAST({} AS TIME(6))"),
    ),
    longest_statement=1_000_000,
    deepest=0,
    most_tests=300,  # Version 434 compiled 331 tests of text, and not 486.
)
REDSHIFT = evolve(
    POSTGRES,
    spelling="redshift",
    folds_names=True,
    name_bytes=127,
    text="COLLATE(CAST({x} AS VARCHAR(MAX)), 'case_sensitive')",
    printed_text="",
    coded_text=None,
    flag="",
    dollars="",
    duration="",
    reads="(?!)",
    lowers_unicode=True,
    ignores_padding=True,
    double="CAST('{}' AS DOUBLE PRECISION)",
    is_nan="CAST({x} AS VARCHAR) = 'NaN'",
    not_nan="CAST({x} AS VARCHAR) <> 'NaN'",
    doubtful_nan=True,
    naive="{x} {sign} CAST('{text}' AS TIMESTAMP)",
    zoned="{x} {sign} CAST('{text}+00' AS TIMESTAMPTZ)",
    values="",
    longest_statement=16_000_000,
)

DIALECTS = {
    dialect.spelling: dialect
    for dialect in (
        *(SQLITE, DUCKDB, POSTGRES, MYSQL, CLICKHOUSE, SPARK, TSQL, BIGQUERY),
        *(SNOWFLAKE, ORACLE, HIVE, TRINO, REDSHIFT, DATABRICKS),
    )
}
_ALIASES = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql", "mariadb": "mysql"}


def dialect_named(name: str) -> Dialect:
    key = str(name).lower()
    return DIALECTS[checks.one_of("dialect", _ALIASES.get(key, key), DIALECTS)]
