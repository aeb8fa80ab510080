"""Rows that kernels make of lists and strings, and all of them in one piece."""

import gc
import pickle
import re
import runpy
import threading
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from numba import cuda

import memsys

import kernels
import streams

pytest.importorskip("pyarrow")
pytestmark = [pytest.mark.gpu, pytest.mark.usefixtures("clean")]

ROOT = Path(__file__).parents[2]
WORDS = "", "a", "naïve", "\x7f\x80ÿĀ", "\u07ff\u0800 日本\uffff", "\U00010000😀\U0010ffff", "a\0b"

fill_rows = cuda.jit(kernels.fill_rows)


def run(kernel, count, *args):
    kernel[count // 64 + 1, 64](*args)


def made_by(row_of, count, dtype, ndim=1):
    """Results in which a kernel has stored `row_of(i)`."""
    row_of, rows = cuda.jit(device=True)(row_of), memsys.Results(count, dtype, ndim)

    @cuda.jit
    def fill(rows):
        i = cuda.grid(1)
        if i < len(rows):
            rows[i] = row_of(i)

    run(fill, count, rows)
    return rows


@cuda.jit
def copy_rows(source, target):
    i = cuda.grid(1)
    if i < len(source):
        target[i] = source[i - len(source) if i % 2 else i]


def plain(rows):
    return [row.copy_to_host().tolist() if isinstance(row, memsys.Array) else row for row in rows]


def check(rows, expected):
    """Every way from `rows` to the host, through a kernel and through a pickle gives `expected`."""
    ragged = rows.flatten()
    assert (len(ragged), ragged.dtype, ragged.ndim) == (len(expected), rows.dtype, rows.ndim)
    assert plain(rows) == plain(ragged) == expected
    assert plain(ragged[i] for i in range(-len(expected), len(expected))) == 2 * expected
    assert plain(ragged[2:-1]) == expected[2:-1]
    assert plain(ragged[3:1]) == []
    for source in rows, ragged, pickle.loads(pickle.dumps(ragged[1:])):
        again = memsys.Results(len(source), rows.dtype, rows.ndim)
        run(copy_rows, len(source), source, again)
        assert plain(again.flatten()) == expected[len(expected) - len(source) :]
    if rows.dtype.kind != "c":
        assert ragged.to_arrow().to_pylist() == expected
    return ragged


def numbers(i):
    return [i + j for j in range(i % 11)]


def expected_rows(count, start=0):
    return [list(range(start + i, start + i + i % 7)) for i in range(count)]


def test_lists_become_offsets_and_values():
    expected = list(map(numbers, range(100)))
    ragged = check(made_by(numbers, 100, np.int32), expected)
    offsets, values = ragged.to_numpy()
    assert (offsets.dtype, values.dtype, ragged.shapes) == (np.int64, np.int32, None)
    assert offsets.tolist() == np.cumsum([0, *map(len, expected)]).tolist()
    assert values.tolist() == [number for row in expected for number in row]
    assert np.from_dlpack(ragged.values, device="cpu").tolist() == values.tolist()
    assert repr(ragged) == "<memsys.Ragged of int32, 100 rows, ndim=1>"


@pytest.mark.parametrize(
    ("dtype", "row_of"),
    [
        (bool, lambda i: [(i + j) % 3 == 0 for j in range(i)]),
        (np.int8, lambda i: [np.uint16(127 - j) for j in range(i)]),
        (np.float32, lambda i: [j / 4 for j in range(i)]),
        (np.complex128, lambda i: [j - 5 for j in range(i)]),
    ],
)
def test_a_lists_numbers_take_the_dtype(dtype, row_of):
    ragged = made_by(row_of, 40, dtype).flatten()
    assert ragged.values.dtype == dtype
    assert plain(ragged) == list(map(row_of, range(40)))


@pytest.mark.parametrize(
    ("dtype", "kind", "least", "most"),
    [(np.int32, np.int64, -(2**31), 2**31 - 1), (np.uint8, np.int64, 0, 255)],
)
def test_a_number_that_does_not_fit_is_raised_and_loses_no_other_row(dtype, kind, least, most):
    @cuda.jit
    def store(rows, at, number):
        rows[at] = [kind(7), number]

    rows = memsys.Results(2, dtype)
    store[1, 1](rows, 0, least)
    store[1, 1](rows, 1, most)
    for read, number in (rows.flatten, least - 1), (lambda: rows[0], most + 1):
        store[1, 1](rows, 1, number)
        with pytest.raises(OverflowError, match=f"row 1 has a number that {np.dtype(dtype)} cann"):
            read()
        assert plain(rows.flatten()) == [[7, least], [7, most]]


def test_a_row_is_a_copy_of_its_list():
    @cuda.jit
    def store(rows):
        items = [1, 2]
        rows[0] = items
        rows[1] = items
        items[0] = 9
        items.extend(range(500))
        rows[2] = items
        items.clear()
        rows[1] = items

    rows = memsys.Results(3, np.int64)
    store[1, 1](rows)
    assert plain(rows) == [[1, 2], [], [9, 2, *range(500)]]


@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.complex128])
def test_a_list_may_end_anywhere_in_a_batch_of_its_copy(dtype):
    def triples(i):
        return [(i, j, -j) for j in range(i)]

    expected = [list(map(list, triples(i))) for i in range(50)]
    assert plain(made_by(triples, 50, dtype, 2).flatten()) == expected


