"""The routines of cython_blas and cython_lapack, whose forms generate_bindings.py writes."""

from dataclasses import dataclass
from enum import Enum, auto


class Role(Enum):
    FLAG = auto()  # one of CBLAS's enums
    SCALAR = auto()
    REAL_SCALAR = auto()  # real, even in a complex routine
    NUMBER_POINTER = auto()
    REAL_POINTER = auto()
    VECTOR = auto()
    MATRIX = auto()
    STACK = auto()
    PIVOTS = auto()


class Returns(Enum):
    STATUS = auto()
    NUMBER = auto()
    REAL = auto()
    INDEX = auto()
    INFO = auto()


@dataclass(frozen=True)
class Parameter:
    name: str
    role: Role
    enum: str = ""  # of a flag
    shape: tuple[str, ...] = ()  # in the sizes that CBLAS passes
    is_written: bool = False


@dataclass(frozen=True)
class Routine:
    name: str
    formula: str
    parameters: tuple[Parameter, ...]
    runs: str  # the function in pyblasdnn/_cython/ that does the work
    leading: str = ""  # what that is given before the routine's own arguments
    sizes: str = ""  # those that CBLAS passes, in its order
    returns: Returns = Returns.STATUS
    # BLAS's names for float, double, float complex and double complex, if not s, d, c and z before
    # the name. A "-" stands where it has none.
    typed_names: str = ""
    has_fused_forms: bool = True


def flag(name: str, enum: str) -> Parameter:
    return Parameter(name, Role.FLAG, enum=enum)


def scalar(name: str) -> Parameter:
    return Parameter(name, Role.SCALAR)


def real(name: str) -> Parameter:
    return Parameter(name, Role.REAL_SCALAR)


def vector(name: str, length: str = "n") -> Parameter:
    return Parameter(name, Role.VECTOR, shape=(length,))


def matrix(name: str, rows: str = "n", cols: str = "n") -> Parameter:
    return Parameter(name, Role.MATRIX, shape=(rows, cols))


def operated_on(name: str, rows: str, cols: str, trans: str = "trans") -> Parameter:
    """A matrix of which op() has this shape."""
    return matrix(
        name,
        f"{rows} if {trans} == NO_TRANS else {cols}",
        f"{cols} if {trans} == NO_TRANS else {rows}",
    )


def stacked(each: Parameter) -> Parameter:
    return Parameter(each.name, Role.STACK, shape=each.shape)


def written(each: Parameter) -> Parameter:
    return Parameter(each.name, each.role, shape=each.shape, is_written=True)


UPLO = flag("uplo", "Uplo")
TRANS = flag("trans", "Transpose")
TRANS_A = flag("trans_a", "Transpose")
TRANS_B = flag("trans_b", "Transpose")
DIAG = flag("diag", "Diag")
SIDE = flag("side", "Side")
ALPHA = scalar("alpha")
BETA = scalar("beta")
X = vector("x")
Y = vector("y")
A = matrix("a")
B = matrix("b")
PIVOTS = Parameter("pivots", Role.PIVOTS)
LEFT_FACTOR = operated_on("a", "m", "k", "trans_a")
RIGHT_FACTOR = operated_on("b", "k", "n", "trans_b")
SQUARE_ON_ONE_SIDE = matrix("a", "m if side == LEFT else n", "m if side == LEFT else n")

# cython_api has these too. Each module gives them its BACKEND.
PRODUCTS = [
    Routine(
        name="gemm",
        formula="c = alpha * op(a) @ op(b) + beta * c",
        parameters=(
            TRANS_A,
            TRANS_B,
            ALPHA,
            LEFT_FACTOR,
            RIGHT_FACTOR,
            BETA,
            written(matrix("c", "m", "n")),
        ),
        sizes="m n k",
        runs="products.gemm",
        leading="BACKEND",
    ),
    Routine(
        name="batched_gemm",
        formula="c[i] = alpha * op(a[i]) @ op(b[i]) + beta * c[i]\nA stack of "
        "one matrix is shared.",
        parameters=(
            TRANS_A,
            TRANS_B,
            ALPHA,
            stacked(LEFT_FACTOR),
            stacked(RIGHT_FACTOR),
            BETA,
            written(stacked(matrix("c", "m", "n"))),
        ),
        sizes="m n k",
        runs="products.batched_gemm",
        leading="BACKEND",
        typed_names="sgemm_batch dgemm_batch cgemm_batch zgemm_batch",
    ),
    Routine(
        name="gemv",
        formula="y = alpha * op(a) @ x + beta * y",
        parameters=(
            TRANS,
            ALPHA,
            matrix("a", "m", "n"),
            vector("x", "n if trans == NO_TRANS else m"),
            BETA,
            written(vector("y", "m if trans == NO_TRANS else n")),
        ),
        sizes="m n",
        runs="products.gemv",
        leading="BACKEND",
    ),
    Routine(
        name="axpy",
        formula="y += alpha * x",
        parameters=(ALPHA, X, written(Y)),
        sizes="n",
        runs="products.axpy",
        leading="BACKEND",
    ),
]

