"""Sixteen numbers at a time, for Numba kernels.

Numba does not vectorise branchy loops by itself, so this adds three types that lower to LLVM's
generic vectors, which become AVX-512, AVX2 or NEON. `Lanes` (float32) and `IntLanes` (int32) have
the usual operators and mix with scalars; comparing them gives a `LaneMask`, which has `& | ~`.

An `index` is an integer, or a tuple with one integer an axis, of a C-contiguous array. It is never
negative, and names the first of the consecutive elements that are read or written.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from .lane_types import (
    FLOATS,
    I32,
    INTS,
    MASK,
    WIDTH,
    Argument,
    Builder,
    Value,
    Vector,
    call,
    operation,
    shuffle,
)

Lanes = Any
IntLanes = Any
LaneMask = Any

_QUAD = ir.VectorType(ir.FloatType(), 4)
_FOUR_LANES = types.UniTuple(FLOATS, 4)


def aligned(array: Any) -> Any:
    """A contiguous copy whose vectors each lie in one cache line."""
    room = np.empty(array.nbytes + 64, np.uint8)
    copy = np.ndarray(array.shape, array.dtype, room, -room.ctypes.data % 64)
    copy[...] = array
    return copy


def _vector_of(array: Any, *_: Any) -> Vector:
    return {types.float32: FLOATS, types.int32: INTS}[array.dtype]


@operation(FLOATS, FLOATS)
def broadcast(builder: Builder, number: Value) -> Value:
    """`broadcast(number)`: the same float in every lane."""
    return number


@operation(_vector_of, None, None)
def load(builder: Builder, array: Argument, index: Argument) -> Value:
    """`load(array, index)`: sixteen float32 or int32 elements."""
    return builder.load(array.pointer(index.integers(), _vector_of(array.kind).ir_type), align=4)


@operation(INTS, None, None)
def load_bytes(builder: Builder, array: Argument, index: Argument) -> Value:
    """`load_bytes(array, index)`: sixteen elements of a uint8 array."""
    narrow = ir.VectorType(ir.IntType(8), WIDTH)
    return builder.zext(
        builder.load(array.pointer(index.integers(), narrow), align=1), INTS.ir_type
    )


@operation(types.none, None, None, None)
def store(builder: Builder, array: Argument, index: Argument, lanes: Argument) -> None:
    """`store(array, index, lanes)`: write sixteen elements."""
    if lanes.kind != _vector_of(array.kind):
        raise TypeError(f"cannot store {lanes.kind} in {array.kind}")
    builder.store(lanes.value, array.pointer(index.integers(), lanes.kind.ir_type), align=4)


@operation(types.none, None, None, types.UniTuple(FLOATS, 3))
def store_triples(builder: Builder, array: Argument, index: Argument, three: Value) -> None:
    """`store_triples(array, index, (a, b, c))`: write 48 floats, taking from each in turn."""
    a, b, c = cgutils.unpack_tuple(builder, three)
    ab, cc = shuffle(builder, a, b, range(2 * WIDTH)), shuffle(builder, c, c, range(2 * WIDTH))
    mixed = shuffle(builder, ab, cc, [k * WIDTH + at for at in range(WIDTH) for k in range(3)])
    builder.store(mixed, array.pointer(index.integers(), mixed.type), align=4)


@operation(types.none, None, None, types.uint64)
def store_word(builder: Builder, array: Argument, index: Argument, word: Value) -> None:
    """`store_word(array, index, word)`: write eight elements of a uint8 array at once."""
    eight_bytes = ir.VectorType(ir.IntType(8), 8)
    address = array.pointer(index.integers(), eight_bytes)
    builder.store(builder.bitcast(word, eight_bytes), address, align=1)


@operation(types.none, None, None, INTS)
def store_low_bytes(builder: Builder, array: Argument, index: Argument, lanes: Value) -> None:
    """`store_low_bytes(array, index, int_lanes)`: write sixteen elements of a uint8 array."""
    narrow = ir.VectorType(ir.IntType(8), WIDTH)
    builder.store(builder.trunc(lanes, narrow), array.pointer(index.integers(), narrow), align=1)


@operation(types.int64, None, None, types.uint8)
def bytes_with(builder: Builder, array: Argument, index: Argument, bit: Value) -> Value:
    """`bytes_with(array, index, bit)`: which of 32 elements of a uint8 array have the given bit."""
    wide = ir.VectorType(ir.IntType(8), 2 * WIDTH)
    wanted = builder.insert_element(wide(ir.Undefined), bit, I32(0))
    wanted = shuffle(builder, wanted, wanted, [0] * wide.count)
    found = builder.and_(builder.load(array.pointer(index.integers(), wide), align=1), wanted)
    bits = builder.bitcast(builder.icmp_unsigned("==", found, wanted), I32)
    return builder.zext(bits, ir.IntType(64))


def bytes_storer(rows: Sequence[Sequence[int]]) -> Callable[..., Any]:
    """Makes `store(image, y, x, int_lanes)`, which writes the bytes `rows[r]` at (y + r, x)."""

    @operation(types.none, None, types.intp, types.intp, INTS)
    def store_rows(builder: Builder, image: Argument, y: Value, x: Value, lanes: Value) -> None:
        every_byte = builder.bitcast(lanes, ir.VectorType(ir.IntType(8), 4 * WIDTH))
        for row, picks in zip(_rows_from(builder, y), rows, strict=False):
            picked = shuffle(builder, every_byte, every_byte, picks)
            builder.store(picked, image.pointer([row, x], picked.type), align=1)

    return store_rows


def _transpose_quads(builder: Builder, vectors: Sequence[Value]) -> list[Value]:
    """Transpose four 4×4 matrices side by side, by shuffles that stay within 128 bits."""

    def mix(first: Value, second: Value, picks: Sequence[int]) -> Value:
        order = [quad + pick for quad in range(0, WIDTH, 4) for pick in picks]
        return shuffle(builder, first, second, order)

    a, b, c, d = vectors
    halves = ((0, 16, 1, 17), (2, 18, 3, 19))
    pairs = [(mix(a, b, picks), mix(c, d, picks)) for picks in halves]
    return [mix(*pair, picks) for pair in pairs for picks in ((0, 1, 16, 17), (2, 3, 18, 19))]


def _load_columns(builder: Builder, table: Argument, rows: Iterable[Value], column: Value) -> Value:
    quads = [builder.load(table.pointer([row, column], _QUAD), align=4) for row in rows]
    vectors = []
    for lane in range(4):
        low, high = (
            shuffle(builder, quads[at], quads[at + 4], range(8)) for at in (lane, lane + 8)
        )
        vectors.append(shuffle(builder, low, high, range(WIDTH)))
    return cgutils.pack_array(builder, _transpose_quads(builder, vectors))


def _rows_from(builder: Builder, first: Value) -> list[Value]:
    return [builder.add(first, cgutils.intp_t(lane)) for lane in range(WIDTH)]


@operation(_FOUR_LANES, None, types.intp, types.intp)
def load_columns(builder: Builder, table: Argument, first_row: Value, column: Value) -> Value:
    """`load_columns(table, first_row, column)`: four adjacent columns of sixteen adjacent rows."""
    return _load_columns(builder, table, _rows_from(builder, first_row), column)


def _rows_listed(builder: Builder, rows: Argument, index: Argument) -> Iterator[Value]:
    """Each is read when it is asked for: sixteen at once would not fit the registers."""
    first = builder.bitcast(rows.pointer(index.integers(), INTS.ir_type), I32.as_pointer())
    for lane in range(WIDTH):
        yield builder.zext(builder.load(builder.gep(first, [I32(lane)])), cgutils.intp_t)


def _quads_of(builder: Builder, columns: Value) -> list[Value]:
    """Each lane's four values."""
    vectors = _transpose_quads(builder, cgutils.unpack_tuple(builder, columns))
    starts = range(0, WIDTH, 4)
    return [shuffle(builder, v, v, range(start, start + 4)) for start in starts for v in vectors]


