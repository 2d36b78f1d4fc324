"""The tuned numbers that several operations share."""

from pyblasdnn._engine.tuning import Tuned

# A call that would keep more than this between its steps works in pieces.
piece_bytes = Tuned(4 << 20)

# What the threads of one call may hold between them beyond the original's memory, with an eighth of
# its operands.
spare_working_bytes = Tuned(16 << 20)

# About 25 us on one core, which is what waking a sleeping worker can cost.
min_parallel_work = Tuned(1_000_000)

# Less than this is often in the caller's L2, from which a second core would have to fetch it.
min_parallel_bytes = Tuned(512 << 10, avx512=256 << 10)

# A few microseconds. Below that, another thread could do little with the GIL.
min_nogil_work = Tuned(200_000)
min_nogil_bytes = Tuned(64 << 10)

# A look at the operands before the work keeps the GIL for up to a millisecond or so. Beside a busy
# thread, getting it back would take 5.
min_nogil_search_bytes = Tuned(32 << 20)

# A smaller tile, in items, costs more to reach than to process.
small_plane = Tuned(64)
tasks_per_thread = Tuned(8)

# A transposed tile of a sum is this wide, and a shorter row than this is staged.
transposed_add_cols = Tuned(64)
short_add_row = Tuned(32)
