"""All that is known of one drop-in. `patch()`, `pyblasdnn.numpy`, the tests and the manual's table follow from it."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import Catcher, calls, resolve
from pyblasdnn._dropins.interceptor import ANY_SIZE, Interceptor, SizeTest
from pyblasdnn._dropins.proof import Proof


class Through(NamedTuple):
    """The original's own code passes through the row of this name, so there is nothing to catch."""

    name: str


class Row(NamedTuple):
    name: str
    caught: str | Sequence[Catcher] | Through  # a string is "module:attribute"
    examples: Sequence[Example]
    # It returns the original's result or a `Declined`. As "module:attribute", it is imported with the hooks.
    attempt: Callable[..., Any] | str | None = None
    size_test: SizeTest = ANY_SIZE
    in_namespace: bool = False  # whether `pyblasdnn.numpy` has it
    proves_bits: bool = False  # on its examples, before it takes its first call
    rounds_differently: bool = False
    traced_as: str = ""  # if not as its name
    traces_declined: Literal["large", "all", "none"] = "large"
    part: str = ""  # if not its family's

    @property
    def op(self) -> str:
        return self.traced_as or self.name.removeprefix("ndarray.")

    def catchers(self) -> Sequence[Catcher]:
        if isinstance(self.caught, Through):
            return ()
        return calls(self.caught) if isinstance(self.caught, str) else self.caught

    def interceptor(self, owner: str = "numpy", on_failed_proof: Callable[[str], None] = print) -> Interceptor:
        """Imports the attempt now, since an import during the program's call could swallow its timeout."""
        attempt = resolve(self.attempt) if isinstance(self.attempt, str) else self.attempt
        assert attempt is not None
        proof = Proof(self.examples, on_failed_proof) if self.proves_bits else None
        return Interceptor(self.op, attempt, self.size_test, owner, self.traces_declined, proof)
