"""Tuned numbers for sorts and selections. Found on AMD Zen 3."""

from pyblasdnn._engine.tuning import Tuned

min_dropin_sorted_items = Tuned(8192, "items, in lines of up to 48")
min_dropin_selected_items = Tuned(50_000, "items, in longer lines")

# Sharing out NumPy's routine costs about 30 microseconds.
min_dropin_shared_sort_items = Tuned(50_000, "items, in several longer lines")
min_dropin_argsort_items = Tuned(50_000, "items, in several lines")
min_dropin_repetitive_sort_items = Tuned(400_000, "items, in such lines if many values repeat")

# One line must first be cut in parts, by one thread. Found on AMD Zen 5.
min_dropin_one_line_sort_bytes = Tuned(1536 << 10, "bytes, in one line whose values seldom repeat")
min_dropin_shared_partition_items = Tuned(160_000, "items, unless it serves a median or a quantile")
min_dropin_nan_form_items = Tuned(2048, "items")
min_dropin_network_lines = Tuned(24)

# The longest lines that a network of exchanges sorts, and in which it finds a few ranks.
longest_sorted_by_network = Tuned(96)
longest_ranked_by_network = Tuned(160)

# Up to here, a whole sort in vectors is quicker than a selection by a sample.
longest_ranked_by_sort = Tuned(2048)

# Lines that are strided are staged in groups that stay in L2.
sorted_group_bytes = Tuned(512 << 10)


# The fewest items that repay a second thread in NumPy's routine, and in our selection.
min_dropin_sorted_items_a_team = Tuned(50_000)
min_dropin_selected_items_a_team = Tuned(25_000)

min_dropin_ordered_items = Tuned(8192, "items, in one line for a stable sort")
min_dropin_set_items = Tuned(8192, "items")
min_dropin_members = Tuned(32, "members")

# Of 32 sampled pairs, so many rise and so many fall in data that counts as shuffled. At 0, no size
# test of a set or a stable sort looks at the data.
min_dropin_sampled_signs = Tuned(4)
min_dropin_keys_a_team = Tuned(30_000)

# Of 8 bytes each. Beyond the last level of cache, a sort is quicker.
most_table_entries = Tuned(1 << 21)
