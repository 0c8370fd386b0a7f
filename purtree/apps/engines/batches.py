"""Whether a model can read the rows in an engine, by the test that a file's rows get."""

from purtree.apps.engines.queries import as_text_sql, encoded
from purtree.apps.engines.relations import Relation
from purtree.base.errors import EngineError
from purtree.core.data.notation import MISSING
from purtree.core.data.schema import Feature
from purtree.core.data.spellings import tidy
from purtree.core.rules.model import Model
from purtree.formats.tables.batches import FEWEST, refuse, unknown_fault

_MOST = 100_000  # Unknown categories that are fetched.


def _is_unknown(rows: Relation, feature: Feature) -> str:
    return f"{rows.column(feature.name).sql} IS NOT NULL AND {encoded(rows, feature)} IS NULL"


def _unknown_counts(rows: Relation, feature: Feature) -> dict[object, int]:
    """The rows of each category that the model does not know. A word for missing is none."""
    column = rows.column(feature.name).sql
    cells = rows.where(_is_unknown(rows, feature)).select(f"{as_text_sql(rows, column)} AS cell")
    found = cells.grouped(["cell"], "COUNT(*) AS n").first(_MOST).fetch()
    blanks = {"", *MISSING, *feature.notation.missing_values}
    blanks |= set() if rows.column(feature.name).family == "text" else {"nan", "NaN"}
    return {
        cell: int(count)
        for cell, count in sorted(zip(found["cell"], found["n"], strict=True))
        if tidy(cell) not in blanks and feature.spellings.find(cell) is None
    }


def _has_a_row(rows: Relation) -> bool:
    """A stream that has been read gives an error, or in older DuckDB no rows."""
    try:
        return len(rows.select("1 AS one").first(1).fetch()["one"]) > 0
    except EngineError:
        return False


def require_readable(model: Model, rows: Relation, way: str = "") -> None:
    """It takes one pass, and one more for each column that has unknown categories."""
    features = [feature for feature in model.tested.values() if feature.categories]
    if not features or getattr(rows.native, "isStreaming", False) is True:
        return
    sums = (
        f"COUNT(CASE WHEN {_is_unknown(rows, feature)} THEN 1 END) AS c{place}"
        for place, feature in enumerate(features)
    )
    size, *odd = (int(own[0]) for own in rows.grouped([], "COUNT(*) AS n", *sums).fetch().values())
    if size and not _has_a_row(rows):
        raise EngineError(f"The rows can be read only once, and were checked. {way}")
    faults = (
        unknown_fault(model, feature, _unknown_counts(rows, feature), size)
        for feature, count in zip(features, odd, strict=True)
        if count >= FEWEST
    )
    refuse(faults, way)
