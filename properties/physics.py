"""Reads colliders and force fields from Blender's objects."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, cast, get_args
from weakref import WeakValueDictionary

import bpy
import numpy as np
from bpy.types import Collection, Mesh, Object

from .. import state
from ..core.environment.colliders import DEFLECTS, KILLS, REMOVES, ColliderKind, Surface
from ..core.environment.fields import Falloff, FieldForm, FieldKind, FieldShape, FieldValues
from ..core.environment.groups import Instances
from ..core.environment.trees import CollisionMesh
from ..core.history.track import Floats
from ..state import Until
from .assets import read_array
from .stubs import present
from .typed import emitter_props

if TYPE_CHECKING:
    from bpy.types import GeometrySet

SOLID_TYPES = ("MESH", "CURVE", "FONT", "SURFACE", "META")

_ENDLESS = 1e30
_SIDES = {"BOTH": 0, "POSITIVE": 1, "NEGATIVE": -1}

# By digest, so that a mesh that is read again keeps its trees.
_meshes: WeakValueDictionary[bytes, CollisionMesh] = state.container(Until.LOAD, WeakValueDictionary())


def has_collision(obj: Object) -> bool:
    return any(each.type == "COLLISION" for each in obj.modifiers)


def collider_kind(obj: Object) -> ColliderKind:
    return emitter_props(obj).collider_kind if obj.is_property_set("emberline") else "SURFACE"


def is_switched_on(obj: Object) -> bool:
    return not has_collision(obj) or present(obj.collision).use


def surface(obj: Object) -> Surface:
    own = obj.collision if has_collision(obj) else None
    effect = REMOVES if collider_kind(obj) == "KILL" else KILLS if own and own.use_particle_kill else DEFLECTS
    return Surface(1 - own.damping_factor, 1 - own.friction_factor, effect) if own else Surface(effect=effect)


def mesh_instances(mesh: Mesh | None) -> Iterator[Instances]:
    if mesh is None or not len(mesh.polygons):
        return
    attributes = cast("dict[str, bpy.types.FloatVectorAttribute]", mesh.attributes)
    vertices = read_array(attributes["position"].data, "vector", 3, np.float32)
    corners = read_array(attributes[".corner_vert"].data, "value", 1, np.int32).ravel()
    read = CollisionMesh.of(vertices, corners[read_array(mesh.loop_triangles, "loops", 3, np.int32)])
    yield Instances(_meshes.setdefault(read.digest, read), np.eye(4)[None])


def repeated(instances: Iterator[Instances], matrices: Floats) -> Iterator[Instances]:
    return (Instances(each.mesh, (matrices[:, None] @ each.matrices).reshape(-1, 4, 4)) for each in instances)


def _of_geometry(geometry: "GeometrySet") -> Iterator[Instances]:
    yield from mesh_instances(geometry.mesh)
    if points := geometry.instances_pointcloud():
        attributes = cast("dict[str, bpy.types.IntAttribute]", points.attributes)
        matrices = read_array(attributes["instance_transform"].data, "value", 16, np.float32).reshape(-1, 4, 4)
        which = read_array(attributes[".reference_index"].data, "value", 1, np.int32).ravel()
        for number, reference in enumerate(geometry.instance_references()):
            if reference is not None and (which == number).any():
                yield from repeated(_of_reference(reference), matrices[which == number].swapaxes(1, 2).astype(float))


def _of_reference(reference: "Object | Collection | GeometrySet") -> Iterator[Instances]:
    if isinstance(reference, Collection):
        for obj in reference.all_objects:
            matrix = np.array(obj.matrix_world)
            matrix[:3, 3] -= reference.instance_offset[:]
            yield from repeated(_of_reference(obj), matrix[None])
    elif not isinstance(reference, Object):
        yield from _of_geometry(reference)
    elif reference.type in SOLID_TYPES:
        yield from _of_geometry(reference.evaluated_geometry())
    elif reference.instance_type == "COLLECTION" and reference.instance_collection:
        yield from _of_reference(reference.instance_collection)


def evaluated_instances(evaluated: Object) -> tuple[Instances, ...]:
    """An object's mesh, and those that its geometry nodes place, in its own space."""
    return tuple(_of_geometry(evaluated.evaluated_geometry()))


def is_field(obj: Object) -> bool:
    return obj.field is not None and obj.field.type != "NONE" and obj.field.apply_to_location


def why_not_felt(obj: Object) -> str:
    own = present(obj.field)
    for name, known in (("type", FieldKind), ("shape", FieldShape)):
        if getattr(own, name) not in get_args(known):
            return bpy.types.UILayout.enum_item_name(own, name, getattr(own, name)) + (" shape" * (name == "shape"))
    return ""


def field_form(obj: Object) -> FieldForm:
    own = present(obj.field)
    falloff = cast(Falloff, own.falloff_type)
    options = own.use_gravity_falloff and own.type == "FORCE", own.use_global_coords and own.type == "TURBULENCE"
    return FieldForm(cast(FieldKind, own.type), cast(FieldShape, own.shape), falloff, _SIDES[own.z_direction], *options)


def field_numbers(obj: Object, keyed: Mapping[str, float] | None = None) -> Floats:
    """The rows of `FieldValues` after its place. `keyed` has other values for some of its settings."""
    own = present(obj.field)

    def get(name: str) -> float:
        return keyed[name] if keyed and name in keyed else getattr(own, name)

    def limits(least: str, most: str, uses: tuple[bool, bool], power: str) -> tuple[float, float, float]:
        return get(least) * uses[0], get(most) if uses[1] else _ENDLESS, get(power)

    # A drag's Linear is its strength, and acts on the square of the speed. Its Quadratic is its damping.
    strength = get("linear_drag" if keyed and "linear_drag" in keyed else "strength")
    values = FieldValues(
        origin=(0, 0, 0),
        axis=(0, 0, 0),
        strengths=(strength, get("quadratic_drag" if own.type == "DRAG" else "harmonic_damping"), get("flow")),
        distances=limits("distance_min", "distance_max", (own.use_min_distance, own.use_max_distance), "falloff_power"),
        radii=limits("radial_min", "radial_max", (own.use_radial_min, own.use_radial_max), "radial_falloff"),
        size=(get("rest_length") if own.type == "HARMONIC" else get("size") or 1, get("seed"), 0),
    )
    return np.array(list(vars(values).values())[2:], float)
