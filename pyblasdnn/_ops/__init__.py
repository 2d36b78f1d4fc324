"""The Python entry points: they check arguments, allocate results and raise errors."""
