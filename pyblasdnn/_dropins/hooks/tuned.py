from pyblasdnn._engine.tuning import Table

tuned = Table(
    # If the items of a call's arrays multiply to less, no size test would pass, and so none is asked.
    min_dropin_any_items=2048,
)
