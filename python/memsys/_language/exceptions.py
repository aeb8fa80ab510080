"""`try`, `except`, `finally` and `raise`.

A function reports an exception by returning its code. Inside `try`, numba ends a block after each
operation with a check that leads to the handler. We call the stretch up to that check a guard. When
a statement of a guard fails, it stores its code instead of returning it. The guard's remaining
operations are skipped, while its moves and `del`s run, so the handler is entered with every
reference counted.
"""

import builtins
import itertools
from typing import Any

from llvmlite import ir
from numba.cuda import cgutils, types
from numba.cuda.extending import intrinsic

from . import seams
from .define import Function, call, fail, resolve
from .seams import around, instead, numba_ir

_CODE = ir.IntType(32)
_MEMINFO = types.MemInfoPointer(types.voidptr)

# A code is unique in the process, so that it keeps its meaning in every caller. Its low bits are
# the place of its class in `_classes`.
_CLASS_BITS = 10
_serials = itertools.count(1)
_codes: dict[Any, int] = {}
_classes: list[type] = [
    each
    for each in dict.fromkeys(filter(callable, vars(builtins).values()))
    if isinstance(each, type) and issubclass(each, BaseException)
]


def _class_number(class_: type) -> int:
    if class_ not in _classes:
        if len(_classes) == 1 << _CLASS_BITS:
            return _class_number(class_.__base__ or Exception)
        _classes.append(class_)
    return _classes.index(class_)


@instead(seams.ExceptionTable, "_add_exception")
def _add_exception(table: Any, class_: Any, args: Any, place: Any) -> int:
    key = class_, repr(args), place
    if key not in _codes:
        _codes[key] = next(_serials) << _CLASS_BITS | _class_number(class_ or RuntimeError)
    table.exceptions[_codes[key]] = class_, args, place
    return _codes[key]


@around(seams.Lower, "lower")
def _lower(stock: Function, lower: Any) -> None:
    """A kernel with `debug=True` looks codes up in its table, so it needs its callees' too."""
    stock(lower)
    known = getattr(lower.call_helper, "exceptions", {})
    for library in seams.linked_libraries(lower.library):
        known.update(getattr(library, "memsys_exceptions", {}))
    lower.library.memsys_exceptions = known


def _slot(builder: Any, name: str) -> Any:
    """`pending` is a code on its way to a check, and `caught` the last that reached a handler."""
    slots = vars(builder).setdefault("memsys_slots", {})
    if name not in slots:
        slots[name] = cgutils.alloca_once(builder, _CODE, name=name)
    return slots[name]


def _is_pending(builder: Any) -> Any:
    return cgutils.is_not_null(builder, builder.load(_slot(builder, "pending")))


