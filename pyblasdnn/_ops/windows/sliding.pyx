"""A convolution's or a pooling's arrays, checked and handed to the engine."""

cimport cython
cimport numpy as cnp
from libc.string cimport memset
from numpy cimport ndarray

from pyblasdnn._backends.onednn cimport library
from pyblasdnn._engine.geometry cimport overlaps, same_place
from pyblasdnn._engine.layer.layers cimport (
    Piece, Slide, Window, layout_for, repack_filters, slide_windows,
)
from pyblasdnn._ops.arrays cimport (
    aligned_native, allocate, as_target, cast, check_result, dtype_of, shape_of, view_of,
    writable_stand_in,
)
from pyblasdnn._ops.layers cimport real_input
from pyblasdnn._ops.options cimport conclude, raise_for
from pyblasdnn._runtime.operands cimport (
    KIND_BF16, KIND_F32, OK, ONEDNN, Activation, Call, Status, View, chose, new_call, view_at,
)
from pyblasdnn._runtime.tracing cimport start_time

from pyblasdnn._ops.linear_layer import ACTIVATIONS

cnp.import_array()

cdef dict operations = {
    "Conv": library.CONVOLUTION, "max_pool": library.MAX_POOLING, "avg_pool": library.MEAN_POOLING,
}

cdef struct Axes:
    Py_ssize_t shape[5]
    Py_ssize_t strides[5]


cdef View with_channels_last(ndarray x, Axes* axes) noexcept:
    """View (batch, channels, *space) as the engine's (batch, depth, height, width, channels)."""
    cdef View view = view_of(x)
    cdef int axis, own
    axes.shape[0] = view.shape[0]
    axes.strides[0] = view.strides[0]
    axes.shape[4] = view.shape[1]
    axes.strides[4] = view.strides[1]
    for axis in range(1, 4):
        own = axis + view.ndim - 4
        axes.shape[axis] = view.shape[own] if own >= 2 else 1
        axes.strides[axis] = view.strides[own]
    return view_at(view.data, 5, view.kind, view.itemsize, axes.shape, axes.strides)


cdef ndarray allocate_channels_last(tuple lengths):
    """Allocate float32 of shape (batch, channels, *space), with the channels innermost."""
    cdef Py_ssize_t shape[5]
    cdef Py_ssize_t strides[5]
    cdef int ndim = len(lengths)
    cdef int axis
    cdef size_t stride = sizeof(float)
    for axis in (1, *range(ndim - 1, 1, -1), 0):
        shape[axis] = lengths[axis]
        strides[axis] = stride
        stride *= shape[axis]
    return allocate(ndim, shape, strides, dtype_of(KIND_F32))


cdef ndarray apart_from(ndarray x, ndarray target, bint may_be_it, Call* call):
    """Return x, or a copy if it overlaps the target. With `may_be_it`, it may be the target."""
    x = aligned_native(x, call)
    cdef View read = view_of(x)
    cdef View written = view_of(target)
    if overlaps(&read, &written) and not (may_be_it and same_place(&read, &written)):
        return cast(x, x.descr, call)
    return x


def has_bfloat16():
    return library.has_instructions_for(KIND_BF16)


