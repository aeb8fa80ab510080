"""Each way to build a program and run it. Files go in the current folder."""

import functools
import gc
import os
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
from cuda.bindings import driver

import memsys

from . import programs, steps
from .programs import BLOCKS, THREADS, WIDTH, Outcome, Program

HERE = Path(__file__).parent
ROOT = HERE.parents[2]
# Where cargo has put libmemsys.so and examples/run_generated.
BUILT = Path(os.environ.get("MEMSYS_BUILT", ROOT / "target/debug")).absolute()


def run(*command, folder=None):
    done = subprocess.run(
        list(map(str, command)), cwd=folder, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def in_this_process(program, launch):
    """The stack limit only ever rises, which would hide a program that gets too little."""
    driver.cuInit(0)
    driver.cuCtxSetCurrent(driver.cuDevicePrimaryCtxRetain(0)[1])
    memsys.configure(stats=program.stats)
    before = memsys.stats() if program.stats else memsys.report()
    assert driver.cuCtxSetLimit(driver.CUlimit.CU_LIMIT_STACK_SIZE, program.stack) == (0,)
    hashes, destroyed = launch()
    # Compiling can leave a kernel's arguments in a cycle.
    gc.collect()
    names = "alloc", "free", "mi_alloc", "mi_free"
    counts = program.stats and [getattr(memsys.stats(), n) - getattr(before, n) for n in names]
    return Outcome(hashes.tolist(), destroyed, memsys.report().live_bytes, counts or None)


def numba_kernel(program, lto):
    from numba import cuda

    memsys.numba.install(replace_malloc=program.replace_malloc)
    debug = {"debug": True, "opt": False} if program.debug else {}
    linked = cuda.declare_device("linked", "int64(int64)", link=cuda.CUSource(programs.CPP_LINKED))
    # Debug information needs a file, and recursion a module.
    path = Path(f"program{len(sys.modules)}.py").absolute()
    path.write_text(program.python())
    scope = vars(sys.modules.setdefault(path.stem, ModuleType(path.stem)))
    scope.update(np=np, cuda=cuda, TABLE=steps.TABLE, linked=linked)
    scope.update(device=cuda.jit(device=True, **debug))
    exec(compile(program.python(), path, "exec"), scope)
    limits = {"max_registers": program.registers, "launch_bounds": program.bounds}
    # As a decorator with no signature, cuda.jit forgets `lto`.
    return cuda.jit(scope["generated"], lto=lto and not program.debug, **debug, **limits)


def with_numba(program, lto):
    kernel = numba_kernel(program, lto)

    def launch():
        hashes, rows = np.zeros(THREADS, np.int64), memsys.Results(THREADS, np.int64)
        kernel[BLOCKS, WIDTH](hashes, np.append(steps.TABLE, 0), rows)
        return hashes, 0

    return in_this_process(program, launch)


def with_cupy(program):
    import cupy

    from memsys.cupy import RawKernel

    def launch():
        memory, options = cupy.zeros(1 + 2 * THREADS, np.int64), program.cpp_options()
        first = RawKernel(
            program.cpp(), "generated", options, replace_malloc=program.replace_malloc
        )
        for kernel in first, RawKernel(programs.CPP_DROP, "drop"):
            kernel((BLOCKS,), (WIDTH,), (memory,))
        memsys.check()
        return memory[1 : 1 + THREADS].get(), int(memory[0])

    return in_this_process(program, launch)


def in_own_process(program, *command):
    """The program prints the four counts, the live bytes, and then its memory."""
    text = run(*command, int(program.stats), program.stack, BLOCKS, WIDTH)
    numbers = list(map(int, text.split()))
    counts, (live, destroyed) = numbers[:4], numbers[4:6]
    return Outcome(numbers[6 : 6 + THREADS], destroyed, live, counts if program.stats else None)


def with_rust(program):
    Path("first.cu").write_text(program.cpp())
    Path("drop.cu").write_text(programs.CPP_DROP)
    options = " ".join(program.cpp_options())
    return in_own_process(
        program, BUILT / "examples/run_generated", "first.cu", "drop.cu", options,
        int(program.replace_malloc),
    )  # fmt: skip


def nvcc(*arguments, folder=None):
    includes = (f"-I{ROOT / name}" for name in ("include", "capi/include"))
    architecture = f"-arch={os.environ.get('CUDAARCH', 'native')}"
    run("nvcc", architecture, "-rdc=true", *includes, *arguments, folder=folder)


@functools.cache
def runtime_object(name, debug, user="program"):
    """nvcc names an object's symbols after the current folder, so each user needs its own."""
    (folder := Path(user + ".debug" * debug)).mkdir(exist_ok=True)
    nvcc("-c", "-Xcompiler=-fPIC", *["-G"] * debug, ROOT / f"ptx/{name}.ptx", folder=folder)
    return folder / f"{name}.o"


@functools.cache
def drop_library():
    """A shared library has a device link, and so a module, of its own."""
    Path("drop.cu").write_text(programs.CPP_DROP + (HERE / "drop.cuh").read_text())
    nvcc(
        "-shared",
        "-Xcompiler=-fPIC",
        "drop.cu",
        runtime_object("nrt", False, "drop"),
        "-o",
        "libdrop.so",
    )
    return ["-L.", "-ldrop", f"-L{BUILT}", "-lmemsys", f"-Xlinker=-rpath={Path.cwd()}:{BUILT}"]


def nvcc_program(program):
    # nrt.ptx says 32 for itself, and nvcc cannot lower that.
    program.registers = program.registers and max(program.registers, 32)
    Path("first.cu").write_text(program.cpp() + (HERE / "main.cuh").read_text())
    names = ["nrt", "malloc"] if program.replace_malloc else ["nrt"]
    objects = (runtime_object(name, program.debug) for name in names)
    # As memsys_link does, and as docs/c.md asks where there is recursion.
    cure = ["-Xptxas=--position-independent-code=true"] * (program.recurses or program.nests)
    nvcc(*program.cpp_options(), *cure, "first.cu", *objects, *drop_library(), "-o", "first")
    return "./first"


def with_nvcc(program):
    return in_own_process(program, nvcc_program(program))


ROUTES = {
    "numba": ("python", functools.partial(with_numba, lto=True)),
    "numba_without_lto": ("python", functools.partial(with_numba, lto=False)),
    "cupy": ("cpp", with_cupy),
    "rust": ("cpp", with_rust),
    "nvcc": ("cpp", with_nvcc),
}


def check(route, replace_malloc, seeds):
    language, build_and_run = ROUTES[route]
    for seed in seeds:
        print("seed", seed, flush=True)
        program = Program(seed, language, replace_malloc)
        found, expected = build_and_run(program), program.expected()
        assert found[1:] == expected[1:], f"{found[1:]} should be {expected[1:]}"
        wrong = np.count_nonzero(np.array(found.hashes) != expected.hashes)
        assert not wrong, f"{wrong} threads have a wrong hash"
