"""A cross-section of what people spend CPU time on, chosen by field and without regard to what the
patch reaches.

Each function prepares seeded inputs, and returns the step to time. Some need the `jobs` extra.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Step = Callable[[], NDArray]

# The module that each job needs.
LIBRARIES = {
    "signal_welch": "scipy",
    "audio_mfcc": "scipy",
    "skimage_cells": "skimage",
    "skimage_restoration": "skimage",
    "ndimage_volume": "scipy",
    "stats_bootstrap": "scipy",
    "stats_kde": "scipy",
    "monte_carlo_options": "scipy",
    "pandas_orders": "pandas",
    "xarray_heatwaves": "xarray",
    "sparse_poisson": "scipy",
    "spectral_turbulence": "scipy",
    "stencil_reaction": "scipy",
    "spatial_clustering": "scipy",
    "optimize_peaks": "scipy",
    "integrate_oscillators": "scipy",
    "sklearn_kmeans": "sklearn",
    "numpy_cnn": "scipy",
}


def _blobs(
    rng: np.random.Generator, samples: int, features: int, classes: int, spread: float = 1.0
) -> tuple:
    labels = rng.integers(classes, size=samples)
    centres = spread * rng.normal(size=(classes, features))
    return centres[labels] + rng.normal(size=(samples, features)), labels


def _texture(rng: np.random.Generator, shape: tuple[int, ...], grain: float) -> NDArray:
    """A smooth random picture or volume, with values from 0 to 1."""
    from scipy import ndimage

    image = ndimage.gaussian_filter(rng.normal(size=shape), grain)
    return (image - image.min()) / np.ptp(image)


def signal_welch() -> Step:
    """Band-pass 16 sensors, and estimate their spectra and their coherence with the first."""
    from scipy import signal

    data = np.random.default_rng(0).normal(size=(16, 200_000))
    band = signal.butter(4, [5, 200], "bandpass", fs=1000, output="sos")

    def run() -> NDArray:
        clean = signal.sosfiltfilt(band, data)
        _, power = signal.welch(clean, 1000, nperseg=2048)
        _, coherence = signal.coherence(clean[0], clean[1:4], 1000, nperseg=2048)
        return np.vstack([power, power.max() * coherence])[:, 10:400]

    return run


def audio_mfcc() -> Step:
    """Resample four minutes of float32 audio to 16 kHz, and take its mel cepstrum."""
    from scipy import fft, signal

    audio = np.random.default_rng(0).standard_normal(240 * 44_100, dtype=np.float32)
    edges = 700 * (np.geomspace(1, 1 + 8000 / 700, 82) - 1)
    hertz = fft.rfftfreq(512, 1 / 16_000)
    mel = np.float32([np.interp(hertz, edges[i : i + 3], [0, 1, 0]) for i in range(80)])

    def run() -> NDArray:
        speech = signal.resample_poly(audio, 160, 441)
        _, _, spectrum = signal.stft(speech, 16_000, nperseg=400, noverlap=240, nfft=512)
        decibels = 10 * np.log10(mel @ np.abs(spectrum) ** 2 + 1e-10)
        return fft.dct(decibels, axis=0, norm="ortho")[:20]

    return run


def skimage_cells() -> Step:
    """Threshold a micrograph, split touching cells by watershed, and measure them."""
    from scipy import ndimage
    from skimage import feature, filters, measure, morphology, segmentation

    rng = np.random.default_rng(0)
    image = _texture(rng, (900, 900), 8) ** 2 + rng.normal(0, 0.02, (900, 900))

    def run() -> NDArray:
        smooth = filters.gaussian(image, 2)
        mask = morphology.opening(smooth > filters.threshold_otsu(smooth), morphology.disk(3))
        distance = ndimage.distance_transform_edt(mask)
        seeds = np.zeros(mask.shape, bool)
        seeds[tuple(feature.peak_local_max(distance, min_distance=10).T)] = True
        cells = segmentation.watershed(-distance, measure.label(seeds), mask=mask)
        table = measure.regionprops_table(cells, image, ("area", "centroid", "intensity_mean"))
        return np.array(list(table.values()))

    return run


def skimage_restoration() -> Step:
    """Denoise a blurred picture by total variation, and deconvolve it by Richardson-Lucy."""
    from scipy import signal
    from skimage import restoration

    rng = np.random.default_rng(0)
    spread = np.outer(*2 * [signal.windows.gaussian(15, 2)])
    spread /= spread.sum()
    image = signal.fftconvolve(_texture(rng, (640, 640), 2), spread, "same") + rng.normal(
        0, 0.02, (640, 640)
    )

    def run() -> NDArray:
        denoised = restoration.denoise_tv_chambolle(image, 0.05, eps=0, max_num_iter=25)
        return restoration.richardson_lucy(denoised, spread, num_iter=12)

    return run


def ndimage_volume() -> Step:
    """Despeckle, rotate and smooth a float32 scan, and weigh its bright regions."""
    from scipy import ndimage
    from scipy.spatial.transform import Rotation

    rng = np.random.default_rng(0)
    scan = np.float32(_texture(rng, (64, 112, 112), 3) + rng.normal(0, 0.05, (64, 112, 112)))
    turn = Rotation.from_euler("xyz", [3, 5, 8], degrees=True).as_matrix()

    def run() -> NDArray:
        aligned = ndimage.affine_transform(ndimage.median_filter(scan, 3), turn, mode="nearest")
        smooth = ndimage.gaussian_filter(aligned, 1.5)
        labels, count = ndimage.label(ndimage.binary_closing(smooth > 0.6))
        return ndimage.sum_labels(smooth, labels, np.arange(1, count + 1))

    return run


def stats_bootstrap() -> Step:
    """Bootstrap an interval for a median, and test a difference of means by permutation."""
    from scipy import stats

    a, b = np.random.default_rng(0).lognormal(size=(2, 1000))

    def difference(x: NDArray, y: NDArray, axis: int) -> NDArray:
        return x.mean(axis) - y.mean(axis)

    def run() -> NDArray:
        interval = stats.bootstrap((a,), np.median, rng=0)
        test = stats.permutation_test((a, b), difference, n_resamples=4999, rng=0)
        return np.concatenate([interval.bootstrap_distribution, test.null_distribution])

    return run


def stats_kde() -> Step:
    """Estimate the density of 5,000 points on a grid."""
    from scipy import stats

    points, _ = _blobs(np.random.default_rng(0), 5000, 2, 4, spread=3)
    grid = np.mgrid[-8:8:80j, -8:8:80j].reshape(2, -1)
    return lambda: stats.gaussian_kde(points.T)(grid)


def monte_carlo_options() -> Step:
    """Price Asian, barrier and American options on 50,000 simulated paths of a year."""
    paths, steps, rate, volatility, strike = 50_000, 252, 0.03, 0.2, 100.0

    def run() -> NDArray:
        shocks = np.random.default_rng(0).standard_normal((steps, paths))
        drift = (rate - volatility**2 / 2) / steps
        price = 100 * np.exp(np.cumsum(drift + volatility / np.sqrt(steps) * shocks, axis=0))
        asian = np.maximum(price.mean(axis=0) - strike, 0)
        barrier = np.where(price.max(axis=0) < 130, np.maximum(price[-1] - strike, 0), 0)
        american = np.maximum(strike - price[-1], 0)
        for now in price[-22::-21]:
            american *= np.exp(-rate / 12)
            paying = now < strike
            holding = np.polyval(np.polyfit(now[paying], american[paying], 3), now)
            american = np.where(paying & (strike - now > holding), strike - now, american)
        return np.array(
            [np.exp(-rate) * asian.mean(), np.exp(-rate) * barrier.mean(), american.mean()]
        )

    return run


def pandas_orders() -> Step:
    """Clean two million orders, join them to customers, and tabulate revenue."""
    import pandas as pd

    rng, n = np.random.default_rng(0), 2_000_000
    orders = pd.DataFrame(
        {
            "customer": rng.integers(50_000, size=n),
            "when": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(rng.integers(365 * 86_400, size=n), "s"),
            "quantity": rng.integers(10, size=n),
            "price": np.where(rng.random(n) < 0.02, np.nan, rng.lognormal(3, 1, n)),
        }
    )
    regions = pd.Categorical(rng.choice(list("ABCDEFGH"), 50_000))
    customers = pd.DataFrame({"customer": rng.permutation(50_000), "region": regions})

    def run() -> NDArray:
        sold = (
            orders[orders.quantity > 0]
            .fillna({"price": orders.price.median()})
            .merge(customers, on="customer")
        )
        sold = sold.assign(revenue=sold.quantity * sold.price, month=sold.when.dt.month)
        table = sold.pivot_table("revenue", "month", "region", "sum")
        best = (
            sold.groupby("customer")
            .revenue.agg(["sum", "mean", "count"])
            .sort_values("sum")
            .tail(100)
        )
        return np.concatenate([table.to_numpy().ravel(), best.to_numpy().ravel()])

    return run


def xarray_heatwaves() -> Step:
    """Regrid two years of temperatures, and count the days above each cell's 90th percentile."""
    import pandas as pd
    import xarray as xr

    grid = {
        "time": pd.date_range("2020-01-01", periods=730),
        "lat": np.arange(30.0, 70),
        "lon": np.arange(60.0),
    }
    field = xr.DataArray(
        np.random.default_rng(0).normal(288, 5, (730, 40, 60)).astype(np.float32), grid
    )

    def run() -> NDArray:
        fine = field.interp(lat=np.arange(30, 69, 0.75), lon=np.arange(0, 59, 0.75))
        smooth = fine.rolling(time=5, center=True).mean()
        excess = (smooth - smooth.quantile(0.9, "time")).where(lambda degrees: degrees > 0)
        return excess.resample(time="QS").sum().values

    return run


