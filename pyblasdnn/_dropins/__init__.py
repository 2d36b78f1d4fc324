"""The drop-ins: calls that keep the meaning of NumPy's and SciPy's, and else go to them."""
