"""Analyses of a decision model."""
