"""Found on AMD Zen 3."""

from pyblasdnn._engine.tuning import Table

tuned = Table(
    min_dropin_sorted_items=8192,
    # Sharing out NumPy's routine costs about 30 microseconds.
    min_dropin_shared_sort_items=50_000,
    min_dropin_repetitive_sort_items=400_000,
    # One line must first be cut in parts, by one thread. Found on AMD Zen 5.
    min_dropin_one_line_sort_bytes=1536 << 10,
    min_dropin_shared_partition_items=160_000,
    min_dropin_nan_form_items=2048,
    min_dropin_network_lines=24,
    # The longest lines that a network of exchanges sorts, and in which it finds a few ranks.
    longest_sorted_by_network=96,
    longest_ranked_by_network=160,
    # Up to here, a whole sort in vectors is quicker than a selection by a sample.
    longest_ranked_by_sort=2048,
    # Lines that are strided are staged in groups that stay in L2.
    sorted_group_bytes=512 << 10,
)
