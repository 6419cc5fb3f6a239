"""Particles in render passes, read from multilayer EXR files, and in light and shadow linking."""

import math

import bpy
import numpy as np
import pytest
from rendering import ENGINES, NODE, as_multilayer, camera, load_passes, painted, render, render_passes, saved, set_up
from support import add_layer, api, collection, datablocks, image, in_new_process, in_scenes, link, make, reset

both = pytest.mark.parametrize("engine", ENGINES)
EMISSION = "Emission" if bpy.app.version >= (5, 0) else "Emit"
INDEX = "Object Index" if bpy.app.version >= (5, 0) else "IndexOB"
LEFT, RIGHT, CORNER = (8, 4), (8, 12), (4, 0)  # of a picture 16 pixels and 4 m wide, with 2 m sprites at X = -1 and 1
SOLID = {"blend": "NORMAL", "size": 2, "appearance": "DISC"}


def wall(y=10):
    bpy.ops.mesh.primitive_plane_add(size=50, location=(0, y, 0), rotation=(math.pi / 2, 0, 0))
    painted(bpy.context.object, "ShaderNodeBsdfDiffuse", Color=(1, 1, 1, 1))
    return bpy.context.object


def shot(engine, samples=8, **passes):
    scene = set_up(engine, 16, samples)
    camera(width=4)
    for name, value in passes.items():
        setattr(scene.view_layers[0], f"use_pass_{name}", value)
    return scene


def matte(passes, name_hash, kind="Object"):
    """By the Cryptomatte specification: ranks of an ID and its coverage."""
    ranks = np.dstack([pixels for name, pixels in sorted(passes.items()) if name.startswith(f"Crypto{kind}0")])
    return (ranks[..., 1::2] * (ranks[..., ::2].copy().view(np.uint32) == int(name_hash, 16))).sum(axis=2)


def hash_of(names, emitter):
    (found,) = (value for name, value in names.items() if name == f"{emitter.name} Particles")
    return found


@pytest.mark.parametrize(("engine", "blend"), [("cycles", "NORMAL"), ("eevee", "NORMAL"), ("eevee", "ADDITIVE")])
def test_depth_and_mist(engine, blend):
    scene = shot(engine, z=True, mist=True)
    scene.world = bpy.data.worlds.new("Mist")
    scene.world.mist_settings.start, scene.world.mist_settings.depth, scene.world.mist_settings.falloff = (
        0,
        40,
        "LINEAR",
    )
    wall()
    make((-1, 0, 0), **SOLID | {"blend": blend})
    passes, _ = render_passes()
    for name, scale in (("Depth", 1), ("Mist", 40)):
        found = [passes[name][place][0] * scale for place in (LEFT, RIGHT, CORNER)]
        assert found == pytest.approx([10, 20, 20], abs=0.15), name


@both
@pytest.mark.parametrize("blend", ["NORMAL", "ADDITIVE"])
def test_the_emission_pass_and_the_aovs(engine, blend):
    shot(engine, 256 if engine == "cycles" else 128, emit=True)
    assert bpy.ops.emberline.add_aovs() == {"FINISHED"}
    assert not bpy.ops.emberline.add_aovs.poll()
    make((-1, 0, 0), size=2, blend=blend, colors=[(1, 0.5, 0)], intensity=0.8, alpha=0.5)
    passes, _ = render_passes(49)
    found = {name: pixels[5:11, 1:7].mean(axis=(0, 1))[:3] for name, pixels in passes.items()}
    for name in ("Combined", EMISSION, "Emberline Emission"):
        assert found[name] == pytest.approx((0.4, 0.2, 0), abs=0.02), name
        assert not passes[name][RIGHT][:3].any()
    assert found["Emberline Age"] / found["Emberline Coverage"] == pytest.approx(2, rel=0.01)
    if (engine, blend) != ("eevee", "ADDITIVE"):
        assert found["Emberline Coverage"] == pytest.approx(0.5, abs=0.02)