LEVEL_1 = [
    Routine(
        name="dot",
        formula="sum(x * y)",
        parameters=(X, Y),
        sizes="n",
        returns=Returns.NUMBER,
        runs="level1.dot",
        leading="SYMMETRIC",
        typed_names="sdot ddot cdotu zdotu",
    ),
    Routine(
        name="dotc",
        formula="sum(conj(x) * y)",
        parameters=(X, Y),
        sizes="n",
        returns=Returns.NUMBER,
        runs="level1.dot",
        leading="HERMITIAN",
        typed_names="- - cdotc zdotc",
    ),
    Routine(
        name="nrm2",
        formula="sqrt(sum(abs(x) ** 2))",
        parameters=(X,),
        sizes="n",
        returns=Returns.REAL,
        runs="level1.nrm2",
        typed_names="snrm2 dnrm2 scnrm2 dznrm2",
    ),
    Routine(
        name="asum",
        formula="sum(abs(x.real) + abs(x.imag))",
        parameters=(X,),
        sizes="n",
        returns=Returns.REAL,
        runs="level1.asum",
        typed_names="sasum dasum scasum dzasum",
    ),
    Routine(
        name="iamax",
        formula="argmax(abs(x.real) + abs(x.imag))\nIt counts from 0, "
        "and is -1 if there are no items.",
        parameters=(X,),
        sizes="n",
        returns=Returns.INDEX,
        runs="level1.iamax",
        typed_names="isamax idamax icamax izamax",
    ),
    Routine(
        name="scal",
        formula="x *= alpha",
        parameters=(ALPHA, written(X)),
        sizes="n",
        runs="level1.scal",
    ),
    Routine(
        name="real_scal",
        formula="x *= alpha, for a real alpha",
        parameters=(real("alpha"), written(X)),
        runs="level1.scal",
        typed_names="- - csscal zdscal",
        has_fused_forms=False,
    ),
    Routine(
        name="copy",
        formula="y[:] = x",
        parameters=(X, written(Y)),
        sizes="n",
        runs="level1.copy",
    ),
    Routine(
        name="swap",
        formula="x, y = y, x, item by item",
        parameters=(written(X), written(Y)),
        sizes="n",
        runs="level1.swap",
    ),
    Routine(
        name="rot",
        formula="x, y = c * x + s * y, c * y - conj(s) * x",
        parameters=(written(X), written(Y), real("c"), scalar("s")),
        sizes="n",
        runs="level1.rot",
    ),
    Routine(
        name="real_rot",
        formula="x, y = c * x + s * y, c * y - s * x, for a real s",
        parameters=(written(X), written(Y), real("c"), real("s")),
        runs="level1.rot",
        typed_names="- - csrot zdrot",
        has_fused_forms=False,
    ),
    Routine(
        name="rotg",
        formula=(
            "c * a + s * b = r, and c * b - conj(s) * a = 0\n"
            "Writes the c and s of that rotation, and r over a.\n"
            "It may also write over b. c is real in every form."
        ),
        parameters=(
            Parameter("a", Role.NUMBER_POINTER),
            Parameter("b", Role.NUMBER_POINTER),
            Parameter("c", Role.REAL_POINTER),
            Parameter("s", Role.NUMBER_POINTER),
        ),
        runs="level1.rotg",
    ),
]

