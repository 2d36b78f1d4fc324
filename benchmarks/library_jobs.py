"""Jobs on third-party libraries, called as their users call them. They need the `jobs` extra.

Each function prepares seeded inputs, and returns the step to time.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Step = Callable[[], NDArray]

# The module that each job needs.
LIBRARIES = {
    "sklearn_mlp": "sklearn",
    "sklearn_gmm": "sklearn",
    "skimage_quality": "skimage",
    "trimesh_properties": "trimesh",
    "skfem_elasticity": "skfem",
    "opt_einsum_integrals": "opt_einsum",
    "cirq_statevector": "cirq",
    "pot_sinkhorn": "ot",
    "simdkalman_smoothing": "simdkalman",
    "networkx_walks": "networkx",
}
INTEGER_JOB = "networkx_walks"


def _blobs(
    rng: np.random.Generator, samples: int, features: int, classes: int, spread: float = 1
) -> tuple[NDArray, NDArray]:
    labels = rng.integers(classes, size=samples)
    centres = spread * rng.normal(size=(classes, features))
    return centres[labels] + rng.normal(size=(samples, features)), labels


def _fit(model: Any, *data: NDArray) -> Any:
    """Fit for a fixed number of iterations, without the warning that it has not converged."""
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return model.fit(*data)


def sklearn_mlp() -> Step:
    """Train an MNIST-shaped float32 classifier with Adam."""
    from sklearn.neural_network import MLPClassifier

    x, y = _blobs(np.random.default_rng(0), 6000, 784, 10, spread=0.1)
    x = x.astype(np.float32)

    def run() -> NDArray:
        model = MLPClassifier((128, 64), max_iter=4, random_state=0)
        return _fit(model, x, y).predict_proba(x)

    return run


def sklearn_gmm() -> Step:
    """Fit a mixture of eight full-covariance Gaussians."""
    from sklearn.mixture import GaussianMixture

    x, _ = _blobs(np.random.default_rng(0), 20_000, 16, 8)

    def run() -> NDArray:
        model = GaussianMixture(
            8, max_iter=6, tol=0, init_params="random_from_data", random_state=0
        )
        return _fit(model, x).means_

    return run


def skimage_quality() -> Step:
    """Compare two photographs: colour difference in Lab, and SSIM."""
    from skimage import color, metrics

    rng = np.random.default_rng(0)
    a = rng.integers(256, size=(600, 800, 3), dtype=np.uint8)
    b = np.clip(a + rng.normal(0, 8, a.shape), 0, 255).astype(np.uint8)

    def run() -> NDArray:
        difference = color.deltaE_ciede2000(color.rgb2lab(a), color.rgb2lab(b))
        _, similarity = metrics.structural_similarity(a, b, channel_axis=-1, full=True)
        return np.dstack([difference, similarity])

    return run


def trimesh_properties() -> Step:
    """Move a mesh of 327,680 faces, and find its normals, area and inertia."""
    import trimesh

    sphere = trimesh.creation.icosphere(subdivisions=7)
    vertices, faces = np.array(sphere.vertices) * [1, 2, 3], np.array(sphere.faces)
    pose = trimesh.transformations.rotation_matrix(0.7, [1, 2, 3], point=[1, 0, 0])

    def run() -> NDArray:
        mesh = trimesh.Trimesh(vertices.copy(), faces, process=False)
        mesh.apply_transform(pose)
        return np.concatenate([mesh.face_normals.ravel(), mesh.moment_inertia.ravel(), [mesh.area]])

    return run


def skfem_elasticity() -> Step:
    """Assemble the stiffness matrix of 3D linear elasticity."""
    import skfem
    from skfem.models.elasticity import lame_parameters, linear_elasticity

    mesh = skfem.MeshTet.init_tensor(*3 * [np.linspace(0, 1, 13)])
    form = linear_elasticity(*lame_parameters(1e3, 0.3))

    def run() -> NDArray:
        basis = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementTetP1()))
        return form.assemble(basis).diagonal()

    return run


def opt_einsum_integrals() -> Step:
    """Transform two-electron integrals to another basis, as quantum chemistry does."""
    from opt_einsum import contract

    rng = np.random.default_rng(0)
    integrals, c = rng.normal(size=(56,) * 4), rng.normal(size=(56, 56)) / 8
    return lambda: contract("pi,qj,pqrs,rk,sl->ijkl", c, c, integrals, c, c)


def cirq_statevector() -> Step:
    """Simulate a variational circuit on 19 qubits."""
    import cirq

    rng = np.random.default_rng(0)
    qubits, circuit = cirq.LineQubit.range(19), cirq.Circuit()
    for layer in range(4):
        circuit.append(cirq.ry(rng.random()).on(q) for q in qubits)
        circuit.append(
            cirq.CZ(a, b)
            for a, b in zip(qubits[layer % 2 :: 2], qubits[layer % 2 + 1 :: 2], strict=False)
        )
        circuit.append(cirq.rx(rng.random()).on(q) for q in qubits)
    return lambda: cirq.Simulator(seed=0).simulate(circuit).final_state_vector


def pot_sinkhorn() -> Step:
    """Find the entropic transport plan between two point clouds."""
    import ot

    rng = np.random.default_rng(0)
    source, target = rng.normal(size=(2000, 8)), 1 + rng.normal(size=(2000, 8))
    weights = ot.unif(2000)

    def run() -> NDArray:
        cost = ot.dist(source, target)
        return ot.sinkhorn(
            weights, weights, cost / cost.max(), reg=0.005, numItermax=100, warn=False
        )

    return run


def simdkalman_smoothing() -> Step:
    """Smooth 1,000 series with a constant-acceleration Kalman filter."""
    import simdkalman

    data = np.random.default_rng(0).normal(size=(1000, 150)).cumsum(axis=1)
    model = simdkalman.KalmanFilter(
        state_transition=[[1, 1, 0.5], [0, 1, 1], [0, 0, 1]],
        process_noise=np.diag([0.1, 0.01, 0.001]),
        observation_model=np.array([[1.0, 0, 0]]),
        observation_noise=1.0,
    )
    return lambda: model.smooth(data).states.mean


def networkx_walks() -> Step:
    """Count the walks of length three in a graph, in integers."""
    import networkx as nx

    graph = nx.gnp_random_graph(500, 0.03, seed=0)
    return lambda: np.linalg.matrix_power(nx.to_numpy_array(graph, dtype=int), 3)
