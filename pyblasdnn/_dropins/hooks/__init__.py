"""How a call is caught. Only this folder knows NumPy's, OpenBLAS's and CPython's insides."""
