"""oneDNN is really linked, and its plans are reused and bounded."""

import numpy as np
import pytest

import pyblasdnn as pb
from pyblasdnn._backends.onednn import library
from support import HAS_ONEDNN, needs_onednn, primitives_in, script, threads


@needs_onednn
@pytest.mark.slow
def test_the_trace_names_the_primitive_that_ran():
    calls = {
        "pb.sum([x, x], backend='onednn')": "sum",
        "pb.concat([x, x], backend='onednn')": "concat",
        "pb.concat([large, large], 1, backend='onednn')": "concat",
        "pb.concat([large, large], 0, backend='onednn')": "reorder",
        "pb.split(x, 2, 1, backend='onednn')": "reorder",
        "pb.transpose(x, backend='onednn')": "reorder",
        "conv(image)": "convolution",  # and no reorder, since its weights are packed by now
        "pb.nn.max_pool(image, 2)": "pooling",
        "pb.nn.avg_pool(image, 2)": "pooling",
    }
    code = f"""
        pb.set_num_threads(2)
        x, large, image = (
            np.ones((64, 64), "f4"), np.ones((1000, 1000), "f4"), np.ones((2, 16, 20, 20), "f4")
        )
        conv = pb.nn.Conv(np.ones((16, 16, 3, 3)))
        conv(image)
        for call in {list(calls)}:
            print("begin", flush=True)
            with pb.trace() as records:
                eval(call)
            print("traced", records[0].backend, records[0].kernel, flush=True)
    """
    _, *sections = script(code, ONEDNN_VERBOSE="1").split("begin\n")
    for section, primitive in zip(sections, calls.values(), strict=True):
        assert primitives_in(section) == {primitive}
        assert section.endswith(f"traced onednn {primitive}\n")
        assert ",ref" not in section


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
    # Threads that overlap need a plan each, so the count is only bounded: by three calls of two
    # shapes at most.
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
    for call in (
        lambda: pb.nn.Conv(np.ones((1, 1, 1))),
        lambda: pb.nn.max_pool(np.ones((1, 1, 1)), 1),
    ):
        with pytest.raises(NotImplementedError, match="no oneDNN"):
            call()
