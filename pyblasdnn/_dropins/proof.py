"""A kernel that imitates the original's rounding first shows, in this process, that it does."""

from collections.abc import Callable, Sequence

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.interceptor import Interceptor, bypassing
from pyblasdnn._ops.float_errors import with_float_errors
from pyblasdnn._runtime.tracing import untraced


def _bits_of(example: Example, dtype: str) -> list[bytes]:
    """Return the bytes of an example's results and operands."""
    return [np.asarray(x).tobytes() for x in example.run(dtype)]


def _origin_of(error: Exception) -> list[object]:
    """Return the error, and each instruction that it passed below the frame that caught it."""
    origin: list[object] = [repr(error)]
    entry = error.__traceback__
    while entry and (entry := entry.tb_next):
        origin.append((entry.tb_frame.f_code, entry.tb_lasti))
    return origin


class Proof:
    """Compares our bits with the original's on a row's examples.

    The interceptor runs it before the row's first call, and again later if it has shown nothing.
    If the bits differ, the substitute becomes the interceptor's attempt. With none, it fails.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        on_failure: Callable[[str], None],
        substitute: Callable[..., object] | None,
    ) -> None:
        self.examples = examples
        self.on_failure = on_failure
        self.substitute = substitute

    def __call__(self, interceptor: Interceptor) -> bool:
        """Return whether the interceptor's attempt may now take calls."""
        try:
            return self._compare_quietly(interceptor)
        except Exception as error:
            # The program's own exception, as from a signal handler, must reach it. One that an
            # example causes must not, and that kind comes again in the same place.
            if self._recurs(error, interceptor):
                return False
            raise

    def _recurs(self, error: Exception, interceptor: Interceptor) -> bool:
        """Whether a second comparison raises the same error in the same place."""
        try:
            self._compare_quietly(interceptor)
        except Exception as again:
            return _origin_of(again) == _origin_of(error)
        return False

    def _compare_quietly(self, interceptor: Interceptor) -> bool:
        """Compare, with no warning and no record that the program could see."""
        return untraced(with_float_errors, "ignore", self._compare, interceptor)

    def _compare(self, interceptor: Interceptor) -> bool:
        """Whether every example was taken, and gave the original's bits."""
        for example in self.examples:
            taken_before = interceptor.examples_taken
            for dtype in example.dtypes:
                expected = bypassing(_bits_of, example, dtype)
                if _bits_of(example, dtype) != expected:
                    return self._settle_difference(interceptor, f"{example}, on {np.dtype(dtype)}")
            if interceptor.examples_taken == taken_before:
                return False  # as when another thread has undone the patch
        return True

    def _settle_difference(self, interceptor: Interceptor, where: str) -> bool:
        """Turn to the substitute, and return whether there is one."""
        if self.substitute is None:
            self.on_failure(f"our bits differ from this build's in {where}")
            return False
        interceptor.attempt = self.substitute
        return True
