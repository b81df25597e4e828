"""Teaches Numba the vector types of `lanes`, their operators, and how to add an operation."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import extending as _extending
from numba.core import cgutils, types

extending: Any = _extending

WIDTH = 16

Value = Any
Builder = Any


class Vector(types.Type):
    def __init__(self, name: str, element: Any, ir_element: Any) -> None:
        super().__init__(name)
        self.element = element
        self.ir_type = ir.VectorType(ir_element, WIDTH)


@extending.register_model(Vector)
class _VectorModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.ir_type)


I32: Any = ir.IntType(32)
FLOATS = Vector("Lanes", types.float32, ir.FloatType())
INTS = Vector("IntLanes", types.int32, I32)
MASK = Vector("LaneMask", types.boolean, ir.IntType(1))


def shuffle(builder: Builder, first: Value, second: Value, order: Sequence[int]) -> Value:
    return builder.shuffle_vector(first, second, ir.VectorType(I32, len(order))(list(order)))


def _convert(context: Any, builder: Builder, value: Value, source: Any, target: Any) -> Value:
    """Cast a value, repeating a scalar across the lanes where a vector is wanted."""
    if isinstance(source, Vector) or not isinstance(target, Vector):
        return context.cast(builder, value, source, target)
    scalar = context.cast(builder, value, source, target.element)
    vector = builder.insert_element(target.ir_type(ir.Undefined), scalar, I32(0))
    return shuffle(builder, vector, vector, [0] * WIDTH)


def call(builder: Builder, name: str, *arguments: Value) -> Value:
    signature = ir.FunctionType(arguments[0].type, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _define_operator(symbol: Any, results: dict[Vector, tuple[Vector, Any]]) -> None:
    """`results` maps the operands' vector type to the result's type and its emitter."""

    def vector_among(operands: Sequence[Any]) -> Any:
        vectors = {operand for operand in operands if not isinstance(operand, types.Number)}
        return vectors.pop() if len(vectors) == 1 else None

    def result_type(*operands: Any) -> Vector | None:
        return results.get(vector_among(operands), (None,))[0]

    def lower(context: Any, builder: Builder, signature: Any, values: Sequence[Value]) -> Value:
        vector = vector_among(signature.args)
        pairs = zip(values, signature.args, strict=True)
        return results[vector][1](builder, *(_convert(context, builder, *p, vector) for p in pairs))

    if symbol in (operator.neg, operator.invert, abs):
        extending.type_callable(symbol)(lambda _: lambda a: result_type(a))
        extending.lower_builtin(symbol, Vector)(lower)
        return
    extending.type_callable(symbol)(lambda _: lambda a, b: result_type(a, b))
    for operands in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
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
        kinds = ((FLOATS, for_floats), (INTS, for_ints), (MASK, for_masks))
        results = {kind: (kind, instruction(emit)) for kind, emit in kinds if emit}
        _define_operator(getattr(operator, name), results)
        _define_operator(getattr(operator, "i" + name.rstrip("_")), results)
    for name, sign in (("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">="), ("eq", "==")):
        _define_operator(
            getattr(operator, name),
            {
                FLOATS: (MASK, lambda builder, a, b, sign=sign: builder.fcmp_ordered(sign, a, b)),
                INTS: (MASK, lambda builder, a, b, sign=sign: builder.icmp_signed(sign, a, b)),
            },
        )
    _define_operator(operator.neg, {FLOATS: (FLOATS, instruction("fneg"))})
    _define_operator(operator.invert, {MASK: (MASK, instruction("not_"))})
    _define_operator(abs, {FLOATS: (FLOATS, lambda b, x: call(b, "llvm.fabs.v16f32", x))})


_define_operators()


def operation(result: Any, *parameters: Any) -> Callable[[Any], Callable[..., Any]]:
    """Turn `emit(builder, *values)` into a function that kernels call without the builder.

    Arguments are converted to `parameters`; None passes an `Argument` on as it is. `result` is a
    type, or a function of the arguments' types.
    """

    def define(emit: Any) -> Callable[..., Any]:
        def result_type(*arguments: Any) -> Any:
            return result if isinstance(result, types.Type) else result(*arguments)

        def lower(context: Any, builder: Builder, signature: Any, values: Sequence[Value]) -> Value:
            converted = [
                _convert(context, builder, value, source, target)
                if target
                else Argument(context, builder, value, source)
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


class Argument:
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
