"""Drives a real Blender window. The screenshots are saved in build/screens.

A scenario finds EMBERLINE_ACTIONS, EMBERLINE_SEED and LIMIT, the seconds after which it is stopped, in `os.environ`.
"""

import json
import math
import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import bpy
import installed
import pytest
from PIL import Image
from players import FOV, Set, at, difference, play
from support import SAMPLES, needs_samples

pytestmark = pytest.mark.window

LAUNCHER = installed.ROOT / "tools" / "blender-window"
SUITE_REFUSED, TIMED_OUT = 77, 124  # the launcher's exit statuses

CLIENT_SHOTS = ("burning", "welding", "sword_and_lightning", "missiles_and_birds", "rocks", "night", "logo")
SCENARIOS = [
    *(f"scenarios.{name}" for name in ("first_steps", "views", "path_edit", "panels", "curve_widget", "handles")),
    *(f"scenarios.{name}" for name in ("output", "example_scenes")),
    *(f"guides.{name}" for name in ("muzzle_flash", "fireworks", "campfire", "rocket_trail", "spell")),
    *(f"shots.{name}" for name in ("saving_during_an_animation", "a_busy_main_thread", "scene_strips", "a_failure")),
    *(
        f"shots.{name}"
        for name in ("saving_from_a_render_handler", "unkeyed_edits_outlast_a_save", "playback_samples_only_ahead")
    ),
    *(
        f"transparent_film.{name}"
        for name in ("render_result_keeps_its_alpha", "an_animation_that_is_saved_and_cancelled")
    ),
    *(f"rendered.{name}" for name in ("handing_over", "lamps_cycles_and_a_solid_view_beside", "within_a_shot")),
    *(f"rendered.{name}" for name in ("through_the_camera", "viewport_render_of_a_heavy_shot")),
    "random_actions.in_a_rendered_viewport",
    *(f"directing.{name}" for name in ("a_campfire_turns_blue_at_half_speed", "clicking_particles", "framing")),
    *(f"directing.{name}" for name in ("an_explosion_freezes_while_the_view_orbits", "launch_handles")),
    "directing.editing_several_layers",
    *(f"keys.{name}" for name in ("moving_a_key_in_the_timeline", "an_unkeyed_life_that_needs_more_of_the_past")),
    *(f"keys.{name}" for name in ("a_key_by_hand", "in_a_rendered_viewport", "a_driver_during_playback")),
    *(f"keys.{name}" for name in ("a_taller_flame", "linking_a_setting", "dragging_an_asset")),
    *(f"colliding.{name}" for name in ("a_roof_by_the_button_that_is_dragged_while_paused", "the_panels")),
    *(f"colliding.{name}" for name in ("a_driven_roof_and_a_keyed_gust_play", "in_a_rendered_viewport")),
    "colliding.in_render_animation_and_on_a_farm",
    *(f"objects.{name}" for name in ("a_deforming_source_plays_and_follows_a_drag", "disintegrate_by_hand")),
    *(f"objects.{name}" for name in ("in_render_animation_and_on_a_farm", "example_shots")),
    *(f"looks.{name}" for name in ("a_sequence_and_the_tools_panels", "heat_haze_in_a_rendered_viewport")),
    "shots.dragging_the_playhead_with_a_driver_that_reads_the_scene",
    *(f"sparing.{name}" for name in ("depth_is_read_only_after_a_change", "changes_show_in_playback")),
    "sparing.one_layer_compiles_in_each_redraw",
    "reports.an_export_with_differences",
    *(f"colors.{name}" for name in ("in_rec709", "in_acescg")),
    pytest.param("scenarios.samples", marks=needs_samples),
    *(pytest.param(f"client_shots.{name}", marks=pytest.mark.exhaustive) for name in CLIENT_SHOTS),
]


