"""oneDNN's routines, on our own operands. `library` loads it and keeps its plans."""

include "matmul.pxi"
include "moves.pxi"
include "sum.pxi"
include "windows.pxi"
