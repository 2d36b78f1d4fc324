"""What a user can do about a call that we do not reach."""

import re

# The first pattern that is found in a function's name, or in the text of its innermost call.
HINTS = {
    r"\.query_ball_point$": "pass workers=-1",
    r"scipy\.optimize\.(differential_evolution|brute)": "pass workers=-1, for a costly function",
    r"^(pfft|_duccfft|pyduccfft)\.": "transform many lines in one call",
    r"sklearn\.neighbors\.KNeighborsMixin\.kneighbors": "pass n_jobs=-1",
    r"numpy\.(lib\.)?(vectorize|apply_along_axis)": "it calls Python for each item or line: "
    "use whole arrays",
    r"spsolve\b": "for several right-hand sides, factor once with splu",
    r"linalg\.inv\b": "solve is quicker than inv and a product",
    r"linalg\.eig(vals)?\b": "eigh is quicker, if the matrix is symmetric",
    r"linalg\.svd\b": "pass full_matrices=False, if the matrix is not square",
    r"loadtxt|genfromtxt": "keep the array with np.save",
    r"numpy\.(lib\.)?(append|insert|delete)\b": "in a loop, collect a list and join it once",
}


def hint_for(*names: str) -> str:
    """Return the first hint that fits any of these names, or an empty string."""
    for pattern, hint in HINTS.items():
        if any(re.search(pattern, name) for name in names):
            return hint
    return ""
