"""Curves and ramps are sampled from their points alone, and agree with Blender's own evaluation."""

from dataclasses import replace
from typing import get_args

import bpy
import numpy as np
import pytest
from bl_ext.user_default.emberline.core.model.curve_sampling import Extend, Handle
from bl_ext.user_default.emberline.core.model.curves import Curve, Ramp
from bl_ext.user_default.emberline.core.model.ramp_sampling import ColorMode, HueInterpolation, Interpolation
from bl_ext.user_default.emberline.properties import widgets
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import PLAIN, api, assert_same, at_seconds, configure, layer_of, layers_of, make, reopen, widget

PLACES = np.linspace(0, 1, 257).tolist()


def numbers(low, high):
    """Round numbers come often, so that points coincide and samples fall exactly on them."""
    return st.one_of(
        st.sampled_from([0.0, 0.5, 1.0]),
        st.integers(10 * low, 10 * high).map(lambda tenths: tenths / 10),
        st.integers(10**6 * low, 10**6 * high).map(lambda millionths: millionths / 10**6),
    )


def choices(menu):
    return st.sampled_from(get_args(menu))


@st.composite
def curves(draw):
    place = numbers(*draw(st.sampled_from([(0, 1), (-2, 3)])))
    points = draw(st.lists(st.tuples(place, place, choices(Handle)), min_size=2, max_size=8))
    left, right = draw(st.one_of(st.just((0, 1)), st.tuples(numbers(-2, 3), numbers(-2, 3)).map(sorted)))
    curve = Curve(tuple(points), draw(choices(Extend)))
    if draw(st.booleans()):
        return replace(curve, clip=(left, 0, right, 1))
    return replace(curve, clip=None, unclipped_range=(left, right))


@st.composite
def ramps(draw, modes):
    channel = numbers(0, draw(st.sampled_from([1, 4])))
    stops = draw(st.lists(st.tuples(numbers(0, 1), channel, channel, channel, channel), min_size=1, max_size=7))
    return Ramp(tuple(sorted(stops)), draw(choices(Interpolation)), draw(modes), draw(choices(HueInterpolation)))


def assert_agrees_with_blender(layer, value):
    name = "size_curve" if isinstance(value, Curve) else "color_ramp"
    widgets.remove(layer, name)
    widgets.create(layer, name, value)
    node = widget(layer, name)
    if isinstance(value, Curve):
        expected = np.array([node.mapping.evaluate(node.mapping.curves[0], x) for x in PLACES])
    else:
        expected = np.array([node.color_ramp.evaluate(x)[:] for x in PLACES])
    for samples in (value.samples, widgets.read(layer, name).samples):
        assert samples.shape == expected.shape
        assert np.isfinite(samples).all()
        is_defined = np.isfinite(expected)
        np.testing.assert_allclose(samples[is_defined], expected[is_defined], rtol=1e-6, atol=1e-6)


def test_curves_agree_with_blender():
    layer = layer_of(make())

    @settings(max_examples=600)
    @given(curves())
    @example(Curve(((0.5, 0, "AUTO"), (0.5, 1, "AUTO"), (0.5, 0, "AUTO"))))  # no tangent
    @example(Curve(((0.5, 0, "VECTOR"), (0.5, 1, "VECTOR")), "EXTRAPOLATED"))  # vertical ends
    @example(Curve(((0.5, 1, "VECTOR"), (0.5, 1, "VECTOR")), "EXTRAPOLATED"))  # handles of no length
    @example(Curve(((0.5, 0, "AUTO"), (0.5, 1, "AUTO")), clip=(0.5, 0, 0.5, 1)))  # a table of no width
    def check(curve):
        assert_agrees_with_blender(layer, curve)

    check()


@pytest.mark.parametrize("mode", get_args(ColorMode))
def test_ramps_agree_with_blender(mode):
    layer = layer_of(make())

    @settings(max_examples=300)
    @given(ramps(st.just(mode)))
    @example(Ramp(((0, 1, 0, 0, 1), (1, 0, 1, 1, 1)), color_mode=mode))  # opposite hues
    @example(Ramp(((0, 1, 0, 0, 1), (1, 1, 0, 0, 1)), color_mode=mode, hue_interpolation="FAR"))  # a full circle
    @example(Ramp(((0, 2, 0, 0, 1), (1, 0, 1, 0, 1)), color_mode=mode))  # no saturation in HSL
    def check(ramp):
        assert_agrees_with_blender(layer, ramp)

    check()


def test_points_that_a_script_left_unsorted_or_outside_are_read_as_the_widget_puts_them():
    layer = layer_of(make())
    points = widget(layer, "size_curve").mapping.curves[0].points
    points.new(0.5, 3)
    assert [point[:2] for point in widgets.read(layer, "size_curve").points] == [(0, 0), (0.5, 1), (1, 1)]
    points[0].location = (0.75, 0)
    assert [point[:2] for point in widgets.read(layer, "size_curve").points] == [(0.5, 1), (0.75, 0), (1, 1)]


def with_bare_layer(**settings):
    """An emitter whose one layer has no curve or ramp nodes."""
    emitter = api.add_emitter()
    layers_of(emitter).clear()
    configure(layers_of(emitter).add(), **PLAIN | settings)
    return emitter


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_layer_without_nodes_and_a_default_curve_leave_each_other_alone(order):
    emitters = with_bare_layer(use_size_curve=True), make(use_size_curve=True)
    sizes = {index: api.particles(emitters[index], at_seconds(2.5)).size[0] for index in order}
    assert sizes == pytest.approx({0: 1, 1: 0.25})


def test_a_layer_without_nodes_keeps_its_particles_when_saved_or_exported(tmp_path):
    emitter = with_bare_layer(use_size_curve=True, use_alpha_curve=True, use_color_ramp=True)
    before, name = api.particles(emitter, at_seconds(2.5)), emitter.name
    assert [*before.size, *before.color[0]] == [1] * 5
    assert_same(api.particles(api.from_text(api.to_text(emitter)[0]), at_seconds(2.5)), before)
    assert api.to_text(emitter, "WAWA")
    reopen(tmp_path)
    assert_same(api.particles(bpy.data.objects[name], at_seconds(2.5)), before)
