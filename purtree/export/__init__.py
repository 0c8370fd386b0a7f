"""Trees, rules and solutions as text, code and pictures. Each function returns a string."""

from purtree.export.text import to_markdown, to_text

__all__ = ["to_markdown", "to_text"]
