"""Steering a tree by pointing at it: a state, its actions, what it shows, and the widget."""
