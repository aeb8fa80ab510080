"""Objects that stay in their thread live in its own memory, and nothing else does."""

import re

import numpy as np
import pytest
from llvmlite import ir
from numba import cuda, types
from numba.cuda import cgutils
from numba.cuda.extending import intrinsic, register_jitable

import memsys
from memsys._language import switch
from memsys._numba_results import type_of

import lanes
import offline

pytestmark = pytest.mark.usefixtures("optimizing")

LOCAL, SPILLING = lanes.Cases(), lanes.Cases()


@register_jitable
def filled(size, start):
    made = np.empty(size)
    for at in range(size):
        made[at] = start + at
    return made


@register_jitable
def extend(items, count):
    for at in range(count):
        items.append(np.int32(at))


@LOCAL
def scratch_in_a_loop(lane):
    total = 0.0
    for turn in range(50):
        total += filled(32, turn)[lane]
    return total


@LOCAL
def several_live_from_one_site(lane):
    older, old = filled(lane, 0), filled(2, 1)
    for turn in range(20):
        older, old = old, filled(1 + (lane + turn) % 9, older.sum())
    return older, old


@LOCAL
def view_outlives_its_name(lane):
    whole = filled(12, lane)
    part = whole[2::3]
    whole = filled(12, 100)
    return part, whole


@LOCAL
def the_largest(lane):
    return filled(94, lane)


@LOCAL
def empty_arrays(lane):
    return filled(0, lane), filled(0, lane), filled(1, lane)


@LOCAL
def two_lists_grow_together(lane):
    first, second = [np.int32(lane)], [np.int32(-lane)]
    for _ in range(5):
        extend(first, lane)
        extend(second, 7)
    return first, second


@LOCAL
def list_grows_in_place(lane):
    items = [np.int32(0) for _ in range(0)]
    extend(items, 117 + lane)
    return items


@LOCAL
def strings(lane):
    return f"{lane} and {lane * 1000}".upper()[1:] + "!" * lane


@LOCAL
def copied_by_a_slice(lane):
    source, target = filled(4, lane), filled(5, 0)
    target[1:] = source
    return source, target


@LOCAL
def raises_and_goes_on(lane):
    total = 0.0
    for turn in range(40):
        try:
            total += filled(40 - turn, lane)[0] + [1.0, 2.0].pop(turn % 3)
        except Exception:
            total -= 1
    return total


@SPILLING
def one_too_large(lane):
    return filled(95, lane)


@SPILLING
def more_than_fit(lane):
    a, b, c, d = filled(30, lane), filled(30, 1), filled(30, 2), filled(30, 3)
    b = filled(lane, 4)
    return a, b, c, d, filled(20, 5)


@SPILLING
def lists_outgrow_the_arena(lane):
    first, second, third = [np.int32(1)], [np.int32(2)], [np.int32(3)]
    same = first
    for _ in range(6):
        extend(first, 20 * lane)
        between = filled(lane, lane)
        extend(second, 11)
        extend(third, len(between))
    return same, second, third, between


@SPILLING
def held_by_containers(lane):
    rows = [filled(at, lane) for at in range(4)]
    table = {at: filled(2, at) for at in range(3)}
    return rows, table, filled(3, lane), f"{lane} and 1".replace("and", "&")


@LOCAL.each
def test_needs_no_heap(machine, function):
    machine.check(function)
    if isinstance(machine, lanes.Emulated):
        assert machine.heap.allocations == 0
        assert machine.watched.allocations >= 8


@SPILLING.each
def test_the_heap_takes_the_rest(machine, function):
    machine.check(function)
    if isinstance(machine, lanes.Emulated):
        assert machine.heap.allocations > 0


