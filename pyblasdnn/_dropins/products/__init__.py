"""Products: matmul, dot, einsum and their relatives."""
