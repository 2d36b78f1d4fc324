"""Masks, index arrays, assignment to slices, and searches."""
