"""Image files: their sizes, and writing pixels to PNG and OpenEXR exactly as given, which Blender's writers do not."""

import contextlib
import struct
import zlib
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ..core.model.limits import MAX_IMAGE_SIDE, MAX_PIXELS
from .datatypes import ByteArray, FloatArray
from .errors import FieldError

_WINDOW = b"dataWindow\0box2i\0"


def size_of(data: bytes) -> tuple[int, int] | None:
    """From the header of a PNG, JPEG or OpenEXR file; None for anything else."""
    with contextlib.suppress(struct.error):
        if data.startswith(b"\x89PNG"):
            return struct.unpack_from(">2I", data, 16)
        if data.startswith(b"v/1\x01") and (at := data.find(_WINDOW)) > 0:
            left, top, right, bottom = struct.unpack_from("<4i", data, at + len(_WINDOW) + 4)
            return abs(right - left) + 1, abs(bottom - top) + 1
        if data.startswith(b"\xff\xd8"):
            return _jpeg_size(data)
    return None


def _jpeg_size(data: bytes) -> tuple[int, int] | None:
    at = 2
    for _ in range(1000):
        marker, length, _, height, width = struct.unpack_from(">2HB2H", data, at)
        if marker in (0xFFC0, 0xFFC1, 0xFFC2):
            return width, height
        at += 2 + length
    return None


def check_sizes(files: Mapping[str, bytes]) -> None:
    """Refuses images, each under its field's path, before a decoder is asked to make room for them."""
    pixels = 0
    for path, data in files.items():
        size = size_of(data)
        if size is None:
            raise FieldError(path, "not an image: expected a PNG, JPEG or OpenEXR file")
        pixels += size[0] * size[1]
        if max(size) > MAX_IMAGE_SIDE:
            raise FieldError(path, f"{size[0]} by {size[1]} pixels; the limit is {MAX_IMAGE_SIDE} on a side")
        if pixels > MAX_PIXELS:
            raise FieldError(path, f"the images together have more than {MAX_PIXELS:,} pixels")


def to_bytes(values: ArrayLike) -> ByteArray:
    return np.rint(np.clip(values, 0, 1) * 255).astype(np.uint8)


def png(pixels: ByteArray, level: int = 6) -> bytes:
    """From rows of eight-bit RGB or RGBA, top row first."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    height, width, channels = pixels.shape
    rows = np.ascontiguousarray(pixels).reshape(height, -1)
    # Filter 2 stores each row as its difference from the one above.
    filtered = np.pad(np.diff(rows, axis=0, prepend=np.zeros_like(rows[:1])), ((0, 0), (1, 0)), constant_values=2)
    header = struct.pack(">2I5B", width, height, 8, {3: 2, 4: 6}[channels], 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(filtered.tobytes(), level))
        + chunk(b"IEND", b"")
    )


def exr(pixels: FloatArray) -> bytes:
    """From rows of RGBA, top row first, as uncompressed half floats."""

    def attribute(name: str, kind: str, data: bytes) -> bytes:
        return f"{name}\0{kind}\0".encode() + struct.pack("<i", len(data)) + data

    height, width, _ = pixels.shape
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    channels = b"".join(name.encode() + b"\0" + struct.pack("<4i", 1, 0, 1, 1) for name in "ABGR") + b"\0"
    header = b"".join(
        (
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
        )
    )
    planes = np.clip(pixels[..., ::-1], -65504, 65504).transpose(0, 2, 1).astype("<f2")
    lines = [struct.pack("<2i", y, 8 * width) + planes[y].tobytes() for y in range(height)]
    offsets = len(header) + 8 * height + np.arange(height) * len(lines[0])
    return header + offsets.astype("<u8").tobytes() + b"".join(lines)
