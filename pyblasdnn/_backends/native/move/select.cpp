// np.where without branches, so that its time does not depend on the condition.
//
// Matches numpy/_core/src/multiarray/multiarraymodule.c:PyArray_Where
#include "pyblasdnn/_backends/native/simd/basics.hpp"

namespace LEVEL {

template <class T>
SPECIALIZED void select_with_steps(char *const *data, ptrdiff_t n, const ptrdiff_t target_step,
                                   const ptrdiff_t condition_step, const ptrdiff_t yes_step,
                                   const ptrdiff_t no_step)
{
    char *__restrict target = data[0];
    const char *condition = data[1];
    const char *yes = data[2];
    const char *no = data[3];
    for (ptrdiff_t i = 0; i < n; i++) {
        const T x = value_at<T>(yes + i * yes_step);
        const T y = value_at<T>(no + i * no_step);
        const T mask = -T(condition[i * condition_step] != 0);
        *reinterpret_cast<T *>(target + i * target_step) = y ^ ((x ^ y) & mask);
    }
}

// Contiguous operands and scalars get loops of their own, which the compiler vectorises.
template <class T>
static void select_items(char *const *data, ptrdiff_t n, const ptrdiff_t *strides)
{
    constexpr ptrdiff_t ITEM = SIZE<T>;
    const ptrdiff_t yes_step = strides[2];
    const ptrdiff_t no_step = strides[3];
    if (strides[0] == ITEM && strides[1] == 1) {
        if (yes_step == ITEM && no_step == ITEM) {
            return select_with_steps<T>(data, n, ITEM, 1, ITEM, ITEM);
        }
        if (yes_step == ITEM && no_step == 0) {
            return select_with_steps<T>(data, n, ITEM, 1, ITEM, 0);
        }
        if (yes_step == 0 && no_step == ITEM) {
            return select_with_steps<T>(data, n, ITEM, 1, 0, ITEM);
        }
        if (yes_step == 0 && no_step == 0) {
            return select_with_steps<T>(data, n, ITEM, 1, 0, 0);
        }
    }
    select_with_steps<T>(data, n, strides[0], strides[1], yes_step, no_step);
}

void install_move_select(Kernels &table)
{
    table.move.select[1] = select_items<uint8_t>;
    table.move.select[2] = select_items<uint16_t>;
    table.move.select[4] = select_items<uint32_t>;
    table.move.select[8] = select_items<uint64_t>;
}

} // namespace LEVEL
