#!/usr/bin/env bash
# Runs each of the benchmark's jobs once under `pyblasdnn run --verify`. Usage: check_jobs.sh PYTHON...
set -euo pipefail
export PYTHONPATH=$(dirname "$0")/../benchmarks

for group in field_jobs library_jobs; do
  for job in $("$@" -c "import $group; print(*$group.LIBRARIES)"); do
    echo "$job"
    "$@" -m pyblasdnn run --verify -c "import $group; $group.$job()()"
  done
done