@both
def test_each_emitter_has_a_cryptomatte_of_its_own_here_and_on_a_farm(engine, tmp_path):
    as_multilayer(shot(engine, cryptomatte_object=True, cryptomatte_asset=True))
    first = make((-1, 0, 0), **SOLID)
    second = api.add_emitter(first.emberline.effect, (1, 0, 0))
    first.name, second.name = "Left Fire", "Right Fire"
    before = in_scenes()
    in_new_process(NODE, saved(tmp_path), tmp_path, 1, extension=False)
    for passes, names in (render_passes(), load_passes(tmp_path / "0001.exr")):
        for kind in ("Object", "Asset"):
            mattes = [matte(passes, hash_of(names, each), kind) for each in (first, second)]
            found = [each[place] for each in mattes for place in (LEFT, RIGHT, CORNER)]
            assert found == pytest.approx([1, 0, 0, 0, 1, 0], abs=0.01)
    assert in_scenes() == before
    assert [name for name in datablocks()["objects"] if "Fire" in name] == ["Left Fire", "Right Fire"]


def test_pass_indices_and_light_groups():
    scene = shot("cycles", object_index=True)
    for name in ("Fire", "Other"):
        scene.view_layers[0].lightgroups.add(name=name)
    first = make((-1, 0, 0), **SOLID, colors=[(1, 0, 0)])
    add_layer(first, size=1, offset=(0, -1, 0), colors=[(0, 0, 1)])
    second = api.add_emitter(first.emberline.effect, (1, 0, 0))
    first.pass_index, second.pass_index, first.lightgroup = 7, 3, "Fire"
    passes, _ = render_passes()
    assert [passes[INDEX][place][0] for place in (LEFT, RIGHT, CORNER)] == [7, 3, 0]
    assert passes["Combined_Fire"][LEFT] == pytest.approx((1, 0, 1))
    assert not passes["Combined_Fire"][RIGHT].any()
    assert not passes["Combined_Other"].any()


def test_a_lamp_layer_is_in_its_emitters_light_group():
    shot("cycles").view_layers[0].lightgroups.add(name="Fire")
    wall(1)
    make(orientation="LIGHT").lightgroup = "Fire"
    passes, _ = render_passes()
    assert passes["Combined"][8, 8, 0] > 1
    np.testing.assert_allclose(passes["Combined_Fire"], passes["Combined"][..., :3], rtol=1e-4)


def sun(degrees=0):
    """White that faces it has a radiance of 1."""
    bpy.ops.object.light_add(type="SUN", rotation=(math.pi / 2, 0, math.radians(degrees)))
    bpy.context.object.data.energy, bpy.context.object.data.angle = math.pi, 0
    bpy.context.scene.cycles.max_bounces = 0
    return bpy.context.object


@both
def test_light_linking(engine):
    shot(engine, 64 if engine == "cycles" else 1)
    first = make((-1, 0, 0), **SOLID, shading="LIT")
    api.add_emitter(first.emberline.effect, (1, 0, 0))
    lamp = sun()

    def lit():
        return render()[6:10, :, 0].reshape(4, 2, 8)[..., 2:6].mean(axis=(0, 2))

    unlinked = lit()
    assert unlinked.min() > 0.48
    lamp.light_linking.receiver_collection = receivers = bpy.data.collections.new("Receivers")
    receivers.objects.link(first)
    assert lit() == pytest.approx(unlinked * (1, 0), abs=0.02)
    receivers.collection_objects[0].light_linking.link_state = "EXCLUDE"
    assert lit() == pytest.approx(unlinked * (0, 1), abs=0.02)
    assert receivers.objects[:] == [first]
    receivers.objects.unlink(first)
    receivers.children.link(collection("Effects", first))
    assert lit() == pytest.approx(unlinked * (1, 0), abs=0.02)


