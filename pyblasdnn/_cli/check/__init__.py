"""`pyblasdnn check`."""