def test_tuples_make_further_axes():
    def edges(i):
        return [((i, j, 0.5), (j, i, -1.5)) for j in range(i % 6)]

    expected = [np.reshape(edges(i), (-1, 2, 3)).tolist() for i in range(20)]
    ragged = check(made_by(edges, 20, np.float32, 3), expected)
    assert ragged.values.shape == (sum(map(len, expected)), 2, 3)
    assert ragged[0].shape == (0, 2, 3)
    assert ragged.to_arrow().type.value_type.list_size == 2


def test_rows_may_differ_along_every_axis():
    def corner(i):
        return np.arange(i, i + 20).reshape(4, 5)[: i % 4, ::-1][:, : i % 5].T

    ragged = check(made_by(corner, 25, np.int64, 2), [corner(i).tolist() for i in range(25)])
    assert ragged.shapes.copy_to_host().tolist() == [[i % 5, i % 4] for i in range(25)]
    assert ragged.values.ndim == 1
    with pytest.raises(ValueError, match="may differ only in their first axis"):
        ragged.to_torch()


def test_a_row_may_be_a_string():
    def text(i):
        return WORDS[i % len(WORDS)] * (i % 3) + WORDS[i // 4]

    expected = list(map(text, range(28)))
    ragged = check(made_by(text, 28, str), expected)
    assert ragged.values.copy_to_host().tobytes() == "".join(expected).encode()
    with pytest.raises(TypeError, match="no tensors of strings"):
        ragged.to_torch()


def test_a_row_may_be_a_list_of_strings():
    def words(i):
        return [WORDS[(i + j) % len(WORDS)] for j in range(i % 9)]

    expected = list(map(words, range(20)))
    ragged = check(made_by(words, 20, str, 2), expected)
    assert list(ragged.values) == [word for row in expected for word in row]


def test_text_that_utf8_cannot_encode_is_raised():
    rows = made_by(lambda i: chr(0xD7FF + i), 2, str)
    with pytest.raises(UnicodeError, match="row 1 has a surrogate"):
        rows.flatten()
    assert list(rows.flatten()) == ["\ud7ff", ""]


@pytest.mark.parametrize("count", [0, 5])
@pytest.mark.parametrize(("dtype", "ndim"), [("i4", 1), ("f8", 3), (str, 1), (str, 2)])
def test_rows_that_were_never_filled_are_empty(count, dtype, ndim):
    ragged = memsys.Results(count, dtype, ndim).flatten()
    expected = count * ["" if (dtype, ndim) == (str, 1) else []]
    assert plain(ragged) == plain(pickle.loads(pickle.dumps(ragged))) == expected
    assert ragged.to_arrow().to_pylist() == expected
    assert ragged.to_numpy()[0].tolist() == [0] * (count + 1)


def test_a_few_huge_rows_lie_among_small_ones():
    def skewed(i):
        return np.arange(i, i + (100_000 if i % 2000 == 7 else i % 3))

    offsets, values = made_by(skewed, 5000, np.int64).flatten().to_numpy()
    expected = list(map(skewed, range(5000)))
    np.testing.assert_array_equal(np.diff(offsets), list(map(len, expected)))
    np.testing.assert_array_equal(values, np.concatenate(expected))


def test_more_than_two_to_the_31_values():
    length, count = 2**20 + 1, 2050

    @cuda.jit
    def fill(rows):
        row = np.empty(length, np.uint8)
        for j in range(length):
            row[j] = j % 251
        for i in range(len(rows)):
            rows[i] = row[i % 2 :]

    @cuda.jit
    def ends(ragged, out):
        out[0], out[1], out[2] = ragged[-1][0], ragged[-1][-1], len(ragged.values)

    rows, out = memsys.Results(count, np.uint8), np.zeros(3, np.int64)
    fill[1, 1](rows)
    ragged = rows.flatten()
    ends[1, 1](ragged, out)
    assert out.tolist() == [1, (length - 1) % 251, count * length - count // 2]
    assert len(ragged.values) == out[2] > 2**31
    for i in 0, 2047, 2048, 2049:
        np.testing.assert_array_equal(ragged[i].copy_to_host(), np.arange(i % 2, length) % 251)


def test_rows_that_share_an_object_are_right_until_the_last_goes():
    @cuda.jit
    def fill(rows, step, base):
        i = cuda.grid(1)
        if i < len(rows) and i % step == 0:
            rows[i] = [np.int16(base + j) for j in range(i * 37 % 300)]

    memsys.configure(stats=False)
    rows, before = memsys.Results(1000, np.int16), memsys.report().live_bytes
    run(fill, 1000, rows, 1, 0)
    kept = rows[7]
    run(fill, 1000, rows, 3, 500)
    expected = [[j + 500 * (i % 3 == 0) for j in range(i * 37 % 300)] for i in range(1000)]
    assert plain(rows.flatten()) == expected
    del rows
    assert kept.copy_to_host().tolist() == expected[7]
    del kept
    assert memsys.report().live_bytes == before


def test_it_has_memory_of_its_own_and_a_row_outlives_it():
    before = memsys.report().live_bytes
    rows = memsys.Results(20, np.int32)
    run(fill_rows, 20, rows, 0)
    ragged = rows.flatten()
    run(fill_rows, 20, rows, 100)
    del rows
    assert memsys.report().live_bytes == before
    assert plain(ragged) == expected_rows(20)
    row = ragged[5]
    del ragged
    gc.collect()
    others = [memsys.Results(size, np.int32) for size in range(30)]
    memsys.trim()
    assert plain([row, *others[1]]) == [[5, 6, 7, 8, 9], []]


def test_a_kernel_can_change_the_values_and_stops_at_a_bad_index():
    @cuda.jit
    def negate(ragged, index):
        row = ragged[index]
        for j in range(len(row)):
            row[j] = -row[j]
        ragged.values[0] += ragged.offsets[-1]

    rows = memsys.Results(4, np.int32)
    run(fill_rows, 4, rows, 0)
    ragged = rows.flatten()
    with streams.new() as (_, stream):
        for index in 4, -5, 2:
            negate[1, 1, stream](ragged, index)
        assert plain(ragged) == [[], [7], [-2, -3], [3, 4, 5]]


def test_flatten_follows_launches_on_any_stream_and_reports_them():
    rows = memsys.Results(300, np.int32)
    with streams.new() as (_, stream):
        fill_rows[5, 64, stream](rows, 3)
    assert plain(rows.flatten()) == expected_rows(300, 3)
    cuda.jit(kernels.store_at)[1, 1](rows, 300)
    with pytest.raises(IndexError, match="a kernel used index 300"):
        rows.flatten()
    assert plain(rows.flatten()) == expected_rows(300, 3)


def test_other_work_is_not_waited_for():
    def job():
        rows = memsys.Results(50, np.int32)
        fill_rows[1, 64, ours](rows, 0)
        return plain(rows.flatten())

    released = threading.Event()
    with streams.new() as (_, ours), streams.new() as (other, _):
        # Loading code waits for the device.
        job()
        with streams.blocked(other, released):
            assert job() == expected_rows(50)
            assert not released.is_set()


def test_what_a_graph_wrote_shows():
    @cuda.jit
    def grow(rows):
        i = cuda.grid(1)
        rows[i] = [*rows[i], i + len(rows[i])]

    rows = memsys.Results(2, np.int64)
    with streams.new() as (handle, stream):
        grow[1, 2, stream](rows)
        graph = streams.capture(handle, partial(grow[1, 2, stream], rows))
        first = rows[1]
        streams.replay(graph, handle)
        assert plain([first, rows[1]]) == [[1], [1, 2]]
        streams.replay(graph, handle)
        assert plain(rows) == [[0, 1, 2], [1, 2, 3]]
        streams.replay(graph, handle)
        assert plain(rows.flatten()) == [[0, 1, 2, 3], [1, 2, 3, 4]]
        # The table's drop must wait for this one.
        streams.replay(graph, handle)
        del rows


def test_rows_are_read_on_both_sides_of_a_page():
    rows = memsys.Results(9000, np.int32)
    run(fill_rows, 9000, rows, 0)
    picks, expected = (8999, 4095, 4096, 0, 8192), expected_rows(9000)
    held = [rows[i] for i in picks]
    run(fill_rows, 9000, rows, 1)
    assert [len(row) for row in rows] == list(map(len, expected))
    assert [len(row) for row in rows.flatten()] == list(map(len, expected))
    del rows
    assert plain(held) == [expected[i] for i in picks]


def test_mistakes_on_the_host_are_named():
    ragged = memsys.Results(3, np.complex64).flatten()
    for mistake, error, message in [
        (lambda: ragged[3], IndexError, "index 3 of 3 rows"),
        (lambda: ragged[-4], IndexError, "index -4 of 3 rows"),
        (lambda: ragged[1, 2], TypeError, "an integer or a slice, not tuple"),
        (lambda: ragged[::2], ValueError, "a step of 1, not 2"),
        (lambda: np.asarray(ragged), TypeError, "call its to_numpy"),
        (ragged.to_arrow, TypeError, "Arrow has no type for complex64"),
        (memsys.Ragged, TypeError, "comes from the flatten"),
    ]:
        with pytest.raises(error, match=message):
            mistake()


def test_torch_and_cupy_take_it_with_no_copy():
    torch, cupy = pytest.importorskip("torch"), pytest.importorskip("cupy")
    ragged = made_by(numbers, 30, np.int32).flatten()
    address = ragged.values.__cuda_array_interface__["data"][0]
    tensor, values = ragged.to_torch(), cupy.asarray(ragged.values)
    assert (tensor.layout, tensor.is_cuda) == (torch.jagged, True)
    assert tensor.values().data_ptr() == values.data.ptr == address
    del ragged, values
    made_by(numbers, 30, np.float32).flatten()
    assert [row.tolist() for row in tensor.unbind()] == list(map(numbers, range(30)))


def test_the_example_on_few_points(capsys):
    runpy.run_path(str(ROOT / "python/examples/ragged.py"))["main"](300)
    assert "the sampled rows match" in capsys.readouterr().out


def test_the_manual_runs(capsys):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/ragged.md").read_text(), re.DOTALL)
    names = {}
    try:
        exec("\n".join(blocks), names)
    finally:
        names.clear()
    printed = re.findall(r"print\(.*\) +# (.*)", "".join(blocks))
    assert capsys.readouterr().out.splitlines() == printed != []
