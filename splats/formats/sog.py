"""Reads PlayCanvas's SOG, versions 1 to 3: a meta.json and WebP images, loose or zipped."""

import json
import posixpath
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Bytes, Doubles, Floats, Mask
from ..errors import JellysplatError
from ..files import inside, read_json
from ..splats import Splats
from ..threads import over_range
from .blocks import allocate, check_count, fill, map_file, row_blocks, threaded_map, validate
from .origins import choose_origin, sample
from .packing import BYTE_VALUES, look_up, set_columns, sigmoid, table, unpack_smallest_three
from .reading import Progress, Reading, share_of

_IMAGES = {
    "shN": ("palette", "labels"),  # First, since a palette can take as long as all the rest.
    "means": ("means_low", "means_high"),
    "scales": ("scales",),
    "quats": ("quats",),
    "sh0": ("sh0",),
}
_DEGREE_OF_PALETTE_WIDTH = {192: 1, 512: 2, 960: 3, 1536: 4}
_MAX_META_BYTES = 64 << 20
_COMPONENTS = table((BYTE_VALUES / 255 * 2 - 1) / np.sqrt(2))

ReadMember = Callable[[str, int], bytes]
"""Gives the bytes of a named file, which may be no longer than the given size."""


class _Tables(NamedTuple):
    """What each stored value stands for."""

    version: int
    positions: Floats
    """(3, 65536)"""
    scales: Floats
    """(3, 256)"""
    base_colours: Floats
    """(3, 256)"""
    opacities: Floats
    """(256,)"""
    palette: Floats | None
    """(entries, terms, 3), with room left for the base colour."""
    all_finite: bool
    """If so, every splat is usable and none needs checking."""


def read_loose(path: Path, progress: Progress, ranges: list[slice] | None = None) -> Reading:
    """Read a meta.json and the images beside it; with `ranges`, only those rows."""

    def read_member(name: str, limit: int) -> bytes:
        with map_file(inside(path.parent, name)) as data:
            return data.read(limit)

    return _read(read_json(path), read_member, progress, ranges)


def loose_files(path: Path) -> list[Path]:
    return [inside(path.parent, name) for name in _image_names(read_json(path)).values()]


def read_bundle(path: Path, progress: Progress, ranges: list[slice] | None = None) -> Reading:
    import zipfile
    import zlib

    def read_member(name: str, limit: int) -> bytes:
        if name not in archive.namelist():
            raise JellysplatError(f"the archive lacks {name}")
        entry = archive.getinfo(name)
        if entry.file_size > limit:
            raise JellysplatError(f"{name} unpacks to more than its header allows")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise JellysplatError(f"{name} is packed with a method other than deflate")
        with archive.open(entry) as member:
            return member.read(entry.file_size)

    try:
        with zipfile.ZipFile(path) as archive:
            # Zipping a folder by hand puts everything one level down.
            metas = [n for n in archive.namelist() if posixpath.basename(n) == "meta.json"]
            if len(metas) != 1:
                raise JellysplatError("a ZIP archive, but not one SOG; unpack it first")
            meta = json.loads(read_member(metas[0], _MAX_META_BYTES))
            folder = metas[0].removesuffix("meta.json")
            return _read(
                meta, lambda name, limit: read_member(folder + name, limit), progress, ranges
            )
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise JellysplatError(f"the archive is truncated or damaged: {error}") from error


def _image_names(meta: Any) -> dict[str, str]:
    if not isinstance(meta, dict) or "means" not in meta:
        raise JellysplatError("JSON, but not a SOG's meta.json: the key 'means' is missing")
    return {
        role: meta[key]["files"][index]
        for key, roles in _IMAGES.items()
        if key != "shN" or meta.get(key)
        for index, role in enumerate(roles)
    }


