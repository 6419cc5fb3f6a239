"""Emitters that are linked, overridden, instanced, or in several scenes."""

import bpy
import numpy as np
import pytest
from support import STREAM, activate, api, assert_same, count, empty, extent, key, make, reopen, reset, seen


def in_collection(emitter):
    collection = bpy.data.collections.new("Kit")
    collection.objects.link(emitter)
    bpy.context.scene.collection.objects.unlink(emitter)
    return collection


def instance(collection, **attributes):
    return empty("Instance", instance_type="COLLECTION", instance_collection=collection, **attributes)


def test_an_instance_is_where_blender_puts_it(scene):
    emitter = make((1, 0, 0), space="LOCAL")
    key(emitter, "location", {1: (1, 0, 0), 21: (1, 0, 2)})
    inner = instance(in_collection(emitter), rotation_euler=(0, 1, 0))
    inner.instance_collection.instance_offset = (0.5, 0, 0)
    outer = instance(in_collection(inner), scale=(0.5,) * 3)
    key(outer, "location", {1: (0, 0, 0), 21: (-1, 0, 0)})
    scene.frame_set(11)
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    (expected,) = [each.matrix_world.translation[:] for each in instances if each.object.original == emitter]
    assert api.particles(emitter, 11, within=(outer, inner)).position[0] == pytest.approx(expected, abs=1e-5)
    assert extent(seen(11, size=400)).reshape(2, 2).mean(axis=1) == pytest.approx(expected[::2], abs=0.01)
    outer.hide_set(True)
    assert not seen(11).any()


def test_each_instance_has_its_own_lasting_pattern(tmp_path):
    emitter = make(count=5, volume=(1, 1, 1))
    first = activate(instance(in_collection(emitter)))
    bpy.ops.object.duplicate()
    instancers = [first, bpy.context.object, instance(first.instance_collection)]
    before = [api.particles(emitter, 1, within=[each]) for each in instancers]
    assert len({found.position.tobytes() for found in before}) == 3
    for each, name in zip(instancers, "CBA", strict=True):
        each.name = name
    reopen(tmp_path)
    for name, found in zip("CBA", before, strict=True):
        assert_same(api.particles(bpy.data.objects["Effect"], 1, within=[bpy.data.objects[name]]), found)


def test_linked_and_overridden(tmp_path):
    emitter = make(**STREAM, size=0.2, volume=(1, 1, 1))
    key(emitter, "location", {1: (0, 0, 0), 30: (1, 0, 0)})
    bpy.context.scene.collection.children.link(in_collection(emitter))
    expected, picture = api.particles(emitter, 20), seen(20)
    path = reopen(tmp_path, "library.blend")
    scene = reset()
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    (kit,) = wanted.collections
    scene.collection.children.link(kit)
    assert_same(api.particles(kit.objects[0], 20), expected)
    np.testing.assert_array_equal(seen(20), picture)
    with pytest.raises(ValueError, match="linked"):
        api.trigger(kit.objects[0], 3)

    own = kit.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True).objects[0]
    own.emberline.size, own.emberline.start_frame = 3, 11
    reopen(tmp_path)
    (own,) = [obj for obj in bpy.data.objects if obj.override_library]
    found = api.particles(own, 20)
    assert len(found) == 38
    assert found.size == pytest.approx(0.6)


def test_one_emitter_in_two_scenes(scene):
    emitter = make(**STREAM)
    key(emitter, "location", {1: (0, 0, 0), 49: (2, 0, 0)})
    other = bpy.data.scenes.new("Other")
    other.render.fps = 48
    other.collection.objects.link(emitter)
    assert (count(emitter, 49), len(api.particles(emitter, 49, scene=other))) == (201, 101)
    scene.collection.objects.unlink(emitter)
    assert count(emitter, 49) == 101
    assert not seen(49).any()


def test_a_background_scenes_emitters_are_drawn(scene):
    emitter = make(space="LOCAL")
    key(emitter, "location", {1: (0, 0, 0), 11: (1, 0, 0)})
    scene.background_set = other = bpy.data.scenes.new("Set")
    other.collection.objects.link(emitter)
    assert seen(11).max() == 1  # once, though it is in both
    scene.collection.objects.unlink(emitter)
    assert extent(seen(11)) == pytest.approx((0.5, 1.5, -0.5, 0.5))
    emitter.hide_viewport = True
    assert not seen(11).any()
