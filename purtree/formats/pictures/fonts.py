"""Finding fonts that have a picture's letters, since the others draw empty boxes."""

from contextlib import suppress
from pathlib import Path

from purtree.base import checks
from purtree.base.errors import OptionError

_USUAL = "DejaVuSans.ttf"  # It comes with Matplotlib.


def fonts_for(text: str) -> list[str]:
    """The files of the fonts that a text needs besides the usual one, or a refusal."""
    matplotlib = checks.optional("matplotlib", "plot", "A picture")
    from matplotlib import font_manager, ft2font

    def lacking(letters: set[str], path: str) -> set[str]:
        with suppress(OSError, RuntimeError):  # A damaged font has none.
            font = ft2font.FT2Font(path)
            return {letter for letter in letters if not font.get_char_index(ord(letter))}
        return letters

    visible = {letter for letter in text if letter.isprintable()}
    wanted = lacking(visible, str(Path(matplotlib.get_data_path(), "fonts", "ttf", _USUAL)))
    found = []
    for path in sorted(font_manager.findSystemFonts()) if wanted else ():
        if wanted and (rest := lacking(wanted, path)) != wanted:
            found.append(path)
            wanted = rest
    if wanted:
        raise OptionError(
            f"No font on this machine has {checks.listing(sorted(wanted), 5)}. Install one, such "
            "as Noto Sans CJK for Chinese (fonts-noto-cjk). SVG trees and reports need none."
        )
    return found
