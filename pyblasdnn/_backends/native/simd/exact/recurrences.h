/* Filters in which each result needs the one before, so that each lane takes a line. Included once for each
 * real ITEM. */

#define X(i) (*(vec *)(items + (i) * pitch))
#define STATE(i) (*(vec *)(state + (i) * pitch))

static void TYPED(running_mean)(char *items, ptrdiff_t n, ptrdiff_t pitch, ptrdiff_t size)
{
    vec total = {0}, leaving = X(0);
    for (ptrdiff_t i = 0; i < size; i++) total += X(i);
    X(0) = total / (ITEM)size;
    for (ptrdiff_t i = 1; i < n; i++) {
        total += X(i + size - 1) - leaving;
        leaving = X(i);
        X(i) = total / (ITEM)size;
    }
}

/* The first item of the forward pass: the whole extended line, weighed by powers of the pole. */
static vec TYPED(spline_start)(char *items, ptrdiff_t n, ptrdiff_t pitch, ITEM pole, Recursion ends)
{
    ITEM power = pole;
    if (ends == WRAPPED_SPLINE) {
        vec total = X(0);
        for (ptrdiff_t i = 1; i < n; i++, power *= pole) total += power * X(n - i);
        return total / (1 - power);
    }
    const ITEM far = pow(pole, ends == MIRRORED_SPLINE ? n - 1 : n);
    vec total = X(0) + far * X(n - 1);
    for (ptrdiff_t i = 1; i < n - 1; i++, power *= pole) total += power * (X(i) + far * X(n - 1 - i));
    if (ends == MIRRORED_SPLINE) return total / (1 - far * far);
    if (ends == REFLECTED_SPLINE) return X(0) + (total + power * (X(n - 1) + far * X(0))) * pole / (1 - far * far);
    return X(0) + (total + power * (X(n - 1) + far * total)) * (pole / (1 - far * far));
}

static vec TYPED(spline_end)(char *items, ptrdiff_t n, ptrdiff_t pitch, ITEM pole, Recursion ends)
{
    if (ends == MIRRORED_SPLINE) return (pole * X(n - 2) + X(n - 1)) * pole / (pole * pole - 1);
    if (ends != WRAPPED_SPLINE) return X(n - 1) * (pole / (pole - 1));
    vec total = X(n - 1);
    ITEM power = pole;
    for (ptrdiff_t i = 0; i < n - 1; i++, power *= pole) total += power * X(i);
    return total * (pole / (power - 1));
}

static void TYPED(spline)(char *items, ptrdiff_t n, ptrdiff_t pitch, const Recurrence *filter)
{
    const ITEM gain = filter->coefficients[0];
    for (ptrdiff_t i = 0; i < n; i++) X(i) *= gain;
    for (ptrdiff_t p = 1; p <= filter->order; p++) {
        const ITEM pole = filter->coefficients[p];
        vec last = X(0) = TYPED(spline_start)(items, n, pitch, pole, filter->recursion);
        for (ptrdiff_t i = 1; i < n; i++) X(i) = last = X(i) + pole * last;
        X(n - 1) = last = TYPED(spline_end)(items, n, pitch, pole, filter->recursion);
        for (ptrdiff_t i = n - 2; i >= 0; i--) X(i) = last = pole * (last - X(i));
    }
}

/* One or two sections, whose state stays in registers. */
INLINE void TYPED(sections)(char *items, ptrdiff_t n, ptrdiff_t pitch, char *state, const double *given,
                            const int count)
{
    vec delays[4];
    ITEM c[12];
    UNROLL for (int j = 0; j < 6 * count; j++) c[j] = given[j];
    UNROLL for (int j = 0; j < 2 * count; j++) delays[j] = STATE(j);
    for (ptrdiff_t i = 0; i < n; i++) {
        vec x = X(i);
        UNROLL for (int s = 0; s < count; s++) {
            const vec y = c[6 * s] * x + delays[2 * s];
            delays[2 * s] = c[6 * s + 1] * x - c[6 * s + 4] * y + delays[2 * s + 1];
            delays[2 * s + 1] = c[6 * s + 2] * x - c[6 * s + 5] * y;
            x = y;
        }
        X(i) = x;
    }
    UNROLL for (int j = 0; j < 2 * count; j++) STATE(j) = delays[j];
}

static void TYPED(direct_form)(char *items, ptrdiff_t n, ptrdiff_t pitch, char *state, const Recurrence *filter)
{
    const ptrdiff_t order = filter->order;
    const double *b = filter->coefficients, *a = b + order + 1;
    vec first = STATE(0);
    for (ptrdiff_t i = 0; i < n; i++) {
        const vec x = X(i), y = first + (ITEM)b[0] * x;
        first = (order > 1 ? STATE(1) + x * (ITEM)b[1] : x * (ITEM)b[1]) - y * (ITEM)a[1];
        for (ptrdiff_t j = 2; j < order; j++) STATE(j - 1) = STATE(j) + x * (ITEM)b[j] - y * (ITEM)a[j];
        if (order > 1) STATE(order - 1) = x * (ITEM)b[order] - y * (ITEM)a[order];
        X(i) = y;
    }
    STATE(0) = first;
}

static void TYPED(recur)(char *items, ptrdiff_t n, ptrdiff_t pitch, char *state, const Recurrence *filter)
{
    if (filter->recursion == RUNNING_MEAN) {
        TYPED(running_mean)(items, n, pitch, filter->order);
    } else if (filter->recursion == DIRECT_FORM) {
        TYPED(direct_form)(items, n, pitch, state, filter);
    } else if (filter->recursion == SECTIONS) {
        ptrdiff_t done = 0;
        for (; done + 4 <= filter->order; done += 4)
            TYPED(sections)(items, n, pitch, state + done * pitch, filter->coefficients + 3 * done, 2);
        if (done < filter->order)
            TYPED(sections)(items, n, pitch, state + done * pitch, filter->coefficients + 3 * done, 1);
    } else {
        TYPED(spline)(items, n, pitch, filter);
    }
}

#undef X
#undef STATE
