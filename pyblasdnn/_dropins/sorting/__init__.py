"""Sorts and partitions along an axis, medians and quantiles."""
