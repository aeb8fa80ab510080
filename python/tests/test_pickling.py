"""Errors, counters and reports cross between processes whole."""

import copy
import json
import pickle

import pytest

import memsys
from memsys import _native

SIZE_CLASS = {"block_bytes": 48, "blocks": 3, "capacity": 1365, "page_bytes": 65536}
COUNTS = {"alloc": 2**64 - 1, "free": 2, "live_bytes": 3, "peak_bytes": 4}
MEMORY = {"mapped_bytes": 1 << 25, "limit_bytes": 1 << 37, "largest_free_bytes": 1 << 24}
# Only a GPU makes records, so these are made as a pickle makes them.
RECORDS = {
    "Stats": {**COUNTS, "mi_alloc": 5, "mi_free": 6},
    "SizeClass": SIZE_CLASS,
    "Report": {
        **MEMORY,
        "kind": "growing",
        "live_bytes": 144,
        "peak_bytes": 65536,
        "peak_is_bound": True,
        "fragmentation": 0.1 + 0.2,
        "classes": [SIZE_CLASS],
    },
    "PoolStats": COUNTS,
    "PoolReport": {
        **MEMORY,
        "free_bytes": 7,
        "live_bytes": 8,
        "live_buffers": 9,
        "peak_bytes": None,
    },
}


def copies(value):
    protocols = range(pickle.HIGHEST_PROTOCOL + 1)
    return [copy.deepcopy(value), *(pickle.loads(pickle.dumps(value, each)) for each in protocols)]


@pytest.mark.parametrize("name", RECORDS)
def test_a_record_is_whole_after_pickling(name):
    record = _native.unpickle_record(name, json.dumps(RECORDS[name]))
    for other in copies(record):
        assert (type(other).__name__, other, str(other)) == (name, record, str(record))
        for field in RECORDS[name].keys() - {"kind", "classes"}:
            assert getattr(other, field) == RECORDS[name][field]


def test_a_pickle_of_another_release_is_named():
    with pytest.raises(memsys.Error, match="not from this release of memsys: missing field `free`"):
        _native.unpickle_record("Stats", '{"alloc": 1}')


@pytest.mark.parametrize("kind", [memsys.Error, memsys.LeakError, memsys.OutOfMemoryError])
def test_an_error_is_whole_after_pickling(kind):
    for other in copies(kind("two\nlines")):
        assert (type(other), str(other)) == (kind, "two\nlines")


@pytest.mark.gpu
def test_a_heaps_own_records_pickle(clean):
    for record in memsys.report(), memsys.stats():
        assert all(other == record for other in copies(record))
