"""memsys beside a CUDA build of PyTorch. On the simulator, torch's own kernels do nothing."""

import importlib.util
import io
import os
import sys
import threading
import time
import types
import warnings

import pytest

import memsys
from memsys import _native, pool

from sharing import places

MIB, GIB = 1 << 20, 1 << 30


def start(**settings):
    import torch

    from sharing import device

    memsys.configure(**settings)
    memsys.torch.install()
    assert not torch.cuda.is_initialized()
    torch.cuda.init()
    return torch, device.Kernels(), device


def empty(size):
    import torch

    return torch.empty(size, dtype=torch.uint8, device="cuda")


def each_wait_and_copy_raises_once():
    from torch.cuda import synchronize

    torch, kernels, device = start(max_size="64M")
    one, host, stream = torch.tensor([3]).cuda(), torch.tensor([0]), torch.cuda.current_stream()
    waits = [
        *(synchronize, torch.accelerator.synchronize, stream.synchronize),
        lambda: stream.record_event().synchronize(),
        lambda: device.eventually(stream.query),
        lambda: device.eventually(stream.record_event().query),
        *(one.cpu, one.item, one.tolist),
        *(lambda kind=kind: kind(one) for kind in (bool, int, float, complex, range, str)),
        lambda: one.to("cpu"),
        lambda: one.to(host),
        lambda: host.copy_(one),
        lambda: host.copy_(other=one),
        lambda: one.numpy(force=True),
        lambda: torch.save(one, io.BytesIO()),
    ]
    for wait in waits:
        kernels.spike(GIB)
        with pytest.raises(memsys.OutOfMemoryError):
            wait()
        wait()


def what_does_not_wait_does_not_raise():
    torch, kernels, device = start(max_size="64M")
    one, host = torch.tensor([3]).cuda(), torch.tensor([4])
    kernels.spike(GIB)
    device.call("cuCtxSynchronize")
    assert (host.cpu().item(), host.to(float).tolist(), int(host)) == (4, [4.0], 4)
    assert one.to("cuda") is one and one.copy_(host) is one
    if not (child := os.fork()):
        os._exit(host.item())
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 4
    with pytest.raises(memsys.OutOfMemoryError):
        one.item()