@operation(_FOUR_LANES, None, None, None, types.intp)
def gather_columns(
    builder: Builder, table: Argument, rows: Argument, index: Argument, column: Value
) -> Value:
    """`gather_columns(table, rows, index, column)`: the same for the int32 `rows` from `index` on.

    Row loads and a transpose are several times quicker than a hardware gather.
    """
    return _load_columns(builder, table, _rows_listed(builder, rows, index), column)


@operation(types.none, None, types.intp, types.intp, _FOUR_LANES)
def store_columns(
    builder: Builder, table: Argument, first_row: Value, column: Value, columns: Value
) -> None:
    """`store_columns(table, first_row, column, (a, b, c, d))`: the reverse of `load_columns`."""
    for row, quad in zip(_rows_from(builder, first_row), _quads_of(builder, columns), strict=True):
        builder.store(quad, table.pointer([row, column], _QUAD), align=4)


@operation(types.none, None, None, None, _FOUR_LANES)
def add_to_rows(
    builder: Builder, table: Argument, rows: Argument, index: Argument, columns: Value
) -> None:
    """`add_to_rows(table, rows, index, (a, b, c, d))`: add to the rows' first four columns.

    Lanes go in order, so a row may repeat.
    """
    listed = _rows_listed(builder, rows, index)
    for row, quad in zip(listed, _quads_of(builder, columns), strict=True):
        address = table.pointer([row, cgutils.intp_t(0)], _QUAD)
        builder.store(builder.fadd(builder.load(address, align=4), quad), address, align=4)


