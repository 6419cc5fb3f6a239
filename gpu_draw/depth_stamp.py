"""Tells when a viewport's depth cannot have changed, so that it need not be read back, which waits for the GPU."""

from dataclasses import dataclass
from operator import attrgetter

import bpy
from bpy.app.handlers import persistent
from bpy.types import Action, Depsgraph, DepsgraphUpdate, NodeTree, Object, Scene, bpy_struct

from .. import state
from ..properties import handlers
from ..properties.groups import is_effect, is_emitter
from ..properties.stubs import ViewportContext
from ..state import Until
from ..timeline import placements, render_job
from .accumulator import Stamp


@dataclass
class _Changes:
    count: int = 0


_changes = state.record(Until.DISABLE, _Changes)


def _count() -> None:
    _changes.count += 1


def _leaves_depth(update: DepsgraphUpdate) -> bool:
    """An emitter's own lines have a depth."""
    own = update.id
    if isinstance(own, Object):
        return is_emitter(own) and not (update.is_updated_transform or update.is_updated_geometry)
    return isinstance(own, Action) or (isinstance(own, NodeTree) and is_effect(own))


@persistent
def _after_edit(_scene: Scene, depsgraph: Depsgraph) -> None:
    if not (render_job.is_main_thread() and all(map(_leaves_depth, depsgraph.updates))):
        _count()


@persistent
def _after_frame(_scene: Scene, depsgraph: Depsgraph) -> None:
    """Blender reports nothing that another of these handlers changes."""
    is_alone = not handlers.others(bpy.app.handlers.frame_change_post)
    is_followed = is_alone and render_job.is_main_thread() and placements.any_known()
    if not (is_followed and all(isinstance(each.id, Scene) or _leaves_depth(each) for each in depsgraph.updates)):
        _count()


@state.cached(8)
def _getter(kind: type[bpy_struct]) -> "attrgetter[tuple[object, ...]]":
    kinds = ("BOOLEAN", "INT", "FLOAT", "ENUM")
    own = (each for each in kind.bl_rna.properties if each.type in kinds and not getattr(each, "is_array", False))
    return attrgetter(*(each.identifier for each in own if not each.is_readonly and "studio" not in each.identifier))


def of(context: ViewportContext) -> Stamp | None:
    """None in a mode whose tools draw without reporting a change, and while materials are on their way."""
    if context.mode not in ("OBJECT", "POSE") or bpy.app.is_job_running("SHADER_COMPILATION"):
        _count()
        return None
    space, view, region = context.space_data, context.region_data, context.region
    settings = [_getter(type(each))(each) for each in (space, space.shading, space.overlay)]
    shown = context.scene.session_uid, context.view_layer.name, bool(space.local_view), view.use_clip_planes
    seen = view.view_matrix.copy(), view.window_matrix.copy(), region.width, region.height
    return Stamp(region.as_pointer(), (_changes.count, settings, shown, seen))


state.on_reset(Until.UNDO, _count)
register, unregister = handlers.factory({"depsgraph_update_post": _after_edit, "frame_change_post": _after_frame})
