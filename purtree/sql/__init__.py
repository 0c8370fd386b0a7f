"""Conditions as SQL, and counting rows that stay in an engine."""
