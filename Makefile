# Each target makes its own venv under .venvs/. Choose the interpreter with PYTHON=.
unexport PYTHONDONTWRITEBYTECODE  # with which every build step and subprocess would compile its imports anew
PYTHON ?= python3
CASES ?= 100000
SEEDS ?= 8101 8102
BUILD_TOOLS = meson-python ninja Cython numpy scipy "patchelf; sys_platform == 'linux'" \
  "onednn-devel-cpu-gomp==2023.2.0; sys_platform == 'linux' and platform_machine == 'x86_64'"
comma := ,
CHECKED = -Dinvariants=true
SANITIZED = $(CHECKED) -Db_sanitize=address,undefined -Db_lundef=false -Doptimization=0 -Dc_args=-g1 -Dcpp_args=-g1 \
  -Demulate_avx512=$(if $(shell grep -s avx512vl /proc/cpuinfo),false,true)
COVERED = $(CHECKED) -Db_coverage=true -Doptimization=0 -Dcython_args=--line-directives
# Cython's functions have names that gcovr takes for the compiler's own.
GCOVR = .venvs/coverage/bin/gcovr --include-internal-functions --gcov-ignore-parse-errors all --gcov-ignore-errors all \
  --merge-mode-functions merge-use-line-min
# The tests of what reaches inside NumPy and CPython.
HOOK_TESTS = tests/dropins tests/test_numpy.py tests/test_blas.py --ignore=tests/dropins/test_upstream.py \
  --ignore=tests/dropins/test_expressions.py
NEWEST = numpy scipy pytest pytest-xdist hypothesis
THREAD_TESTS = tests/runtime
# The formatters are pinned, since each release may lay code out differently.
STYLE_TOOLS = ruff==0.17.8 clang-format==23.1.8 cython-lint
PYTHON_FOLDERS = _pyblasdnn_startup.py pyblasdnn tests benchmarks examples tools
C_FILES = $(shell git ls-files '*.c' '*.h' '*.cpp' '*.hpp')

# -P keeps the source tree, which has no compiled modules, off sys.path.
python = .venvs/$(1)/bin/python -P
pytest = $(call python,$(1)) -m pytest --numprocesses=auto --dist=worksteal
# $(call sanitized_pytest,VENV,LIBSTDC++): ASan must find the C++ library that oneDNN will throw through.
sanitized_pytest = LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $(2)" \
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 \
  $(call pytest,$(1)) --capture=sys -m "not huge and not measures_memory"
# $(call conda,VENV,PACKAGES)
conda = test -x .venvs/$(1)/bin/python || \
  micromamba create --yes --quiet --prefix $(CURDIR)/.venvs/$(1) --channel conda-forge pip $(2)
# $(call build,VENV,REQUIREMENTS,MESON_OPTIONS): an incremental build, installed in the venv.
define build
	test -x .venvs/$(1)/bin/python || $(PYTHON) -m venv .venvs/$(1)
	$(call python,$(1)) -m pip install --quiet --no-compile $(BUILD_TOOLS)
	PATH="$(CURDIR)/.venvs/$(1)/bin:$$PATH" $(call python,$(1)) -m pip install --quiet --no-compile \
	  --no-build-isolation --config-settings=build-dir=.venvs/$(1)/build \
	  $(addprefix --config-settings=setup-args=,$(3)) $(2)
endef

.PHONY: test bench bench-full lint fuzz sanitize packages dev clean test-isa test-oldest test-conda test-no-onednn \
  test-clang test-arm test-free-threaded test-install test-dev-mode test-downstream test-jobs test-blas-builds \
  test-newest test-windows check-macos lint-workflows lint-style lint-types format docs coverage

test:
	$(call build,test,".[test]" $(WITH),$(CHECKED))
	PYBLASDNN_TEST_BUILD=1 $(call pytest,test) $(ARGS)

bench:
	$(call build,bench,. setuptools $(WITH))
	.venvs/bench/bin/python benchmarks/run.py $(ARGS)

