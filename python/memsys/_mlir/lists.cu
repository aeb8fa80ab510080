// The arrays of one thread, in singly linked lists whose heads are on its stack. No other thread
// sees them, so nothing here is atomic.
//
// It is compiled apart from the kernel, whose compiler would inline it at every allocation.

using word = unsigned long long;

// The array's memory follows it, aligned to 16 as the block is.
struct alignas(16) Block {
  Block* next;
  word end;
};

// The heads follow it.
struct Lists {
  word count;
  __device__ Block*& head(word list) { return reinterpret_cast<Block**>(this + 1)[list]; }
};

extern "C" {
__device__ void* NRT_Allocate(word size);
__device__ void NRT_Free(void* block);
// Its first word is zero in a module that is bound to no heap.
extern __device__ __align__(128) word BINDING[BINDING_BYTES / sizeof(word)];

// Frees each block of a list that none of the `count` addresses at `roots` points into.
__device__ __noinline__ void memsys_sweep(Lists* lists, word list, const word* roots, word count) {
  for (Block** link = &lists->head(list); Block* block = *link;) {
    bool is_held = false;
    for (word at = 0; at < count; ++at) {
      is_held |= word(block) <= roots[at] && roots[at] <= block->end;
    }
    if (is_held) {
      link = &block->next;
    } else {
      *link = block->next;
      NRT_Free(block);
    }
  }
}

// Frees every list.
__device__ __noinline__ void memsys_release(Lists* lists) {
  for (word list = 0; list < lists->count; ++list) memsys_sweep(lists, list, nullptr, 0);
}

// Ends the thread if an allocation gave null. The runtime has told the host, unless there is no
// heap. Then only a trap can keep the launch from passing for a success.
__device__ __noinline__ void memsys_check(Lists* lists, void* block) {
  if (block) return;
  memsys_release(lists);
  if (!BINDING[0]) asm volatile("trap;");
  asm volatile("exit;");
}

// Zeroed memory in a block of a list. It does not return if memory runs out.
__device__ void* memsys_allocate(Lists* lists, word list, word size) {
  const word rounded = (size + 2 * sizeof(Block) - 1) / sizeof(Block) * sizeof(Block);
  // A sum that wraps must still fail.
  const word bytes = rounded < size ? size : rounded;
  Block* block = static_cast<Block*>(NRT_Allocate(bytes));
  if (!block) memsys_check(lists, block);
  *block = {lists->head(list), word(block) + bytes};
  lists->head(list) = block;
  for (word at = 1; at < bytes / sizeof(Block); ++at) block[at] = {};
  return block + 1;
}
}
