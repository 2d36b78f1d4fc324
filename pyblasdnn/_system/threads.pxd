"""Threads, their locks and their own values. threads.h describes each function."""

cdef extern from "pyblasdnn/_system/threads.h" nogil:
    ctypedef struct Lock:
        pass
    ctypedef struct Condition:
        pass
    ctypedef void* Thread
    ctypedef unsigned long ThreadKey

    int start_quiet_thread(Thread* thread, void* (*run)(void*) noexcept nogil, void* argument)
    void join_thread(Thread thread)

    void init_lock(Lock* lock)
    void acquire_lock(Lock* lock)
    bint try_lock(Lock* lock)
    void release_lock(Lock* lock)

    void init_condition(Condition* condition)
    void await_condition(Condition* condition, Lock* lock)
    void await_condition_for(Condition* condition, Lock* lock, double seconds)
    void notify_all(Condition* condition)

    int create_key(ThreadKey* key, void (*destroy)(void*) noexcept nogil)
    void* thread_value(ThreadKey key)
    void set_thread_value(ThreadKey key, void* value)

    int at_fork(
        void (*before)() noexcept nogil,
        void (*in_parent)() noexcept nogil,
        void (*in_child)() noexcept nogil,
    )
    long this_process()

    void yield_cpu()
    void sleep_for(double seconds)
    void wake_on_time()
    int cpus_of_this_thread()

cdef extern from "pythread.h" nogil:
    # The system's thread. Green threads replace `threading.get_ident`.
    unsigned long this_thread "PyThread_get_thread_ident"()