@intrinsic
def _check(typing: Any, guard: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        failed = _is_pending(builder)
        with builder.if_then(failed, likely=False):
            builder.store(builder.load(_slot(builder, "pending")), _slot(builder, "caught"))
            builder.store(_CODE(0), _slot(builder, "pending"))
        return failed

    return types.boolean(guard), lower


@intrinsic
def _has_failed(typing: Any) -> Any:
    return types.boolean(), lambda context, builder, signature, args: _is_pending(builder)


@intrinsic
def _matches(typing: Any, error: Any, wanted: Any) -> Any:
    listed = list(wanted) if isinstance(wanted, types.BaseTuple) else [wanted]
    if not all(isinstance(each, types.ExceptionClass) for each in listed):
        return None
    classes = tuple(each.exc_class for each in listed)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if issubclass(Exception, classes):
            return cgutils.true_bit
        number = builder.and_(builder.load(_slot(builder, "caught")), _CODE(2**_CLASS_BITS - 1))
        found = cgutils.false_bit
        for at, class_ in enumerate(_classes):
            if issubclass(class_, classes):
                found = builder.or_(found, builder.icmp_signed("==", number, _CODE(at)))
        return found

    return types.boolean(error, wanted), lower


seams.eh.exception_match = _matches


# From bytecode to guards


@instead(seams.Interpreter, "_insert_try_block_begin")
@instead(seams.Interpreter, "_insert_try_block_end")
@instead(seams.Interpreter, "_end_try_blocks")
def _no_marker(interpreter: Any) -> None:
    """Whether a statement is guarded is known when it is compiled. The last would also look in the
    bytecode for the blocks that `guards` adds."""


@instead(seams.Interpreter, "_insert_exception_check")
def _end_guard(interpreter: Any) -> None:
    """The check takes a variable that is set where the guard starts. That outlasts inlining."""
    loc, body = interpreter.loc, interpreter.current_block.body
    start = interpreter.store(numba_ir.Const(None, loc), "$guard", redefine=True)
    body.insert(0, body.pop())
    seams.define_exception_variables(interpreter)
    check = interpreter.store(numba_ir.Global("check", _check, loc), "$check", redefine=True)
    interpreter.store(numba_ir.Expr.call(check, (start,), (), loc), "$exception_check", True)


@around(seams.Interpreter, "op_RERAISE")
def _reraise(stock: Function, interpreter: Any, *args: Any, **kwargs: Any) -> None:
    """After `finally`, or when no handler matches, the same exception goes on."""
    stock(interpreter, *args, **kwargs)
    body = interpreter.current_block.body
    if isinstance(body[-1], numba_ir.StaticRaise):
        body[-1] = numba_ir.StaticRaise(None, None, interpreter.loc)


def has_guard(blocks: Any) -> bool:
    return any(
        isinstance(each.value, numba_ir.Global) and each.value.value is _check
        for block in blocks.values()
        for each in block.find_insts(numba_ir.Assign)
    )


def _guard_of(state: Any, statement: Any) -> str | None:
    """The variable that starts the guard, if the statement is its check."""
    value: Any = getattr(statement, "value", None)
    if getattr(value, "op", None) != "call":
        return None
    callee = state.typemap[value.func.name]
    return value.args[0].name if getattr(callee, "typing_key", None) is _check else None


def _is_operation(statement: Any) -> bool:
    if isinstance(statement, numba_ir.assign_types):
        return isinstance(statement.value, numba_ir.expr_types)
    return not statement.is_terminator and not isinstance(statement, numba_ir.StaticTryRaise)


def _leave_on_failure(state: Any, block: Any, end: int) -> None:
    """Ends a block of inlined code with a jump to its guard's last block, if it has failed."""
    blocks, loc, last = state.func_ir.blocks, block.loc, block.body.pop()
    if isinstance(last, numba_ir.StaticRaise | numba_ir.DynamicRaise):
        last.is_terminator = False
        block.body += [last, numba_ir.Jump(end, loc)]
        return
    rest = max(blocks) + 1
    blocks[rest] = numba_ir.Block(block.scope, loc)
    blocks[rest].append(last)
    test, failed = (block.scope.redefine(seams.mk_unique_var("$failed"), loc) for _ in range(2))
    asking = numba_ir.Expr.call(test, (), (), loc)
    state.typemap[test.name] = state.typingctx.resolve_value_type(_has_failed)
    state.typemap[failed.name] = types.boolean
    state.calltypes[asking] = resolve(state.typingctx, _has_failed)
    block.body += [
        numba_ir.Assign(numba_ir.Global("has_failed", _has_failed, loc), test, loc),
        numba_ir.Assign(asking, failed, loc),
        numba_ir.Branch(failed, end, rest, loc),
    ]


@around(seams.IRLegalization, "run_pass")
def _find_guards(stock: Function, legalization: Any, state: Any) -> Any:
    blocks, starts, ends = state.func_ir.blocks, {}, {}
    for label, block in blocks.items():
        for at, statement in enumerate(block.body):
            if isinstance(statement, numba_ir.assign_types):
                starts[statement.target.name] = label, at
                if guard := _guard_of(state, statement):
                    ends[guard] = label, at
            elif isinstance(class_ := getattr(statement, "exc_class", None), type):
                _class_number(class_)

    # A guard is one block, unless a call in it has been inlined.
    spans = []
    for guard, end in ends.items():
        inside, waiting = set(), [starts[guard][0]]
        while waiting:
            if (label := waiting.pop()) not in inside and label != end[0]:
                inside.add(label)
                waiting += blocks[label].terminator.get_targets()
        spans.append((inside, starts[guard], end))

    guarded, exits = set(), {}
    for inside, start, end in sorted(spans, key=lambda span: -len(span[0])):
        exits.update(dict.fromkeys(inside, end[0]))
        for label in (*inside, end[0]):
            body = blocks[label].body
            body = body[start[1] if label == start[0] else 0 : end[1] if label == end[0] else None]
            guarded |= {id(each) for each in body if _is_operation(each) or _is_raise(each)}
    guarded -= {id(blocks[label].body[at]) for label, at in ends.values()}
    for label, last in exits.items():
        _leave_on_failure(state, blocks[label], last)
    state.metadata["memsys_guarded"] = guarded
    return stock(legalization, state)


def _is_raise(statement: Any) -> bool:
    return isinstance(statement, numba_ir.StaticRaise | numba_ir.DynamicRaise)


# Lowering


@around(seams.Lower, "lower_inst")
def _lower_statement(stock: Function, lower: Any, statement: Any) -> None:
    if id(statement) not in (lower.metadata or {}).get("memsys_guarded", ()):
        stock(lower, statement)
        return
    if not isinstance(lower.call_conv, seams.CUDACallConv):
        raise NotImplementedError("`try` in a function with the C ABI; move it into a callee")
    builder = lower.builder
    if isinstance(statement, numba_ir.assign_types):
        seams.keep_in_memory(lower, statement.target.name)
    after, run = builder.append_basic_block("guard.after"), builder.append_basic_block("guard.run")
    first = len(builder.function.blocks) - 1
    builder.cbranch(_is_pending(builder), after, run)
    builder.position_at_end(run)
    stock(lower, statement)
    if not builder.block.is_terminated:
        builder.branch(after)
    half_built = seams.claim_exits(builder, builder.function.blocks[first:])
    for block in builder.function.blocks[first:]:
        if isinstance(block.terminator, ir.Ret):
            code = block.instructions.pop().return_value
            block.terminator = None
            builder.position_at_end(block)
            for slot in half_built:
                lower.context.nrt.decref(builder, _MEMINFO, builder.load(slot))
                builder.store(slot.type.pointee(None), slot)
            builder.store(code, _slot(builder, "pending"))
            builder.branch(after)
    builder.position_at_end(after)


@instead(seams.CUDACABICallConv, "return_user_exc")
def _raise_in_c(convention: Any, builder: Any, class_: Any, *args: Any, **kwargs: Any) -> None:
    """It cannot report an exception, but must not go on to read past a list or a table."""
    if not issubclass(class_ or Exception, ArithmeticError):
        result = builder.function.ftype.return_type
        builder.ret_void() if isinstance(result, ir.VoidType) else builder.ret(result(None))


def _constant_args(statement: Any) -> Any:
    """Only constants can reach the host."""
    args = statement.exc_args or ()
    return tuple("..." if isinstance(each, numba_ir.var_types) else each for each in args)


@instead(seams.Lower, "lower_dynamic_raise")
@instead(seams.Lower, "lower_static_raise")
def _raise(lower: Any, statement: Any) -> None:
    builder = lower.builder
    if statement.exc_class is not None:
        lower.return_exception(statement.exc_class, _constant_args(statement), loc=lower.loc)
        return
    code = builder.load(_slot(builder, "caught"))
    with builder.if_then(cgutils.is_null(builder, code), likely=False):
        lower.return_exception(RuntimeError, ("No active exception to reraise",), loc=lower.loc)
    lower.call_conv.return_status_propagate(builder, seams.status_of(lower, code))


@instead(seams.Lower, "lower_static_try_raise")
def _raise_to_handler(lower: Any, statement: Any) -> None:
    """A jump to the handler follows."""
    if statement.exc_class is not None:
        place = lower.func_ir.func_id.func_name, lower.loc.filename, lower.loc.line
        table = lower.call_helper or seams.ExceptionTable()
        code = _add_exception(table, statement.exc_class, _constant_args(statement), place)
        lower.builder.store(_CODE(code), _slot(lower.builder, "caught"))


@around(seams.Lower, "lower_expr")
def _unpack(stock: Function, lower: Any, type_: Any, expression: Any) -> Any:
    """`a, b = items` counts them first. Failing halfway, it would leak what it had taken."""
    if expression.op == "exhaust_iter":
        source, context, builder = lower.typeof(expression.value.name), lower.context, lower.builder
        if isinstance(source, types.List | types.Array | types.UnicodeType | types.Set):
            size = call(context, builder, len, [source], [lower.loadvar(expression.value.name)])
            differs = builder.icmp_signed("!=", size, size.type(expression.count))
            fail(context, builder, differs, ValueError, "wrong number of values to unpack")
    return stock(lower, type_, expression)
