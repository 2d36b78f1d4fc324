"""Classify image files with timm/resnet18.a1_in1k, with no framework.

Needs the `resnet` extra. The model, 47 MB, is downloaded from Hugging Face on first use.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from PIL import Image, ImageOps
from resnet18 import Fused, ResNet18, Torch
from safetensors.numpy import load_file

from pyblasdnn import nn

MODEL = "timm/resnet18.a1_in1k"
SHOWN = 5


def load_model(form: str = "fused") -> ResNet18:
    return ResNet18(
        load_file(hf_hub_download(MODEL, "model.safetensors")),
        Torch() if form == "torch" else Fused(),
    )


def load_image(path: Path) -> NDArray:
    """Resized, cropped and normalised as the model's configuration says. It lies channels-last."""
    config = json.loads(Path(hf_hub_download(MODEL, "config.json")).read_text())["pretrained_cfg"]
    side = config["input_size"][-1]
    with Image.open(path) as image:
        upright = ImageOps.exif_transpose(image).convert("RGB")
    square = ImageOps.fit(
        upright, (side, side), Image.Resampling.BICUBIC, bleed=(1 - config["crop_pct"]) / 2
    )
    pixels = (np.asarray(square) / 255 - config["mean"]) / config["std"]
    return np.moveaxis(pixels.astype(np.float32), -1, 0)[None]


def prepare(form: str, batch: int) -> Callable[[], NDArray]:
    """For the benchmark."""
    model, pixels = (
        load_model(form),
        np.random.default_rng(0).standard_normal((batch, 224, 224, 3), np.float32),
    )
    return lambda: model(np.moveaxis(pixels, -1, 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", nargs="+", type=Path)
    parser.add_argument(
        "--labels",
        type=Path,
        help="ImageNet's 1,000 class names, one to a line; the model has none",
    )
    options, model = parser.parse_args(), load_model()
    names = (
        options.labels.read_text().splitlines()
        if options.labels
        else [f"class {each}" for each in range(1000)]
    )
    for path in options.images:
        chances = nn.softmax(model(load_image(path))[0])
        print(
            path,
            *(f"{chances[each]:7.1%}  {names[each]}" for each in np.argsort(-chances)[:SHOWN]),
            sep="\n",
        )


if __name__ == "__main__":
    main()
