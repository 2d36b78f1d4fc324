"""The link to oneDNN: its engine, and a bounded cache of plans.

A plan leaves the cache while a thread runs it. So no two threads share memory objects or a
scratchpad, and a thread that ends leaves nothing behind.
"""

from libc.stdint cimport int64_t
from libc.stdlib cimport calloc, free, getenv
from libc.string cimport memcmp, memcpy, memmove

import os

from pyblasdnn._backends.onednn cimport dnnl
from pyblasdnn._backends.onednn.descriptions cimport (
    argument_name, create_layout, data_type, describe, serves,
)
from pyblasdnn._runtime.library_guard cimport enter_library, leave_library
from pyblasdnn._runtime.operands cimport (
    KIND_BF16, LIBRARY_FAILED, NO_MEMORY, OK, UNSUPPORTED, Block, Kind, Status,
)
from pyblasdnn._system.memory cimport allocate_aligned, free_aligned, has_room
from pyblasdnn._system.threads cimport Lock, acquire_lock, init_lock, release_lock


cdef enum:
    CAPACITY = 256
    # oneDNN's own cache keeps 1024 primitives, with their code, after we have let go of them. It
    # need only serve threads that make the same plan at about the same time.
    LIBRARY_CAPACITY = 16
    ROOM_TO_LOAD = 256 << 20
    ROOM_TO_RUN = 32 << 20  # oneDNN may abort if it cannot map the code that it generates

# A primitive that is ready to run, with the key that finds it.
cdef struct Plan:
    Request request
    Tensor* tensors
    dnnl.Layout* layouts
    dnnl.Argument* arguments  # one for each tensor, then the scratchpad
    dnnl.Primitive primitive  # NULL if oneDNN refused, which is worth remembering too
    dnnl.Stream stream
    size_t scratchpad_bytes

# One of each layout that weights were packed in. They are kept for good, so that a layout's
# address can be part of a key.
cdef struct KnownLayout:
    dnnl.Layout layout
    KnownLayout* next

cdef bint is_present = True
cdef bytes path = dnnl.ONEDNN_PATH
if path.startswith(b"./"):
    path = os.path.join(os.path.dirname(os.fsencode(__file__)), path.removeprefix(b"./"))
cdef const char* library_path = path
cdef Status load_status = NO_MEMORY  # until it is tried
cdef dnnl.Engine engine
cdef dnnl.Attributes attributes
# Taken only inside the guard, so it is never held at a fork.
cdef Lock lock
cdef Plan* cache[CAPACITY]  # the most recent last
cdef int cached = 0
cdef Py_ssize_t created = 0
cdef KnownLayout* known_layouts = NULL


cdef Status translated(dnnl.Result result) noexcept nogil:
    if result == dnnl.dnnl_success:
        return OK
    if result == dnnl.dnnl_out_of_memory:
        return NO_MEMORY
    return LIBRARY_FAILED


cdef Status open_engine() noexcept nogil:
    """Load oneDNN, and make the engine and the attributes that all plans share."""
    if not dnnl.open_onednn(library_path):
        return LIBRARY_FAILED
    if not (getenv("ONEDNN_PRIMITIVE_CACHE_CAPACITY") or getenv("DNNL_PRIMITIVE_CACHE_CAPACITY")):
        dnnl.dnnl_set_primitive_cache_capacity(LIBRARY_CAPACITY)
    cdef dnnl.Result result = dnnl.dnnl_engine_create(&engine, dnnl.dnnl_cpu, 0)
    if result == dnnl.dnnl_success:
        result = dnnl.dnnl_primitive_attr_create(&attributes)
    if result == dnnl.dnnl_success:
        # Threads that share a primitive would also share its default scratchpad.
        result = dnnl.dnnl_primitive_attr_set_scratchpad_mode(
            attributes, dnnl.dnnl_scratchpad_mode_user
        )
    return translated(result)


cdef Status prepare() noexcept nogil:
    """Load oneDNN if need be, and see that it has room to run."""
    global load_status
    if load_status == NO_MEMORY and has_room(ROOM_TO_LOAD):
        enter_library(False)
        acquire_lock(&lock)
        if load_status == NO_MEMORY:
            load_status = open_engine()
        release_lock(&lock)
        leave_library(False)
    return load_status if has_room(ROOM_TO_RUN) else NO_MEMORY


cdef int enter_onednn() noexcept nogil:
    """Hold oneDNN to the calling thread, and return what `leave_onednn` needs."""
    cdef int found = dnnl.omp_get_max_threads()
    enter_library(False)
    dnnl.omp_set_num_threads(1)
    return found


cdef void leave_onednn(int found) noexcept nogil:
    dnnl.omp_set_num_threads(found)
    leave_library(False)


