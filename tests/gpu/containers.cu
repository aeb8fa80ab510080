// Kernels that test memsys_containers.cuh. containers.rs gives them to NVRTC, and
// capi/tests/containers.cu to nvcc and to the host's compiler. None may leak.
//
// A CASE runs on kThreads threads. A STARVED one runs on one, in a small fixed heap, and must be
// reported as out of memory.
#include <memsys_containers.cuh>

constexpr unsigned kThreads = 512;

struct Verdict {
  unsigned line;  // Of a CHECK that failed.
  unsigned threads;
};

#define CHECK(...) ((__VA_ARGS__) ? 0 : atomicCAS(&verdict->line, 0, __LINE__))

#define CASE(name)                                             \
  static __device__ void body_of_##name(Verdict*, unsigned);   \
  extern "C" __global__ void name(Verdict* verdict) {          \
    body_of_##name(verdict, thread());                         \
    CHECK(alive[thread()] == 0 && misused[thread()] == 0);     \
    atomicAdd(&verdict->threads, 1);                           \
  }                                                            \
  static __device__ void body_of_##name(Verdict* verdict, [[maybe_unused]] unsigned t)
#define STARVED CASE

using memsys::make_shared;
using memsys::shared_ptr;
using memsys::vector;

static __device__ unsigned thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Each thread's Tracked objects, and its uses of one that was dead or had been copied as bytes.
static __device__ int alive[kThreads], misused[kThreads];

template <class T>
static __device__ T&& moved(T& value) {
  return static_cast<T&&>(value);
}

template <size_t Alignment>
struct alignas(Alignment) TrackedAt {
  static constexpr int kMoved = -1;

  __device__ TrackedAt(int value = 0) : self(this), value(value) { ++alive[thread()]; }
  __device__ TrackedAt(const TrackedAt& other) : TrackedAt(int(other)) {}
  __device__ TrackedAt(TrackedAt&& other) : TrackedAt(int(other)) { other.value = kMoved; }

  __device__ TrackedAt& operator=(TrackedAt other) {
    check();
    value = other;
    return *this;
  }

  __device__ ~TrackedAt() {
    check();
    self = nullptr;
    --alive[thread()];
  }

  __device__ operator int() const { return check(), value; }
  __device__ void check() const { misused[thread()] += self != this || size_t(this) % Alignment; }

  const TrackedAt* volatile self;
  int value;
};

using Tracked = TrackedAt<8>;
using Wide = TrackedAt<64>;

// Its size divides no block's.
struct Odd {
  __device__ Odd(int value = 0) : bytes{char(value & 63), char(value >> 6 & 63), char(value >> 12)} {}
  __device__ operator int() const { return bytes[0] | bytes[1] << 6 | bytes[2] << 12; }
  char bytes[3];
};

struct Random {
  __device__ unsigned below(unsigned limit) {
    state = state * 1664525 + 1013904223;
    return (state >> 8) % limit;
  }
  unsigned state;
};

// Random calls, beside the same on a plain array. Arguments are often the vector's own items.
template <class T, size_t N>
static __device__ void follow_a_model(Verdict* verdict, unsigned seed) {
  constexpr unsigned kMost = 48;
  int model[2 * kMost];
  unsigned size = 0;
  vector<T, N> items;
  Random random{seed * 2654435761u};
  for (int step = 1; step <= 120; ++step) {
    const unsigned at = random.below(size + 1), end = at + random.below(size - at + 1);
    const unsigned count = random.below(random.below(2) ? 8 : kMost);
    switch (size >= kMost ? 0 : random.below(12)) {
      case 0:
        CHECK(items.erase(items.begin() + at, items.begin() + end) == items.begin() + at);
        for (unsigned from = end; from < size; ++from) model[from - (end - at)] = model[from];
        size -= end - at;
        break;
      case 1:
      case 2:
        CHECK(items.emplace_back(step));
        model[size++] = step;
        break;
      case 3:
        if (at == size) break;
        CHECK(items.push_back(items[at]));
        model[size++] = model[at];
        break;
      case 4: {
        if (end == size) break;
        const T* added = items.insert(items.begin() + at, items[end]);
        CHECK(added == items.begin() + at);
        const int value = model[end];
        for (unsigned to = size++; to > at; --to) model[to] = model[to - 1];
        model[at] = value;
        break;
      }
      case 5:
        CHECK(items.append(items.begin() + at, items.begin() + end));
        for (unsigned from = at; from < end; ++from) model[size++] = model[from];
        break;
      case 6:
        CHECK(items.assign(items.begin() + at, items.begin() + end));
        for (size = 0; at + size < end; ++size) model[size] = model[at + size];
        break;
      case 7:
        CHECK(at < size ? items.resize(count, items[at]) : items.resize(count));
        for (unsigned to = size; to < count; ++to) model[to] = at < size ? model[at] : 0;
        size = count;
        break;
      case 8:
        CHECK(items.reserve(count) && items.capacity() >= count);
        break;
      case 9:
        CHECK(items.shrink_to_fit() && items.capacity() == (size > N ? size : N));
        break;
      case 10: {
        vector<T, N> copy(items), other(count, T(step));
        copy.swap(other);
        CHECK(copy.size() == count && (count == 0 || int(copy.back()) == step));
        items = moved(other);
        CHECK(other.empty());
        break;
      }
      default:
        if (size == 0) break;
        items.pop_back();
        --size;
    }
    CHECK(items.size() == size && items.capacity() >= size);
    for (unsigned index = 0; index < size; ++index) CHECK(int(items[index]) == model[index]);
  }
  const auto block = shared_ptr<T[]>::adopt(items.release());
  CHECK(items.empty() && block.size() == size && bool(block) == (size > 0));
  for (unsigned index = 0; index < size; ++index) CHECK(int(block[index]) == model[index]);
}

