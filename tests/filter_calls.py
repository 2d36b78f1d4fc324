"""Makers of random calls to SciPy's filters, with awkward values, layouts and options."""

import numpy as np
from scipy import ndimage, signal

MODES = [
    "reflect",
    "constant",
    "nearest",
    "mirror",
    "wrap",
    "grid-wrap",
    "grid-constant",
    "grid-mirror",
]


def image_and_options(draw, codes="ffddBH?hi"):
    x = draw.array(draw.shape(1, 4), draw.choice(codes))
    options = {"mode": draw.choice(MODES), "cval": draw.choice([0, 0, 1, 2.5, -0.0, np.nan, 300])}
    kind = draw.random()
    if kind < 0.15:
        options["output"] = x
    elif kind < 0.35:
        options["output"] = draw.array(x.shape, draw.choice([x.dtype.char, "f", "d"]))
    elif kind < 0.45:
        options["output"] = draw.choice([np.float32, np.float64])
    return x, options


def window_and_origin(draw, x):
    sizes = [draw.choice([1, 2, 3, 3, 4, 5] + [9] * (x.ndim < 3)) for _ in x.shape]
    return sizes, [
        draw.randint(-(size // 2), (size - 1) // 2) * (draw.random() < 0.3) for size in sizes
    ]


def along_a_line(draw):
    x, options = image_and_options(draw)
    size = draw.choice([1, 2, 3, 4, 5, 7, 11, 18, 70])
    options |= {
        "axis": draw.randrange(x.ndim),
        "origin": draw.randint(-(size // 2), (size - 1) // 2),
    }
    weights = draw.numbers.normal(size=size)
    weights += draw.choice([0, 1, -1]) * weights[::-1]
    if draw.random() < 0.5:
        return draw.choice([ndimage.correlate1d, ndimage.convolve1d]), [x, weights], options
    return (
        draw.choice([ndimage.uniform_filter1d, ndimage.minimum_filter1d, ndimage.maximum_filter1d]),
        [x, size],
        options,
    )


def separable(draw):
    x, options = image_and_options(draw)
    function, *arguments = draw.choice(
        [
            (ndimage.gaussian_filter, 1.3),
            (ndimage.gaussian_filter, 0.8, 1),
            (ndimage.sobel,),
            (ndimage.laplace,),
            (ndimage.uniform_filter, 3),
            (ndimage.maximum_filter, 4),
            (ndimage.gaussian_gradient_magnitude, 1),
        ]
    )
    return function, [x, *arguments], options


def with_a_window(draw):
    x, options = image_and_options(draw)
    sizes, options["origin"] = window_and_origin(draw, x)
    weights = draw.numbers.normal(size=sizes)
    footprint = (weights > -0.6) | (weights == weights.max())
    function, arguments, more = draw.choice(
        [
            (ndimage.correlate, [weights * footprint], {}),
            (ndimage.convolve, [weights], {}),
            (ndimage.minimum_filter, [], {"footprint": footprint}),
            (ndimage.maximum_filter, [], {"footprint": footprint}),
            (ndimage.median_filter, [sizes], {}),
            (ndimage.percentile_filter, [30], {"footprint": footprint}),
            (ndimage.grey_erosion, [], {"structure": weights.round()}),
            (ndimage.grey_opening, [], {"structure": weights}),
        ]
    )
    if x.ndim == 1 and function in (ndimage.median_filter, ndimage.percentile_filter):
        # SciPy's own 1-D routine reads beyond a short line.
        function, arguments, more = ndimage.convolve, [weights], {}
    return function, [x, *arguments], options | more


def morphology(draw):
    x = draw.array(draw.shape(1, 3), draw.choice("???Bf"))
    sizes, origin = window_and_origin(draw, x)
    options = {
        "structure": draw.numbers.random(sizes) < 0.6,
        "origin": origin,
        "border_value": draw.randrange(2),
    }
    if draw.random() < 0.3:
        options["mask"] = draw.array(x.shape, "?")
    if draw.random() < 0.3:
        options["output"] = draw.choice([x, draw.array(x.shape, "?")])
    if draw.random() < 0.3:
        options |= {"iterations": 3, "brute_force": True}
    return (
        draw.choice([ndimage.binary_erosion, ndimage.binary_dilation, ndimage.binary_closing]),
        [x],
        options,
    )


def warp(draw):
    x, options = image_and_options(draw, "ffddBH")
    if not isinstance(options.get("output"), type):
        options.pop("output", None)
    options |= {"order": draw.choice([0, 1, 1, 3, 3, 2, 5]), "prefilter": draw.random() < 0.8}
    matrix, offsets = (
        np.eye(x.ndim) + draw.numbers.normal(0, 0.3, (x.ndim, x.ndim)),
        draw.numbers.normal(0, 4, x.ndim),
    )
    coordinates = draw.numbers.normal(5, 20, (x.ndim, *draw.shape(1, 2))).round(
        draw.choice([0, 1, 9])
    )
    function, arguments, more = draw.choice(
        [
            (ndimage.zoom, [draw.uniform(0.6, 1.8)], {"grid_mode": draw.random() < 0.5}),
            (ndimage.shift, [offsets.round(draw.choice([0, 9]))], {}),
            (ndimage.affine_transform, [matrix, offsets], {}),
            (ndimage.map_coordinates, [coordinates.astype(draw.choice("ddfl"))], {}),
            (ndimage.rotate, [draw.choice([90, 33.3])], {}),
        ]
    )
    return function, [x, *arguments], options | more


def spline(draw):
    x, options = image_and_options(draw, "fdB")
    del options["cval"]
    return ndimage.spline_filter, [x, draw.randint(2, 5)], options


def convolution(draw):
    x, kernel = (
        draw.array(shape, draw.choice("ffddB"))
        for shape in (draw.shape(2, 2), draw.choices(range(1, 12), k=2))
    )
    options = [
        draw.choice(["full", "same", "valid"]),
        draw.choice(["fill", "wrap", "symm"]),
        draw.choice([0, 1.7]),
    ]
    return draw.choice([signal.convolve2d, signal.correlate2d]), [x, kernel, *options], {}


def channels(draw):
    code, shape = draw.choice("fd"), draw.shape(1, 3)
    axis = draw.randrange(len(shape))
    shape[axis] = draw.choice([shape[axis], 700])
    x, taps = (
        draw.array(shape, code),
        draw.numbers.normal(size=draw.randint(1, 30)).astype(draw.choice([code, "d"])),
    )
    sections = signal.butter(draw.randint(1, 7), 0.2, output="sos").astype(taps.dtype)
    poles = signal.butter(draw.randint(1, 4), 0.3)[1].astype(taps.dtype) * 2

    def state(*leading, length):
        sides = [*leading, *(length if each == axis else side for each, side in enumerate(shape))]
        return {"axis": axis} | ({"zi": draw.array(sides, code)} if draw.random() < 0.5 else {})

    return draw.choice(
        [
            (signal.upfirdn, [taps, x, draw.randint(1, 5), draw.randint(1, 5), axis], {}),
            (signal.resample_poly, [x, draw.randint(1, 5), draw.randint(1, 5), axis], {}),
            (signal.sosfilt, [sections, x], state(len(sections), length=2)),
            (signal.lfilter, [taps, poles, x], state(length=max(len(taps), len(poles)) - 1)),
        ]
    )
