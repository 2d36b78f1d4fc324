"""A kernel that imitates the original's rounding first shows, in this process, that it does."""

from _thread import allocate_lock
from collections.abc import Callable, Sequence

from pyblasdnn._dropins.bound_numpy import np
from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.hooks.catching import resolve
from pyblasdnn._dropins.interceptor import Interceptor
from pyblasdnn._runtime.tracing import Record, current_thread, diverted

_proving_threads: set[int] = set()


def is_proving() -> bool:
    """Whether this thread's call is an example, which an attempt should take though it gains nothing."""
    return bool(_proving_threads) and current_thread() in _proving_threads


class Proof:
    """An interceptor's gate. Until the proof has passed, every other thread's calls go to the original.

    It first imports the attempt, if that is given by name.
    """

    def __init__(self, attempt: object, examples: Sequence[Example], on_failure: Callable[[str], None]) -> None:
        self.attempt, self.examples, self.on_failure = attempt, examples, on_failure
        self.lock = allocate_lock()  # held for good after a failure
        self.allowed_thread: int | None = None

    def __call__(self, interceptor: Interceptor) -> bool:
        """Whether this call may be attempted."""
        if not self.lock.acquire(False):
            return self.allowed_thread == current_thread()
        interceptor.tests_size(False)
        _proving_threads.add(current_thread())
        try:
            if isinstance(self.attempt, str):
                interceptor.adopt(resolve(self.attempt))
            failure = self._first_failure()
        except Exception as error:
            failure = repr(error)
        except BaseException:
            self.lock.release()
            raise
        finally:
            self.allowed_thread = None
            _proving_threads.discard(current_thread())
            interceptor.tests_size(True)
        if failure:
            self.on_failure(failure)
        else:
            interceptor.gate = None
        return not failure

    def _first_failure(self) -> str | None:
        for example in self.examples:
            calls: list[Record] = []
            for dtype in example.dtypes:
                with diverted(calls.append), np.errstate(all="ignore"):
                    self.allowed_thread = None
                    expected = example.run(dtype)
                    self.allowed_thread = current_thread()
                    results = example.run(dtype)
                if [np.asarray(x).tobytes() for x in results] != [np.asarray(x).tobytes() for x in expected]:
                    return f"our bits differ from this build's in {example}, on {np.dtype(dtype)}"
            if all(call.backend in ("numpy", "scipy") for call in calls):
                return f"{example} was declined, and so proves nothing"
        return None
