"""Runs SciPy's and scikit-learn's own installed tests under `pyblasdnn run --verify`.

None may fail only under the patch, and no call may mismatch. Arguments replace the modules below.
Verifying leaves most small calls to NumPy, so `--unverified` as the first argument turns it off.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

SCIPY = """
    stats.tests.test_resampling stats.tests.test_multivariate stats.tests.test_kdeoth
    stats.tests.test_entropy
    linalg.tests.test_basic linalg.tests.test_decomp linalg.tests.test_matfuncs
    linalg.tests.test_solvers
    spatial.tests.test_distance spatial.transform cluster ndimage.tests.test_interpolation
    ndimage.tests.test_measurements signal.tests.test_spectral interpolate.tests.test_rbfinterp
    sparse.linalg._isolve optimize.tests.test_least_squares special.tests.test_logsumexp
"""
SCIKIT_LEARN = """
    metrics.tests.test_pairwise metrics.tests.test_regression utils.tests.test_extmath
    utils.tests.test_validation
    decomposition preprocessing.tests.test_data covariance mixture cluster.tests.test_k_means
    cross_decomposition
    linear_model.tests.test_ridge linear_model.tests.test_base gaussian_process.tests.test_gpr
    neural_network
    tests.test_discriminant_analysis tests.test_naive_bayes
"""
MODULES = [
    *(f"scipy.{name}" for name in SCIPY.split()),
    *(f"sklearn.{name}" for name in SCIKIT_LEARN.split()),
]


def outcomes(launcher: list[str], *arguments: str) -> dict[str, bool]:
    """Whether each test passed."""
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results.xml")
        options = [
            "-q",
            "--tb=line",
            "-c",
            os.devnull,
            "--rootdir=/",
            "-p",
            "no:cacheprovider",
            "-W",
            "ignore",
        ]
        options += ["-m", "not slow and not xslow", f"--junitxml={results}"]
        command = [sys.executable, *launcher, "-m", "pytest", *options, *arguments]
        errors = subprocess.run(command, cwd=folder, stderr=subprocess.PIPE, text=True).stderr
        print(errors, end="", flush=True)
        return (
            {f"{arguments[-1]}::verification": False}
            if "MISMATCH" in errors
            else {
                f"{case.get('classname')}::{case.get('name')}": case.find("failure")
                is case.find("error")
                is None
                for case in ElementTree.parse(results).iter("testcase")
                if case.find("skipped") is None
            }
        )


def main() -> None:
    modules = sys.argv[1:]
    launcher = ["-m", "pyblasdnn", "run"]
    if modules[:1] == ["--unverified"]:
        del modules[0]
    else:
        launcher.append("--verify")
    count, broken = 0, []
    for module in modules or MODULES:
        patched = outcomes(launcher, "--pyargs", module)
        failed = [test for test, has_passed in patched.items() if not has_passed]
        names = {test.rpartition("::")[2].partition("[")[0] for test in failed}
        plain = outcomes([], "-k", " or ".join(names), "--pyargs", module) if failed else {}
        broken += (
            [test for test in failed if plain.get(test, True)]
            if patched
            else [f"{module} has no tests"]
        )
        count += len(patched)
    print(f"{count} tests ran, and {len(broken)} failed only under the patch", *broken, sep="\n")
    sys.exit(bool(broken))


if __name__ == "__main__":
    main()
