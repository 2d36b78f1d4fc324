/* Entry points for the inner loops that we replace.
 *
 * NumPy tells a loop nothing of which hook it stands for. So each hook has an entry of its own,
 * which passes its number on to `serve`. */
#pragma once

#include <numpy/ufuncobject.h>

/* All of NumPy's generalised ufuncs together have fewer loops than this. */
enum { SLOTS = 256 };

static void (*serve)(char **, const Py_ssize_t *, const Py_ssize_t *, void *, int);

/* FOR_EACH_SLOT(X) is X(0000) to X(0377), in octal. Each level appends a digit. */
/* clang-format off */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) \
    EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) \
    EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define FOR_EACH_SLOT(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01) SIXTY_FOUR(X, 02) SIXTY_FOUR(X, 03)
/* clang-format on */

#define DEFINE_ENTRY(slot)                                                                         \
    static void entry_##slot(char **data, const Py_ssize_t *sizes, const Py_ssize_t *steps,        \
                             void *extra)                                                          \
    {                                                                                              \
        serve(data, sizes, steps, extra, slot);                                                    \
    }
FOR_EACH_SLOT(DEFINE_ENTRY)

#define LIST_ENTRY(slot) entry_##slot,
static const PyUFuncGenericFunction entries[SLOTS] = {FOR_EACH_SLOT(LIST_ENTRY)};
