"""What cannot be rendered is said plainly, until it is mended, and takes nothing else with it."""

import tempfile

import bpy
import numpy as np
import pytest
import rigs
from bl_ext.user_default.emberline.core.schedule import spans
from bl_ext.user_default.emberline.render import failures
from rendering import camera, load, on_farm, render, saved, set_up, staged
from support import STREAM, api, empty, in_new_process, key, layer_of, layers_of, make, reopen


@pytest.fixture(autouse=True)
def shot(scene):
    """With one sound effect, in the middle of the picture."""
    set_up("cycles", 8, 1)
    camera(width=4)
    make(intensity=0.5).constraints.new("LIMIT_LOCATION")


def too_heavy():
    """From frame 150 on."""
    emitter = make((99, 0, 0), **STREAM | {"rate": 1e7}, life=100)
    emitter.emberline.start_frame, emitter.emberline.effect.name = 100, "Flood"
    return emitter


def test_an_effect_past_a_limit_leaves_the_others(tmp_path):
    too_heavy()
    for picture in (render(200), *on_farm(saved(tmp_path), 200)):
        assert picture[4, 4, 0] == 0.5
    assert all('"Flood"' in each and "renders take 20,000,000" in each for each in failures.messages())
    assert failures.messages()


def test_a_failure_stays_until_it_is_mended(tmp_path):
    too_heavy()
    render(200)
    render(1)
    assert failures.messages()
    saved(tmp_path)
    (message,) = failures.messages()
    render(1)
    assert failures.messages() == [message]
    bpy.ops.emberline.check_render()
    assert failures.messages() == [message]
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    assert failures.messages() == [message]
    bpy.data.node_groups["Flood"].emberline.layers[0].rate = 10
    bpy.ops.emberline.check_render()
    assert failures.messages() == []
    reopen(tmp_path)
    assert failures.messages() == []


def test_an_animation_renders_the_frames_that_are_within_the_limit(scene, tmp_path):
    """The second burst is too large."""
    emitter = make(count=1, size=9, life=0.01, intensity=0.25, use_bursts=True, bursts=[(1, 10_000_000, 3, 0.001)])
    layer_of(emitter).life = (0.2, 0.2)
    scene.frame_end, scene.frame_step, scene.render.filepath = 25, 3, f"{tmp_path}/"
    bpy.ops.render.render(animation=True)
    assert [load(tmp_path / f"{frame:04}.exr")[4, 4, 0] for frame in (1, 4, 25)] == pytest.approx([0.75, 0.75, 0.5])
    assert failures.messages()


def test_a_temporary_folder_that_cannot_be_written(tmp_path, monkeypatch):
    rigs.rigid_body(make(size=0))
    for obj in bpy.context.scene.objects:
        obj.hide_render = obj.type == "MESH"
    (tmp_path / "file").touch()
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(tmp_path / "file"))
        path = saved(tmp_path)
    (message,) = failures.messages()
    assert "temporary folder" in message
    assert on_farm(path, 5)[0][4, 4, 0] == 0.5


RENDER = """
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
for frame in sys.argv[2:]:
    bpy.context.scene.frame_set(int(frame))
    bpy.ops.render.render()
"""


def test_a_command_line_render_fails_if_any_frame_lacked_particles(tmp_path):
    too_heavy()
    path = saved(tmp_path)
    assert '"Flood"' in in_new_process(RENDER, path, 200, 1, status=1)
    assert "Emberline: error" not in in_new_process(RENDER, path, 1)


@pytest.mark.parametrize("name", ["time_scale", "value"])
def test_a_handler_that_sets_the_scenes_time_scale_or_a_control_is_named(scene, tmp_path, name):
    emitter = api.add_emitter("Sparks")
    owner = scene.emberline if name == "time_scale" else emitter.emberline.controls[0]

    def change(other, _depsgraph):
        setattr(owner, name, other.frame_current)

    bpy.app.handlers.frame_change_pre.append(change)
    try:
        scene.frame_set(2)
        saved(tmp_path)
        assert any('A frame handler moves "Sparks"' in each for each in failures.messages())
    finally:
        bpy.app.handlers.frame_change_pre.remove(change)


@pytest.mark.parametrize("when", ["frame_change_pre", "frame_change_post"])
@pytest.mark.parametrize("moved", ["emitter", "parent", "bone", "other bone", "bystander"])
def test_an_emitter_that_a_handler_moves_is_named(scene, tmp_path, when, moved):
    emitter = make()
    emitter.name, emitter.parent = "Rocket", empty()
    emitter.parent.parent = rig = rigs.armature()
    emitter.parent.parent_type, emitter.parent.parent_bone = "BONE", "Bone"
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Eye").tail = (1, 0, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    bones = {"bone": rig.pose.bones["Bone"], "other bone": rig.pose.bones["Eye"]}
    obj = {"emitter": emitter, "parent": emitter.parent, "bystander": empty(), **bones}[moved]

    def move(other, _depsgraph):
        obj.location.x = other.frame_current

    getattr(bpy.app.handlers, when).append(move)
    try:
        scene.frame_end, scene.render.filepath = 3, f"{tmp_path}/"
        bpy.ops.render.render(animation=True)
        assert ['A frame handler moves "Rocket"' in each for each in failures.messages()] == [True] * (
            moved not in ("other bone", "bystander")
        )
    finally:
        getattr(bpy.app.handlers, when).remove(move)
    saved(tmp_path)
    assert failures.messages() == []


def test_a_crowd_with_more_spans_than_one_schedule_holds(monkeypatch):
    bpy.data.objects.remove(bpy.data.objects["Effect"])
    crowd = [make(**STREAM, life=0.5, sort=False)]
    crowd += [api.add_emitter(crowd[0].emberline.effect) for _ in range(3)]
    for number, emitter in enumerate(crowd):
        key(emitter, "location", {1: (0, number, 0), 40: (4, number, 0)})
    expected = np.concatenate([api.particles(emitter, 30).position for emitter in crowd])
    monkeypatch.setattr(spans, "MAX_SPANS", 60)  # each emitter has one for each frame
    with staged(1, 40) as faces:
        np.testing.assert_allclose(faces(30)["position"].mean(axis=1), expected, atol=1e-4)


def test_200_keyed_rocket_trails_over_2000_frames_fit(scene):
    bpy.data.objects.remove(bpy.data.objects["Effect"])
    scene.frame_end, dice = 2000, np.random.default_rng(1)
    rockets = [api.add_emitter("Rocket Trail")]
    rockets += [api.add_emitter(rockets[0].emberline.effect) for _ in range(199)]
    for rocket in rockets:
        frames = range(1, 2002, 250)
        key(rocket, "location", {frame: dice.uniform(-40, 40, 3) for frame in frames}, "BEZIER")
        key(rocket, "rotation_euler", {frame: dice.uniform(-1, 1, 3) for frame in frames}, "BEZIER")
    for layer in layers_of(rockets[0]):
        layer.use_proportions, layer.mute = False, layer.orientation == "LIGHT"
        layer.appearance = "SQUARE"  # so that each face is a whole quad, centered on its particle
    with staged(1, 2000) as faces:
        found = faces(1900)["position"].mean(axis=1)
    expected = api.particles(rockets[-1], 1900)
    shown = expected.position[expected.color[:, 3] > 1e-3][::20]
    assert len(shown) > 5
    assert max(np.linalg.norm(found - each, axis=1).min() for each in shown) < 2e-3
