/* Spline interpolation of orders 0, 1 and 3. Weights are found in vectors, and then each point gathers its
 * own items. */

/* Where the points lie along one axis. */
typedef struct {
    double weights[4][WARP_POINTS];
    int32_t first[WARP_POINTS]; /* the index of the first item that each needs */
} Stances;

/* A coordinate outside the image, moved as ndimage moves it. At -1 or below, the point is the fill. */
static double moved_inside(double at, ptrdiff_t length, Edge edge)
{
    if (length == 1) return 0;
    const ptrdiff_t period = edge == MIRROR ? 2 * length - 2 : edge == REFLECT ? 2 * length : length - (edge == WRAP);
    if (at > 0) {
        at -= period * (ptrdiff_t)(at / period);
        return at < length ? at : edge == MIRROR ? period - at : period - at - 1;
    }
    if (edge == WRAP || edge == GRID_WRAP)
        return at + period * ((ptrdiff_t)((edge == WRAP ? -at : -1 - at) / period) + 1);
    if (edge == MIRROR || at < -period) at += period * (ptrdiff_t)(-at / period);
    if (edge == MIRROR) return at <= 1 - length ? at + period : -at;
    return at < -length ? at + period : (at > -1e-15 ? 1e-15 : -at) - 1;
}

enum { INSIDE, AT_AN_EDGE, FILLED = 2 };

static void take_stances(Stances *restrict stances, int32_t *restrict status, double *restrict at, int count,
                         const Image *image, int axis)
{
    const int order = image->order, half = order / 2;
    const int32_t length = image->shape[axis];
    const double shift = order ? 0 : 0.5, last = length - 1;
    int64_t is_any_outside = 0;
    for (int i = 0; i < count; i++) is_any_outside |= (at[i] < 0) | (at[i] > last);
    if (is_any_outside && image->edge == CONSTANT) {
        for (int i = 0; i < count; i++) status[i] |= (at[i] < 0) | (at[i] > last) ? FILLED : 0;
    } else if (is_any_outside && image->edge != NEAREST && image->edge != GRID_CONSTANT) {
        for (int i = 0; i < count; i++) {
            if (at[i] < 0 || at[i] > last) at[i] = moved_inside(at[i], length, image->edge);
            if (at[i] <= -1) status[i] |= FILLED;
        }
    }
    for (int i = 0; i < count; i++) {
        const double shifted = at[i] + shift;
        int32_t whole = shifted;
        whole -= whole > shifted;
        stances->first[i] = whole - half;
        status[i] |= (whole - half < 0) | (whole - half + order >= length);
        at[i] -= whole;
    }
    for (int i = 0; i < count && order == 1; i++) {
        stances->weights[0][i] = 1 - at[i];
        stances->weights[1][i] = 1 - (1 - at[i]);
    }
    for (int i = 0; i < count && order == 3; i++) {
        const double past = at[i], ahead = 1 - past, first = ahead * ahead * ahead / 6;
        const double second = (past * past * (past - 2) * 3 + 4) / 6, third = (ahead * ahead * (ahead - 2) * 3 + 4) / 6;
        stances->weights[0][i] = first, stances->weights[1][i] = second, stances->weights[2][i] = third;
        stances->weights[3][i] = 1 - first - second - third;
    }
}

INLINE double item_of(const char *at, const Kind kind)
{
    if (kind == KIND_F64) return *(const double *)at;
    if (kind == KIND_F32) return *(const float *)at;
    return kind == KIND_U8 ? *(const uint8_t *)at : *(const uint16_t *)at;
}

/* For a point whose items are not all inside. */
static double value_at_edge(const Stances *stances, int point, const Image *image)
{
    const Edge edge = image->edge == CONSTANT || image->edge == WRAP ? MIRROR : image->edge;
    const int rank = image->rank, side = image->order + 1;
    ptrdiff_t indices[3][4] = {0};
    double total = 0;
    for (int axis = 0; axis < rank; axis++)
        for (int t = 0; t < side; t++)
            indices[axis][t] = index_within(stances[axis].first[point] + t, image->shape[axis], edge);
    for (int i = 0; i < side; i++)
        for (int j = 0; j < (rank > 1 ? side : 1); j++)
            for (int k = 0; k < (rank > 2 ? side : 1); k++) {
                const ptrdiff_t a = indices[0][i], b = indices[1][j], c = indices[2][k], *step = image->strides;
                double term = image->fill;
                if ((a | b | c) >= 0)
                    term = item_of(image->data + a * step[0] + b * step[1] + c * step[2], image->kind);
                if (side > 1) term *= stances[0].weights[i][point];
                if (side > 1 && rank > 1) term *= stances[1].weights[j][point];
                if (side > 1 && rank > 2) term *= stances[2].weights[k][point];
                total += term;
            }
    return total;
}

