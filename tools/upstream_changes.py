"""List which of the functions that we match have changed between two of upstream's tags.

    python tools/upstream_changes.py ../numpy v2.5.0 v2.6.0

A row names its function in `matches`, and a kernel in a "Matches" comment, as "path:function".
Read each function that is listed before adding a release to hooks/versions.py.
"""

import argparse
import re
import subprocess
from collections import defaultdict
from pathlib import Path, PurePosixPath

PACKAGE = Path(__file__).resolve().parent.parent / "pyblasdnn"
SOURCES = (".py", ".pyx", ".pxi", ".h", ".hpp", ".cpp")
REFERENCE = re.compile(r'(?:Matches |matches=\(?\s*")((?:numpy|scipy)/[\w/.]+):([\w@]+)')


def references() -> dict[tuple[str, str], set[str]]:
    """Return our files that name each upstream path and function."""
    found = defaultdict(set)
    for source in sorted(PACKAGE.rglob("*")):
        if source.suffix in SOURCES:
            for path, function in REFERENCE.findall(source.read_text()):
                found[path, function].add(str(source.relative_to(PACKAGE)))
    return found


def git(checkout: Path, *arguments: str) -> str:
    """Return what a git command prints."""
    return subprocess.check_output(["git", "-C", checkout, *arguments], text=True)


def definition(text: str, function: str) -> str:
    """Return the text of each definition of a function that starts at the margin."""
    start = rf"^(?:[^\s#/*].*[ *&])?{re.escape(function)}\s*\("
    # It ends before the next line at the margin, other than a part of its head or a directive.
    body = r".*\n(?:(?:[\s{)#].*|\w+:)?\n)*"
    return "".join(re.findall(start + body, text, re.MULTILINE))


def text_at(checkout: Path, tag: str, files: list[str], path: str, function: str) -> str:
    """Return a function's text at a tag, where its file may have another folder or suffix."""
    stem = PurePosixPath(path).name.partition(".")[0]
    namesakes = [each for each in files if PurePosixPath(each).name.partition(".")[0] == stem]
    for candidate in [path] if path in files else namesakes:
        found = definition(git(checkout, "show", f"{tag}:{candidate}"), function)
        if found:
            return found
    return ""


def main() -> None:
    """Print each function that differs, with our files that match it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a clone of NumPy or of SciPy")
    parser.add_argument("old")
    parser.add_argument("new")
    options = parser.parse_args()
    tags = (options.old, options.new)
    files = {
        tag: git(options.checkout, "ls-tree", "-r", "--name-only", tag).splitlines() for tag in tags
    }

    unchanged = 0
    for (path, function), ours in sorted(references().items()):
        project = path.partition("/")[0]
        if f"{project}/__init__.py" not in files[options.new]:
            continue
        old, new = (text_at(options.checkout, tag, files[tag], path, function) for tag in tags)
        if not new:
            verdict = f"not in {options.new}"
        elif not old:
            verdict = f"not in {options.old}"
        elif old != new:
            verdict = "changed"
        else:
            unchanged += 1
            continue
        print(f"{path}:{function} {verdict}; see {', '.join(sorted(ours))}")
    print(f"{unchanged} unchanged")


if __name__ == "__main__":
    main()
