"""What the Cython bindings do with their arguments: check them, and call BLAS, LAPACK or the engine."""
