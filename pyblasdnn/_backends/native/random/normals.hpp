// Normal values, by Generator's ziggurat and by RandomState's polar method.
#pragma once

#include "pyblasdnn/_backends/native/elementary/through_libm.hpp"
#include "pyblasdnn/_backends/native/random/streams.hpp"

namespace LEVEL {

// ---- The ziggurat. Of a word or a half, 8 bits choose a layer, 1 the sign, and 52 or 23 a height.
// Below the layer's limit, the value is the height times its width. That settles 98 draws in 100,
// and NumPy's own sampler does the others.
//
// Matches numpy/random/src/distributions/distributions.c:random_standard_normal

template <class T> constexpr uint64_t HEIGHTS = sizeof(T) == 8 ? UINT64_C(1) << 52 : 1 << 23;

// The layout of NumPy's bitgen_t.
struct BitSource {
    void *context;
    uint64_t (*next_word)(void *);
    uint32_t (*next_half)(void *);
    double (*next_fraction)(void *);
    uint64_t (*next_raw)(void *);
};

// Gives NumPy's sampler the rest of a block of bits, and then more from a PCG64.
template <class T> struct Replay {
    const BitsOf<T> *next, *end;
    Stream &stream;
    ptrdiff_t &overrun; // counts those

    static BitsOf<T> take(void *context)
    {
        Replay &self = *static_cast<Replay *>(context);
        if (self.next < self.end) {
            return *self.next++;
        }
        BitsOf<T> bits;
        take_bits(&bits, 1, self.stream);
        self.overrun++;
        return bits;
    }

    T sample(const Ziggurat &ziggurat)
    {
        BitSource source = {
            .context = this,
            .next_word = [](void *context) { return uint64_t(take(context)); },
            .next_half = [](void *context) { return uint32_t(take(context)); },
            .next_fraction = [](void *context) { return int64_t(take(context) >> 11) * 0x1p-53; },
            .next_raw = nullptr,
        };
        return reinterpret_cast<T (*)(BitSource *)>(ziggurat.sampler)(&source);
    }
};

template <class T> static void measure_layers(Ziggurat &ziggurat)
{
    Stream stream = {.increment = 1};
    ptrdiff_t overrun = 0;
    for (int layer = 0; layer < ZIGGURAT_LAYERS; layer++) {
        // Whether a height is settled by its own bits alone, and the value that it then gives.
        auto is_quick = [&](uint64_t height, T &value) {
            const BitsOf<T> bits[2] = {BitsOf<T>(height << 9 | layer), 0};
            Replay<T> replay = {bits, bits + 2, stream, overrun};
            value = replay.sample(ziggurat);
            return replay.next == bits + 1;
        };
        T value;
        uint64_t limit = 0;
        for (uint64_t step = HEIGHTS<T> / 2; step; step /= 2) {
            limit += is_quick(limit + step - 1, value) ? step : 0;
        }
        ziggurat.limits[layer] = is_quick(1, value) ? limit : 0;
        ziggurat.widths[layer] = value;
        ziggurat.widths[ZIGGURAT_LAYERS + layer] = -value;
    }
}

// Reads n words or halves, and adds to `overrun` any more that the last draw takes.
template <class T>
static int ziggurat_normals(T *__restrict target, int n, const Ziggurat &ziggurat, Stream &stream,
                            ptrdiff_t &overrun)
{
    BitsOf<T> bits[BLOCK];
    take_bits(bits, n, stream);
    const BitsOf<T> *next = bits;
    T *written = target;
    while (next < bits + n) {
        const uint64_t height = *next >> 9 & (HEIGHTS<T> - 1);
        if (height < ziggurat.limits[*next % ZIGGURAT_LAYERS]) [[likely]] {
            *written++ = T(int64_t(height)) * T(ziggurat.widths[*next % (2 * ZIGGURAT_LAYERS)]);
            next++;
        } else {
            Replay<T> replay = {next, bits + n, stream, overrun};
            *written++ = replay.sample(ziggurat);
            next = replay.next;
        }
    }
    return written - target;
}

// ---- The polar method. A point (x, y) in the square around 0 is kept if s = x^2 + y^2 lies
// between 0 and 1. It gives f y and then f x, where f = sqrt(-2 log(s) / s).
//
// Matches numpy/random/src/legacy/legacy-distributions.c:legacy_gauss

static int polar_normals(double *__restrict target, int n, ElementaryKernel log_kernel,
                         Stream &stream)
{
    double points[BLOCK];
    double squares[BLOCK / 2];
    double logs[BLOCK / 2];
    take_fractions(points, n, stream);
    for (int i = 0; i < n / 2; i++) {
        const double x = 2 * points[2 * i] - 1;
        const double y = 2 * points[2 * i + 1] - 1;
        points[2 * i] = y;
        points[2 * i + 1] = x;
        logs[i] = x * x + y * y;
    }
    ptrdiff_t kept = 0;
    for (int i = 0; i < n / 2; i++) {
        memcpy(target + 2 * kept, points + 2 * i, 2 * sizeof(double));
        squares[kept] = logs[i];
        kept += bit_cast<uint64_t>(logs[i]) - 1 < bit_cast<uint64_t>(1.0) - 1;
    }
    apply_libm(log, log_kernel, logs, squares, kept);
    for (ptrdiff_t i = 0; i < kept; i++) {
        const double factor = sqrt(-2 * logs[i] / squares[i]);
        target[2 * i] *= factor;
        target[2 * i + 1] *= factor;
    }
    return 2 * kept;
}

} // namespace LEVEL
