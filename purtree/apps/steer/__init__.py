"""Changing a tree by hand."""
