"""Expected-value trees: their records, their rollback, and the rules of the best policy."""
