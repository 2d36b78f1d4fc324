from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.row import Row, Through
from pyblasdnn._dropins.sums import attempts
from pyblasdnn._dropins.sums.attempts import EXTREME_SIZE, PLACE_SIZE, SCAN_SIZE, SUM_SIZE, TRUTH_SIZE


def _along_each_axis(function: str, dtypes: str = "fdl") -> list[Example]:
    return [Example(f"np.{function}(a, axis={axis})", (40, 150), dtypes=dtypes) for axis in (0, 1, None)]


def _along_short_axes(function: str, dtypes: str = "fdl") -> list[Example]:
    return [Example(f"np.{function}(a, axis={axis})", (12, 50, 9), dtypes=dtypes) for axis in (0, 2)]


ROWS = [
    Row("add.reduce", "numpy:add.reduce", _along_each_axis("add.reduce", "fdDlB?"), attempts.add_reduce, SUM_SIZE,
        traced_as="sum"),
    *(Row(name, Through("add.reduce"), _along_each_axis(name), getattr(attempts, name), SUM_SIZE, True)
      for name in ("sum", "mean", "var", "std", "average")),
    Row("linalg.norm", Through("add.reduce"), [Example("np.linalg.norm(a, axis=1)", (40, 150))]),
    Row("multiply.reduce", "numpy:multiply.reduce", _along_short_axes("multiply.reduce"), attempts.multiply_reduce,
        SUM_SIZE, traced_as="prod"),
    Row("prod", Through("multiply.reduce"), _along_short_axes("prod")),
    Row("maximum.reduce", "numpy:maximum.reduce", _along_each_axis("maximum.reduce"), attempts.maximum_reduce,
        EXTREME_SIZE, traced_as="max", part="elementwise"),
    Row("minimum.reduce", "numpy:minimum.reduce", _along_each_axis("minimum.reduce"), attempts.minimum_reduce,
        EXTREME_SIZE, traced_as="min", part="elementwise"),
    Row("max", Through("maximum.reduce"), _along_each_axis("max"), part="elementwise"),
    Row("min", Through("minimum.reduce"), _along_each_axis("min"), part="elementwise"),
    *(Row(f"{name}.accumulate", f"numpy:{name}.accumulate", _along_short_axes(f"{name}.accumulate", "fdli"),
          getattr(attempts, f"{name}_accumulate"), SCAN_SIZE, traced_as=op, part="" if op else "elementwise")
      for name, op in (("add", "cumsum"), ("multiply", "cumprod"), ("maximum", ""), ("minimum", ""))),
    Row("cumsum", Through("add.accumulate"), _along_each_axis("cumsum", "fdB?")),
    Row("cumprod", Through("multiply.accumulate"), _along_short_axes("cumprod")),
    *(Row(f"ndarray.{name}", f"numpy:ndarray.{name}", _along_each_axis(name, "fdlB"), getattr(attempts, name),
          PLACE_SIZE, part="elementwise")
      for name in ("argmax", "argmin")),
    *(Row(name, f"numpy:logical_{ufunc}.reduce", _along_short_axes(name, "?"), getattr(attempts, f"{name}_reduce"),
          TRUTH_SIZE, part="elementwise")
      for name, ufunc in (("any", "or"), ("all", "and"))),
]  # fmt: skip
