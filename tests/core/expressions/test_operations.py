"""Every operation gives the right numbers on every back end, and has the right derivative."""

from types import SimpleNamespace
from typing import get_args

import bpy
import gpu
import numpy as np
import pytest
from bl_ext.user_default.emberline.core.expressions import expr as e
from bl_ext.user_default.emberline.core.expressions import interval_backend, numpy_backend
from bl_ext.user_default.emberline.core.expressions.derivative import derivative
from bl_ext.user_default.emberline.core.expressions.expr import Kind
from bl_ext.user_default.emberline.core.expressions.functions import contents
from bl_ext.user_default.emberline.core.expressions.glsl_backend import Writer
from bl_ext.user_default.emberline.core.expressions.interval import Interval
from bl_ext.user_default.emberline.core.expressions.operations import OPERATIONS
from bl_ext.user_default.emberline.core.expressions.packing import Layout
from bl_ext.user_default.emberline.gpu_draw import resources, sources
from bl_ext.user_default.emberline.gpu_draw.record import unpacked
from bl_ext.user_default.emberline.properties import detached
from bl_ext.user_default.emberline.properties.versions import new_material, without_anisotropy
from bl_ext.user_default.emberline.render import generated, node_backend
from bl_ext.user_default.emberline.render.builder import Builder
from gpu_readback import read_texture
from hypothesis import given, settings
from hypothesis import strategies as st
from operation_cases import CASES, GIVEN, IMAGE, KINDS, SAMPLES, TABLE, column, expected, formula
from rendering import camera, render, set_up

FORMULAS = [formula(name) for name in CASES]
OF_REPLAYS = {"stored", "raycast", "hit_normal", "hit_fraction", "hit_label"}  # see each test_replays.py


def test_the_cases_cover_the_table_and_the_table_every_operation():
    assert set(OPERATIONS) == set(get_args(e.Op))
    assert {each.op for each in contents(FORMULAS)} >= {*OPERATIONS, "call"} - OF_REPLAYS


def on_numpy(formulas=FORMULAS, samples=SAMPLES):
    whole = {"table": TABLE, "image": IMAGE}
    values = numpy_backend.evaluate(
        formulas, lambda it: whole[it.name] if it.name in whole else column(it.name, samples)
    )
    return [np.broadcast_to(each, (3, len(samples))).T for each in values]


def picture(name, pixels):
    made = bpy.data.images.new(name, *pixels.shape[1::-1], alpha=True, float_buffer=True, is_data=True)
    made.alpha_mode = "CHANNEL_PACKED"
    made.pixels = pixels.ravel().tolist()
    made.use_half_precision = False
    return made


def on_glsl():
    inputs = [getattr(GIVEN, name).input for name in KINDS]
    layout = Layout(inputs)
    writer = Writer(lambda it: unpacked(layout, it.input, "given({})") if it.detail in inputs else it)
    statements = writer.statements({f"found[{number}]": each for number, each in enumerate(FORMULAS)})
    info = sources.new_info({}, COUNT=len(CASES))
    for slot, name in enumerate(("inputs", "rows", "pixels")):
        info.sampler(slot, "FLOAT_2D", name)
    info.image(3, "RGBA32F", "FLOAT_2D", "results", qualifiers={"WRITE"})
    text = f"""
        #define given(texel) texelFetch(inputs, ivec2(texel, number), 0)
        vec3 table_row(vec3 table, int row) {{ return texelFetch(rows, ivec2(int(table.x) + row, 0), 0).xyz; }}
        vec4 texture_at(int image, vec2 uv) {{ return textureLod(pixels, uv, 0.0); }}
        {writer.definitions}
        void main() {{
          int number = min(int(gl_GlobalInvocationID.x), {len(SAMPLES) - 1}), image = 0;
          vec3 found[COUNT], table = vec3(0.0);
          {statements}
          for (int n = 0; n < COUNT; n++) {{ imageStore(results, ivec2(number, n), vec4(found[n], 1.0)); }}
        }}"""
    shader = gpu.shader.create_from_info(sources.with_compute(info, text))
    rows = layout.fill(layout.new(len(SAMPLES)), inputs, lambda it: column(it.name))
    textures = {
        "inputs": resources.upload(rows.reshape(len(SAMPLES), -1, 4)),
        "rows": resources.in_rows(len(TABLE), TABLE),
        "pixels": gpu.texture.from_image(picture("Image", IMAGE)),
    }
    results = gpu.types.GPUTexture((len(SAMPLES), len(CASES)), format="RGBA32F")
    shader.bind()
    shader.image("results", results)
    with without_anisotropy([textures["pixels"]]):
        for name, texture in reversed(textures.items()):  # on 5.3, first binding this image unbinds the others
            shader.uniform_sampler(name, texture)
        sources.dispatch(shader, len(SAMPLES))
    gpu.shader.unbind()
    return read_texture(results)[..., :3]


