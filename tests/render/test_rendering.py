"""What EEVEE and Cycles make of the particles."""

import bpy
import gpu
import numpy as np
import pictures
import pytest
import rigs
from bl_ext.user_default.emberline.render import staging
from references import smoothstep
from rendering import ENGINES, camera, load, matrices, render, set_up
from sprites import blue_between_reds, sheet
from support import (
    STREAM,
    activate,
    add_layer,
    api,
    at_seconds,
    configure,
    datablocks,
    empty,
    extent,
    in_scenes,
    key,
    layer_of,
    make,
    seen,
)

both = pytest.mark.parametrize("engine", ENGINES)
RED = {"colors": [(1, 0, 0)], "blend": "NORMAL"}


def viewport_picture(scene, size):
    """Solid mode with the particles over it, as the draw handler leaves it."""
    area = next(each for each in bpy.data.screens["Layout"].areas if each.type == "VIEW_3D")
    area.spaces.active.overlay.show_overlays = False
    region = next(each for each in area.regions if each.type == "WINDOW")
    target = gpu.types.GPUOffScreen(size, size)
    target.draw_view3d(scene, bpy.context.view_layer, area.spaces.active, region, *matrices(scene))
    with target.bind():
        api.draw(scene, *matrices(scene))
        return pictures.read_pixels(size, size)


def red_box(picture):
    rows, columns = np.nonzero(picture[..., 0] - picture[..., 1] > 0.5)
    return columns.min(), columns.max(), rows.min(), rows.max()


@both
def test_it_renders_where_it_previews(engine):
    scene = set_up(engine, 512, 1)
    make((-1, 0, 0.3), size=0.5, speed=1, direction=(1, 0, 0), **RED)
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0.5, -1, 0.3))
    camera()
    for frame, width in ((1, 35.5), (25, 17.8)):  # 0.5 m at 10 m through a 50 mm lens, and then half hidden
        box = red_box(render(frame))
        assert box == pytest.approx(red_box(viewport_picture(scene, 512)), abs=1)
        assert box[1] + 1 - box[0] == pytest.approx(width, abs=1)
    assert (render(37)[..., 0] < 0.5).all()


@pytest.mark.parametrize(
    ("engine", "orientation"), [("cycles", "BILLBOARD"), ("eevee", "BILLBOARD"), ("eevee", "MESH")]
)
def test_motion_blur_streaks_keep_their_length_while_particles_are_born_and_die(engine, orientation):
    scene = set_up(engine, 200, 32)
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 0.5
    scene.eevee.motion_blur_steps = 16 if orientation == "MESH" else 1
    emitter = make(
        count=100,
        loop=True,
        duration=1 / 24,
        life=3 / 24,
        speed=12,
        direction=(1, 0, 0),
        size=0.02,
        volume=(0, 0, 100),
        offset=(-0.5, 0, 0),
        orientation=orientation,
        intensity=20,
        use_rotation=orientation == "MESH",
        rotation_min=(np.pi / 2, 0, 0),
        rotation_max=(np.pi / 2, 0, 0),
        blend="NORMAL" if orientation == "MESH" else "ADDITIVE",
    )
    layer_of(emitter).volume = (0, 0, 1.8)
    camera(width=2)
    lit = render(10)[..., 0].max(axis=0) > 0.05
    edges = np.flatnonzero(np.diff(lit, prepend=False, append=False)).reshape(-1, 2) / 100 - 1
    assert edges.mean(axis=1) == pytest.approx([-0.5, 0, 0.5], abs=0.02)
    assert np.diff(edges).ravel() - 0.02 == pytest.approx([0.25] * 3, rel=0.1)


@both
def test_sprites_are_sorted_across_emitters(engine):
    set_up(engine, 8, 256 if engine == "cycles" else 1)
    blue_between_reds(1)
    make((0, -5.5, 0), colors=[(0, 1, 0)], appearance="DISC")
    camera(width=0.2)
    assert render()[..., :3].mean(axis=(0, 1)) == pytest.approx((0.625, 0.5, 0.25), abs=0.01)