def _read(
    meta: Any, read_member: ReadMember, progress: Progress, ranges: list[slice] | None
) -> Reading:
    names = _image_names(meta)
    version = meta.get("version", 1)
    if version not in (1, 2, 3):
        raise JellysplatError(f"SOG version {version} is not supported, only 1 to 3")
    count = int(meta["means"]["shape"][0] if version == 1 else meta["count"])
    check_count(count)
    images = _decode_images(names, read_member, count, share_of(progress, 0, 2))
    degree, palette = (
        _palette(meta["shN"], images.pop("palette")) if "labels" in names else (0, None)
    )
    chosen = _chosen_rows(ranges, count)
    pixels = {role: image.reshape(-1, 4)[:count][chosen] for role, image in images.items()}
    coordinates = _coordinates(meta["means"])
    origin = choose_origin(sample(coordinates.T))
    tables = _tables(meta, version, table(coordinates - origin[:, None]), palette)
    reading = fill(
        replace(allocate(len(pixels["sh0"]), degree), origin=origin),
        lambda rows: {role: image[rows].T for role, image in pixels.items()},
        partial(_decode, tables=tables),
        share_of(progress, 1, 2),
    )
    return reading.stating(antialiased=meta.get("model") == "antialiased").stored_at_degree(degree)


def _chosen_rows(ranges: list[slice] | None, count: int) -> Mask | slice:
    if ranges is None:
        return slice(None)
    chosen = np.zeros(count, np.bool_)
    for rows in ranges:
        if rows.stop > count:
            raise JellysplatError(f"it has {count:,} splats, fewer than its index promises")
        chosen[rows] = True
    return slice(None) if chosen.all() else chosen


def _decode_images(
    names: dict[str, str], read_member: ReadMember, count: int, progress: Progress
) -> dict[str, Bytes]:
    # Images may be padded, and a palette may have more entries than are used.
    most_pixels = 4 * count + (1 << 22)
    files = ((role, name, read_member(name, 8 * most_pixels)) for role, name in names.items())
    decoded = threaded_map(lambda file: _decode_image(*file, most_pixels), files)
    images: dict[str, Bytes] = {}
    for (role, name), image in zip(names.items(), decoded, strict=True):
        if role != "palette" and image.size // 4 < count:
            raise JellysplatError(f"{name} has {image.size // 4:,} pixels for {count:,} splats")
        images[role] = image
        progress(len(images) / len(names))
    return images


def _decode_image(role: str, name: str, data: bytes, most_pixels: int) -> Bytes:
    """(height, width, 4), but a palette has no use for alpha."""
    import webp  # Pillow's decoder takes twice as long, and holds the GIL for part of that.

    source, config = webp.WebPData.from_buffer(data), webp.WebPDecoderConfig.new()
    try:
        config.read_features(source)
        if config.input.width * config.input.height > most_pixels:
            raise JellysplatError(f"{name} unpacks to more than its header allows")
        return source.decode(webp.WebPColorMode["RGB" if role == "palette" else "RGBA"])
    except webp.WebPError as error:
        raise JellysplatError(f"{name} is truncated, or not a WebP image") from error


def _coordinates(means: Any) -> Doubles:
    """(3, 65536) sign(x) (exp |x| - 1), for even steps of x. A product stands in for most exps."""
    lows, highs = (np.full(3, means[end], np.float64) for end in ("mins", "maxs"))
    coordinates = np.empty((3, 65536))
    for row, low, step in zip(coordinates, lows, (highs - lows) / 65535, strict=True):
        coarse, fine = low + step * 256 * BYTE_VALUES, step * BYTE_VALUES
        np.outer(np.exp(coarse), np.exp(fine), out=row.reshape(256, 256))
        np.divide(-1, row, out=row, where=row < 1)
        row -= np.sign(row)
    return coordinates


def _byte_values(section: Any, channels: int) -> Doubles:
    """(channels, 256), from a codebook or, in version 1, a range."""
    if "mins" in section and "codebook" not in section:
        values = np.linspace(section["mins"], section["maxs"], 256, axis=-1)
    else:
        # JSON has no NaN or infinity, so writers leave null; bytes past the end get NaN too.
        values = np.full(256, np.nan)
        values[: len(section["codebook"])] = np.array(section["codebook"], np.float64)
    return np.broadcast_to(values, (channels, 256))


