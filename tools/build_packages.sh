#!/usr/bin/env bash
# Builds an sdist of the committed tree, and from that a wheel for manylinux_2_28. It needs micromamba.
# Usage: build_packages.sh PYTHON
set -euo pipefail
cd "$(dirname "$0")/.."
work=$PWD/.venvs/packages
old=$PWD/.venvs/old-glibc

# The headers and libraries of glibc 2.28, and an OpenMP runtime that needs no newer one, for oneDNN.
test -d "$old" || micromamba create --yes --quiet --prefix "$old" --channel conda-forge sysroot_linux-64=2.28 libgomp
sysroot=$old/x86_64-conda-linux-gnu/sysroot
export CFLAGS="--sysroot=$sysroot" CXXFLAGS="--sysroot=$sysroot"
# Meson tries the C++ compiler with this machine's libstdc++, which no module links.
export LDFLAGS="--sysroot=$sysroot -B$sysroot/usr/lib64 -L$sysroot/usr/lib64 -Wl,--allow-shlib-undefined"

"$1" -m venv --clear "$work"
"$work/bin/python" -m pip install --quiet build auditwheel patchelf
export PATH=$work/bin:$PATH
python -P -m build --outdir "$work/built" .
rm -rf dist
mkdir "$work/libraries"
cp "$old/lib/libgomp.so" "$work/libraries/libgomp.so.1"
LD_LIBRARY_PATH=$work/libraries auditwheel repair --plat manylinux_2_28_x86_64 --wheel-dir dist "$work"/built/*.whl
auditwheel show dist/*.whl
cp "$work"/built/*.tar.gz dist
