"""A damaged file gives a sound scene or one clear line."""

import gzip
import json
import random
import re
import resource

import numpy as np
import pytest
from jellysplat.splats import JellysplatError, load
from jellysplat.splats.formats import capture_files
from splat_files import one_of_each

pytestmark = pytest.mark.filterwarnings("error")

ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2.5,
    99_999_999,
    1e39,
    10**400,
    "",
    "x",
    [],
    {},
    [[]],
    [1],
    [None] * 3,
]
ODD_WORDS = [
    b"0",
    b"-1",
    b"99999999",
    b"nan",
    b"list",
    b"double",
    b"uchar",
    b"",
    b"\n",
    b"x",
    b"\xff",
]
ODD_BYTES = [b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\x80\x7f", b"\0\0\0\x05"]


def mutate_json(value, rng):
    if not isinstance(value, dict | list) or not value or rng.random() < 0.1:
        return rng.choice(ODD_VALUES)
    key = rng.choice(list(value)) if isinstance(value, dict) else rng.randrange(len(value))
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = mutate_json(value[key], rng)
    return value


def mutate(data, rng):
    """Mostly where it matters: in headers, under the compression, or in the JSON's structure."""
    if data.startswith(b"{") and rng.random() < 0.9:
        return json.dumps(mutate_json(json.loads(data), rng)).encode()
    if (start := data.find(b"\x1f\x8b\x08", 0, 15)) >= 0 and rng.random() < 0.5:
        return data[:start] + gzip.compress(mutate(gzip.decompress(data[start:]), rng))
    if data.startswith((b"ply", b"glTF")) and rng.random() < 0.5:
        word = rng.choice(list(re.finditer(rb"[\w.]+", data[:1500])))
        return data[: word.start()] + rng.choice(ODD_WORDS) + data[word.end() :]
    result = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at = rng.choice([0, 4096, rng.randrange(len(data))]) + rng.randrange(44)
        at %= len(data)
        patch = rng.choice([rng.randbytes(1), rng.choice(ODD_BYTES)])
        result[at : at + rng.choice([len(patch)] * 6 + [0, len(data)])] = patch
    return bytes(result)


def fuzz(folder, rounds):
    for path in one_of_each(folder):
        originals = {file: file.read_bytes() for file in capture_files(path)}
        outcomes = set()
        for seed in range(rounds):
            rng = random.Random(seed)
            victim = rng.choice([path, rng.choice(list(originals))])
            victim.write_bytes(mutate(originals[victim], rng))
            try:
                assert_sound(load(path))
                outcomes.add("scene")
            except JellysplatError as error:
                assert re.fullmatch(f"{re.escape(str(path))}: .+", str(error)), (path, seed)
                assert "memory" not in str(error).replace(str(folder), ""), (path, seed)
                outcomes.add("error")
            except Exception as error:
                raise AssertionError(f"{victim}, seed {seed}") from error
            victim.write_bytes(originals[victim])
        assert "error" in outcomes


def assert_sound(splats):
    arrays = (splats.positions, splats.scales, splats.sh, splats.origin)
    assert all(np.isfinite(array).all() for array in arrays)
    assert (splats.scales >= 0).all()
    assert ((splats.opacities >= 0) & (splats.opacities <= 1)).all()
    assert np.allclose(np.linalg.norm(splats.wxyz, axis=1), 1, atol=1e-5)


def test_mutated_files(tmp_path):
    fuzz(tmp_path, 60)


@pytest.mark.soak
def test_many_mutated_files_in_capped_memory(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, limits[1]))
    try:
        fuzz(tmp_path, 2000)
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)
