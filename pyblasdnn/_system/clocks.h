/* The time that has passed, and the CPU time that was used, in nanoseconds. */
#pragma once

#include <stdint.h>

/* CPU time advances in steps of about so much. */
#ifdef _WIN32
enum { CPU_CLOCK_STEP = 16000000 };
#else
enum { CPU_CLOCK_STEP = 1000 };
#endif

int64_t wall_time(void);
int64_t process_cpu_time(void);
int64_t thread_cpu_time(void);

/* That of the thread with this `threading.get_native_id()`, or 0 if it has ended. Where the system
 * does not tell, the thread seems always busy. */
int64_t cpu_time_of(unsigned long native_id);

/* How often this thread has left its core for another reason than a rival: to wait for a lock or a
 * disk, or because the process was stopped. 0 where the system does not tell. */
long count_pauses(void);
