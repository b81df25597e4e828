"""Sixteen numbers at a time, for Numba kernels.

Numba does not vectorise branchy loops by itself, so this adds three types that lower to LLVM's
generic vectors, which become AVX-512, AVX2 or NEON. `Lanes` (float32) and `IntLanes` (int32) have
the usual operators and mix with scalars; comparing them gives a `LaneMask`, which has `& | ~`.

An `index` is an integer, or a tuple with one integer an axis, of a C-contiguous array. It is never
negative, and names the first of the consecutive elements that are read or written.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import extending as _extending
from numba.core import cgutils, types

extending: Any = _extending

WIDTH = 16

Lanes = Any
IntLanes = Any
LaneMask = Any
Value = Any
Builder = Any


class _Vector(types.Type):
    def __init__(self, name: str, element: Any, ir_element: Any) -> None:
        super().__init__(name)
        self.element = element
        self.ir_type = ir.VectorType(ir_element, WIDTH)


@extending.register_model(_Vector)
class _VectorModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, vector.ir_type)


_I32: Any = ir.IntType(32)
_FLOATS = _Vector("Lanes", types.float32, ir.FloatType())
_INTS = _Vector("IntLanes", types.int32, _I32)
_MASK = _Vector("LaneMask", types.boolean, ir.IntType(1))
_QUAD = ir.VectorType(ir.FloatType(), 4)
_FOUR_LANES = types.UniTuple(_FLOATS, 4)


def _shuffle(builder: Builder, first: Value, second: Value, order: Sequence[int]) -> Value:
    return builder.shuffle_vector(first, second, ir.VectorType(_I32, len(order))(list(order)))


def _convert(context: Any, builder: Builder, value: Value, source: Any, target: Any) -> Value:
    """Cast a value, repeating a scalar across the lanes where a vector is wanted."""
    if isinstance(source, _Vector) or not isinstance(target, _Vector):
        return context.cast(builder, value, source, target)
    scalar = context.cast(builder, value, source, target.element)
    vector = builder.insert_element(target.ir_type(ir.Undefined), scalar, _I32(0))
    return _shuffle(builder, vector, vector, [0] * WIDTH)


def _call(builder: Builder, name: str, *arguments: Value) -> Value:
    signature = ir.FunctionType(arguments[0].type, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _define_operator(symbol: Any, results: dict[_Vector, tuple[_Vector, Any]]) -> None:
    """`results` maps the operands' vector type to the result's type and its emitter."""

    def vector_among(operands: Sequence[Any]) -> Any:
        vectors = {operand for operand in operands if not isinstance(operand, types.Number)}
        return vectors.pop() if len(vectors) == 1 else None

    def result_type(*operands: Any) -> _Vector | None:
        return results.get(vector_among(operands), (None,))[0]

    def lower(context: Any, builder: Builder, signature: Any, values: Sequence[Value]) -> Value:
        vector = vector_among(signature.args)
        pairs = zip(values, signature.args, strict=True)
        return results[vector][1](builder, *(_convert(context, builder, *p, vector) for p in pairs))

    if symbol in (operator.neg, operator.invert, abs):
        extending.type_callable(symbol)(lambda _: lambda a: result_type(a))
        extending.lower_builtin(symbol, _Vector)(lower)
        return
    extending.type_callable(symbol)(lambda _: lambda a, b: result_type(a, b))
    for operands in ((_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
        extending.lower_builtin(symbol, *operands)(lower)


def _define_operators() -> None:
    def instruction(name: str, **options: Any) -> Any:
        return lambda builder, *values: getattr(builder, name)(*values, **options)

    for name, for_floats, for_ints, for_masks in (
        ("add", "fadd", "add", None),
        ("sub", "fsub", "sub", None),
        ("mul", "fmul", "mul", None),
        ("truediv", "fdiv", None, None),
        ("lshift", None, "shl", None),
        ("rshift", None, "ashr", None),
        ("and_", None, "and_", "and_"),
        ("or_", None, "or_", "or_"),
    ):
        kinds = ((_FLOATS, for_floats), (_INTS, for_ints), (_MASK, for_masks))
        results = {kind: (kind, instruction(emit)) for kind, emit in kinds if emit}
        _define_operator(getattr(operator, name), results)
        _define_operator(getattr(operator, "i" + name.rstrip("_")), results)
    for name, sign in (("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">="), ("eq", "==")):
        _define_operator(
            getattr(operator, name),
            {
                _FLOATS: (_MASK, lambda builder, a, b, sign=sign: builder.fcmp_ordered(sign, a, b)),
                _INTS: (_MASK, lambda builder, a, b, sign=sign: builder.icmp_signed(sign, a, b)),
            },
        )
    _define_operator(operator.neg, {_FLOATS: (_FLOATS, instruction("fneg"))})
    _define_operator(operator.invert, {_MASK: (_MASK, instruction("not_"))})
    _define_operator(abs, {_FLOATS: (_FLOATS, lambda b, x: _call(b, "llvm.fabs.v16f32", x))})


_define_operators()


def _operation(result: Any, *parameters: Any) -> Callable[[Any], Callable[..., Any]]:
    """Turn `emit(builder, *values)` into a function that kernels call without the builder.

    Arguments are converted to `parameters`; None passes an `_Argument` on as it is. `result` is a
    type, or a function of the arguments' types.
    """

    def define(emit: Any) -> Callable[..., Any]:
        def result_type(*arguments: Any) -> Any:
            return result if isinstance(result, types.Type) else result(*arguments)

        def lower(context: Any, builder: Builder, signature: Any, values: Sequence[Value]) -> Value:
            converted = [
                _convert(context, builder, value, source, target)
                if target
                else _Argument(context, builder, value, source)
                for value, source, target in zip(values, signature.args, parameters, strict=True)
            ]
            value = emit(builder, *converted)
            return context.get_dummy_value() if value is None else value

        typers = (
            lambda a: result_type(a),
            lambda a, b: result_type(a, b),
            lambda a, b, c: result_type(a, b, c),
            lambda a, b, c, d: result_type(a, b, c, d),
        )
        extending.type_callable(emit)(lambda _: typers[len(parameters) - 1])
        extending.lower_builtin(emit, types.VarArg(types.Any))(lower)
        return emit

    return define


class _Argument:
    """An array or an index, with what is needed to take addresses."""

    def __init__(self, context: Any, builder: Builder, value: Value, kind: Any) -> None:
        self.context, self.builder, self.value, self.kind = context, builder, value, kind

    def integers(self) -> list[Value]:
        if hasattr(self.kind, "types"):
            parts = zip(
                cgutils.unpack_tuple(self.builder, self.value), self.kind.types, strict=True
            )
        else:
            parts = [(self.value, self.kind)]
        return [self.context.cast(self.builder, value, kind, types.intp) for value, kind in parts]

    def pointer(self, index: Sequence[Value], target: Any) -> Value:
        """The address of this array's element `index`, as a pointer to the vector `target`."""
        context, builder = self.context, self.builder
        if self.kind.layout != "C" or self.kind.ndim != len(index):
            raise TypeError("lanes need a C-contiguous array and one index for each axis")
        array = context.make_array(self.kind)(context, builder, self.value)
        address = cgutils.get_item_pointer(context, builder, self.kind, array, index)
        if context.enable_boundscheck:
            start, first = (builder.ptrtoint(p, cgutils.intp_t) for p in (address, array.data))
            offset = builder.sdiv(builder.sub(start, first), array.itemsize)
            room = builder.sub(array.nitems, cgutils.intp_t(target.count - 1))
            cgutils.do_boundscheck(context, builder, offset, room)
        return builder.bitcast(address, target.as_pointer())


