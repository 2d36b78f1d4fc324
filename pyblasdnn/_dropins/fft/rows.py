from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.fft import tuned  # noqa: F401  (for the size test)
from pyblasdnn._dropins.hooks.catching import calls, inner_loops
from pyblasdnn._dropins.interceptor import items_of_argument
from pyblasdnn._dropins.row import Row

HERE = "pyblasdnn._dropins.fft"
SCIPY_MODULES = ("scipy.fft._pocketfft.pypocketfft", "scipy.fft._duccfft.pyduccfft")  # before 1.18, and from it
SIZE = items_of_argument(0, "min_dropin_scipy_fft_items")
LINES, PLANE = (19, 308), (18, 35)


def _scipy(name: str, dtypes: str, line_use: str, plane_use: str) -> Row:
    uses = [(line_use, LINES), (plane_use, PLANE)]
    # With `workers` given, a program's `set_workers` cannot keep an example from us.
    examples = [Example(f"scipy.fft.{use.removesuffix(')')}, workers=1)", shape, dtypes=dtypes) for use, shape in uses]
    caught = calls(*(f"{module}:{name}" for module in SCIPY_MODULES))
    return Row(f"fft.{name}", caught, examples, f"{HERE}.attempts:{name}", SIZE, proves_bits=True)


ROWS = [
    Row("NumPy's transforms",
        [inner_loops(f"numpy.fft._pocketfft_umath:{name}", "fdFD", f"{HERE}.sharing:LOOP")
         for name in ("fft", "ifft", "rfft_n_even", "rfft_n_odd", "irfft")],
        [Example(f"np.fft.{use}", (37, 42))
         for use in ("fft2(a)", "ifft(a, 50, 0)", "rfftn(a)", "irfft(a, norm='ortho')")]),
    _scipy("c2c", "DF", "fft(a)", "ifft2(a)"),
    _scipy("r2c", "df", "rfft(a)", "rfft2(a, norm='ortho')"),
    _scipy("c2r", "DF", "irfft(a)", "irfft2(a)"),
    _scipy("dct", "df", "dct(a, norm='ortho')", "dctn(a)"),
    _scipy("dst", "df", "idst(a)", "dstn(a, 1)"),
]  # fmt: skip
