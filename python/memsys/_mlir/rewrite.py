"""Moves a kernel's allocations onto the heap, and frees its arrays.

numba-cuda-mlir gives strings a runtime of their own over `malloc`, and each array a bare `malloc`
that nothing checks or frees. Here strings get memsys's `NRT_*` functions, and an array goes to:

| Place | When | It is freed |
|---|---|---|
| The stack | Its size is small and constant, and it is dead when its call runs again | |
| A list of its own | Its call is in a loop of the kernel, and it does not escape | There, if dead |
| List 0 | Otherwise | When the thread ends |

Each starts as zeros. `np.mean` and `np.var` add to memory that they never set, which goes unnoticed
on a heap that reuses nothing.
"""

import re
from collections.abc import Iterator
from typing import Any

from numba_cuda_mlir._mlir import ir
from numba_cuda_mlir._mlir.dialects import func, llvm

from .. import _native
from .lifetimes import Lifetimes, Root, pointers_in

# On a module that `prepare` has seen.
_MARK = "memsys.heap"
# The program's own calls go by this name while the passes run, so that they stay as they are.
_OWN_MALLOC = "memsys_own_malloc"
_STOCK_ONLY = "NRT_MemSys_set", "TheMSys", "_nrt_varsize_dtor"
_MAY_FAIL = re.compile(r"NRT_(Allocate|MemInfo_alloc|MemInfo_new)\w*")
# Enough for a scalar, and for the shape that each broadcast allocates.
_STACK_BYTES = 64
# The functions of lists.cu.
_DECLARATIONS = """
llvm.func @memsys_sweep(!llvm.ptr, i64, !llvm.ptr, i64)
llvm.func @memsys_release(!llvm.ptr)
llvm.func @memsys_check(!llvm.ptr, !llvm.ptr)
llvm.func @memsys_allocate(!llvm.ptr, i64, i64) -> !llvm.ptr
"""


def prepare(module: Any) -> bool:
    """Before the passes, takes the stock runtime out of a kernel. Gives False for other code."""
    gpu = _gpu_module(module)
    symbols = _symbols(gpu)
    if not any(op.name == "gpu.func" for name, op in symbols.items() if name not in _STOCK_ONLY):
        return False
    module.operation.attributes[_MARK] = ir.UnitAttr.get()
    if "TheMSys" in symbols:
        for name in set(_native.symbols()) & symbols.keys():
            stock = symbols[name]
            with ir.InsertionPoint(stock), stock.location:
                func.FuncOp(name, stock.attributes["function_type"].value, visibility="private")
            stock.erase()
        for name in _STOCK_ONLY:
            symbols[name].erase()
    _rename(gpu, "malloc", _OWN_MALLOC)
    return True


def finish(module: Any) -> set[str]:
    """After the passes, rewrites a prepared module. Gives the functions that it does not define."""
    if _MARK not in module.operation.attributes:
        return set()
    gpu = _gpu_module(module)
    if functions := _allocating_functions(gpu):
        _rewrite(gpu, functions)
    if malloc := _symbols(gpu).get("malloc"):
        malloc.erase()
    _rename(gpu, _OWN_MALLOC, "malloc")
    called = {_callee(op) for function in _functions(gpu).values() for op in _body(function)}
    return called - _functions(gpu).keys() - {""}


# Finding things


def _gpu_module(module: Any) -> Any:
    return next(op.operation for op in module.body if op.operation.name == "gpu.module")


def _symbols(gpu: Any) -> dict[str, Any]:
    ops = (op.operation for op in gpu.regions[0].blocks[0])
    return {op.attributes["sym_name"].value: op for op in ops if "sym_name" in op.attributes}


def _functions(gpu: Any) -> dict[str, Any]:
    """Those with a body."""
    symbols = _symbols(gpu).items()
    return {name: op for name, op in symbols if op.name == "llvm.func" and op.regions[0].blocks}


def _body(function: Any) -> Iterator[Any]:
    return (op.operation for block in function.regions[0].blocks for op in block.operations)


def _callee(op: Any) -> str:
    is_direct = op.name == "llvm.call" and "callee" in op.attributes
    return str(op.attributes["callee"].value) if is_direct else ""


def _is_kernel(function: Any) -> bool:
    return "nvvm.kernel" in function.attributes


def _rename(gpu: Any, old: str, new: str) -> None:
    if symbol := _symbols(gpu).get(old):
        ir.SymbolTable.replace_all_symbol_uses(old, new, gpu)
        ir.SymbolTable.set_symbol_name(symbol, new)


