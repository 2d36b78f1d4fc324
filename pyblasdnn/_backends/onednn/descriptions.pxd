"""Turns a request into one of oneDNN's primitive descriptions. Only `library` uses this."""

from libc.string cimport strstr

from pyblasdnn._backends.onednn cimport dnnl, library
from pyblasdnn._runtime cimport operands


cdef inline dnnl.DataType data_type(operands.Kind kind) noexcept nogil:
    if kind == operands.KIND_F16:
        return dnnl.dnnl_f16
    if kind == operands.KIND_BF16:
        return dnnl.dnnl_bf16
    if kind == operands.KIND_F32:
        return dnnl.dnnl_f32
    if kind == operands.KIND_I32:
        return dnnl.dnnl_s32
    if kind == operands.KIND_I8:
        return dnnl.dnnl_s8
    return dnnl.dnnl_u8


cdef inline dnnl.Result create_layout(dnnl.Layout* layout, const library.Tensor* x) noexcept nogil:
    if x.packed_layout:
        return dnnl.dnnl_memory_desc_clone(layout, <dnnl.ConstLayout>x.packed_layout)
    return dnnl.dnnl_memory_desc_create_with_strides(
        layout, x.ndim, x.shape, data_type(x.kind), x.strides
    )


cdef inline int argument_name(library.Operation operation, int position) noexcept nogil:
    """What oneDNN calls the tensor at this position of a request."""
    if position == 0:
        return dnnl.DNNL_ARG_DST
    if operation == library.CONCAT or operation == library.SUM:
        return dnnl.DNNL_ARG_MULTIPLE_SRC + position - 1
    if position == 1:
        return dnnl.DNNL_ARG_SRC
    return dnnl.DNNL_ARG_WEIGHTS


cdef inline bint serves(
    dnnl.Description description, const library.Request* request
) noexcept nogil:
    """Whether the implementation that oneDNN chose is good enough for a request.
    Reference code is about 100 times slower than NumPy. All but brgemm round integer sums to
    float32.
    """
    cdef const char* name = "ref"
    dnnl.dnnl_primitive_desc_query(description, dnnl.dnnl_query_impl_info_str, 0, &name)
    if request.needs_integer_sums:
        return strstr(name, "brg") != NULL
    return request.accepts_reference or strstr(name, "ref") == NULL


cdef inline dnnl.Result describe(
    dnnl.Description* result, const library.Request* request, dnnl.ConstLayout* layouts,
    dnnl.Engine engine, dnnl.Attributes attributes,
) noexcept nogil:
    """Describe the primitive that does a request on tensors in these layouts."""
    cdef library.Operation operation = request.operation
    cdef int sources = request.tensor_count - 1
    cdef dnnl.ConstLayout target = layouts[0]
    cdef dnnl.ConstLayout source = layouts[1]
    if operation == library.REORDER:
        return dnnl.dnnl_reorder_primitive_desc_create(
            result, source, engine, target, engine, attributes
        )
    if operation == library.CONCAT:
        return dnnl.dnnl_concat_primitive_desc_create(
            result, engine, target, sources, 1, layouts + 1, attributes
        )
    if operation == library.SUM:
        return dnnl.dnnl_sum_primitive_desc_create(
            result, engine, target, sources, request.scales, layouts + 1, attributes
        )
    if operation == library.MATMUL:
        return dnnl.dnnl_matmul_primitive_desc_create(
            result, engine, source, layouts[2], NULL, target, attributes
        )
    cdef const library.Sliding* slide = &request.sliding
    if operation == library.CONVOLUTION:
        return dnnl.dnnl_convolution_desc_create(
            result,
            engine,
            dnnl.dnnl_forward_inference,
            dnnl.dnnl_convolution_direct,
            source,
            layouts[2],
            NULL,
            target,
            slide.stride,
            slide.gap,
            slide.before,
            slide.after,
            attributes,
        )
    return dnnl.dnnl_pooling_forward_primitive_desc_create(
        result,
        engine,
        dnnl.dnnl_forward_inference,
        dnnl.dnnl_pooling_max
        if operation == library.MAX_POOLING
        else dnnl.dnnl_pooling_avg_include_padding,
        source,
        target,
        slide.stride,
        slide.size,
        slide.gap,
        slide.before,
        slide.after,
        attributes,
    )
