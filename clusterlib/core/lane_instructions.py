"""Teach numba the functions of `lanes`, through its extension API. No method needs reading this.

Each becomes an operation on a vector of 16, which the compiler fits to the processor's registers.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from clusterlib.core import lanes
from clusterlib.core.lanes import LANES


class LanesType(types.Type):
    """numba's type for 16 numbers, or 16 truth values."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        lane = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(lane, LANES))


_TRUTHS = LanesType(types.boolean)
_GATHERING = (types.Array, types.Array, types.Integer, types.Integer)
_SIDES = [(LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)]


def _define(function: Any, typer: Callable[..., Any], *accepted: tuple[Any, ...]) -> Any:
    """Give `function` the result type that `typer` returns, and the decorated instructions."""

    def register(emit: Callable[..., Any]) -> None:
        type_callable(function)(lambda context: typer)
        for kinds in accepted:
            lower_builtin(function, *kinds)(emit)

    return register


def _common(first: Any, second: Any) -> LanesType | None:
    found = {kind for kind in (first, second) if isinstance(kind, LanesType)}
    return found.pop() if len(found) == 1 else None


def _vector(context: Any, builder: Any, value: Any, kind: Any, wanted: Any) -> Any:
    """Return `value` as lanes of the `wanted` type, repeating a plain number."""
    if isinstance(kind, LanesType):
        return value
    blank = context.get_value_type(wanted)(ir.Undefined)
    number = context.cast(builder, value, kind, wanted.dtype)
    first = builder.insert_element(blank, number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(cgutils.int32_t, LANES)(None))


def _pair(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """Return the last two arguments as lanes of one type."""
    kinds = signature.args[-2:]
    given = zip(args[-2:], kinds, strict=True)
    return [_vector(context, builder, value, kind, _common(*kinds)) for value, kind in given]


def _cell(context: Any, builder: Any, kind: Any, array: Any, index: list[Any]) -> Any:
    array = context.make_array(kind)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, kind, array, index)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind, index_kind = signature.args[:2]
    if hasattr(index_kind, "types"):  # a tuple
        given = list(zip(cgutils.unpack_tuple(builder, args[1]), index_kind.types, strict=True))
    else:
        given = [(args[1], index_kind)]
    index = [context.cast(builder, value, part, types.intp) for value, part in given]
    first = _cell(context, builder, kind, args[0], index)
    return builder.bitcast(first, context.get_value_type(LanesType(kind.dtype)).as_pointer())


def _lanes_in(array: Any) -> LanesType | None:
    return LanesType(array.dtype) if array.layout == "C" else None


def _lanes_of(array: Any, index: Any) -> LanesType | None:
    n_indices = len(index) if isinstance(index, types.BaseTuple) else 1
    return _lanes_in(array) if array.ndim == n_indices else None


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    """Call one of LLVM's own functions, in its version for the last argument's type."""
    lane = args[-1].type.element.intrinsic_name
    return _call_named(builder, f"llvm.{name}.v{LANES}{lane}", result, *args)


def _call_named(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def _compare(builder: Any, sign: str, first: Any, second: Any) -> Any:
    is_whole = isinstance(first.type.element, ir.IntType)
    return (builder.icmp_signed if is_whole else builder.fcmp_ordered)(sign, first, second)


@_define(lanes.load, _lanes_of, (types.Array, types.Any))
def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_address(context, builder, signature, args), align=1)


@_define(
    lanes.store,
    lambda array, index, values: _lanes_of(array, index) and types.none,
    (types.Array, types.Any, LanesType),
)
def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    values, wanted = args[2], context.get_value_type(LanesType(signature.args[0].dtype))
    values = values if values.type == wanted else builder.fptrunc(values, wanted)
    builder.store(values, _address(context, builder, signature, args), align=1)
    return context.get_dummy_value()


