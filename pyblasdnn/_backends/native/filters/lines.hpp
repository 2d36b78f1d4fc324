// Lines that are filtered side by side, one in each lane.
#pragma once

#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

// x[i] is item i of every line.
template <class T> struct Lines {
    char *items;
    ptrdiff_t length;
    ptrdiff_t pitch;

    INLINED Vector<T> operator[](ptrdiff_t i) const { return load<Vector<T>>(items + i * pitch); }

    INLINED void set(ptrdiff_t i, Vector<T> value) const { store(items + i * pitch, value); }
};

} // namespace LEVEL
