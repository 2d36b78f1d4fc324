/* One pool serves the process. The caller starts at once, workers join while the job is open, and
 * the caller waits only for those that did. So a worker that is asleep or descheduled costs
 * nothing.
 *
 * Two rules keep the pool from using CPU time that gains nothing. Idle workers spin only for as
 * long as recent jobs have earned. And when other processes hold every core, the caller works alone
 * for a while. */
#include "pool.h"

#include <stdatomic.h>
#include <stdint.h>

#include "pyblasdnn/_system/clocks.h"
#include "pyblasdnn/_system/floats.h"
#include "pyblasdnn/_system/threads.h"

enum {
    MAX_QUEUES = 64,
    PAUSES_BEFORE_YIELDING =
        256, /* 5 to 15 us, in which a system call would delay the next job of a tight loop */
    PAUSES_PER_YIELD = 32,
    SPIN_PER_WORK = 3, /* a job earns this many times its own length of spinning */
    LEAST_TASKS_TO_PROBE =
        4, /* with fewer, the first is too much of the job to run before waking anyone */
};

/* In nanoseconds. */
enum {
    MICROSECOND = 1000,
    MILLISECOND = 1000000,
    LONGEST_SPIN = 5 * MILLISECOND, /* enough to bridge what a program does between large calls */
    DEEPEST_DEBT = -MILLISECOND,
    BRIEF_JOB = 100 * MICROSECOND, /* mostly over before a sleeping worker arrives */
    RETRY_INTERVAL = 100 * MILLISECOND,
    SAMPLE_INTERVAL = 2 * MILLISECOND,
    LONGEST_SAMPLE = 8 * MILLISECOND, /* so that one long delay decides nothing */
    WINDOW = 32 * MILLISECOND +
        12 * CPU_CLOCK_STEP, /* so that a step of the clock decides nothing */
    SHORTEST_RETREAT = 50 * MILLISECOND,
    LONGEST_RETREAT = 1600 * MILLISECOND,
};

/* The state is one word, so that joining a job is one compare-and-swap. */
#define JOINED(state) ((int)((state) & 0x7ff))
#define THREADS(state) ((int)((state) >> 11 & 0x7ff))
#define OPEN (UINT64_C(1) << 22)
#define SERIAL(state) ((state) >> 23)

typedef struct {
    Thread thread;
    Lock lock;
    Condition woken;
    atomic_int is_asleep;
} Worker;

static struct {
    _Alignas(64) _Atomic uint64_t state;
    PoolTask task;
    void *job;
    ptrdiff_t count;
    int queues;
    FloatMode mode;
    atomic_int status, flags;
    struct {
        _Alignas(64) atomic_ptrdiff_t taken;
    } queue[MAX_QUEUES];
} work;

/* How long idle workers may spin. Only the caller that holds the pool writes it. */
static struct {
    _Alignas(64) _Atomic int64_t until;
    int64_t balance; /* what jobs have earned, less the gaps between them */
    int64_t last_end, last_length;
} spin;

typedef struct {
    int64_t wall, thread_cpu, process_cpu;
    long pauses;
} Clocks;

/* Whether workers get a core when they want one. The first worker watches for all. */
static struct {
    _Alignas(64) _Atomic int64_t alone_until;
    atomic_int is_ignored;
    Clocks last, window; /* at the last sample, and the time awake since the last verdict */
    int64_t retreat;
} crowding;

static Worker workers[MAX_THREADS]; /* member 0 is the caller */
static atomic_int members = 1, is_busy, is_stopping;
static int64_t next_start;
static int yields;
static int (*may_start_thread)(void);
static ThreadKey
    member_key; /* a key, since a first use of thread-local storage can abort if memory is short */