def launch(folder, *arguments, **environment):
    command, output = [LAUNCHER, *arguments], {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(command, cwd=folder, env=os.environ | environment, **output)


@pytest.fixture(scope="module", autouse=True)
def unpacked_blender(tmp_path_factory):
    result = launch(tmp_path_factory.mktemp("version"), "--version")
    if result.returncode == SUITE_REFUSED:
        pytest.skip(f"apt refuses Debian unstable, which has the window tests' Blender:\n{result.stdout[-600:]}")
    assert result.returncode == 0, result.stdout


def run(scenario, tmp_path):
    # That Blender sees only its working folder.
    shutil.copytree(installed.ROOT / "tests" / "window", tmp_path / "window")
    shutil.copy(installed.SCRATCH / "emberline.zip", tmp_path)
    for name in ("examples", "object_examples", "character"):
        shutil.copy(installed.ROOT / "tools" / f"{name}.py", tmp_path / "window")
    if scenario == "scenarios.samples":
        shutil.copytree(SAMPLES[0].parent, tmp_path / "samples", copy_function=shutil.copyfile)
    result = launch(tmp_path, "--enable-event-simulate", "-P", "window/driver.py", "--", scenario)
    screens = installed.ROOT / "build" / "screens"
    screens.mkdir(parents=True, exist_ok=True)
    for path in tmp_path.glob("*.ppm"):
        Image.open(path).save(screens / f"{path.stem}.png")
    for path in tmp_path.glob("*.png"):
        shutil.copy(path, screens)
    if result.returncode == TIMED_OUT:
        pytest.fail(f"{result.stdout[-6000:]}\nOut of time. LIMIT sets the seconds.", pytrace=False)
    if "SCENARIO PASSED" not in result.stdout or "Traceback" in result.stdout or "Error" in result.stdout:
        pytest.fail(result.stdout[-6000:], pytrace=False)


def in_cycles(place, path):
    """With the viewport's one sample in the middle of each pixel."""
    scene = bpy.context.scene
    scene.camera.matrix_world, scene.camera.data.angle = place.view.inverted(), math.radians(FOV)
    scene.render.resolution_x = scene.render.resolution_y = place.size
    scene.render.engine, scene.render.filepath, scene.render.dither_intensity = "CYCLES", str(path), 0
    scene.cycles.samples, scene.cycles.filter_width, scene.cycles.use_denoising = 2, 0.01, False
    scene.view_settings.view_transform = "Standard"
    bpy.ops.render.render(write_still=True)
    return Image.open(path)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_in_a_window(scenario, tmp_path):
    run(scenario, tmp_path)


@pytest.mark.exhaustive
@pytest.mark.usefixtures("chromium")
def test_a_hit_and_a_shield_are_the_same_in_the_viewport_a_render_and_both_games(tmp_path):
    run("client_shots.hit_and_shield", tmp_path)
    place, found = Set((2, -4, 1.5), (0, 0, 0.3), size=160), {}
    for name in ("Hit", "Shield"):
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
        scene = bpy.context.scene
        bpy.data.batch_remove([each for each in scene.objects if each.name not in (name, "Camera")] + [scene.world])
        scene.objects[name].location, scene.render.anisotropic_filter = (0, 0, 0), "FILTER_0"
        (folder := tmp_path / name).mkdir()
        for suffix in (".js", ".tscn"):
            shutil.copy(tmp_path / f"{name}{suffix}", folder / f"effect{suffix}")
        shown = {each: play(each, None, folder, place, at(4))[0]["picture"] for each in ("three", "forward_plus")}
        found |= {(name, key): difference(each, place.viewport(4), place) for key, each in shown.items()}
        large = place._replace(size=800)  # Cycles has no mipmaps, so it differs where textures are shown small
        expected = large.viewport(4)
        found[name, "Cycles"] = difference(in_cycles(large, folder / "render.png"), expected, large, f"Cycles {name}")
    print(found)
    assert max(found.values()) < 4


def test_random_actions_change_nothing_that_a_twin_with_no_emitters_keeps(tmp_path):
    names = ("with_emitters", "twin")
    with ThreadPoolExecutor() as pool:
        first = pool.submit(run, f"random_actions.{names[0]}", tmp_path / names[0])
        time.sleep(5)  # two that start at once can pick the same display
        run(f"random_actions.{names[1]}", tmp_path / names[1])
        first.result()
    logs = [list(map(json.loads, (tmp_path / name / "states.jsonl").read_text().splitlines())) for name in names]
    assert len(logs[0]) == int(os.environ.get("EMBERLINE_ACTIONS", "120"))
    for ours, twins in zip(*logs, strict=True):
        assert ours == twins


def test_a_scenario_gets_its_settings_and_is_stopped_at_the_limit(tmp_path):
    settings = {"EMBERLINE_ACTIONS": "12", "EMBERLINE_SEED": "34", "LIMIT": "5"}
    script = f"import os, time; print(*map(os.environ.get, {list(settings)}), flush=True); time.sleep(60)"
    result = launch(tmp_path, "--python-expr", script, **settings)
    assert "12 34 5" in result.stdout
    assert result.returncode == TIMED_OUT
