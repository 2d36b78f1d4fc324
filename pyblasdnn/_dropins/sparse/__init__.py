"""Compressed sparse matrices times dense ones."""
