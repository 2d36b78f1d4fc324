"""`pyblasdnn run --report`."""
