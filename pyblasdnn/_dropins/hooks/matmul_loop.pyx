"""The inner loop that `patch` installs in np.matmul. NumPy may call it without the GIL."""

cimport numpy as cnp
from numpy cimport npy_intp

import numpy as np

from pyblasdnn._dropins.attempts.product_rules cimport reason_to_delegate
from pyblasdnn._engine.geometry cimport may_overlap_itself
from pyblasdnn._engine.product.multiply cimport multiply_as_numpy
from pyblasdnn._engine.product.route cimport Product
from pyblasdnn._ops.arrays cimport dtype_of, kind_of_number
from pyblasdnn._runtime.operands cimport AUTO, OK, Call, Kind, Scalar, View, matrix_at, new_call, size_of, view_at
from pyblasdnn._runtime.posix cimport feraiseexcept, take_flags
from pyblasdnn._runtime.tracing cimport open_traces, record, record_call, start_time

ctypedef void (*Loop)(char**, const npy_intp*, const npy_intp*, void*) noexcept nogil

cdef extern from "numpy/ufuncobject.h":
    ctypedef struct PyUFuncObject:
        pass
    int PyUFunc_ReplaceLoopBySignature(PyUFuncObject*, Loop, const int* signature, Loop* old)

cnp.import_array()
cnp.import_ufunc()

cdef object matmul = np._core.umath.matmul
# Never cleared: a thread may still be in our loop after the patch is undone.
cdef Loop originals[16]


cdef void report(Kind kind, const Call* call, const char* reason, double started) noexcept with gil:
    if reason:
        record("matmul", "numpy", "matmul", 0, reason.decode(), dtype_of(kind), started)
    else:
        record_call("matmul", call, dtype_of(kind), started)


cdef void serve(Kind kind, char** data, const npy_intp* sizes, const npy_intp* steps, void* extra) noexcept nogil:
    """sizes is (batch, m, k, n); steps has the three batch strides, then two for each matrix."""
    cdef double started = start_time()
    cdef Call call = new_call(AUTO)
    cdef Product product
    cdef int operand, flags = 0, earlier
    product.ndim = 1
    product.shape[0] = sizes[0]
    product.block.count = 1
    product.block.m = sizes[1]
    product.block.k = sizes[2]
    product.block.n = sizes[3]
    for operand in range(3):
        product.strides[operand][0] = steps[operand]
    product.block.a = matrix_at(data[0], steps[3], steps[4], kind)
    product.block.b = matrix_at(data[1], steps[5], steps[6], kind)
    product.block.c = matrix_at(data[2], steps[7], steps[8], kind)
    product.block.alpha = Scalar(1, 0)
    product.block.beta = Scalar(0, 0)
    cdef Py_ssize_t[3] shape = [sizes[0], sizes[1], sizes[3]]
    cdef Py_ssize_t[3] strides = [steps[2], steps[7], steps[8]]
    cdef View result = view_at(data[2], 3, kind, size_of(kind), shape, strides)
    cdef const char* reason = reason_to_delegate(&product)
    if reason == NULL and may_overlap_itself(&result):
        reason = "out overlaps itself"
    if reason == NULL:
        # NumPy reads the flags after its last call to us, so those of earlier calls must stay.
        earlier = take_flags()
        if multiply_as_numpy(&product, &call, &flags) != OK:
            reason = "no working memory"
        if flags | earlier:
            feraiseexcept(flags | earlier)
    if reason:
        originals[<int>kind](data, sizes, steps, extra)
    if open_traces:
        earlier = take_flags()
        report(kind, &call, reason, started)
        take_flags()
        feraiseexcept(earlier)


# NumPy tells a loop nothing of its dtype, so each has its own entry.
cdef extern from *:
    """
    static void (*serve_kind)(Kind, char **, const npy_intp *, const npy_intp *, void *);
    #define DEFINE_LOOP(kind) \\
        static void loop_##kind(char **data, const npy_intp *sizes, const npy_intp *steps, void *extra) \\
        { serve_kind(kind, data, sizes, steps, extra); }
    #define LIST_LOOP(kind) [kind] = loop_##kind,
    #define KINDS(X) X(KIND_BOOL) X(KIND_I8) X(KIND_U8) X(KIND_I16) X(KIND_I32) X(KIND_I64) \\
        X(KIND_F16) X(KIND_F32) X(KIND_F64) X(KIND_C64) X(KIND_C128)
    KINDS(DEFINE_LOOP)
    static const PyUFuncGenericFunction loops[KIND_COUNT] = {KINDS(LIST_LOOP)};
    """
    void (*serve_kind)(Kind, char**, const npy_intp*, const npy_intp*, void*) noexcept nogil
    Loop loops[16]

serve_kind = serve


def set_installed(bint installed):
    """Swap the loops in or out. The wider integers only pass through, so that reports see them."""
    cdef int signature[3]
    cdef Loop replaced
    cdef Kind kind
    for code in "?bBhilefdFD":
        signature[0] = signature[1] = signature[2] = np.dtype(code).num
        kind = kind_of_number(signature[0])
        # Our loop cannot be entered before its original is known: both happen under the GIL.
        if PyUFunc_ReplaceLoopBySignature(
            <PyUFuncObject*>matmul, loops[<int>kind] if installed else originals[<int>kind], signature,
            &replaced,
        ):
            raise RuntimeError(f"np.matmul has no loop for {np.dtype(code)}")
        if replaced != loops[<int>kind]:
            originals[<int>kind] = replaced
