"""A scratch scene, in which objects are evaluated at other times while the user's scene stays as it is.

Nothing that it makes is an object or a collection of the open file: removing one of those empties rigid-body caches.
"""

import math
from collections.abc import Iterator, Sequence, Set
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import bpy
from bpy.types import ID, AnimData, BlendData, Collection, Driver, Object, Scene

from ..properties import detached
from ..properties.channels import curves
from ..properties.stubs import add_driver, present, temporary_data
from ..properties.versions import remove_scene, sync_view_layer

Cut = tuple[int, Object]  # a marker's frame and camera

_USERS_SCENE = "emberline_scene"


def _show_frame(scene: Scene, whole: int, subframe: float) -> None:
    """For drivers whose Python reads the user's scene. Unlike setting the property, this tags nothing."""
    scenes = bpy.data.scenes
    for name, value in (("frame_current", whole), ("frame_subframe", subframe)):
        scenes.foreach_set(name, [value if each == scene else getattr(each, name) for each in scenes])


@dataclass(frozen=True)
class ScratchScene:
    """A temporary scene whose frame can be set freely, and the objects that it evaluates."""

    users_scene: Scene
    scene: Scene
    objects: Sequence[Object]  # evaluated: each shows its state at the frame last set
    used: Sequence[ID] = ()  # the originals of all that they depend on
    cuts: Sequence[Cut] = ()  # the frames and cameras of markers
    evaluated_scene: Scene | None = None  # the user's, if a driver reads it
    has_python_drivers: bool = False
    names: frozenset[str] = frozenset()  # of all that they depend on

    def set_frame(self, frame: float) -> None:
        whole = math.floor(frame)
        if self.evaluated_scene:
            self.evaluated_scene.frame_float = frame
        if self.has_python_drivers:
            _show_frame(self.users_scene, whole, frame - whole)
        camera = next((camera for start, camera in reversed(self.cuts) if start <= whole), None)
        if self.cuts and self.scene.camera != (camera := camera or self.cuts[0][1]):
            self.scene.camera = camera
        self.scene.frame_set(whole, subframe=frame - whole)


def cuts_of(scene: Scene) -> list[Cut]:
    cuts = [(each.frame, each.camera) for each in scene.timeline_markers if each.camera and not each.camera.hide_render]
    return sorted(cuts, key=lambda cut: cut[0])


def take_cuts(scene: Scene) -> list[Cut]:
    """From a scene of our own. If Blender made its cuts, it would switch the cameras of the user's viewports too."""
    cuts = cuts_of(scene)
    for marker in scene.timeline_markers:
        marker.camera = None
    return cuts


def _drivers(used: Sequence[ID]) -> list[Driver]:
    animated: list[AnimData] = [data for each in used if (data := getattr(each, "animation_data", None))]
    return [present(curve.driver) for data in animated for curve in data.drivers]


def _read_objects(used: Sequence[ID]) -> set[Object]:
    targets = (target for driver in _drivers(used) for each in driver.variables for target in each.targets)
    return {target.id for target in targets if isinstance(target.id, Object)}


def _reads_scene(scratch: ScratchScene) -> bool:
    variables = (each for driver in _drivers(scratch.used) for each in driver.variables)
    return scratch.users_scene in scratch.used or any(each.type == "CONTEXT_PROP" for each in variables)


def unlink_all(collection: Collection) -> None:
    for obj in list(collection.objects):
        collection.objects.unlink(obj)
    for child in list(collection.children):
        collection.children.unlink(child)


def _blank(data: BlendData, scene: Scene) -> Scene:
    temporary = data.scenes.new(".Emberline")
    temporary.render.fps, temporary.render.fps_base = scene.render.fps, scene.render.fps_base
    temporary.camera = scene.camera
    return temporary


