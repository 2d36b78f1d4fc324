"""Ufuncs on the team, and `where`."""
