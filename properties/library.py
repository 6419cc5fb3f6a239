"""Where presets are stored by name: those that are bundled, and the user's own, which outlast an upgrade."""

import re
from pathlib import Path
from urllib.parse import quote, unquote

import bpy

from ..formats.errors import PresetError

_BUNDLED = Path(__file__).parent.parent / "presets"
# Characters that some file system refuses, and the one that escapes them.
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*%]')
MAX_NAME = 60
BLANK = "Blank"  # stands in the picker for no preset
SAVED = "Saved"  # the category of the user's presets
CATEGORIES = {
    "Fire": ("Campfire", "Flamethrower", "Jet", "Rocket Trail", "Sparks", "Toon Fire", "Torch"),
    "Blasts": ("Confetti", "Debris", "Explosion", "Fireworks", "Homing Missiles", "Muzzle Flash", "Shockwave"),
    "Impacts": ("Dust Puff", "Footstep", "Glass Impact", "Metal Impact", "Splash", "Stone Impact", "Wood Impact"),
    "Smoke and Water": ("Bubbles", "Fountain", "Heat Haze", "Low Fog", "Smoke", "Steam"),
    "Weather and Nature": ("Birds", "Dust Motes", "Falling Leaves", "Fireflies", "Rain", "Snow", "Swarm"),
    "Magic": ("Aura", "Disintegration", "Logo Reveal", "Magic Spell", "Portal"),
    "Energy": ("Hit", "Laser", "Lightning", "Shield", "Slash", "Sword Trail"),
}


def bundled() -> dict[str, Path]:
    return {path.stem.replace("_", " ").title(): path for path in sorted(_BUNDLED.glob("*.json"))}


def texture_icon(name: str) -> Path:
    return _BUNDLED / "textures" / "icons" / f"{name.lower().replace(' ', '_')}.png"


def category(name: str) -> str:
    return next((key for key, names in CATEGORIES.items() if name in names), SAVED)


def user_folder(name: str) -> Path:
    return Path(bpy.utils.extension_path_user(str(__package__).rpartition(".")[0], path=name))


def _folder() -> Path:
    return user_folder("presets")


def users() -> dict[str, Path]:
    return {unquote(path.stem): path for path in sorted(_folder().glob("*.json"))}


def users_changed() -> int:
    """A number that changes when a preset of the user's is saved or deleted, here or in another Blender."""
    return _folder().stat().st_mtime_ns if _folder().is_dir() else 0


def find_name(name: str) -> str:
    """Whatever the case, and with underscores for spaces."""
    known = [*bundled(), *users()]
    alike = (key for key in known if key.casefold() in (name.casefold(), name.replace("_", " ").casefold()))
    if (found := name if name in known else next(alike, None)) is None:
        raise PresetError(f"No preset is named {name!r}; the library has {', '.join(known)}")
    return found


def find(name: str) -> Path:
    return (bundled() | users())[find_name(name)]


def place_for(name: str, overwrite: bool) -> Path:
    """The file for a preset of the user's."""
    if not name.strip(". ") or len(name) > MAX_NAME:
        raise PresetError(f"A preset's name has 1 to {MAX_NAME} characters, and not only dots and spaces")
    if name.casefold() in map(str.casefold, (*bundled(), BLANK)):
        raise PresetError(f'"{name}" is the name of a bundled preset')
    same = [path for key, path in users().items() if key.casefold() == name.casefold()]
    if same and not overwrite:
        raise PresetError(f'You already have a preset named "{name}"')
    _folder().mkdir(parents=True, exist_ok=True)
    return same[0] if same else _folder() / f"{_UNSAFE.sub(lambda match: quote(match[0], safe=''), name)}.json"
