"""The parts of POSIX threads, clocks and floating-point flags that we use."""

from posix.time cimport CLOCK_MONOTONIC, clock_gettime, timespec


cdef extern from "<pthread.h>" nogil:
    ctypedef struct pthread_mutex_t:
        pass
    ctypedef struct pthread_cond_t:
        pass
    ctypedef unsigned long pthread_key_t
    ctypedef unsigned long pthread_t

    int pthread_mutex_init(pthread_mutex_t*, const void*)
    int pthread_mutex_lock(pthread_mutex_t*)
    int pthread_mutex_trylock(pthread_mutex_t*)
    int pthread_mutex_unlock(pthread_mutex_t*)
    int pthread_cond_init(pthread_cond_t*, const void*)
    int pthread_cond_wait(pthread_cond_t*, pthread_mutex_t*)
    int pthread_cond_timedwait(pthread_cond_t*, pthread_mutex_t*, const timespec*)
    int pthread_cond_broadcast(pthread_cond_t*)
    int pthread_key_create(pthread_key_t*, void (*)(void*) noexcept nogil)
    void* pthread_getspecific(pthread_key_t)
    int pthread_setspecific(pthread_key_t, const void*)
    int pthread_join(pthread_t, void**)
    int pthread_atfork(
        void (*)() noexcept nogil, void (*)() noexcept nogil, void (*)() noexcept nogil
    )

cdef extern from "pyblasdnn/_runtime/quiet_thread.h" nogil:
    int start_quiet_thread(pthread_t*, void* (*)(void*) noexcept nogil, void*)

cdef extern from "pythread.h" nogil:
    # The system's thread. Green threads replace `threading.get_ident`.
    unsigned long this_thread "PyThread_get_thread_ident"()

cdef extern from "<fenv.h>" nogil:
    enum:
        FE_INVALID, FE_DIVBYZERO, FE_OVERFLOW, FE_UNDERFLOW
    int fetestexcept(int)
    int feclearexcept(int)
    int feraiseexcept(int)


cdef inline int take_flags() noexcept nogil:
    """Clear and return this thread's floating-point error flags."""
    cdef int flags = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW)
    if flags:
        feclearexcept(flags)
    return flags


cdef inline double clock() noexcept nogil:
    cdef timespec now
    clock_gettime(CLOCK_MONOTONIC, &now)
    return now.tv_sec + 1e-9 * now.tv_nsec
