"""Settings and fine print that decide which split is taken."""

import pytest
from support import table

import purtree as pt


def test_c45_leaves_columns_with_many_values_out_of_the_average():
    # `many` gains 1 bit at a ratio of 0.30, and `few` 0.40 bits at 0.43: less than their average.
    data = table(
        many=[f"v{n // 2}" for n in range(20)], few=list("p" * 7 + "q" * 13), y=[0] * 10 + [1] * 10
    )
    assert pt.c45(data).root.feature == "few"


def test_a_split_penalty_and_a_least_size_to_split():
    data = table(x=list(range(8)), c=list("aaaaabbb"), y=[0, 0, 0, 0, 1, 1, 1, 1])
    # x gains 1 bit and pays log₂(7)/8 = 0.35 for each unit of penalty; c gains 0.55 and pays none.
    assert [pt.id3(data, split_penalty=p).root.feature for p in (1, 2)] == ["x", "c"]
    assert [pt.cart(data, min_samples_split=n).n_leaves for n in (8, 9)] == [2, 1]


@pytest.mark.parametrize("learn", [pt.id3, pt.cart])
def test_each_proposal_has_the_path_of_its_node(learn):
    proposals = []
    tree = learn(pt.examples.home_loans().take(range(300)), stop=proposals.append)
    assert tree.depth > 3
    proposed = {tuple(own.path): own.test for own in proposals}
    splits = (site for site in pt.walk(tree.site()) if site.children)
    assert proposed == {tuple(site.path): site.node.test for site in splits}
