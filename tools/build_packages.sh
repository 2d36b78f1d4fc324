#!/usr/bin/env bash
# Builds an sdist of the committed tree, a wheel from that sdist, and repairs the wheel to manylinux.
# Usage: build_packages.sh PYTHON
set -euo pipefail
cd "$(dirname "$0")/.."
work=$PWD/.venvs/packages

"$1" -m venv --clear "$work"
"$work/bin/python" -m pip install --quiet build auditwheel patchelf
export PATH=$work/bin:$PATH
python -P -m build --outdir "$work/built" .
rm -rf dist
auditwheel repair --wheel-dir dist "$work"/built/*.whl
auditwheel show dist/*.whl
cp "$work"/built/*.tar.gz dist
