"""What the process may still use. OpenBLAS hangs or exits when it runs out, so we look first."""

from libc.stdlib cimport atol, free, malloc
from libc.string cimport strlen, strstr
from posix.fcntl cimport O_CLOEXEC, O_RDONLY, open as open_file
from posix.mman cimport MAP_ANON, MAP_FAILED, MAP_PRIVATE, PROT_READ, PROT_WRITE, mmap, munmap
from posix.resource cimport RLIM_INFINITY, RLIMIT_AS, RLIMIT_DATA, RUSAGE_SELF, getrlimit, getrusage, rlimit, rusage
from posix.unistd cimport close, read

import os
import sys
from math import ceil, inf

from pyblasdnn._runtime.posix cimport (
    pthread_create, pthread_join, pthread_mutex_init, pthread_mutex_lock, pthread_mutex_t, pthread_mutex_unlock,
    pthread_t,
)


def control_group_limits(controller, *names):
    """The words of these files, for this process's control group and for each group above it."""
    try:
        with open("/proc/self/cgroup") as file:
            groups = [line.rstrip("\n").split(":", 2) for line in file]
    except OSError:
        return
    for _, controllers, path in groups:
        if controllers and controller not in controllers.split(","):
            continue
        parts = path.rstrip("/").split("/")
        for depth in range(len(parts), 0, -1):
            folder = os.path.join("/sys/fs/cgroup", controllers, *parts[1:depth])
            words = []
            for name in names:
                if os.access(os.path.join(folder, name), os.R_OK):
                    with open(os.path.join(folder, name)) as file:
                        words += file.read().split()
            if words and words[0].isdigit():
                yield [int(word) for word in words]


cdef int cpu_quota() except -1:
    """A container's quota in whole CPUs, or 0."""
    found = control_group_limits("cpu", "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return min([ceil(allowed / period) for allowed, period in found], default=0)


cdef double memory_quota = min(
    [words[0] for words in control_group_limits("memory", "memory.max", "memory.limit_in_bytes")], default=inf
)
cdef double resident_unit = 1 if sys.platform == "darwin" else 1024


cdef bint is_address_space_limited() noexcept nogil:
    cdef rlimit mapped, data
    getrlimit(RLIMIT_AS, &mapped)
    getrlimit(RLIMIT_DATA, &data)
    return mapped.rlim_cur != <size_t>RLIM_INFINITY or data.rlim_cur != <size_t>RLIM_INFINITY


cdef bint has_room(size_t size) noexcept nogil:
    """Whether a limit on the address space allows this much more."""
    if not is_address_space_limited():
        return True
    cdef void* trial = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0)
    if trial == MAP_FAILED:
        return False
    munmap(trial, size)
    return True


cdef void* await_release(void* lock) noexcept nogil:
    pthread_mutex_lock(<pthread_mutex_t*>lock)
    pthread_mutex_unlock(<pthread_mutex_t*>lock)
    return NULL


cdef bint can_start_threads(int count) noexcept nogil:
    """Only trying tells: the limit counts the threads of all the user's processes."""
    cdef pthread_mutex_t lock
    cdef pthread_t* threads = <pthread_t*>malloc(max(1, count) * sizeof(pthread_t))
    cdef int index, started = 0
    pthread_mutex_init(&lock, NULL)
    pthread_mutex_lock(&lock)
    while threads and started < count and pthread_create(&threads[started], NULL, await_release, &lock) == 0:
        started += 1
    pthread_mutex_unlock(&lock)
    for index in range(started):
        pthread_join(threads[index], NULL)
    free(threads)
    return started >= count


cdef double listed_bytes(const char* path, const char* label, double otherwise) noexcept nogil:
    """From a file in /proc that lists kilobytes. Not through stdio: a thread's first malloc reserves 64 MB."""
    cdef char text[4096]
    cdef int file = open_file(path, O_RDONLY | O_CLOEXEC)
    if file < 0:
        return otherwise
    cdef ssize_t length = read(file, text, sizeof(text) - 1)
    close(file)
    text[max(0, length)] = 0
    cdef const char* line = strstr(text, label)
    return 1024.0 * atol(line + strlen(label)) if line else otherwise


cdef double peak_resident_bytes() noexcept nogil:
    """Linux's getrusage would count the peak of the program that started this one."""
    cdef rusage usage
    getrusage(RUSAGE_SELF, &usage)
    return listed_bytes("/proc/self/status", "VmHWM:", usage.ru_maxrss * resident_unit)


cdef bint is_memory_short(double wanted) noexcept nogil:
    """Whether the machine or the container has less than `wanted` bytes to spare."""
    cdef double available = listed_bytes("/proc/meminfo", "MemAvailable:", 1e300)
    return min(available, memory_quota - peak_resident_bytes()) < wanted