def mesh_object(name, vertices, faces=()):
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    obj.data.from_pydata(np.asarray(vertices).tolist(), [], faces)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def add_attribute(mesh, name, values, kind, domain):
    field = "vector" if kind == "FLOAT_VECTOR" else "value"
    mesh.attributes.new(name, kind, domain).data.foreach_set(field, np.ravel(values).tolist())


def on_geometry_nodes():
    types = {Kind.FLOAT: "FLOAT", Kind.VECTOR: "FLOAT_VECTOR", Kind.INT: "INT"}

    def build():
        b = Builder.group("Test", {"Geometry": "Geometry"}, {"Geometry": "Geometry"})
        known = {name: b.out("GeometryNodeInputNamedAttribute", name, data_type=types[KINDS[name]]) for name in KINDS}
        known["table"] = b.node("GeometryNodeObjectInfo", name="table").outputs["Geometry"]
        known["image"] = b.out("GeometryNodeInputImage", name="image")
        points = b.inputs()[0]
        for name, value in zip(CASES, node_backend.evaluate(b, FORMULAS, known.get), strict=True):
            points = b.store(points, f"is {name}", value, "FLOAT_VECTOR")
        return b.finish(points)

    obj, tree = mesh_object("Points", np.zeros((len(SAMPLES), 3))), generated.Copies().get("test operations", build)
    for name, kind in KINDS.items():
        values = column(name).astype(np.uint32).view(np.int32) if kind is Kind.INT else column(name)
        add_attribute(obj.data, name, values, types[kind], "POINT")
    tree.nodes["table"].inputs["Object"].default_value = mesh_object("Table", TABLE)
    tree.nodes["image"].image = picture("Image", IMAGE)
    obj.modifiers.new("Test", "NODES").node_group = tree
    found = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.attributes
    return [np.array([each.vector for each in found[f"is {name}"].data]) for name in CASES]


def on_shader_nodes(engine):
    """A square for each case and sample. A picture holds few digits, so the square shows its error, magnified."""
    size, error = len(CASES), e.variable("found", Kind.VECTOR) - e.variable("expected", Kind.VECTOR)

    def build():
        material = new_material(detached.data(), "Test")
        b = Builder(material.node_tree)
        names = [*KINDS, "expected", "gain", "case"]
        known = {name: b.node("ShaderNodeAttribute", attribute_name=f"the {name}").outputs["Vector"] for name in names}
        known |= {"table": node_backend.Picture("Table", rows=len(TABLE)), "image": node_backend.Picture("Image", True)}
        result = None
        for number, each in enumerate(FORMULAS):
            (known["found"],) = node_backend.evaluate(b, [each], known.get)
            shown = 0.25 + e.length(error) * e.variable("gain"), e.variable("case") > number - 0.5
            strength, is_reached = node_backend.evaluate(b, shown, known.get)
            result = b.out("ShaderNodeMixShader", is_reached, result, b.out("ShaderNodeEmission", strength))
        b.finish(result, output="ShaderNodeOutputMaterial")
        return material

    cells = [(x, y) for y in range(size) for x in range(len(SAMPLES))]
    corners = [
        (x + dx - size / 2, 0, size / 2 - y - dy) for x, y in cells for dx, dy in ((0, 0), (0, 1), (1, 1), (1, 0))
    ]
    mesh = mesh_object("Squares", corners, np.arange(len(corners)).reshape(-1, 4).tolist()).data
    for name, kind in KINDS.items():
        values = column(name).reshape(len(SAMPLES), -1)
        values = np.hstack([*np.divmod(values, 2**16), 0 * values]) if kind is Kind.INT else values
        add_attribute(
            mesh, f"the {name}", np.tile(np.broadcast_to(values, (len(SAMPLES), 3)), (size, 1)), "FLOAT_VECTOR", "FACE"
        )
    gains = [1 / each.tolerance for each in CASES.values()]
    add_attribute(mesh, "the expected", [expected(name) for name in CASES], "FLOAT_VECTOR", "FACE")
    for name, values in (("gain", gains), ("case", range(size))):
        add_attribute(mesh, f"the {name}", np.repeat(values, len(SAMPLES)), "FLOAT", "FACE")
    mesh.materials.append(material := generated.Copies().get("test shader operations", build))
    images = {
        "Image": picture("Image", IMAGE),
        "Table": picture("Table", np.pad(TABLE, ((0, 0), (0, 1)), constant_values=1)[None]),
    }
    for node in material.node_tree.nodes:
        if node.type == "TEX_IMAGE":
            node.image = images[node.label]
    set_up(engine, size * 3, 1)
    camera(width=size)
    shown = render()[1::3, 1::3, 0][:, : len(SAMPLES)].astype(float)
    return [
        expected(name) + (row[:, None] - 0.25) / gain for name, row, gain in zip(CASES, shown, gains, strict=True)
    ], shown


