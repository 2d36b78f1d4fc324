"""The packed weights behind `nn.Linear`, and the call that applies them."""

cimport cython
cimport numpy as cnp
from libc.string cimport memcpy
from numpy cimport ndarray

import numpy as np

from pyblasdnn._engine.geometry cimport overlaps
from pyblasdnn._engine.layer.layers cimport Weights, apply, plan_weights, repack
from pyblasdnn._ops.arrays cimport (
    aligned_native, allocate, as_target, check_result, dtype_of, has_shape, is_aligned_native,
    kind_of, shape_of, view_of,
)
from pyblasdnn._ops.layers cimport real_input
from pyblasdnn._ops.options cimport check_status, conclude, release_gil_for_work, retake_gil
from pyblasdnn._ops.transpose_fill cimport run_copy
from pyblasdnn._runtime.operands cimport (
    AUTO, KIND_F32, MAX_DIMS, OK, Call, Epilogue, Status, View, dense_matrix, new_call, transposed,
)
from pyblasdnn._runtime.tracing cimport start_time

cnp.import_array()

# In the order of the Activation enum.
ACTIVATIONS = (None, "relu", "gelu", "gelu_tanh", "silu", "tanh", "sigmoid")


cdef bint is_dense_float32(ndarray x) noexcept:
    return kind_of(x) == KIND_F32 and cnp.PyArray_IS_C_CONTIGUOUS(x) and is_aligned_native(x)


cdef int transfer(ndarray target, ndarray source, Call* call) except -1:
    """Copy or convert a whole array, and count the copy in the call's record."""
    cdef Call copy = new_call(AUTO)
    cdef Status status = OK
    call.copied_bytes += cnp.PyArray_NBYTES(target)
    if is_aligned_native(target):
        status = run_copy(target, aligned_native(source, call), &copy)
    else:
        np.copyto(target, source, "unsafe")
    return check_status(status, &copy, "copy", target.descr)


cdef ndarray as_dense_float32(ndarray x, Call* call):
    """The values as dense float32 in C order."""
    if is_dense_float32(x):
        return x
    cdef ndarray dense = allocate(x.ndim, <Py_ssize_t*>x.shape, NULL, dtype_of(KIND_F32))
    transfer(dense, x, call)
    return dense


def as_real(value, name):
    """Return our own view of real numbers, whose shape no later conversion can change."""
    return real_input(value, name).view()


def as_float32(value, name):
    """The values as a C-ordered float32 array, which may be `value` itself."""
    cdef Call call = new_call(AUTO)
    return as_dense_float32(real_input(value, name), &call)


cdef inline const float* floats_of(array) noexcept:
    if array is None:
        return NULL
    return <float*>cnp.PyArray_DATA(array)


