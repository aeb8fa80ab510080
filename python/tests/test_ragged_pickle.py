"""A stored `Ragged` stays readable, with no GPU."""

import pickle

import numpy as np
import pytest

import memsys


def words(*values):
    return np.array(values, "<i8").tobytes()


# Written in format 1. These bytes never change: a new format adds cases.
START = b"\x8c\x06memsys\x94\x8c\x06Ragged\x94\x93\x94)\x81\x94}\x94(\x8c\x07version\x94K\x01"
NUMBERS = (
    b"\x80\x04\x95\x95\0\0\0\0\0\0\0" + START + b"\x8c\x04text\x94\x89"
    b"\x8c\x07offsets\x94]\x94\x8c\x03<i8\x94K\x04\x85\x94C " + words(0, 2, 2, 3) + b"\x94\x87\x94a"
    b"\x8c\x06values\x94\x8c\x03<i2\x94K\x03\x85\x94C\x06\x01\x00\x02\x00\xfd\xff\x94\x87\x94"
    b"\x8c\x06shapes\x94Nub."
)
STRINGS = (
    b"\x80\x04\x95\xb2\0\0\0\0\0\0\0" + START + b"\x8c\x04text\x94\x88\x8c\x07offsets\x94]\x94("
    b"\x8c\x03<i8\x94K\x03\x85\x94C\x18" + words(0, 2, 2) + b"\x94\x87\x94"
    b"\x8c\x03<i8\x94K\x03\x85\x94C\x18" + words(0, 2, 3) + b"\x94\x87\x94e"
    b"\x8c\x06values\x94\x8c\x03|u1\x94K\x03\x85\x94C\x03\xc3\xa9a\x94\x87\x94"
    b"\x8c\x06shapes\x94Nub."
)
SHAPED = (
    b"\x80\x04\x95\xc3\0\0\0\0\0\0\0" + START + b"\x8c\x04text\x94\x89"
    b"\x8c\x07offsets\x94]\x94\x8c\x03<i8\x94K\x03\x85\x94C\x18" + words(0, 2, 3) + b"\x94\x87\x94a"
    b"\x8c\x06values\x94\x8c\x03<f4\x94K\x03\x85\x94C\x0c\0\0\x80?\0\0\0@\0\0@@\x94\x87\x94"
    b"\x8c\x06shapes\x94\x8c\x03<i8\x94K\x02K\x02\x86\x94C "
    + words(1, 2, 1, 1)
    + b"\x94\x87\x94ub."
)


@pytest.mark.parametrize(
    ("stored", "dtype", "ndim", "rows", "arrow"),
    [
        (NUMBERS, "i2", 1, [[1, 2], [], [-3]], "large_list<item: int16>"),
        (STRINGS, str, 2, [["é", "a"], []], "large_list<item: large_string>"),
        (SHAPED, "f4", 2, [[[1, 2]], [[3]]], "large_list<item: large_list<item: float>>"),
    ],
    ids=["numbers", "strings", "shaped"],
)
def test_format_1_is_read_and_written(stored, dtype, ndim, rows, arrow):
    ragged = pickle.loads(stored)
    assert (type(ragged), ragged.dtype, ragged.ndim) == (memsys.Ragged, np.dtype(dtype), ndim)
    array = pytest.importorskip("pyarrow").array(ragged)
    assert (array.to_pylist(), str(array.type)) == (rows, arrow)
    assert pickle.dumps(ragged, 4) == stored
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        assert pickle.loads(pickle.dumps(ragged, protocol)).to_arrow() == array


def test_its_arrays_and_its_strings_need_no_gpu():
    ragged = pickle.loads(NUMBERS)
    ragged.to_numpy()[1][:] = 0
    assert [part.tolist() for part in ragged.to_numpy()] == [[0, 2, 2, 3], [1, 2, -3]]
    assert list(pickle.loads(STRINGS)) == [["é", "a"], []]


def test_a_later_format_is_named():
    with pytest.raises(ValueError, match="pickled in format 2, and this memsys reads format 1"):
        pickle.loads(NUMBERS.replace(b"version\x94K\x01", b"version\x94K\x02"))


@pytest.mark.parametrize(
    ("stored", "old", "new", "message"),
    [
        (NUMBERS, words(0, 2, 2, 3), words(0, 2, 2, 4), "its offsets do not rise from 0 to 3"),
        (NUMBERS, words(0, 2, 2, 3), words(0, 9, 2, 3), "its offsets do not rise from 0 to 3"),
        (NUMBERS, words(0, 2, 2, 3), words(1, 2, 2, 3), "its offsets do not rise from 0 to 3"),
        (NUMBERS, b"<i2", b"<i4", "6 bytes are not an array of <i4"),
        (NUMBERS, b"<i2", b"|O2", "is not a type of number"),
        (NUMBERS, b"values", b"valves", "it has no 'values'"),
        (NUMBERS, b"text\x94\x89", b"text\x94\x88", "its text is not bytes"),
        (STRINGS, b"text\x94\x88", b"text\x94\x89", "it has 2 arrays of offsets"),
        (STRINGS, words(0, 2, 2), words(0, 2, 3), "its offsets do not rise from 0 to 2"),
        (SHAPED, words(1, 2, 1, 1), words(2, 2, 1, 1), "its shapes do not agree"),
        (SHAPED, words(1, 2, 1, 1), words(-1, -2, 1, 1), "its shapes do not agree"),
    ],
    ids=range(11),
)
def test_damage_is_named(stored, old, new, message):
    with pytest.raises(ValueError, match=f"is damaged: .*{message}"):
        pickle.loads(stored.replace(old, new))
