"""What the process may still use. OpenBLAS hangs or exits when it runs out, so we look first."""

from libc.math cimport INFINITY
from libc.stdlib cimport free, malloc

import os

from pyblasdnn._system.memory cimport available_bytes, listed_number
from pyblasdnn._system.threads cimport (
    Lock, Thread, acquire_lock, init_lock, join_thread, release_lock, start_quiet_thread,
)


cdef enum:
    MOST_GROUPS = 8

# A control group with a limit on memory. Its usage counts all its processes, and files that the
# system can drop.
cdef struct MemoryGroup:
    double limit
    const char* usage_path
    const char* details_path
    const char* droppable_label

cdef MemoryGroup groups[MOST_GROUPS]
cdef int group_count = 0
cdef list group_texts = []  # keeps the paths alive


cdef list control_group_folders(controller):
    """List the folders of this process's control group, and of each group above it."""
    try:
        with open("/proc/self/cgroup") as file:
            listed = [line.rstrip("\n").split(":", 2) for line in file]
    except OSError:
        return []
    folders = []
    for _, controllers, path in listed:
        if not controllers or controller in controllers.split(","):
            parts = path.rstrip("/").split("/")
            for end in range(len(parts), 0, -1):
                folders.append(os.path.join("/sys/fs/cgroup", controllers, *parts[1:end]))
    return folders


cdef list limit_in(folder, names):
    """Read the numbers in those of the files that exist. The list is empty if they set no limit."""
    words = []
    for name in names:
        if os.access(os.path.join(folder, name), os.R_OK):
            with open(os.path.join(folder, name)) as file:
                words += file.read().split()
    if not words or not words[0].isdigit() or int(words[0]) >= 1 << 62:
        return []
    return [int(word) for word in words]


cdef int cpu_quota() except -1:
    """A container's quota in whole CPUs, or 0."""
    names = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    found = [limit_in(folder, names) for folder in control_group_folders("cpu")]
    return min([(quota[0] + quota[1] - 1) // quota[1] for quota in found if quota], default=0)


def watch_memory_of(folders):
    """Count these control groups, of either version, as the process's container."""
    global group_count
    group_count = 0
    for folder in folders:
        for limit_name, usage_name, label in (
            ("memory.max", "memory.current", b"\ninactive_file "),
            ("memory.limit_in_bytes", "memory.usage_in_bytes", b"\ntotal_inactive_file "),
        ):
            limit = limit_in(folder, [limit_name])
            if limit and group_count < MOST_GROUPS:
                usage = os.fsencode(os.path.join(folder, usage_name))
                details = os.fsencode(os.path.join(folder, "memory.stat"))
                group_texts.append((usage, details, label))
                groups[group_count] = MemoryGroup(limit[0], usage, details, label)
                group_count += 1


watch_memory_of(control_group_folders("memory"))

cdef void* await_release(void* lock) noexcept nogil:
    acquire_lock(<Lock*>lock)
    release_lock(<Lock*>lock)
    return NULL


cdef bint can_start_threads(int count) noexcept nogil:
    """Whether so many threads can start. Only trying tells, as the limit is for all of a user's."""
    cdef Lock lock
    cdef Thread* threads = <Thread*>malloc(max(1, count) * sizeof(Thread))
    cdef int started = 0
    cdef int index
    init_lock(&lock)
    acquire_lock(&lock)
    while (
        threads
        and started < count
        and start_quiet_thread(&threads[started], await_release, &lock) == 0
    ):
        started += 1
    release_lock(&lock)
    for index in range(started):
        join_thread(threads[index])
    free(threads)
    return started >= count


cpdef double spare_container_bytes() noexcept nogil:
    """What the tightest control group still allows, or infinity."""
    cdef double spare = INFINITY
    cdef double used
    cdef int index
    for index in range(group_count):
        used = listed_number(groups[index].usage_path, "", 0)
        used -= listed_number(groups[index].details_path, groups[index].droppable_label, 0)
        spare = min(spare, groups[index].limit - used)
    return spare


cdef bint is_memory_short(double wanted) noexcept nogil:
    """Whether the machine or the container has less than `wanted` bytes to spare."""
    return min(available_bytes(), spare_container_bytes()) < wanted
