"""The color of each pixel of a particle. The viewport, EEVEE and Cycles are held to the same expected pictures.

Those follow Porter and Duff's "over" and "plus" on premultiplied color, the sRGB standard and Lambert's cosine law.
"""

import math
from typing import NamedTuple

import bpy
import numpy as np
import pictures
import pytest
from references import smoothstep
from rendering import ENGINES, camera, render, set_up
from support import FRONT, STREAM, api, at_seconds, image, make, seen

PIXELS = 16  # across a swatch, which is 1 m wide
CELL = 20  # pixels from one swatch to the next
WALL, WALL_GAP = np.array((0.1, 0.4, 0.2)), 0.5  # its color, and its distance behind the swatches
TINT, ALPHA = np.array((0.9, 0.5, 0.7)), 0.8

U, V = np.meshgrid((np.arange(PIXELS) + 0.5) / PIXELS, 1 - (np.arange(PIXELS) + 0.5) / PIXELS)
RADIUS = np.hypot(2 * U - 1, 2 * V - 1)

pytestmark = pytest.mark.usefixtures("plain_filtering")


class Swatch(NamedTuple):
    settings: dict
    expected: np.ndarray  # premultiplied RGBA, before the layer's color and alpha
    scale: float = 1  # of the emitter


def white(coverage):
    return np.broadcast_to(coverage, U.shape)[..., None] * np.ones(4)


def glow(radius):
    """The profile that files saved since version 1 rely on."""
    return np.clip(1 - radius**2, 0, None) ** 2 / (1 + 12 * radius**2)


