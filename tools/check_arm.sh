#!/usr/bin/env bash
# Cross-builds for 64-bit Arm, and runs the kernel and team tests under qemu, on Debian's Python for arm64.
# Needs Debian's g++-aarch64-linux-gnu and qemu-user. Usage: check_arm.sh PYTHON [PYTEST_ARGUMENTS]
set -euo pipefail
cd "$(dirname "$0")/.."
work=$PWD/.venvs/arm
root=$work/root
arm_python=$root/usr/bin/python

fetch_root() {
  mkdir -p "$work"/apt/{lists,archives}/partial
  touch "$work/apt/status"
  local apt=(
    apt-get --quiet=2 -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)"
    -o Dir::State="$work/apt" -o Dir::State::status="$work/apt/status" -o Dir::Cache="$work/apt"
  )
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends python3 libpython3-dev libgomp1 libstdc++6
  for package in "$work"/apt/archives/*.deb; do
    dpkg --extract "$package" "$root"
  done
  # -0 makes this script sys.executable, so that the tests can start child processes.
  cat > "$arm_python" <<SCRIPT
#!/bin/sh
exec qemu-aarch64 -cpu cortex-a72 -L "$root" -0 "$arm_python" "$root/usr/bin/python3" "\$@"
SCRIPT
  chmod +x "$arm_python"
}

test -x "$arm_python" || fetch_root
version=$("$arm_python" -c 'import sysconfig; print(sysconfig.get_python_version())')
site=$root/usr/lib/python3/dist-packages

"$1" -m venv "$work/host"
export PATH=$work/host/bin:$PATH
pip install --quiet meson ninja Cython numpy scipy
test -d "$site/numpy" || pip install --quiet --target "$site" --only-binary :all: --python-version "$version" \
  --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 \
  numpy scipy ml_dtypes threadpoolctl pytest pytest-xdist hypothesis

cat > "$work/cross.ini" <<CROSS
[binaries]
c = 'aarch64-linux-gnu-gcc'
cpp = 'aarch64-linux-gnu-g++'
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
python = '$arm_python'
exe_wrapper = ['qemu-aarch64', '-L', '$root']

[built-in options]
c_args = ['-idirafter', '$root/usr/include']

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
CROSS
meson setup "$work/build" --cross-file "$work/cross.ini" -Donednn=none \
  -Dpython.platlibdir="$site" -Dpython.purelibdir="$site"
meson install -C "$work/build" --quiet

# Memory that is measured would be that of qemu, whose version 7.2 also aborts when the forked child of any threaded
# program starts threads.
"$arm_python" -P -m pytest --numprocesses=auto --dist=worksteal -m "not huge and not slow" -k "not more_memory" \
  --deselect tests/runtime/test_threads.py::test_fork_after_use_and_during_it \
  tests/ops/test_{products,additions,reductions,moves,differential}.py tests/backends/test_product_kernels.py \
  tests/test_nn.py tests/runtime tests/dropins/test_{rows,filters,transforms,indexing,sorting,scans}.py \
  tests/dropins/test_{sharing,spatial,random}.py "${@:2}"
"$arm_python" -P -m pytest --quiet --capture=no tests/dropins/test_sharing.py -k whatever_this_build_fuses