def _closure(start: set[str], edges: dict[str, set[str]]) -> set[str]:
    found = set(start)
    while more := {end for name in found for end in edges.get(name, ())} - found:
        found |= more
    return found


def _allocating_functions(gpu: Any) -> dict[str, Any]:
    """Those that allocate or call one that does. It deletes any that inlining left unused."""
    functions = _functions(gpu)
    calls = {name: set(map(_callee, _body(function))) for name, function in functions.items()}
    callers: dict[str, set[str]] = {}
    for name, callees in calls.items():
        for callee in callees:
            callers.setdefault(callee, set()).add(name)
    allocators = {name for name in callers if name == "malloc" or _MAY_FAIL.fullmatch(name)}
    allocating = _closure(allocators, callers) & functions.keys()
    ops = (op for function in functions.values() for op in _body(function))
    addressed = {op.attributes["global_name"].value for op in ops if op.name.endswith("addressof")}
    if indirect := addressed & allocating:
        raise _native.Error(
            f"memsys cannot free the arrays of {', '.join(sorted(indirect))}, which is called "
            "through its address; call it by name, or allocate nothing in it"
        )
    used = _closure({name for name in functions if _is_kernel(functions[name])}, calls)
    for name in allocating - used:
        functions[name].erase()
    return {name: function for name, function in functions.items() if name in allocating & used}


# Building


def _i64() -> Any:
    return ir.IntegerType.get_signless(64)


def _number(value: int) -> Any:
    return llvm.ConstantOp(_i64(), ir.IntegerAttr.get(_i64(), value)).result


def _call(name: str, result: Any, *arguments: Any) -> Any:
    return llvm.CallOp(result, arguments, [], [], callee=name)


def _word(words: Any, index: int) -> Any:
    return llvm.getelementptr(words.type, words, [], [index], _i64(), None)


def _fill(words: Any, values: list[int]) -> None:
    for index, value in enumerate(values):
        llvm.store(_number(value), _word(words, index))


def _on_stack(function: Any, words: int) -> Any:
    with ir.InsertionPoint.at_block_begin(function.regions[0].blocks[0]):
        return llvm.AllocaOp(llvm.PointerType.get(), _number(words), _i64(), alignment=16).result


def _rewrite(gpu: Any, functions: dict[str, Any]) -> None:
    for name, function in functions.items():
        with function.location:
            _rewrite_function(name, function, set(functions))
    declarations = ir.Module.parse(_DECLARATIONS)
    with ir.InsertionPoint.at_block_begin(gpu.regions[0].blocks[0]):
        for op in declarations.body:
            op.operation.clone()


