"""Pruners: pure functions from tree to tree. Each method has a file."""
