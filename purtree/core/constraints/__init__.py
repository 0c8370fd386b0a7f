"""The business constraints, one to a file. Growing, pruning, edits and the report loop over them.

To add one, give `tree.constraints.Constraints` a field, write its file, and list it in `kinds.py`.
"""
