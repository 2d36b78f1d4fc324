from pyblasdnn._dropins.hooks.loops import LoopServer

LOOPS: dict[str, LoopServer]