@cython.final
cdef class PackedLayer:
    """A dense layer's weights, packed for the engine.
    It takes an (out, in) weight in C order and in its storage dtype, and float32 scales and bias.
    """

    cdef Weights weights
    cdef Epilogue epilogue
    cdef ndarray storage
    cdef readonly object scales, bias, activation, dtype
    cdef readonly Py_ssize_t in_features, out_features

    def __cinit__(self, ndarray weight not None, scales, bias, activation):
        self.out_features, self.in_features = shape_of(weight)
        self.scales = scales
        self.bias = bias
        self.activation = activation
        self.dtype = weight.descr
        self.epilogue = Epilogue(
            activation=ACTIVATIONS.index(activation),
            from_int32=False,
            col_offsets=NULL,
            row_scales=NULL,
            col_scales=floats_of(scales),
            bias=floats_of(bias),
            residual=NULL,
            residual_row=0,
            shortcut=NULL,
            shortcut_row=0,
        )
        if self.in_features == 0:
            # One column of zeros gives the same sums, and the engine no special case.
            weight = np.zeros((self.out_features, 1), self.dtype)
        self.weights = Weights(NULL, kind_of(weight), weight.shape[1], weight.shape[0], NULL, 0, 0)
        self.storage = np.zeros(plan_weights(&self.weights) + 64, np.uint8)
        self.weights.data = <char*>cnp.PyArray_DATA(self.storage)
        self.weights.data += -<size_t>self.weights.data % 64  # up to the next cache line
        self.exchange(weight, False)

    cdef int exchange(self, ndarray plain, bint to_plain) except -1:
        """Pack a plain weight, or with `to_plain` unpack into one."""
        cdef Call call = new_call(AUTO)
        cdef Status status
        cdef char* data = <char*>cnp.PyArray_DATA(plain)
        with nogil:
            status = repack(
                &self.weights,
                transposed(dense_matrix(data, self.weights.k, self.weights.kind)),
                to_plain,
            )
        return check_status(status, &call, "Linear", self.dtype)

    @property
    def nbytes(self):
        return self.storage.nbytes

    def weight(self):
        """Read the weight back, as it was given."""
        plain = np.empty((self.weights.n, self.weights.k), self.dtype)
        self.exchange(plain, True)
        return plain[:, :self.in_features]

    cdef int run(self, ndarray x, ndarray y, Epilogue epilogue, Call* call) except -1:
        """Apply the layer to the rows of x, into those of y. Both are dense float32."""
        cdef Py_ssize_t k = self.weights.k
        cdef Py_ssize_t n = self.weights.n
        cdef Py_ssize_t rows = cnp.PyArray_SIZE(x) // k
        cdef char* source = <char*>cnp.PyArray_DATA(x)
        cdef char* target = <char*>cnp.PyArray_DATA(y)
        state = release_gil_for_work((rows + 8.0) * k * n)
        cdef Status status = apply(
            &self.weights, dense_matrix(source, k, KIND_F32), dense_matrix(target, n, KIND_F32),
            rows if n else 0, epilogue, call,
        )
        retake_gil(state)
        return check_status(status, call, "Linear", self.dtype)

    def __call__(self, x, residual, out):
        cdef double started = start_time()
        cdef Call call = new_call(AUTO)
        cdef ndarray source = real_input(x, "x")
        cdef ndarray written
        cdef ndarray added = None if residual is None else real_input(residual, "residual")
        cdef ndarray target = None if out is None else as_target(out, "out")
        cdef View read = view_of(source)
        cdef View result = read
        cdef View view
        cdef Py_ssize_t shape[MAX_DIMS]
        cdef Epilogue epilogue = self.epilogue
        if read.ndim == 0 or read.shape[read.ndim - 1] != self.in_features:
            raise ValueError(
                f"x has shape {shape_of(source)}, but the weight has shape "
                f"{(self.out_features, self.in_features)}"
            )

        result.shape = <Py_ssize_t*>memcpy(shape, read.shape, read.ndim * sizeof(Py_ssize_t))
        shape[read.ndim - 1] = self.out_features
        if out is None:
            out = target = allocate(result.ndim, shape, NULL, dtype_of(KIND_F32))
        else:
            check_result(target, "out", &result, dtype_of(KIND_F32), False)
        result = view_of(target)
        cdef bint direct = is_dense_float32(target)
        if residual is not None:
            added = as_dense_float32(added, &call)
            view = view_of(added)
            if not has_shape(&view, result.ndim, shape):
                raise ValueError(
                    f"residual has shape {shape_of(added)}, "
                    f"but the result has shape {shape_of(target)}"
                )
            epilogue.residual = view.data
            epilogue.residual_row = self.out_features * sizeof(float)
            direct = direct and not overlaps(&view, &result)

        if self.in_features:
            source = as_dense_float32(source, &call)
        else:
            source = np.zeros((*shape_of(source)[:-1], 1), np.float32)
        read = view_of(source)
        written = target
        if not direct or overlaps(&read, &result):
            written = allocate(result.ndim, shape, NULL, dtype_of(KIND_F32))
        self.run(source, written, epilogue, &call)
        if written is not target:
            transfer(target, written, &call)
        conclude(OK, &call, "Linear", self.dtype, started)
        return out
