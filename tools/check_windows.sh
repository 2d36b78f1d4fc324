#!/usr/bin/env bash
# Builds the wheel for Windows, installs it in Windows' own Python, and tests it under Wine.
# Usage: check_windows.sh PYTHON [PYTEST_ARGUMENTS]
set -euo pipefail
cd "$(dirname "$0")/.."
work=$PWD/.venvs/windows

command -v wine > /dev/null || { apt-get update && apt-get install --yes --no-install-recommends wine wine64; }
tools/build_windows.sh "$1" -Dinvariants=true
wheel=$(echo "$work"/dist/*.whl)

# Wine's own C runtime aborts in NumPy, so Microsoft's runtimes come first.
export WINEDLLOVERRIDES="mscoree,mshtml=;winedbg.exe=d;ucrtbase,msvcp140,vcomp140=n,b"
export WINEPREFIX=$work/prefix WINEDEBUG=-all WINEPATH="Z:$work/python"
# Python cannot start there unless its streams are pipes.
python() {
  wine "$work/python/python.exe" -P "$@" < /dev/null 2>&1 | cat
}
test -d "$WINEPREFIX" || { wineboot --init && wine winecfg -v win10; }

# Windows' clock moves 64 times a second, and Dask waits for ever to read one time twice from Wine's.
echo 'import functools, time; time.time = functools.partial(lambda read: int(64 * read()) / 64, time.time)' \
  > "$work/python/Lib/site-packages/coarse_clock.pth"

# Windows' own pip installs them, so that commands get their launchers.
requirements=(
  colorama pytest pytest-xdist hypothesis Cython setuptools scikit-learn "dask[array,distributed]" ipykernel gevent
  cffi numba astropy
)
"$work/host/bin/pip" download --quiet --only-binary :all: --platform win_amd64 --dest "$work/downloads" \
  "$wheel" "${requirements[@]}"
python -m ensurepip > /dev/null
install=(-m pip install --quiet --no-index --find-links "Z:$work/downloads" --no-warn-script-location)
python "${install[@]}" --force-reinstall --no-deps "Z:$wheel"
python "${install[@]}" "Z:$wheel" "${requirements[@]}"

export PYBLASDNN_TEST_COMPILER=Z:$PWD/tools/compile_from_wine.py CROSS_FOLDER=$work
PYBLASDNN_TEST_BUILD=1 python -m pytest --numprocesses="$(nproc)" --dist=worksteal --capture=sys "${@:2}"
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
python -m pyblasdnn compare --rounds 3 examples/kalman_bank.py
