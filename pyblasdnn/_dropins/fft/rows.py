"""The rows for Fourier, cosine and sine transforms.

SciPy's compiled transforms are in pypocketfft before 1.18, and in pyduccfft from then on. Its
examples give `workers`, so that a program's `set_workers` cannot keep them from us.
"""

from pyblasdnn._dropins.examples import Example
from pyblasdnn._dropins.fft import tuned
from pyblasdnn._dropins.hooks.catching import calls, inner_loops
from pyblasdnn._dropins.interceptor import Items
from pyblasdnn._dropins.row import Row

NUMPY_LOOP = "fft.sharing:LOOP"


ROWS = [
    Row(
        name="NumPy's transforms",
        catches=[
            inner_loops("numpy.fft._pocketfft_umath:fft", "fdFD", NUMPY_LOOP),
            inner_loops("numpy.fft._pocketfft_umath:ifft", "fdFD", NUMPY_LOOP),
            inner_loops("numpy.fft._pocketfft_umath:rfft_n_even", "fdFD", NUMPY_LOOP),
            inner_loops("numpy.fft._pocketfft_umath:rfft_n_odd", "fdFD", NUMPY_LOOP),
            inner_loops("numpy.fft._pocketfft_umath:irfft", "fdFD", NUMPY_LOOP),
        ],
        matches="numpy/fft/_pocketfft_umath.cpp:fft_loop",
        also_needs=[tuned.min_dropin_numpy_fft_items],
        examples=[
            Example("np.fft.fft2(a)", (37, 42)),
            Example("np.fft.ifft(a, 50, 0)", (37, 42)),
            Example("np.fft.rfftn(a)", (37, 42)),
            Example("np.fft.irfft(a, norm='ortho')", (37, 42)),
        ],
    ),
    Row(
        name="fft.c2c",
        catches=calls("scipy.fft._pocketfft.pypocketfft:c2c", "scipy.fft._duccfft.pyduccfft:c2c"),
        matches="scipy/fft/_duccfft/pyduccfft.cxx:c2c_internal",
        attempt="fft.attempts:c2c",
        starts_at=Items(argument=0, at_least=tuned.min_dropin_scipy_fft_items),
        examples=[
            Example("scipy.fft.fft(a, workers=1)", (19, 308), dtypes="DF"),
            Example("scipy.fft.ifft2(a, workers=1)", (18, 35), dtypes="DF"),
        ],
        proves_bits=True,
    ),
    Row(
        name="fft.r2c",
        catches=calls("scipy.fft._pocketfft.pypocketfft:r2c", "scipy.fft._duccfft.pyduccfft:r2c"),
        matches="scipy/fft/_duccfft/pyduccfft.cxx:r2c_internal",
        attempt="fft.attempts:r2c",
        starts_at=Items(argument=0, at_least=tuned.min_dropin_scipy_fft_items),
        examples=[
            Example("scipy.fft.rfft(a, workers=1)", (19, 308), dtypes="df"),
            Example("scipy.fft.rfft2(a, norm='ortho', workers=1)", (18, 35), dtypes="df"),
        ],
        proves_bits=True,
    ),
    Row(
        name="fft.c2r",
        catches=calls("scipy.fft._pocketfft.pypocketfft:c2r", "scipy.fft._duccfft.pyduccfft:c2r"),
        matches="scipy/fft/_duccfft/pyduccfft.cxx:c2r_internal",
        attempt="fft.attempts:c2r",
        starts_at=Items(argument=0, at_least=tuned.min_dropin_scipy_fft_items),
        examples=[
            Example("scipy.fft.irfft(a, workers=1)", (19, 308), dtypes="DF"),
            Example("scipy.fft.irfft2(a, workers=1)", (18, 35), dtypes="DF"),
        ],
        proves_bits=True,
    ),
    Row(
        name="fft.dct",
        catches=calls("scipy.fft._pocketfft.pypocketfft:dct", "scipy.fft._duccfft.pyduccfft:dct"),
        matches="scipy/fft/_duccfft/pyduccfft.cxx:dct_internal",
        attempt="fft.attempts:dct",
        starts_at=Items(argument=0, at_least=tuned.min_dropin_scipy_fft_items),
        examples=[
            Example("scipy.fft.dct(a, norm='ortho', workers=1)", (19, 308), dtypes="df"),
            Example("scipy.fft.dctn(a, workers=1)", (18, 35), dtypes="df"),
        ],
        proves_bits=True,
    ),
    Row(
        name="fft.dst",
        catches=calls("scipy.fft._pocketfft.pypocketfft:dst", "scipy.fft._duccfft.pyduccfft:dst"),
        matches="scipy/fft/_duccfft/pyduccfft.cxx:dst_internal",
        attempt="fft.attempts:dst",
        starts_at=Items(argument=0, at_least=tuned.min_dropin_scipy_fft_items),
        examples=[
            Example("scipy.fft.idst(a, workers=1)", (19, 308), dtypes="df"),
            Example("scipy.fft.dstn(a, 1, workers=1)", (18, 35), dtypes="df"),
        ],
        proves_bits=True,
    ),
]
