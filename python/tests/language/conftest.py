import pytest

from memsys._language import switch

import lanes


@pytest.fixture(params=["emulated", pytest.param("gpu", marks=pytest.mark.gpu)])
def machine(request, installed):
    """Each test runs on a GPU, and also on the CPU after it has been compiled for one."""
    return lanes.Gpu() if request.param == "gpu" else lanes.Emulated()


@pytest.fixture
def optimizing(monkeypatch):
    monkeypatch.setattr(switch, "is_optimizing", True)
