"""Spelling rules as SQL. Nothing here runs a query."""