def _vector_of(array: Any, *_: Any) -> _Vector:
    return {types.float32: _FLOATS, types.int32: _INTS}[array.dtype]


@_operation(_FLOATS, _FLOATS)
def broadcast(builder: Builder, number: Value) -> Value:
    """`broadcast(number)`: the same float in every lane."""
    return number


@_operation(_vector_of, None, None)
def load(builder: Builder, array: _Argument, index: _Argument) -> Value:
    """`load(array, index)`: sixteen float32 or int32 elements."""
    return builder.load(array.pointer(index.integers(), _vector_of(array.kind).ir_type), align=4)


@_operation(types.none, None, None, None)
def store(builder: Builder, array: _Argument, index: _Argument, lanes: _Argument) -> None:
    """`store(array, index, lanes)`: write sixteen elements."""
    if lanes.kind != _vector_of(array.kind):
        raise TypeError(f"cannot store {lanes.kind} in {array.kind}")
    builder.store(lanes.value, array.pointer(index.integers(), lanes.kind.ir_type), align=4)


@_operation(types.none, None, None, types.int64)
def store_word(builder: Builder, array: _Argument, index: _Argument, word: Value) -> None:
    """`store_word(array, index, word)`: write eight elements of a uint8 array at once."""
    eight_bytes = ir.VectorType(ir.IntType(8), 8)
    address = array.pointer(index.integers(), eight_bytes)
    builder.store(builder.bitcast(word, eight_bytes), address, align=1)


