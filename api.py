"""Emberline's Python interface. The operators call these same functions."""

import math
import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import bpy

from .core import particles as _particles
from .core.layer import EVENTS
from .core.particles import Particles, Quads
from .formats import presets as _files
from .formats.errors import PresetError, blaming
from .gpu_draw import offscreen
from .gpu_draw.view import View
from .properties import effects, presets
from .properties.groups import is_effect, is_emitter
from .render.convert import convert as _convert
from .timeline import copies, placements, tracks, triggers
from .timeline.clock import Clock
from .timeline.playback import Moment, Playing

__all__ = [
    "Particles",
    "PresetError",
    "Quads",
    "add_emitter",
    "add_layer",
    "convert",
    "draw",
    "export_preset",
    "import_preset",
    "library",
    "load_effect",
    "particles",
    "quads",
    "set_parent",
    "trigger",
]

FilePath = str | os.PathLike[str]

_LIBRARY = Path(__file__).parent / "presets"
_LAST_FRAME = 1_048_574  # Blender's own limit


def _path(path: FilePath) -> Path:
    return Path(bpy.path.abspath(os.fspath(path)))


def _check_emitter(emitter: Any) -> None:
    if not isinstance(emitter, bpy.types.Object):
        raise TypeError(f"Expected an emitter object, not {type(emitter).__name__}")
    if not is_emitter(emitter):
        raise ValueError(f'"{emitter.name}" is not an emitter: it has no Emberline effect')


def _check_frame(frame: float) -> None:
    if not (math.isfinite(frame) and abs(frame) <= _LAST_FRAME):
        raise ValueError(f"Frame {frame} is outside Blender's range of \N{PLUS-MINUS SIGN}{_LAST_FRAME:,}")


def _scene_of(obj: Any) -> Any:
    scenes = obj.users_scene
    return bpy.context.scene if not scenes or bpy.context.scene in scenes else scenes[0]


def library() -> list[str]:
    """The names of the bundled presets."""
    return sorted(path.stem.replace("_", " ").title() for path in _LIBRARY.glob("*.json"))


def _load(path: Path, report: Callable[[str], None]) -> tuple[Any, int]:
    notes: list[str] = []
    preset = _files.load(path, notes.append)
    for note in notes:
        report(note)
    with blaming(path.name):
        return presets.create(preset), preset.seed


def load_effect(preset: str) -> Any:
    """A new effect made from a bundled preset, for any emitter's `effect`."""
    stem = preset.lower().replace(" ", "_")
    if stem.replace("_", " ").title() not in library():
        raise PresetError(f"No preset is named {preset!r}; the library has {', '.join(library())}")
    return _load(_LIBRARY / f"{stem}.json", warnings.warn)[0]


def _place(effect: Any, location: Sequence[float]) -> Any:
    context: Any = bpy.context
    emitter: Any = bpy.data.objects.new(effect.name, None)
    emitter.location = location
    emitter.empty_display_type, emitter.empty_display_size = "SINGLE_ARROW", 0.5
    emitter.emberline.effect = effect
    collection = context.collection
    is_editable = collection and collection.library is None and collection.override_library is None
    (collection if is_editable else context.scene.collection).objects.link(emitter)
    return emitter


def add_emitter(preset: Any = None, location: Sequence[float] = (0, 0, 0)) -> Any:
    """Adds an emitter to the active collection.

    `preset` is a name from `library()`, an existing effect to share, or None for a new effect with one plain layer.
    """
    x, y, z = map(float, location)
    if preset is None:
        effect = effects.blank()
    elif isinstance(preset, str):
        effect = load_effect(preset)
    elif isinstance(preset, bpy.types.NodeTree) and is_effect(preset):
        effect = preset
    else:
        raise TypeError(f"Expected a preset's name or an effect, not {type(preset).__name__}")
    return _place(effect, (x, y, z))


def add_layer(effect: Any, like: Any = None) -> Any:
    """Adds a plain layer to an effect, or a copy of the layer `like`, and returns it."""
    return effects.add_layer(effect, like)


def set_parent(layer: Any, parent: Any) -> None:
    """Makes the particles of `parent`, a layer of the same effect or None, the emitters of a layer's particles."""
    effects.set_parent(layer, parent)
    if parent is not None and layer.emission not in EVENTS:
        layer.emission = "DEATH"


def import_preset(path: FilePath, report: Callable[[str], None] = warnings.warn) -> Any:
    """Adds an emitter at the origin from an Emberline or wawa-vfx file. `report` is told what is ignored."""
    effect, seed = _load(_path(path), report)
    emitter = _place(effect, (0, 0, 0))
    emitter.emberline.seed = seed
    return emitter


def export_preset(emitter: Any, path: FilePath, format: str = "EMBERLINE") -> list[str]:
    """Saves an emitter's effect, and returns what the format could not express."""
    _check_emitter(emitter)
    target = _path(path)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    with blaming(target.name):
        preset = presets.gather(emitter.emberline.effect, emitter.emberline.seed, depsgraph)
    return _files.save(preset, target, format)


def trigger(emitter: Any, frame: float) -> None:
    """Keys one shot. The frame may be fractional."""
    _check_emitter(emitter)
    _check_frame(frame)
    triggers.add(emitter, frame * Clock.of(_scene_of(emitter)).stretch)


def _playing(emitter: Any, frame: float, scene: Any, within: Sequence[Any]) -> list[Playing]:
    _check_emitter(emitter)
    _check_frame(frame)
    for obj in within:
        if obj.instance_collection is None:
            raise ValueError(f'"{obj.name}" does not instance a collection')
    copies.reseed_copies()
    placement = placements.Placement((*within, emitter))
    # Nothing kept from earlier calls is used, because a script can make edits that Blender reports to nobody.
    moment = Moment(scene or _scene_of(placement.chain[0]), [placement], frame, tracks.Tracks())
    return moment.sample().playing(bpy.context.evaluated_depsgraph_get())[0]


def particles(emitter: Any, frame: float, *, scene: Any = None, within: Sequence[Any] = ()) -> Particles:
    """The emitter's live particles at a frame, hidden or not. The scene's own frame stays as it is.

    For an emitter in a collection instance, `within` lists the instancing objects, outermost first.
    """
    playing = _playing(emitter, frame, scene, within)
    return _particles.particles(playing[0].parts, playing[0].when) if playing else Particles.empty()


def quads(
    emitter: Any,
    frame: float,
    view_matrix: Any,
    projection_matrix: Any,
    *,
    scene: Any = None,
    within: Sequence[Any] = (),
) -> Quads:
    """The sprites, trail segments and ribbon segments that a view is shown of the emitter at a frame."""
    playing = _playing(emitter, frame, scene, within)
    parts, when = (playing[0].parts, playing[0].when) if playing else ([], None)
    return _particles.quads(parts, when, View(view_matrix, projection_matrix).inputs)


def convert(emitter: Any) -> Any:
    """Makes an ordinary object of the emitter's particles over the scene's frame range, and hides the emitter."""
    _check_emitter(emitter)
    return _convert(emitter, _scene_of(emitter))


def draw(scene: Any, view_matrix: Any, projection_matrix: Any, *, linear: bool = False) -> None:
    """Draws the scene's visible particles at its current frame into the bound framebuffer, as the viewport does.

    What is written is linear light for an sRGB display, after the scene's view transform. With `linear` it is the
    scene's own light, before it, and the framebuffer should be a floating-point one.
    """
    view_layer = bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]
    offscreen.draw(scene, view_layer, None, view_matrix, projection_matrix, linear)
