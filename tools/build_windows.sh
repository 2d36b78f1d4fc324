#!/usr/bin/env bash
# Cross-builds a win_amd64 wheel with oneDNN inside, in .venvs/windows/dist/. It also installs Windows' own Python,
# NumPy and SciPy, whose headers it needs. Usage: build_windows.sh PYTHON [MESON_OPTIONS]
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/zig.sh
work=$PWD/.venvs/windows
root=$work/python
site=$root/Lib/site-packages

prepare_zig "$1" "$work" x86_64-windows-gnu
pip install --quiet --no-compile delvewheel
version=$(python -c 'import sysconfig; print(sysconfig.get_python_version())')
for_windows=(--quiet --only-binary :all: --platform win_amd64)

test -f "$root/python.exe" ||
  micromamba create --yes --quiet --prefix "$root" --platform win-64 --channel conda-forge "python=$version"
test -d "$site/numpy" || pip install "${for_windows[@]}" --target "$site" numpy scipy
if ! test -d "$work/onednn"; then
  # Unpacked as they are, these wheels' records still say where their files lie.
  pip download "${for_windows[@]}" --dest "$work/downloads" onednn-devel-cpu-vcomp==2023.2.0
  for wheel in "$work"/downloads/onednn*.whl; do
    python -m zipfile --extract "$wheel" "$work/onednn"
  done
fi

# Meson learns of a Python that it cannot run from a file in the format of PEP 739.
cat > "$work/build-details.json" <<DETAILS
{
  "schema_version": "1.0",
  "base_prefix": "$root",
  "platform": "win-amd64",
  "language": {"version": "$version"},
  "implementation": {"name": "cpython"},
  "abi": {"flags": [], "extension_suffix": ".cp${version/./}-win_amd64.pyd", "stable_abi_suffix": ".pyd"},
  "libpython": {"dynamic": "libs/python${version/./}.lib", "link_extensions": true},
  "c_api": {"headers": "include"}
}
DETAILS
cat > "$work/cross.ini" <<CROSS
[binaries]
c = '$work/bin/cc'
cpp = '$work/bin/c++'
ar = '$work/bin/ar'

[properties]
numpy-include-dir = '$site/numpy/_core/include'

[host_machine]
system = 'windows'
cpu_family = 'x86_64'
cpu = 'x86_64'
endian = 'little'
CROSS

options=(--cross-file="$work/cross.ini" -Dpython.build_config="$work/build-details.json" "${@:2}")
rm -rf "$work/built" "$work/dist"
PYTHONPATH=$work/onednn _PYTHON_HOST_PLATFORM=win-amd64 pip wheel --quiet --no-deps --no-build-isolation \
  --config-settings=build-dir="$work/build" "${options[@]/#/--config-settings=setup-args=}" --wheel-dir "$work/built" .
# oneDNN needs Microsoft's C++ and OpenMP runtimes, which not every Python has.
delvewheel repair --analyze-existing --add-path "$root" --wheel-dir "$work/dist" "$work"/built/*.whl
