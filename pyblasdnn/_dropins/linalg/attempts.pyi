from pyblasdnn._dropins.hooks.inner_loops import LoopServer

INV_LOOP: LoopServer
SOLVE_MATRIX_LOOP: LoopServer
SOLVE_VECTOR_LOOP: LoopServer
DET_LOOP: LoopServer
SLOGDET_LOOP: LoopServer
CHOLESKY_LOWER_LOOP: LoopServer
CHOLESKY_UPPER_LOOP: LoopServer
EIGH_LOOP: LoopServer
EIGVALSH_LOOP: LoopServer
SVD_LOOP: LoopServer
SINGULAR_VALUES_LOOP: LoopServer
REFLECTORS_LOOP: LoopServer
REDUCED_Q_LOOP: LoopServer
COMPLETE_Q_LOOP: LoopServer