# The figures in docs/performance.md.
bench-full:
	$(call build,bench,".[bench$(comma)jobs$(comma)minilm$(comma)resnet]" $(WITH))
	.venvs/bench/bin/python benchmarks/run.py --charts docs $(ARGS)
	.venvs/bench/bin/python benchmarks/report_accuracy.py
	set -e; for seed in $(SEEDS); do .venvs/bench/bin/python benchmarks/sweep.py $$seed 800; done

lint: lint-style lint-types lint-workflows

# These checks need no build.
.venvs/style/bin/ruff:
	$(PYTHON) -m venv .venvs/style
	$(call python,style) -m pip install --quiet $(STYLE_TOOLS)

lint-style: .venvs/style/bin/ruff
	.venvs/style/bin/ruff check .
	.venvs/style/bin/ruff format --check $(PYTHON_FOLDERS)
	PATH="$(CURDIR)/.venvs/style/bin:$$PATH" cython-lint $$(git ls-files '*.pyx' '*.pxd' '*.pxi' ':!tests/data')
	.venvs/style/bin/clang-format --dry-run --Werror $(C_FILES)

lint-workflows:
	test -x .venvs/actionlint/bin/actionlint || \
	  micromamba create --yes --quiet --prefix $(CURDIR)/.venvs/actionlint --channel conda-forge actionlint
	.venvs/actionlint/bin/actionlint

format: .venvs/style/bin/ruff
	.venvs/style/bin/ruff format $(PYTHON_FOLDERS)
	.venvs/style/bin/clang-format -i $(C_FILES)

# The manual and the reference, as a site in build/site/.
docs:
	$(call build,test,".[test$(comma)docs]",$(CHECKED))
	$(call python,test) tools/build_site.py build/site

# Line coverage, in build/coverage/. gcov counts the Cython too, through #line directives, since Cython's own tracing
# would take the GIL on the team's threads. Those name a module from the root, and an included file from the build.
coverage:
	$(call build,coverage,".[test]" pytest-cov gcovr,$(COVERED))
	find .venvs/coverage/build -name '*.gcda' -delete
	mkdir -p build/coverage/compiled
	$(call pytest,coverage) --cov=pyblasdnn --cov-report=html:build/coverage/python \
	  -m "not huge and not upstream and not measures_memory" $(ARGS)
	$(GCOVR) .venvs/coverage/build --filter 'pyblasdnn/.*\.(pyx|pxd)$$' --json build/coverage/modules.json
	$(GCOVR) .venvs/coverage/build --filter 'pyblasdnn/.*\.(pxi|[ch]|[ch]pp)$$' --exclude '.*\.p/' \
	  --gcov-object-directory .venvs/coverage/build --json build/coverage/included.json
	$(GCOVR) --add-tracefile 'build/coverage/*.json' --print-summary --html-details build/coverage/compiled/index.html

lint-types:
	$(call build,test,".[test$(comma)lint$(comma)docs]",$(CHECKED))
	.venvs/test/bin/mypy
	.venvs/test/bin/mypy --platform win32 pyblasdnn/_system/windows
	cd .venvs/test && bin/python -m mypy.stubtest pyblasdnn --mypy-config-file ../../pyproject.toml \
	  --allowlist ../../tools/stubtest-allowlist.txt

fuzz:
	$(call build,test,".[test]",$(CHECKED))
	.venvs/test/bin/python tests/differential.py $(CASES)
	.venvs/test/bin/python tests/expressions.py $(CASES)
	.venvs/test/bin/python tests/small_expressions.py $$((10 * $(CASES)))
	.venvs/test/bin/python tests/elementary.py $$((1000 * $(CASES)))

sanitize:
	$(call build,sanitize,".[test]",$(SANITIZED))
	$(call sanitized_pytest,sanitize,$$($(CC) -print-file-name=libstdc++.so.6)) $(ARGS)

# With Python's checks of allocators and resources.
test-dev-mode:
	$(call build,test,".[test]",$(CHECKED))
	PYTHONDEVMODE=1 $(call pytest,test) $(HOOK_TESTS) -m "not measures_memory" $(ARGS)

# SciPy's and scikit-learn's own tests, under the patch.
test-downstream:
	$(call build,test,".[test]" pooch mpmath,$(CHECKED))
	$(call python,test) tools/check_downstream.py $(ARGS)

