"""A row: the whole contract of one drop-in.

`patch()`, `pyblasdnn.numpy`, the tests and the manual's tables all follow from the rows.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import Catcher, calls, resolve
from pyblasdnn._dropins.interceptor import ANY_SIZE, Interceptor, SizeTest
from pyblasdnn._dropins.proof import Proof
from pyblasdnn._engine.tuning import Tuned


class Through(NamedTuple):
    """The original's own code passes through the row of this name, so nothing need be caught."""

    name: str


class Row(NamedTuple):
    """What one drop-in catches, what it does instead, and from what size."""

    name: str
    # A string is "module:attribute".
    catches: str | Sequence[Catcher] | Through
    examples: Sequence[Example]
    # It has the original's signature. A string is "family.module:function", which is imported only
    # once the caught module has been.
    attempt: Callable[..., Any] | str | None = None
    # Turns small calls away before the attempt.
    starts_at: SizeTest = ANY_SIZE
    # Thresholds that are tested elsewhere, as in the attempt or an inner loop.
    also_needs: Sequence[Tuned] = ()
    # The upstream function whose results it gives, as "path:function" in the newest source.
    matches: str = ""
    # Whether `pyblasdnn.numpy` has it.
    in_namespace: bool = False
    # Whether it must give the original's bits on its examples before it takes a call.
    proves_bits: bool = False
    # The attempt that serves if that proof fails, by sharing out the original's own code. It has
    # the parameters of `attempt`. Without one, the row goes off.
    if_bits_differ: str = ""
    # Whether the manual lists it among the exceptions to the promise of the original's bits.
    rounds_differently: bool = False
    # Its name in a trace, if that is not its own.
    traced_as: str = ""
    # Which of the calls that it leaves to the original a trace shows.
    traces_declined: Literal["large", "all", "none"] = "large"
    # Whether this NumPy has the function at all.
    exists: bool = True
    # The registry sets this to the name of the row's folder.
    part: str = ""

    @property
    def op(self) -> str:
        """Its name in a trace."""
        return self.traced_as or self.name.removeprefix("ndarray.")

    @property
    def thresholds(self) -> list[Tuned]:
        """The sizes that the manual states for it."""
        return [*self.starts_at.thresholds, *self.also_needs]

    def catchers(self) -> Sequence[Catcher]:
        """Return what makes the row's hooks."""
        if isinstance(self.catches, Through):
            return ()
        if isinstance(self.catches, str):
            return calls(self.catches)
        return self.catches

    def interceptor(
        self, owner: str = "numpy", on_failed_proof: Callable[[str], None] = print
    ) -> Interceptor:
        """Make the row's interceptor, for an original in the package `owner`.

        The attempt is imported now: an import during the program's call could swallow its timeout.
        """
        attempt = resolve(self.attempt) if isinstance(self.attempt, str) else self.attempt
        assert attempt is not None
        proof = None
        if self.proves_bits:
            substitute = resolve(self.if_bits_differ) if self.if_bits_differ else None
            proof = Proof(self.examples, on_failed_proof, substitute)
        return Interceptor(self.op, attempt, self.starts_at, owner, self.traces_declined, proof)
