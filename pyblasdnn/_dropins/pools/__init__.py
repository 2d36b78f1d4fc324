"""Other libraries' idle threads."""
