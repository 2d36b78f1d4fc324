# Tries the patch and the bindings on what NumPy and SciPy will release next.
name: Nightly NumPy and SciPy

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  nightly:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
      - name: Build on the released NumPy, as a wheel is
        run: python -m pip install . pytest pytest-xdist hypothesis Cython setuptools meson-python ninja
      - name: Move to the nightly builds
        run: >-
          python -m pip install --upgrade --pre --no-deps --only-binary :all:
          --index-url https://pypi.anaconda.org/scientific-python-nightly-wheels/simple numpy scipy
      - name: Try every row of the patch
        run: pyblasdnn check
      - name: Test the bindings and the direct API
        if: ${{ !cancelled() }}
        run: python -P -m pytest --numprocesses=auto -m "not huge" tests/bindings tests/ops tests/test_nn.py
