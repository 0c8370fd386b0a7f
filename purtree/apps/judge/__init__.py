"""Judging a model on rows: scores, segments, totals, drift and cross-validation."""
