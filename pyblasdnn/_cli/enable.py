"""`pyblasdnn enable` and `disable`, which add and remove a .pth file in this environment."""

import os
import site
import sys
import sysconfig
from pathlib import Path

# pip does not know the file, so it must do no harm once the package is gone.
_CODE = """\
try:
    import _pyblasdnn_startup
except ModuleNotFoundError:
    pass
else:
    _pyblasdnn_startup.start()
"""
TEXT = f"""\
# Written by `pyblasdnn enable`. `pyblasdnn disable` removes it.
import sys; exec({_CODE!r})
"""


def _path() -> Path:
    """Return the file's place: among the user's packages if we are, else the environment's."""
    is_users = __file__.startswith(site.getusersitepackages() + os.sep)
    folder = site.getusersitepackages() if is_users else sysconfig.get_path("purelib")
    return Path(folder, "pyblasdnn.pth")


def switch(is_wanted: bool) -> None:
    """Leave the patch on, or off, for every later Python of this environment."""
    path = _path()
    try:
        if is_wanted:
            path.write_text(TEXT)
        elif path.exists():
            path.unlink()
    except OSError as error:
        instead = "use `pyblasdnn run`, or a venv of your own" if is_wanted else "set PYBLASDNN=0"
        sys.exit(f"pyblasdnn: error: cannot change {path}: {error.strerror}. Instead, {instead}.")
    if is_wanted:
        print(f"The patch is on for every Python of {sys.prefix} that starts from now on.")
        print("`pyblasdnn disable` undoes this, and PYBLASDNN=0 switches it off for one command.")
    else:
        print(f"The patch is off for every Python of {sys.prefix} that starts from now on.")
