"""Leaving the patch on, and switching it off."""

import os
import subprocess
import sys
import sysconfig
import threading
import venv
from pathlib import Path

import numpy as np
import pytest

import pyblasdnn as pb
from support import IS_PATCHED, command, needs, script
from system import IS_WINDOWS, scripts_of

PRINT = f"{IS_PATCHED}print(is_patched()[0])"


class Environment:
    """A venv of its own, which sees this one's packages."""

    def __init__(self, folder):
        venv.create(folder, symlinks=not IS_WINDOWS)
        self.folder = folder
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
        self.link = self.packages / "0-link.pth"
        self.link.write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})")

    def run(self, *arguments, **variables):
        scripts = scripts_of(self.folder)
        return subprocess.run(
            [scripts / "python", "-P", *arguments],
            capture_output=True,
            text=True,
            cwd=self.folder,
            env=os.environ | {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"} | variables,
            timeout=300,
        )

    def python(self, *arguments, **variables):
        done = self.run(*arguments, **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture
def enabled(tmp_path):
    environment = Environment(tmp_path)
    assert "The patch is on" in environment.python("-m", "pyblasdnn", "enable")
    return environment


@pytest.mark.slow
def test_enable_disable_and_the_variable(enabled):
    assert enabled.python("-c", PRINT) == enabled.python("-I", "-c", PRINT) == "True\n"
    assert enabled.python("-c", PRINT, PYBLASDNN="0") == "False\n"
    assert enabled.python("-m", "pyblasdnn", "run", "--skip=products", "-c", PRINT) == "False\n"
    compared = enabled.python("-m", "pyblasdnn", "compare", "--rounds=1", "-c", PRINT)
    assert "differs: 'False' became 'True'" in compared
    for _ in range(2):
        assert "The patch is off" in enabled.python("-m", "pyblasdnn", "disable")
    assert enabled.python("-c", PRINT) == "False\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    "body",
    [
        "import multiprocessing as m;"
        "print(m.get_context('spawn').Pool(1).map(is_patched, [0])[0][0])",
        "import subprocess, sys; subprocess.run([sys.executable, '-m', 'pytest', '-qs', __file__])",
        pytest.param(
            "from joblib import Parallel, delayed;"
            "print(Parallel(2)([delayed(is_patched)()])[0][0])",
            marks=needs("joblib"),
        ),
        pytest.param(
            "from jupyter_client.manager import start_new_kernel;"
            "manager, client = start_new_kernel(kernel_name='python3');"
            f"client.execute_interactive({PRINT!r}, timeout=120);"
            "manager.shutdown_kernel(now=True)",
            marks=needs("ipykernel"),
        ),
    ],
    ids=["multiprocessing", "pytest", "joblib", "jupyter"],
)
def test_every_python_of_the_environment_is_patched(enabled, body):
    code = f"{IS_PATCHED}def test_it(): print(is_patched()[0])\nif __name__ == '__main__': {body}"
    (enabled.folder / "test_it.py").write_text(code)
    assert enabled.python("test_it.py", IPYTHONDIR=str(enabled.folder)).startswith("True\n")


@pytest.mark.slow
def test_a_program_without_numpy_loads_one_module_more(enabled):
    listing = ("-c", "import sys; print(*sys.modules)")
    with_us = set(enabled.python(*listing).split())
    enabled.python("-m", "pyblasdnn", "disable")
    assert with_us - set(enabled.python(*listing).split()) == {"_pyblasdnn_startup"}


@pytest.mark.slow
def test_python_starts_cleanly_once_the_package_is_gone(enabled):
    enabled.link.unlink()
    done = enabled.run("-W", "error", "-c", "print('ran')")
    assert (done.returncode, done.stdout, done.stderr) == (0, "ran\n", "")


@pytest.mark.slow
def test_an_environment_that_cannot_be_written_gets_a_clear_error(tmp_path):
    environment = Environment(tmp_path)
    (environment.packages / "pyblasdnn.pth").mkdir()  # since permissions do not stop root
    done = environment.run("-m", "pyblasdnn", "enable")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "cannot change" in done.stderr
    assert "use `pyblasdnn run`" in done.stderr


@pytest.mark.slow
def test_the_variable_switches_off_every_way_in(tmp_path):
    code = f"import pyblasdnn, numpy; pyblasdnn.patch(workers=True){PRINT}\n"
    code += "print(pyblasdnn.numpy.dot is numpy.dot); pyblasdnn.show_config()"
    printed = command("run", "-c", code, cwd=tmp_path, PYBLASDNN="0").stdout
    assert printed.startswith("False\nTrue\n")
    assert "PYBLASDNN=0 keeps the patch off" in printed
    assert command("compare", "-c", "1", PYBLASDNN="0").returncode == 2


@pytest.mark.slow
@pytest.mark.parametrize("path", [None, "elsewhere"])
def test_workers_are_patched_for_as_long_as_a_handle_asks(monkeypatch, path):
    def is_child_patched():
        return subprocess.check_output([sys.executable, "-P", "-c", PRINT], text=True) == "True\n"

    monkeypatch.delenv("PYTHONPATH", raising=False)
    if path:
        monkeypatch.setenv("PYTHONPATH", path)
    before = dict(os.environ)
    with pb.patch(only=["products"]):
        assert dict(os.environ) == before
        with pb.patch(only=["sums"], workers=True):
            with pb.patch(only=["products"], workers=True):
                assert is_child_patched()
            assert not is_child_patched()
    assert dict(os.environ) == before


@pytest.mark.slow
def test_the_team_keeps_to_slurms_share():
    assert script("print(pb.get_num_threads())", SLURM_CPUS_PER_TASK="1") == "1\n"


def test_unpatched_holds_for_one_thread_and_nests():
    x = np.eye(30)
    barrier = threading.Barrier(4, timeout=60)
    shared = pb.unpatched()
    found = {}

    def is_taken():
        barrier.wait()
        with pb.trace() as calls:
            x @ x
        barrier.wait()
        return bool(calls)

    def leaving(name):
        with shared:
            with pytest.raises(ZeroDivisionError), pb.unpatched():
                found[name] = [is_taken()]
                raise ZeroDivisionError
            found[name].append(is_taken())
        found[name].append(is_taken())

    def staying(name):
        found[name] = [is_taken() for _ in range(3)]

    with pb.patch():
        targets = [leaving, staying, leaving, staying]
        threads = [threading.Thread(target=x, args=[name]) for name, x in enumerate(targets)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert [found[name] for name in range(4)] == [[False, False, True], [True] * 3] * 2


@pytest.mark.slow
def test_sharing_some_parts_takes_none_from_the_workers_of_an_enabled_python(enabled):
    code = (
        "import subprocess, sys, pyblasdnn; pyblasdnn.patch(only=['sums'], workers=True); "
        f"subprocess.run([sys.executable, '-P', '-c', {PRINT!r}])"
    )
    assert enabled.python("-c", code) == "True\n"
