"""Writes SPZ version 3, the newest that nearly every reader takes."""

import itertools
import math
from functools import partial
from typing import BinaryIO

import numpy as np

from ..arrays import Bytes, Floats
from ..splats import Splats
from .spz import ANTIALIASED, COLOUR_SCALE, HEADER, MAGIC
from .streams import write_gzip
from .writing import (
    Losses,
    check_largest_scale,
    encoded_blocks,
    file_positions,
    fractional_bits,
    lost_properties,
    quantise,
    unit_quaternions,
)


def write(splats: Splats, file: BinaryIO) -> Losses:
    losses = lost_properties(splats, keeps_antialiasing=True)
    bits = fractional_bits(splats, 24, losses)
    check_largest_scale(splats, math.exp(255 / 16 - 10), half_step=1 / 32)
    flags = ANTIALIASED if splats.antialiased else 0
    header = HEADER.pack(MAGIC, 3, len(splats), splats.sh_degree, bits, flags, 0)
    blocks = encoded_blocks(splats, partial(_encode, bits=bits, losses=losses))
    by_attribute = itertools.chain(*zip(*blocks, strict=True))
    write_gzip(file, [np.frombuffer(header, np.uint8), *(p for p in by_attribute if p.size)])
    return losses


def _encode(block: Splats, bits: int, losses: Losses) -> list[Bytes]:
    fixed = np.rint(file_positions(block) * 2**bits).astype("<i4").view(np.uint8).reshape(-1, 4)
    sh = block.sh.reshape(len(block), -1)
    attributes = [
        np.stack([fixed[:, byte] for byte in range(3)], axis=1),
        quantise(block.opacities * 255, losses, "opacities"),
        quantise(sh[:, :3] * (255 * COLOUR_SCALE) + 127.5, losses, "colours"),
        quantise((np.log(np.abs(block.scales)) + 10) * 16, losses, "tiny scales"),
        _pack_rotations(np.roll(unit_quaternions(block), -1, axis=0)),
        quantise(sh[:, 3:] * 128 + 128, losses, "SH coefficients"),
    ]
    return [attribute.ravel() for attribute in attributes]


def _pack_rotations(xyzw: Floats) -> Bytes:
    largest = np.abs(xyzw).argmax(axis=0)
    negative = xyzw < 0
    negative ^= np.take_along_axis(negative, largest[None], axis=0)
    magnitudes = np.minimum(np.rint(np.abs(xyzw) * (511 * math.sqrt(2))), 511).astype(np.uint32)
    codes = magnitudes | negative.astype(np.uint32) << 9
    words = largest.astype("<u4")
    for index in range(3):
        words = words << 10 | np.where(largest > index, codes[index], codes[index + 1])
    return words.view(np.uint8)
