"""The `pyblasdnn` command."""