def shuffled(lane, steps):
    """Objects of all sizes come and go in any order, and none may overlap another."""
    a, b, c, d = filled(1, 0), filled(1, 0), filled(1, 0), filled(1, 0)
    x, y = [np.int32(0)], [np.int32(0)]
    total = 0.0
    for which, size in steps[lane]:
        if which == 0:
            a = filled(size, total % 7)
        elif which == 1:
            b, a = a, filled(size // 4, 1)
        elif which == 2:
            c = filled(size // 2, 2)
        elif which == 3:
            d = c[size // 8 :]
        elif which == 4:
            x = [np.int32(size)]
        elif which == 5:
            x, y = y, x
        else:
            extend(x, size)
        total += a.sum() + 2 * b.sum() + 3 * c.sum() + 5 * d.sum() + sum(x) + 7 * sum(y)
    return total


def test_any_order(machine):
    rng = np.random.default_rng(13)
    steps = np.stack([rng.integers(0, 7, (32, 200)), rng.integers(0, 70, (32, 200))], axis=-1)
    machine.check(shuffled, steps, lanes=32)


@cuda.jit(device=True)
def depth(levels):
    mine = filled(3, levels)
    below = depth(levels - 1) if levels else 0.0
    return below + mine[1]


def test_recursion(machine):
    machine.check(
        lambda lane: depth(lane) + filled(2, 0)[1],
        expect=lambda lane: sum(range(1, lane + 2)) + 1.0,
    )


def test_running_out_while_a_list_leaves_the_arena(installed):
    machine, rows = lanes.Emulated(), np.zeros((1, 4096), np.int64)
    inner = cuda.jit(device=True)(lists_outgrow_the_arena)
    program = machine.program(lanes.kernel_of(lambda lane: inner(lane + 7))[1], rows, ())
    needed = program.launch(1, (rows,)).allocations
    assert needed > 3
    for budget in range(needed):
        assert not program.launch(1, (rows,), budget).blocks


# What must stay on the heap. Each of these kernels has one allocation.

foreign = cuda.declare_device("foreign", types.void(types.CPointer(types.float64)))


@intrinsic
def pointer_to(context, array):
    def lower(context, builder, signature, args):
        return context.make_array(array)(context, builder, args[0]).data

    return types.CPointer(array.dtype)(array), lower


@intrinsic
def publish(context, out, array):
    """Stores the pointer itself, with no integer on the way."""

    def lower(context, builder, signature, args):
        pairs = zip(signature.args, args, strict=True)
        place, data = (context.make_array(t)(context, builder, v).data for t, v in pairs)
        builder.store(data, builder.bitcast(place, data.type.as_pointer()))

    return types.none(out, array), lower


@intrinsic
def count_of(context, array):
    def lower(context, builder, signature, args):
        meminfo = context.make_array(array)(context, builder, args[0]).meminfo
        return builder.load(builder.bitcast(meminfo, ir.IntType(64).as_pointer()))

    return types.int64(array), lower


@intrinsic
def touch_in_ptx(context, array):
    def lower(context, builder, signature, args):
        data = context.make_array(array)(context, builder, args[0]).data
        moved = cgutils.pointer_add(builder, data, 8)
        form = ir.FunctionType(ir.VoidType(), [moved.type])
        builder.asm(form, "prefetch.global.L2 [$0];", "l", [moved], side_effect=True)

    return types.none(array), lower


@register_jitable
def second_of(pair):
    return pair[1][1:]


def atomic(out, n):
    cuda.atomic.add(filled(n, 0), 1, 1.0)


def atomic_on_a_view_from_a_callee(out, n):
    cuda.atomic.max(second_of((n, filled(n, 0))), 0, 1.0)


def atomic_on_either(out, n):
    cuda.atomic.add(filled(n, 0) if n else out, 0, 1.0)


def handed_to_cpp(out, n):
    foreign(pointer_to(filled(n, 0)))


def address_is_stored(out, n):
    out[0] = filled(n, 0).ctypes.data


def address_is_shuffled(out, n):
    out[0] = cuda.shfl_sync(0xFFFFFFFF, filled(n, 0).ctypes.data + 8, 0)


def pointer_in_global_memory(out, n):
    publish(out, filled(n, 0))


def pointer_in_shared_memory(out, n):
    publish(cuda.shared.array(1, np.float64), filled(n, 0))


def count_is_read(out, n):
    out[0] = count_of(filled(n, 0))


def handed_to_assembly(out, n):
    touch_in_ptx(filled(n, 0))


@pytest.mark.parametrize(
    "kernel",
    [
        atomic,
        atomic_on_a_view_from_a_callee,
        atomic_on_either,
        handed_to_cpp,
        address_is_stored,
        address_is_shuffled,
        pointer_in_global_memory,
        pointer_in_shared_memory,
        count_is_read,
        handed_to_assembly,
    ],
    ids=lambda kernel: kernel.__name__,
)
def test_what_may_escape_is_on_the_heap(installed, kernel):
    with offline.device():
        text = lanes.library_of(kernel, (types.float64[::1], types.int64)).get_llvm_str()
    assert "NRT_MemInfo_alloc" in text
    assert "memsys_arena" not in text


def one_of_two_escapes(lane):
    kept, counted = filled(4, lane), filled(5, lane)
    counted[1:] = kept
    return count_of(counted) > 0, kept, counted


def test_each_call_has_its_own_place(machine):
    machine.check(
        one_of_two_escapes,
        expect=lambda lane: (True, lane + np.arange(4.0), lane + np.array([0.0, 0, 1, 2, 3])),
    )
    if isinstance(machine, lanes.Emulated):
        assert machine.heap.allocations == 8


def scratch(out, n):
    items = [1.0]
    for at in range(n):
        items.append(filled(n, at)[out.size % n])
    out[0] = items[out.size % n]


@pytest.mark.parametrize(
    "options",
    [{}, {"lto": False}, {"lineinfo": True}, {"opt": False}, {"max_registers": 32}],
    ids=str,
)
def test_links_with_a_bounded_frame(installed, options):
    with offline.device():
        library = cuda.jit(**options)(scratch).compile((types.float64[::1], types.int64)).library
        frames = re.findall(r"\.local \.align 32 \.b8\s+\w+\[(\d+)\]", library.get_asm_str())
    assert len(frames) == 1
    assert int(frames[0]) < (1024 if options.get("opt", True) else 4096)


def test_the_switch_and_the_debugger_leave_all_on_the_heap(installed, monkeypatch):
    signature = types.float64[::1], types.int64
    with offline.device():
        debugged = cuda.jit(debug=True, opt=False)(scratch).compile(signature)
        monkeypatch.setattr(switch, "is_optimizing", False)
        plain = cuda.jit(scratch).compile(signature)
    assert "memsys_arena" not in debugged.library.get_llvm_str() + plain.library.get_llvm_str()


@pytest.mark.gpu
def test_stats_count_every_object(installed):
    kernel, out = cuda.jit(scratch), cuda.device_array(1)
    memsys.configure(stats=True)
    before = memsys.stats().mi_alloc
    kernel[1, 32](out, 5)
    cuda.synchronize()
    assert memsys.stats().mi_alloc - before == 32 * 6


def collect(rows):
    found = [np.int32(0) for _ in range(0)]
    extend(found, cuda.grid(1))
    rows[cuda.grid(1)] = found


def store(rows):
    rows[cuda.grid(1)] = filled(3, 0)[1:]


def test_results_copy_a_local_list_and_keep_an_array_of_the_heap(installed):
    with offline.device():
        listed, stored = (
            lanes.library_of(kernel, (type_of(np.dtype(dtype), 1),)).get_llvm_str()
            for kernel, dtype in ((collect, "i4"), (store, "f8"))
        )
    assert 'call i8* @"memsys_arena_MemInfo_new_varsize"' in listed
    assert "memsys_arena" not in stored
