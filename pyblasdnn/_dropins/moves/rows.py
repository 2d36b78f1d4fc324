from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.moves import attempts
from pyblasdnn._dropins.moves.attempts import (
    C_VIEW_SIZE,
    CONVERSION_SIZE,
    COPY_SIZE,
    F_VIEW_SIZE,
    JOIN_SIZE,
    RESHAPE_SIZE,
)
from pyblasdnn._dropins.row import Row, Through


def _examples(*calls: str) -> list[Example]:
    return [Example(call, (30, 40), (30, 40), dtypes="fDB") for call in calls]


ROWS = [
    Row("concatenate", "numpy:concatenate", _examples("np.concatenate([a, b], 1)"), attempts.concatenate, JOIN_SIZE,
        True),
    *(Row(name, Through("concatenate"), _examples(f"np.{name}([a, b])"), getattr(attempts, name), JOIN_SIZE, True)
      for name in ("stack", "hstack", "vstack", "dstack", "column_stack")),
    Row("array", "numpy:array", _examples("np.array([a, b])", "np.array(a, order='F')"), attempts.array, COPY_SIZE,
        True),
    *(Row(name, f"numpy:{name}", _examples(f"np.{name}(a, order='F')"), getattr(attempts, name), CONVERSION_SIZE)
      for name in ("asarray", "asanyarray")),
    Row("ascontiguousarray", "numpy:ascontiguousarray", _examples("np.ascontiguousarray(a.T)"),
        attempts.ascontiguousarray, C_VIEW_SIZE, True),
    Row("asfortranarray", "numpy:asfortranarray", _examples("np.asfortranarray(a)"), attempts.asfortranarray,
        F_VIEW_SIZE, True),
    Row("ndarray.copy", "numpy:ndarray.copy", _examples("a.T.copy()"), attempts.copy_method, COPY_SIZE),
    Row("ndarray.flatten", "numpy:ndarray.flatten", _examples("a.flatten('F')"), attempts.flatten, COPY_SIZE),
    Row("ndarray.ravel", "numpy:ndarray.ravel", _examples("a.T.ravel()"), attempts.ravel, C_VIEW_SIZE),
    Row("ndarray.reshape", "numpy:ndarray.reshape", _examples("a.T.reshape(20, -1)"), attempts.reshape_method,
        RESHAPE_SIZE),
    Row("copy", Through("array"), _examples("np.copy(a, 'F')"), attempts.copy, COPY_SIZE, True),
    Row("ravel", Through("ndarray.ravel"), _examples("np.ravel(a.T)"), attempts.ravel, C_VIEW_SIZE, True),
    Row("reshape", Through("ndarray.reshape"), _examples("np.reshape(a.T, -1)"), attempts.reshape, RESHAPE_SIZE, True),
    Row("copyto", "numpy:copyto", _examples("np.copyto(a, b[0])"), attempts.copyto, COPY_SIZE),
    Row("ndarray.astype", "numpy:ndarray.astype", _examples("a.real.astype('f8')"), attempts.astype, COPY_SIZE,
        part="elementwise"),
]  # fmt: skip
