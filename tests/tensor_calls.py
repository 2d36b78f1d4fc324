"""The Cython modules' calls on tensors, for NumPy arrays."""

import ctypes

from exports import Tensor, exported

ITEMS = "fdFDbBhHiIlLqQ"  # in the order of cython_api's fused type


def tensor(x, ndim, shape, strides):
    make = exported("cython_api", f"__pyx_fuse_{ITEMS.index(x.dtype.char)}tensor", Tensor)
    return make(ctypes.c_void_p(x.ctypes.data), ndim, shape, strides)


def tensor_of(x):
    return tensor(x, x.ndim, x.ctypes.shape, x.ctypes.strides)


def _listed(arrays):
    return (Tensor * len(arrays))(*map(tensor_of, arrays)), ctypes.c_ssize_t(len(arrays))


def weighted_sum(module, arrays, scales, out):
    c_scales = scales and (ctypes.c_double * len(scales))(*scales)
    return exported(module, "tensor_sum")(*_listed(arrays), c_scales, tensor_of(out))


def concat(module, arrays, axis, out):
    return exported(module, "tensor_concat")(*_listed(arrays), axis, tensor_of(out))


def split(module, x, axis, parts):
    return exported(module, "tensor_split")(tensor_of(x), axis, *_listed(parts))