LEVEL_2 = [
    Routine(
        name="ger",
        formula="a += alpha * outer(x, y)",
        parameters=(ALPHA, vector("x", "m"), Y, written(matrix("a", "m", "n"))),
        sizes="m n",
        runs="level2.ger",
        leading="SYMMETRIC",
        typed_names="sger dger cgeru zgeru",
    ),
    Routine(
        name="gerc",
        formula="a += alpha * outer(x, conj(y))",
        parameters=(ALPHA, vector("x", "m"), Y, written(matrix("a", "m", "n"))),
        sizes="m n",
        runs="level2.ger",
        leading="HERMITIAN",
        typed_names="- - cgerc zgerc",
    ),
    Routine(
        name="syr",
        formula="a += alpha * outer(x, x), in one triangle",
        parameters=(UPLO, ALPHA, X, written(A)),
        sizes="n",
        runs="level2.syr",
        leading="SYMMETRIC",
    ),
    Routine(
        name="her",
        formula="a += alpha * outer(x, conj(x)), in one triangle",
        parameters=(UPLO, real("alpha"), X, written(A)),
        sizes="n",
        runs="level2.syr",
        leading="HERMITIAN",
        typed_names="- - cher zher",
    ),
    Routine(
        name="syr2",
        formula="a += alpha * outer(x, y) + alpha * outer(y, x), in one triangle",
        parameters=(UPLO, ALPHA, X, Y, written(A)),
        sizes="n",
        runs="level2.syr2",
        leading="SYMMETRIC",
    ),
    Routine(
        name="her2",
        formula="a += alpha * outer(x, conj(y)) + conj(alpha) * outer(y, conj(x)), in one triangle",
        parameters=(UPLO, ALPHA, X, Y, written(A)),
        sizes="n",
        runs="level2.syr2",
        leading="HERMITIAN",
        typed_names="- - cher2 zher2",
    ),
    Routine(
        name="symv",
        formula="y = alpha * a @ x + beta * y, where one triangle gives a symmetric a",
        parameters=(UPLO, ALPHA, A, X, BETA, written(Y)),
        sizes="n",
        runs="level2.symv",
        leading="SYMMETRIC",
    ),
    Routine(
        name="hemv",
        formula="y = alpha * a @ x + beta * y, where one triangle gives a Hermitian a",
        parameters=(UPLO, ALPHA, A, X, BETA, written(Y)),
        sizes="n",
        runs="level2.symv",
        leading="HERMITIAN",
        typed_names="- - chemv zhemv",
    ),
    Routine(
        name="trmv",
        formula="x = op(a) @ x, where a is triangular",
        parameters=(UPLO, TRANS, DIAG, A, written(X)),
        sizes="n",
        runs="level2.trmv",
    ),
    Routine(
        name="trsv",
        formula="x = solve(op(a), x), where a is triangular",
        parameters=(UPLO, TRANS, DIAG, A, written(X)),
        sizes="n",
        runs="level2.trsv",
    ),
]

GENERAL_B = matrix("b", "m", "n")
UPDATE_A = operated_on("a", "n", "k")
UPDATE_B = operated_on("b", "n", "k")

