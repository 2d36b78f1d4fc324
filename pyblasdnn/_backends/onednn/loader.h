/* oneDNN is opened on first need, since it brings an OpenMP runtime, which reads its settings as it
 * loads. */
#include <dnnl.h>

#include "pyblasdnn/_system/libraries.h"
#include "pyblasdnn/_system/threads.h"

// clang-format off
#define ONEDNN_FUNCTIONS(X) \
    X(get_effective_cpu_isa) \
    X(engine_create) \
    X(stream_create) \
    X(stream_wait) \
    X(stream_destroy) \
    X(memory_desc_create_with_strides) \
    X(memory_desc_create_with_tag) \
    X(memory_desc_clone) \
    X(memory_desc_destroy) \
    X(memory_desc_equal) \
    X(memory_desc_get_size) \
    X(memory_create) \
    X(memory_set_data_handle) \
    X(memory_destroy) \
    X(primitive_attr_create) \
    X(primitive_attr_set_scratchpad_mode) \
    X(primitive_desc_query) \
    X(primitive_desc_query_md) \
    X(primitive_desc_destroy) \
    X(primitive_create) \
    X(primitive_execute) \
    X(primitive_destroy) \
    X(reorder_primitive_desc_create) \
    X(concat_primitive_desc_create) \
    X(sum_primitive_desc_create) \
    X(matmul_primitive_desc_create) \
    X(sgemm) \
    X(convolution_forward_primitive_desc_create) \
    X(pooling_forward_primitive_desc_create) \
    X(set_primitive_cache_capacity)
// clang-format on

#define DECLARE(name) __typeof__(dnnl_##name) *name;
static struct {
    ONEDNN_FUNCTIONS(DECLARE)
    OpenmpCount threads;
} api;

static int find_functions(const char *path)
{
    void *library = open_library(path);
#define FIND(name) &&(api.name = find_function(library, "dnnl_" #name))
    return library ONEDNN_FUNCTIONS(FIND) && control_openmp_of(library, &api.threads) &&
           api.threads.get();
}

/* Under OMP_PROC_BIND, a runtime pins the thread that loads it, or that first calls it. */
static int open_onednn(const char *path)
{
    return run_unpinned(find_functions, path);
}

#ifndef __clang__
/* oneDNN declares a window's strides and padding as twelve numbers, and reads one for each axis of
 * space. */
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif
