"""Sprite sheets: turns drawn frames into image files and the JSON that describes them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..core.model import srgb
from ..core.model.limits import MAX_IMAGE_SIDE
from ..core.model.settings import Choice, Number, Toggle, Whole, declared
from . import files, images, native
from .errors import FieldError

MAX_PIXELS = MAX_IMAGE_SIDE**2


@dataclass(frozen=True)
class SheetOptions:
    frames: int = Whole("Frames", "How many pictures to draw", 1, 4096)(64)
    size: int = Whole("Size", "The longer side of each picture, in pixels", 4, 4096)(256)
    seconds: float = Number(
        "Length",
        "The time that the pictures cover. 0 takes the whole effect, its loop, or one scene frame for each",
        0,
        3600,
        (0, 10),
        "SECONDS",
    )(0.0)
    arrangement: str = Choice(
        "Layout",
        "How the pictures are saved",
        (
            ("GRID", "Grid", "One image, in rows from the top left"),
            ("SEQUENCE", "Sequence", "A numbered file for each"),
        ),
    )("GRID")
    framing: str = Choice(
        "Framing",
        "Where the effect is seen from",
        (
            ("AUTO", "Automatic", "From the front, with no perspective, fitted to the effect"),
            ("CAMERA", "Camera", "Through the scene's camera"),
        ),
    )("AUTO")
    elevation: float = Number(
        "Elevation",
        "How far above level the automatic view is",
        -1.5707964,
        1.5707964,
        None,
        "RADIANS",
        when=lambda options: options.framing == "AUTO",
    )(0.0)
    alpha: str = Choice(
        "Alpha",
        "How color and alpha are stored",
        (
            ("STRAIGHT", "Straight", "For ordinary alpha blending. Added light gets the least alpha that can carry it"),
            (
                "PREMULTIPLIED",
                "Premultiplied",
                "For premultiplied blending, where added light has no alpha and is exact",
            ),
        ),
    )("STRAIGHT")
    loop: bool = Toggle("Seamless Loop", "Make the last picture lead into the first")(False)
    use_view_transform: bool = Toggle(
        "View Transform", "Put a PNG through the scene's view transform, instead of clipping bright colors"
    )(False)

    def check(self, path: Path) -> None:
        for name, (setting, _) in declared(SheetOptions).items():
            native.check(setting, getattr(self, name), name)
        if path.suffix.lower() not in (".png", ".exr"):
            raise FieldError("", "a sprite sheet's name ends in .png or .exr")
        if self.frames * self.size**2 > MAX_PIXELS:
            raise FieldError(
                "size", f"{self.frames} pictures of {self.size} pixels are more than {MAX_PIXELS:,} pixels"
            )


def _bled(color: Any, alpha: Any) -> Any:
    """Spreads colour into clear pixels, so that filtering finds no dark fringe there."""
    weight = (alpha > 0).astype(np.float32)
    both = np.dstack([color * weight, weight])
    for _ in range(2):
        padded = np.pad(both, ((1, 1), (1, 1), (0, 0)))
        near = padded[:-2] + padded[1:-1] + padded[2:]
        near = near[:, :-2] + near[:, 1:-1] + near[:, 2:]
        both = np.where(both[..., 3:] > 0, both, near / np.maximum(near[..., 3:], 1))
    return both[..., :3]


def stored(light: Any, options: SheetOptions, is_float: bool) -> Any:
    """A picture's pixels as the file keeps them, from linear premultiplied ones."""
    color, alpha = light[..., :3], light[..., 3:]
    if options.alpha == "STRAIGHT":
        alpha = np.clip(np.maximum(alpha, color.max(axis=2, keepdims=True)), 0, 1)
        color = _bled(color / np.maximum(alpha, 1e-9), alpha)
    return (
        np.dstack([color, alpha]).astype(np.float16)
        if is_float
        else images.to_bytes(np.dstack([srgb.encode(color), alpha]))
    )


def encode(pictures: Sequence[Any], options: SheetOptions, path: Path, about: dict[str, Any]) -> dict[Path, bytes]:
    """The files, from pictures that `stored` made. `about` has the fps and whatever else the JSON should say."""
    height, width, _ = pictures[0].shape
    columns = math.ceil(math.sqrt(len(pictures))) if options.arrangement == "GRID" else 1
    if options.arrangement == "GRID":
        tiles = [*pictures, *[np.zeros_like(pictures[0])] * (-len(pictures) % columns)]
        sheets = {
            path: np.vstack([np.hstack(tiles[start : start + columns]) for start in range(0, len(tiles), columns)])
        }
        places = [(path, index % columns * width, index // columns * height) for index in range(len(pictures))]
    else:
        sheets = {path.with_stem(f"{path.stem}_{index:04}"): each for index, each in enumerate(pictures)}
        places = [(each, 0, 0) for each in sheets]
    frames = [
        {"file": file.name, "x": x, "y": y, "width": width, "height": height, "time": round(index / about["fps"], 6)}
        for index, (file, x, y) in enumerate(places)
    ]
    is_float = pictures[0].dtype != np.uint8
    described = about | {
        "loop": options.loop,
        "alpha": options.alpha.lower(),
        "color_space": "linear" if is_float else "sRGB",
        "columns": columns,
        "rows": -(-len(pictures) // columns) if options.arrangement == "GRID" else 1,
        "frames": frames,
    }
    written = {file: (images.exr if is_float else images.png)(pixels) for file, pixels in sheets.items()}
    return written | {path.with_suffix(".sheet.json"): files.dump(described)}
