"""What the Cython bindings do: check arguments, and call BLAS, LAPACK or the engine."""
