"""Tuned numbers for indexing and searching. Found on AMD Zen 3."""

from pyblasdnn._engine.tuning import Tuned

min_dropin_mask_items = Tuned(8192, "items of a mask")
min_dropin_gathered_items = Tuned(8192, "items by index arrays, counting up to 8 for each index")

# NumPy has quick loops for `take`, and for an array of one axis.
min_dropin_taken_indices = Tuned(49_152, "indices, in `take` or along a lone axis")

# With fewer indices, NumPy's time is in copying their rows, where only threads gain.
min_dropin_gathered_rows = Tuned(256)
min_dropin_gathered_bytes = Tuned(512 << 10, "bytes, by fewer indices than those")
min_dropin_assigned_bytes = Tuned(512 << 10, "bytes of a slice")
min_dropin_counted_items = Tuned(8192, "items")
min_dropin_searched_keys = Tuned(2048, "keys")
min_dropin_interpolated_keys = Tuned(4096, "keys")

# NumPy's `interp` needs no search for keys that are in order or outside the table. Only threads
# gain on those.
min_dropin_easy_keys = Tuned(16_384)
min_dropin_easy_key_threads = Tuned(3)

# Seeing that a table is in order takes as long as NumPy's search for one key in this many of its
# items.
table_items_a_key = Tuned(8)

min_dropin_scattered_items = Tuned(8192, "items, in rows of two or more")
