"""Sprites that both the viewport's and the renderers' tests set up."""

import numpy as np
from support import add_layer, image, make


def sheet(columns=8, rows=6):
    """Each tile's red is its number over 64. Only tile 0 has green, and only tile 47 has blue."""
    number = np.arange(columns * rows).reshape(rows, columns)
    tiles = np.dstack([number / 64, number == 0, number == 47, np.ones_like(number)])
    return image(tiles.repeat(16, 0).repeat(16, 1), is_float=True)


def blue_between_reds(order):
    """Half-transparent, on two emitters. An order of -1 makes the blue one first."""
    half = {"alpha": 0.5, "blend": "NORMAL"}
    makers = [
        lambda: add_layer(make((0, -6, 0), colors=[(1, 0, 0)], **half), offset=(0, 2, 0), colors=[(1, 0, 0)], **half),
        lambda: make((0, -5, 0), colors=[(0, 0, 1)], **half),
    ]
    for maker in makers[::order]:
        maker()
