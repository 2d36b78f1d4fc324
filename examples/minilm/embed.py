"""Embed sentences with sentence-transformers/all-MiniLM-L6-v2, with no framework.

Needs the `minilm` extra. The model, 90 MB, is downloaded from Hugging Face on first use.
"""

import argparse
from collections.abc import Callable, Sequence

import numpy as np
from forms import Fused, Plain, Torch
from huggingface_hub import hf_hub_download
from model import MiniLM, Operations
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SENTENCES = [
    f"{subject} {rest}"
    for subject in ("The old cat", "A tired kitten", "The finance minister", "Our new compiler")
    for rest in (
        "slept by the fire all afternoon, and did not wake when the rain began.",
        "was the subject of a long report.",
        "made a great deal of noise in the middle of the night.",
        "turned out to be much faster than anyone in the building had expected.",
    )
]


def prepare(form: str = "float32", sentences: Sequence[str] = SENTENCES) -> Callable[[], NDArray]:
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    if hasattr(tokenizer, "compile"):  # from tokenizers 1.0 on
        tokenizer = tokenizer.compile()
    # The model's tokenizer pads or cuts every sentence to 128 tokens.
    encoded = tokenizer.encode_batch(list(sentences))
    present = np.array([sentence.attention_mask for sentence in encoded], np.float32)
    present = present[:, : int(present.sum(1).max())]
    tokens = np.array([sentence.ids for sentence in encoded], np.int64)[:, : present.shape[1]]
    operations: Operations = (
        Plain() if form == "numpy" else Torch() if form == "torch" else Fused(form)
    )
    model = MiniLM(load_file(hf_hub_download(MODEL, "model.safetensors")), operations)

    def embed() -> NDArray:
        states = np.asarray(model(tokens, (present[:, None, None] - 1) * 1e9))
        pooled = np.einsum("stw,st->sw", states, present)
        return pooled / np.linalg.norm(pooled, axis=1, keepdims=True)

    return embed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", nargs="*", default=SENTENCES)
    parser.add_argument(
        "--form", default="float32", choices=["float32", "bfloat16", "int8", "numpy"]
    )
    options = parser.parse_args()
    embeddings = prepare(options.form, options.sentences)()
    for sentence, cosine in zip(options.sentences, embeddings @ embeddings[0], strict=True):
        print(f"{cosine:6.3f}  {sentence}")
