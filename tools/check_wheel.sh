#!/usr/bin/env bash
# Installs the wheel in dist/ beside PyTorch and scikit-learn, tests it there, and runs the README's commands.
# Usage: check_wheel.sh PYTHON [TORCH_REQUIREMENT]
set -euo pipefail
cd "$(dirname "$0")/.."
python=.venvs/wheel/bin/python

"$1" -m venv --clear .venvs/wheel
$python -m pip install --quiet "$(echo dist/*manylinux*.whl)[test]" "${2:-torch}"
$python -P - <<'PYTHON'
from importlib.metadata import files

shipped = {file.name for file in files("pyblasdnn")}
assert {"cython_api.pxd", "py.typed", "LICENSE", "THIRD-PARTY-PROGRAMS", "libpyblasdnn_dnnl.so"} <= shipped
PYTHON
$python -P -m pytest --numprocesses=auto tests/test_ecosystem.py tests/test_import.py \
  tests/backends/test_{onednn,loading}.py tests/runtime/test_threads.py

# The README's commands, from outside the checkout.
checkout=$PWD
export PATH=$checkout/.venvs/wheel/bin:$PATH
cd "$(mktemp --directory)"
python -m doctest "$checkout/README.md"
pyblasdnn enable
pyblasdnn compare --rounds 3 "$checkout/examples/kalman_bank.py"
pyblasdnn run --report "$checkout/examples/kalman_bank.py"
pyblasdnn run --verify "$checkout/examples/kalman_bank.py"
pyblasdnn disable
