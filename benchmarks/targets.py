"""Our pass marks. Those of the scenarios stand beside their measurements."""

from statistics import geometric_mean, median
from typing import Any

from library_jobs import INTEGER_JOB
from pyblasdnn._backends.native.kernels import LEVELS
from pyblasdnn._cli.bench.operations import HAS_INSTRUCTIONS
from pyblasdnn._cli.bench.report import Case, by_family, ratio_of, share_of_limit
from pyblasdnn._cli.text import Tables

FLOOR = 0.95  # a case or a job below this is a loss
AT_LIMIT = 0.9  # a case at this share of its limit is met, whatever its target
# Geometric means of ratios to the fastest peer.
FAMILIES = {
    "Tiny calls": 1.3,
    "float32 gemm, 64 to 1024": 1.1,
    "Large float32, any float64 gemm": 0.97,
    "Skinny float32 gemm": 2 if "avx512" in LEVELS else 1.5,
    "Large gemv, axpy": 0.97,
    "Stacks, sides 1 to 5": 5,
    "Stacks, sides 6 to 128": 1.6,
    "sum": 1.5,
    "concat, split": 1,
    "Thin concat, split": 2,
    "transpose": 1.8,
    "Row and column sums": 2,
    "fill, rowwise_add": 0.97,
    "bfloat16 gemm": 1,
    "int8 gemm": 1,
    "float16 gemm, against NumPy": 100,
    "Linear with gelu, float32": 1.3,
    "Linear with gelu, bfloat16": 1.5,
    "Linear with gelu, int8": 2.5,
    "Conv with relu": 1.2,
    "Small complex stacks, against NumPy": 3,
    "Integer products, against NumPy": 10,
    "gelu, softmax, layer_norm": 1,
}
# Families with a floor of their own.
FLOORS = {
    name: target for name, target in FAMILIES.items() if name.startswith(("Linear", "Integer"))
}
FLOORS["Conv with relu"] = 0.9
JOB_MEANS = {"library_jobs": 1.6, "field_jobs": 2.2}
JOB_MEDIANS = {"field_jobs": 1.8}
# Geometric means over the original.
DROP_INS = {
    "Linear filters": 7,
    "Rank filters and morphology": 15,
    "Warps": 4,
    "Signal filters": 3.5,
    "FFTs of many lines": 1.6,
    "Sparse products": 1.7,
    "Distances": 6,
    "Indexing and searching": 3,
    "Sorting and medians": 2.5,
    "Scans and other reductions": 4,
    "Arithmetic on slices": 2.5,
    "Operators and ufuncs on up to 100 items": 2.5,
    "Reductions, norms and dots on up to 100 items": 5,
    "Slices and roll, from 1,500 to 65,000 items": 2,
    "Random draws": 3,
    "Sets, stable sorts and ufunc.at": 6,
    "float64 functions, on one thread": 2,
    "Trees, densities, cosines, SVD and CSR": 2.5,
    "Calls of 2 MB": 1,
    "Data on which the original is quick": 1,
}
# With AVX2 alone, the target of each of these is two thirds as high.
TARGETED_AT_AVX512 = {
    "Linear filters",
    "Rank filters and morphology",
    "Warps",
    "Signal filters",
    "Distances",
    "Indexing and searching",
    "Sorting and medians",
    "Scans and other reductions",
    "Arithmetic on slices",
}
DROP_IN_FLOOR = 0.9


def verdict(figure: float, target: str) -> str:
    sign, bound = target.split()
    return (
        "met" if (figure >= float(bound) if sign == ">=" else figure <= float(bound)) else "MISSED"
    )


def _family_row(cases: list[Case]) -> list[str]:
    name = cases[0]["family"]
    target = FAMILIES[name]
    ratios = [
        max(ratio_of(case), target if share_of_limit(case) >= AT_LIMIT else 0) for case in cases
    ]
    is_met = geometric_mean(ratios) >= target - 1e-9 and min(ratios) >= FLOORS.get(name, FLOOR)
    is_measurable = all(has or dtype not in name for dtype, has in HAS_INSTRUCTIONS.items())
    return [
        name,
        f"{target:g}",
        ("met" if is_met else "MISSED") if is_measurable else "not measurable here",
    ]


