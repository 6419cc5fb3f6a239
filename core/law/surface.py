"""What varies across one particle: its mask, its place in a flipbook and its soft edge."""

from ..expressions.expr import Expr, floor, lift, maximum, minimum, select, smooth, vector


def _glow(radius_squared: Expr) -> Expr:
    return maximum(1 - radius_squared, 0) ** 2 / (1 + radius_squared * 12)


def coverage(mask: str, uv: Expr) -> Expr:
    """The factor on alpha, apart from any texture. A BAND is a ribbon's glow, and a TAIL is a trail's."""
    across, along = (uv.x * 2 - 1) ** 2, (uv.y * 2 - 1) ** 2
    match mask:
        case "DISC":
            return select(across + along < 1, 1, 0)
        case "GLOW":
            return _glow(across + along)
        case "BAND":
            return _glow(across)
        case "TAIL":
            return _glow(across) * uv.y * uv.y
    return lift(1)


def inset(uv: Expr, margin: Expr) -> Expr:
    """Keeps a look-up off the edge of a tile, where filtering would bring in its neighbour."""
    return vector(minimum(maximum(uv.x, margin.x), 1 - margin.x), minimum(maximum(uv.y, margin.y), 1 - margin.y), 0)


def flipbook(uv: Expr, tile: Expr, grid: Expr) -> tuple[Expr, Expr, Expr]:
    """Two places in the texture, and how much of the second shows. `grid` is (columns, rows, tiles used)."""

    def place(number: Expr) -> Expr:
        row = floor((number + 0.5) / grid.x)
        return vector((number - row * grid.x + uv.x) / grid.x, (grid.y - 1 - row + uv.y) / grid.y, 0)

    first = floor(tile + 1e-5)  # a renderer's interpolation may leave a whole number just short
    return place(first), place(select(first + 1.5 < grid.z, first + 1, 0)), maximum(tile - first, 0)


def softness(gap: Expr, distance: Expr) -> Expr:
    """The factor on alpha, for a point that is `gap` in front of a surface."""
    return smooth(gap / distance)
