"""Factorings of stacks of small matrices."""
