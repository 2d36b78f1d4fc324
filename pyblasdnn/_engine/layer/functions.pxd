from pyblasdnn._backends.native.kernels cimport Layer
from pyblasdnn._runtime.operands cimport Call, Status, View


# `layer` has its function and parameters. The axis is -1 for a function of each item.
cdef Status apply_function(Layer layer, const View* target, View source, int axis, Call* call) noexcept nogil
