"""Sums of several arrays."""
