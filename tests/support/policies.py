"""Small trees and lists of rules over a few columns."""

from hypothesis import strategies as st

import purtree as pt
from support import quiet, table


def typed(text, **columns):
    """Rules, with | between lines, for numbers x and z, categories k, and any other columns."""
    usual = {"x": [1, 2, 3], "z": [1, 2, 3], "k": list("abc"), "y": list("pqr")}
    return pt.parse_rules(text.replace("|", "\n"), table(**usual | columns))


@st.composite
def models(draw):
    """Trees and lists over the columns x, k and z, which need not know the same categories."""
    known = draw(st.sampled_from(["abc", "bcd"]))
    pools = {"x": [1, 2, 3, None], "k": [*known, None], "z": [0, 1, 2], "y": ["p", "q"]}
    size = draw(st.integers(2, 14))
    cells = {
        n: p + draw(st.lists(st.sampled_from(p), min_size=size, max_size=size))
        for n, p in pools.items()
    }
    data = quiet({name: column[: size + 2] for name, column in cells.items()})
    form = draw(st.sampled_from(["tree", "short", "typed"]))
    if form != "typed":
        tree = draw(st.sampled_from([pt.cart, pt.id3]))(data)
        return tree if form == "tree" else pt.shorten(tree)
    tests = [
        "x > 1",
        "x < 3 †",
        "x >= 2",
        "x is missing",
        "k = b",
        "k != c †",
        "k is missing",
        "z = 1",
    ]
    premises = draw(st.lists(st.sets(st.sampled_from(tests), min_size=1, max_size=2), max_size=5))
    lines = [f"IF {' AND '.join(sorted(p))} THEN {draw(st.sampled_from('pq'))}" for p in premises]
    return pt.parse_rules("\n".join([*lines, "ELSE p"]), data)