LEVEL_3 = [
    Routine(
        name="symm",
        formula=(
            "c = alpha * a @ b + beta * c, or on the RIGHT c = alpha * b @ a + beta * c\n"
            "One triangle gives a symmetric a."
        ),
        parameters=(
            SIDE,
            UPLO,
            ALPHA,
            SQUARE_ON_ONE_SIDE,
            GENERAL_B,
            BETA,
            written(matrix("c", "m", "n")),
        ),
        sizes="m n",
        runs="level3.symm",
        leading="SYMMETRIC",
    ),
    Routine(
        name="hemm",
        formula=(
            "c = alpha * a @ b + beta * c, or on the RIGHT c = alpha * b @ a + beta * c\n"
            "One triangle gives a Hermitian a."
        ),
        parameters=(
            SIDE,
            UPLO,
            ALPHA,
            SQUARE_ON_ONE_SIDE,
            GENERAL_B,
            BETA,
            written(matrix("c", "m", "n")),
        ),
        sizes="m n",
        runs="level3.symm",
        leading="HERMITIAN",
        typed_names="- - chemm zhemm",
    ),
    Routine(
        name="syrk",
        formula="c = alpha * op(a) @ op(a).T + beta * c, in one triangle\nFor complex "
        "numbers, op is not CONJ_TRANS.",
        parameters=(UPLO, TRANS, ALPHA, UPDATE_A, BETA, written(matrix("c"))),
        sizes="n k",
        runs="level3.syrk",
        leading="SYMMETRIC",
    ),
    Routine(
        name="herk",
        formula="c = alpha * op(a) @ op(a).H + beta * c, in one triangle\nFor complex "
        "numbers, op is not TRANS.",
        parameters=(UPLO, TRANS, real("alpha"), UPDATE_A, real("beta"), written(matrix("c"))),
        sizes="n k",
        runs="level3.syrk",
        leading="HERMITIAN",
        typed_names="- - cherk zherk",
    ),
    Routine(
        name="syr2k",
        formula=(
            "c = alpha * op(a) @ op(b).T + alpha * op(b) @ op(a).T + beta * c, in one triangle\n"
            "For complex numbers, op is not CONJ_TRANS."
        ),
        parameters=(UPLO, TRANS, ALPHA, UPDATE_A, UPDATE_B, BETA, written(matrix("c"))),
        sizes="n k",
        runs="level3.syr2k",
        leading="SYMMETRIC",
    ),
    Routine(
        name="her2k",
        formula=(
            "c = alpha * op(a) @ op(b).H + conj(alpha) * op(b) @ op(a).H + beta "
            "* c, in one triangle\n"
            "For complex numbers, op is not TRANS."
        ),
        parameters=(UPLO, TRANS, ALPHA, UPDATE_A, UPDATE_B, real("beta"), written(matrix("c"))),
        sizes="n k",
        runs="level3.syr2k",
        leading="HERMITIAN",
        typed_names="- - cher2k zher2k",
    ),
    Routine(
        name="trmm",
        formula="b = alpha * op(a) @ b, or on the RIGHT b = alpha * b @ op(a), "
        "where a is triangular",
        parameters=(SIDE, UPLO, TRANS, DIAG, ALPHA, SQUARE_ON_ONE_SIDE, written(GENERAL_B)),
        sizes="m n",
        runs="level3.trmm",
    ),
    Routine(
        name="trsm",
        formula="b = alpha * inv(op(a)) @ b, or on the RIGHT b = alpha * b @ "
        "inv(op(a)), where a is triangular",
        parameters=(SIDE, UPLO, TRANS, DIAG, ALPHA, SQUARE_ON_ONE_SIDE, written(GENERAL_B)),
        sizes="m n",
        runs="level3.trsm",
    ),
]

SOLVES = [
    Routine(
        name="potrf",
        formula="a = l @ l.H, or for UPPER a = u.H @ u\nOne triangle gives a positive "
        "definite a, and gets its factor.",
        parameters=(UPLO, written(A)),
        returns=Returns.INFO,
        runs="solves.potrf",
    ),
    Routine(
        name="potrs",
        formula="b = solve(m, b), where a holds the factor of m from potrf",
        parameters=(UPLO, A, written(B)),
        returns=Returns.INFO,
        runs="solves.potrs",
    ),
    Routine(
        name="posv",
        formula="b = solve(a, b), by potrf and then potrs",
        parameters=(UPLO, written(A), written(B)),
        returns=Returns.INFO,
        runs="solves.posv",
    ),
    Routine(
        name="potri",
        formula="a = inv(m) in one triangle, where that holds the factor of m from potrf",
        parameters=(UPLO, written(A)),
        returns=Returns.INFO,
        runs="solves.potri",
    ),
    Routine(
        name="getrf",
        formula=(
            "a = p @ l @ u\n"
            "a gets u, and l without its diagonal of ones. Row i was exchanged with "
            "row pivots[i] - 1, in turn."
        ),
        parameters=(written(A), written(PIVOTS)),
        returns=Returns.INFO,
        runs="solves.getrf",
    ),
    Routine(
        name="getrs",
        formula="b = solve(op(m), b), where a and pivots hold the factors of m from getrf",
        parameters=(TRANS, A, PIVOTS, written(B)),
        returns=Returns.INFO,
        runs="solves.getrs",
    ),
    Routine(
        name="gesv",
        formula="b = solve(a, b), by getrf and then getrs",
        parameters=(written(A), written(PIVOTS), written(B)),
        returns=Returns.INFO,
        runs="solves.gesv",
    ),
    Routine(
        name="getri",
        formula="a = inv(m), where a and pivots hold the factors of m from getrf",
        parameters=(written(A), PIVOTS),
        returns=Returns.INFO,
        runs="solves.getri",
    ),
    Routine(
        name="trtrs",
        formula="b = solve(op(a), b), where a is triangular\nUnlike trsm, "
        "it reports a zero on the diagonal.",
        parameters=(UPLO, TRANS, DIAG, A, written(B)),
        returns=Returns.INFO,
        runs="solves.trtrs",
    ),
]

MODULES = {
    "cython_api": PRODUCTS,
    "cython_blas": PRODUCTS + LEVEL_1 + LEVEL_2 + LEVEL_3,
    "cython_lapack": SOLVES,
}
