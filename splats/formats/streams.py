"""Compressed streams, never unpacked beyond what a header allows."""

import io
import os
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import numpy as np
from isal import igzip, isal_zlib

from ..arrays import Bytes
from ..errors import JellysplatError
from .blocks import check_length, threaded_map

GZIP_MAGIC = b"\x1f\x8b"
_BEST_DEFLATE_RATIO = 1032
_PIECE_BYTES = 1 << 20


def read_rows(stream: BinaryIO | io.BufferedIOBase, count: int, width: int) -> Bytes:
    """The next `count` rows of `width` bytes."""
    data = stream.read(count * width)
    if len(data) < count * width:
        raise JellysplatError("truncated: the data ends before its last splat")
    return np.frombuffer(data, np.uint8).reshape(count, width)


@contextmanager
def gunzip(file: BinaryIO) -> Iterator[igzip.IGzipFile]:
    try:
        with igzip.IGzipFile(fileobj=file, mode="rb") as stream:
            yield stream
    except EOFError as error:
        raise JellysplatError("truncated: the compressed data ends early") from error
    except (igzip.BadGzipFile, isal_zlib.error) as error:  # pyright: ignore
        raise JellysplatError(f"the compressed data is damaged: {error}") from error


def check_gzip_size(file: BinaryIO, size: int, *, spare: int = 0) -> None:
    """Make sure that the rest of `file` unpacks to `size` bytes, and at most `spare` more.

    The size in gzip's trailer settles it for a sound file. Any other is unpacked once and
    thrown away, so that it is refused before memory is taken for its splats.
    """
    start = file.tell()
    packed = file.seek(0, os.SEEK_END) - start
    file.seek(-4, os.SEEK_END)
    stated = int.from_bytes(file.read(4), "little")
    file.seek(start)
    if (stated - size) % 2**32 <= spare and size <= packed * _BEST_DEFLATE_RATIO:
        return
    with gunzip(file) as stream:
        check_length(size, _skip(stream, size))
        read_tail(stream, spare)
    file.seek(start)


def read_tail(stream: BinaryIO | io.BufferedIOBase, spare: int = 0) -> bytes:
    """Read to the end, which verifies the checksum; only `spare` bytes may be left."""
    tail = stream.read(spare + 1)
    if len(tail) > spare:
        raise JellysplatError("the compressed data unpacks to more than its header allows")
    return tail


def write_gzip(file: BinaryIO, pieces: Iterable[Bytes]) -> None:
    """Write one gzip member. Each piece is deflated by itself, so that all cores can share."""
    file.write(GZIP_MAGIC + b"\x08" + bytes(6) + b"\xff")  # Deflate; no name, time or system.
    checksum = size = 0
    for piece, packed in threaded_map(lambda piece: (piece, _deflate(piece)), pieces):
        checksum, size = isal_zlib.crc32(piece.data, checksum), size + piece.size
        file.write(packed)
    last_block = b"\x03\x00"
    file.write(last_block + struct.pack("<II", checksum, size % 2**32))


def _deflate(piece: Bytes) -> bytes:
    packer = isal_zlib.compressobj(wbits=-15)
    return packer.compress(piece.data) + packer.flush(isal_zlib.Z_SYNC_FLUSH)


def _skip(stream: io.BufferedIOBase, size: int) -> int:
    skipped = 0
    while piece := stream.read(min(_PIECE_BYTES, size - skipped)):
        skipped += len(piece)
    return skipped
