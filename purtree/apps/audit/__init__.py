"""Checking a model against another, and against its deployed copy."""
