"""The tables of the textbooks, ready to learn from.

They are Li Hang's loan applications, Zhou Zhihua's watermelons, Quinlan's weather, and Tan,
Steinbach and Kumar's tax returns and mammals. Row numbers are no features, and categories are in
the books' order. The Chinese tables and the mammals declare yes first, as their books break ties.
`watermelon_numeric` is a lecture's copy, and not the book's table. `home_loans` is made up.
"""

import csv
from pathlib import Path
from typing import Any

from attrs import evolve

from purtree.base.choices import Lang
from purtree.base.languages import language_named
from purtree.core.data.dataset import Dataset
from purtree.core.expected.model import Model
from purtree.examples._home_loans import made_up_loans
from purtree.formats.decisions.load import load
from purtree.formats.tables.build import build_dataset, open_table
from purtree.formats.tables.ordering import in_table_order

__all__ = [
    "cheat_new",
    "cheat_test",
    "cheat_train",
    "factory",
    "home_loans",
    "loan",
    "mammals_few",
    "mammals_test",
    "mammals_train",
    "watermelon",
    "watermelon_missing",
    "watermelon_numeric",
    "watermelon_train",
    "watermelon_valid",
    "weather",
    "weather_numeric",
]

_FOLDER = Path(__file__).parent
_YES_FIRST = ("是", "否")


def _load(name: str, classes: tuple[str, ...] | None = None, **reading: object) -> Dataset:
    table = open_table(_FOLDER / f"{name}.csv", reading)
    data = build_dataset(table, target=table.names[-1], ignore=table.names[:1], classes=classes)
    return in_table_order(data, settled=[data.schema.target.name])


def factory(lang: Lang = "en") -> Model:
    """Whether to build a large plant, or a small one that can be expanded after three years.

    >>> from purtree import examples
    >>> [option.name for option in examples.factory().root.branches]
    ['build the large plant', 'build the small plant']
    """
    translated = _FOLDER / f"factory-{language_named(lang).tag}.yaml"
    return load(translated if translated.exists() else _FOLDER / "factory.yaml")


def home_loans() -> Dataset:
    """6,000 made-up loans with missing values, an amount and a date. The event is "bad".

    >>> from purtree import examples
    >>> data = examples.home_loans()
    >>> len(data), data.classes
    (6000, ('bad', 'good'))
    """
    data = build_dataset(open_table(made_up_loans(), {}), target="outcome")
    return evolve(data, schema=evolve(data.schema, event="bad"))


def loan() -> Dataset:
    """15 loan applications.

    >>> from purtree import examples
    >>> data = examples.loan()
    >>> len(data), data.classes
    (15, ('是', '否'))
    """
    return _load("loan", _YES_FIRST)


def watermelon() -> Dataset:
    """17 watermelons with six categorical features.

    >>> from purtree import examples
    >>> data = examples.watermelon()
    >>> len(data), data.classes
    (17, ('是', '否'))
    """
    return _load("watermelon", _YES_FIRST)


def watermelon_train() -> Dataset:
    """The 10 watermelons on which the book grows a tree to prune.

    >>> from purtree import examples
    >>> data = examples.watermelon_train()
    >>> len(data), data.classes
    (10, ('是', '否'))
    """
    return _load("watermelon-train", _YES_FIRST)


def watermelon_valid() -> Dataset:
    """The other 7 watermelons, held out for pruning.

    >>> from purtree import examples
    >>> data = examples.watermelon_valid()
    >>> len(data), data.classes
    (7, ('是', '否'))
    """
    return _load("watermelon-valid", _YES_FIRST)


def watermelon_numeric() -> Dataset:
    """17 watermelons with density and sugar content, in Traditional Chinese.

    This is a lecture's copy of Zhou's Watermelon 3.0. It differs from the book's table in 14
    cells, and grows another tree.

    >>> from purtree import examples
    >>> examples.watermelon_numeric().column("密度")[:3]
    [0.497, 0.574, 0.434]
    """
    return _load("watermelon-numeric", _YES_FIRST)


def watermelon_missing() -> Dataset:
    """The 17 watermelons with some values missing.

    >>> from purtree import examples
    >>> examples.watermelon_missing().column("色泽")[:3]
    [None, '乌黑', '乌黑']
    """
    return _load("watermelon-missing", _YES_FIRST, missing_values=["-"])


def mammals_train() -> Dataset:
    """10 animals, of which the bat and the whale are mislabelled on purpose.

    >>> from purtree import examples
    >>> data = examples.mammals_train()
    >>> len(data), data.classes
    (10, ('yes', 'no'))
    """
    return _load("mammals-train", ("yes", "no"))


def mammals_few() -> Dataset:
    """5 animals, rightly labelled but too few to learn from.

    >>> from purtree import examples
    >>> data = examples.mammals_few()
    >>> len(data), data.classes
    (5, ('yes', 'no'))
    """
    return _load("mammals-few", ("yes", "no"))


def mammals_test() -> Dataset:
    """10 more animals, for testing.

    >>> from purtree import examples
    >>> data = examples.mammals_test()
    >>> len(data), data.classes
    (10, ('yes', 'no'))
    """
    return _load("mammals-test", ("yes", "no"))


def weather() -> Dataset:
    """14 days, and whether to play.

    >>> from purtree import examples
    >>> data = examples.weather()
    >>> len(data), data.classes
    (14, ('no', 'yes'))
    """
    return _load("weather")


def weather_numeric() -> Dataset:
    """The 14 days with temperature and humidity as numbers.

    >>> from purtree import examples
    >>> examples.weather_numeric().column("Humidity")[:3]
    [85.0, 90.0, 86.0]
    """
    return _load("weather-numeric")


def cheat_train() -> Dataset:
    """10 tax returns, with income in thousands.

    >>> from purtree import examples
    >>> data = examples.cheat_train()
    >>> len(data), data.classes
    (10, ('no', 'yes'))
    """
    return _load("cheat-train")


def cheat_test() -> Dataset:
    """6 more tax returns, for testing.

    >>> from purtree import examples
    >>> data = examples.cheat_test()
    >>> len(data), data.classes
    (6, ('no', 'yes'))
    """
    return _load("cheat-test")


def cheat_new() -> list[dict[str, Any]]:
    """3 tax returns without a class, as rows to predict.

    >>> from purtree import examples
    >>> list(examples.cheat_new()[0])
    ['Tid', 'Refund', 'MaritalStatus', 'Income']
    """
    rows = csv.DictReader((_FOLDER / "cheat-new.csv").read_text(encoding="utf-8").splitlines())
    return [{**row, "Tid": int(row["Tid"]), "Income": int(row["Income"])} for row in rows]
