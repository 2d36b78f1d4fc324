"""Plans and runs each operation without the GIL. It has a folder for each, beside what they share."""
