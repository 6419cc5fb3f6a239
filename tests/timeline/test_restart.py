"""Effects whose triggers restart them, and what a render shows before a play begins."""

import numpy as np
import pytest
from rendering import camera, staged
from support import STREAM, api, at_seconds, count, make


def restarting(*seconds, **settings):
    emitter = make(**settings)
    emitter.emberline.effect.emberline.use_restart = True
    for each in seconds:
        api.trigger(emitter, at_seconds(each))
    return emitter


@pytest.mark.parametrize("has_exact_loop", [False, True])
@pytest.mark.parametrize("prewarm", [False, True])
def test_a_second_trigger_keeps_the_flow_even(prewarm, has_exact_loop):
    emitter = restarting(0, 2, 2.5, **STREAM, life=1.005, prewarm=prewarm)
    emitter.emberline.effect.emberline.use_loop = has_exact_loop
    camera()
    with staged(1, 240) as faces:
        for seconds in (1.5, 2, 2.25, 3, 9):
            for ages in (api.particles(emitter, at_seconds(seconds)).age, faces(at_seconds(seconds))["age"][:, 0, 0]):
                assert np.sort(ages) == pytest.approx(np.arange(101) / 100, abs=1e-4)


def test_what_is_in_flight_lives_on_and_later_bursts_are_called_off():
    emitter = restarting(0, 0.5, use_bursts=True, bursts=[(0.2, 10, 3, 0.2)])
    assert count(emitter, at_seconds(5)) == (1 + 20) + (1 + 30)
    emitter.emberline.effect.emberline.use_restart = False
    assert count(emitter, at_seconds(5)) == 2 * (1 + 30)


@pytest.mark.parametrize("preset", api.library())
def test_a_second_trigger_does_not_double_a_bundled_preset_for_good(preset):
    emitter = api.add_emitter(preset)
    once = sum(count(emitter, frame) for frame in range(1000, 1100, 20))
    for frame in (1, 100):
        api.trigger(emitter, frame)
    assert sum(count(emitter, frame) for frame in range(1099, 1199, 20)) <= 1.25 * once


def test_a_render_shows_a_prewarmed_layer_only_from_its_start():
    emitter = make(**STREAM, life=1.005, prewarm=True)
    emitter.emberline.start_frame = 50
    camera()
    with staged(1, 100) as faces:
        assert [len(faces(frame)["age"]) for frame in (49, 50)] == [0, 101]