@contextmanager
def _emptied_copy(scene: Scene) -> Iterator[Scene]:
    """All of a scene's settings, properties and animation, with none of its objects."""
    temporary = present(scene.copy())
    try:
        temporary.name, temporary.background_set = ".Emberline", None
        temporary.render.frame_map_old = temporary.render.frame_map_new
        temporary.sequence_editor_clear()
        take_cuts(temporary)
        if world := temporary.rigidbody_world:
            world.enabled, world.collection, world.constraints = False, None, None
        unlink_all(temporary.collection)
        # Blender animates only the scene that it evaluates, so the copy passes its values on to the user's.
        temporary[_USERS_SCENE] = scene
        for path, index in {(curve.data_path, curve.array_index) for curve in curves(scene)}:
            if not path.startswith("sequence_editor"):
                _pass_on(temporary, path, index)
        yield temporary
    finally:
        remove_scene(temporary)


@detached.editing_drivers()
def _pass_on(temporary: Scene, path: str, index: int) -> None:
    try:
        is_array = hasattr(temporary.path_resolve(path), "__len__") and not isinstance(
            temporary.path_resolve(path), str
        )
    except ValueError:  # a curve whose property is gone
        return
    through = f'["{_USERS_SCENE}"]{path if path.startswith("[") else "." + path}'
    driver = present(present(temporary.animation_data).drivers.new(through, index=index).driver)
    driver.type = "SUM"
    target = driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "SCENE", temporary, f"{path}[{index}]" if is_array else path


@detached.editing_drivers()
def pull_in(data: BlendData, collection: Collection, objects: Sequence[Object], with_geometry: bool) -> None:
    """Has objects evaluated wherever a collection is. A hidden one is, only for the sake of a child that needs it."""
    for obj in objects:
        child = data.objects.new(".Emberline", None)
        child.parent = obj
        if with_geometry:  # which a driver on the dimensions needs, for every type of object
            driver = present(add_driver(child, "location", 0).driver)
            driver.type, target = "SUM", driver.variables.new().targets[0]
            target.id, target.data_path = obj, "dimensions[0]"
        collection.objects.link(child)


def _set_up(
    data: BlendData,
    scene: Scene,
    temporary: Scene,
    objects: Sequence[Object],
    shapes: Sequence[Object],
    others: Set[Object],
) -> ScratchScene:
    pull_in(data, temporary.collection, [*objects, *others], with_geometry=False)
    pull_in(data, temporary.collection, shapes, with_geometry=True)
    sync_view_layer(temporary)
    temporary.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    depsgraph = present(temporary.view_layers[0].depsgraph)
    used = [present(each.original) for each in depsgraph.ids]
    return ScratchScene(
        scene,
        temporary,
        [obj.evaluated_get(depsgraph) for obj in objects],
        used,
        cuts_of(scene),
        scene.evaluated_get(depsgraph) if scene in used else None,
        any(each.type == "SCRIPTED" and not each.is_simple_expression for each in _drivers(used)),
        frozenset(each.name for each in used),
    )


@contextmanager
def scratch_scene(
    scene: Scene, objects: Sequence[Object], shapes: Sequence[Object] = (), with_scene: bool = False
) -> Iterator[ScratchScene]:
    """Evaluates the geometry too of those objects that are `shapes`. It reads baked simulations, but cannot run any.

    With `with_scene` it has the scene's own animation. Use it within `unobserved`.
    """
    with temporary_data() as data, ExitStack() as exits:
        others = _read_objects([scene] if with_scene else objects)
        scratch = _set_up(data, scene, _blank(data, scene), objects, shapes, others)
        # A depsgraph evaluates an object that only a driver reads, but does not list it.
        while unlisted := _read_objects(scratch.used).difference(scratch.used, others):
            scratch = _set_up(data, scene, _blank(data, scene), objects, shapes, others := others | unlisted)
        if with_scene or _reads_scene(scratch):
            scratch = _set_up(data, scene, exits.enter_context(_emptied_copy(scene)), objects, shapes, others)
        if scratch.has_python_drivers:
            exits.callback(_show_frame, scene, scene.frame_current, scene.frame_subframe)
        yield scratch
