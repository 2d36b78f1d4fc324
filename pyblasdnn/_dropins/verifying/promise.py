"""Whether a result has the original's bits, or for a product or a factoring its accuracy."""

from collections.abc import Callable
from typing import Any

from numpy import ndarray

from pyblasdnn._dropins.bound_numpy import np

# From ours and theirs, the largest difference allowed for each item. Infinity allows anything,
# finite or not.
Bound = Callable[[ndarray, ndarray], Any]
ROUNDINGS = 16


def _exceeds(allowed: ndarray, ours: ndarray, theirs: ndarray) -> ndarray:
    """Where two results differ by more than is allowed.

    Items that are not finite must be of the same kind.
    """
    are_finite = np.isfinite(ours) & np.isfinite(theirs)
    if ours.dtype.kind == "c":
        # Which parts are infinite and which NaN differs between builds of BLAS.
        are_alike = ~np.isfinite(ours) & ~np.isfinite(theirs)
    else:
        are_alike = (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))
    return np.where(are_finite, abs(ours - theirs) > allowed, ~are_alike & ~np.isposinf(allowed))


def difference(ours: Any, theirs: Any, bound: Bound | None = None) -> str:
    """Say how two results differ beyond the bound, or return an empty string."""
    if type(ours) is not type(theirs):
        return f"gave {type(ours).__name__}, not {type(theirs).__name__}"
    if not isinstance(ours, np.ndarray | np.generic):
        return (
            f"gave {ours!r}, not {theirs!r}" if type(ours) in (int, bool) and ours != theirs else ""
        )
    for name in ("dtype", "shape", "strides"):
        if getattr(ours, name) != getattr(theirs, name):
            return f"{name} {getattr(ours, name)}, not {getattr(theirs, name)}"
    if ours.tobytes() == theirs.tobytes():
        return ""
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    if bound and ours.dtype.kind in "fc":
        is_wrong = _exceeds(bound(ours, theirs), ours, theirs)
    else:
        as_bytes = f"V{ours.itemsize}"
        is_wrong = np.frombuffer(ours.tobytes(), as_bytes) != np.frombuffer(
            theirs.tobytes(), as_bytes
        )
    wrong = np.flatnonzero(is_wrong)
    if not len(wrong):
        return ""
    example = f"{ours.flat[wrong[0]]} from {theirs.flat[wrong[0]]}"
    return f"{len(wrong):,} of {ours.size:,} items differ, as {example}"


def product_bound(product: Callable[..., Any], arguments: list[Any]) -> Bound:
    """Return the bound that holds each item of a product to its own terms.

    The arguments have no `out`.
    """

    def of(convert: Callable[[ndarray], ndarray]) -> ndarray:
        return np.asarray(product(*(convert(x) if type(x) is np.ndarray else x for x in arguments)))

    def widened(x: ndarray) -> ndarray:
        return x.astype(np.promote_types(x.dtype, np.float64))

    def magnitude(x: ndarray) -> ndarray:
        """Bound the finite items. The others alone decide what is infinite or NaN."""
        return np.nan_to_num(abs(widened(x)), nan=0, posinf=0)

    def bound(ours: ndarray, theirs: ndarray) -> Any:
        limits = np.finfo(ours.dtype)
        magnitudes = of(magnitude)
        rounding = float(limits.eps) * magnitudes + float(limits.tiny)
        allowed = ROUNDINGS * rounding
        if (abs(ours - theirs) > allowed).any():
            terms = of(lambda x: np.ones(x.shape))
            if limits.bits == 64:
                allowed = (ROUNDINGS + terms) * rounding
            else:
                # A long sum in single precision may be off by far more in NumPy than in ours.
                their_error = np.nan_to_num(abs(theirs - of(widened)), nan=0, posinf=0)
                allowed = (ROUNDINGS + 4 * np.sqrt(terms)) * rounding + their_error
        # Whether a partial sum overflows depends on the order of the terms.
        return np.where(magnitudes < float(limits.max), allowed, np.inf)

    return bound


def factoring_bound(name: str, matrices: ndarray) -> Bound:
    """Return the bound that holds each matrix's result to its condition number.

    That is relative to its largest item. NumPy factors every stack in float64, and so do we, so a
    float32 result adds only its own rounding.
    """

    def bound(ours: ndarray, theirs: ndarray) -> Any:
        is_root = name.startswith("cholesky")  # which reads only a triangle
        conditioned = theirs if is_root else matrices
        is_finite = np.isfinite(conditioned).all((-2, -1))
        condition = np.linalg.cond(
            np.nan_to_num(conditioned, posinf=0, neginf=0).astype(complex)
        ).real
        if is_root:
            condition = condition**2
        # A matrix with a NaN or an infinity is LAPACK's own to factor, so nothing may differ.
        condition = np.where(is_finite, np.nan_to_num(condition, nan=np.inf, posinf=np.inf), 0)
        relative = 2 * ROUNDINGS * matrices.shape[-1] * float(np.finfo(float).eps) * condition
        relative = relative + 2 * float(np.finfo(ours.dtype).eps)
        core = {"det": 0, "slogdet": 0, "solve1": 1}.get(name, 2)
        finite_items = np.nan_to_num(abs(theirs).astype(float), nan=0, posinf=0)
        largest = finite_items.max(tuple(range(-core, 0)), keepdims=True) + (name == "slogdet")
        allowed = np.asarray(relative)[(..., *[None] * core)] * largest + float(
            np.finfo(ours.dtype).tiny
        )
        return np.nan_to_num(allowed, nan=np.inf, posinf=np.inf)

    return bound
