// Spline interpolation of orders 0, 1 and 3, at any points.
//
// Matches scipy/ndimage/src/ni_interpolation.c:NI_GeometricTransform
// Matches scipy/ndimage/src/ni_interpolation.c:NI_ZoomShift
//
// A value is the sum, in C order, over the (order + 1)^rank items around its point. Each item is
// multiplied by its weight along each axis in turn. Weights are found for many points at once, in
// loops that the compiler vectorises, and then each point gathers its own items.
#include "pyblasdnn/_backends/native/filters/edges.hpp"
#include "pyblasdnn/_backends/native/simd/vectors.hpp"

namespace LEVEL {

// The items that each point needs along one axis.
struct AxisWeights {
    double weights[4][WARP_POINTS];
    int32_t first[WARP_POINTS]; // the index of the first
};

// Bits of a point's status, which is 0 if all of its items are inside the image.
constexpr int32_t AT_AN_EDGE = 1;
constexpr int32_t FILLED = 2;

// Folds the coordinates that lie outside into the axis, or marks their points as FILLED.
INLINE void fold_coordinates(double *__restrict at, int32_t *__restrict status, int count,
                             ptrdiff_t length, Edge edge)
{
    const double last = length - 1;
    int64_t is_any_outside = 0;
    for (int i = 0; i < count; i++) {
        is_any_outside |= (at[i] < 0) | (at[i] > last);
    }
    // With these two, the indices of the items are folded instead.
    if (!is_any_outside || edge == NEAREST || edge == GRID_CONSTANT) {
        return;
    }
    if (edge == CONSTANT) {
        for (int i = 0; i < count; i++) {
            const bool is_outside = (at[i] < 0) | (at[i] > last);
            status[i] |= is_outside ? FILLED : 0;
        }
        return;
    }
    for (int i = 0; i < count; i++) {
        if (at[i] < 0 || at[i] > last) {
            at[i] = fold_coordinate(at[i], length, edge);
        }
        if (at[i] <= -1) {
            status[i] |= FILLED;
        }
    }
}

// The cubic B-spline at a distance of at most 1.
INLINE double cubic_near(double distance)
{
    return (distance * distance * (distance - 2) * 3 + 4) / 6;
}

// Finds the items and weights along one axis. The last weight is 1 less the others, in order.
//
// Matches scipy/ndimage/src/ni_splines.c:get_spline_interpolation_weights
static void find_weights(AxisWeights *__restrict found, int32_t *__restrict status,
                         double *__restrict at, int count, const Image &image, int axis)
{
    const int order = image.order;
    const int32_t length = image.shape[axis];
    fold_coordinates(at, status, count, length, image.edge);

    const double shift = order == 0 ? 0.5 : 0; // which rounds to the nearest item
    for (int i = 0; i < count; i++) {
        const double shifted = at[i] + shift;
        int32_t below = shifted;
        below -= below > shifted;
        const int32_t first = below - order / 2;
        const bool is_at_edge = (first < 0) | (first + order >= length);
        found->first[i] = first;
        status[i] |= is_at_edge * AT_AN_EDGE;
        at[i] -= below;
    }

    if (order == 1) {
        for (int i = 0; i < count; i++) {
            const double weight = 1 - at[i];
            found->weights[0][i] = weight;
            found->weights[1][i] = 1 - weight;
        }
    } else if (order == 3) {
        for (int i = 0; i < count; i++) {
            const double ahead = 1 - at[i];
            const double first = ahead * ahead * ahead / 6;
            const double second = cubic_near(at[i]);
            const double third = cubic_near(ahead);
            found->weights[0][i] = first;
            found->weights[1][i] = second;
            found->weights[2][i] = third;
            found->weights[3][i] = 1 - first - second - third;
        }
    }
}

INLINE double item_of_kind(const char *at, const Kind kind)
{
    switch (kind) {
    case KIND_F64:
        return value_at<double>(at);
    case KIND_F32:
        return value_at<float>(at);
    case KIND_U8:
        return value_at<uint8_t>(at);
    default:
        return value_at<uint16_t>(at);
    }
}

// The value at a point whose items are not all inside.
static double value_at_edge(const AxisWeights *axes, int point, const Image &image)
{
    // These two fold only the point, and its items are mirrored.
    const Edge edge = image.edge == CONSTANT || image.edge == WRAP ? MIRROR : image.edge;
    const int rank = image.rank;
    const int side = image.order + 1;
    int counts[3] = {1, 1, 1};
    ptrdiff_t indices[3][4] = {};
    for (int axis = 0; axis < rank; axis++) {
        counts[axis] = side;
        for (int t = 0; t < side; t++) {
            indices[axis][t] = index_within(axes[axis].first[point] + t, image.shape[axis], edge);
        }
    }

    const ptrdiff_t *step = image.strides;
    double total = 0;
    for (int i = 0; i < counts[0]; i++) {
        for (int j = 0; j < counts[1]; j++) {
            for (int k = 0; k < counts[2]; k++) {
                const ptrdiff_t a = indices[0][i];
                const ptrdiff_t b = indices[1][j];
                const ptrdiff_t c = indices[2][k];
                double term = image.fill;
                if ((a | b | c) >= 0) {
                    const char *item = image.data + a * step[0] + b * step[1] + c * step[2];
                    term = item_of_kind(item, image.kind);
                }
                if (side > 1) {
                    term *= axes[0].weights[i][point];
                }
                if (counts[1] > 1) {
                    term *= axes[1].weights[j][point];
                }
                if (counts[2] > 1) {
                    term *= axes[2].weights[k][point];
                }
                total += term;
            }
        }
    }
    return total;
}

// Points whose items are all inside, with the offset of each one's first item.
struct InnerPoints {
    const AxisWeights *axes;
    const ptrdiff_t *offsets;
    int count;
};

// The values at points with SIDE items along each of RANK axes. A few points make one vector.
template <class T, int RANK, int SIDE>
static void sum_inner(double *__restrict values, const InnerPoints points, const Image &image)
{
    constexpr int POINTS = least(4, LANES<double>);
    constexpr int ROWS = RANK > 1 ? SIDE : 1;
    constexpr int DEPTH = RANK > 2 ? SIDE : 1;
    using V = Vector<double, POINTS * sizeof(double)>;
    const ptrdiff_t step[3] = {image.strides[0], image.strides[1], image.strides[2]};
    for (int point = 0; point < points.count; point += POINTS) {
        const auto weights = [&](int axis, int t)
                                 INLINED { return load<V>(&points.axes[axis].weights[t][point]); };
        const char *corners[POINTS];
        UNROLL
        for (int p = 0; p < POINTS; p++) {
            corners[p] = image.data + points.offsets[point + p];
        }
        V total = {};
        for (int i = 0; i < SIDE; i++) {
            for (int j = 0; j < ROWS; j++) {
                UNROLL
                for (int k = 0; k < DEPTH; k++) {
                    const ptrdiff_t offset = i * step[0] + j * step[1] + k * step[2];
                    V term = vector_of<V>(
                        [&](int p) INLINED { return double(value_at<T>(corners[p] + offset)); });
                    if constexpr (SIDE > 1) {
                        term *= weights(0, i);
                    }
                    if constexpr (ROWS > 1) {
                        term *= weights(1, j);
                    }
                    if constexpr (DEPTH > 1) {
                        term *= weights(2, k);
                    }
                    total += term;
                }
            }
        }
        store(values + point, total);
    }
}

template <class T, int SIDE>
static void sum_inner_by_rank(double *values, const InnerPoints &points, const Image &image)
{
    switch (image.rank) {
    case 1:
        return sum_inner<T, 1, SIDE>(values, points, image);
    case 2:
        return sum_inner<T, 2, SIDE>(values, points, image);
    default:
        return sum_inner<T, 3, SIDE>(values, points, image);
    }
}

template <class T>
static void sum_inner_by_order(double *values, const InnerPoints &points, const Image &image)
{
    if (image.order == 0) {
        sum_inner<T, 1, 1>(values, points, image);
    } else if (image.order == 1) {
        sum_inner_by_rank<T, 2>(values, points, image);
    } else if constexpr (std::is_same_v<T, double>) {
        sum_inner_by_rank<T, 4>(values, points, image);
    }
}

static void sum_inner_by_kind(double *values, const InnerPoints &points, const Image &image)
{
    switch (image.kind) {
    case KIND_F64:
        return sum_inner_by_order<double>(values, points, image);
    case KIND_F32:
        return sum_inner_by_order<float>(values, points, image);
    case KIND_U8:
        return sum_inner_by_order<uint8_t>(values, points, image);
    default:
        return sum_inner_by_order<uint16_t>(values, points, image);
    }
}

static void evaluate_splines(double *values, double *coordinates, int count, const Image &image)
{
    AxisWeights axes[3];
    int32_t status[WARP_POINTS] = {};
    ptrdiff_t offsets[WARP_POINTS] = {};
    const int padded = (count + 7) & -8; // to whole vectors, with points at the origin
    for (int axis = 0; axis < image.rank; axis++) {
        double *at = coordinates + axis * WARP_POINTS;
        for (int i = count; i < padded; i++) {
            at[i] = 0;
        }
        find_weights(&axes[axis], status, at, padded, image, axis);
        const ptrdiff_t stride = image.strides[axis];
        for (int i = 0; i < padded; i++) {
            offsets[i] += axes[axis].first[i] * stride;
        }
    }

    // A point that is not inside reads the image's corner at first, and is then done again.
    int outer_points = 0;
    for (int i = 0; i < padded; i++) {
        offsets[i] = status[i] ? 0 : offsets[i];
        outer_points += status[i] != 0;
    }
    if (outer_points < padded) {
        sum_inner_by_kind(values, {axes, offsets, padded}, image);
    }
    if (outer_points == 0) {
        return;
    }
    for (int i = 0; i < count; i++) {
        if (status[i] & FILLED) {
            values[i] = image.fill;
        } else if (status[i]) {
            values[i] = value_at_edge(axes, i, image);
        }
    }
}

// Whether there is an axis along which every point lies outside.
static bool are_all_outside(const double *coordinates, int count, const Image &image)
{
    for (int axis = 0; axis < image.rank; axis++) {
        const double *at = coordinates + axis * WARP_POINTS;
        const double last = image.shape[axis] - 1;
        int64_t is_any_inside = 0;
        for (int i = 0; i < count; i++) {
            is_any_inside |= (at[i] >= 0) & (at[i] <= last);
        }
        if (!is_any_inside) {
            return true;
        }
    }
    return false;
}

// Prepares values for a cast that truncates, so that it rounds halves away from 0 and saturates.
static void prepare_for_integers(double *values, int count, double lowest, double highest)
{
    for (int i = 0; i < count; i++) {
        const double shifted = values[i] + (values[i] > 0 ? 0.5 : -0.5);
        const double capped = shifted > highest ? highest : shifted;
        values[i] = capped < lowest ? lowest : capped;
    }
}

static void interpolate(double *values, double *coordinates, int count, const Image *image)
{
    if (image->edge == CONSTANT && are_all_outside(coordinates, count, *image)) {
        const double fill = image->fill;
        for (int i = 0; i < count; i++) {
            values[i] = fill;
        }
    } else {
        evaluate_splines(values, coordinates, count, *image);
    }
    if (image->rounds) {
        prepare_for_integers(values, count, image->lowest, image->highest);
    }
}

void install_filters_warps(Kernels &table)
{
    table.filters[KIND_F64].interpolate = interpolate;
}

} // namespace LEVEL
