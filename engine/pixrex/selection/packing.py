"""Weights as short text, for the history and checkpoints. Needs numpy alone."""

import base64
import zlib

import numpy as np

from pixrex.arrays import Floats


def pack_weights(weights: Floats, levels: int) -> str:
    """Weights from 0 to 1, rounded to evenly spaced levels, as `count:levels:base64`."""
    codes = np.rint(weights * (levels - 1)).astype(_code_type(levels))
    packed = np.packbits(codes) if levels == 2 else codes
    return f"{len(codes)}:{levels}:{base64.b64encode(zlib.compress(packed.tobytes(), 1)).decode()}"


def unpack_weights(text: str) -> Floats:
    """The inverse of `pack_weights`."""
    count, levels, body = text.split(":")
    packed = np.frombuffer(zlib.decompress(base64.b64decode(body)), _code_type(int(levels)))
    codes = np.unpackbits(packed, count=int(count)) if levels == "2" else packed
    return codes / (int(levels) - 1)


def _code_type(levels: int) -> str:
    return "u1" if levels <= 256 else "<u2"
