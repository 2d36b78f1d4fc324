"""Attempts at ndimage's minimum, maximum and rank filters, and at its morphology."""

from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.checks import (
    array,
    dense,
    integer,
    require,
    require_apart,
    require_finite,
    require_gain,
    require_no_nan_or_negative_zero,
)
from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.filters import staging, stencils, tuned
from pyblasdnn._dropins.filters.enums import Combining, Edge
from pyblasdnn._dropins.filters.images import (
    as_stored,
    edge_and_fill,
    items_before,
    operands,
    window_before,
)
from pyblasdnn._dropins.filters.masking import keep_unmasked
from pyblasdnn._dropins.filters.stencils import Taps
from pyblasdnn._dropins.interceptor import taken
from pyblasdnn._dropins.networks import selection_network
from pyblasdnn._dropins.type_codes import INTEGERS_64
from pyblasdnn._ops.float_errors import with_float_errors
from pyblasdnn._runtime.team import get_num_threads

# The narrowest dtype with a kernel that holds every value of each. ndimage takes the rest through
# double too.
COMPARED_AS = {"B": "B", "H": "H", "b": "f", "h": "f", "f": "f"}
SAMPLED_TRIPLES = 64
# After which the kernel of erosion first looks whether every result is decided.
TAPS_BEFORE_A_LOOK = 8


def _exactly(values: ndarray, dtype: Any) -> ndarray:
    """Convert values to a dtype, and decline if that changes any.

    ndimage's routines differ in where they round a number that the image's dtype cannot hold.
    """
    converted = with_float_errors("ignore", values.astype, dtype)
    require((converted == values).all(), Declined.SPECIAL_VALUES)
    return converted


def _comparable(source: ndarray, target: ndarray, mode: Any, cval: Any) -> tuple[Edge, ndarray]:
    """Return the edge, and the fill in the dtype in which items will be compared."""
    edge, fill = edge_and_fill(mode, cval)
    require(source.dtype.char not in INTEGERS_64 or not fill.any(), Declined.DTYPE)
    require_no_nan_or_negative_zero(source, fill)
    # A double and an integer are narrowed differently, so a change of dtype goes through double.
    compute = "d"
    if target.dtype == source.dtype:
        compute = COMPARED_AS.get(source.dtype.char, "d")
    return edge, _exactly(fill, source.dtype).astype(compute)


def _extreme(minimum: Any) -> Combining:
    return Combining.LEAST if integer(minimum) else Combining.GREATEST


def min_or_max_filter1d(
    input: Any,
    size: Any,
    axis: Any,
    output: Any,
    mode: Any,
    cval: Any,
    origin: Any,
    minimum: Any,
    /,
) -> Any:
    """Take the running minimum or maximum of each line along an axis."""
    source, target = operands(input, output, by_lines=True)
    size = integer(size, 1)
    axis = integer(axis, 0, source.ndim - 1)
    before = items_before(size, origin)
    combining = _extreme(minimum)
    edge, fill = _comparable(source, target, mode, cval)
    # Each item first becomes the extreme of a span, and a few spans then cover the window.
    fourfolds = max(0, (size - 1).bit_length() - 2) // 2
    span = 4**fourfolds
    places = stencils.places_along(axis, source.ndim, [*range(0, size - span, span), size - span])
    taps = Taps(combining, places, edge, fill, fourfolds=fourfolds)
    stencils.apply_along(source, target, axis, size, before, taps)
    return taken(None, *stencils.KERNEL, source.dtype)


def _heights(
    structure: Any, footprint: ndarray, source: ndarray, target: ndarray
) -> ndarray | None:
    """Return the heights of a grey structure under its footprint, or None if it is flat."""
    if structure is None:
        return None
    require(dense(structure, "d").shape == footprint.shape, Declined.SHAPES)
    require_finite(structure)
    heights = structure[footprint]
    if not heights.any():
        return None
    # In integers, ndimage lets every sum but the first wrap.
    require(source.dtype == target.dtype and source.dtype.kind == "f", Declined.DTYPE)
    return _exactly(heights, source.dtype).astype(float)


