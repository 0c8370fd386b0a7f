import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("PURTREE_EXAMPLES", "40")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def _database(request):
    from support.databases import Database

    database = Database(request.param)
    yield database
    database.close()


_LIGHT = ["sqlite", "duckdb", "postgres"]
_SPARK = pytest.param("spark", marks=[pytest.mark.spark, pytest.mark.xdist_group("spark")])
light_database = pytest.fixture(params=_LIGHT, name="light_database")(_database)
_TRINO = ["trino"] if os.environ.get("PURTREE_TRINO") else []
_ALL = [*_LIGHT, "mysql", "clickhouse", _SPARK, *_TRINO]
database = pytest.fixture(params=_ALL, name="database")(_database)
