/* Many callers, thread counts and pauses at once, for ThreadSanitizer. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "pool.h"

enum { CALLERS = 4, JOBS = 3000, MOST_TASKS = 200, MOST_THREADS = 70 };

/* Plain memory, so that the sanitizer sees any access that the pool fails to order. */
typedef struct {
    int runs[MOST_TASKS], by_member[MOST_THREADS], failing;
} Job;

static int always(void)
{
    return 1;
}

static int count_nested(void *total, ptrdiff_t index)
{
    return ++*(int *)total, 0;
}

static int task(void *shared, ptrdiff_t index)
{
    Job *job = shared;
    const int member = pool_member();
    job->by_member[member < 0 ? 0 : member]++;
    if (index % 50 == 7) {
        usleep(50);
    }
    if (member >= 0) {
        pool_run(count_nested, &job->runs[index], 2, 4), job->runs[index]--;
    } else {
        job->runs[index]++;
    }
    return index == job->failing ? 3 : 0;
}

static void *call(void *argument)
{
    unsigned seed = (unsigned)(size_t)argument;
    for (int round = 0; round < JOBS; round++) {
        const int count = rand_r(&seed) % (round % 9 ? 6 : MOST_TASKS);
        const int threads = 1 + rand_r(&seed) % (round % 100 ? 4 : MOST_THREADS);
        Job job = {.failing = count && round % 17 == 0 ? rand_r(&seed) % count : -1};
        if (pool_run(task, &job, count, threads) != (job.failing < 0 ? 0 : 3)) {
            abort();
        }
        for (int i = 0; i < count; i++) {
            if (job.runs[i] > 1 || (job.failing < 0 && job.runs[i] != 1)) {
                abort();
            }
        }
        if (round % 500 == 0) {
            usleep(8000);
        }
    }
    return NULL;
}

int main(int count, char **arguments)
{
    pthread_t callers[CALLERS];
    if (pool_init(count == 1, always)) {
        abort();
    }
    for (size_t i = 0; i < CALLERS; i++) {
        pthread_create(&callers[i], NULL, call, (void *)i);
    }
    for (size_t i = 0; i < CALLERS; i++) {
        pthread_join(callers[i], NULL);
    }
    call(NULL);
    return puts("ok") < 0;
}
