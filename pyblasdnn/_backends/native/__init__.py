"""Our own loops, for what BLAS and oneDNN lack or do slowly."""
