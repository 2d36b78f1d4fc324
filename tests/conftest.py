import pytest
from hypothesis import HealthCheck, settings

from pyblasdnn._backends.native import kernels
from pyblasdnn._backends.onednn import routines
from pyblasdnn._engine import tuning
from pyblasdnn._engine.layer import tuned  # noqa: F401  (own_kernels overrides one of its numbers)
from pyblasdnn._engine.tuning import NEVER
from support import threads, without_thresholds

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=200,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest first, so that parallel workers finish together."""
    items.sort(key=lambda item: item.get_closest_marker("upstream") is None)


@pytest.fixture(params=kernels.LEVELS)
def level(request):
    """Each instruction set that this CPU has."""
    tuning.use_level(request.param)
    yield request.param
    tuning.use_level(kernels.LEVELS[-1])


@pytest.fixture(params=["serial", "parallel"])
def team(request):
    """One thread, and then three on arrays of any size."""
    with (
        threads(1 if request.param == "serial" else 3),
        without_thresholds("min_parallel", "min_nogil"),
    ):
        yield


@pytest.fixture
def own_kernels():
    """Keeps a new Linear off oneDNN, and products off BLAS, on any CPU."""
    with tuning.overridden(
        min_primitive_weights=NEVER, min_blas_work=NEVER, min_blas_gemv_items=NEVER
    ):
        yield


@pytest.fixture
def small_int8():
    """Sends int8 to oneDNN on any CPU. Without VNNI, only weights in [-64, 63] are exact."""
    routines.assume_int8_is_exact(True)
    yield
    routines.assume_int8_is_exact(False)
