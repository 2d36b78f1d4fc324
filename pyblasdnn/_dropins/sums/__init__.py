"""Reductions along axes, in NumPy's order."""
