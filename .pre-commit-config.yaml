# The same checks as CI's, from the same Makefile: pip install pre-commit && pre-commit install
repos:
  - repo: local
    hooks:
      - id: style
        name: ruff, cython-lint and clang-format
        entry: make lint-style
        language: system
        pass_filenames: false
      - id: types
        name: mypy and stubtest
        entry: make lint-types
        language: system
        pass_filenames: false
        files: \.(py|pyi|pyx|pxi)$