def _rewrite_function(name: str, function: Any, allocating: set[str]) -> None:
    ops, lifetimes, is_kernel = list(_body(function)), Lifetimes(function), _is_kernel(function)
    mallocs = [op for op in ops if _callee(op) == "malloc"]
    roots = {op: lifetimes.roots(op) for op in mallocs}
    small = {op: found for op in mallocs if roots[op] == [] and (found := _small_array(op))}
    swept = [
        op
        for op in mallocs
        if is_kernel and op not in small and roots[op] is not None and lifetimes.repeats(op)
    ]
    lists = _make_lists(function, 1 + len(swept)) if is_kernel else _take_lists(name, function)

    # A call's result can be a root of another, so all sweeps come before any call is replaced.
    _sweep(function, lists, {op: roots[op] or [] for op in swept})
    indices = {op: index for index, op in enumerate(swept, 1)}
    # An operation cannot be compared once it is erased.
    for op, array, index in [(op, small.get(op), indices.get(op, 0)) for op in ops]:
        callee = _callee(op)
        with op.location:
            if array:
                aligned, size = array
                words = -(-size // 8) or 1
                memory = _on_stack(function, words)
                with ir.InsertionPoint(op):
                    _fill(memory, [0] * words)
                aligned.replace_all_uses_with(memory)
                _replace(op, [memory])
            elif callee == "malloc":
                with ir.InsertionPoint(op):
                    new = _call("memsys_allocate", lists.type, lists, _number(index), *op.operands)
                _replace(op, new.results)
            elif callee in allocating:
                with ir.InsertionPoint(op):
                    result = op.result.type if op.results else None
                    new = _call(_with_lists(callee), result, *op.operands, lists)
                _replace(op, new.results)
            elif _MAY_FAIL.fullmatch(callee):
                with ir.InsertionPoint.after(op):
                    _call("memsys_check", None, lists, op.result)
            elif is_kernel and op.name == "llvm.return":
                with ir.InsertionPoint(op):
                    _call("memsys_release", None, lists)


def _replace(op: Any, results: Any) -> None:
    for old, new in zip(op.results, results, strict=True):
        old.replace_all_uses_with(new)
    op.erase()


def _make_lists(kernel: Any, count: int) -> Any:
    """The `Lists` of lists.cu, all empty."""
    lists = _on_stack(kernel, 1 + count)
    with ir.InsertionPoint.after(lists.owner):
        _fill(lists, [count] + [0] * count)
    return lists


def _with_lists(name: str) -> str:
    """A new name, so that linked code which calls the old one fails to link."""
    return f"{name}_memsys"


def _take_lists(name: str, function: Any) -> Any:
    """Gives a function one more parameter: its thread's lists."""
    pointer, attributes = llvm.PointerType.get(), function.attributes
    old = attributes["function_type"].value
    new = llvm.FunctionType.get(old.return_type, [*old.inputs, pointer])
    attributes["function_type"] = ir.TypeAttr.get(new)
    if "arg_attrs" in attributes:
        attributes["arg_attrs"] = ir.ArrayAttr.get([*attributes["arg_attrs"], ir.DictAttr.get()])
    ir.SymbolTable.set_symbol_name(function, _with_lists(name))
    return function.regions[0].blocks[0].add_argument(pointer, function.location)


def _sweep(function: Any, lists: Any, calls: dict[Any, list[Root]]) -> None:
    """Before each call, frees those of its earlier blocks that no root points into."""

    def paths(root: Root) -> list[tuple[int, ...]]:
        return list(pointers_in(root.stored or root.value.type))

    counts = [sum(len(paths(root)) for root in roots) for roots in calls.values()]
    words = _on_stack(function, max(counts)) if any(counts) else lists
    for index, (call, roots) in enumerate(calls.items(), 1):
        with ir.InsertionPoint(call), call.location:
            count = 0
            for root in roots:
                value = llvm.load(root.stored, root.value) if root.stored else root.value
                for path in paths(root):
                    address = llvm.ptrtoint(_i64(), _member(value, path))
                    llvm.store(_frozen(address), _word(words, count))
                    count += 1
            _call("memsys_sweep", None, lists, _number(index), words, _number(count))


def _frozen(word: Any) -> Any:
    """A variable with no value yet gives an undefined root, on which a branch is undefined too.

    LLVM 7, which serves GPUs before sm_100, has no `freeze`.
    """
    return llvm.inline_asm(_i64(), [word], "mov.b64 $0, $1;", "=l,l")


def _member(value: Any, path: tuple[int, ...]) -> Any:
    type_ = value.type
    for index in path:
        type_ = type_.body[index] if isinstance(type_, llvm.StructType) else type_.element_type
    return llvm.extractvalue(type_, value, list(path)) if path else value


# Small arrays


def _small_array(malloc: Any) -> tuple[Any, int] | None:
    """The address that the code uses, and the bytes there, if they are few and constant.

    MLIR asks for the size plus the alignment, and rounds the address up as an integer.
    """
    size, aligned = malloc.operands[0], malloc.result
    if rounded := _only_user(aligned, "ptrtoint"):
        for step in "add", "sub", "inttoptr":
            rounded = rounded and _only_user(rounded, step)
        if not rounded or _maker(size) != "llvm.add":
            return None
        size, aligned = size.owner.operands[0], rounded
    bytes_ = _constant_size(size)
    return (aligned, bytes_) if bytes_ is not None and 0 <= bytes_ <= _STACK_BYTES else None


def _only_user(value: Any, name: str) -> Any:
    users = [use.owner.operation for use in value.uses]
    found = [op.result for op in users if op.name == f"llvm.{name}"]
    return found[0] if len(found) == 1 else None


def _maker(value: Any) -> str:
    return "" if isinstance(value.owner, ir.Block) else str(value.owner.operation.name)


def _constant_size(value: Any) -> int | None:
    """MLIR writes the size of n numbers as the address of number n after null."""
    if _maker(value) != "llvm.ptrtoint":
        return None
    address = value.owner.operands[0]
    if _maker(address) != "llvm.getelementptr" or len(address.owner.operands) != 1:
        return None
    indices, element = (
        address.owner.attributes[key] for key in ("rawConstantIndices", "elem_type")
    )
    is_number = isinstance(element.value, ir.IntegerType | ir.FloatType)
    if _maker(address.owner.operands[0]) != "llvm.mlir.zero" or not is_number:
        return None
    # A number takes its bytes, rounded up to a power of two.
    return int(indices[0]) * (1 << max((element.value.width - 1).bit_length() - 3, 0))
