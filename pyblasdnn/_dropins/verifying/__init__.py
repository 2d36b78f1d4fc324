"""`pyblasdnn run --verify`: each call that we take is also given to the original."""
