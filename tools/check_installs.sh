#!/usr/bin/env bash
# Installs the committed tree from a directory, a wheel and git, each into a venv of its own,
# and uses it from elsewhere. Usage: check_installs.sh [PYTHON]
set -euo pipefail
python=${1:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone --quiet "$(dirname "$0")/.." "$work/source"
cd "$work"

check() {
  "$python" -m venv --clear venv
  venv/bin/python -m pip install --quiet "$1"
  venv/bin/python - <<'PYTHON'
from importlib.metadata import files

import numpy as np

import pyblasdnn

x = np.ones((3, 3), np.float32)
assert (pyblasdnn.sum([pyblasdnn.gemm(x, x), x], backend="onednn") == 4).all()
shipped = {file.name for file in files("pyblasdnn")}
assert {"cython_api.pxd", "py.typed", "LICENSE", "THIRD-PARTY-PROGRAMS", "libdnnl.so.3"} <= shipped
PYTHON
  echo "works: $1"
}

check ./source
check "git+file://$work/source"
venv/bin/python -m pip wheel --quiet --no-deps --wheel-dir wheels ./source
rm -rf source
check wheels/*.whl
