"""Random draws and shuffles, with NumPy's values and its final state."""
