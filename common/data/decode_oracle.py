"""Pillow's RGB for every image below a folder, by path."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from safetensors.numpy import save_file


def rgb(path):
    image = ImageOps.exif_transpose(Image.open(path))
    if image.mode.startswith("I"):
        # Pillow would clip 16-bit grey at 255.
        image = Image.fromarray(np.round(np.asarray(image) / 257).astype(np.uint8))
    return np.ascontiguousarray(image.convert("RGB"))


paths = [p for p in Path(sys.argv[2]).glob("*/*") if p.suffix.lower() in {".jpg", ".jpeg", ".png"}]
save_file({str(path): rgb(path) for path in paths}, sys.argv[1])
