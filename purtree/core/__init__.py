"""The library itself: records, a fold that grows trees, pruners and rules.

Read `tree/nodes.py`, then `grow/grow.py`, then `prune/pessimistic.py`, then `rules/extract.py`.
Nothing here reads a file, and nothing here imports more of purtree than `base`.
"""
