"""Growing trees: one pure step, unfolded, with ID3, C4.5 and CART as its settings."""
