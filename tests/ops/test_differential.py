import pytest

from differential import run_case


@pytest.mark.parametrize("first", range(0, 10_000, 1000))
def test_seeded_cases(first):
    for seed in range(first, first + 1000):
        run_case(seed)
