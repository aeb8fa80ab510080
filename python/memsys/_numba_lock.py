"""The lock of a slot of `memsys.Results`: phase-fair, with bounded waits.

It is two 32-bit words. `entered` counts the readers that have come, above a bit for a writer,
one that flips as each writer leaves, and one that any use sets. `left` counts the readers that
have gone.

A reader waits for at most one writer, and a writer only for the readers that came before it. A
writer that finds another does not wait: it counts as having come first and been overwritten.
Threads of a warp progress apart on every supported GPU, so they can wait for each other.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba.cuda import cgutils

_HALF, _WORD = ir.IntType(32), ir.IntType(64)
_WRITER, _PHASE, _USED, _READER = 1, 2, 4, 8

# Polls, with up to half a microsecond between them. Unlike a clock, they stand still while a
# debugger or another process has the GPU.
_POLLS = 1 << 24
_PAUSE = 256


def _ptx(builder: Any, text: str, address: Any, *values: Any) -> Any:
    """An instruction on global memory, whose result is $0 and whose address is $1."""
    operands = builder.ptrtoint(address, _WORD), *map(_HALF, values)
    signature = ir.FunctionType(_HALF, [operand.type for operand in operands])
    constraints = "=r,l" + ",r" * len(values) + ",~{memory}"
    return builder.asm(signature, text, constraints, operands, side_effect=True)


class Lock:
    """The lock at `word`. `stuck` is a word that is not zero once any wait has given up."""

    def __init__(self, builder: Any, word: Any, stuck: Any) -> None:
        self.builder, self.stuck = builder, builder.bitcast(stuck, _HALF.as_pointer())
        self.entered = builder.bitcast(word, _HALF.as_pointer())
        self.left = builder.gep(self.entered, [_HALF(1)])

    @contextmanager
    def reading(self) -> Iterator[None]:
        """The code of the block runs with no writer, or not at all if the wait gives up."""
        builder = self.builder

        def bits(word: Any) -> Any:
            return builder.and_(word, _HALF(_WRITER | _PHASE))

        # Both acquire the last writer's release.
        entered = self._update("acquire", "add.u32", self.entered, _READER)
        # Or the count of readers could wrap to the word of a slot that was never used.
        with builder.if_then(cgutils.is_null(builder, entered), likely=False):
            self._update("relaxed", "or.b32", self.entered, _USED)
        found = bits(entered)
        no_writer = builder.not_(builder.trunc(found, ir.IntType(1)))

        def writer_has_gone(entered: Any) -> Any:
            return builder.icmp_unsigned("!=", bits(entered), found)

        # One that gives up never leaves, so that no writer takes it for an earlier reader.
        with builder.if_then(self._wait(no_writer, self.entered, writer_has_gone), likely=True):
            yield
            # The release keeps the next writer from changing what was read.
            self._update("release", "add.u32", self.left, _READER)

    @contextmanager
    def writing(self) -> Iterator[Any]:
        """The code of the block runs alone, or not at all if there is a writer already. It is
        given whether it is the lock's first user."""
        builder = self.builder
        # A slot's first user has nothing to acquire, and an acquire would empty its SM's L1 cache.
        found = self._update("relaxed", "or.b32", self.entered, _WRITER | _USED)
        with builder.if_then(builder.not_(builder.trunc(found, ir.IntType(1))), likely=True):
            readers, is_first = (
                builder.and_(found, _HALF(-_READER)),
                cgutils.is_null(builder, found),
            )
            with builder.if_then(builder.not_(is_first)):
                # It acquires the last writer's release, and the wait acquires the readers'.
                _ptx(builder, "ld.acquire.gpu.u32 $0, [$1];", self.entered)

            def readers_have_gone(left: Any) -> Any:
                return builder.icmp_unsigned("==", left, readers)

            with builder.if_then(self._wait(is_first, self.left, readers_have_gone)):
                yield is_first
            # The release publishes the slot, and the writes to its array.
            self._update("release", "xor.b32", self.entered, _WRITER | _PHASE)

    def _update(self, order: str, operation: str, word: Any, value: int) -> Any:
        return _ptx(self.builder, f"atom.{order}.gpu.{operation} $0, [$1], $2;", word, value)

    def _wait(self, needless: Any, word: Any, is_over: Callable[[Any], Any]) -> Any:
        """Polls `word`, and says whether the wait ended in time."""
        builder = self.builder
        ended = cgutils.alloca_once_value(builder, needless)
        with builder.if_then(builder.not_(needless)):
            with cgutils.for_range(builder, _HALF(_POLLS)) as loop:
                with builder.if_then(is_over(_ptx(builder, "ld.acquire.gpu.u32 $0, [$1];", word))):
                    builder.store(cgutils.true_bit, ended)
                    loop.do_break()
                # The flag publishes nothing, and only spares later threads the whole wait.
                pause = f"nanosleep.u32 {_PAUSE}; ld.relaxed.gpu.u32 $0, [$1];"
                with builder.if_then(cgutils.is_true(builder, _ptx(builder, pause, self.stuck))):
                    loop.do_break()
            with builder.if_then(builder.not_(builder.load(ended)), likely=False):
                self._update("relaxed", "or.b32", self.stuck, 1)
        return builder.load(ended)
