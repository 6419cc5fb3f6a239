"""Writes pixels to PNG and OpenEXR exactly as given. Blender's own writers would convert colour and alpha."""

import struct
import zlib
from typing import Any

import numpy as np


def to_bytes(values: Any) -> Any:
    return np.rint(np.clip(values, 0, 1) * 255).astype(np.uint8)


def png(pixels: Any, level: int = 6) -> bytes:
    """From rows of eight-bit RGB or RGBA, top row first."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    height, width, channels = pixels.shape
    rows = np.ascontiguousarray(pixels).reshape(height, -1)
    # Filter 2 stores each row as its difference from the one above.
    filtered = np.pad(np.diff(rows, axis=0, prepend=rows[:1] * 0), ((0, 0), (1, 0)), constant_values=2)
    header = struct.pack(">2I5B", width, height, 8, {3: 2, 4: 6}[channels], 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(filtered.tobytes(), level)) + chunk(b"IEND", b"")


def exr(pixels: Any) -> bytes:
    """From rows of RGBA, top row first, as uncompressed half floats."""

    def attribute(name: str, kind: str, data: bytes) -> bytes:
        return f"{name}\0{kind}\0".encode() + struct.pack("<i", len(data)) + data

    height, width, _ = pixels.shape
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    channels = b"".join(name.encode() + b"\0" + struct.pack("<4i", 1, 0, 1, 1) for name in "ABGR") + b"\0"
    header = b"".join((
        struct.pack("<2i", 20000630, 2),
        attribute("channels", "chlist", channels),
        attribute("compression", "compression", b"\0"),
        attribute("dataWindow", "box2i", window),
        attribute("displayWindow", "box2i", window),
        attribute("lineOrder", "lineOrder", b"\0"),
        attribute("pixelAspectRatio", "float", struct.pack("<f", 1)),
        attribute("screenWindowCenter", "v2f", struct.pack("<2f", 0, 0)),
        attribute("screenWindowWidth", "float", struct.pack("<f", 1)),
        b"\0",
    ))
    planes = np.clip(pixels[..., ::-1], -65504, 65504).transpose(0, 2, 1).astype("<f2")
    lines = [struct.pack("<2i", y, 8 * width) + planes[y].tobytes() for y in range(height)]
    offsets = len(header) + 8 * height + np.arange(height) * len(lines[0])
    return header + offsets.astype("<u8").tobytes() + b"".join(lines)