def _palette(section: Any, image: Bytes) -> tuple[int, Floats]:
    degree = _DEGREE_OF_PALETTE_WIDTH.get(image.shape[1])
    if degree is None:
        raise JellysplatError(f"its SH palette is {image.shape[1]} pixels wide, fitting no degree")
    entries = image.reshape(-1, image.shape[1] // 64, 3)[:, :15]
    codes = np.empty((len(entries), entries.shape[1] + 1, 3), np.uint8)
    codes[:, 0], codes[:, 1:] = entries[:, 0], entries
    # Looking up two codes at once halves the work.
    values, pairs = _byte_values(section, 1)[0], np.empty((256, 256, 2), np.float32)
    pairs[..., 0], pairs[..., 1] = values, values[:, None]
    palette = np.empty(codes.shape, np.float32)
    indices, out = codes.reshape(-1).view("<u2"), palette.reshape(-1, 2)

    def look_up_share(start: int, stop: int) -> None:
        for rows in row_blocks(stop - start):  # `take` widens its indices: keep them in cache.
            look_up(pairs.reshape(-1, 2), indices[start:stop][rows], out[start:stop][rows])

    over_range(look_up_share, len(indices), grain=1 << 17)
    return degree, palette


def _tables(meta: Any, version: int, positions: Floats, palette: Floats | None) -> _Tables:
    sh0 = _byte_values(meta["sh0"], 4)
    if version == 1:
        opacities = sigmoid(sh0[3])
    else:
        opacities = BYTE_VALUES / 255 if version == 2 else np.minimum((BYTE_VALUES / 204) ** 2, 1)
    scales = np.exp(_byte_values(meta["scales"], 3))
    if meta.get("model") == "2dgs":
        scales[2] = 0
    arrays = positions, table(scales), table(sh0[:3]), table(opacities)
    higher_sh = [] if palette is None else [table(_byte_values(meta["shN"], 1))]
    all_finite = all(np.isfinite(array).all() for array in (*arrays, *higher_sh))
    return _Tables(version, *arrays, palette, all_finite)


def _decode(pixels: dict[str, Bytes], out: Splats, tables: _Tables) -> Mask | None:
    """`pixels` holds four rows, R, G, B and A, of each image."""
    if tables.palette is not None:
        labels = pixels["labels"].T.view("<u4")[:, 0] & (
            0xFFFFFF if tables.version == 3 else 0xFFFF
        )
        if labels.max() >= len(tables.palette):
            raise JellysplatError("damaged: an SH label lies beyond the palette")
        tables.palette.take(labels, axis=0, out=out.sh, mode="clip")
    for axis in range(3):
        codes = pixels["means_high"][axis].astype(np.uint16) << 8 | pixels["means_low"][axis]
        out.positions[:, axis] = tables.positions[axis].take(codes)
        out.scales[:, axis] = tables.scales[axis].take(pixels["scales"][axis])
        out.sh[:, 0, axis] = tables.base_colours[axis].take(pixels["sh0"][axis])
    out.opacities[:] = tables.opacities.take(pixels["sh0"][3])
    quats = pixels["quats"]
    if tables.version == 3:
        set_columns(out.wxyz, _exponential_map(quats[:3]))
    else:
        unpack_smallest_three(_COMPONENTS.take(quats[:3]), quats[3] & 3, "wxyz", out.wxyz)
    return None if tables.all_finite else validate(out)


def _exponential_map(codes: Bytes) -> Floats:
    vectors = (codes.astype(np.float32, order="C") - 128) / 127
    lengths = np.maximum(np.sqrt((vectors * vectors).sum(axis=0)), 1e-20)
    half_angles = np.pi / 2 * lengths
    return np.vstack([np.cos(half_angles), vectors * (np.sin(half_angles) / lengths)])
