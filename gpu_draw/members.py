"""A drawable with the images that it samples now. They are read on every draw: Blender reports few changes."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bpy.types import Image

from ..core.evaluation.drawables import Drawable
from ..core.law.styles import PICTURES, Picture, Tools
from ..properties.assets import as_sampled
from ..timeline.playback import Playing


class Member(NamedTuple):
    """One that a shader has to be able to draw."""

    drawable: Drawable
    images: Mapping[Picture, Image]
    tools: Tools[bool] | None

    @classmethod
    def of(cls, playing: Playing, drawable: Drawable) -> "Member":
        surface = drawable.surface
        images = playing.images(drawable) if surface.pictures else {}
        return cls(drawable, images, as_sampled(surface.tools, images) if surface.has_tools else None)


def pictures(members: Iterable[Member]) -> dict[Picture, list[Image]]:
    found: dict[Picture, list[Image]] = {name: [] for name in PICTURES}
    for name, image in dict.fromkeys([each for member in members for each in member.images.items()]):
        found[name].append(image)
    return found
