"""A made-up table of loans. No row is a real person's."""

import datetime as dt
import math
import random
from statistics import NormalDist
from typing import Any

_JOBS = {
    "office": -0.4,
    "professional": -0.3,
    "other": 0.0,
    "manager": 0.1,
    "sales": 0.6,
    "self-employed": 0.5,
}
_SIZE = 6000


def _loan(chance: random.Random) -> dict[str, Any]:
    """Only `random` is called, since its numbers stay the same in every version of Python."""

    def normal(mean: float, deviation: float) -> float:
        return NormalDist(mean, deviation).inv_cdf(chance.random())

    def count(mean: float) -> int:
        return int(math.log(1 - chance.random()) / math.log(mean / (1 + mean)))

    job = list(_JOBS)[int(len(_JOBS) * chance.random() ** 1.4)]
    debt = min(max(normal(34, 8), 1), 80)
    late, history, years = count(0.45), max(normal(15, 7), 0), count(8)
    hides_debt = chance.random() < 0.17
    risk = _JOBS[job] + 0.65 * min(late, 4) - 0.07 * (history - 15) - 3.3
    risk += 2.9 if hides_debt else 0.2 * max(debt - 40, 0)
    return {
        "applied": dt.date(2023, 1, 1) + dt.timedelta(int(730 * chance.random())),
        "amount": 100 * round(math.exp(normal(5.1, 0.55))),
        "job": None if chance.random() < 0.04 else job,
        "years_employed": None if chance.random() < 0.08 else min(years, 40),
        "late_payments": late,
        "credit_years": round(history),
        "debt_ratio": None if hides_debt else round(debt, 1),
        "outcome": "bad" if chance.random() < 1 / (1 + math.exp(-risk)) else "good",
    }


def made_up_loans() -> dict[str, list[Any]]:
    chance = random.Random(1)
    rows = sorted((_loan(chance) for _ in range(_SIZE)), key=lambda row: row["applied"])
    return {name: [row[name] for row in rows] for name in rows[0]}
