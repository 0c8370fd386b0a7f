"""What every layer shares: errors, checks, values, tables of results, and words."""
