"""Found on AMD Zen 3."""

from pyblasdnn._engine.tuning import Table

tuned = Table(
    min_dropin_mask_items=8192,
    min_dropin_gathered_items=8192,
    # With fewer indices, NumPy's time is in copying their rows, where only threads gain.
    min_dropin_gathered_rows=256,
    min_dropin_assigned_bytes=512 << 10,
    min_dropin_counted_items=8192,
    min_dropin_searched_keys=2048,
    min_dropin_interpolated_keys=4096,
    # NumPy's `interp` needs no search for keys that are in order or outside the table. Only threads gain on those.
    min_dropin_easy_keys=16_384,
    min_dropin_easy_key_threads=3,
    # Seeing that a table is in order takes as long as NumPy's search for one key in this many of its items.
    table_items_a_key=8,
)
