"""`pyblasdnn run` and `compare`."""

import importlib.metadata
import json
import os
import re
import subprocess
import sys
import textwrap
import venv

import pytest

from support import IS_PATCHED, command, needs, python
from system import IS_WINDOWS, IS_WINE, forks, on_posix, scripts_of

pytestmark = pytest.mark.slow
JOB = "job.bat" if IS_WINDOWS else "job.sh"
IN_A_POOL = (
    "import multiprocessing\n"
    "print(multiprocessing.get_context({!r}).Pool(1).map(is_patched, [0])[0][0], 1)"
)


@pytest.mark.parametrize(
    "program", [["app.py"], ["-m", "app"], ["-c", "exec(open('app.py').read())"], ["package"]]
)
@pytest.mark.parametrize("ending", ["sys.exit(3)", "1 / 0", "os.kill(os.getpid(), 15)"])
def test_run_behaves_as_python_does(tmp_path, program, ending):
    code = (
        "import os, sys, numpy\nprint(sys.argv, sys.path, __name__, "
        f"sorted(globals()), flush=True)\n{ending}"
    )
    (tmp_path / "package").mkdir()
    for name in ("app.py", "package/__main__.py"):
        (tmp_path / name).write_text(code)
    arguments = [*program, "--report", "-m", "x"]
    plain = subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, cwd=tmp_path
    )
    ours = command("run", *arguments, cwd=tmp_path)
    assert (ours.returncode, ours.stdout, ours.stderr) == (
        plain.returncode,
        plain.stdout,
        plain.stderr,
    )


@pytest.mark.parametrize("flags", [[], ["-I"], ["-O", "-W", "error"]])
def test_a_program_may_set_its_limits_before_importing_numpy(flags):
    code = (
        "import os; os.environ['OPENBLAS_NUM_THREADS'] = "
        f"'1'{IS_PATCHED}print(is_patched(), __debug__)"
    )
    assert (
        python(*flags, "-m", "pyblasdnn", "run", "-c", code).stdout
        == f"(True, 1) {'-O' not in flags}\n"
    )


@pytest.mark.parametrize(
    ("option", "expected"), [("--only=sums,moves", "False"), ("--skip=sums", "True")]
)
def test_parts_can_be_chosen(option, expected):
    assert (
        command("run", *option.split("="), "-c", f"{IS_PATCHED}print(is_patched()[0])").stdout
        == f"{expected}\n"
    )


@pytest.mark.parametrize(
    "body",
    [
        IN_A_POOL.format("spawn"),
        pytest.param(IN_A_POOL.format("forkserver"), marks=forks),
        pytest.param(
            "from joblib import Parallel, cpu_count, delayed\n"
            "print(*Parallel(max(2, cpu_count()))([delayed(is_patched)()])[0])",
            marks=needs("joblib"),
        ),
        pytest.param(
            "from distributed import Client\n"
            "with Client(n_workers=1, host='127.0.0.1', dashboard_address=None) as client:\n"
            "    print(*client.submit(is_patched).result())",
            marks=needs("distributed"),
        ),
    ],
    ids=["spawn", "forkserver", "joblib", "dask"],
)
def test_workers_are_patched_within_their_limits(tmp_path, body):
    (tmp_path / "app.py").write_text(
        f"{IS_PATCHED}if __name__ == '__main__':\n{textwrap.indent(body, '    ')}"
    )
    assert command("run", tmp_path / "app.py").stdout == "True 1\n"


def test_a_child_python_without_pyblasdnn_is_unharmed(tmp_path):
    venv.create(tmp_path / "bare")
    (tmp_path / "sitecustomize.py").write_text("MARK = 'own'")
    child = [
        str(scripts_of(tmp_path / "bare") / "python"),
        "-P",
        "-c",
        "import sitecustomize, sys; print(sitecustomize.MARK, len(sys.meta_path))",
    ]
    done = command(
        "run", "-c", f"import subprocess; subprocess.run({child})", PYTHONPATH=str(tmp_path)
    )
    assert (done.stdout, done.stderr) == ("own 3\n", "")


