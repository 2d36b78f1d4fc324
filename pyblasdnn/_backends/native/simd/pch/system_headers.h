#ifndef PYBLASDNN_SYSTEM_HEADERS_H
#define PYBLASDNN_SYSTEM_HEADERS_H

#include <math.h>
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <immintrin.h>
#endif

#endif
