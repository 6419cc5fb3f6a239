"""Where a playblast's files go, and what its temporary scene leaves alone. The window tests look at its pictures."""

import stat

import bpy
import pytest
from bl_ext.user_default.emberline.operators.movie import make_movie
from PIL import Image
from rendering import camera
from support import in_new_process, make, reopen

pytestmark = pytest.mark.viewport

HANDLERS = ("render_init", "render_pre", "render_write", "render_complete", "frame_change_pre", "frame_change_post")


@pytest.fixture(autouse=True)
def shot(scene, tmp_path):
    make()
    camera()
    scene.render.resolution_x = scene.render.resolution_y = 16
    scene.render.engine, scene.frame_end, scene.render.filepath = "BLENDER_WORKBENCH", 2, f"{tmp_path}/"


@pytest.fixture
def add_handler():
    added = []

    def add(name, function):
        added.append((getattr(bpy.app.handlers, name), function))
        added[-1][0].append(function)

    yield add
    for handlers, function in added:
        handlers.remove(function)


@pytest.fixture
def pictures(tmp_path):
    Image.new("RGB", (16, 16)).save(tmp_path / "0.png")
    return [tmp_path / "0.png"] * 2


def playblast(format):
    window = bpy.context.window_manager.windows[0]
    area = next(each for each in window.screen.areas if each.type == "VIEW_3D")
    with bpy.context.temp_override(window=window, area=area):
        assert bpy.ops.emberline.playblast(format=format) == {"FINISHED"}


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("writes_video", [False, True])
@pytest.mark.parametrize(
    ("template", "expanded"),
    [
        ("{blend_name}/{fps:###}_", "saved/024_"),
        ("take#2/a_##_", "take#2/a__"),
        ("{{fps}}/", "{fps}/"),
        pytest.param(
            "{scene_name}/{camera_name}_",
            "Scene/Camera_",
            marks=pytest.mark.skipif(bpy.app.version < (5, 0), reason="Blender 4.5 lacks these variables"),
        ),
    ],
)
def test_templates_are_expanded(tmp_path, template, expanded, writes_video):
    reopen(tmp_path)
    render = bpy.context.scene.render
    render.filepath = f"//out/{template}"
    if writes_video:
        if bpy.app.version >= (5, 0):
            render.image_settings.media_type = "VIDEO"
        render.image_settings.file_format = "FFMPEG"
    playblast("PNG")
    playblast("MOVIE")
    assert files(tmp_path / "out") == [f"{expanded}playblast{ending}" for ending in (".mp4", "0001.png", "0002.png")]
    assert render.filepath == f"//out/{template}"


@pytest.mark.skipif(bpy.app.version < (5, 0), reason="Blender 4.5 has no {camera_name}")
def test_pictures_follow_the_camera_as_a_renders_do(scene, tmp_path):
    scene.timeline_markers.new("First", frame=1).camera = scene.camera
    scene.timeline_markers.new("Second", frame=2).camera = camera()
    scene.render.filepath = f"{tmp_path}/{{camera_name}}/"
    scene.frame_set(1)
    bpy.ops.render.render(animation=True)
    rendered = files(tmp_path)
    assert len({name.partition("/")[0] for name in rendered}) == 2
    playblast("PNG")
    assert files(tmp_path) == sorted(rendered + [name.replace("/", "/playblast") for name in rendered])


def test_a_bad_template_is_refused_with_its_name(scene, tmp_path):
    scene.render.filepath = path = f"{tmp_path}/{{nothing}}/"
    with pytest.raises(RuntimeError, match=r"Unknown variable.*\{nothing\}") as raised:
        playblast("MOVIE")
    assert "Traceback" not in str(raised.value)
    assert (list(tmp_path.iterdir()), scene.render.filepath) == ([], path)


def test_drafts_are_made_in_a_folder_with_ordinary_permissions(tmp_path, add_handler):
    """On Windows, the files inherit them."""
    modes = set()
    add_handler("frame_change_post", lambda *_: modes.update(path.stat().st_mode for path in tmp_path.iterdir()))
    playblast("MOVIE")
    assert [path.name for path in tmp_path.iterdir()] == ["playblast.mp4"]
    (tmp_path / "ordinary").mkdir()
    assert set(filter(stat.S_ISDIR, modes)) == {(tmp_path / "ordinary").stat().st_mode}


def test_an_old_movie_is_replaced(tmp_path):
    (tmp_path / "playblast.mp4").write_bytes(b"old")
    playblast("MOVIE")
    assert files(tmp_path) == ["playblast.mp4"]
    assert bpy.data.movieclips.load(str(tmp_path / "playblast.mp4")).frame_duration == 2


def test_the_new_movie_is_saved_beside_one_that_cannot_be_replaced(tmp_path, capfd):
    (tmp_path / "playblast.mp4").mkdir()  # which no system replaces by a file
    (tmp_path / "playblast.001.mp4").write_bytes(b"old")
    playblast("MOVIE")
    beside = tmp_path / "playblast.002.mp4"
    assert (tmp_path / "playblast.001.mp4").read_bytes() == b"old"
    assert bpy.data.movieclips.load(str(beside)).frame_duration == 2
    assert f"Cannot replace playblast.mp4, which may be in use. Saved {beside} instead" in capfd.readouterr().out


def test_encoding_runs_no_handlers_and_keeps_unkeyed_edits(scene, pictures, add_handler):
    scene.camera.keyframe_insert("location", frame=1)
    bpy.context.view_layer.update()
    scene.camera.location.x = 5
    calls = []
    for name in HANDLERS:
        add_handler(name, lambda *_, name=name: calls.append(name))
    assert make_movie(pictures, (16, 16), 24, 1).is_file()
    assert (calls, scene.camera.location.x) == ([], 5)
    bpy.ops.render.render(animation=True)
    assert set(calls) == set(HANDLERS)


@pytest.mark.parametrize("format", ["MOVIE", "PNG"])
def test_a_played_rigid_body_cache_survives(scene, format):
    scene.frame_start, scene.frame_end = 5, 6
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.rigidbody.object_add()
    for frame in range(1, 21):
        scene.frame_set(frame)
    playblast(format)
    cache = scene.rigidbody_world.point_cache
    assert cache.info.startswith("20 frames") and not cache.is_outdated


START_GPU = """
import atexit, gpu
cube, calls = bpy.data.objects["Cube"], []
cube.keyframe_insert("location", frame=1)
bpy.context.view_layer.update()
cube.location.x = 5
for name in sys.argv[1:]:
    handlers = getattr(bpy.app.handlers, name)
    handlers.append(lambda *_, name=name: calls.append(name))
    atexit.register(handlers.clear)
counts = set()
sys.setprofile(lambda *_: counts.add((len(bpy.data.objects), len(bpy.data.scenes))))
installed.start_gpu()
sys.setprofile(None)
gpu.types.GPUOffScreen(1, 1).free()
assert (calls, len(counts), cube.location.x) == ([], 1, 5), (calls, counts, cube.location.x)
print("untouched")
"""


def test_starting_the_gpu_runs_no_handlers_and_leaves_the_file_alone():
    assert "untouched" in in_new_process(START_GPU, *HANDLERS)