@pytest.mark.parametrize(
    ("code", "status", "printed"),
    [
        (
            "print(1.5, 'x')",
            0,
            r"gain +\d+\.\d\dx \(spread [\d.]+ to [\d.]+ over 2 rounds\).*\noutput +matched\n",
        ),
        ("print(1.0000001 if patched else 1.0)", 0, "matched, with numbers within"),
        ("print(1.1 if patched else 1.0)", 0, "differs: '1.0' became '1.1'"),
        ("pass", 0, "output +not checked"),
        ("print('1 23' if patched else '12 3')", 0, "differs: '12 3' became '1 23'"),
        (
            "print([-2.2e-17,  0.0] if patched else [1.1e-17, 3e-16])",
            0,
            "matched, with numbers within",
        ),
        ("print(os.getpid())", 0, "so does the output of two plain runs"),
        ("assert not patched", 1, "the patched run failed with status 1"),
    ],
)
def test_compare(tmp_path, code, status, printed):
    code = f"import os; patched = 'sums' in os.environ['PYBLASDNN_PARTS']; {code}"
    done = command("compare", "--rounds", 2, "--json", tmp_path / "saved.json", "-c", code)
    saved = json.loads((tmp_path / "saved.json").read_text())
    assert done.returncode == status == bool(saved["failure"])
    assert re.search(printed, done.stdout)
    assert status or not done.stderr  # no progress bar, since this is no terminal
    assert status or len(saved["patched"]["cpu_seconds"]) == 2
    # Wine keeps no accounts of a job.
    assert status or IS_WINE or re.search("CPU time .* peak memory", done.stdout)


@on_posix("pseudo-terminals")
def test_compare_draws_its_progress_on_a_terminal():
    reader, terminal = os.openpty()
    subprocess.run(
        [sys.executable, "-Pm", "pyblasdnn", "compare", "--rounds=1", "-c", "1"],
        stderr=terminal,
        check=True,
    )
    assert b"1/2 plain" in os.read(reader, 4096)
    os.close(reader)
    os.close(terminal)


def test_the_version_is_the_packages():
    assert command("--version").stdout == f"pyblasdnn {importlib.metadata.version('pyblasdnn')}\n"


@pytest.mark.parametrize("program", ["script.py", "-m pytest"])
def test_a_program_in_place_of_a_command_gets_a_suggestion(program):
    done = command(*program.split())
    assert done.returncode == 2
    assert f"`pyblasdnn run {program}`" in done.stderr


@pytest.mark.parametrize(
    ("patched", "is_noise"),
    [
        ([1.0, 2.1, 1.0], True),
        ([1.99] * 5, True),
        ([1.0, 1.1, 1.2], False),
        ([2.22, 2.2, 2.17], False),
        ([2.3, 2.1, 2.02], True),
    ],
)
def test_compare_tells_a_gain_from_noise(patched, is_noise):
    from pyblasdnn._cli.compare import Run, _summary

    plain, ours = (
        [Run(seconds, 0, 0, 0, "", "") for seconds in side]
        for side in ([2.0] * len(patched), patched)
    )
    assert _summary(plain, ours)["is_noise"] == is_noise


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "compare",
        "run no-such-command",
        "run missing.py",
        "run -m",
        "run --only nonsense -c 1",
        "run --fast -c 1",
        "compare --rounds 0 -c 1",
        "compare --json /no/such/folder/x -c 1",
        "walk",
    ],
)
def test_a_bad_command_gets_one_line_and_status_2(arguments):
    done = command(*arguments.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert done.stderr.startswith("pyblasdnn: error: ")


@pytest.mark.slow
def test_run_keeps_the_path_that_python_would_make(tmp_path):
    (tmp_path / "app.py").write_text("import sys; print(sys.path)")
    plain, ours = (
        python(*launcher, tmp_path / "app.py", PYTHONPATH=str(tmp_path / "lib")).stdout
        for launcher in ((), ("-m", "pyblasdnn", "run"))
    )
    assert ours == plain
    assert repr(str(tmp_path / "lib")) in ours


@pytest.mark.parametrize(
    "words",
    ["pytest -qs test_it.py", "python -u test_it.py", os.path.join(".", JOB), JOB, "script"],
)
def test_run_takes_any_command(tmp_path, words):
    code = f"{IS_PATCHED}print('patched', is_patched()[0])\ndef test_it(): pass\n"
    (tmp_path / "test_it.py").write_text(code)
    (tmp_path / "script").write_text(f"#!/nowhere/python\n{code}")
    first_line = "@echo off" if IS_WINDOWS else "#!/bin/sh"
    (tmp_path / JOB).write_text(f"{first_line}\n{sys.executable} test_it.py\n")
    for name in ("script", JOB):
        (tmp_path / name).chmod(0o755)
    done = command("run", *words.split(), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "patched True" in done.stdout


def test_run_alone_is_python_itself(tmp_path):
    done = command("run", input=f"{IS_PATCHED}print(is_patched()[0])", cwd=tmp_path)
    assert done.stdout == "True\n"


def test_the_plain_side_is_plain_when_compare_itself_is_patched(tmp_path):
    code = f"{IS_PATCHED}print(is_patched()[0])"
    done = command("run", "pyblasdnn", "compare", "--rounds=1", "-c", code, cwd=tmp_path)
    assert "differs: 'False' became 'True'" in done.stdout
