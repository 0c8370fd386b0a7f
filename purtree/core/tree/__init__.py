"""Trees as immutable records, their traversal, and routing rows through them."""
