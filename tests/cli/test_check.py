"""`pyblasdnn check`, on a NumPy or SciPy that claims to be from the future."""

import textwrap

import pytest

from support import command, may_round_differently, python

pytestmark = pytest.mark.slow

# This `unique` counts in another way, and with this `isin` the process dies.
CHANGES = """
    from numpy.lib import _arraysetops_impl as sets
    def unique1d(*arguments, original=sets._unique1d, **keywords):
        *others, last = original(*arguments, **keywords)
        return (*others, last + (len(others) == 3))
    sets._unique1d = unique1d
    sets._isin = sets._in1d = lambda *_, **__: os._exit(9)
"""
TAKEN = """
    import numpy as np, pyblasdnn, scipy.spatial.distance
    i = np.arange(50_000) * 7919 % 1009
    with pyblasdnn.patch(), pyblasdnn.trace() as calls:
        np.unique(i, return_inverse=True), np.lexsort((i, i))
        scipy.spatial.distance.pdist(i.reshape(500, -1))
    print(*sorted({"unique", "lexsort", "pdist"} & {x.op for x in calls if x.backend == "native"}))
"""


def future(folder, package, version, changes=""):
    """Return the variables with which every Python sees that version."""
    code = f"import os, {package}\n{package}.__version__ = {version!r}\n{textwrap.dedent(changes)}"
    (folder / "sitecustomize.py").write_text(code)
    return {
        "PYTHONPATH": str(folder),
        "XDG_CACHE_HOME": str(folder),
        "PYTHONWARNINGS": "ignore::UserWarning",  # SciPy's own, of a NumPy that is too new
    }


def taken(variables):
    """The calls that are taken, and whether there was a warning."""
    done = python("-c", textwrap.dedent(TAKEN), **variables)
    return done.stdout.split(), "run `pyblasdnn check`" in done.stderr


def check(variables):
    """Why each row stays off, but for those that would on a known version too."""
    done = command("check", "--only=sorting,distances", **variables)
    failures = dict(x.split(" stays off: ") for x in done.stdout.splitlines() if "stays off" in x)
    assert done.returncode == bool(failures), done.stderr
    return {
        name: why
        for name, why in failures.items()
        if not (may_round_differently(name) and why.startswith("our bits differ"))
    }


def test_a_row_whose_original_has_changed_stays_off(tmp_path):
    variables = future(tmp_path, "numpy", "2.99.0", CHANGES)
    assert taken(variables) == ([], True)
    failures = check(variables)
    assert failures.keys() == {"unique", "isin"}
    assert failures["isin"] == "its trial ended with status 9"
    assert taken(variables) == (["lexsort", "pdist"], False)


def test_only_a_whole_record_of_these_very_versions_is_trusted(tmp_path):
    variables = future(tmp_path, "scipy", "1.99.0")
    assert check(variables) == {}
    assert taken(variables) == (["lexsort", "pdist", "unique"], False)

    untrusted = (["lexsort", "unique"], True)
    (record,) = (tmp_path / "pyblasdnn").iterdir()
    whole = record.read_bytes()
    for damaged in (whole[:-20], whole.replace(b"cdist", b"cdisk"), b"\xff"):
        record.write_bytes(damaged)
        assert taken(variables) == untrusted
    record.write_bytes(whole)

    variables = future(tmp_path, "scipy", "1.99.10")
    code = "import scipy, pyblasdnn._dropins.hooks.qualified as q; print(q.path_for('scipy'))"
    record.rename(python("-c", code, **variables).stdout.strip())
    assert taken(variables) == untrusted


def test_tested_versions_need_no_check(tmp_path):
    done = command("check", XDG_CACHE_HOME=str(tmp_path))
    assert (done.returncode, list(tmp_path.iterdir())) == (0, [])
    assert "need no check" in done.stdout
