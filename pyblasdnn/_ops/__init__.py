"""The Python entry points: they check arguments, allocate results and raise errors."""

# Under `pyblasdnn run`, importing NumPy applies the patch, which needs these modules whole.
import numpy  # noqa: F401
