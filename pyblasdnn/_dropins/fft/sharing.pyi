from pyblasdnn._dropins.hooks.inner_loops import LoopServer

LOOP: LoopServer
