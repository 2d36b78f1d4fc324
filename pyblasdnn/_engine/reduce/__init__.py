"""Sums, maxima and minima along axes."""
