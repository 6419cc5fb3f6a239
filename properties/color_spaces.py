"""Images' colour spaces, under the names of Blender's own OpenColorIO config whichever config is in use."""

from bpy.types import Image

from .. import state
from .colors import working_space
from .stubs import present, set_enum, temporary_data

SRGB, LINEAR, DATA = "sRGB", "Linear Rec.709", "Non-Color"

# What the ACES configs, from the newest to 1.0, and Blender 3 call each. Python can read no config's own aliases.
_ALIASES = {
    SRGB: ("sRGB Encoded Rec.709 (sRGB)", "sRGB - Texture", "Utility - sRGB - Texture", "sRGB - Display"),
    LINEAR: ("Linear Rec.709 (sRGB)", "Utility - Linear - sRGB", "Utility - Linear - Rec.709"),
    "ACEScg": ("ACES - ACEScg", "Linear ACEScg"),
    "ACES2065-1": ("ACES - ACES2065-1", "Linear ACES"),
    "Linear Rec.2020": ("Utility - Linear - Rec.2020",),
    "Linear DCI-P3 D65": ("Linear P3-D65", "Utility - Linear - P3-D65"),
    "Display P3": ("sRGB Encoded P3-D65", "Display P3 - Display"),
    "Rec.1886": ("Gamma 2.4 Encoded Rec.709", "Gamma 2.4 Rec.709 - Texture", "Rec.1886 Rec.709 - Display"),
}


def try_to_set(image: Image, name: str) -> bool:
    """Whether this config has a space of exactly that name."""
    try:
        set_enum(present(image.colorspace_settings), "name", name)
    except TypeError:
        return False
    return True


@state.cached(64)
def _local_name(name: str, works_in_rec709: bool) -> str | None:
    with temporary_data() as data:
        image = data.images.new("Probe", 1, 1, float_buffer=name == LINEAR, is_data=name == DATA)
        by_role = present(image.colorspace_settings).name
        found = next((each for each in (name, *_ALIASES.get(name, ())) if try_to_set(image, each)), None)
    has_role = name in (SRGB, DATA) or (name == LINEAR and works_in_rec709)
    return found or (by_role if has_role else None)


def local_name(name: str) -> str | None:
    """This config's name for a space: an alias, or else the space with the role for such images."""
    return _local_name(name, working_space() is None)


def usual_name(image: Image) -> str | None:
    """None for a space that another config may lack."""
    settings = present(image.colorspace_settings)
    if settings.is_data:
        return DATA
    known = (name for name, aliases in _ALIASES.items() if settings.name in (name, *aliases))
    return next(known, None) or next((name for name in (SRGB, LINEAR) if settings.name == local_name(name)), None)
