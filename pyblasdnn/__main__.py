"""``python -m pyblasdnn`` is the `pyblasdnn` command."""

from pyblasdnn._cli.main import main

if __name__ == "__main__":
    main()
