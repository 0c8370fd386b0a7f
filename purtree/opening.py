"""Opening a user's rows for the core. The readers are loaded only when there are such rows."""

from purtree.core.tree.counting import Source


def source_of(rows: object) -> Source:
    from purtree.apps.sources import opened

    return opened(rows)