cdef void destroy(Plan* plan) noexcept nogil:
    cdef int i
    for i in range(plan.request.tensor_count + 1):
        dnnl.dnnl_memory_destroy(plan.arguments[i].memory)
        dnnl.dnnl_memory_desc_destroy(plan.layouts[i])
    dnnl.dnnl_primitive_destroy(plan.primitive)
    dnnl.dnnl_stream_destroy(plan.stream)
    free(plan)


cdef dnnl.Result instantiate(Plan* plan, dnnl.Description description) noexcept nogil:
    """Give a plan its stream, its memory objects and its primitive."""
    cdef dnnl.Result result = dnnl.dnnl_stream_create(
        &plan.stream, engine, dnnl.dnnl_stream_in_order
    )
    cdef dnnl.ConstLayout layout
    cdef int count = plan.request.tensor_count
    cdef int i
    for i in range(count + 1):
        plan.arguments[i].arg = argument_name(plan.request.operation, i)
        layout = plan.layouts[i]
        if i == count:
            plan.arguments[i].arg = dnnl.DNNL_ARG_SCRATCHPAD
            layout = dnnl.dnnl_primitive_desc_query_md(
                description, dnnl.dnnl_query_exec_arg_md, dnnl.DNNL_ARG_SCRATCHPAD
            )
            plan.scratchpad_bytes = dnnl.dnnl_memory_desc_get_size(layout)
        if result == dnnl.dnnl_success and (i < count or plan.scratchpad_bytes):
            result = dnnl.dnnl_memory_create(&plan.arguments[i].memory, layout, engine, NULL)
    return result or dnnl.dnnl_primitive_create(&plan.primitive, description)


cdef Plan* create(const Request* request, const Tensor* tensors) noexcept nogil:
    """Make a plan, in one block with its arrays. Returns NULL if memory ran out."""
    cdef int count = request.tensor_count
    cdef int i
    cdef dnnl.Description description = NULL
    cdef dnnl.Result result = dnnl.dnnl_success
    cdef Plan* plan = <Plan*>calloc(
        1,
        sizeof(Plan) + (count + 1) * (sizeof(Tensor) + sizeof(dnnl.Layout) + sizeof(dnnl.Argument)),
    )
    if plan == NULL:
        return NULL
    plan.request = request[0]
    plan.tensors = <Tensor*>memcpy(plan + 1, tensors, count * sizeof(Tensor))
    plan.layouts = <dnnl.Layout*>(plan.tensors + count)
    plan.arguments = <dnnl.Argument*>(plan.layouts + count + 1)
    for i in range(count):
        result = result or create_layout(&plan.layouts[i], &tensors[i])
    result = result or describe(
        &description, request, <dnnl.ConstLayout*>plan.layouts, engine, attributes
    )
    if result == dnnl.dnnl_success:
        if serves(description, request):
            result = instantiate(plan, description)
        dnnl.dnnl_primitive_desc_destroy(description)
    if result == dnnl.dnnl_out_of_memory:
        destroy(plan)
        return NULL
    return plan


cdef Plan* remove_at(int index) noexcept nogil:
    global cached
    cdef Plan* plan = cache[index]
    cached -= 1
    memmove(cache + index, cache + index + 1, (cached - index) * sizeof(Plan*))
    return plan


cdef Plan* check_out(const Request* request, const Tensor* tensors) noexcept nogil:
    """Take the plan for a request out of the cache, or make one."""
    global created
    cdef Plan* plan = NULL
    cdef int index
    acquire_lock(&lock)
    for index in range(cached - 1, -1, -1):
        if (
            memcmp(&cache[index].request, request, sizeof(Request)) == 0
            and memcmp(cache[index].tensors, tensors, request.tensor_count * sizeof(Tensor)) == 0
        ):
            plan = remove_at(index)
            break
    created += plan == NULL
    release_lock(&lock)
    return plan if plan else create(request, tensors)


cdef void check_in(Plan* plan) noexcept nogil:
    """Put a plan back, as the most recent. The oldest goes if the cache is full."""
    global cached
    acquire_lock(&lock)
    if cached == CAPACITY:
        destroy(remove_at(0))
    cache[cached] = plan
    cached += 1
    release_lock(&lock)


