"""Whether a result keeps the promise: the original's bits, or for a product or a factoring its accuracy."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from pyblasdnn._dropins.bound_numpy import np

Bound = Callable[[NDArray, NDArray], Any]  # from ours and theirs, the largest difference allowed for each item
ROUNDINGS = 16


def difference(ours: Any, theirs: Any, bound: Bound | None = None) -> str:
    """In words, or empty."""
    if type(ours) is not type(theirs):
        return f"gave {type(ours).__name__}, not {type(theirs).__name__}"
    if not isinstance(ours, np.ndarray | np.generic):
        return f"gave {ours!r}, not {theirs!r}" if type(ours) in (int, bool) and ours != theirs else ""
    for name in ("dtype", "shape", "strides"):
        if getattr(ours, name) != getattr(theirs, name):
            return f"{name} {getattr(ours, name)}, not {getattr(theirs, name)}"
    if ours.tobytes() == theirs.tobytes():
        return ""
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    if bound and ours.dtype.kind in "fc":
        allowed = bound(ours, theirs)
        is_wrong = np.isfinite(theirs) & np.isfinite(allowed) & ~(abs(ours - theirs) <= allowed)
        is_wrong |= np.isnan(allowed) & np.isfinite(ours) & ~np.isfinite(theirs)
    else:
        is_wrong = np.frombuffer(ours.tobytes(), f"V{ours.itemsize}") != np.frombuffer(
            theirs.tobytes(), f"V{ours.itemsize}"
        )
    wrong = np.flatnonzero(is_wrong)
    if not len(wrong):
        return ""
    return f"{len(wrong):,} of {ours.size:,} items differ, as {ours.flat[wrong[0]]} from {theirs.flat[wrong[0]]}"


def product_bound(product: Callable[..., Any], arguments: list[Any]) -> Bound:
    """Each item is held to its own terms. The arguments have no `out`."""

    def of(convert: Callable[[NDArray], NDArray]) -> NDArray:
        return np.asarray(product(*(convert(x) if type(x) is np.ndarray else x for x in arguments)))

    def widened(x: NDArray) -> NDArray:
        return x.astype(np.promote_types(x.dtype, np.float64))

    def bound(ours: NDArray, theirs: NDArray) -> Any:
        limits = np.finfo(ours.dtype)
        rounding = float(limits.eps) * of(lambda x: abs(widened(x))) + float(limits.tiny)
        if (abs(ours - theirs) <= ROUNDINGS * rounding).all():
            return ROUNDINGS * rounding
        terms = of(lambda x: np.ones(x.shape))
        if limits.bits == 64:
            return (ROUNDINGS + terms) * rounding
        # A long sum in single precision may be off by far more in NumPy than in ours.
        return (ROUNDINGS + 4 * np.sqrt(terms)) * rounding + abs(theirs - of(widened))

    return bound


def factoring_bound(name: str, matrices: NDArray) -> Bound:
    """Each matrix's result is held to its largest item, times its condition number."""

    def bound(ours: NDArray, theirs: NDArray) -> Any:
        is_root = name.startswith("cholesky")  # which reads only a triangle
        finite = np.nan_to_num(theirs if is_root else matrices, posinf=0, neginf=0).astype(complex)
        condition = np.linalg.cond(finite) ** (1 + is_root)
        core = {"det": 0, "slogdet": 0, "solve1": 1}.get(name, 2)
        largest = abs(theirs).max(tuple(range(-core, 0)), keepdims=True) + (name == "slogdet")
        allowed = 2 * ROUNDINGS * matrices.shape[-1] * float(np.finfo(ours.dtype).eps) * np.real(condition)
        return np.nan_to_num(np.asarray(allowed)[(..., *[None] * core)] * largest, nan=np.inf, posinf=np.inf)

    return bound