def enlarged(blocks, factor=PIXELS // 2):
    return blocks.repeat(factor, 0).repeat(factor, 1)


def premultiplied(straight):
    return np.dstack([straight[..., :3] * straight[..., 3:], straight[..., 3]])


def random_blocks(rows, columns):
    """Straight RGBA that eight bits hold exactly. Neighbors differ much in alpha."""
    blocks = np.random.default_rng(rows).integers(0, 256, (rows, columns, 4)) / 255
    blocks[..., 3] = np.resize([1, 0.2, 0.6, 0.8, 0.4], (rows, columns))
    return blocks


def textured(pixels, is_float=True):
    """Floats are linear and premultiplied, as in an EXR file. Bytes are sRGB and straight, as in a PNG file."""
    texture = image(pixels, is_float=is_float, alpha_mode="PREMUL" if is_float else "STRAIGHT")
    return {"appearance": "TEXTURE", "texture": texture}


def turned(angle):
    """A free quad that faces the view, and is then turned about its own upright axis."""
    angles = (math.pi / 2, angle, 0)
    return {"orientation": "MESH", "use_rotation": True, "rotation_min": angles, "rotation_max": angles}


def masks():
    rising = {"speed": 1, "direction": (0, 0, 1), "offset": (0, 0, -0.5)}
    ribbon = rising | STREAM | {"orientation": "RIBBON", "rate": 50, "life": 1}
    no_head = {"use_proportions": True, "proportions": (0, 0, 0)}
    trail = {"use_trail": True, "trail_length": 1, "trail_segments": 144, "trail_width": 1, "trail_alpha": 0.75}
    blocks = premultiplied(random_blocks(2, 2))
    return {
        "square": Swatch({}, white(1)),
        "additive square": Swatch({"blend": "ADDITIVE", "intensity": 2}, white(1) * (2, 2, 2, 1)),
        "disc": Swatch({"appearance": "DISC"}, white(RADIUS < 1)),
        "glow": Swatch({"appearance": "GLOW"}, white(glow(RADIUS))),
        "additive glow": Swatch({"appearance": "GLOW", "blend": "ADDITIVE"}, white(glow(RADIUS))),
        "opaque square": Swatch({"alpha": 1}, white(1)),
        "opaque disc": Swatch(turned(0) | {"alpha": 1, "appearance": "DISC"}, white(RADIUS < 1)),
        "glowing ribbon": Swatch(ribbon | {"appearance": "GLOW"}, white(glow(2 * U - 1))),
        "a ribbon has no front": Swatch(ribbon | {"sides": "FRONT"}, white(1)),
        "a ribbon has no back": Swatch(ribbon | {"sides": "BACK"}, white(1)),
        "ribbon of discs": Swatch(ribbon | {"appearance": "DISC"}, white(1)),
        # The picture's top is at the newest particle, which is the lowest.
        "textured ribbon": Swatch(ribbon | textured(enlarged(blocks)), enlarged(blocks)[::-1, ::-1]),
        # A trail narrows to 0.3 of its width, and fades with the square of the way along it.
        "trail": Swatch(rising | no_head | trail, white(0.75 * V**2 * glow((2 * U - 1) / (0.3 + 0.7 * V)))),
        "soft": Swatch({"use_soft": True, "soft_distance": 2}, white(smoothstep(WALL_GAP / 2))),
        "soft, far from the wall": Swatch({"use_soft": True, "soft_distance": 0.2}, white(1)),
        "soft, on a scaled emitter": Swatch(
            {"use_soft": True, "soft_distance": 1.5, "size": 2}, white(smoothstep(WALL_GAP / 0.75)), 0.5
        ),
        "soft texture": Swatch(
            textured(enlarged(blocks)) | {"use_soft": True, "soft_distance": 1}, enlarged(blocks) * 0.5
        ),
    }


def textures():
    straight = enlarged(random_blocks(2, 2))
    linear = premultiplied(straight)
    decoded = premultiplied(np.dstack([pictures.from_srgb(straight[..., :3]), straight[..., 3]]))
    floats, in_bytes = textured(linear), textured(straight, is_float=False)
    bpy.ops.mesh.primitive_plane_add(location=(99, 0, 0))
    plane = bpy.context.object
    for corner in plane.data.uv_layers[0].data:
        corner.uv *= 2
    return {
        "float texture": Swatch(floats, linear),
        "channel-packed floats": Swatch(
            floats | {"texture": image(straight, "Packed", True, "CHANNEL_PACKED")}, linear
        ),
        "byte texture": Swatch(in_bytes, decoded),
        "additive texture": Swatch(in_bytes | {"blend": "ADDITIVE"}, decoded),
        "only a texture's alpha": Swatch(in_bytes | {"use_texture_color": False}, white(straight[..., 3])),
        "alpha above 1": Swatch(textured([[(0, 0, 0, 2)]]), white(1) * (0, 0, 0, 1)),
        "no texture chosen": Swatch({"appearance": "TEXTURE"}, white(1)),
        "a mesh's UVs repeat": Swatch(floats | turned(0) | {"mesh": plane}, np.tile(linear[::2, ::2], (2, 2, 1))),
        "magnified texture": Swatch(textured([[(1, 0, 0, 1)], [(0, 0, 1, 1)]]), red_over_blue()),
        "both sides, from behind": Swatch(floats | turned(math.pi), linear[:, ::-1]),
        "front, from the front": Swatch(turned(0) | {"sides": "FRONT"}, white(1)),
        "front, from behind": Swatch(turned(math.pi) | {"sides": "FRONT"}, white(0)),
        "back, from the front": Swatch(turned(0) | {"sides": "BACK"}, white(0)),
        "back, from behind": Swatch(turned(math.pi) | {"sides": "BACK"}, white(1)),
        "opaque front, from behind": Swatch(turned(math.pi) | {"sides": "FRONT", "alpha": 1}, white(0)),
        "a billboard's front": Swatch({"sides": "FRONT"}, white(1)),
        "a billboard's back": Swatch({"sides": "BACK"}, white(0)),
    }


def red_over_blue():
    """Two texels: linear between their centers, and level from there to the edges."""
    red = np.interp(V, (0.25, 0.75), (0, 1))
    return np.dstack([red, 0 * red, 1 - red, np.ones_like(red)])


def flipbooks():
    """At an age of one second, from a sheet of three tiles by two."""
    straight = enlarged(random_blocks(4, 6))
    linear = premultiplied(np.dstack([pictures.from_srgb(straight[..., :3]), straight[..., 3]]))
    tiles = [tile for row in np.vsplit(linear, 2) for tile in np.hsplit(row, 3)]
    grid = {"use_flipbook": True, "columns": 3, "rows": 2, "flipbook_mode": "RATE"}
    sheet, plain = textured(straight, is_float=False) | grid, premultiplied(random_blocks(2, 3))
    small = textured(enlarged(plain, 2)) | grid
    return {
        "first row": Swatch(sheet | {"flipbook_rate": 1}, tiles[1]),
        "second row": Swatch(sheet | {"flipbook_rate": 5}, tiles[5]),
        "from one row into the next": Swatch(sheet | {"flipbook_rate": 2.25}, 0.75 * tiles[2] + 0.25 * tiles[3]),
        "from the last used tile into the first": Swatch(
            sheet | {"flipbook_rate": 9.75, "tiles": 5}, 0.25 * tiles[4] + 0.75 * tiles[0]
        ),
        "unblended": Swatch(sheet | {"flipbook_rate": 3.75, "use_tile_blend": False}, tiles[3]),
        "over the life": Swatch(sheet | {"flipbook_mode": "LIFE", "life": 4}, (tiles[1] + tiles[2]) / 2),
        "the end of the life": Swatch(sheet | {"flipbook_mode": "LIFE", "life": 1.05}, tiles[5]),
        "no bleeding from above": Swatch(small | {"flipbook_rate": 4}, white(1) * plain[1, 1]),
        "no bleeding from below": Swatch(small | {"flipbook_rate": 1}, white(1) * plain[0, 1]),
    }


def before_the_wall(renderer, size):
    """The scene at one second, in front of a wall that shows its own color."""
    width, frame = size / PIXELS, at_seconds(1)
    if renderer not in ENGINES:
        return seen(frame, width, size, background=(*WALL, 1), depth=0.5 + (10 + WALL_GAP) / 2000)
    set_up(renderer, size, 1)
    camera(width=width)
    bpy.ops.mesh.primitive_plane_add(size=50, location=(0, WALL_GAP, 0), rotation=(math.pi / 2, 0, 0))
    bpy.context.object.data.materials.append(paint := bpy.data.materials.new("Wall"))
    paint.use_nodes = True
    color = paint.node_tree.nodes.new("ShaderNodeRGB").outputs[0]
    color.default_value = (*WALL, 1)
    paint.node_tree.links.new(color, paint.node_tree.nodes["Material Output"].inputs[0])
    return render(frame)


@pytest.mark.parametrize(
    "renderer",
    [*(pytest.param(each, marks=pytest.mark.viewport) for each in ("viewport", "sorted viewport")), *ENGINES],
)
@pytest.mark.parametrize("chart", [masks, textures, flipbooks])
def test_every_pixel_of_a_chart(chart, renderer):
    """Unsorted layers each have a shader of their own in the viewport, and sorted ones share one."""
    swatches = chart()
    across = math.ceil(math.sqrt(len(swatches)))
    expected = np.tile(WALL, (across * CELL, across * CELL, 1))
    cells = {}
    for number, (name, swatch) in enumerate(swatches.items()):
        row, column = divmod(number, across)
        x, z = ((each - (across - 1) / 2) * CELL / PIXELS for each in (column, row))
        settings = {"colors": [TINT], "alpha": ALPHA, "blend": "NORMAL", "sort": renderer != "viewport"}
        settings |= swatch.settings
        make((x, 0, -z), **settings).scale = (swatch.scale,) * 3
        source = swatch.expected * (*TINT, 1) * settings["alpha"]
        shows_through = 1 - source[..., 3:] if settings["blend"] == "NORMAL" else 1
        cells[name] = np.s_[row * CELL : (row + 1) * CELL, column * CELL : (column + 1) * CELL]
        margin = (CELL - PIXELS) // 2
        expected[cells[name]][margin:-margin, margin:-margin] = source[..., :3] + WALL * shows_through
    error = np.abs(before_the_wall(renderer, len(expected))[..., :3] - expected)
    wrong = [f"{name}: {error[cell].max():.3f}" for name, cell in cells.items() if not error[cell].max() < 0.01]
    assert not wrong, "\n".join(wrong)


LIT = {"shading": "LIT", "blend": "NORMAL", "colors": [TINT], "alpha": ALPHA}


def in_sunlight(engine, degrees, *layers):
    """The share of its color that each layer shows. Under a sun of strength pi, white that faces it has radiance 1."""
    scene = set_up(engine, 8, 64 if engine == "cycles" else 1)
    scene.cycles.max_bounces = 0
    emitters = [make((2 * number - 3, 0, 0), size=2, **LIT | each) for number, each in enumerate(layers)]
    camera(width=8)
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    scene.collection.objects.link(sun)
    sun.data.energy, sun.data.angle, sun.data.use_shadow = math.pi, 0, False
    sun.rotation_euler = (math.pi / 2, 0, math.radians(degrees))
    shown = render()[3:5, :, :3].reshape(2, 4, 2, 3).mean(axis=(0, 2))
    bpy.data.batch_remove([sun, *emitters])
    return shown[: len(layers)] / (TINT * ALPHA)


@pytest.mark.parametrize("engine", ENGINES)
def test_either_side_of_a_lit_face_follows_the_cosine_law(engine):
    faces = [turned(math.radians(degrees)) for degrees in (30, 210, -45)]
    found = in_sunlight(engine, 75, *faces, {"shading": "EMISSIVE"})
    np.testing.assert_allclose(found, np.outer((0.5**0.5, 0.5**0.5, 0, 1), np.ones(3)), atol=0.02)


DARK_FROM_BEHIND = pytest.mark.xfail(
    bpy.app.version < (5, 0), strict=True, reason="EEVEE 4.5 lets little light through a blended Translucent BSDF"
)


@pytest.mark.parametrize("engine", [pytest.param("eevee", marks=DARK_FROM_BEHIND), "cycles"])
def test_a_lit_sprite_sends_half_of_the_light_each_way(engine):
    for degrees, cosine in ((0, 1), (60, 0.5), (180, 1)):
        np.testing.assert_allclose(in_sunlight(engine, degrees, {}), cosine / 2, atol=0.02)


@pytest.mark.viewport
@pytest.mark.parametrize("sort", [False, True])
@pytest.mark.parametrize("projection", [pictures.orthographic(4), pictures.perspective()], ids=["flat", "perspective"])
def test_the_viewport_lights_faces_from_over_the_left_shoulder(projection, sort):
    """In a scene with no light. A quarter is ambient. The lamp turns with the view, and lights a sprite by itself."""
    lamp = np.array((-0.36, 0.48, 0.8))  # to the right, up, and toward the eye

    def shade(view=FRONT, **settings):
        emitter = make(**LIT | settings, sort=sort)
        if sort:  # with a second kind of layer, so that the two share a shader
            make((1.2, 0, 1.2), blend="NORMAL", alpha=0.5, appearance="GLOW", size=0.1)
        found = pictures.picture(api, view, projection, linear=True)[64, 64]
        bpy.data.objects.remove(emitter)
        assert found[3] == pytest.approx(ALPHA, abs=2e-3)
        return found[:3] / (TINT * ALPHA)

    for angle in (0, -0.9, 0.9, 1.3):
        expected = 0.25 + 0.75 * max(lamp @ (math.sin(angle), 0, math.cos(angle)), 0)
        for side in (0, math.pi):
            assert shade(**turned(angle + side)) == pytest.approx(expected, abs=5e-3), (angle, side)
    from_above = shade(pictures.look_at((0, -6, 8)), **turned(0))
    assert from_above == pytest.approx(0.25 + 0.75 * lamp @ (0, -0.8, 0.6), abs=5e-3)
    assert shade() == pytest.approx(lamp[2], abs=5e-3)
    assert shade(shading="MATERIAL") == pytest.approx(lamp[2], abs=5e-3)
    assert shade(shading="EMISSIVE", **turned(0.9)) == pytest.approx(1, abs=5e-3)