def _laplacian(side: int, dimensions: int) -> Any:
    from scipy import sparse

    line = total = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    for _ in range(dimensions - 1):
        total = sparse.kronsum(total, line, format="csr")
    return total


def sparse_poisson() -> Step:
    """Solve Poisson's equation: directly on a square, and by conjugate gradients in a cube."""
    from scipy.sparse import linalg

    rng = np.random.default_rng(0)
    square, cube = _laplacian(220, 2).tocsc(), _laplacian(60, 3)
    on_square, in_cube = rng.normal(size=220**2), rng.normal(size=60**3)
    return lambda: np.concatenate(
        [linalg.spsolve(square, on_square), linalg.cg(cube, in_cube, rtol=1e-6)[0]]
    )


def spectral_turbulence() -> Step:
    """Advance 2D vorticity on a 256 x 256 periodic grid, pseudo-spectrally, by Runge-Kutta."""
    n, dt, viscosity = 256, 0.005, 1e-3
    kx, ky = np.meshgrid(np.fft.fftfreq(n, 1 / n), np.fft.rfftfreq(n, 1 / n), indexing="ij")
    k2 = kx**2 + ky**2
    inverse, resolved = 1 / np.maximum(k2, 1), np.maximum(abs(kx), ky) < n / 3
    start = np.fft.rfft2(10 * (_texture(np.random.default_rng(0), (n, n), 6) - 0.5)) * resolved

    def slope(w: NDArray) -> NDArray:
        u, v = np.fft.irfft2(1j * ky * w * inverse), np.fft.irfft2(-1j * kx * w * inverse)
        advection = u * np.fft.irfft2(1j * kx * w) + v * np.fft.irfft2(1j * ky * w)
        return -np.fft.rfft2(advection) * resolved - viscosity * k2 * w

    def run() -> NDArray:
        w = start
        for _ in range(40):
            a = slope(w)
            b = slope(w + dt / 2 * a)
            c = slope(w + dt / 2 * b)
            w = w + dt / 6 * (a + 2 * b + 2 * c + slope(w + dt * c))
        return np.fft.irfft2(w)

    return run


