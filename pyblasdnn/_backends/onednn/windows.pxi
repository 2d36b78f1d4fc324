# Convolution and pooling of one dense, channels-last piece.
#
# Part of routines.pyx. It uses:
# - from routines.pxd: Windows

from pyblasdnn._backends.onednn cimport library
from pyblasdnn._backends.onednn.library cimport Request, Tensor, new_request, vector_tensor
from pyblasdnn._runtime.operands cimport Status, View


cdef Tensor channels_last(const View* piece, int rank) noexcept nogil:
    """Describe a piece, whose axes are batch, depth, height, width and channels.
    Only its last `rank` axes of space count.
    """
    cdef Tensor tensor = vector_tensor(piece.kind, piece.shape[0])
    cdef Py_ssize_t stride = piece.shape[4]
    cdef int axis
    tensor.ndim = 2 + rank
    tensor.shape[1] = piece.shape[4]
    tensor.strides[1] = 1
    for axis in range(rank - 1, -1, -1):
        tensor.shape[2 + axis] = piece.shape[4 - rank + axis]
        tensor.strides[2 + axis] = stride
        stride *= tensor.shape[2 + axis]
    tensor.strides[0] = stride
    return tensor


cdef Tensor filters_tensor(const Windows* windows, const void* layout) noexcept nogil:
    """Describe the filters. With no layout they are (groups, out, in, *size) in C order.
    One group has no axis.
    """
    cdef Tensor tensor = vector_tensor(windows.source.kind, windows.groups)
    cdef int first = windows.groups > 1
    cdef int axis
    cdef Py_ssize_t stride = 1
    tensor.ndim = first + 2 + windows.rank
    tensor.shape[first] = windows.target.shape[4] // windows.groups
    tensor.shape[first + 1] = windows.source.shape[4] // windows.groups
    for axis in range(windows.rank):
        tensor.shape[first + 2 + axis] = windows.sliding.size[axis]
    for axis in range(tensor.ndim - 1, -1, -1):
        tensor.strides[axis] = stride
        stride *= tensor.shape[axis]
    tensor.packed_layout = layout
    return tensor


cdef Request describe_windows(
    const Windows* windows, Tensor* tensors, const void* layout
) noexcept nogil:
    """Fill in the three tensors, and return the request."""
    cdef Request request = new_request(
        windows.operation, 2 + (windows.operation == library.CONVOLUTION)
    )
    request.sliding = windows.sliding
    request.accepts_reference = True
    tensors[0] = channels_last(&windows.target, windows.rank)
    tensors[1] = channels_last(&windows.source, windows.rank)
    tensors[2] = filters_tensor(windows, layout)
    return request


cdef Status slide(const Windows* windows, char* filters, const void* layout) noexcept nogil:
    """Run the convolution or the pooling."""
    cdef Tensor tensors[3]
    cdef Request request = describe_windows(windows, tensors, layout)
    return library.execute(&request, tensors, [windows.target.data, windows.source.data, filters])


cdef const void* filters_layout(const Windows* windows, size_t* size) noexcept nogil:
    """Return the layout that oneDNN wants for the filters, or NULL, and write their size in it."""
    cdef Tensor tensors[3]
    cdef Request request = describe_windows(windows, tensors, NULL)
    return library.preferred_layout(&request, tensors, size)


cdef Status reorder_filters(
    const Windows* windows,
    char* target,
    const void* target_layout,
    char* source,
    const void* source_layout,
) noexcept nogil:
    """Copy the filters from one layout to another. NULL means C order."""
    cdef Request request = new_request(library.REORDER, 2)
    cdef Tensor tensors[2]
    tensors[0] = filters_tensor(windows, target_layout)
    tensors[1] = filters_tensor(windows, source_layout)
    request.accepts_reference = True
    return library.execute(&request, tensors, [target, source])
