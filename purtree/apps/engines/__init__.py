"""Rows that stay in DuckDB or Spark: everything that runs SQL."""
