"""Columns and rows, once they have been read: features, schemas, datasets and weights."""
