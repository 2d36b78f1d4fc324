"""`os.register_at_fork`, for systems without forks too."""

import os
import sys

if sys.platform == "win32":

    def register_at_fork(**_handlers: object) -> None:
        """Do nothing, since no process forks."""

else:
    register_at_fork = os.register_at_fork
