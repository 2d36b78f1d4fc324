"""Lists the package's files that match some patterns, which Meson cannot."""

import sys
from pathlib import Path

package = Path(__file__).parent.parent / "pyblasdnn"
for pattern in sys.argv[1:]:
    print(*sorted(path.relative_to(package).as_posix() for path in package.rglob(pattern)))