def results(back_end):
    if back_end in ("cycles", "eevee"):
        found, shown = on_shader_nodes(back_end)
        assert shown.min() > 0.24  # every square was shaded
    else:
        found = {"numpy": on_numpy, "GLSL": on_glsl, "geometry nodes": on_geometry_nodes}[back_end]()
    return dict(zip(CASES, found, strict=True))


@pytest.mark.parametrize(
    "back_end", ["numpy", pytest.param("GLSL", marks=pytest.mark.viewport), "geometry nodes", "cycles", "eevee"]
)
def test_each_operation(back_end, plain_filtering):
    errors = {name: np.abs(found - expected(name)).max() for name, found in results(back_end).items()}
    assert {name: error for name, error in errors.items() if not error <= CASES[name].tolerance} == {}


def moved(sample, rates, by):
    return SimpleNamespace(
        **{name: value + rates[name] * by if name in rates else value for name, value in vars(sample).items()}
    )


def test_each_derivative_is_the_slope_between_two_near_points():
    t, rates = (
        e.variable("t"),
        {"a": 0.7, "b": -1.1, "p": 0.4, "u": np.array((1, -0.5, 0.3)), "v": np.array((0.2, 0.9, -1))},
    )
    speeds = {name: e.vector(*map(float, rate)) if name in "uv" else rate for name, rate in rates.items()}
    samples = [SimpleNamespace(**vars(each), t=0) for each in SAMPLES]
    wrong = []
    for name in (name for name in CASES if not name.startswith(("sample", "calls"))):
        (moving,) = e.substitute(
            [formula(name)],
            lambda it: it + t * speeds[it.input.name] if it.op == "input" and it.input.name in speeds else it,
        )
        before, after = (expected(name, [moved(each, rates, by) for each in samples]) for by in (-1e-6, 1e-6))
        (found,) = on_numpy([derivative(moving, t)], samples)
        wrong += [] if np.allclose(found, (after - before) / 2e-6, rtol=1e-3, atol=1e-3) else [name]
    assert wrong == []


def test_a_derivative_goes_through_calls():
    before, after = (expected("calls", [moved(each, {"a": 1}, by) for each in SAMPLES]) for by in (-1e-6, 1e-6))
    (found,) = on_numpy([derivative(formula("calls"), GIVEN.a)])
    np.testing.assert_allclose(found, (after - before) / 2e-6, atol=1e-4)


def ranges(samples):
    """Those that hold the samples."""
    own = {name: column(name, samples) for name in "abpuv"} | {"table": TABLE, "image": IMAGE.reshape(-1, 4)}
    return {
        getattr(GIVEN, name).input: Interval(values.min(axis=0)[..., None, None], values.max(axis=0)[..., None, None])
        for name, values in own.items()
    }


@settings(max_examples=25)
@given(st.integers(0, len(SAMPLES) - 1), st.integers(0, len(SAMPLES) - 1), st.floats(0, 1))
def test_each_range_holds_every_value(first, second, width):
    dice, start, end = np.random.default_rng(first), vars(SAMPLES[first]), vars(SAMPLES[second])

    def between(name):
        return start[name] + (end[name] - start[name]) * width * dice.random(np.shape(start[name]))

    samples = [SimpleNamespace(**start | {name: between(name) for name in "abpuv"}) for _ in range(30)]
    for name, found in zip(CASES, interval_backend.evaluate(FORMULAS, ranges(samples)), strict=True):
        values = expected(name, samples)
        assert (found.low.ravel() - 1e-9 <= values).all() and (values <= found.high.ravel() + 1e-9).all(), name


def test_the_range_of_one_value_is_that_value():
    """So no rule gets by with giving everything."""
    inexact = ("integer", "quotient", "scramble", "lookup", "ramp", "search", "sample", "atan2 at")
    for each in SAMPLES[:6]:
        for name, found in zip(CASES, interval_backend.evaluate(FORMULAS, ranges([each])), strict=True):
            if not name.startswith(inexact):
                assert [found.low.ravel(), found.high.ravel()] == pytest.approx(expected(name, [each, each])), name


def test_a_function_is_written_once_however_often_it_is_called():
    writer = Writer()
    writer.statements({"found": formula("calls")})
    assert writer.definitions.count("cos(") == 1
    b = Builder.group("Test", {"u": "Vector", "v": "Vector", "a": "Float"}, {})
    node_backend.evaluate(b, [formula("calls")], b.inputs().__getitem__)
    (outer,) = (node.node_tree for node in b.tree.nodes if node.type == "GROUP")
    first, second = (node.node_tree for node in outer.nodes if node.type == "GROUP")
    assert first == second
