"""oneDNN is really linked, and its plans are reused and bounded."""

import numpy as np
import pytest

import pyblasdnn as pb
from pyblasdnn._backends.onednn import library
from support import HAS_ONEDNN, needs_onednn, script, threads


@needs_onednn
@pytest.mark.slow
def test_verbose_mode_shows_the_primitives_and_no_reference_code():
    code = """
        x = np.ones((64, 64), "f4")
        pb.sum([x, x], backend="onednn"), pb.concat([x, x], backend="onednn")
        pb.split(x, 2, 1, backend="onednn")
    """
    executed = [line for line in script(code, ONEDNN_VERBOSE="1").splitlines() if "exec,cpu" in line]
    primitives = [line.split("exec,cpu,")[1].split(",")[:2] for line in executed]
    assert [name.removesuffix("_v2") for name, _ in primitives] == ["sum", "concat", "reorder", "reorder"]
    assert not any(kernel.startswith("ref") for _, kernel in primitives)


@needs_onednn
def test_a_repeated_call_reuses_its_plan_on_new_arrays():
    def calls(value):
        x = np.full((400, 401), value, "f4")
        assert (pb.sum([x, x], scales=[1, 2], backend="onednn") == 3 * value).all()
        assert (pb.concat(pb.split(x, 2, backend="onednn"), 1, backend="onednn") == value).all()

    with threads(1):
        calls(1)
        _, created = library.plan_counts()
        calls(2)
        assert library.plan_counts()[1] == created
    # Threads that overlap need a plan each, so the count is only bounded: by three calls of two shapes at most.
    with threads(2):
        for value in range(100):
            calls(value)
        assert created < library.plan_counts()[1] <= created + 2 * 3 * 2


@needs_onednn
def test_each_scale_gets_its_own_plan_and_the_cache_is_bounded():
    x = np.ones(5, "f4")
    for scale in range(600):
        assert (pb.sum([x], scales=[scale], backend="onednn") == scale).all()
    assert library.plan_counts()[0] <= 256


@pytest.mark.skipif(HAS_ONEDNN, reason="this build has oneDNN")
def test_a_build_without_onednn_says_so(capsys):
    pb.show_config()
    assert "oneDNN: not in this build" in capsys.readouterr().out
    x = np.ones((2, 2), "f4")
    for call in (pb.sum, pb.concat, pb.transpose, lambda xs, **options: pb.gemm(*xs, **options)):
        with pytest.raises(NotImplementedError, match="no oneDNN"):
            call([x, x], backend="onednn")
