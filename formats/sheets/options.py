"""What an artist chooses about a sprite sheet."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...core.model.limits import MAX_IMAGE_SIDE
from ...core.model.settings import Choice, Number, Toggle, Whole, declared
from ..errors import FieldError
from ..native.values import decode_value

MAX_PIXELS = MAX_IMAGE_SIDE**2

Arrangement = Literal["GRID", "SEQUENCE"]
Framing = Literal["AUTO", "CAMERA"]
AlphaMode = Literal["STRAIGHT", "PREMULTIPLIED"]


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
    arrangement: Arrangement = Choice[Arrangement](
        "Layout",
        "How the pictures are saved",
        (
            ("GRID", "Grid", "One image, in rows from the top left"),
            ("SEQUENCE", "Sequence", "A numbered file for each"),
        ),
    )("GRID")
    framing: Framing = Choice[Framing](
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
    alpha: AlphaMode = Choice[AlphaMode](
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
            decode_value(setting, getattr(self, name), name)
        if path.suffix.lower() not in (".png", ".exr"):
            raise FieldError("", "a sprite sheet's name ends in .png or .exr")
        if self.frames * self.size**2 > MAX_PIXELS:
            raise FieldError(
                "size", f"{self.frames} pictures of {self.size} pixels are more than {MAX_PIXELS:,} pixels"
            )
