// Runs the kernels that test the containers, and those that need more than one launch.
#include <cuda/std/memory>

#include "../../tests/gpu/containers.cu"
#include "buffers.h"

struct Case {
  const char* name;
  void (*kernel)(Verdict*);
  bool is_starved;
};

CASE(the_allocator_serves_the_standard_traits) {
  using Traits = cuda::std::allocator_traits<memsys::allocator<char>>::rebind_traits<Tracked>;
  static_assert(Traits::is_always_equal::value);
  Traits::allocator_type allocator;
  Tracked* item = Traits::allocate(allocator, 1);
  Traits::construct(allocator, item, 5);
  CHECK(*item == 5);
  Traits::destroy(allocator, item);
  Traits::deallocate(allocator, item, 1);
}

#undef CASE
#undef STARVED
#define CASE(name) {#name, name, false},
#define STARVED(name) {#name, name, true},

// CMakeLists.txt lists the kernels of the other file.
const Case kCases[] = {CASE(the_allocator_serves_the_standard_traits)
#include "cases.inc"
};

// Its vector outlives a launch, and whichever thread lets go last destroys it.
struct Ballot {
  __device__ Ballot(Verdict* verdict) : verdict(verdict), votes(kThreads) {}
  __device__ ~Ballot() {
    for (unsigned vote : votes) atomicAdd(&verdict->threads, vote);
  }
  Verdict* verdict;
  vector<unsigned, 4> votes;
};

__global__ void open_ballot(shared_ptr<Ballot>* owners, Verdict* verdict) {
  owners[kThreads] = make_shared<Ballot>(verdict);
}

__global__ void join(shared_ptr<Ballot>* owners) { owners[thread()] = owners[kThreads]; }

__global__ void vote(shared_ptr<Ballot>* owners) {
  if (thread() == 0) owners[kThreads] = nullptr;
  owners[thread()]->votes[thread()] = 1;
  owners[thread()] = nullptr;
}

__global__ void misuse_realloc(Verdict* verdict) {
  auto* block = static_cast<char*>(memsys::malloc(64));
  CHECK(!memsys::realloc(block + 16, 100) && !memsys::realloc(verdict, 100));
  memsys::free(block);
  atomicAdd(&verdict->threads, 1);
}

__global__ void grow_in_place(Verdict* verdict) {
  void* block = memsys::malloc(130);
  CHECK(memsys::realloc(block, 160) == block && memsys::realloc(block, 80) == block);
  void* smaller = memsys::realloc(block, 16);
  CHECK(smaller && smaller != block);
  memsys::free(smaller);
  atomicAdd(&verdict->threads, 1);
}

static memsys_runtime* runtime;
static Verdict* verdict;

static void expect_verdict(const char* name, unsigned threads, memsys_status status) {
  EXPECT(cudaGetLastError() == cudaSuccess);
  const memsys_status found = memsys_check(runtime, nullptr);
  const Verdict seen = download(verdict, 1)[0];
  printf("%s: %u threads, status %d, failed line %u\n", name, seen.threads, found, seen.line);
  EXPECT(seen.line == 0 && seen.threads == threads && found == status);
  EXPECT(memsys_check_leaks(runtime, nullptr, nullptr) == MEMSYS_OK);
  EXPECT(cudaMemset(verdict, 0, sizeof *verdict) == cudaSuccess);
}

static void run(const Case& it) {
  const unsigned threads = it.is_starved ? 1 : 64, blocks = it.is_starved ? 1 : kThreads / threads;
  const auto kernel = it.kernel;
  kernel<<<blocks, threads>>>(verdict);
  expect_verdict(it.name, blocks * threads, it.is_starved ? MEMSYS_OUT_OF_MEMORY : MEMSYS_OK);
}

static void start(const char* fixed, bool checked) {
  memsys_options options = {};
  options.fixed = fixed;
  options.checked = checked;
  memsys_destroy(runtime);
  exit_without_device(memsys_create(&options, &runtime));
  EXPECT(memsys_attach_program(runtime) == MEMSYS_OK);
}

int main() {
  verdict = zeroed<Verdict>(1);
  auto* owners = zeroed<shared_ptr<Ballot>>(kThreads + 1);
  for (const bool checked : {false, true}) {
    start("4M", checked);
    for (const Case& it : kCases) {
      if (it.is_starved) run(it);
    }

    start(nullptr, checked);
    for (const Case& it : kCases) {
      if (!it.is_starved) run(it);
    }

    open_ballot<<<1, 1>>>(owners, verdict);
    join<<<kThreads / 64, 64>>>(owners);
    vote<<<kThreads / 64, 64>>>(owners);
    expect_verdict("ballot", kThreads, MEMSYS_OK);

    misuse_realloc<<<1, 1>>>(verdict);
    expect_verdict("misuse_realloc", 1, MEMSYS_FAULT);
    if (checked) continue;
    grow_in_place<<<1, 1>>>(verdict);
    expect_verdict("grow_in_place", 1, MEMSYS_OK);
  }
  memsys_destroy(runtime);
}
