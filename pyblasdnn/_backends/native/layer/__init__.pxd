"""Kernels for the layers of neural networks. layer.h describes them."""

from pyblasdnn._runtime.operands cimport Epilogue, Kind, Matrix


cdef extern from "pyblasdnn/_backends/native/layer/layer.h" nogil:
    ctypedef enum LayerFunction:
        GELU, GELU_TANH, SOFTMAX, LAYER_NORM

    ctypedef struct Layer:
        LayerFunction function
        Matrix target, source
        Py_ssize_t rows, cols
        const void* weight
        const void* bias
        double eps

    ctypedef struct LayerKernels:
        void (*along_rows)(const Layer*) noexcept nogil
        void (*softmax_across)(const Layer*) noexcept nogil
        void (*finish)(
            Matrix target, Matrix source, Py_ssize_t rows, Py_ssize_t cols, const Epilogue*
        ) noexcept nogil
        float (*quantize)(void* target, Kind kind, const float* x, Py_ssize_t n) noexcept nogil