cdef Status run(Plan* plan, char** data) noexcept nogil:
    """Run a plan on tensors at these addresses."""
    cdef int count = plan.request.tensor_count
    cdef int i
    cdef void* scratchpad = NULL
    cdef dnnl.Result result = dnnl.dnnl_success
    if plan.primitive == NULL:
        return UNSUPPORTED
    if plan.scratchpad_bytes:
        scratchpad = allocate_aligned(64, plan.scratchpad_bytes)
        if scratchpad == NULL:
            return NO_MEMORY
        result = dnnl.dnnl_memory_set_data_handle(plan.arguments[count].memory, scratchpad)
    for i in range(count):
        result = result or dnnl.dnnl_memory_set_data_handle(plan.arguments[i].memory, data[i])
    if scratchpad:
        count += 1
    if result == dnnl.dnnl_success:
        result = dnnl.dnnl_primitive_execute(plan.primitive, plan.stream, count, plan.arguments)
    if result == dnnl.dnnl_success:
        result = dnnl.dnnl_stream_wait(plan.stream)
    free_aligned(scratchpad)
    return translated(result)


cdef Status execute(const Request* request, const Tensor* tensors, char** data) noexcept nogil:
    """Run a primitive. UNSUPPORTED means that oneDNN refused, and nothing was written."""
    cdef Status status = prepare()
    if status != OK:
        return status
    status = NO_MEMORY
    cdef int found = enter_onednn()
    cdef Plan* plan = check_out(request, tensors)
    if plan:
        status = run(plan, data)
        check_in(plan)
    leave_onednn(found)
    return status


cdef Status sgemm(
    const Block* item, char trans_a, int64_t lda, char trans_b, int64_t ldb, int64_t ldc
) noexcept nogil:
    """Call dnnl_sgemm on one matrix."""
    cdef Status status = prepare()
    if status != OK:
        return status
    cdef int found = enter_onednn()
    cdef dnnl.Result result = dnnl.dnnl_sgemm(
        trans_a, trans_b, item.m, item.n, item.k, item.alpha.real, <float*>item.a.data, lda,
        <float*>item.b.data, ldb, item.beta.real, <float*>item.c.data, ldc,
    )
    leave_onednn(found)
    return translated(result)


cdef const void* known(dnnl.ConstLayout layout) noexcept nogil:
    """Return our lasting copy of a layout, or NULL if memory ran out."""
    global known_layouts
    acquire_lock(&lock)
    cdef KnownLayout* entry = known_layouts
    while entry and not dnnl.dnnl_memory_desc_equal(entry.layout, layout):
        entry = entry.next
    if entry == NULL:
        entry = <KnownLayout*>calloc(1, sizeof(KnownLayout))
        if entry and dnnl.dnnl_memory_desc_clone(&entry.layout, layout) == dnnl.dnnl_success:
            entry.next = known_layouts
            known_layouts = entry
        else:
            free(entry)
            entry = NULL
    release_lock(&lock)
    return entry.layout if entry else NULL


cdef const void* preferred_layout(
    const Request* request, const Tensor* tensors, size_t* size
) noexcept nogil:
    """Return the layout that a product or convolution wants for its weights, or NULL.
    Their size in it goes to `size`.
    """
    cdef dnnl.Layout[3] layouts = [NULL, NULL, NULL]
    cdef dnnl.Description description = NULL
    cdef const void* layout = NULL
    if prepare() != OK:
        return NULL
    cdef int found = enter_onednn()
    cdef int i
    if not (
        create_layout(&layouts[0], &tensors[0])
        or create_layout(&layouts[1], &tensors[1])
        or dnnl.dnnl_memory_desc_create_with_tag(
            &layouts[2],
            tensors[2].ndim,
            tensors[2].shape,
            data_type(tensors[2].kind),
            dnnl.dnnl_format_tag_any,
        )
        or describe(&description, request, <dnnl.ConstLayout*>layouts, engine, attributes)
    ):
        if serves(description, request):
            layout = known(
                dnnl.dnnl_primitive_desc_query_md(description, dnnl.dnnl_query_weights_md, 0)
            )
            size[0] = dnnl.dnnl_memory_desc_get_size(<dnnl.ConstLayout>layout)
        dnnl.dnnl_primitive_desc_destroy(description)
    for i in range(3):
        dnnl.dnnl_memory_desc_destroy(layouts[i])
    leave_onednn(found)
    return layout


cdef bint has_instructions_for(Kind kind) noexcept nogil:
    """Whether the CPU multiplies bfloat16, or float16. Each level's bits include those below."""
    cdef int needed = (
        dnnl.dnnl_cpu_isa_avx512_core_bf16
        if kind == KIND_BF16
        else dnnl.dnnl_cpu_isa_avx512_core_fp16
    )
    return prepare() == OK and dnnl.dnnl_get_effective_cpu_isa() & needed == needed


def plan_counts():
    """Return how many plans are cached, and how many were ever created."""
    return cached, created


VERSION = f"{dnnl.DNNL_VERSION_MAJOR:d}.{dnnl.DNNL_VERSION_MINOR:d}.{dnnl.DNNL_VERSION_PATCH:d}"

init_lock(&lock)
