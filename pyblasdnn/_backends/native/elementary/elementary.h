/* The kernels for exp, log, pow, sin and cos in float64, with the bits of glibc's.
 *
 * A kernel computes each value to about 60 bits, and rounds it. glibc's errors are known to exceed
 * half a unit in the last place by very little. So where the value lies further than that from a
 * tie, glibc must give the same double. The caller computes the other items, the doubtful ones. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { ELEMENTARY_BLOCK = 512 };

typedef enum { EXP, LOG, POW, SIN, COS, ELEMENTARY_COUNT } Elementary;

/* Computes up to ELEMENTARY_BLOCK results, which lie apart from the arguments. Only POW reads y.
 * It lists the places of the doubtful ones, in room for a whole block, and returns their number. It
 * raises only the floating-point errors that libm would for the others. */
typedef int (*ElementaryKernel)(double *results, const double *x, const double *y, int n,
                                uint16_t *doubtful);
