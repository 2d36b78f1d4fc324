/* Distances between finite points, each added up feature by feature. */

INLINE void distances_by(char *target, ptrdiff_t pitch, const double *rows, const double *columns, ptrdiff_t depth,
                         const Metric metric)
{
    typedef int64_t bits VECTOR(VECTOR_BYTES);
    enum { WIDE = REGISTERS > 16 ? 4 : 2, LANES = VECTOR_BYTES / sizeof(double), STRIP = STRIP_BYTES / sizeof(double) };
    for (int left = 0; left < STRIP; left += WIDE * LANES) {
        vec totals[DISTANCE_ROWS][WIDE] = {0};
        for (ptrdiff_t p = 0; p < depth; p++)
            UNROLL for (int i = 0; i < DISTANCE_ROWS; i++)
                UNROLL for (int v = 0; v < WIDE; v++) {
                    const vec gap = rows[i * depth + p] - AT(columns + p * STRIP + left, v);
                    const vec size = (vec)((bits)gap & INT64_MAX);
                    if (metric == CHEBYSHEV) totals[i][v] = greater_double(totals[i][v], size);
                    else if (metric == CITY_BLOCK) totals[i][v] += size;
                    else totals[i][v] += gap * gap;
                }
        UNROLL for (int i = 0; i < DISTANCE_ROWS; i++)
            UNROLL for (int v = 0; v < WIDE; v++) ((vec *)((double *)(target + i * pitch) + left))[v] = totals[i][v];
    }
}

static void distances(char *target, ptrdiff_t pitch, const double *rows, const double *columns, ptrdiff_t depth,
                      Metric metric)
{
    if (metric == CHEBYSHEV) distances_by(target, pitch, rows, columns, depth, CHEBYSHEV);
    else if (metric == CITY_BLOCK) distances_by(target, pitch, rows, columns, depth, CITY_BLOCK);
    else distances_by(target, pitch, rows, columns, depth, SQUARED_EUCLIDEAN);
    for (int i = 0; i < DISTANCE_ROWS && metric == EUCLIDEAN; i++) {
        double *row = (double *)(target + i * pitch);
        for (size_t j = 0; j < STRIP_BYTES / sizeof(double); j++) row[j] = sqrt(row[j]);
    }
}