def _transpose_quads(builder: Builder, vectors: Sequence[Value]) -> list[Value]:
    """Transpose four 4×4 matrices side by side, by shuffles that stay within 128 bits."""

    def mix(first: Value, second: Value, picks: Sequence[int]) -> Value:
        order = [quad + pick for quad in range(0, WIDTH, 4) for pick in picks]
        return _shuffle(builder, first, second, order)

    a, b, c, d = vectors
    halves = ((0, 16, 1, 17), (2, 18, 3, 19))
    pairs = [(mix(a, b, picks), mix(c, d, picks)) for picks in halves]
    return [mix(*pair, picks) for pair in pairs for picks in ((0, 1, 16, 17), (2, 3, 18, 19))]


def _load_columns(
    builder: Builder, table: _Argument, rows: Sequence[Value], column: Value
) -> Value:
    quads = [builder.load(table.pointer([row, column], _QUAD), align=4) for row in rows]
    vectors = []
    for lane in range(4):
        low, high = (
            _shuffle(builder, quads[at], quads[at + 4], range(8)) for at in (lane, lane + 8)
        )
        vectors.append(_shuffle(builder, low, high, range(WIDTH)))
    return cgutils.pack_array(builder, _transpose_quads(builder, vectors))


def _rows_from(builder: Builder, first: Value) -> list[Value]:
    return [builder.add(first, cgutils.intp_t(lane)) for lane in range(WIDTH)]


@_operation(_FOUR_LANES, None, types.intp, types.intp)
def load_columns(builder: Builder, table: _Argument, first_row: Value, column: Value) -> Value:
    """`load_columns(table, first_row, column)`: four adjacent columns of sixteen adjacent rows."""
    return _load_columns(builder, table, _rows_from(builder, first_row), column)


def _rows_listed(builder: Builder, rows: _Argument, index: _Argument) -> list[Value]:
    first = builder.bitcast(rows.pointer(index.integers(), _INTS.ir_type), _I32.as_pointer())
    numbers = [builder.load(builder.gep(first, [_I32(lane)])) for lane in range(WIDTH)]
    return [builder.zext(number, cgutils.intp_t) for number in numbers]


def _quads_of(builder: Builder, columns: Value) -> list[Value]:
    """Each lane's four values."""
    vectors = _transpose_quads(builder, cgutils.unpack_tuple(builder, columns))
    starts = range(0, WIDTH, 4)
    return [_shuffle(builder, v, v, range(start, start + 4)) for start in starts for v in vectors]


@_operation(_FOUR_LANES, None, None, None, types.intp)
def gather_columns(
    builder: Builder, table: _Argument, rows: _Argument, index: _Argument, column: Value
) -> Value:
    """`gather_columns(table, rows, index, column)`: the same for the int32 `rows` from `index` on.

    Row loads and a transpose are several times quicker than a hardware gather.
    """
    return _load_columns(builder, table, _rows_listed(builder, rows, index), column)


@_operation(types.none, None, types.intp, types.intp, _FOUR_LANES)
def store_columns(
    builder: Builder, table: _Argument, first_row: Value, column: Value, columns: Value
) -> None:
    """`store_columns(table, first_row, column, (a, b, c, d))`: the reverse of `load_columns`."""
    for row, quad in zip(_rows_from(builder, first_row), _quads_of(builder, columns), strict=True):
        builder.store(quad, table.pointer([row, column], _QUAD), align=4)


@_operation(types.none, None, None, None, _FOUR_LANES)
def add_to_rows(
    builder: Builder, table: _Argument, rows: _Argument, index: _Argument, columns: Value
) -> None:
    """`add_to_rows(table, rows, index, (a, b, c, d))`: add to the rows' first four columns.

    Lanes go in order, so a row may repeat.
    """
    listed = _rows_listed(builder, rows, index)
    for row, quad in zip(listed, _quads_of(builder, columns), strict=True):
        address = table.pointer([row, cgutils.intp_t(0)], _QUAD)
        builder.store(builder.fadd(builder.load(address, align=4), quad), address, align=4)