@both
def test_the_same_picture_as_the_viewport(engine):
    """Flipbooks, one-sided quads, stretching, trails, ribbons and meshes, in one frame."""
    set_up(engine, 96, 16)
    flipbook = {"appearance": "TEXTURE", "texture": sheet(), "use_flipbook": True, "columns": 8, "rows": 6, "life": 2}
    emitter = make(offset=(-1.2, 0, 1.2), **flipbook)
    add_layer(
        emitter,
        count=9,
        appearance="GLOW",
        orientation="STRETCHED",
        size=0.3,
        speed=2,
        direction_mode="OUTWARD",
        use_trail=True,
    )
    add_layer(
        emitter,
        count=9,
        volume=(3, 1, 3),
        size=0.5,
        use_rotation=True,
        rotation_max=(6, 6, 6),
        sides="FRONT",
        alpha=0.5,
        **RED,
    )
    add_layer(
        emitter,
        **STREAM,
        orientation="RIBBON",
        appearance="GLOW",
        size=0.4,
        speed=3,
        direction=(1, 0, -1),
        colors=[(0, 1, 0)],
    )
    bpy.ops.mesh.primitive_monkey_add(location=(50, 0, 0))
    add_layer(emitter, orientation="MESH", mesh=bpy.context.object, offset=(1, 0, 1), alpha=0.2)
    camera(width=4)
    expected = seen(at_seconds(0.3125), size=96)[..., :3]
    difference = np.abs(render()[..., :3] - expected)
    assert difference.mean() < 0.04 * expected.mean()


@both
def test_soft_edges_fade_toward_the_floor(engine):
    set_up(engine, 64, 4)
    make(size=3, use_soft=True, soft_distance=1, colors=[(1, 0, 0)])
    bpy.ops.mesh.primitive_plane_add(size=40)
    bpy.context.object.is_holdout = True
    camera((0, -7, 7), (np.pi / 4, 0, 0), width=4)
    # At 45 degrees, the floor is as far behind each point of the sprite as that point is above the sprite's middle.
    expected = [smoothstep(2 - (row + 0.5) / 16) for row in range(9, 64)]
    assert render()[9:, 32, 0] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("transform", ["Standard", "AgX"])
def test_the_preview_matches_eevee(transform):
    scene = set_up("eevee", 128, 4)
    scene.view_settings.view_transform, scene.view_settings.exposure = transform, 0.5
    scene.render.image_settings.file_format, scene.render.image_settings.color_depth = "PNG", "8"
    scene.world = bpy.data.worlds.new("Night")
    scene.world.use_nodes = True
    make(
        count=300,
        shape="SPHERE",
        radius=1,
        size=(0.3, 1.5),
        appearance="GLOW",
        colors=[(1, 0.3, 0.05), (1, 0.1, 0.02)],
        intensity=2,
    )
    camera((0, -5, 0))
    rendered = render()[..., :3]
    preview = pictures.picture(api, *matrices(scene), background=(*pictures.from_srgb(rendered[0, 0]), 1))
    covered = np.abs(rendered - rendered[0, 0]).max(axis=2) > 0.01
    assert covered.mean() > 0.3
    assert np.abs(pictures.to_srgb(preview) - 255 * rendered)[covered].mean() < 4


def test_dense_layers_do_not_go_dark_in_cycles():
    scene = set_up("cycles", 8)
    make(count=300, volume=(0, 1, 0), intensity=0.002)
    make((2, 0, 0), count=40, intensity=0.01)  # all in one place
    camera(width=0.5)
    assert render()[..., 0].mean() == pytest.approx(0.6, rel=0.03)
    scene.camera.location.x = 2
    assert render()[..., 0].mean() == pytest.approx(0.4, rel=0.05)
    assert "went from 8 to 1024" in staging.bounces_notice(scene)
    scene.cycles.transparent_max_bounces = 100
    render()
    assert scene.cycles.transparent_max_bounces == 100


