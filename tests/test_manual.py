"""The examples in docstrings, in the manual and in examples/ all run."""

import doctest
import inspect
import re
import runpy
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import pyblasdnn
from programs import MINILM_COSINES, PATCH_TARGETS
from pyblasdnn import blas, nn
from pyblasdnn._dropins import registry
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._runtime import team
from support import HAS_ONEDNN, ROOT, cython_module, needs_onednn, python


def test_the_manuals_tables_follow_from_the_rows():
    tool = runpy.run_path(str(ROOT / "tools" / "manual_tables.py"))
    assert tool["PAGE"].read_text() == tool["updated_page"](), "run tools/manual_tables.py"


def test_each_attempt_names_the_function_that_it_matches():
    unnamed = [row.name for row in registry.ROWS if row.attempt and not row.matches]
    assert unnamed == []


PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if ">>>" in page.read_text()
]
DOCUMENTED = [
    getattr(pyblasdnn, name)
    for name in (*pyblasdnn.__all__, "sum", "numpy")
    if name not in ("nn", "matmul")
]
DOCUMENTED += [getattr(nn, name) for name in nn.__all__] + [blas.get_blas_funcs]


def run_examples(text, names):
    if not HAS_ONEDNN and re.search(r">>>.*(onednn|nn\.Conv|_pool)", text):
        pytest.skip("this build has no oneDNN")
    try:
        test = doctest.DocTestParser().get_doctest(text, names, "example", None, 0)
        outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    finally:
        team.use_default_threads()
    assert outcome.attempted > 0 == outcome.failed


@pytest.mark.parametrize("documented", DOCUMENTED, ids=lambda x: x.__name__)
def test_docstring(documented):
    run_examples(documented.__doc__, {"np": np, "pyblasdnn": pyblasdnn, "nn": nn, "blas": blas})


@pytest.mark.parametrize(
    "documented",
    [each for each in DOCUMENTED if callable(each) and each is not blas.get_blas_funcs],
    ids=lambda x: x.__name__,
)
def test_a_docstring_describes_each_parameter(documented):
    headings = re.findall(r"^ *([\w*, ]+?)(?: : .*)?$", documented.__doc__, re.MULTILINE)
    described = {name.lstrip("*") for heading in headings for name in heading.split(", ")}
    assert set(inspect.signature(documented).parameters) <= described
    assert re.search(r"Examples\n *--------\n", documented.__doc__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page):
    run_examples(page.read_text(), {})


@pytest.mark.slow
def test_cython_page(tmp_path):
    source = re.search(
        r"```cython\n(.*?)```", (ROOT / "docs" / "cython.md").read_text(), re.DOTALL
    )[1]
    module, out, wide = (
        cython_module("manual", source, tmp_path),
        np.empty((5, 3, 3)),
        np.empty((2, 3), "f4"),
    )
    assert module.square_each(np.ones((5, 3, 3)), out) == 0
    assert (out == 3).all()
    x, weights = np.vander(np.arange(6.0), 3), np.empty((3, 1))
    assert module.least_squares(x, x @ [[1], [2], [3]], np.empty((3, 3)), weights) == 0
    np.testing.assert_allclose(weights, [[1], [2], [3]], rtol=1e-9)
    if HAS_ONEDNN:
        images, joined = np.arange(72, dtype="f4").reshape(2, 3, 3, 4), np.empty((2, 3, 3, 4), "f4")
        assert module.join_channels(images[:, :1], images[:, 1:], joined) == 0
        assert (joined == images).all()
    assert module.side_by_side(np.zeros((2, 1), "f4"), np.ones((2, 2), "f4"), wide) == 0
    assert wide.tolist() == [[0, 1, 1]] * 2


@pytest.mark.slow
@pytest.mark.parametrize("name", PATCH_TARGETS)
def test_program_gives_the_same_result_under_the_patch(monkeypatch, name):
    monkeypatch.syspath_prepend(ROOT / "examples")
    step = runpy.run_path(str(ROOT / "examples" / f"{name}.py"))["prepare"]()
    with pyblasdnn.patch(), pyblasdnn.trace() as calls:
        result = step()
    assert {call.reason for call in calls if call.backend == "numpy"} <= {Declined.TOO_SMALL.value}
    assert any(call.backend != "numpy" for call in calls)
    np.testing.assert_allclose(result, step(), rtol=1e-3, atol=1e-4)


@pytest.mark.slow
@pytest.mark.skipif(
    not find_spec("tokenizers"), reason="needs the minilm extra, and downloads the model"
)
def test_minilm_agrees_with_plain_numpy(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples" / "minilm")
    prepare = runpy.run_path(str(ROOT / "examples" / "minilm" / "embed.py"))["prepare"]
    expected = prepare("numpy")()
    assert (expected @ expected[0]).argsort()[-2] == 4  # the cat and the kitten that slept
    for form, cosine in MINILM_COSINES.items():
        assert (prepare(form)() * expected).sum(1).min() >= cosine


@pytest.mark.slow
@needs_onednn
@pytest.mark.skipif(
    not all(map(find_spec, ["torch", "safetensors", "PIL"])),
    reason="needs PyTorch and the resnet extra",
)
def test_resnet_agrees_with_pytorch(monkeypatch):
    from sklearn import datasets

    folder, photo = (
        ROOT / "examples" / "resnet",
        Path(datasets.__file__).parent / "images" / "flower.jpg",
    )
    monkeypatch.syspath_prepend(folder)
    names = runpy.run_path(str(folder / "classify.py"))
    ours, theirs = (
        names["load_model"](form)(names["load_image"](photo)) for form in ("fused", "torch")
    )
    assert abs(ours - theirs).max() < 1e-3
    assert (
        f"class {theirs.argmax()}"
        in python(folder / "classify.py", photo, PYTHONPATH=folder).stdout.splitlines()[1]
    )


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#: ]*)#?([^): ]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ]
