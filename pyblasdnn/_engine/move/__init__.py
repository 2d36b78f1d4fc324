"""Copies, transposes and joins."""