def stencil_reaction() -> Step:
    """Grow Gray-Scott patterns on a 400 x 400 grid by finite differences."""
    seeds = _texture(np.random.default_rng(0), (400, 400), 4) > 0.7

    def laplacian(z: NDArray) -> NDArray:
        return z[:-2, 1:-1] + z[2:, 1:-1] + z[1:-1, :-2] + z[1:-1, 2:] - 4 * z[1:-1, 1:-1]

    def run() -> NDArray:
        whole_u, whole_v = 1 - 0.5 * seeds, 0.25 * seeds
        u, v = whole_u[1:-1, 1:-1], whole_v[1:-1, 1:-1]
        for _ in range(200):
            reaction = u * v**2
            u += 0.16 * laplacian(whole_u) - reaction + 0.035 * (1 - u)
            v += 0.08 * laplacian(whole_v) + reaction - 0.095 * v
        return whole_v

    return run


def spatial_clustering() -> Step:
    """Cluster 4,000 profiles of 50 features hierarchically."""
    from scipy.cluster import hierarchy
    from scipy.spatial import distance

    x, _ = _blobs(np.random.default_rng(0), 4000, 50, 12)
    return lambda: hierarchy.linkage(distance.pdist(x), "ward")[:, 2]


def optimize_peaks() -> Step:
    """Fit two peaks and a baseline to each of 250 spectra."""
    from scipy import optimize

    def model(
        x: NDArray, h1: float, c1: float, w1: float, h2: float, c2: float, w2: float, base: float
    ) -> NDArray:
        return h1 * np.exp(-(((x - c1) / w1) ** 2)) + h2 / (1 + ((x - c2) / w2) ** 2) + base

    rng, x, guess = (
        np.random.default_rng(0),
        np.linspace(0, 10, 2048),
        np.array([3, 4, 0.5, 2, 6, 0.7, 1]),
    )
    spectra = [
        model(x, *guess * rng.normal(1, 0.04, 7)) + rng.normal(0, 0.1, x.size) for _ in range(250)
    ]
    return lambda: np.array([optimize.curve_fit(model, x, y, guess)[0] for y in spectra])


