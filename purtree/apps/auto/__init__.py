"""`auto`: choosing how to grow and how far to prune."""
