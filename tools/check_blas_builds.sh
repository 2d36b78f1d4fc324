#!/usr/bin/env bash
# On conda-forge's MKL and OpenMP build of OpenBLAS, the calls that reach those libraries must pass their tests, and
# our threads must start no teams of their own.
# Takes a wheel for Python 3.11, and needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

for build in "mkl libblas=*=*mkl" "openmp libopenblas=*=*openmp*"; do
  prefix=$PWD/.venvs/${build%% *}
  test -x "$prefix/bin/python" || micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
    python=3.11 pip numpy scipy threadpoolctl ml_dtypes pytest hypothesis cython setuptools meson-python "${build#* }"
  "$prefix/bin/pip" install --quiet --force-reinstall --no-deps "$1"
  "$prefix/bin/python" -P -m pytest --quiet tests/dropins/test_linalg.py tests/bindings
  OMP_NUM_THREADS=4 MKL_NUM_THREADS=4 MKL_DYNAMIC=false "$prefix/bin/python" -P - <<'PYTHON'
import os
import numpy as np, pyblasdnn as pb, scipy.linalg
from threadpoolctl import threadpool_info

x = np.random.default_rng(0).random((4000, 16, 16))
x, large = x @ x.mT, np.ones((1000, 1000))
expected = np.linalg.eigh(x)[0], large @ large
pb.set_num_threads(4)
pb.sum([large, large])
before = len(os.listdir("/proc/self/task")), threadpool_info()
with pb.patch(), pb.trace() as calls:
    results = np.linalg.eigh(x)[0], pb.gemm(large, large, backend="blas")
assert [call.backend for call in calls] == ["native", "blas"]
assert all(map(np.allclose, results, expected))
assert (len(os.listdir("/proc/self/task")), threadpool_info()) == before
print(before[0], "threads on", [(pool["internal_api"], pool.get("threading_layer")) for pool in before[1]])
PYTHON
done
