"""What `pyblasdnn.blas` has in place of SciPy's gemm, gemv and axpy."""
