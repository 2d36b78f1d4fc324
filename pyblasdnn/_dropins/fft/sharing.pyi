from pyblasdnn._dropins.hooks.inner_loops import LoopServer

LOOP: LoopServer

def working_bytes(length: int) -> float: ...