@operation(types.none, None, None)
def prefetch(builder: Builder, array: Argument, index: Argument) -> None:
    """`prefetch(array, index)`: start fetching an element that is needed soon."""
    address = array.pointer(index.integers(), ir.VectorType(I32, 1))
    signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, I32, I32, I32])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), I32(0), I32(3), I32(1)])


@operation(FLOATS, MASK, FLOATS, FLOATS)
def where(builder: Builder, mask: Value, chosen: Value, otherwise: Value) -> Value:
    """`where(mask, chosen, otherwise)`, for floats."""
    return builder.select(mask, chosen, otherwise)


@operation(FLOATS, FLOATS, FLOATS)
def minimum(builder: Builder, a: Value, b: Value) -> Value:
    """`minimum(a, b)`; it is `b` where either is NaN."""
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@operation(FLOATS, FLOATS, FLOATS)
def maximum(builder: Builder, a: Value, b: Value) -> Value:
    """`maximum(a, b)`; it is `b` where either is NaN."""
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@operation(INTS, INTS, INTS, INTS)
def clamp_ints(builder: Builder, lanes: Value, low: Value, high: Value) -> Value:
    return call(builder, "llvm.smin.v16i32", call(builder, "llvm.smax.v16i32", lanes, low), high)


@operation(FLOATS, FLOATS)
def sqrt(builder: Builder, lanes: Value) -> Value:
    return call(builder, "llvm.sqrt.v16f32", lanes)


@operation(FLOATS, FLOATS)
def floor(builder: Builder, lanes: Value) -> Value:
    return call(builder, "llvm.floor.v16f32", lanes)


@operation(types.float32, FLOATS, types.intp)
def lane(builder: Builder, lanes: Value, which: Value) -> Value:
    """`lane(lanes, which)`: one float."""
    return builder.extract_element(lanes, which)


@operation(types.float32, FLOATS)
def total(builder: Builder, lanes: Value) -> Value:
    """The sum of the lanes, added in the same order on every machine."""
    for half in (8, 4, 2, 1):
        low, high = (shuffle(builder, lanes, lanes, range(at, at + half)) for at in (0, half))
        lanes = builder.fadd(low, high)
    return builder.extract_element(lanes, I32(0))


@operation(FLOATS, FLOATS)
def repeat_half(builder: Builder, lanes: Value) -> Value:
    """The first eight lanes twice, which spares narrower CPUs from computing the rest."""
    return shuffle(builder, lanes, lanes, [*range(8), *range(8)])


@operation(INTS, FLOATS)
def to_ints(builder: Builder, lanes: Value) -> Value:
    """Round towards zero. The values must fit."""
    return builder.fptosi(lanes, INTS.ir_type)


@operation(FLOATS, INTS)
def to_floats(builder: Builder, lanes: Value) -> Value:
    return builder.sitofp(lanes, FLOATS.ir_type)


@operation(INTS, FLOATS)
def bits_of(builder: Builder, lanes: Value) -> Value:
    return builder.bitcast(lanes, INTS.ir_type)


@operation(FLOATS, INTS)
def from_bits(builder: Builder, lanes: Value) -> Value:
    return builder.bitcast(lanes, FLOATS.ir_type)


@operation(types.int64, MASK)
def mask_bits(builder: Builder, mask: Value) -> Value:
    """An integer with bit i set where lane i is true; zero if none is."""
    return builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), ir.IntType(64))


@operation(MASK, types.uint16)
def mask_from_bits(builder: Builder, bits: Value) -> Value:
    return builder.bitcast(bits, MASK.ir_type)


@operation(types.int64, types.int64)
def count_bits(builder: Builder, bits: Value) -> Value:
    return builder.ctpop(bits)


@operation(types.int64, types.int64)
def lowest_bit(builder: Builder, bits: Value) -> Value:
    """The position of the lowest set bit."""
    return builder.cttz(bits, cgutils.true_bit)


@operation(types.int64, None)
def take_ticket(builder: Builder, counter: Argument) -> Value:
    """`take_ticket(counter)`: the first element of an int64 array, then atomically one more."""
    address = counter.pointer([cgutils.intp_t(0)], ir.VectorType(ir.IntType(64), 1))
    address = builder.bitcast(address, ir.IntType(64).as_pointer())
    return builder.atomic_rmw("add", address, ir.IntType(64)(1), "acq_rel")
