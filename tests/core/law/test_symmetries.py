"""Physics has no favorite place, direction or unit of length, so an effect moves, turns and scales with its emitter."""

import numpy as np
import pictures
import pytest
from mathutils import Euler
from support import FRONT, api, at_seconds, make

CLOUD = {"count": 30, "volume": (2, 2, 2), "offset": (0.5, 0, 1), "speed": (1, 4)}
# These have only the emitter's axes. The others also have the world's.
TURNING = {
    "orbit": {"use_orbit": True, "vortex": 0.8, "orbit_pull": 0.3},
    "attraction": {"use_attraction": True, "attraction_point": (1, -2, 0.5)},
    "mesh": {"orientation": "MESH", "use_rotation": True, "spin_max": (1, 2, 3)},
}
FEATURES = TURNING | {
    "gravity and wind": {"gravity": (1, 0, -3), "use_drag": True, "wind": (0, 2, 0)},
    "turbulence": {"use_turbulence": True},
    "ground": {"gravity": (0, 0, -20), "use_ground": True, "ground_space": "EMITTER", "ground_height": -1},
    "by speed": {"use_size_by_speed": True, "use_color_by_speed": True},
    "stretch": {"orientation": "STRETCHED"},
    "trail": {"use_trail": True},
}


def quads(emitter):
    return api.quads(emitter, at_seconds(1.3), FRONT, pictures.orthographic(4))


@pytest.mark.parametrize("name", FEATURES)
def test_moving_and_scaling_the_emitter_moves_and_scales_all_that_is_drawn(name):
    emitter = make(**CLOUD | FEATURES[name])
    before = quads(emitter)
    emitter.location, emitter.scale = (1.3, -0.7, 2.1), (0.25,) * 3
    after = quads(emitter)
    np.testing.assert_allclose(after.corners, before.corners / 4 + (1.3, -0.7, 2.1), atol=1e-4)
    np.testing.assert_allclose(after.color, before.color, atol=1e-4)


@pytest.mark.parametrize("name", TURNING)
def test_turning_the_emitter_turns_all_that_is_drawn(name):
    emitter = make(**CLOUD | TURNING[name] | {"orientation": "MESH"})
    before = quads(emitter)
    emitter.rotation_euler = turn = Euler((0.4, -1.1, 2.3))
    np.testing.assert_allclose(quads(emitter).corners, before.corners @ np.array(turn.to_matrix()).T, atol=1e-4)