def subclasses_and_compilers_see_torchs_own_methods():
    import torch

    before, seen = [torch.Tensor.to, torch.Tensor.item, torch.Tensor.__bool__], []
    start()

    class Logged(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, *rest, **named):
            seen.append(function)
            return super().__torch_function__(function, *rest, **named)

    tensor = torch.ones(1).as_subclass(Logged)
    assert type(tensor.to(int)) is Logged and tensor.item() == 1 and tensor
    assert seen == before

    def model(values):
        return values.to(torch.float64).cpu().clone().copy_(values) * 2

    values = torch.arange(3.0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        versions = [
            torch.compile(model, backend="aot_eager", fullgraph=True),
            torch.fx.symbolic_trace(model),
        ]
        # Later releases have no TorchScript.
        if hasattr(torch.jit, "script"):
            versions += [torch.jit.script(model), torch.jit.trace(model, values)]
        for version in versions:
            assert version(values).tolist() == [0, 2, 4]
        scalar = torch.compile(lambda values: values[1].item() + int(values[2]), backend="eager")
        assert scalar(values) == 3


def a_kernel_gets_4_gib_beside_torchs_full_but_idle_cache():
    torch, kernels, device = start()
    kept = torch.arange(1000).cuda()
    empty(device.free_bytes() - 300 * MIB)
    kernels.spike(4 * GIB)
    torch.cuda.synchronize()
    assert kept.tolist() == list(range(1000))


def the_error_names_torchs_cache():
    torch, kernels, device = start(headroom=0)
    empty(device.free_bytes() - 300 * MIB)
    kernels.spike(4 * GIB)
    with pytest.raises(memsys.OutOfMemoryError, match=r"PyTorch holds .*cuda\.empty_cache\(\)"):
        torch.cuda.synchronize()
    kernels.spike(4 * GIB)
    torch.cuda.synchronize()


def spike_most_of_the_device(**settings):
    torch, kernels, _ = start(**settings)
    most = torch.cuda.mem_get_info()[1] * 6 // 10
    kernels.spike(most)
    torch.cuda.synchronize()
    return torch, most


def torch_takes_60_percent_of_the_device_5_s_after_a_spike():
    _, most = spike_most_of_the_device()
    time.sleep(5)
    empty(most)


def with_no_delay_torchs_second_try_succeeds():
    torch, most = spike_most_of_the_device(release_after="never")
    with pytest.warns(match="MEMSYS_RELEASE_AFTER"), pytest.raises(torch.OutOfMemoryError):
        empty(most)
    empty(most)


def a_mem_pool_takes_the_heaps_idle_memory_and_gives_all_back():
    torch, most = spike_most_of_the_device(release_after="never")
    ours, other = memsys.torch.mem_pool(), torch.arange(10).cuda()
    with torch.cuda.use_mem_pool(ours):
        large, small = empty(most), torch.arange(10).cuda()
    assert pool.report().live_bytes >= most and small.tolist() == other.tolist()
    assert [_native.Sharing.is_segment(it.data_ptr()) for it in (small, other)] == [True, False]
    with pytest.raises(memsys.Error, match="cannot be shared with another process"):
        torch.multiprocessing.reductions.reduce_tensor(small)

    del large, ours
    assert small.tolist() == other.tolist()
    empty(most)
    del small
    torch.cuda.empty_cache()
    assert pool.report().mapped_bytes == 0


def a_full_mem_pool_raises_torchs_error():
    pool.configure(max_size="64M")
    torch, _, _ = start()
    with torch.cuda.use_mem_pool(memsys.torch.mem_pool()):
        with pytest.warns(match=r"limit 64\.0 MiB"), pytest.raises(torch.OutOfMemoryError):
            empty(GIB)
        assert empty(32 * MIB).data_ptr()


def a_segment_is_not_reused_under_another_streams_work():
    pool.configure(initial_size="20M", max_size="20M")
    torch, kernels, _ = start()
    ours, side = memsys.torch.mem_pool(), torch.cuda.Stream()
    with torch.cuda.use_mem_pool(ours), torch.cuda.stream(side):
        tensor = empty(20 * MIB)
    address = tensor.data_ptr()
    threading.Timer(0.5, kernels.write_late(address, side.cuda_stream)).start()
    del tensor, ours
    torch.cuda.empty_cache()
    block = _native.Pool.allocate(20 * MIB, 0, True)
    assert block.address == address and side.query()


def a_graph_keeps_its_segments():
    torch, kernels, device = start()
    ours, graph = memsys.torch.mem_pool(), torch.cuda.CUDAGraph()
    values = torch.arange(MIB).cuda()
    kernels.spike(2 * GIB)
    torch.cuda.synchronize()
    device.leave_free(512 * MIB)
    with torch.cuda.graph(graph, pool=ours.id):
        # This one needs the heap's memory.
        empty(GIB)
        result = (values + 1) * 2
    memsys.share.trim_all()
    graph.replay()
    assert pool.report().live_bytes >= GIB
    assert "SIMULATED" in os.environ or result.cpu().equal((torch.arange(MIB) + 1) * 2)
    del graph, result, ours
    torch.cuda.empty_cache()
    assert pool.report().mapped_bytes == 0


def a_replay_makes_room_and_a_capture_is_not_spoiled_by_that():
    torch, kernels, device = start()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        empty(MIB).zero_()
        cache = device.Cache()
        memsys.share.trim_all()
    cache.fill(device.free_bytes() - 300 * MIB)
    graph.replay()
    assert cache.asks == 1
    kernels.spike(4 * GIB)
    torch.cuda.synchronize()


@places.everywhere
@pytest.mark.parametrize(
    "scene",
    [
        each_wait_and_copy_raises_once,
        what_does_not_wait_does_not_raise,
        subclasses_and_compilers_see_torchs_own_methods,
        a_kernel_gets_4_gib_beside_torchs_full_but_idle_cache,
        the_error_names_torchs_cache,
        torch_takes_60_percent_of_the_device_5_s_after_a_spike,
        with_no_delay_torchs_second_try_succeeds,
        a_mem_pool_takes_the_heaps_idle_memory_and_gives_all_back,
        a_full_mem_pool_raises_torchs_error,
        a_segment_is_not_reused_under_another_streams_work,
        a_graph_keeps_its_segments,
        a_replay_makes_room_and_a_capture_is_not_spoiled_by_that,
    ],
)
def test_scene(python, tmp_path, place, scene):
    if not importlib.util.find_spec("torch"):
        pytest.skip("PyTorch is missing")
    python(scene, **places.variables(place, tmp_path, with_runtime=True))


@pytest.mark.parametrize(
    ("version", "cuda", "complaint"),
    [
        (None, None, "needs PyTorch"),
        ("2.7.1+cu128", "12.8", r"does not support torch 2\.7\.1"),
        ("3.0.0a0", "14.0", r"does not support torch 3\.0"),
        ("2.11.0+cpu", None, "built without CUDA"),
    ],
)
def test_an_unsupported_torch_is_refused(monkeypatch, version, cuda, complaint):
    torch = types.SimpleNamespace(__version__=version, version=types.SimpleNamespace(cuda=cuda))
    monkeypatch.setitem(sys.modules, "torch", version and torch)
    for function in memsys.torch.install, memsys.torch.mem_pool:
        with pytest.raises(memsys.Error, match=complaint):
            function()
