"""The families of cases."""

from typing import NamedTuple

from pyblasdnn._cli.bench import operations as op

F32, F64 = BOTH = ("float32", "float64")
NHWC, NCHW = (0, 2, 3, 1), (0, 3, 1, 2)


class Family(NamedTuple):
    name: str
    cases: list[op.Operation]


FAMILIES = [
    Family(
        "Tiny calls",
        [
            op.product(4, 4, 4, F64),
            op.product(16, 16, 16, F32),
            op.product(16, 16, 16, F64),
            op.gemv(16, F64),
            op.axpy(100, F32),
            op.axpy(100, F64),
            op.join(4, (8, 8), 1, F32),
        ],
    ),
    Family(
        "float32 gemm, 64 to 1024",
        [
            *(op.product(n, n, n, F32) for n in (64, 128, 256, 500, 1024)),
            op.product(128, 384, 1536, F32),
            op.product(336, 384, 384, F32, transposed=True),
        ],
    ),
    Family(
        "Large float32, any float64 gemm",
        [
            op.product(2048, 2048, 2048, F32),
            *(op.product(n, n, n, F64) for n in (100, 512, 1024)),
        ],
    ),
    Family(
        "Skinny float32 gemm",
        [
            *(
                op.product(*sides, F32, transposed=transposed)
                for sides in ((16, 768, 3072), (8, 768, 50257), (100_000, 32, 16))
                for transposed in (False, True)
            ),
        ],
    ),
    Family(
        "Large gemv, axpy",
        [
            op.gemv(4096, F32),
            op.gemv(4096, F32, transposed=True),
            op.gemv(4096, F64),
            *(op.axpy(4 << 20, dtype) for dtype in BOTH),
        ],
    ),
    Family(
        "Stacks, sides 1 to 5",
        [
            *(
                op.product(*sides, dtype, 100_000)
                for sides in ((4, 4, 4), (3, 3, 3), (4, 4, 1))
                for dtype in BOTH
            ),
            op.product(5, 5, 5, F32, 100_000, transposed=True),
            op.product(4, 4, 4, F32, 100_000, shared=True),
        ],
    ),
    Family(
        "Stacks, sides 6 to 128",
        [
            *(op.product(8, 8, 8, dtype, 20_000) for dtype in BOTH),
            op.product(6, 6, 6, F64, 20_000, transposed=True),
            op.product(20, 20, 20, F32, 4000),
            *(op.product(64, 64, 64, dtype, 512) for dtype in BOTH),
            op.product(128, 32, 128, F32, 96, transposed=True),
        ],
    ),
    Family(
        "sum",
        [op.array_sum(8, n, dtype) for n in (256 << 10, 4 << 20) for dtype in (*BOTH, "bfloat16")],
    ),
    Family(
        "concat, split",
        [
            *(
                op.join(4, (2048, 1024), axis, F32, splits=splits)
                for splits in (False, True)
                for axis in (0, 1)
            ),
            op.join(4, (512, 512), 1, F32),
            op.join(1000, (4, 64), 0, F32),
        ],
    ),
    Family(
        "Thin concat, split",
        [
            op.join(4, shape, 1, F32, splits=splits)
            for splits in (False, True)
            for shape in ((1_000_000, 1), (500_000, 3))
        ],
    ),
    Family(
        "transpose",
        [
            *(op.transpose((2048, 2048), (1, 0), dtype) for dtype in (F32, "uint8")),
            *(op.transpose((1999, 3001), (1, 0), dtype) for dtype in BOTH),
            op.transpose((16, 3, 224, 224), NHWC, F32),
            op.transpose((16, 224, 224, 3), NCHW, "uint8"),
            op.transpose((16, 64, 56, 56), NHWC, F32),
            op.transpose((16, 56, 56, 64), NCHW, F32),
        ],
    ),
    Family(
        "Row and column sums",
        [
            op.axis_sum(shape, axis, dtype)
            for shape in ((4096, 1024), (1_000_000, 4))
            for axis in (0, 1)
            for dtype in BOTH
        ],
    ),
    Family(
        "fill, rowwise_add",
        [make((4096, 1024), dtype) for make in (op.fill, op.rowwise_add) for dtype in BOTH],
    ),
    *(
        Family(f"{dtype} gemm", [op.product(1024, 1024, 1024, dtype)])
        for dtype in op.HAS_INSTRUCTIONS
    ),
    Family("float16 gemm, against NumPy", [op.product(256, 256, 256, "float16")]),
    *(
        Family(
            f"Linear with gelu, {dtype}",
            [op.linear(rows, 768, 3072, dtype) for rows in (8, 64, 512)],
        )
        for dtype in (F32, "bfloat16", "int8")
    ),
    Family(
        "Conv with relu",
        [
            op.convolution(batch, *layer)
            for batch in (1, 16)
            for layer in (
                (3, 64, (224, 224), 7, 2),
                (64, 64, (56, 56), 3),
                (128, 256, (28, 28), 3, 2),
                (512, 512, (7, 7), 3),
                (256, 64, (56, 56), 1),
                (144, 144, (56, 56), 3, 1, 144),
                (80, 128, (1500,), 3),
                (16, 32, (16, 32, 32), 3),
            )
        ],
    ),
    Family(
        "Small complex stacks, against NumPy",
        [
            op.numpy_product(*sides, dtype, 200_000 // sides[0] ** 2)
            for sides in ((2, 2, 2), (3, 3, 3), (4, 4, 1), (8, 8, 8))
            for dtype in ("complex64", "complex128")
        ],
    ),
    Family(
        "Integer products, against NumPy",
        [
            op.numpy_product(n, n, n, dtype)
            for n in (100, 400)
            for dtype in ("bool", "int16", "int32", "int64")
        ],
    ),
    Family(
        "gelu, softmax, layer_norm",
        [
            op.layer_function(name, shape, dtype, axis)
            for name, shape, axis in (
                ("gelu", (512, 3072), -1),
                ("softmax", (4096, 128), -1),
                ("softmax", (8, 50_000), -1),
                ("softmax", (10, 50_000), 0),
                ("layer_norm", (1024, 768), -1),
            )
            for dtype in (*BOTH, "float16", "bfloat16")
        ],
    ),
]
