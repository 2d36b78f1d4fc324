"""Tuned numbers for the layers of neural networks."""

from pyblasdnn._engine.tuning import Tuned

# A Linear is called again and again, so any size repays its plans.
min_primitive_weights = Tuned(1)

# Linear: depth 1024 is 3% ahead of 512; tiles of 24 to 168 rows and 32 to 768 columns are within
# 5%.
linear_tile_rows = Tuned(48)
linear_tile_cols = Tuned(192)
linear_depth = Tuned(1024)

# With this many rows each, threads keep their own from layer to layer, which gains 2%.
linear_rows_per_thread = Tuned(96)
linear_task_rows = Tuned(8)

# This many rows at a time bound both the narrowed input and oneDNN's plans.
linear_band_rows = Tuned(512)
linear_band_bytes = Tuned(16 << 20)

# A block of gelu, softmax or layer_norm stays in L2 between its passes.
layer_block_items = Tuned(1 << 15)

# Convolution and pooling, on AMD Zen 5. A piece's result stays in L2 for the epilogue, and so do
# its filters.
window_piece_bytes = Tuned(256 << 10)
window_staged_bytes = Tuned(2 << 20)
filter_slab_bytes = Tuned(600 << 10)
filter_slab_channels = Tuned(64)
