from pyblasdnn._engine.tuning import Table

tuned = Table(
    # Sums along an axis. The partial sums stay in L1; narrow rows are laid end to end up to a width.
    sum_task_items=1 << 15,
    column_width=2048,
    folded_width=512,
)