@cython.final
cdef class Slider:
    """Runs one convolution or pooling.
    Each window is (size, stride, dilation, padding before). A piece is a row as pieces.py
    describes.
    """

    cdef Slide job
    cdef object name, dtype, bias

    def __cinit__(
        self,
        name,
        windows,
        Py_ssize_t groups,
        dtype,
        bint narrows,
        bint pads_by_copying,
        ndarray bias,
        activation,
    ):
        cdef int axis
        if not library.is_present:
            raise NotImplementedError(f"{name} runs on oneDNN, and this build has no oneDNN")
        self.name = name
        self.dtype = dtype
        self.bias = bias
        memset(&self.job, 0, sizeof(Slide))
        self.job.operation = operations[name]
        self.job.rank = len(windows)
        self.job.groups = groups
        absent = [(1, 1, 1, 0)] * (3 - len(windows))
        for axis, (size, stride, dilation, before) in enumerate([*absent, *windows]):
            self.job.windows[axis] = Window(size, stride, dilation, before)
        self.job.kind = KIND_BF16 if narrows else KIND_F32
        self.job.rounds_to_bfloat16 = dtype.itemsize == 2 and not narrows
        self.job.pads_by_copying = pads_by_copying
        self.job.epilogue.activation = <Activation><int>ACTIVATIONS.index(activation)
        if bias is None:
            self.job.epilogue.bias = NULL
        else:
            self.job.epilogue.bias = <float*>bias.data

    cdef Slide job_on(self, shape, Axes* axes) except *:
        cdef Slide job = self.job
        axes.shape = list(shape)
        job.source.shape = axes.shape
        return job

    def layout_for(self, shape, ndarray piece not None):
        """Return the layout that a piece's filters should have, and their size in it.
        `shape` is the input's, in five axes.
        """
        cdef Axes axes
        cdef Slide job = self.job_on(shape, &axes)
        cdef size_t size = 0
        cdef size_t layout = <size_t>layout_for(&job, <Piece*>piece.data, &size)
        if layout == 0:
            raise MemoryError(f"oneDNN could not plan {self.name}")
        return layout, size

    def repack(self, shape, ndarray piece not None, ndarray source not None, size_t layout):
        """Copy filters from `source`, in this layout, to where the piece points."""
        cdef Axes axes
        cdef Slide job = self.job_on(shape, &axes)
        cdef Call call = new_call(ONEDNN)
        with nogil:
            status = repack_filters(&job, <Piece*>piece.data, source.data, <void*>layout)
        if status != OK:
            raise_for(status, &call, self.name, self.dtype)

    def __call__(self, x, plan_for, shortcut, residual, out):
        """Slide the windows over x.
        `plan_for(x)` checks its shape, and returns the result's shape, the pieces and the threads.
        """
        cdef double started = start_time()
        cdef Call call = new_call(ONEDNN)
        cdef Slide job = self.job
        cdef Axes axes[4]
        cdef Py_ssize_t lengths[5]
        cdef Status status
        # Views, since converting a later argument may run code that reshapes an earlier one.
        cdef ndarray source = real_input(x, "x").view()
        addends = {}
        if shortcut is not None:
            addends["shortcut"] = real_input(shortcut, "shortcut").view()
        if residual is not None:
            addends["residual"] = real_input(residual, "residual").view()
        cdef ndarray target = None if out is None else as_target(out, "out").view()
        plan = plan_for(source)
        for name, each in addends.items():
            if each.shape != plan.shape:
                raise ValueError(
                    f"{name} has shape {each.shape}, but the result has shape {plan.shape}"
                )
        cdef View like = view_at(NULL, source.ndim, KIND_F32, 0, lengths, NULL)
        if out is None:
            out = target = allocate_channels_last(plan.shape)
        else:
            lengths = [*plan.shape, 1, 1][:5]
            check_result(target, "out", &like, dtype_of(KIND_F32), False)

        cdef ndarray written = writable_stand_in(target, False, &call)
        cdef ndarray pieces = plan.pieces
        source = apart_from(source, written, False, &call)
        addends = {name: apart_from(each, written, True, &call) for name, each in addends.items()}
        job.source = with_channels_last(source, &axes[0])
        job.target = with_channels_last(written, &axes[1])
        if shortcut is not None:
            job.shortcut = with_channels_last(addends["shortcut"], &axes[2])
        if residual is not None:
            job.residual = with_channels_last(addends["residual"], &axes[3])
        job.pieces = <Piece*>pieces.data
        cdef Py_ssize_t count = shape_of(pieces)[0]
        cdef int threads = plan.threads
        with nogil:
            status = slide_windows(&job, count, threads)
        if status == OK and written is not target:
            target[...] = written
        if job.operation == library.CONVOLUTION:
            chose(&call, ONEDNN, "convolution", "")
        else:
            chose(&call, ONEDNN, "pooling", "")
        call.reason = "only oneDNN has it"
        conclude(status, &call, self.name, self.dtype, started)
        return out
