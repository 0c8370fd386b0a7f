"""Rows in memory: every column is sorted once, and searched by compiled loops."""