def test_additive_particles_light_the_scene_and_are_reflected():
    set_up("cycles", 16, 64)
    emitter = make((0, 0, 1), orientation="GROUND", size=2, colors=[(0, 1, 0)])
    bpy.ops.mesh.primitive_plane_add(size=50)
    floor = bpy.context.object
    camera((0, 0, 0.5), (0, 0, 0), width=0.1)
    # The form factor from a point to a square of side 2 at a height of 1 is 0.554, and the default albedo is 0.8.
    assert render()[..., 1].mean() == pytest.approx(0.8 * 0.554, rel=0.1)
    floor.data.materials.append(mirror := bpy.data.materials.new("Mirror"))
    mirror.use_nodes = True
    for name, value in (("Metallic", 1), ("Roughness", 0), ("Base Color", (1, 1, 1, 1))):
        mirror.node_tree.nodes["Principled BSDF"].inputs[name].default_value = value
    assert render()[..., 1].mean() == pytest.approx(1, rel=0.03)
    emitter.visible_glossy = False
    assert render()[..., 1].mean() == 0


def test_lit_layers_and_the_artists_own_material():
    scene = set_up("cycles", 8, 32)
    layer = layer_of(make(size=2, life=4, colors=[(0.5, 0.25, 1)], shading="LIT", blend="NORMAL"))
    camera(width=1)
    assert not render()[..., :3].any()
    scene.world = bpy.data.worlds.new("White")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (1, 1, 1, 1)
    assert render()[..., :3].mean(axis=(0, 1)) == pytest.approx((0.5, 0.25, 1), rel=0.05)

    own = bpy.data.materials.new("Own")
    own.use_nodes = True
    attribute = own.node_tree.nodes.new("ShaderNodeAttribute")
    own.node_tree.links.new(attribute.outputs["Color"], own.node_tree.nodes["Material Output"].inputs[0])
    configure(layer, shading="MATERIAL", material=own)
    shown = {}
    for attribute.attribute_name in ("Age", "Progress", "Color", "Random", "UVMap"):
        shown[attribute.attribute_name] = render(49)[..., 0].mean()
    assert 0 < shown.pop("Random") < 1
    assert shown == pytest.approx({"Age": 2, "Progress": 0.5, "Color": 0.5, "UVMap": 0.5}, rel=0.02)


def test_particles_face_the_markers_camera():
    scene = set_up("cycles", 16, 1)
    make(size=2)
    scene.timeline_markers.new("Side", frame=10).camera = camera((10, 0, 0), (np.pi / 2, 0, np.pi / 2), width=4)
    scene.timeline_markers.new("Front", frame=1).camera = camera(width=4)
    for frame in (1, 10):
        assert extent(render(frame)) == pytest.approx((-1, 1, -1, 1))


def test_a_render_is_never_stale_and_leaves_nothing_behind(scene):
    set_up("cycles", 16, 1)
    emitter = make(space="LOCAL")
    key(emitter, "location", {1: (0, 0, 0), 9: (0, 0, 0)})
    camera(width=4)
    before = in_scenes()
    assert extent(render()) == pytest.approx((-0.5, 0.5, -0.5, 0.5))
    layer_of(emitter).size = (2, 2)
    key(emitter, "location", {1: (1, 0, 0)})
    assert extent(render()) == pytest.approx((0, 2, -1, 1))
    scene.collection.objects.link(copy := emitter.copy())
    assert render()[..., 0].max() == pytest.approx(2)
    assert [obj.name for obj in scene.objects] == ["Effect", "Camera", "Effect.001"]
    lasting = datablocks()
    bpy.data.batch_remove([copy])
    emitter.hide_render = True
    assert not render()[..., :3].any()
    assert in_scenes() == before
    assert datablocks() == lasting | {"objects": [".Emberline", "Camera", "Effect"], "actions": datablocks()["actions"]}


