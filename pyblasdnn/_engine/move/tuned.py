"""Tuned numbers for copies, transposes and joins."""

from pyblasdnn._engine.tuning import Tuned

# A tile of a move stays in L1. A transpose writes runs of several cache lines.
move_tile_bytes = Tuned(32 << 10)
transpose_tile_bytes = Tuned(16 << 10)
transpose_run_bytes = Tuned(512)

# A fill writes two streams, which gain up to 25% if they are long.
fill_tile_bytes = Tuned(128 << 10)

# A contiguous run of up to this many bytes moves as one item.
longest_item = Tuned(256)

# With fewer rows to a task, reaching each thin part of a join costs more than moving it.
join_rows = Tuned(32)

# Stores that bypass the cache lose 12% at 16 MB, and gain 20% at 32 MB. They need whole lines.
min_streamed_bytes = Tuned(24 << 20)
streamed_run_bytes = Tuned(512)