CASE(a_vector_of_numbers_follows_a_model) { follow_a_model<int, 0>(verdict, t); }
CASE(a_vector_of_odd_bytes_follows_a_model) { follow_a_model<Odd, 7>(verdict, t); }
CASE(a_vector_of_aligned_objects_follows_a_model) { follow_a_model<Wide, 3>(verdict, t); }

CASE(the_first_items_lie_in_the_vector) {
  vector<int, 4> items = {0, 1, 2};
  const auto is_inside = [&] { return size_t(items.data()) - size_t(&items) < sizeof items; };
  CHECK(items.push_back(3) && is_inside() && items.capacity() == 4);
  CHECK(items.push_back(4) && !is_inside());
  for (int value = 5; value < int(t * t / 8); ++value) CHECK(items.push_back(value));
  int expected = 0;
  for (int value : items) CHECK(value == expected++);
  CHECK(items.resize(2) && items.shrink_to_fit() && is_inside() && items.back() == 1);
}

struct Pair {
  int first;
  float second;
};

CASE(vectors_hold_aggregates_pointers_and_vectors) {
  vector<Pair, 2> pairs;
  CHECK(pairs.emplace_back(1, 2.f) && pairs.push_back({3, 4.f}) && pairs.resize(3));
  CHECK(pairs[0].second == 2 && pairs[1].first == 3 && pairs[2].first == 0);

  const shared_ptr<Tracked> one = make_shared<Tracked>(7);
  vector<vector<shared_ptr<Tracked>, 2>, 1> rows;
  for (unsigned row = 0; row < 6; ++row) CHECK(rows.emplace_back(row, one));
  CHECK(one.use_count() == 16);
  rows.erase(rows.begin() + 2);
  CHECK(one.use_count() == 14 && rows[2].size() == 3 && *rows[4][4] == 7);
  memsys::decref(rows.release());
  CHECK(one.use_count() == 1);
}

struct Tree {
  Tracked value;
  vector<Tree> children;
};

CASE(a_vector_may_be_assigned_what_it_owns) {
  Tree root{1, {}};
  for (int by_copy = 0; by_copy < 2; ++by_copy) {
    CHECK(root.children.resize(2) && root.children[1].children.resize(3));
    root.children[1].children[2].value = 5;
    if (by_copy) {
      root.children = root.children[1].children;
    } else {
      root.children = moved(root.children[1].children);
    }
    CHECK(root.children.size() == 3 && root.children[2].value == 5 && alive[t] == 4);
  }
}

struct Link {
  Tracked value;
  shared_ptr<Link> next;
};

CASE(a_shared_pointer_destroys_its_object_once) {
  static_assert(sizeof(shared_ptr<Link>) == sizeof(NRT_MemInfo*), "a table of them is one of rows");
  shared_ptr<Link> head;
  CHECK(!head && head == nullptr && !head.get() && head.use_count() == 0 && head.size() == 0);
  for (int value = 0; value < 8; ++value) head = make_shared<Link>(value, moved(head));
  const shared_ptr<Link> third = head->next->next;
  CHECK(alive[t] == 8 && third.use_count() == 2 && third != head);
  head = head->next;
  CHECK(alive[t] == 7 && head->value == 6);
  head.reset();
  CHECK(alive[t] == 6 && third.use_count() == 1 && third->value == 5);

  NRT_MemInfo* raw = shared_ptr<Link>::share(third.meminfo()).release();
  CHECK(raw->refct == 2 && raw->data == third.get() && raw->size == sizeof(Link));
  NRT_decref(raw);
}

CASE(a_shared_array_is_constructed_and_aligned) {
  const shared_ptr<int[]> zeros = make_shared<int[]>(t);
  CHECK(zeros && zeros.size() == t);
  for (int value : zeros) CHECK(value == 0);
  const shared_ptr<Wide[]> wide = make_shared<Wide[]>(t % 5, 9);
  CHECK(wide.size() == t % 5 && alive[t] == int(t % 5));
  for (const Wide& item : wide) CHECK(item == 9);
  struct alignas(512) Plain {
    int value;
  };
  const shared_ptr<const Plain> plain = make_shared<const Plain>(3);
  CHECK(size_t(plain.get()) % 512 == 0 && plain->value == 3);
}

static __device__ void stamp(void* block, size_t size, unsigned seed) {
  for (size_t at = 0; at < size; ++at) static_cast<unsigned char*>(block)[at] = at * 7 + seed;
}

