"""Random scenes, and small files of each format built from the formats' own descriptions."""

import base64
import gzip
import json
import struct
import zipfile

import numpy as np
import zstandard
from jellysplat.splats import Splats, save
from PIL import Image

C0 = 0.28209479177387814
PLY_TYPES = {"f4": "float", "f8": "double", "u1": "uchar", "i2": "short", "u4": "uint", "i4": "int"}
KHR = "KHR_gaussian_splatting"


def random_splats(count=40, degree=3, seed=0, **fields):
    """Within the range of every format."""
    rng = np.random.default_rng(seed)
    wxyz = rng.normal(size=(count, 4))
    sh = rng.uniform(-0.9, 0.9, (count, (degree + 1) ** 2, 3))
    arrays = {
        "positions": rng.uniform(-3, 3, (count, 3)),
        "scales": np.exp(rng.uniform(-6, -1, (count, 3))),
        "wxyz": wxyz / np.linalg.norm(wxyz, axis=1, keepdims=True),
        "opacities": rng.uniform(0.01, 0.99, count),
        "sh": sh,
    }
    return Splats(**arrays | fields)


def assert_close(got, want, *, position=1e-6, scale=1e-5, turn=1e-6, opacity=1e-6, base=0, sh=0):
    """`scale` is in logs, and `turn` bounds each component of a quaternion."""
    assert len(got) == len(want)
    shift = got.origin - want.origin
    assert np.abs(got.positions + shift - want.positions).max() <= position
    assert np.abs(np.log(got.scales / want.scales)).max() <= scale
    signs = np.sign((got.wxyz * want.wxyz).sum(axis=1, keepdims=True))
    assert np.abs(got.wxyz * signs - want.wxyz).max() <= turn
    assert np.abs(got.opacities - want.opacities).max() <= opacity
    errors = np.abs(got.sh - want.sh[:, : got.sh.shape[1]])
    assert errors[:, 0].max() <= base
    assert errors[:, 1:].max(initial=0) <= sh


def ply_columns(splats):
    rest = splats.sh[:, 1:].transpose(0, 2, 1).reshape(len(splats), -1)
    return {
        **dict(zip("xyz", splats.positions.T.copy(), strict=True)),
        **{f"f_dc_{i}": column.copy() for i, column in enumerate(splats.sh[:, 0].T)},
        **{f"f_rest_{i}": column.copy() for i, column in enumerate(rest.T)},
        "opacity": np.log(splats.opacities / (1 - splats.opacities)),
        **{f"scale_{i}": np.log(column) for i, column in enumerate(splats.scales.T)},
        **{f"rot_{i}": 3 * column for i, column in enumerate(splats.wxyz.T)},
    }


def write_ply(path, vertex, encoding="binary_little_endian", *, comments=(), newline="\n", **more):
    """`more` holds other elements; one named `sh` or `after` follows the vertices."""
    late = {name: more.pop(name) for name in ("sh", "after") if name in more}
    lines, body = ["ply", f"format {encoding} 1.0", *(f"comment {c}" for c in comments)], b""
    order = ">" if "big" in encoding else "<"
    for name, columns in {**more, "vertex": vertex, **late}.items():
        lines.append(f"element {name} {len(next(iter(columns.values()))):08}  ")
        lines += [f"property {PLY_TYPES[c.dtype.str[1:]]} {key}" for key, c in columns.items()]
        types = [(key, c.dtype.newbyteorder(order)) for key, c in columns.items()]
        rows = np.rec.fromarrays(list(columns.values()), dtype=types)
        if encoding == "ascii":
            body += "".join(" ".join(map(repr, row)) + newline for row in rows.tolist()).encode()
        else:
            body += rows.tobytes()
    path.write_bytes(newline.join([*lines, "end_header", ""]).encode() + body)
    return path


