import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from support import table
from support.strategies import counts

import purtree as pt
from purtree import examples, metrics
from purtree.testing import count_tables

IMPURITIES = [metrics.entropy, metrics.gini, metrics.classification_error]
SLACK = 1e-12


@pytest.mark.parametrize(
    ("given_counts", "figures"),
    [
        ((0, 6), (0, 0, 0)),
        ((1, 5), (0.650, 0.278, 1 / 6)),
        ((2, 4), (0.918, 0.444, 1 / 3)),
        ((3, 3), (1, 0.5, 0.5)),
    ],
)
def test_textbook_impurities(given_counts, figures):
    assert [measure(given_counts) for measure in IMPURITIES] == approx(figures, abs=5e-4)


@pytest.mark.parametrize(
    ("split", "figures"),
    [
        ([(6, 4), (4, 6)], (0.0290, 0.0290, 0.48)),
        ([(1, 3), (8, 0), (1, 7)], (0.6203, 0.4076, 0.1625)),
        ([(1, 0)] * 10 + [(0, 1)] * 10, (1, 0.2314, 0)),
    ],
)
def test_textbook_splits(split, figures):
    measures = (metrics.information_gain, metrics.gain_ratio, metrics.weighted_gini)
    assert [measure(split) for measure in measures] == approx(figures, abs=5e-5)


def test_loan_table():
    data = examples.loan()
    measures = (
        metrics.conditional_entropy,
        metrics.information_gain,
        metrics.split_information,
        metrics.gain_ratio,
    )
    expected = {
        "年龄": (0.8879, 0.0830, 1.5850, 0.0524),
        "有工作": (0.6473, 0.3237, 0.9183, 0.3524),
        "有自己的房子": (0.5510, 0.4200, 0.9710, 0.4325),
        "信贷情况": (0.6080, 0.3630, 1.5656, 0.2319),
    }
    assert metrics.entropy(data) == approx(0.9710, abs=5e-5)
    for name, figures in expected.items():
        assert [measure(data, name) for measure in measures] == approx(figures, abs=5e-5)
    homeless = data.take([value == "否" for value in data.column("有自己的房子")])
    gains = [metrics.information_gain(homeless, name) for name in ("年龄", "有工作", "信贷情况")]
    assert gains == approx([0.2516, 0.9183, 0.4739], abs=5e-5)


def test_watermelon_and_weather_gains():
    melons, weather = examples.watermelon(), examples.weather()
    assert (metrics.entropy(melons), metrics.entropy(weather)) == approx((0.9975, 0.9403), abs=5e-5)
    assert [metrics.information_gain(melons, name) for name in melons.features] == approx(
        [0.1081, 0.1427, 0.1408, 0.3806, 0.2892, 0.0060], abs=5e-5
    )
    assert [metrics.information_gain(weather, name) for name in weather.features] == approx(
        [0.2467, 0.0292, 0.0481, 0.1518], abs=5e-5
    )
    assert [metrics.gain_ratio(weather, name) for name in weather.features] == approx(
        [0.1564, 0.0188, 0.0488, 0.1518], abs=5e-5
    )
    train = examples.watermelon_train()
    assert [metrics.information_gain(train, n) for n in ("色泽", "脐部")] == approx(
        [0.2755] * 2, abs=5e-5
    )


def test_textbook_cuts():
    cuts = metrics.candidate_cuts(examples.weather_numeric(), "Humidity")
    assert (len(cuts), sum(cut.boundary for cut in cuts)) == (9, 7)
    for data, name, threshold, measure, figure, best in [
        (examples.weather_numeric(), "Humidity", 82.5, metrics.weighted_gini, 0.3673, min),
        (examples.cheat_train(), "Income", 97.5, metrics.weighted_gini, 0.3, min),
        (examples.watermelon_numeric(), "含糖率", 0.2065, metrics.information_gain, 0.7311, max),
        (examples.watermelon_numeric(), "密度", 0.622, metrics.information_gain, 0.3493, max),
    ]:
        scores = {
            cut.threshold: measure(cut.branches) for cut in metrics.candidate_cuts(data, name)
        }
        assert best(scores, key=scores.get) == threshold
        assert measure(data, name, threshold=threshold) == approx(figure, abs=5e-5)


def test_self_information_and_variance():
    assert [metrics.self_information(p) for p in (1, 0.5, 0.125, 0)] == [0, 1, 3, math.inf]
    assert metrics.variance([2, 4, 4, 4, 5, 5, 7, 9]) == 4
    assert metrics.variance([2, 4, 5, 7, 9], weights=[1, 3, 2, 1, 1]) == 4
    data = table(x=[1, 3, None], y=[1e9, 1e9 + 1, 1e9 + 2], task="regression")
    assert (metrics.variance(data), metrics.variance(data, "x")) == approx((2 / 3, 1))


@pytest.mark.parametrize("bad", [[], [1, -1], [1, math.nan], "ab", [[1, 2]], 3])
def test_bad_counts_are_refused(bad):
    with pytest.raises(pt.PurtreeError):
        metrics.entropy(bad)


@pytest.mark.parametrize("measure", IMPURITIES)
@given(counts, st.floats(0.01, 1000), st.randoms())
def test_bounds_and_invariance(measure, values, scale, random):
    assert 0 <= measure(values) <= measure([1] * len(values)) + SLACK
    shuffled = random.sample(values, len(values))
    assert measure([scale * value for value in shuffled]) == approx(measure(values), abs=SLACK)


@pytest.mark.parametrize("k", [2, 3, 8])
def test_the_uniform_maximum(k):
    assert [measure([5] * k) for measure in IMPURITIES] == approx(
        [math.log2(k), 1 - 1 / k, 1 - 1 / k]
    )


@pytest.mark.parametrize("measure", IMPURITIES)
@given(count_tables())
def test_concavity(measure, split):
    mixed = sum(sum(row) * measure(row) for row in split) / np.sum(split)
    assert mixed <= measure(np.sum(split, axis=0)) + SLACK


@given(count_tables())
def test_chain_rule_and_bounds_of_gain(split):
    joint, information = metrics.entropy(np.ravel(split)), metrics.split_information(split)
    assert joint == approx(information + metrics.conditional_entropy(split), abs=SLACK)
    before, gain = metrics.entropy(np.sum(split, axis=0)), metrics.information_gain(split)
    assert gain == approx(before + information - joint, abs=SLACK)
    assert 0 <= gain <= min(before, information) + SLACK
    assert 0 <= metrics.gain_ratio(split) <= 1


@given(count_tables())
def test_a_finer_partition_never_gains_less(split):
    coarser = [np.add(split[0], split[1]), *split[2:]]
    assert metrics.information_gain(coarser) <= metrics.information_gain(split) + SLACK
