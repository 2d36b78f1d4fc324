"""Which ufuncs run on the team, by what an item costs."""

import numpy as np

EXPORTED = {each for each in vars(np).values() if isinstance(each, np.ufunc)}

# NumPy's ufuncs that are in none of these three sets are about as fast as memory.
MIDDLING = {
    "divide",
    "reciprocal",
    "sqrt",
    "sign",
    "heaviside",
    "deg2rad",
    "rad2deg",
    "radians",
    "degrees",
    "copysign",
}
TRANSCENDENTAL = {
    "exp",
    "exp2",
    "expm1",
    "log",
    "log2",
    "log10",
    "log1p",
    "tan",
    "sinh",
    "cosh",
    "tanh",
    "arcsin",
    "arccos",
    "arctan",
    "arcsinh",
    "arccosh",
    "arctanh",
    "arctan2",
    "cbrt",
    "power",
}
COSTLY = {
    "sin",
    "cos",
    "float_power",
    "hypot",
    "logaddexp",
    "logaddexp2",
    "remainder",
    "fmod",
    "divmod",
    "floor_divide",
    "gcd",
    "lcm",
    "modf",
    "frexp",
    "ldexp",
    "nextafter",
    "spacing",
}

# Those of scipy.special whose loops keep no state, and report only through
# `scipy.special.errstate`. Others warn or raise from inside the loop, or are Fortran with saved
# variables in some version that we support.
SCIPY_SPECIAL = {
    "agm",
    "beta",
    "betaln",
    "binom",
    "boxcox",
    "boxcox1p",
    "cbrt",
    "chdtr",
    "chdtrc",
    "chdtri",
    "cosdg",
    "cosm1",
    "cotdg",
    "dawsn",
    "ellipe",
    "ellipeinc",
    "ellipj",
    "ellipk",
    "ellipkinc",
    "ellipkm1",
    "entr",
    "erf",
    "erfc",
    "erfcinv",
    "erfcx",
    "erfi",
    "exp10",
    "exp2",
    "expit",
    "expm1",
    "exprel",
    "fresnel",
    "gamma",
    "gammainc",
    "gammaincc",
    "gammainccinv",
    "gammaincinv",
    "gammaln",
    "gammasgn",
    "gdtr",
    "gdtrc",
    "huber",
    "i0",
    "i0e",
    "i1",
    "i1e",
    "inv_boxcox",
    "inv_boxcox1p",
    "j0",
    "j1",
    "k0",
    "k0e",
    "k1",
    "k1e",
    "kl_div",
    "kolmogi",
    "kolmogorov",
    "log1p",
    "log_expit",
    "log_ndtr",
    "loggamma",
    "logit",
    "ndtr",
    "ndtri",
    "ndtri_exp",
    "owens_t",
    "pdtr",
    "pdtrc",
    "poch",
    "pseudo_huber",
    "psi",
    "radian",
    "rel_entr",
    "rgamma",
    "round",
    "shichi",
    "sici",
    "sindg",
    "spence",
    "tandg",
    "voigt_profile",
    "wofz",
    "wrightomega",
    "xlog1py",
    "xlogy",
    "y0",
    "y1",
    "zetac",
    "_zeta",
    "_riemann_zeta",
    "_lambertw",
    "eval_chebyc",
    "eval_chebys",
    "eval_chebyt",
    "eval_chebyu",
    "eval_gegenbauer",
    "eval_genlaguerre",
    "eval_hermite",
    "eval_hermitenorm",
    "eval_jacobi",
    "eval_laguerre",
    "eval_legendre",
}


def _numpy_name(name: str, found: object) -> str | None:
    """The own name of a member of NumPy's module, if it is an elementwise ufunc for users."""
    if not isinstance(found, np.ufunc) or found.signature:
        return None
    # `np.clip` is a function that calls a private ufunc.
    return found.__name__ if found in EXPORTED or name == "clip" else None


def is_cheap(name: str, found: object) -> bool:
    """Whether this member of NumPy's module is a ufunc that is about as fast as memory."""
    return _numpy_name(name, found) not in {None, *MIDDLING, *TRANSCENDENTAL, *COSTLY}


def is_middling(name: str, found: object) -> bool:
    """Whether it is a ufunc that costs about as much as a division."""
    return _numpy_name(name, found) in MIDDLING


def is_transcendental(name: str, found: object) -> bool:
    """Whether it is a ufunc that costs about as much as `exp`."""
    return _numpy_name(name, found) in TRANSCENDENTAL


def is_costly(name: str, found: object) -> bool:
    """Whether it is a ufunc that costs as much as `sin`, or more."""
    return _numpy_name(name, found) in COSTLY


def is_safe_special(name: str, found: object) -> bool:
    """Whether it is a ufunc of scipy.special that several threads may run."""
    return isinstance(found, np.ufunc) and not found.signature and name in SCIPY_SPECIAL
