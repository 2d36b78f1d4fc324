# Sourced by the checks that cross-compile with Zig's Clang, which brings each system's C headers.

ZIG=ziglang==0.17.1

# prepare_zig PYTHON FOLDER TARGET: puts the build tools on the path, and cc, c++ and ar in FOLDER/bin.
prepare_zig() {
  test -x "$2/host/bin/python" || "$1" -m venv "$2/host"
  export PATH=$2/host/bin:$PATH
  pip install --quiet --no-compile meson-python ninja Cython numpy scipy "$ZIG"
  local zig tool
  zig=$(python -c 'import ziglang; print(*ziglang.__path__)')/zig
  mkdir -p "$2/bin"
  for tool in "cc -target $3" "c++ -target $3" ar; do
    printf '#!/bin/sh\nexec "%s" %s "$@"\n' "$zig" "$tool" > "$2/bin/${tool%% *}"
  done
  chmod +x "$2"/bin/*
}
