// The system's headers, which are precompiled: reading the intrinsics takes longer than compiling
// most kernels.
#ifndef PYBLASDNN_SYSTEM_HEADERS_HPP
#define PYBLASDNN_SYSTEM_HEADERS_HPP

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include <type_traits>
#include <utility>

#include "pyblasdnn/_system/floats.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

#endif
