"""The part of oneDNN's C API that we call, as of version 3.2."""

from libc.stdint cimport int64_t


cdef extern from "pyblasdnn/_backends/onednn/loader.h" nogil:
    ctypedef int64_t dnnl_dim_t
    ctypedef void* Engine "dnnl_engine_t"
    ctypedef void* Stream "dnnl_stream_t"
    ctypedef void* Layout "dnnl_memory_desc_t"
    ctypedef void* ConstLayout "const_dnnl_memory_desc_t"
    ctypedef void* Memory "dnnl_memory_t"
    ctypedef void* Attributes "dnnl_primitive_attr_t"
    ctypedef void* Description "dnnl_primitive_desc_t"
    ctypedef void* Primitive "dnnl_primitive_t"

    ctypedef enum Result "dnnl_status_t":
        dnnl_success, dnnl_out_of_memory
    ctypedef enum DataType "dnnl_data_type_t":
        dnnl_f16, dnnl_bf16, dnnl_f32, dnnl_s32, dnnl_s8, dnnl_u8
    enum:
        dnnl_cpu, dnnl_stream_in_order, dnnl_format_tag_any, dnnl_scratchpad_mode_user
        dnnl_forward_inference, dnnl_convolution_direct, dnnl_pooling_max
        dnnl_pooling_avg_include_padding
        dnnl_query_impl_info_str, dnnl_query_weights_md, dnnl_query_exec_arg_md
        dnnl_cpu_isa_avx512_core_bf16, dnnl_cpu_isa_avx512_core_fp16
        DNNL_ARG_SRC, DNNL_ARG_DST, DNNL_ARG_WEIGHTS, DNNL_ARG_MULTIPLE_SRC
        DNNL_ARG_SCRATCHPAD, DNNL_VERSION_MAJOR, DNNL_VERSION_MINOR, DNNL_VERSION_PATCH

    ctypedef struct Argument "dnnl_exec_arg_t":
        int arg
        Memory memory

    const char* ONEDNN_PATH
    bint open_onednn(const char* path)
    int omp_get_max_threads "api.threads.get"()
    void omp_set_num_threads "api.threads.set"(int)

    int dnnl_get_effective_cpu_isa "api.get_effective_cpu_isa"()
    Result dnnl_engine_create "api.engine_create"(Engine*, int kind, size_t index)
    Result dnnl_stream_create "api.stream_create"(Stream*, Engine, unsigned flags)
    Result dnnl_stream_wait "api.stream_wait"(Stream)
    Result dnnl_stream_destroy "api.stream_destroy"(Stream)

    Result dnnl_memory_desc_create_with_strides "api.memory_desc_create_with_strides"(
        Layout*, int ndim, const dnnl_dim_t* shape, DataType, const dnnl_dim_t* strides
    )
    Result dnnl_memory_desc_create_with_tag "api.memory_desc_create_with_tag"(
        Layout*, int ndim, const dnnl_dim_t*, DataType, int tag
    )
    Result dnnl_memory_desc_clone "api.memory_desc_clone"(Layout*, ConstLayout)
    Result dnnl_memory_desc_destroy "api.memory_desc_destroy"(Layout)
    bint dnnl_memory_desc_equal "api.memory_desc_equal"(ConstLayout, ConstLayout)
    size_t dnnl_memory_desc_get_size "api.memory_desc_get_size"(ConstLayout)
    Result dnnl_memory_create "api.memory_create"(Memory*, ConstLayout, Engine, void* data)
    Result dnnl_memory_set_data_handle "api.memory_set_data_handle"(Memory, void* data)
    Result dnnl_memory_destroy "api.memory_destroy"(Memory)

    Result dnnl_set_primitive_cache_capacity "api.set_primitive_cache_capacity"(int)
    Result dnnl_primitive_attr_create "api.primitive_attr_create"(Attributes*)
    Result dnnl_primitive_attr_set_scratchpad_mode "api.primitive_attr_set_scratchpad_mode"(
        Attributes, int mode
    )
    Result dnnl_primitive_desc_query "api.primitive_desc_query"(
        Description, int what, int index, void* result
    )
    ConstLayout dnnl_primitive_desc_query_md "api.primitive_desc_query_md"(
        Description, int what, int index
    )
    Result dnnl_primitive_desc_destroy "api.primitive_desc_destroy"(Description)
    Result dnnl_primitive_create "api.primitive_create"(Primitive*, Description)
    Result dnnl_primitive_execute "api.primitive_execute"(
        Primitive, Stream, int count, const Argument*
    )
    Result dnnl_primitive_destroy "api.primitive_destroy"(Primitive)

    Result dnnl_reorder_primitive_desc_create "api.reorder_primitive_desc_create"(
        Description*, ConstLayout source, Engine, ConstLayout target, Engine, Attributes
    )
    Result dnnl_concat_primitive_desc_create "api.concat_primitive_desc_create"(
        Description*, Engine, ConstLayout target, int count, int axis, ConstLayout* sources,
        Attributes,
    )
    Result dnnl_sum_primitive_desc_create "api.sum_primitive_desc_create"(
        Description*, Engine, ConstLayout target, int count, const float* scales,
        ConstLayout* sources, Attributes,
    )
    Result dnnl_matmul_primitive_desc_create "api.matmul_primitive_desc_create"(
        Description*, Engine, ConstLayout source, ConstLayout weights, ConstLayout bias,
        ConstLayout target, Attributes,
    )
    Result dnnl_convolution_desc_create "api.convolution_forward_primitive_desc_create"(
        Description*,
        Engine,
        int purpose,
        int algorithm,
        ConstLayout source,
        ConstLayout weights,
        ConstLayout bias,
        ConstLayout target,
        const dnnl_dim_t* stride,
        const dnnl_dim_t* gap,
        const dnnl_dim_t* before,
        const dnnl_dim_t* after,
        Attributes,
    )
    Result dnnl_pooling_forward_primitive_desc_create "api.pooling_forward_primitive_desc_create"(
        Description*,
        Engine,
        int purpose,
        int algorithm,
        ConstLayout source,
        ConstLayout target,
        const dnnl_dim_t* stride,
        const dnnl_dim_t* size,
        const dnnl_dim_t* gap,
        const dnnl_dim_t* before,
        const dnnl_dim_t* after,
        Attributes,
    )
    Result dnnl_sgemm "api.sgemm"(
        char trans_a, char trans_b, dnnl_dim_t m, dnnl_dim_t n, dnnl_dim_t k, float alpha,
        const float* a, dnnl_dim_t lda, const float* b, dnnl_dim_t ldb, float beta, float* c,
        dnnl_dim_t ldc,
    )
