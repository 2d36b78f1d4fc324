/* The kernels for random draws, with NumPy's values and its use of the bit generator. */
#pragma once

#include "pyblasdnn/_backends/native/elementary/elementary.h"

enum { TWISTER_WORDS = 624, ZIGGURAT_LAYERS = 256 };

/* The state of NumPy's MT19937, as it lays it out. */
typedef struct {
    uint32_t key[TWISTER_WORDS];
    int position;
} Twister;

/* A bit generator: a Twister, which is changed where it lies, or else a copy of a PCG64. */
typedef struct {
    Twister *twister;
    unsigned __int128 state, increment;
    /* PCG64 makes two halves of 32 bits at a time. `half` is the last upper one, used or not. */
    int is_half_waiting;
    uint32_t half;
} Stream;

/* NumPy's sampler of normal values for one dtype, with the tables of its quick case. */
typedef struct {
    void *sampler; /* of a bitgen_t */
    uint64_t limits[ZIGGURAT_LAYERS];
    double widths[2 * ZIGGURAT_LAYERS]; /* and then their negatives */
} Ziggurat;

typedef enum {
    UNIFORM,
    ZIGGURAT_NORMAL, /* of Generator, on PCG64 */
    POLAR_NORMAL,    /* of RandomState, in pairs */
    MASKED_INTEGER,  /* of RandomState */
    SCALED_INTEGER,  /* of Generator */
} Method;

typedef struct {
    Method method;
    int item_bytes;
    /* Unless it is standard, a float64 draw x becomes location + scale x. */
    int is_standard;
    double location, scale;
    uint64_t lowest, range; /* an integer is from `lowest` to `lowest + range` */
    const Ziggurat *ziggurat;
    ElementaryKernel log_kernel; /* or null */
} Distribution;

typedef struct {
    /* Takes from the stream what n draws would if none were rejected, and any more that the last
     * needs. Writes the draws that this gives, and returns their number. It may write all n items.
     * For POLAR_NORMAL, n is even. */
    ptrdiff_t (*draw_up_to)(char *target, ptrdiff_t n, const Distribution *, Stream *);
    /* Moves a PCG64 on as n float draws would if none were rejected. */
    void (*skip)(Stream *, ptrdiff_t n, const Distribution *);
    /* Shuffles fewer than 2^32 items of `item_bytes` each. */
    void (*shuffle)(char *items, ptrdiff_t n, ptrdiff_t stride, ptrdiff_t item_bytes, Stream *);
    /* Fills the tables by asking the sampler. */
    void (*measure_ziggurat)(Ziggurat *, int item_bytes);
} RandomKernels;
