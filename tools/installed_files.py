"""Lists the package's files that are installed as they are. Meson has no patterns of its own."""

from pathlib import Path

package = Path(__file__).parent.parent / "pyblasdnn"
for pattern in ("*.py", "*.pyi", "py.typed", "cython_*.pxd"):
    print(*sorted(path.relative_to(package) for path in package.rglob(pattern)))
