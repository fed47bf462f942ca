"""A field of values as a small image, which is lighter and smoother than a shape for each cell."""

import base64
import struct
import zlib

import numpy as np

from asktell.engine.arrays import Array


def weights(centres: Array, pixels: Array, smooth: bool) -> Array:
    """How much each pixel takes of each cell: from the two around it, or all from the nearest."""
    cells = np.arange(len(centres))
    position = np.interp(pixels, centres, cells)
    gaps = abs((position if smooth else position.round())[:, None] - cells)
    return np.asarray((1 - gaps).clip(0))


def png_address(indices: Array, palette: Array) -> str:
    """A `data:` address. `palette` has a row of red, green and blue for each index."""
    height, width = indices.shape
    # Each row starts with its filter, of which 0 is none.
    rows = np.pad(indices.astype(np.uint8), ((0, 0), (1, 0)))
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0),
        b"PLTE" + palette.astype(np.uint8).tobytes(),
        b"IDAT" + zlib.compress(rows.tobytes()),
        b"IEND",
    )
    file = b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
    return f"data:image/png;base64,{base64.b64encode(file).decode()}"
