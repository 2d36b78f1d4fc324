"""The tuned number with which hooks pass tiny calls on."""

from pyblasdnn._engine.tuning import Tuned

# If the items of a call's arrays multiply to less, no size test would pass, and so none is asked.
min_dropin_any_items = Tuned(2048)
