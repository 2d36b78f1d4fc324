# Sorting networks, whose exchanges do not depend on the data.


@lru_cache(32)
def selection_network(int count, tuple ranks):
    """The exchanges of Batcher's merge sort on which these wires depend, as pairs of int32."""
    cdef int depth = (<object>count).bit_length(), run = 1, gap, low, high, made = 0, kept = 0
    cdef ndarray pairs = np.empty((count * depth * depth // 2 + 1, 2), np.int32), wanted = np.zeros(count, bool)
    cdef int32_t* wires = <int32_t*>pairs.data
    wanted.put(ranks, True)
    while run < count:
        gap = run
        while gap:
            for low in range(gap % run, count - gap):
                if (low - gap % run) // gap % 2 == 0 and low // (2 * run) == (low + gap) // (2 * run):
                    wires[2 * made], wires[2 * made + 1] = low, low + gap
                    made += 1
            gap //= 2
        run *= 2
    for gap in range(made - 1, -1, -1):
        low, high = wires[2 * gap], wires[2 * gap + 1]
        if wanted.data[low] or wanted.data[high]:
            wanted.data[low] = wanted.data[high] = True
            kept += 1
            wires[2 * (made - kept)], wires[2 * (made - kept) + 1] = low, high
    return pairs[made - kept:made].copy()
