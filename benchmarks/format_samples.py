"""Large synthetic files of the formats that jellysplat reads but does not write."""

import json
import struct
from pathlib import Path

import numpy as np
from jellysplat.splats import Splats, save
from PIL import Image


def random_scene(count: int, degree: int = 3) -> Splats:
    """Noise with the spread of a real capture, so that it compresses about as badly."""
    rng = np.random.default_rng(0)

    def normal(*shape: int) -> np.ndarray:
        return rng.standard_normal((count, *shape), np.float32)

    wxyz, sh = normal(4), normal((degree + 1) ** 2, 3)
    sh[:, 1:] *= 0.03
    scales = np.minimum(np.exp(normal(3) - 5), 1)
    wxyz /= np.linalg.norm(wxyz, axis=1, keepdims=True)
    return Splats(3 * normal(3), scales, wxyz, rng.random(count, np.float32), sh)


def write_big_endian_ply(splats: Splats, path: Path) -> None:
    save(splats, path)
    header, body = path.read_bytes().split(b"end_header\n", 1)
    with path.open("wb") as file:
        file.write(header.replace(b"little", b"big") + b"end_header\n")
        np.frombuffer(body, "<f4").byteswap().tofile(file)


def write_ascii_ply(splats: Splats, path: Path) -> None:
    """SH degree 0, and the same thousand rows over and over."""
    save(random_scene(1000, 0), path)
    header, body = path.read_bytes().split(b"end_header\n", 1)
    rows = np.frombuffer(body, "<f4").reshape(1000, -1)
    text = "".join(" ".join(map(str, row)) + "\n" for row in rows).encode()
    header = header.replace(b"binary_little_endian", b"ascii").replace(b"1000", b"%d" % len(splats))
    path.write_bytes(header + b"end_header\n" + text * -(-len(splats) // 1000))


def write_sog(splats: Splats, path: Path) -> None:
    """A loose version 2 set of random pixels, with a full palette."""
    rng, side = np.random.default_rng(0), int(len(splats) ** 0.5) + 1
    entries = min(65536, 1 << (len(splats).bit_length() - 1)) // 64 * 64
    path.mkdir()
    for name in ("means_l", "means_u", "scales", "quats", "sh0", "labels", "centroids"):
        shape = (entries // 64, 960, 4) if name == "centroids" else (side, side, 4)
        pixels = rng.normal(128, 30, shape).clip(0, 255).astype(np.uint8)
        if name != "sh0":
            pixels[..., 3] = rng.integers(252, 256, shape[:2]) if name == "quats" else 255
        if name == "labels":
            pixels.view("<u2")[..., 0] = rng.integers(0, entries, shape[:2])
        Image.fromarray(pixels).save(path / f"{name}.webp", lossless=True, exact=True, method=1)
    codebook = {"codebook": np.linspace(-1, 1, 256).tolist()}
    meta = {
        "version": 2,
        "count": len(splats),
        "means": {"mins": [-2] * 3, "maxs": [2] * 3, "files": ["means_l.webp", "means_u.webp"]},
        "scales": codebook | {"files": ["scales.webp"]},
        "quats": {"files": ["quats.webp"]},
        "sh0": codebook | {"files": ["sh0.webp"]},
        "shN": codebook
        | {"count": entries, "bands": 3, "files": ["centroids.webp", "labels.webp"]},
    }
    (path / "meta.json").write_text(json.dumps(meta))


def write_ksplat(splats: Splats, path: Path) -> None:
    """Level 1, SH degree 2, in buckets of 256."""
    count = len(splats)
    buckets = -(-count // 256)
    halves = np.hstack(
        [splats.positions, splats.scales, splats.wxyz, *splats.sh[:, :9].swapaxes(0, 1)]
    )
    with path.open("wb") as file:
        file.write(struct.pack("<BB2xI8xIH", 0, 1, 1, count, 1).ljust(4096, b"\0"))
        section = (count, count, 256, buckets, 5, 12, 32767, buckets, 0, 2)
        file.write(struct.pack("<IIIIfH2xI4xIIH", *section).ljust(1024, b"\0"))
        file.write(bytes(12 * buckets))
        halves[:, :36].astype("<f2").tofile(file)


def write_glb(splats: Splats, path: Path) -> None:
    extension = "KHR_gaussian_splatting"
    named = {"ROTATION": splats.wxyz, "SCALE": splats.scales, "OPACITY": splats.opacities[:, None]}
    for band in range(4):
        for index in range(2 * band + 1):
            named[f"SH_DEGREE_{band}_COEF_{index}"] = splats.sh[:, band**2 + index]
    arrays = {"POSITION": splats.positions} | {f"{extension}:{k}": v for k, v in named.items()}
    accessors, size = [], 0
    for array in arrays.values():
        kind = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}[array.shape[1]]
        common = {"bufferView": 0, "componentType": 5126, "count": len(splats)}
        accessors.append(common | {"type": kind, "byteOffset": size})
        size += array.nbytes
    attributes = {name: index for index, name in enumerate(arrays)}
    document = {
        "asset": {"version": "2.0"},
        "meshes": [{"primitives": [{"attributes": attributes, "extensions": {extension: {}}}]}],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": size}],
    }
    text = json.dumps(document).encode().ljust(8192)
    with path.open("wb") as file:
        file.write(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + size, len(text), b"JSON"))
        file.write(text + struct.pack("<I4s", size, b"BIN\0"))
        for array in arrays.values():
            file.write(array.tobytes())
