"""Compiles a Python module with the host's cross compiler, for a test that runs under Wine.

It takes a C compiler's arguments. CROSS_FOLDER is the folder that build_windows.sh has prepared.
"""

import os
import shlex
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

folder = os.environ["CROSS_FOLDER"]
library = f"{folder}/python/libs/python{sys.version_info.major}{sys.version_info.minor}.lib"
options = ["-shared", "-O1", "-DMS_WIN64", f"-I{folder}/python/include", library]
command = shlex.join([f"{folder}/bin/cc", *options, *sys.argv[1:]])

# Wine can start one of the host's programs, but not wait for it, so the status comes in a file.
status = Path("compiler.status")
status.unlink(missing_ok=True)
script = f"{command} > compiler.log 2>&1; echo $? > compiler.part; mv compiler.part {status}"
with suppress(OSError):  # for the handle that such a program lacks
    subprocess.Popen(["Z:/bin/sh", "-c", script])
deadline = time.monotonic() + 600
while not status.exists() and time.monotonic() < deadline:
    time.sleep(0.1)
print(Path("compiler.log").read_text(), end="")
sys.exit(int(status.read_text()))
