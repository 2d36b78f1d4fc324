#!/usr/bin/env bash
# Compiles and links every module for macOS on Arm, against its own Python and NumPy. Nothing is run.
# Usage: check_macos.sh PYTHON
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/zig.sh
work=$PWD/.venvs/macos
root=$work/python

prepare_zig "$1" "$work" aarch64-macos
version=$(python -c 'import sysconfig; print(sysconfig.get_python_version())')
site=$root/lib/python$version/site-packages
test -d "$root" ||
  micromamba create --yes --quiet --prefix "$root" --platform osx-arm64 --channel conda-forge "python=$version"
test -d "$site/numpy" || pip install --quiet --only-binary :all: --platform macosx_14_0_arm64 --target "$site" numpy

# Our own Python stands in for that one, with its settings.
mkdir -p "$work/settings"
cp "$root/lib/python$version/_sysconfigdata__darwin_darwin.py" "$work/settings"
cat > "$work/bin/python" <<SCRIPT
#!/bin/sh
export PYTHONPATH="$work/settings" _PYTHON_SYSCONFIGDATA_NAME=_sysconfigdata__darwin_darwin
export _PYTHON_HOST_PLATFORM=macosx-11.0-arm64
exec "$work/host/bin/python" "\$@"
SCRIPT
chmod +x "$work/bin/python"
cat > "$work/cross.ini" <<CROSS
[binaries]
c = '$work/bin/cc'
cpp = '$work/bin/c++'
ar = '$work/bin/ar'
python = '$work/bin/python'

[properties]
numpy-include-dir = '$site/numpy/_core/include'

[host_machine]
system = 'darwin'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
CROSS
meson setup "$work/build" --cross-file "$work/cross.ini" -Donednn=none
meson compile -C "$work/build"

# The linker leaves any symbol that it cannot find until the module loads. Each must be Python's or the system's.
pip install --quiet macholib
python - "$work/build/pyblasdnn" <<'PYTHON'
import re
import sys
from pathlib import Path

import ziglang
from macholib.MachO import MachO
from macholib.SymbolTable import SymbolTable

ARM64 = 0x0100000C
listing = Path(*ziglang.__path__, "lib/libc/darwin/libSystem.tbd").read_bytes()
of_the_system = set(re.findall(rb"[\w$]+", listing))
libraries = list(Path(sys.argv[1]).rglob("*.so"))
for path in libraries:
    library = MachO(path)
    assert library.headers[0].header.cputype == ARM64, path
    needed = {name for _, name in SymbolTable(library).undefsyms}
    missing = {name for name in needed - of_the_system if not re.match(rb"_+Py", name)}
    assert needed and not missing, (path, missing)
print(len(libraries), "libraries are linked for arm64")
PYTHON