def write_compressed_ply(path, *, colour_bounds=True, count=300):
    """Every splat has the same words; the two chunks have different ranges."""
    axes = ["x", "y", "z", "scale_x", "scale_y", "scale_z", *("rgb" if colour_bounds else "")]
    chunk = {f"min_{axis}": np.float32([-1, -3]) for axis in axes}
    chunk |= {f"max_{axis}": np.float32([1, 2]) for axis in axes}
    words = {
        "packed_position": 2047 << 21 | 341 << 11,
        "packed_rotation": 2 << 30 | 1023 << 20 | 511 << 10 | 512,
        "packed_scale": 1023 << 11 | 2047,
        "packed_color": 0xFF003366,
    }
    vertex = {name: np.full(count, word, np.uint32) for name, word in words.items()}
    codes = [0, 255, 128, 1, 2, 3, 4, 5, 6]
    sh = {f"f_rest_{i}": np.full(count, code, np.uint8) for i, code in enumerate(codes)}
    return write_ply(path, vertex, chunk=chunk, sh=sh)


def spz_bytes(version, *, degree=1, count=5, flags=0, extensions=b""):
    """Every splat is at (1, -2, 0.5), with higher SH bytes that count up from 128."""
    position = b"".join(v.to_bytes(3, "little", signed=True) for v in (256, -512, 128))
    rotation = bytes([204, 128, 128]) if version == 2 else struct.pack("<I", 3 << 30 | 434 << 20)
    sh = bytes(range(128, 128 + 3 * ((degree + 1) ** 2 - 1)))
    rows = [position, b"\x33", bytes([0, 255, 51]), bytes([160, 144, 0]), rotation, sh]
    streams = [row * count for row in rows if row]
    start = struct.pack("<4sIIBBB", b"NGSP", version, count, degree, 8, flags)
    if version < 4:
        return gzip.compress(start + b"\0" + b"".join(streams) + extensions, mtime=0)
    packed = [zstandard.compress(stream) for stream in streams]
    sizes = [struct.pack("<QQ", len(p), len(s)) for p, s in zip(packed, streams, strict=True)]
    header = start + struct.pack("<BI12x", len(streams), 32 + len(extensions))
    return header + extensions + b"".join(sizes + packed)


def write_sog(folder, version=2, *, count=6, x=1.0, **meta_changes):
    """Splat i is at (x, 0, -1), with an alpha byte of 51 + i."""
    folder.mkdir(parents=True, exist_ok=True)
    pixels = {
        "means_l": (255, 0, 0, 255),
        "means_u": (255, 0, 0, 255),
        "scales": (0, 51, 255, 255),
        "quats": (191, 128, 128, 255) if version == 3 else (255, 128, 128, 252),
        "sh0": (255, 0, 51, 0),
        "labels": (1, 0, 0, 255),
    }
    images = {name: np.full((2, 4, 4), pixel, np.uint8) for name, pixel in pixels.items()}
    images["sh0"][..., 3] = 51 + np.arange(8).reshape(2, 4)
    images["centroids"] = np.zeros((1, 192, 4), np.uint8) + np.uint8([0, 0, 0, 255])
    images["centroids"][0, 3:6, :3] = [[255, 0, 0], [0, 255, 0], [0, 0, 255]]
    for name, image in images.items():
        Image.fromarray(image).save(folder / f"{name}.webp", lossless=True, exact=True, method=0)

    def section(channels, *files):
        values = {"codebook": np.linspace(-1, 1, 256).tolist()}
        if version == 1:
            values = {"mins": [-1] * channels, "maxs": [1] * channels}
        return values | {"files": [f"{file}.webp" for file in files]}

    means = {"mins": [0, 0, -np.log(2)], "maxs": [np.log1p(x), 1, 1], "shape": [count, 3]}
    meta = {
        **({"version": version, "count": count} if version > 1 else {}),
        "means": means | {"files": ["means_l.webp", "means_u.webp"]},
        "scales": section(3, "scales"),
        "quats": {"files": ["quats.webp"]},
        "sh0": section(4, "sh0"),
        "shN": section(1, "centroids", "labels"),
    }
    (folder / "meta.json").write_text(json.dumps(meta | meta_changes))
    return folder / "meta.json"


def bundle(folder, path, prefix=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.iterdir()):
            archive.writestr(zipfile.ZipInfo(prefix + file.name), file.read_bytes())
    return path


