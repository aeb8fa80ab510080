"""A `memsys.Array` keeps the array API's contract for `__dlpack__`."""

import numpy as np
import pytest

import memsys

pytestmark = [pytest.mark.gpu, pytest.mark.usefixtures("clean")]

VALUES = np.arange(6.0).reshape(2, 3)
EXPECTED = VALUES, VALUES[::-1, ::2], np.empty((0, 0))


@pytest.fixture(scope="module")
def fill():
    from numba import cuda

    @cuda.jit
    def fill(rows):
        values = np.empty((2, 3))
        for index in range(6):
            values[index // 3, index % 3] = index
        rows[0] = values
        rows[1] = values[::-1, ::2]

    return fill


def arrays(fill):
    rows = memsys.Results(3, "f8", 2)
    fill[1, 1](rows)
    return list(rows)


def address(array):
    return array.__cuda_array_interface__["data"][0]


def test_the_cpu_gets_a_copy(fill):
    for array, expected in zip(arrays(fill), EXPECTED, strict=True):
        for copy in None, True:
            np.testing.assert_array_equal(np.from_dlpack(array, device="cpu", copy=copy), expected)
        with pytest.raises(BufferError, match="needs a copy"):
            np.from_dlpack(array, device="cpu", copy=False)
        with pytest.raises(BufferError, match="its own GPU or the CPU"):
            array.__dlpack__(dl_device=(2, 99))


def test_a_copy_is_made_only_if_asked_for_or_needed(fill):
    cupy = pytest.importorskip("cupy")
    plain, reversed_, _ = every = arrays(fill)
    for array, expected in zip(every, EXPECTED, strict=True):
        for copy in None, True, False:
            np.testing.assert_array_equal(cupy.from_dlpack(array, copy=copy).get(), expected)
    for array, shares in (plain, [True, False, True]), (reversed_, [False, False, True]):
        taken = [cupy.from_dlpack(array, copy=copy) for copy in (None, True, False)]
        assert [it.data.ptr == address(array) for it in taken] == shares


def test_the_capsule_is_versioned_if_the_consumer_can_take_that(fill):
    plain = arrays(fill)[0]
    assert '"dltensor"' in repr(plain.__dlpack__())
    assert '"dltensor_versioned"' in repr(plain.__dlpack__(max_version=(1, 0)))


def test_torch_takes_a_reversed_array(fill):
    torch = pytest.importorskip("torch")
    plain, reversed_, _ = arrays(fill)
    assert torch.from_dlpack(plain).data_ptr() == address(plain)
    assert torch.from_dlpack(reversed_).tolist() == EXPECTED[1].tolist()