def _job_row(name: str, gain: float, parts: list[float], least: float) -> list[str]:
    return [
        name,
        *(f"{each:.2f}" for each in (gain, *parts)),
        f">= {least}",
        verdict(gain, f">= {least}"),
    ]


def _job_rows(jobs: list[dict[str, Any]]) -> list[list[str]]:
    rows = [
        _job_row(
            job["job"],
            job["gain"],
            [*job["parts"].values()],
            10 if job["job"] == INTEGER_JOB else FLOOR,
        )
        for job in jobs
    ]
    for group, least in JOB_MEANS.items():
        if members := [job for job in jobs if job["group"] == group and job["job"] != INTEGER_JOB]:
            parts = [
                geometric_mean(job["parts"][part] for job in members)
                for part in members[0]["parts"]
            ]
            rows.append(
                _job_row(
                    f"{group}, geometric mean",
                    geometric_mean(j["gain"] for j in members),
                    parts,
                    least,
                )
            )
            if group in JOB_MEDIANS:
                rows.append(
                    _job_row(
                        f"{group}, median",
                        median(j["gain"] for j in members),
                        parts,
                        JOB_MEDIANS[group],
                    )
                )
    if gains := [job["gain"] for job in jobs if job["job"] != INTEGER_JOB]:
        spare = [""] * (len(rows[0]) - 2)
        rows += [
            [f"all but the integer job, {f.__name__}", f"{f(gains):.2f}", *spare]
            for f in (geometric_mean, median)
        ]
    return rows


def _memory_row(name: str, plain: int, patched: int) -> list[str]:
    return [
        name,
        f"{plain / 2**20:.0f}",
        f"{patched / 2**20:.0f}",
        verdict(patched, f"<= {1.25 * plain + 2**26}"),
    ]


def _drop_in_row(cases: list[Case]) -> list[str]:
    name, gains = cases[0]["family"], [case["ratios"]["plain"] for case in cases]
    target = DROP_INS[name]
    if name in TARGETED_AT_AVX512 and "avx512" not in LEVELS:
        target *= 2 / 3
    peers = [case["ratios"]["opencv"] for case in cases if "opencv" in case["ratios"]]
    is_met = geometric_mean(gains) >= target and min(gains) >= DROP_IN_FLOOR
    figures = [f"{each:.2f}" for each in (geometric_mean(gains), min(gains), max(gains))]
    return [
        name,
        *figures,
        f"{geometric_mean(peers):.2f}" if peers else "",
        f"{target:.2g}",
        "met" if is_met else "MISSED",
    ]


def _drop_in_case_row(case: Case) -> list[str]:
    ratios = [
        f"{case['ratios'][peer]:.2f}" if peer in case["ratios"] else ""
        for peer in ("plain", "opencv")
    ]
    return [case["case"], f"{1e3 * case['seconds']['patched']:.3g}", *ratios]


def judged(results: dict[str, Any]) -> Tables:
    jobs = results["jobs"]
    return {
        ("Family", "Target", ""): [_family_row(group) for group in by_family(results["cases"])],
        ("Drop-in", "ms", "Gain", "Over OpenCV"): [*map(_drop_in_case_row, results["drop_ins"])],
        ("Drop-ins", "Gain", "Least", "Most", "Over OpenCV", "Target", ""): [
            _drop_in_row(group) for group in by_family(results["drop_ins"])
        ],
        ("Job", "Gain", *(jobs[0]["parts"] if jobs else ()), "Target", ""): _job_rows(jobs),
        ("Job", "Plain MB", "Patched MB", ""): [
            _memory_row(job["job"], *job["peak_bytes"]) for job in jobs
        ],
        ("Scenario", "Figure", "Target", ""): [
            [
                what,
                f"{figure:.6f}" if "cosine" in what else f"{figure:.2f}",
                target,
                verdict(figure, target),
            ]
            for what, figure, target in results["scenarios"]
        ],
    }
