"""Attempts at ndimage's minimum, maximum and rank filters, and at its morphology."""

from typing import Any

from numpy.typing import NDArray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import (
    array,
    attempt,
    dense,
    integer,
    require,
    require_apart,
    require_finite,
    require_one_order,
)
from pyblasdnn._dropins.common import selection_network
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.filters import codes, stencils
from pyblasdnn._dropins.filters.images import edge_and_fill, items_before, on_one_axis, operands, window_before
from pyblasdnn._dropins.filters.stencils import Taps
from pyblasdnn._dropins.filters.tuned import tuned

# The narrowest dtype with a kernel that holds every value of each. ndimage takes the rest through double too.
COMPARED_AS = {"B": "B", "H": "H", "b": "f", "h": "f", "f": "f"}
PIECE_ITEMS = 1 << 16


def _exactly(values: NDArray, dtype: Any) -> NDArray:
    """ndimage's routines differ in where they round a number that the image's dtype cannot hold."""
    with np.errstate(all="ignore"):
        converted = values.astype(dtype)
    require((converted == values).all(), Declined.SPECIAL_VALUES)
    return converted


def _comparable(source: NDArray, target: NDArray, mode: Any, cval: Any) -> tuple[int, NDArray]:
    edge, fill = edge_and_fill(mode, cval)
    require(source.dtype.char not in "lL" or not fill.any(), Declined.DTYPE)
    require_one_order(source, fill)
    # A double and an integer are narrowed differently.
    compute = COMPARED_AS.get(source.dtype.char, "d") if target.dtype == source.dtype else "d"
    return edge, _exactly(fill, source.dtype).astype(compute)


def _extreme(minimum: Any) -> int:
    return codes.LEAST if integer(minimum) else codes.GREATEST


@attempt
def min_or_max_filter1d(
    input: Any, size: Any, axis: Any, output: Any, mode: Any, cval: Any, origin: Any, minimum: Any, /
) -> None:
    source, target = operands(input, output, by_lines=True)
    size, axis, combining = integer(size, 1), integer(axis, 0, source.ndim - 1), _extreme(minimum)
    leads = on_one_axis(source.ndim, axis, items_before(size, origin), 0)
    edge, fill = _comparable(source, target, mode, cval)
    fourfolds = max(0, (size - 1).bit_length() - 2) // 2
    starts = [*range(0, size - 4**fourfolds, 4**fourfolds), size - 4**fourfolds]
    taps = Taps(combining, stencils.along(axis, source.ndim, starts), edge, fill, fourfolds=fourfolds)
    stencils.apply("ndimage.min_or_max_filter1d", source, target, on_one_axis(source.ndim, axis, size, 1), leads, taps)


@attempt
def min_or_max_filter(
    input: Any, footprint: Any, structure: Any, output: Any, mode: Any, cval: Any, origins: Any, minimum: Any, /
) -> None:
    source, target = operands(input, output)
    before, combining, heights = window_before(source, dense(footprint, "?"), origins), _extreme(minimum), None
    require(footprint.any())
    edge, fill = _comparable(source, target, mode, cval)
    if structure is not None:
        require(dense(structure, "d").shape == footprint.shape)
        require_finite(structure)
        heights = -structure[footprint] if minimum else structure[footprint]
        # In integers, ndimage lets every sum but the first wrap.
        require(not heights.any() or (source.dtype == target.dtype and source.dtype.kind == "f"), Declined.DTYPE)
        heights = _exactly(heights, source.dtype).astype(float) if heights.any() else None
    taps = Taps(combining, np.argwhere(footprint), edge, fill, heights)
    stencils.apply("ndimage.min_or_max_filter", source, target, footprint.shape, before, taps)


@attempt
def rank_filter(input: Any, rank: Any, footprint: Any, output: Any, mode: Any, cval: Any, origins: Any, /) -> None:
    source, target = operands(input, output)
    before, places = window_before(source, dense(footprint, "?"), origins), np.argwhere(footprint)
    rank = integer(rank, 0, len(places) - 1)
    require(len(places) <= tuned.most_ranked_taps, Declined.LIMITS)
    require(source.dtype.char not in "lL", Declined.DTYPE)
    edge, fill = _comparable(source, target, mode, cval)
    taps = Taps(codes.RANKED, places, edge, fill, exchanges=selection_network(len(places), (rank,)), rank=rank)
    stencils.apply("ndimage.rank_filter", source, target, footprint.shape, before, taps)


@attempt
def binary_erosion(
    input: Any, structure: Any, mask: Any, output: Any, border: Any, origins: Any, inverts: Any, has_centre: Any,
    lists_changes: Any, /,
) -> int:  # fmt: skip
    """Returns whether any item changed."""
    source, target = operands(input, output)
    before = window_before(source, dense(structure, "?"), origins)
    require(output.dtype.char == "?" and structure.any() and not integer(lists_changes))
    require(isinstance(has_centre, int | np.bool_) and bool(has_centre) <= structure[tuple(before)])
    others = [] if mask is None else [array(mask)]
    require(all(each.shape == source.shape for each in others))
    require_apart(target, *others)
    fill = np.array([bool(integer(border))])
    taps = Taps(_extreme(not integer(inverts)), np.argwhere(structure), codes.CONSTANT, fill)
    stencils.apply("ndimage.binary_erosion", source, output, structure.shape, before, taps)
    has_changed = False
    flags = [["readwrite"], *[["readonly"]] * (1 + len(others))]
    with (
        np.errstate(all="ignore"),
        np.nditer(
            [output, source, *others],
            ["external_loop", "buffered"],
            flags,
            ["?"] * len(flags),
            casting="unsafe",
            buffersize=PIECE_ITEMS,
        ) as pieces,
    ):
        for new, old, *allowed in pieces:
            if allowed:
                new ^= (new ^ old) & ~allowed[0]
            has_changed = has_changed or bool((new != old).any())
            if has_changed and not allowed:
                break
    return int(has_changed)