def integrate_oscillators() -> Step:
    """Integrate 200 Kuramoto oscillators, coupled through a weighted network."""
    from scipy import integrate

    rng = np.random.default_rng(0)
    natural, start, coupling = (
        rng.normal(size=200),
        rng.uniform(0, 2 * np.pi, 200),
        rng.random((200, 200)) / 40,
    )

    def slope(t: float, phase: NDArray) -> NDArray:
        return natural + (coupling * np.sin(phase - phase[:, None])).sum(axis=1)

    return lambda: (
        integrate.solve_ivp(slope, (0, 20), start, t_eval=np.arange(20), rtol=1e-6, atol=1e-9).y
    )


def sklearn_kmeans() -> Step:
    """Cluster 100,000 points, and score the clusters by their silhouette."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_samples

    x, _ = _blobs(np.random.default_rng(0), 100_000, 32, 20)

    def run() -> NDArray:
        model = KMeans(20, max_iter=20, random_state=0).fit(x)
        return silhouette_samples(x[:4000], model.labels_[:4000])

    return run


def numpy_cnn() -> Step:
    """Classify 512 float32 images with three layers of convolution and pooling, by im2col."""
    rng = np.random.default_rng(0)
    images, widths = rng.random((512, 32, 32, 3), dtype=np.float32), [3, 32, 64, 128]
    layers = [np.float32(rng.normal(0, (4.5 * m) ** -0.5, (9 * m, n))) for m, n in pairwise(widths)]
    head = np.float32(rng.normal(0, 0.1, (128, 10)))

    def run() -> NDArray:
        x = images
        for weight in layers:
            n, side = x.shape[:2]
            padded = np.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0)))
            patches = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(1, 2))
            x = np.maximum(patches.reshape(n * side * side, -1) @ weight, 0)
            x = x.reshape(n, side // 2, 2, side // 2, 2, -1).max(axis=(2, 4))
        return x.mean(axis=(1, 2)) @ head

    return run
