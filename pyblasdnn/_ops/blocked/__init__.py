"""Tensors in oneDNN's named layouts."""
