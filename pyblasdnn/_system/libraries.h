/* Shared libraries, and what lies in them. A path is as `os.fsencode` gives it. */
#pragma once

#include <stddef.h>

/* Marks a function that one of our own shared libraries offers. */
#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

/* Whether OpenBLAS's own threads can serve several callers at once. On Windows, the process then
 * crashes or hangs. */
#ifdef _WIN32
enum { OPENBLAS_SERVES_SEVERAL_CALLERS = 0 };
#else
enum { OPENBLAS_SERVES_SEVERAL_CALLERS = 1 };
#endif

/* Loads the library at a path, for good, and keeps its names private. Returns NULL on failure. */
void *open_library(const char *path);

/* The OpenMP runtime that someone else has loaded, or NULL. */
void *loaded_openmp(void);

/* The function of this name in a library or in one that it links, or NULL. */
void *find_function(void *library, const char *name);

/* The base address of the library that holds an address, or NULL. */
void *library_at(void *address);

/* The variable of this name and size that is private to the library which exports `function`.
 * Returns NULL unless the library's file lists it. */
void *find_static_variable(void *function, const char *name, size_t size);

/* How to read and set the number of threads that a library's OpenMP uses for the calling thread. */
typedef struct {
    int (*get)(void);
    void (*set)(int);
} OpenmpCount;

/* Finds them for a library that is ours alone, and returns whether it could. */
int control_openmp_of(void *library, OpenmpCount *count);

/* Whether the C library's exp, log, pow, sin and cos are those of glibc 2.28 or later. Others, and
 * earlier ones, are less accurate. */
int has_known_libm(void);