@both
def test_shadow_linking_and_shadow_visibility(engine):
    """The sun is 45 degrees to the right, so each shadow falls 4 m to the left of its sprite, and in view."""
    shot(engine, 4)
    wall(4)
    first = make((3, 0, 0), **SOLID, colors=[(0, 0, 0)])
    second = api.add_emitter(first.emberline.effect, (5, 0, 0))
    lamp = sun(45)

    def shadows():
        picture = render()[..., 0] / math.cos(math.pi / 4)
        assert picture[CORNER] == pytest.approx(1, abs=0.03)
        return 1 - picture[LEFT], 1 - picture[RIGHT]

    assert shadows() == pytest.approx((1, 1), abs=0.03)
    second.visible_shadow = False
    assert shadows() == pytest.approx((1, 0), abs=0.03)
    second.visible_shadow = True
    lamp.light_linking.blocker_collection = blockers = bpy.data.collections.new("Blockers")
    blockers.objects.link(second)
    assert shadows() == pytest.approx((0, 1), abs=0.03)


def test_light_linking_that_cannot_be_followed_is_reported(tmp_path):
    kit = collection("Kit", emitter := make(**SOLID, shading="LIT"), lamp := sun())
    lamp.light_linking.receiver_collection = bpy.data.collections.new("Receivers")
    lamp.light_linking.receiver_collection.objects.link(emitter)
    path = saved(tmp_path, "kit.blend")
    scene = reset()
    scene.collection.children.link(kit := link(path, "collections", "Kit"))
    saved(tmp_path)
    assert 'The light linking of "Receivers" does not reach particles' in scene.emberline.render_failures
    assert len(kit.objects) == 2


def fog(scene):
    scene.world = bpy.data.worlds.new("Fog")
    scene.world.use_nodes = True
    bpy.ops.mesh.primitive_cube_add(size=12)
    material = painted(bpy.context.object, "ShaderNodeVolumePrincipled", Density=0.1, Color=(0, 0, 0, 1))
    tree = material.node_tree
    volume = tree.nodes["Principled Volume"]
    volume.inputs["Emission Strength"].default_value = 0.05
    tree.links.remove(volume.outputs[0].links[0])
    tree.links.new(volume.outputs[0], tree.nodes["Material Output"].inputs["Volume"])


@pytest.mark.parametrize(
    ("engine", "wanted"), [("cycles", "all"), ("eevee", "all"), ("eevee", "depth"), ("eevee", "no passes")]
)
def test_clear_corners_leave_no_square_in_any_pass_or_in_fog(engine, wanted):
    scene = shot(engine, 64 if engine == "cycles" else 4)
    layer = scene.view_layers[0]
    names = {"all": ("z", "mist", "normal", "position", "emit", "diffuse_color"), "depth": ("z",)}
    for name in names.get(wanted, ()):
        setattr(layer, f"use_pass_{name}", True)
    if wanted == "all":
        layer.use_pass_cryptomatte_material = layer.use_pass_object_index = True
        layer.use_pass_ambient_occlusion = engine == "cycles"  # EEVEE's spreads the dots over the picture
        bpy.ops.emberline.add_aovs()
    wall(5.5).pass_index = 1
    fog(scene)
    without, _ = render_passes()
    dot = np.zeros((32, 32, 4))
    dot[14:18, 14:18] = dot[0, 0] = dot[0, -1] = dot[-1, 0] = dot[-1, -1] = 1  # its corners are out of view
    emitter = make(size=5, appearance="TEXTURE", texture=image(dot), blend="NORMAL", use_soft=True)
    add_layer(emitter, size=5, appearance="TEXTURE", texture=image(dot), offset=(0, -1, 0))
    emitter.pass_index = 5
    found, _ = render_passes()
    assert scene.cycles.min_transparent_bounces == 0
    clear = np.ones((16, 16), bool)
    clear[5:11, 5:11] = False
    assert np.abs(found["Combined"] - without["Combined"]).max() > 0.1
    for each in (found, without) if wanted == "all" else ():  # Cycles counts surfaces in a color AOV's alpha
        each["Emberline Emission"] = each["Emberline Emission"][..., :3]
    for name, pixels in found.items():
        change = np.abs(pixels[clear].mean(axis=0) - without[name][clear].mean(axis=0))
        assert (change <= 0.02 * np.abs(without[name][clear]).mean(axis=0) + 1e-3).all(), name
