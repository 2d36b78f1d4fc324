"""Joins, copies and casts."""
