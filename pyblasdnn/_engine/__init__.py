"""Plans and runs each operation without the GIL, in a folder for each."""