def test_render_visibility_view_layers_and_holdouts(scene):
    set_up("cycles", 8, 1).render.film_transparent = True
    emitter = make(size=9, **RED)
    camera(width=1)
    collection = bpy.data.collections.new("Effects")
    scene.collection.children.link(collection)
    collection.objects.link(emitter)
    scene.collection.objects.unlink(emitter)
    bpy.ops.mesh.primitive_cube_add(size=3, location=(0, 5, 0))
    in_layer = bpy.context.view_layer.layer_collection.children["Effects"]

    def shows(frame=1):
        red, _, _, alpha = render(frame)[4, 4]
        return "hole" if alpha < 0.5 else "particle" if red > 0.9 else "cube"

    for owner, name, expected in (
        (emitter, "hide_viewport", "particle"),
        (emitter, "hide_render", "cube"),
        (collection, "hide_render", "cube"),
        (in_layer, "exclude", "cube"),
        (in_layer, "holdout", "hole"),
        (in_layer, "indirect_only", "cube"),
        (emitter, "is_holdout", "hole"),
    ):
        setattr(owner, name, True)
        assert shows() == expected, name
        setattr(owner, name, False)
    second = scene.view_layers.new("Second")
    second.layer_collection.children["Effects"].exclude = True
    assert shows() == "particle"
    scene.view_layers[0].use = False
    assert shows() == "cube"
    scene.view_layers[0].use, second.use = True, False
    key(emitter, "hide_render", {1: True, 5: False}, "CONSTANT")
    assert (shows(1), shows(6)) == ("cube", "particle")
    in_layer.exclude = True
    empty(instance_type="COLLECTION", instance_collection=collection)
    assert (shows(1), shows(6)) == ("cube", "particle")


def test_convert_gives_an_independent_object(scene, tmp_path):
    set_up("cycles", 32, 1)
    emitter = activate(make(**STREAM, size=0.2, speed=1, appearance="DISC"))
    rigs.parent(emitter)
    camera(width=8)
    before, particles = render(20), api.particles(emitter, 20)
    bpy.ops.emberline.convert()
    owned = bpy.context.object
    np.testing.assert_array_equal(render(20), before)
    bpy.data.batch_remove([emitter.emberline.effect, emitter.parent, emitter])
    np.testing.assert_array_equal(render(20), before)
    assert len(owned.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.polygons) == len(particles)
    if bpy.app.build_options.alembic:
        bpy.ops.wm.alembic_export(
            filepath=str(tmp_path / "a.abc"), start=1, end=20, selected=True, as_background_job=False
        )
        bpy.ops.wm.alembic_import(filepath=str(tmp_path / "a.abc"), as_background_job=False)
        scene.frame_set(20)
        assert len(bpy.context.object.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.polygons) == len(
            particles
        )


def test_render_animation(scene, tmp_path):
    set_up("cycles", 16, 1)
    key(make(space="LOCAL"), "location", {1: (-1, 0, 0), 5: (1, 0, 0)})
    camera(width=4)
    scene.frame_end, scene.render.filepath = 5, f"{tmp_path}/"
    bpy.ops.render.render(animation=True)
    assert [extent(load(path))[0] for path in sorted(tmp_path.iterdir())] == pytest.approx([-1.5, -1, -0.5, 0, 0.5])
    assert len(scene.objects) == 2


@both
def test_motion_blur_spreads_a_sprites_light_and_adds_none(engine):
    """It moves by twice its width while the shutter is open."""
    scene = set_up(engine, 32, 64 if engine == "cycles" else 1)
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 0.5
    make(speed=48, direction=(1, 0, 0), size=0.5, offset=(-2, 0, 0))
    camera(width=4)
    picture = render(2)
    assert extent(picture)[:2] == pytest.approx((-0.75, 0.75), abs=0.13)
    assert picture[..., 0].sum() * (4 / 32) ** 2 == pytest.approx(0.5**2, rel=0.03)


@both
def test_soft_edges_with_no_surface_near_hide_nothing(engine):
    set_up(engine, 8, 1)
    make(size=4, use_soft=True, intensity=0.5)
    camera(width=1)
    np.testing.assert_allclose(render()[..., 0], 0.5, atol=2e-3)


def test_opaque_cutouts_hide_each_other_in_eevee_whatever_their_order():
    """The older one is half blue. It comes first in the mesh, and is in front of the newborn."""
    set_up("eevee", 8, 1)
    bpy.ops.mesh.primitive_plane_add(location=(99, 0, 0), rotation=(np.pi / 2, 0, 0))
    bpy.ops.object.transform_apply(location=False)
    solid = {"orientation": "MESH", "mesh": bpy.context.object, "appearance": "DISC", "sort": False, "life": 2} | RED
    make(**STREAM | {"rate": 1}, **solid, speed=2, direction=(0, -1, 0), use_end_colors=True, end_colors=[(0, 0, 1)])
    camera(width=0.5)
    assert render(25)[4, 4, :3] == pytest.approx((0.5, 0, 0.5), abs=2e-3)