static __device__ bool has_stamp(const void* block, size_t size, unsigned seed) {
  for (size_t at = 0; at < size; ++at) {
    if (static_cast<const unsigned char*>(block)[at] != (at * 7 + seed) % 256) return false;
  }
  return true;
}

CASE(calloc_zeroes_a_block_that_was_used) {
  void* used = memsys::malloc(3 * t);
  stamp(used, 3 * t, 1);
  memsys::free(used);
  auto* block = static_cast<unsigned char*>(memsys::calloc(t, 3));
  CHECK(block != nullptr);
  for (unsigned at = 0; at < 3 * t; ++at) CHECK(block[at] == 0);
  memsys::free(block);
  memsys::free(nullptr);
}

CASE(realloc_keeps_the_contents) {
  Random random{t};
  void* block = t % 2 ? nullptr : memsys::aligned_alloc(256, 0);
  size_t size = 0;
  for (unsigned step = 0; step < 8; ++step) {
    // Now and then it is a run of pages.
    const size_t next = random.below(t % 32 ? 1 << random.below(12) : 200000);
    block = memsys::realloc(block, next);
    CHECK(block && size_t(block) % 16 == 0 && has_stamp(block, next < size ? next : size, t + step));
    stamp(block, size = next, t + step + 1);
  }
  memsys::free(block);
}

CASE(aligned_blocks_are_aligned) {
  const size_t alignment = size_t{1} << t % 18;
  void* block = memsys::aligned_alloc(alignment, t);
  CHECK(block && size_t(block) % alignment == 0);
  stamp(block, t, t);

  memsys::allocator<Wide> allocator = memsys::allocator<char>();
  Wide* items = allocator.allocate(t % 7);
  CHECK(items && size_t(items) % alignof(Wide) == 0 && allocator == memsys::allocator<int>());
  stamp(items, t % 7 * sizeof(Wide), 0);
  CHECK(has_stamp(block, t, t));
  allocator.deallocate(items, t % 7);
  memsys::free(block);
}

// While it lives, the heap has no free block.
class Hog {
 public:
  __device__ Hog() {
    for (size_t size = 1 << 16; size; size -= size > 128 ? size / 8 : 16 < size ? 16 : size) {
      while (void* block = memsys::malloc(size < sizeof block ? sizeof block : size)) {
        *static_cast<void**>(block) = last_;
        last_ = block;
      }
    }
  }

  __device__ ~Hog() {
    while (void* block = last_) {
      last_ = *static_cast<void**>(block);
      memsys::free(block);
    }
  }

 private:
  void* last_ = nullptr;
};

STARVED(a_vector_that_cannot_grow_is_intact) {
  vector<Tracked, 2> local = {1, 2}, spilled = {1, 2, 3, 4, 5, 6}, roomy = spilled;
  CHECK(spilled.shrink_to_fit() && roomy.reserve(100));
  Tracked extra = 9;
  {
    const Hog hog;
    for (auto* items : {&local, &spilled}) {
      CHECK(!items->push_back(moved(extra)) && !items->insert(items->begin(), moved(extra)));
      CHECK(!items->resize(50) && !items->reserve(50) && !items->append(items->begin(), items->end()));
      CHECK(!items->release() && extra == 9);
    }
    CHECK(!roomy.shrink_to_fit() && !local.assign(roomy.begin(), roomy.end()));
    local = spilled;
    CHECK(vector<Tracked, 2>(spilled).empty() && vector<int>(3).empty());
  }
  CHECK(local.size() == 2 && spilled.size() == 6 && roomy.size() == 6 && alive[t] == 15);
  for (auto* items : {&local, &spilled, &roomy}) {
    CHECK(items->push_back(int(items->size()) + 1));
    for (size_t at = 0; at < items->size(); ++at) CHECK((*items)[at] == int(at) + 1);
  }
}

STARVED(a_block_that_cannot_grow_is_intact) {
  void* block = memsys::malloc(100);
  stamp(block, 100, 3);
  Tracked argument = 4;
  const Hog hog;
  CHECK(!memsys::realloc(block, 1000) && has_stamp(block, 100, 3));
  CHECK(!memsys::calloc(10, 10) && !memsys::aligned_alloc(64, 64) && !memsys::allocator<int>().allocate(1));
  CHECK(!make_shared<Tracked>(moved(argument)) && argument == 4 && !make_shared<Wide[]>(2));
  memsys::free(block);
}

STARVED(sizes_that_overflow_fail) {
  constexpr size_t kWraps = ~size_t{0} / 8 + 2;  // Times 8, it is 8.
  vector<double, 2> items = {1};
  CHECK(!items.reserve(kWraps) && !items.resize(~size_t{0}) && !items.resize((size_t{1} << 32) + 1));
  CHECK(items.size() == 1 && items[0] == 1);
  CHECK(!memsys::calloc(kWraps, 8) && !memsys::allocator<double>().allocate(kWraps));
  CHECK(!make_shared<double[]>(kWraps) && !make_shared<Wide[]>(kWraps));
  void* block = memsys::malloc(8);
  CHECK(!memsys::realloc(block, ~size_t{0}));
  memsys::free(block);
}
