"""Colours that can be told apart by the colour-blind, and in grey."""

# Okabe and Ito's, and then others.
COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#332288",
    "#882255", "#999933", "#44aa99", "#aa4499", "#661100", "#6699cc", "#117733", "#777777",
)  # fmt: skip
_LUMA = (0.299, 0.587, 0.114)  # What red, green and blue add to a grey, by ITU-R BT.601.
_PALEST, _DARKEST = 0.96, 0.64  # Black text is legible on every grey between these.


def colour_of(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def tint(colour: str, depth: float) -> str:
    """The colour mixed with white. Its grey depends only on the `depth`, from 0 to 1."""
    lacks = [255 - part for part in bytes.fromhex(colour[1:])]
    darkness = sum(share * lack for share, lack in zip(_LUMA, lacks, strict=True)) / 255
    grey = _PALEST + depth * (_DARKEST - _PALEST)
    strength = min((1 - grey) / darkness, 1)
    return "#" + bytes(round(255 - strength * lack) for lack in lacks).hex()
