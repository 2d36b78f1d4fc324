# The drop-ins keep NumPy's signatures.
from numpy import *  # noqa: F403