/* A few points make one vector. One at an edge reads the image's corner, and is done again. */
INLINE void gather(double *restrict values, const Stances *stances, const ptrdiff_t *offsets, int count,
                   const Image *image,
                   const int rank, const int side, const Kind kind)
{
    enum { POINTS = VECTOR_BYTES > 16 ? 4 : 2 };
    typedef double points VECTOR(POINTS * sizeof(double));
#define WEIGHTS(axis, t) (*(const points *)&stances[axis].weights[t][point])
    const ptrdiff_t step[3] = {image->strides[0], image->strides[1], image->strides[2]};
    const int depth = rank > 2 ? side : 1;
    for (int point = 0; point < count; point += POINTS) {
        points total = {0};
        const char *from[POINTS];
        UNROLL for (int p = 0; p < POINTS; p++) from[p] = image->data + offsets[point + p];
        for (int i = 0; i < side; i++)
            for (int j = 0; j < (rank > 1 ? side : 1); j++)
                UNROLL for (int k = 0; k < depth; k++) {
                    const ptrdiff_t offset = i * step[0] + j * step[1] + k * step[2];
#if VECTOR_BYTES > 16
                    points term = {item_of(from[0] + offset, kind), item_of(from[1] + offset, kind),
                                   item_of(from[2] + offset, kind), item_of(from[3] + offset, kind)};
#else
                    points term = {item_of(from[0] + offset, kind), item_of(from[1] + offset, kind)};
#endif
                    if (side > 1) term *= WEIGHTS(0, i);
                    if (side > 1 && rank > 1) term *= WEIGHTS(1, j);
                    if (side > 1 && rank > 2) term *= WEIGHTS(2, k);
                    total += term;
                }
        *(points *)(values + point) = total;
    }
#undef WEIGHTS
}

INLINE void gather_any(double *values, const Stances *stances, const ptrdiff_t *offsets, int count, const Image *image,
                       const Kind kind)
{
#define GATHER(rank, side) gather(values, stances, offsets, count, image, rank, side, kind)
#define OF_ANY_RANK(side) (image->rank == 1 ? GATHER(1, side) : image->rank == 2 ? GATHER(2, side) : GATHER(3, side))
    if (image->order == 0) GATHER(1, 1);
    else if (image->order == 1) OF_ANY_RANK(2);
    else if (kind == KIND_F64) OF_ANY_RANK(4);
#undef OF_ANY_RANK
#undef GATHER
}

static int are_all_outside(const double *coordinates, int count, const Image *image)
{
    for (int axis = 0; axis < image->rank; axis++) {
        const double *at = coordinates + axis * WARP_POINTS, last = image->shape[axis] - 1;
        int64_t is_any_inside = 0;
        for (int i = 0; i < count; i++) is_any_inside |= (at[i] >= 0) & (at[i] <= last);
        if (!is_any_inside) return 1;
    }
    return 0;
}

static void evaluate_splines(double *values, double *coordinates, int count, const Image *image)
{
    Stances stances[3];
    int32_t status[WARP_POINTS] = {0};
    ptrdiff_t offsets[WARP_POINTS] = {0};
    int32_t any_status = 0, all_status = -1;
    const int whole = (count + 7) & -8;
    for (int axis = 0; axis < image->rank; axis++) {
        const ptrdiff_t stride = image->strides[axis];
        for (int i = count; i < whole; i++) coordinates[axis * WARP_POINTS + i] = 0;
        take_stances(&stances[axis], status, coordinates + axis * WARP_POINTS, whole, image, axis);
        for (int i = 0; i < whole; i++) offsets[i] += stances[axis].first[i] * stride;
    }
    for (int i = 0; i < whole; i++) offsets[i] = status[i] ? 0 : offsets[i], any_status |= status[i];
    for (int i = 0; i < whole; i++) all_status &= -(status[i] != 0);
    if (!all_status) {
        if (image->kind == KIND_F64) gather_any(values, stances, offsets, whole, image, KIND_F64);
        else if (image->kind == KIND_F32) gather_any(values, stances, offsets, whole, image, KIND_F32);
        else if (image->kind == KIND_U8) gather_any(values, stances, offsets, whole, image, KIND_U8);
        else gather_any(values, stances, offsets, whole, image, KIND_U16);
    }
    for (int i = 0; i < count && any_status; i++)
        if (status[i]) values[i] = status[i] & FILLED ? image->fill : value_at_edge(stances, i, image);
}

/* Order 3 takes only float64. Each axis is longer than the order. */
static void interpolate(double *values, double *coordinates, int count, const Image *image)
{
    const double fill = image->fill;
    if (image->edge == CONSTANT && are_all_outside(coordinates, count, image)) {
        for (int i = 0; i < count; i++) values[i] = fill;
    } else {
        evaluate_splines(values, coordinates, count, image);
    }
    const double lowest = image->lowest, highest = image->highest;
    for (int i = 0; i < (image->rounds ? count : 0); i++) {
        const double rounded = values[i] + (values[i] > 0 ? 0.5 : -0.5), capped = rounded > highest ? highest : rounded;
        values[i] = capped < lowest ? lowest : capped;
    }
}