def write_lod(folder):
    """Level 0 is all of one SOG and two rows of another; level 1 is not there at all."""
    write_sog(folder / "0_0", x=1)
    write_sog(folder / "0_1", x=2)
    write_sog(folder / "env", x=3, count=1)
    coarse = {"file": 2, "offset": 0, "count": 3}
    leaves = [{"file": 0, "offset": 0, "count": 6}, {"file": 1, "offset": 3, "count": 2}]
    meta = {
        "lodLevels": 2,
        "environment": "env/meta.json",
        "filenames": ["0_0/meta.json", "0_1/meta.json", "1_0/meta.json"],
        "tree": {"children": [{"lods": {"0": leaf, "1": coarse}} for leaf in leaves]},
    }
    (folder / "lod-meta.json").write_text(json.dumps(meta))
    return folder / "lod-meta.json"


def gltf_parts(splats, *nodes, colour_space="srgb_rec709_display"):
    """The JSON, and one buffer with all attributes interleaved. Each node holds the next."""
    arrays = {
        "POSITION": splats.positions,
        f"{KHR}:ROTATION": np.roll(splats.wxyz, -1, axis=1),
        f"{KHR}:SCALE": splats.scales,
        f"{KHR}:OPACITY": splats.opacities[:, None],
    }
    for band in range(splats.sh_degree + 1):
        for n in range(2 * band + 1):
            arrays[f"{KHR}:SH_DEGREE_{band}_COEF_{n}"] = splats.sh[:, band**2 + n]
    rows = np.hstack(list(arrays.values()))
    accessors, offset = [], 0
    for array in arrays.values():
        kind = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}[array.shape[1]]
        common = {"bufferView": 0, "componentType": 5126, "count": len(rows)}
        accessors.append(common | {"type": kind, "byteOffset": offset})
        offset += 4 * array.shape[1]
    primitive = {
        "mode": 0,
        "attributes": {name: index for index, name in enumerate(arrays)},
        "extensions": {KHR: {"kernel": "ellipse", "colorSpace": colour_space}},
    }
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [*(n | {"children": [i + 1]} for i, n in enumerate(nodes)), {"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": rows.nbytes, "byteStride": offset}],
        "buffers": [{"byteLength": rows.nbytes}],
    }
    return document, rows.tobytes()


def write_gltf(path, document, buffer, uri=None):
    if path.suffix == ".glb":
        text = json.dumps(document).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(buffer), b"BIN\0") + buffer
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
    else:
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(buffer).decode()
        path.write_text(json.dumps(document | {"buffers": [document["buffers"][0] | {"uri": uri}]}))
    return path


def ksplat_bytes():
    """Level 2, two sections; each has a full bucket of two splats and a partial one of one."""
    header = struct.pack("<BB2xI8xIH14xff", 0, 1, 2, 6, 2, -1, 1).ljust(4096, b"\0")
    section = struct.pack("<IIIIfH2xI4xIIH", 3, 3, 2, 2, 4, 12, 100, 1, 1, 1).ljust(1024, b"\0")
    buckets = struct.pack("<I6f", 1, 0, 0, 0, 10, 20, 30)
    record = struct.pack("<3H7e4B", 200, 100, 50, 1, 0.5, 0.25, 0, 0, 2, 0, 255, 0, 51, 102)
    record += bytes([255, 255, 255, 0, 0, 0, 51, 51, 51])
    return header + 2 * section + 2 * (buckets + 3 * record)


def one_of_each(folder):
    """A small file of every readable kind."""
    splats = random_splats(8, 1)
    for suffix in ("ply", "spz", "splat", "mspl"):
        save(splats, folder / f"ours.{suffix}")
    raw = {"v2.spz": spz_bytes(2), "v4.spz": spz_bytes(4), "a.ksplat": ksplat_bytes()}
    raw["raw.spz"] = gzip.decompress(spz_bytes(3))
    for name, data in raw.items():
        (folder / name).write_bytes(data)
    write_ply(folder / "text.ply", ply_columns(splats), "ascii")
    write_compressed_ply(folder / "compressed.ply")
    for name in ("a.glb", "a.gltf"):
        write_gltf(
            folder / name, *gltf_parts(splats, {"scale": [1, 2, 3], "rotation": [0, 1, 0, 0]})
        )
    metas = [write_sog(folder / f"sog{version}", version) for version in (1, 2, 3)]
    bundle(folder / "sog2", folder / "a.sog")
    return [*sorted(p for p in folder.iterdir() if p.is_file()), *metas, write_lod(folder / "lod")]
