"""oneDNN: the library and its plan cache, and a module for each family of primitives."""
