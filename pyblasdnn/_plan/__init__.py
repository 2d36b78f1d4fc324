"""The engine: from plain structs to the fastest correct kernel. All of it runs without the GIL."""