@_define(
    lanes.store_within,
    lambda array, first, values: types.none if values == _lanes_of(array, first) else None,
    (types.Array, types.Integer, LanesType),
)
def _store_within(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind, (array, first, values) = signature.args[0], args
    room = builder.sub(context.make_array(kind)(context, builder, array).nitems, first)
    with builder.if_else(builder.icmp_signed(">=", room, room.type(LANES)), True) as (fits, spills):
        with fits:
            builder.store(values, _address(context, builder, signature, args), align=1)
        with spills, cgutils.for_range(builder, room) as lane:
            cell = _cell(context, builder, kind, array, [builder.add(first, lane.index)])
            builder.store(builder.extract_element(values, lane.index), cell)
    return context.get_dummy_value()


def _sixteen_cells(context: Any, builder: Any, kind: Any, array: Any, first: Any) -> Any:
    """Point to the cells from `first` on; near the end, to a copy in which the last one repeats."""
    array = context.make_array(kind)(context, builder, array)
    size, cells = array.nitems, builder.gep(array.data, [first])
    copy = cgutils.alloca_once(builder, context.get_data_type(kind.dtype), LANES)
    spills = builder.icmp_signed(">", builder.add(first, first.type(LANES)), size)
    with builder.if_then(spills, False), cgutils.for_range(builder, size.type(LANES)) as lane:
        at = builder.add(first, lane.index)
        at = builder.select(builder.icmp_signed("<", at, size), at, builder.sub(size, size.type(1)))
        builder.store(builder.load(builder.gep(array.data, [at])), builder.gep(copy, [lane.index]))
    return builder.select(spills, copy, cells)


@_define(lanes.load_within, lambda array, first: _lanes_in(array), (types.Array, types.Any))
def _load_within(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    cells = _sixteen_cells(context, builder, signature.args[0], *args)
    vector = context.get_value_type(signature.return_type)
    return builder.load(builder.bitcast(cells, vector.as_pointer()), align=1)


def _shuffle(builder: Any, pair: list[Any], order: range) -> Any:
    mask = ir.VectorType(cgutils.int32_t, len(order))(list(order))
    return builder.shuffle_vector(*pair, mask)


def _columns(context: Any, builder: Any, signature: Any, args: Any, width: int) -> list[Any]:
    """Read `width` cells of each of sixteen rows, and deal them out into `width` vectors."""
    (table_kind, rows_kind), (table, rows, first, column) = signature.args[:2], args
    numbers = _sixteen_cells(context, builder, rows_kind, rows, first)
    piece = ir.VectorType(context.get_value_type(table_kind.dtype), width)
    parts = []
    for lane in range(LANES):
        row = builder.load(builder.gep(numbers, [first.type(lane)]))
        row = context.cast(builder, row, rows_kind.dtype, types.intp)
        cell = _cell(context, builder, table_kind, table, [row, column])
        parts.append(builder.load(builder.bitcast(cell, piece.as_pointer()), align=1))
    while len(parts) > width:  # join them end to end
        both = range(2 * parts[0].type.count)
        parts = [_shuffle(builder, parts[i : i + 2], both) for i in range(0, len(parts), 2)]
    for _ in range(width.bit_length() - 1):  # even places to the front, odd ones to the back
        parts = [
            _shuffle(builder, parts[i : i + 2], range(odd, 2 * LANES, 2))
            for odd in (0, 1)
            for i in range(0, width, 2)
        ]
    return parts


@_define(lanes.gather, lambda table, rows, first, column: _lanes_in(table), _GATHERING)
def _gather(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _columns(context, builder, signature, args, 1)[0]


@_define(
    lanes.gather_four,
    lambda table, rows, first, column: types.UniTuple(_lanes_in(table), 4),
    _GATHERING,
)
def _gather_four(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    columns = _columns(context, builder, signature, args, 4)
    return context.make_tuple(builder, signature.return_type, columns)


@_define(lanes.prefetch, lambda array, cell: types.none, (types.Array, types.Integer))
def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
    to_read_from_level_two = [cgutils.int32_t(setting) for setting in (0, 2, 1)]
    _call_named(builder, "llvm.prefetch.p0", ir.VoidType(), address, *to_read_from_level_two)
    return context.get_dummy_value()


@_define(lanes.repeat, lambda value: LanesType(types.unliteral(value)), (types.Number,))
def _repeat(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _vector(context, builder, args[0], signature.args[0], signature.return_type)


@_define(lanes.double, lambda values: LanesType(types.float64), (LanesType,))
def _double(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.fpext(args[0], context.get_value_type(signature.return_type))


@_define(
    lanes.where,
    lambda condition, chosen, otherwise: _common(chosen, otherwise),
    *((LanesType, *sides) for sides in _SIDES),
)
def _where(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.select(args[0], *_pair(context, builder, signature, args))


@_define(lanes.total, lambda values: values.dtype, (LanesType,))
def _total(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    lane = args[0].type.element
    return _call(builder, "vector.reduce.fadd", lane, lane(0), args[0])


@_define(lanes.largest, lambda values: values.dtype, (LanesType,))
def _largest(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _call(builder, "vector.reduce.fmax", args[0].type.element, args[0])


@_define(lanes.bits, lambda condition: types.intp, (LanesType,))
def _bits(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.zext(builder.bitcast(args[0], ir.IntType(LANES)), cgutils.intp_t)


def _define_one_sided(function: Any, name: str) -> None:
    @_define(function, lambda values: _common(values, values), (LanesType,))
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, name, args[0].type, args[0])


def _define_arithmetic(function: Any, instruction: str) -> None:
    @_define(function, _common, *_SIDES)
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        is_float = isinstance(signature.return_type.dtype, types.Float)
        operate = getattr(builder, f"f{instruction}" if is_float else instruction)
        return operate(*_pair(context, builder, signature, args))


def _define_comparison(function: Any, sign: str) -> None:
    @_define(function, lambda first, second: _common(first, second) and _TRUTHS, *_SIDES)
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _compare(builder, sign, *_pair(context, builder, signature, args))


def _define_extreme(function: Any, sign: str) -> None:
    @_define(function, _common, *_SIDES)
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pair = _pair(context, builder, signature, args)
        return builder.select(_compare(builder, sign, *pair), *pair)


_define_one_sided(lanes.sqrt, "sqrt")
_define_one_sided(abs, "fabs")
_define_extreme(lanes.minimum, "<")
_define_extreme(lanes.maximum, ">")
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define_comparison(getattr(operator, _name), _sign)
for _name, _instruction in {"add": "add", "sub": "sub", "mul": "mul", "truediv": "div"}.items():
    _define_arithmetic(getattr(operator, _name), _instruction)
