/* The worker threads. This file and pool.c know nothing of Python. */
#ifndef PYBLASDNN_POOL_H
#define PYBLASDNN_POOL_H

#include <stddef.h>

enum { MAX_THREADS = 1024 };

/* Returns 0, or a status that ends the job. */
typedef int (*PoolTask)(void *job, ptrdiff_t index);

/* Call once. `may_start` is asked before each new thread. Returns 0 on success. */
int pool_init(int idle_workers_yield, int (*may_start)(void));

/* Runs task(job, 0) to task(job, count - 1) on up to `threads` threads, the caller among them.
 * Workers take the caller's floating-point mode, and their flags reach it. */
int pool_run(PoolTask task, void *job, ptrdiff_t count, int threads);

/* Inside a task of a job for several threads, a number below that count that no other thread of the
 * job has. Elsewhere -1. */
int pool_member(void);

/* Whether callers work alone for now, because other processes hold every core. */
int pool_is_crowded(void);

/* With 1, workers are used even when other processes hold every core. */
void pool_ignore_crowding(int ignores);

/* Unless a job is running. The next job starts new ones. */
void pool_end_idle_workers(void);

#endif