static int64_t clamped(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

static Clocks read_clocks(void)
{
    return (Clocks){wall_time(), thread_cpu_time(), process_cpu_time(), count_pauses()};
}

/* The cores are crowded if the worker waited for one, and the whole process had little more than
 * one. */
static void judge_crowding(void)
{
    const Clocks window = crowding.window;
    if (window.thread_cpu < 0.7 * window.wall && window.process_cpu < 1.4 * window.wall) {
        crowding.retreat = clamped(2 * crowding.retreat, SHORTEST_RETREAT, LONGEST_RETREAT);
        crowding.alone_until = wall_time() + crowding.retreat;
    } else {
        crowding.retreat /= 4;
    }
    crowding.window = (Clocks){0};
}

/* Adds the time since the last sample, in which the first worker was awake. */
static void sample_crowding(void)
{
    const Clocks found = read_clocks();
    if (found.pauses != crowding.last.pauses) {
        crowding.last = found; /* the time that it lost says nothing of other processes */
        return;
    }
    const int64_t wall = found.wall - crowding.last.wall;
    const double weight = wall > LONGEST_SAMPLE ? (double)LONGEST_SAMPLE / wall : 1;
    crowding.window.wall += weight * wall;
    crowding.window.thread_cpu += weight * (found.thread_cpu - crowding.last.thread_cpu);
    crowding.window.process_cpu += weight * (found.process_cpu - crowding.last.process_cpu);
    crowding.last = found;
    if (crowding.window.wall >= WINDOW) {
        judge_crowding();
    }
}

static int is_crowded(int64_t time)
{
    return time < crowding.alone_until && !crowding.is_ignored;
}

int pool_is_crowded(void)
{
    return is_crowded(wall_time());
}

void pool_ignore_crowding(int ignores)
{
    crowding.is_ignored = ignores;
}

/* One turn of a waiting loop. Returns whether it gave up the CPU. */
static int relax(unsigned turn)
{
    if (turn >= PAUSES_BEFORE_YIELDING && turn % PAUSES_PER_YIELD == 0) {
        yield_cpu();
        return 1;
    }
#if defined __x86_64__
    __builtin_ia32_pause();
#elif defined __aarch64__
    __asm__ volatile("yield");
#endif
    return 0;
}

int pool_member(void)
{
    return (int)(intptr_t)thread_value(member_key) - 1;
}

static void set_member(int member)
{
    set_thread_value(member_key, (void *)(intptr_t)(member + 1));
}

static void wake(int member)
{
    Worker *worker = &workers[member];
    if (member >= members || !worker->is_asleep) {
        return;
    }
    acquire_lock(&worker->lock);
    worker->is_asleep = 0;
    release_lock(&worker->lock);
    notify_all(&worker->woken);
}

/* Runs the next task of a queue. Returns 0 if there is none, or if one has failed. */
static int run_next(int queue)
{
    if (work.status) {
        return 0;
    }
    const ptrdiff_t first = work.count * queue / work.queues,
                    stop = work.count * (queue + 1) / work.queues;
    const ptrdiff_t index = first + work.queue[queue].taken++;
    if (index >= stop) {
        return 0;
    }
    const int status = work.task(work.job, index);
    if (status) {
        work.status = status;
    }
    return 1;
}

/* A thread drains its own queue first, so repeated calls find their data in the same cache. */
static void work_through(int member)
{
    for (int turn = 0; turn < work.queues; turn++) {
        const int queue = (member + turn) % work.queues;
        while (run_next(queue)) {
            continue;
        }
    }
}

static int is_invited(uint64_t state, uint64_t last, int member)
{
    return SERIAL(state) != SERIAL(last) && member < THREADS(state);
}

static void sleep_until_woken(int member, uint64_t last)
{
    Worker *worker = &workers[member];
    if (member == 1) {
        sample_crowding();
    }
    acquire_lock(&worker->lock);
    worker->is_asleep = 1;
    while (worker->is_asleep && !is_invited(work.state, last, member) && !is_stopping) {
        await_condition(&worker->woken, &worker->lock);
    }
    worker->is_asleep = 0;
    release_lock(&worker->lock);
    if (member == 1) {
        crowding.last = read_clocks();
    }
}

/* Returns the state of a job that is new and wants this worker, even if it has closed. */
static uint64_t await_job(int member, uint64_t last)
{
    const int64_t idle_since = wall_time();
    uint64_t state;
    if (member == 1 && idle_since > crowding.last.wall + SAMPLE_INTERVAL) {
        sample_crowding();
    }
    for (unsigned turn = 1; !is_invited(state = work.state, last, member) && !is_stopping; turn++) {
        if (yields && !relax(turn)) {
            continue;
        }
        const int64_t time = wall_time();
        if (!yields || time > spin.until || time > idle_since + LONGEST_SPIN) {
            sleep_until_woken(member, last);
        }
    }
    return state;
}

static void *serve(void *argument)
{
    const int member = (int)(intptr_t)argument;
    set_member(member);
    if (member == 1) {
        crowding.last = read_clocks();
    }
    for (uint64_t state = 0; state = await_job(member, state), !is_stopping;) {
        /* Waking is a tree, so that the caller pays for one worker however many there are. */
        for (int child = 2 * member; child < 2 * member + 2 && child < THREADS(state); child++) {
            wake(child);
        }
        uint64_t seen = state;
        int has_joined = 0;
        while (!has_joined && seen & OPEN && SERIAL(seen) == SERIAL(state)) {
            has_joined = atomic_compare_exchange_weak(&work.state, &seen, seen + 1);
        }
        if (!has_joined) {
            continue;
        }
        set_float_mode(&work.mode);
        take_flags(); /* the caller's came with its mode */
        work_through(member);
        work.flags |= take_flags();
        work.state--;
    }
    return NULL;
}

/* A thread that cannot be started means fewer threads. */
static void start_workers(int threads)
{
    if (members >= threads || wall_time() < next_start) {
        return;
    }
    for (; members < threads; members++) {
        Worker *worker = &workers[members];
        init_lock(&worker->lock);
        init_condition(&worker->woken);
        worker->is_asleep = 0;
        if (!may_start_thread() ||
            start_quiet_thread(&worker->thread, serve, (void *)(intptr_t)members)) {
            next_start = wall_time() + RETRY_INTERVAL;
            break;
        }
    }
}

static void await_joined_workers(void)
{
    const int64_t deadline = wall_time() + LONGEST_SPIN;
    for (unsigned turn = 1; JOINED(work.state); turn++) {
        if (relax(turn) && wall_time() > deadline) {
            sleep_for(50e-6);
        }
    }
}

/* Waking a worker costs the caller several microseconds. Where jobs are brief and far apart, the
 * first task shows whether this one is long enough to repay that. */
static void wake_if_worthwhile(int64_t start)
{
    if (spin.balance <= 0 && spin.last_length < BRIEF_JOB && work.count >= LEAST_TASKS_TO_PROBE) {
        run_next(0);
        if ((wall_time() - start) * (work.count - 1) < BRIEF_JOB) {
            return;
        }
    }
    wake(1);
}

static void earn_spinning(int64_t start)
{
    spin.last_end = wall_time();
    spin.last_length = spin.last_end - start;
    spin.balance =
        clamped(spin.balance + SPIN_PER_WORK * spin.last_length, DEEPEST_DEBT, LONGEST_SPIN);
    spin.until = spin.last_end + spin.balance;
}

static int run_shared(PoolTask task, void *job, ptrdiff_t count, int threads, int64_t start)
{
    spin.balance = clamped(spin.balance - (start - spin.last_end), DEEPEST_DEBT, LONGEST_SPIN);
    spin.until = INT64_MAX;
    work.task = task;
    work.job = job;
    work.count = count;
    work.queues = threads < MAX_QUEUES ? threads : MAX_QUEUES;
    atomic_store_explicit(&work.status, 0, memory_order_relaxed);
    atomic_store_explicit(&work.flags, 0, memory_order_relaxed);
    for (int queue = 0; queue < work.queues; queue++) {
        atomic_store_explicit(&work.queue[queue].taken, 0, memory_order_relaxed);
    }
    read_float_mode(&work.mode);
    work.state = (SERIAL(work.state) + 1) << 23 | OPEN | (uint64_t)threads << 11;
    start_workers(threads);
    wake_if_worthwhile(start);
    work_through(0);
    if (JOINED(atomic_fetch_and(&work.state, ~OPEN))) {
        await_joined_workers();
    }
    earn_spinning(start);
    if (work.flags) {
        raise_flags(work.flags);
    }
    return work.status;
}

int pool_run(PoolTask task, void *job, ptrdiff_t count, int threads)
{
    const int is_outermost = threads > 1 && count > 1 && pool_member() < 0;
    int status = 0;
    if (is_outermost) {
        set_member(0);
    }
    const int64_t start = is_outermost ? wall_time() : 0;
    if (is_outermost && !is_crowded(start) && !atomic_exchange(&is_busy, 1)) {
        status = run_shared(task, job, count, count < threads ? (int)count : threads, start);
        is_busy = 0;
    } else {
        /* The tasks are the same as on the pool, and so are the bits. */
        for (ptrdiff_t index = 0; index < count && !status; index++) {
            status = task(job, index);
        }
    }
    if (is_outermost) {
        set_member(-1);
    }
    return status;
}

void pool_end_idle_workers(void)
{
    if (atomic_exchange(&is_busy, 1)) {
        return;
    }
    is_stopping = 1;
    for (int member = 1; member < members; member++) {
        wake(member);
    }
    for (int member = 1; member < members; member++) {
        join_thread(workers[member].thread);
    }
    members = 1;
    is_stopping = 0;
    is_busy = 0;
}

static void after_fork_in_child(void)
{
    work.state = 0;
    members = 1;
    is_stopping = 0;
    is_busy = 0;
}

int pool_init(int idle_workers_yield, int (*may_start)(void))
{
    yields = idle_workers_yield;
    may_start_thread = may_start;
    return create_key(&member_key, NULL) || at_fork(NULL, NULL, after_fork_in_child);
}
