import runpy
from types import SimpleNamespace
from unittest import mock

import numba
import numba.typed
import pytest

import programs


@pytest.fixture(scope="module")
def plain():
    """The same programs, run by Python."""

    def njit(function=None, **options):
        return function or njit

    class List(list):
        empty_list = staticmethod(lambda item_type: [])

    typed = {"List": List, "Dict": SimpleNamespace(empty=lambda *args, **kwargs: {})}
    with mock.patch.object(numba, "njit", njit), mock.patch.multiple(numba.typed, **typed):
        return runpy.run_path(programs.__file__)


@pytest.mark.parametrize("name", programs.PROGRAMS)
def test_program(machine, plain, name):
    machine.stage = "cubin"
    machine.check(getattr(programs, name), expect=plain[name], rtol=1e-7)