test-jobs:
	$(call build,test,".[test$(comma)jobs]",$(CHECKED))
	tools/check_jobs.sh $(call python,test)

test-blas-builds: packages
	tools/check_blas_builds.sh dist/*.whl

# oneDNN as on older CPUs. Each cap is paired with a flag of the next CPU up, without which it changes nothing.
test-isa:
	$(call build,test,".[test]",$(CHECKED))
	set -e; for cap in AVX2:avx512f AVX512_CORE:avx512_vnni; do \
	  if grep -qw $${cap#*:} /proc/cpuinfo; then \
	    ONEDNN_MAX_CPU_ISA=$${cap%:*} $(call pytest,test) -m "not huge and not slow" \
	      -k "onednn or low_precision or test_nn or test_windows or test_blocked" $(ARGS); \
	  fi; \
	done

# The build of `make test`, on the oldest NumPy and SciPy that we support, with the checks of test-dev-mode.
test-oldest:
	$(call build,test,".[test]",$(CHECKED))
	$(PYTHON) -m venv --clear .venvs/oldest
	PATH="$(CURDIR)/.venvs/test/bin:$$PATH" $(call python,test) -m pip wheel --quiet --no-deps \
	  --no-build-isolation --config-settings=build-dir=.venvs/test/build --wheel-dir .venvs/oldest .
	$(call python,oldest) -m pip install --quiet --no-compile .venvs/oldest/*.whl \
	  numpy==2.0.0 scipy==1.13.0 pytest pytest-xdist hypothesis
	PYTHONDEVMODE=1 $(call pytest,oldest) $(HOOK_TESTS) -m "not measures_memory" $(ARGS)

# All the tests on the newest Python, NumPy and SciPy. Numba is left out, since it holds NumPy back.
test-newest:
	$(call conda,newest,python)
	$(call build,newest,--upgrade . $(NEWEST) setuptools scikit-learn "dask[array$(comma)distributed]",$(CHECKED))
	PYBLASDNN_TEST_BUILD=1 $(call pytest,newest) $(ARGS)

# The newest Python, NumPy, SciPy and oneDNN, under the sanitizers: one build serves both checks. It fails if the patch
# leaves any part off, as it does on a release that we do not know yet.
# conda-forge's oneDNN needs the libstdc++ of conda's own Python.
test-conda:
	$(call conda,conda,python onednn cmake)
	$(call build,conda,--upgrade . $(NEWEST), \
	  $(SANITIZED) -Donednn=system -Dcmake_prefix_path=$(CURDIR)/.venvs/conda)
	$(call sanitized_pytest,conda,$(CURDIR)/.venvs/conda/lib/libstdc++.so.6) $(HOOK_TESTS) \
	  tests/backends/test_onednn.py tests/ops/test_low_precision.py tests/ops/test_blocked.py \
	  tests/ops/test_windows.py tests/ops/test_differential.py $(ARGS)

test-free-threaded:
	$(call conda,free-threaded,python-freethreading)
	$(call build,free-threaded,. pytest pytest-xdist hypothesis)
	$(call pytest,free-threaded) $(THREAD_TESTS) $(HOOK_TESTS) $(ARGS)

test-no-onednn:
	$(call build,no-onednn,".[test]",-Donednn=none)
	$(call pytest,no-onednn) -m "not huge" $(ARGS)

test-clang: export CC = clang
test-clang: export CXX = clang++
test-clang:
	$(call build,clang,".[test]")
	$(call pytest,clang) -m "not huge" $(ARGS)

test-arm:
	tools/check_arm.sh $(PYTHON) $(ARGS)

test-windows:
	tools/check_windows.sh $(PYTHON) $(ARGS)

check-macos:
	tools/check_macos.sh $(PYTHON)

# An sdist, and a manylinux wheel built from it, in dist/.
packages:
	tools/build_packages.sh $(PYTHON)

test-install: packages
	tools/check_wheel.sh $(PYTHON) $(WITH)

# An editable install, which rebuilds what changed on import.
dev:
	$(call build,dev,--editable ".[test$(comma)lint$(comma)docs]")

clean:
	rm -rf .venvs dist
