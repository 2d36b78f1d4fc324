from pyblasdnn._engine.tuning import Table

tuned = Table(
    # Sums of arrays. A group of converted or transposed tiles stays in cache; short rows are staged.
    add_items=1 << 15,
    staged_add_items=2048,
)
