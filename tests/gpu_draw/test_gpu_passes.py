"""Faults that a software GPU hides, found from the order and the arguments of the real calls."""

import math

import bpy
import gpu
import numpy as np
import pictures
import pytest
from bl_ext.user_default.emberline import state
from gpu_calls import recording
from support import add_layer, image, make, seen

READ_WRITE_ON_METAL = {"R32F", "R32I", "R32UI"}  # its first tier, which every GPU has
IS_OPENGL = gpu.platform.backend_type_get() == "OPENGL"


@pytest.fixture
def calls(scene):
    """Of two frames in two views, with every kind of pass, from the compiling of the shaders on."""
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object
    emitter = make(count=140_000, size=0.01, volume=(2, 2, 2), sort=False)  # drawn in two chunks
    add_layer(emitter, orientation="MESH", mesh=cube, blend="NORMAL")
    add_layer(emitter, count=300, blend="NORMAL", alpha=0.5, use_soft=True)
    add_layer(emitter, count=300, blend="NORMAL", alpha=0.5, appearance="TEXTURE", texture=image(np.ones((2, 2, 4))))
    state.reset(state.Until.DISABLE)
    with recording("image", "uniform_sampler", "dispatch", "draw", "draw_instanced") as recorded:
        for frame in (1, 2):
            seen(frame, size=16)
            seen(frame, size=16, view=pictures.look_at((10, 0, 0)), linear=False)
    return recorded


def commands(calls):
    """Each draw and dispatch, with the textures that it reads and those that it writes."""
    bound = {}
    for call in calls:
        if call.name in ("image", "uniform_sampler"):
            if isinstance(call.owner, gpu.types.GPUShader):
                bound.setdefault((id(call.owner), call.name), {})[call.arguments[0]] = id(call.arguments[1])
            continue
        shader, *groups = call.arguments
        if call.name == "dispatch" and math.prod(groups) == 0:
            yield "barrier", set(), set()
        else:
            reads, writes = (set(bound.get((id(shader), how), {}).values()) for how in ("uniform_sampler", "image"))
            yield "dispatch" if call.name == "dispatch" else "draw", reads, writes


@pytest.mark.skipif(not IS_OPENGL, reason="the other back ends track hazards themselves")
def test_a_barrier_lies_between_a_draw_and_a_dispatch_that_overwrites_its_input(calls):
    being_read, drawn, overwritten = set(), set(), set()
    for kind, reads, writes in commands(calls):
        assert not writes & being_read
        overwritten |= writes & drawn
        if kind == "draw":
            being_read |= reads
            drawn |= reads
        else:
            being_read = set()  # Blender issues a barrier after every dispatch
    assert len(overwritten) >= 2  # the sprites and their order


def test_only_opengl_gets_empty_dispatches_and_one_for_each_draw_of_sprites(calls):
    barriers = sum(kind == "barrier" for kind, _, _ in commands(calls))
    draws = sum(call.name == "draw_instanced" for call in calls)
    assert draws >= 16
    assert barriers == (draws if IS_OPENGL else 0)


def test_no_dispatch_samples_a_texture_that_it_writes(calls):
    dispatches = [(reads, writes) for kind, reads, writes in commands(calls) if kind == "dispatch"]
    assert dispatches
    assert all(reads and writes and not reads & writes for reads, writes in dispatches)


def test_no_image_is_read_and_written_in_a_format_that_metal_may_refuse(calls):
    declared = [call for call in calls if isinstance(call.owner, gpu.types.GPUShaderCreateInfo)]
    assert {call.arguments[3] for call in declared} == {"sprites", "order"}
    for call in declared:
        assert call.keywords["qualifiers"] in ({"READ"}, {"WRITE"}) or call.arguments[1] in READ_WRITE_ON_METAL
