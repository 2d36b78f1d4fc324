"""Build the manual and the reference of the Python and Cython API as a site, with Sphinx.

    python tools/build_site.py FOLDER

The pages are written to be read in the repository. They are copied here, with links that work in
a site, beside reference pages from the docstrings and the public .pxd files.
"""

import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from sphinx.cmd.build import build_main

import pyblasdnn
from pyblasdnn import nn

ROOT = Path(__file__).resolve().parent.parent
CYTHON_MODULES = ("cython_blas", "cython_lapack", "cython_onednn", "cython_api")
SUBMODULES = ("blas", "nn")

CONFIGURATION = """
project = "pyblasdnn"
copyright = "the pyblasdnn developers"
html_title = f"pyblasdnn {release}"
html_theme = "furo"
html_theme_options = {"light_css_variables": {"code-font-size": "72%"}}  # to fit 100 columns
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc"]
myst_heading_anchors = 3
default_role = "literal"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
numpydoc_show_class_members = False
"""


def for_the_site(page: Path) -> str:
    """Return a page's text. The README is the index, and links to source code become plain text."""

    def relinked(link: re.Match[str]) -> str:
        text, target = link.groups()
        path = target.partition("#")[0]
        if not path or "://" in path or path.endswith((".md", ".svg")):
            return link[0].replace("README.md", "index.md")
        return text

    return re.sub(r"\[([^]\[]+)\]\(([^) ]+)\)", relinked, page.read_text())


def contents(caption: str, pages: list[str]) -> str:
    """Return one section of the side bar."""
    return "\n".join(["", "```{toctree}", ":hidden:", f":caption: {caption}", *pages, "```", ""])


def python_reference(module: str, names: list[str]) -> str:
    """Return the page of a module's functions and classes."""
    lines = [module, "=" * len(module), "", f".. automodule:: {module}", ""]
    for name in names:
        if isinstance(getattr(sys.modules[module], name), type):
            lines += [f".. autoclass:: {name}", "   :members:", "   :special-members: __call__", ""]
        else:
            lines += [f".. autofunction:: {name}", ""]
    return "\n".join(lines)


def cython_reference(module: str) -> str:
    """Return the page of a .pxd file, with each routine's formula above its declarations."""
    text = (ROOT / "pyblasdnn" / f"{module}.pxd").read_text()
    header, *blocks = re.split(r"\n\n+", text.strip())
    lines = [f"# pyblasdnn.{module}", "", "```text", re.sub(r"(?m)^# ?", "", header), "```"]
    for block in blocks:
        comment = re.match(r"(#.*\n)*", block + "\n")
        assert comment
        code = block[comment.end() :]
        if not code or code.startswith(("from ", "cimport ")):
            continue
        name = re.search(r"(?:enum:?|fused|struct)\s+(\w+)|(\w+)\(", code)
        assert name
        formula, *remarks = re.sub(r"(?m)^# ?", "", comment[0]).splitlines() or [""]
        if " = " in formula:
            formula = f"`{formula}`"
        lines += ["", f"## {name[1] or name[2]}", "", formula, "", *remarks]
        lines += ["", "```cython", code, "```"]
    return "\n".join(lines) + "\n"


def write_sources(folder: Path) -> None:
    """Write everything that Sphinx reads."""
    (folder / "conf.py").write_text(f"release = {pyblasdnn.__version__!r}{CONFIGURATION}")
    shutil.copytree(ROOT / "docs", folder / "docs")
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        (folder / page.relative_to(ROOT)).write_text(for_the_site(page))

    reference = folder / "reference"
    reference.mkdir()
    # `matmul` has NumPy's own docstring.
    functions = sorted({*pyblasdnn.__all__, "sum"} - {*SUBMODULES, "matmul"}, key=str.lower)
    listed = {
        "pyblasdnn": functions,
        nn.__name__: nn.__all__,
        pyblasdnn.blas.__name__: ["get_blas_funcs"],
        pyblasdnn.numpy.__name__: [],
    }
    for module, names in listed.items():
        (reference / f"{module}.rst").write_text(python_reference(module, names))
    for module in CYTHON_MODULES:
        (reference / f"{module}.md").write_text(cython_reference(module))

    # The side bar follows the README's table of pages.
    index = (folder / "README.md").rename(folder / "index.md")
    text = index.read_text()
    manual = re.findall(r"^\| \[[^]]+\]\((\S+\.md)\)", text, re.MULTILINE)
    text += contents("Manual", manual)
    text += contents("Python reference", [f"reference/{module}.rst" for module in listed])
    text += contents("Cython reference", [f"reference/{module}" for module in CYTHON_MODULES])
    index.write_text(text)


if __name__ == "__main__":
    with TemporaryDirectory() as sources:
        write_sources(Path(sources))
        sys.exit(build_main(["--fail-on-warning", "--quiet", "--fresh-env", sources, sys.argv[1]]))
