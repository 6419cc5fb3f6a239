"""Runs inside Blender for `demo.py`: installs the zip that is the last argument, and plays the demo scene."""

import sys
from pathlib import Path

import bpy


def show(archive: str) -> None:
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    import examples

    window = bpy.context.window_manager.windows[0]
    area = next(each for each in window.screen.areas if each.type == "VIEW_3D")
    with bpy.context.temp_override(window=window, area=area):
        bpy.data.batch_remove(list(bpy.data.objects))
        examples.demo()
        space = area.spaces.active
        space.show_region_ui, space.region_3d.view_perspective, space.region_3d.view_camera_zoom = True, "CAMERA", 20
        bpy.ops.screen.animation_play()


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent))
    bpy.context.preferences.view.show_splash = False
    bpy.app.timers.register(lambda: show(sys.argv[-1]), first_interval=0.2)
