"""The rows for the draws of `Generator` and `RandomState`, and so of `np.random.*`."""

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.interceptor import Items
from pyblasdnn._dropins.random import sizes, tuned
from pyblasdnn._dropins.row import Row, Through


def _modern(call: str) -> Example:
    """Return an example on a new Generator. Two more draws show the state that it is left in."""
    return Example(
        f"(g := np.random.default_rng(7)).{call}, g.integers(99), g.random()", dtypes="d"
    )


def _legacy(call: str) -> Example:
    """The same, on a RandomState."""
    return Example(f"(g := np.random.RandomState(7)).{call}, g.randn(), g.rand()", dtypes="d")


ROWS = [
    Row(
        name="Generator.random",
        catches="numpy.random._generator:Generator.random",
        matches="numpy/random/src/distributions/distributions.c:random_standard_uniform_fill",
        attempt="random.attempts:random",
        starts_at=sizes.draws_size(place=1),
        examples=[_modern("random(301)"), _modern("random(301, 'f4')")],
        proves_bits=True,
    ),
    Row(
        name="Generator.uniform",
        catches="numpy.random._generator:Generator.uniform",
        matches="numpy/random/src/distributions/distributions.c:random_uniform",
        attempt="random.attempts:uniform",
        starts_at=sizes.draws_size(place=3),
        examples=[_modern("uniform(-1.1, 2.3, (7, 43))")],
        proves_bits=True,
    ),
    Row(
        name="Generator.standard_normal",
        catches="numpy.random._generator:Generator.standard_normal",
        matches="numpy/random/src/distributions/distributions.c:random_standard_normal",
        attempt="random.attempts:standard_normal",
        starts_at=sizes.draws_size(place=1),
        examples=[_modern("standard_normal(999)"), _modern("standard_normal(999, 'f4')")],
        proves_bits=True,
    ),
    Row(
        name="Generator.normal",
        catches="numpy.random._generator:Generator.normal",
        matches="numpy/random/src/distributions/distributions.c:random_normal",
        attempt="random.attempts:normal",
        starts_at=sizes.draws_size(place=3),
        examples=[_modern("normal(1.1, 2.3, 999)")],
        proves_bits=True,
    ),
    Row(
        name="Generator.integers",
        catches="numpy.random._generator:Generator.integers",
        matches="numpy/random/src/distributions/distributions.c:random_bounded_uint64_fill",
        attempt="random.attempts:integers",
        starts_at=sizes.draws_size(place=3),
        examples=[
            _modern("integers(-5, 3 << 30, 301)"),
            _modern("integers(3 << 61, size=301)"),
            _modern("integers(100, size=301, dtype='u1')"),
        ],
        proves_bits=True,
    ),
    Row(
        name="Generator.shuffle",
        catches="numpy.random._generator:Generator.shuffle",
        matches="numpy/random/_generator.pyx:_shuffle_raw",
        attempt="random.attempts:shuffle",
        starts_at=Items(argument=1, at_least=tuned.min_dropin_shuffled_items),
        examples=[_modern("permutation(301)")],
        proves_bits=True,
    ),
    Row(
        name="RandomState.random_sample",
        catches="numpy.random.mtrand:RandomState.random_sample",
        matches="numpy/random/src/distributions/distributions.c:random_standard_uniform_fill",
        attempt="random.attempts:random_sample",
        starts_at=sizes.draws_size(place=1),
        examples=[_legacy("rand(7, 99)")],
        proves_bits=True,
    ),
    Row(
        name="RandomState.uniform",
        catches="numpy.random.mtrand:RandomState.uniform",
        matches="numpy/random/src/distributions/distributions.c:random_uniform",
        attempt="random.attempts:legacy_uniform",
        starts_at=sizes.draws_size(place=3),
        examples=[_legacy("uniform(-1.1, 2.3, 301)")],
        proves_bits=True,
    ),
    Row(
        name="RandomState.standard_normal",
        catches="numpy.random.mtrand:RandomState.standard_normal",
        matches="numpy/random/src/legacy/legacy-distributions.c:legacy_gauss",
        attempt="random.attempts:legacy_standard_normal",
        starts_at=sizes.draws_size(place=1),
        examples=[_legacy("randn(999)")],
        proves_bits=True,
    ),
    Row(
        name="RandomState.normal",
        catches="numpy.random.mtrand:RandomState.normal",
        matches="numpy/random/src/legacy/legacy-distributions.c:legacy_normal",
        attempt="random.attempts:legacy_normal",
        starts_at=sizes.draws_size(place=3),
        examples=[_legacy("normal(1.1, 2.3, 999)")],
        proves_bits=True,
    ),
    Row(
        name="RandomState.randint",
        catches="numpy.random.mtrand:RandomState.randint",
        matches="numpy/random/src/distributions/distributions.c:random_bounded_uint64_fill",
        attempt="random.attempts:randint",
        starts_at=sizes.draws_size(place=3),
        examples=[_legacy("randint(-5, 600, 301)"), _legacy("randint(0, 3 << 61, 301, 'i8')")],
        proves_bits=True,
    ),
    Row(
        name="RandomState.shuffle",
        catches="numpy.random.mtrand:RandomState.shuffle",
        matches="numpy/random/mtrand.pyx:_shuffle_raw",
        attempt="random.attempts:legacy_shuffle",
        starts_at=Items(argument=1, at_least=tuned.min_dropin_shuffled_items),
        examples=[_legacy("permutation(301)")],
        proves_bits=True,
    ),
    Row(
        name="Generator.permutation",
        catches=Through("Generator.shuffle"),
        examples=[_modern("permutation(np.eye(40))")],
    ),
    Row(
        name="Generator.choice",
        catches=Through("Generator.integers"),
        examples=[_modern("choice(40, 301)")],
    ),
    Row(
        name="rand",
        catches=Through("RandomState.random_sample"),
        examples=[_legacy("rand(301)")],
    ),
    Row(
        name="randn",
        catches=Through("RandomState.standard_normal"),
        examples=[_legacy("randn(7, 43)")],
    ),
    Row(
        name="RandomState.permutation",
        catches=Through("RandomState.shuffle"),
        examples=[_legacy("permutation(np.eye(40))")],
    ),
    Row(
        name="RandomState.choice",
        catches=Through("RandomState.randint"),
        examples=[_legacy("choice(40, 301)")],
    ),
]
