# Each target makes its own venv under .venvs/. Choose the interpreter with PYTHON=.
PYTHON ?= python3
CASES ?= 1000000
BUILD_TOOLS = meson-python ninja Cython numpy scipy "patchelf; sys_platform == 'linux'" \
  "onednn-devel-cpu-gomp==2023.2.0; sys_platform == 'linux' and platform_machine == 'x86_64'"
SANITIZERS = LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so.6)" \
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1

# -P keeps the source tree, which has no compiled modules, off sys.path.
python = .venvs/$(1)/bin/python -P
# $(call build,VENV,REQUIREMENTS,MESON_OPTIONS): an incremental build, installed in the venv.
define build
	test -x .venvs/$(1)/bin/python || $(PYTHON) -m venv .venvs/$(1)
	$(call python,$(1)) -m pip install --quiet $(BUILD_TOOLS)
	PATH="$(CURDIR)/.venvs/$(1)/bin:$$PATH" $(call python,$(1)) -m pip install --quiet \
	  --no-build-isolation --config-settings=build-dir=.venvs/$(1)/build \
	  $(addprefix --config-settings=setup-args=,$(3)) $(2)
endef

.PHONY: test bench bench-full lint fuzz sanitize test-isa test-no-onednn test-conda test-install dev clean

test:
	$(call build,test,".[test]" $(WITH))
	$(call python,test) -m pytest $(ARGS)

bench:
	$(call build,bench,. $(WITH))
	$(call python,bench) -m pyblasdnn bench --programs examples $(ARGS)

# The figures in docs/performance.md.
bench-full:
	$(call build,bench,".[bench$(comma)minilm]" $(WITH))
	$(call python,bench) -m pyblasdnn bench --programs examples --scaling --rounds 15 \
	  --chart docs/performance.svg $(ARGS)

lint:
	$(call build,test,".[test$(comma)lint]")
	.venvs/test/bin/ruff check .
	.venvs/test/bin/ruff format --check pyblasdnn tests examples tools
	PATH="$(CURDIR)/.venvs/test/bin:$$PATH" cython-lint $$(git ls-files '*.pyx' '*.pxd')
	.venvs/test/bin/mypy
	cd .venvs/test && bin/python -m mypy.stubtest pyblasdnn --mypy-config-file ../../pyproject.toml \
	  --allowlist ../../tools/stubtest-allowlist.txt

fuzz:
	$(call build,test,".[test]")
	.venvs/test/bin/python tests/differential.py $(CASES)

sanitize:
	$(call build,sanitize,".[test]",-Db_sanitize=address$(comma)undefined -Db_lundef=false -Doptimization=1 -Ddebug=true -Demulate_avx512=true)
	$(SANITIZERS) $(call python,sanitize) -m pytest --capture=sys -m "not huge and not measures_memory" $(ARGS)

# oneDNN as on older CPUs.
test-isa:
	$(call build,test,".[test]")
	ONEDNN_MAX_CPU_ISA=AVX2 $(call python,test) -m pytest -m "not huge and not slow" $(ARGS)
	ONEDNN_MAX_CPU_ISA=AVX512_CORE $(call python,test) -m pytest -m "not huge and not slow" $(ARGS)

test-no-onednn:
	$(call build,no-onednn,".[test]",-Donednn=none)
	$(call python,no-onednn) -m pytest -m "not huge" $(ARGS)

# conda-forge's current oneDNN, under conda's own Python, whose libstdc++ it needs.
test-conda:
	test -x .venvs/conda/bin/python || micromamba create --yes --quiet --prefix $(CURDIR)/.venvs/conda \
	  --channel conda-forge python=3.12 pip onednn cmake
	$(call build,conda,".[test]",-Donednn=system -Dcmake_prefix_path=$(CURDIR)/.venvs/conda)
	$(call python,conda) -m pytest -m "not huge" $(ARGS)

test-install:
	tools/check_installs.sh $(PYTHON)

# An editable install, which rebuilds what changed on import.
dev:
	$(call build,dev,--editable ".[test$(comma)lint]")

clean:
	rm -rf .venvs

comma := ,
