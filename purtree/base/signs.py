"""What a Chinese keyboard or a word processor types, and the one character that each stands for.

Each is a table for `str.translate`.
"""

_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | str.maketrans("。", ".")

# In a file's cell only a number's own signs are folded, so that （5） is not taken for a loss.
IN_CELLS = str.maketrans("‐‑‒–—−－＋．，％＄￥￡’\u00a0\u202f\u2009", "-------+.,%$¥£'   ")
IN_NUMBERS = _FULL_WIDTH | IN_CELLS
IN_RULES = _FULL_WIDTH | str.maketrans("、≦≧⩽⩾“”「」‘’【】", ',≤≥≤≥""""\'\'[]')
