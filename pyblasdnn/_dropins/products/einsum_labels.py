"""From einsum's subscripts to numbered axes: the result's first, then the summed ones."""

from collections import Counter
from functools import lru_cache
from typing import Any

_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
MOST_AXES = 60

# For each operand, the axis of each of its dimensions; then how many axes are kept, and how many
# there are.
Labelling = tuple[tuple[tuple[int, ...], ...], int, int]


def subscripts_of(sublists: tuple[Any, ...], has_result: bool) -> str | None:
    """Return the string for the form ``einsum(a, [0, 1], b, [1, 2], [0, 2])``, or None."""
    terms = []
    for sublist in sublists:
        if type(sublist) not in (list, tuple):
            return None
        term = ""
        for label in sublist:
            if label is ...:
                term += "..."
            elif type(label) is int and 0 <= label < len(_LETTERS):
                term += _LETTERS[label]
            else:
                return None
        terms.append(term)
    if has_result:
        return ",".join(terms[:-1]) + "->" + terms[-1]
    return ",".join(terms)


def _labels(term: str, rank: int) -> list[str | int] | None:
    """Return a label for each dimension. Those under an ellipsis count back from -1."""
    before, dots, after = (part.replace(" ", "") for part in term.partition("..."))
    covered = rank - len(before) - len(after)
    if not set(before + after) <= set(_LETTERS) or covered < 0 or (covered and not dots):
        return None
    return [*before, *range(-covered, 0), *after]


@lru_cache(maxsize=1024)
def labelling(subscripts: str, ranks: tuple[int, ...]) -> Labelling | None:
    """Number the axes of operands of these ranks. Return None if NumPy should judge them."""
    inputs, arrow, output = subscripts.partition("->")
    terms = inputs.split(",")
    if len(terms) != len(ranks):
        return None
    operands = []
    for term, rank in zip(terms, ranks, strict=True):
        labels = _labels(term, rank)
        if labels is None:
            return None
        operands.append(labels)

    counts = Counter(label for labels in operands for label in labels)
    letters = sorted(label for label in counts if isinstance(label, str))
    covered = len(counts) - len(letters)
    if not arrow:
        output = "..." + "".join(letter for letter in letters if counts[letter] == 1)
    kept = _labels(output, covered + sum(map(str.isalpha, output)))
    if kept is None or len(set(kept)) < len(kept) or not set(kept) <= counts.keys():
        return None
    axes = [*kept, *(letter for letter in letters if letter not in kept)]
    if len(axes) > MOST_AXES:
        return None
    return tuple(tuple(map(axes.index, labels)) for labels in operands), len(kept), len(axes)
