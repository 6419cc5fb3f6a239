"""Turns drawn frames into image files and the JSON that describes them."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import NDArray

from ...core.model import srgb
from .. import files, images
from ..datatypes import ByteArray, FloatArray
from .options import SheetOptions

Stored = NDArray[np.uint8 | np.float16]  # pixels for a PNG, or for OpenEXR


def _bled(color: FloatArray, alpha: FloatArray) -> FloatArray:
    """Spreads colour into clear pixels, so that filtering finds no dark fringe there."""
    weight = (alpha > 0).astype(np.float32)
    both = np.dstack([color * weight, weight])
    for _ in range(2):
        padded = np.pad(both, ((1, 1), (1, 1), (0, 0)))
        near = padded[:-2] + padded[1:-1] + padded[2:]
        near = near[:, :-2] + near[:, 1:-1] + near[:, 2:]
        both = np.where(both[..., 3:] > 0, both, near / np.maximum(near[..., 3:], 1))
    return both[..., :3]


def stored(light: FloatArray, options: SheetOptions, is_float: bool) -> Stored:
    """A picture's pixels as the file holds them, from linear premultiplied ones."""
    color, alpha = light[..., :3], light[..., 3:]
    if options.alpha == "STRAIGHT":
        alpha = np.clip(np.maximum(alpha, color.max(axis=2, keepdims=True)), 0, 1)
        color = _bled(color / np.maximum(alpha, 1e-9), alpha)
    if is_float:
        return np.dstack([color, alpha]).astype(np.float16)
    return images.to_bytes(np.dstack([srgb.encode(color), alpha]))


def _grid(pictures: Sequence[Stored], columns: int, rows: int) -> Stored:
    height, width, channels = pictures[0].shape
    sheet = np.zeros((rows * height, columns * width, channels), pictures[0].dtype)
    for index, picture in enumerate(pictures):
        row, column = divmod(index, columns)
        sheet[row * height : (row + 1) * height, column * width : (column + 1) * width] = picture
    return sheet


def _image_file(pixels: Stored) -> bytes:
    return images.png(cast(ByteArray, pixels)) if pixels.dtype == np.uint8 else images.exr(cast(FloatArray, pixels))


def encode(
    pictures: Sequence[Stored], options: SheetOptions, path: Path, about: Mapping[str, object]
) -> dict[Path, bytes]:
    """The files, from pictures that `stored` made. `about` has the "fps" and whatever else the JSON should say."""
    height, width, _ = pictures[0].shape
    if options.arrangement == "GRID":
        columns = math.ceil(math.sqrt(len(pictures)))
        rows = math.ceil(len(pictures) / columns)
        sheets = {path: _grid(pictures, columns, rows)}
        places = [(path, index % columns * width, index // columns * height) for index in range(len(pictures))]
    else:
        columns = rows = 1
        sheets = {path.with_stem(f"{path.stem}_{index:04}"): each for index, each in enumerate(pictures)}
        places = [(each, 0, 0) for each in sheets]
    fps = cast(float, about["fps"])
    description = {
        **about,
        "loop": options.loop,
        "alpha": options.alpha.lower(),
        "color_space": "sRGB" if pictures[0].dtype == np.uint8 else "linear",
        "columns": columns,
        "rows": rows,
        "frames": [
            {"file": file.name, "x": x, "y": y, "width": width, "height": height, "time": round(index / fps, 6)}
            for index, (file, x, y) in enumerate(places)
        ],
    }
    written = {file: _image_file(pixels) for file, pixels in sheets.items()}
    return written | {path.with_suffix(".sheet.json"): files.dump(description)}
