"""Values that differ stay apart, though Python or NumPy calls them equal."""

import datetime as dt
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from support import table
from support.databases import by_python

import purtree as pt


def test_values_that_python_or_numpy_would_merge():
    codes = [Decimal(10**19 + n) for n in range(3)]
    tree = pt.id3(table(c=codes, y=[0, 2**63 + 5, -1], categorical=["c", "y"]))
    rows = [{"c": code} for code in codes]
    assert pt.predict(tree, rows).tolist() == by_python(tree, rows) == [0, 2**63 + 5, -1]
    first = dt.datetime(2024, 11, 3, 1, 30, tzinfo=ZoneInfo("America/New_York"))
    twice = table(t=[first, first.replace(fold=1)], y=[0, 1])
    assert [moment.hour for moment in twice.column("t")] == [5, 6]
    for mixed in ([1, True, 2], [True, 1, 2]):
        with pytest.raises(pt.PurtreeError, match="not all numbers"):
            table(x=mixed, y=[0, 1, 0])
        assert table(x=[1, 2, 3], y=mixed).classes == ("1", "2", "true")
