"""Worked solutions: an induction, a pruning or a rollback, as a teacher would write it out."""
