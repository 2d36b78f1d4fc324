"""The three backends: BLAS, oneDNN and our own loops."""
