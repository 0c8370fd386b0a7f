"""Small decision models."""

from hypothesis import settings

from purtree import decide
from purtree.decide import Branch, Chance, Decision, Outcome
from support import SAMPLES, shared

FACTORY_FILE = SAMPLES / "decision-v1.yaml"
WELL_FILE = SAMPLES / "decision-v2.yaml"
LARGE = "build the large plant"
SMALL = "build the small plant"

fewer = settings(max_examples=max(settings().max_examples // 3, 1))


def book(name):
    """A model whose answers are worked in the shared folder."""
    return decide.load(shared("decisions", f"{name}.yaml"))


def _node(given):
    return given if isinstance(given, Chance | Decision | Outcome) else Outcome(given)


def coin(heads, tails, name="coin", p=0.5):
    """A chance of two nodes or amounts, of which the first has the probability `p`."""
    first = Branch("heads", _node(heads), probability=p)
    second = Branch("tails", _node(tails), probability="rest")
    return Chance(name, [first, second])


def choice(name="choice", /, **options):
    """A decision among nodes or amounts."""
    return Decision(name, [Branch(option, _node(then)) for option, then in options.items()])


def chance(*probabilities, name="chance"):
    """A chance whose results are named 0, 1, … and pay nothing."""
    return Chance(name, [Branch(i, probability=p) for i, p in enumerate(probabilities)])


def load_text(text, folder):
    (folder / "model.yaml").write_text(text, encoding="utf-8")
    return decide.load(folder / "model.yaml")


def plant_values(solution):
    """The worth of the factory's two first options."""
    return [solution.at([name]).branch_value for name in (LARGE, SMALL)]
