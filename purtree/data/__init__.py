"""Reading tables into typed, encoded, read-only columns."""