def min_or_max_filter(
    input: Any,
    footprint: Any,
    structure: Any,
    output: Any,
    mode: Any,
    cval: Any,
    origins: Any,
    minimum: Any,
    /,
) -> Any:
    """Erode or dilate a grey image."""
    source, target = operands(input, output)
    before = window_before(source, dense(footprint, "?"), origins)
    combining = _extreme(minimum)
    require(footprint.any(), Declined.EMPTY)
    edge, fill = _comparable(source, target, mode, cval)
    heights = _heights(structure, footprint, source, target)
    if minimum and heights is not None:
        heights = -heights
    taps = Taps(combining, np.argwhere(footprint), edge, fill, heights)
    stencils.apply(source, target, footprint.shape, before, taps)
    return taken(None, *stencils.KERNEL, source.dtype)


def _is_noisy(source: ndarray) -> bool:
    """Whether most of a few items are peaks or troughs along their rows. In noise, 2 in 3 are."""
    middles = np.linspace(1, source.size - 2, SAMPLED_TRIPLES).astype(np.intp)
    before, middle, after = (source.flat[middles + step] for step in (-1, 0, 1))
    turns = ((before < middle) & (after < middle)) | ((before > middle) & (after > middle))
    return 2 * np.count_nonzero(turns) > SAMPLED_TRIPLES


def _most_waste_in_ranking(source: ndarray, taps: int, exchanges: int, item_bytes: int) -> float:
    """Return how many times the wanted results a network may compute, and still gain.

    A network takes as long on any image, and grows faster with the window than SciPy's selection.
    """
    lanes = staging.vector_bytes() // item_bytes * get_num_threads()
    ours = max(1, exchanges) * tuned.exchange_cycles.value / lanes
    most = taps * tuned.smooth_selection_cycles.value / ours
    if most < stencils.MOST_WASTE / 4 and source.size > 2 and _is_noisy(source):
        most = taps * tuned.noisy_selection_cycles.value / ours
    return min(most, stencils.MOST_WASTE)


def rank_filter(
    input: Any, rank: Any, footprint: Any, output: Any, mode: Any, cval: Any, origins: Any, /
) -> Any:
    """Take the item of one rank under a footprint, as a median filter does."""
    source, target = operands(input, output)
    before = window_before(source, dense(footprint, "?"), origins)
    places = np.argwhere(footprint)
    rank = integer(rank, 0, len(places) - 1)
    require(len(places) <= tuned.most_ranked_taps.value, Declined.LIMITS)
    require(source.dtype.char not in INTEGERS_64, Declined.DTYPE)
    edge, fill = _comparable(source, target, mode, cval)
    exchanges = selection_network(len(places), (rank,))
    most_waste = _most_waste_in_ranking(source, len(places), len(exchanges), fill.itemsize)
    taps = Taps(
        Combining.RANKED, places, edge, fill, exchanges=exchanges, rank=rank, most_waste=most_waste
    )
    stencils.apply(source, target, footprint.shape, before, taps)
    return taken(None, *stencils.KERNEL, source.dtype)


def binary_erosion(
    input: Any,
    structure: Any,
    mask: Any,
    output: Any,
    border: Any,
    origins: Any,
    inverts: Any,
    has_centre: Any,
    lists_changes: Any,
    /,
) -> Any:
    """Erode a binary image, or with `inverts` dilate it. Returns whether any item changed."""
    source, target = operands(input, output)
    before = window_before(source, dense(structure, "?"), origins, stops_early=True)
    require(output.dtype.char == "?", Declined.DTYPE)
    require(structure.any(), Declined.EMPTY)
    require(not integer(lists_changes), Declined.OPTION)
    require(isinstance(has_centre, int | np.bool_), Declined.ARGUMENTS)
    require(not has_centre or structure[tuple(before)], Declined.ARGUMENTS)
    places = np.argwhere(structure)
    if mask is not None:
        require(array(mask).shape == source.shape, Declined.SHAPES)
        require_apart(target, mask)
        require_gain(len(places) <= tuned.most_masked_taps.value, Declined.NO_FASTER)
        mask = as_stored(mask)
    if has_centre and len(places) > TAPS_BEFORE_A_LOOK:
        places = np.concatenate([[before], places])  # first, since it decides most results
    combining = _extreme(not integer(inverts))
    taps = Taps(combining, places, Edge.CONSTANT, np.array([bool(integer(border))]))
    stencils.apply(source, output, structure.shape, before, taps)
    has_changed = keep_unmasked(output, source, mask)
    return taken(int(has_changed), *stencils.KERNEL, source.dtype)
