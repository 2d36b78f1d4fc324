from pyblasdnn._dropins.hooks.inner_loops import LoopServer

LOOPS: dict[str, LoopServer]