@_operation(types.none, None, None)
def prefetch(builder: Builder, array: _Argument, index: _Argument) -> None:
    """`prefetch(array, index)`: start fetching an element that is needed soon."""
    address = array.pointer(index.integers(), ir.VectorType(_I32, 1))
    signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), _I32(0), _I32(3), _I32(1)])


@_operation(_FLOATS, _MASK, _FLOATS, _FLOATS)
def where(builder: Builder, mask: Value, chosen: Value, otherwise: Value) -> Value:
    """`where(mask, chosen, otherwise)`, for floats."""
    return builder.select(mask, chosen, otherwise)


@_operation(_FLOATS, _FLOATS, _FLOATS)
def minimum(builder: Builder, a: Value, b: Value) -> Value:
    """`minimum(a, b)`; it is `b` where either is NaN."""
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@_operation(_FLOATS, _FLOATS, _FLOATS)
def maximum(builder: Builder, a: Value, b: Value) -> Value:
    """`maximum(a, b)`; it is `b` where either is NaN."""
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_operation(_FLOATS, _FLOATS)
def sqrt(builder: Builder, lanes: Value) -> Value:
    return _call(builder, "llvm.sqrt.v16f32", lanes)


@_operation(_FLOATS, _FLOATS)
def floor(builder: Builder, lanes: Value) -> Value:
    return _call(builder, "llvm.floor.v16f32", lanes)


@_operation(types.float32, _FLOATS, types.intp)
def lane(builder: Builder, lanes: Value, which: Value) -> Value:
    """`lane(lanes, which)`: one float."""
    return builder.extract_element(lanes, which)


@_operation(types.float32, _FLOATS)
def total(builder: Builder, lanes: Value) -> Value:
    """The sum of the lanes, added in the same order on every machine."""
    for half in (8, 4, 2, 1):
        low, high = (_shuffle(builder, lanes, lanes, range(at, at + half)) for at in (0, half))
        lanes = builder.fadd(low, high)
    return builder.extract_element(lanes, _I32(0))


@_operation(_FLOATS, _FLOATS)
def repeat_half(builder: Builder, lanes: Value) -> Value:
    """The first eight lanes twice, which spares narrower CPUs from computing the rest."""
    return _shuffle(builder, lanes, lanes, [*range(8), *range(8)])


@_operation(_INTS, _FLOATS)
def to_ints(builder: Builder, lanes: Value) -> Value:
    """Round towards zero. The values must fit."""
    return builder.fptosi(lanes, _INTS.ir_type)


@_operation(_FLOATS, _INTS)
def to_floats(builder: Builder, lanes: Value) -> Value:
    return builder.sitofp(lanes, _FLOATS.ir_type)


@_operation(_INTS, _FLOATS)
def bits_of(builder: Builder, lanes: Value) -> Value:
    return builder.bitcast(lanes, _INTS.ir_type)


@_operation(_FLOATS, _INTS)
def from_bits(builder: Builder, lanes: Value) -> Value:
    return builder.bitcast(lanes, _FLOATS.ir_type)


@_operation(types.int64, _MASK)
def mask_bits(builder: Builder, mask: Value) -> Value:
    """An integer with bit i set where lane i is true; zero if none is."""
    return builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), ir.IntType(64))


@_operation(_MASK, types.uint16)
def mask_from_bits(builder: Builder, bits: Value) -> Value:
    return builder.bitcast(bits, _MASK.ir_type)


@_operation(types.int64, types.int64)
def count_bits(builder: Builder, bits: Value) -> Value:
    return builder.ctpop(bits)


@_operation(types.int64, types.int64)
def lowest_bit(builder: Builder, bits: Value) -> Value:
    """The position of the lowest set bit."""
    return builder.cttz(bits, cgutils.true_bit)


@_operation(types.int64, None)
def take_ticket(builder: Builder, counter: _Argument) -> Value:
    """`take_ticket(counter)`: the first element of an int64 array, then atomically one more."""
    address = counter.pointer([cgutils.intp_t(0)], ir.VectorType(ir.IntType(64), 1))
    address = builder.bitcast(address, ir.IntType(64).as_pointer())
    return builder.atomic_rmw("add", address, ir.IntType(64)(1), "monotonic")
