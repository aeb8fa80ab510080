// memsys for kernels in C++17: raw blocks, an allocator, a shared pointer and a vector.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// It needs no standard library, so NVRTC takes it as it is. A call that runs out of memory gives
// null or false and changes nothing, and the host's next check reports it.
#pragma once

#if __cplusplus < 201703L
#error "memsys_containers.cuh needs C++17: pass -std=c++17"
#endif

// The assembler would only say that a function is unresolved.
#if defined(__CUDA_ARCH__) && !defined(__CUDACC_RDC__)
#warning "memsys_containers.cuh calls nrt.ptx, so it needs -rdc=true, which CMake's memsys_link adds"
#endif

#include <memsys.cuh>
#ifndef __CUDACC_RTC__
#include <initializer_list>
#endif

// From here to "Raw blocks" is no API.

// All that a vector calls is in nrt.ptx. So its slow paths add little code to each push, and keep
// to the runtime's limit of registers, which a function that was compiled here would not.
extern "C" {
__device__ size_t NRT_stage_allocate_aligned(size_t size, size_t alignment);
__device__ size_t NRT_stage_reallocate(size_t block, size_t size);
__device__ unsigned NRT_stage_free(void* block, unsigned kind);
__device__ void NRT_stage_free_last(void* block, unsigned kind, unsigned remaining);
}

namespace memsys::detail {
struct Place {
  void* address;
};
}  // namespace memsys::detail

__device__ inline void* operator new(size_t, memsys::detail::Place place) { return place.address; }
__device__ inline void operator delete(void*, memsys::detail::Place) {}

namespace memsys {
namespace detail {

// What every block is aligned to.
constexpr size_t kAlignment = 16;

// Where an object that asks for that alignment has its data.
constexpr size_t kDataOffset = (sizeof(NRT_MemInfo) + kAlignment - 1) / kAlignment * kAlignment;

// No heap has this much, so a request for it fails and is reported like any other.
constexpr size_t kTooMuch = ~size_t{0};

__device__ inline size_t product(size_t count, size_t size) {
  return size && count > kTooMuch / size ? kTooMuch : count * size;
}

__device__ inline size_t sum(size_t a, size_t b) { return a > kTooMuch - b ? kTooMuch : a + b; }

template <class T>
struct Shape {
  using Item = T;
  static constexpr bool is_array = false;
};

template <class T>
struct Shape<T[]> {
  using Item = T;
  static constexpr bool is_array = true;
};

// Braces are for an aggregate.
template <class T, class... Args>
__device__ void construct(T* at, Args&&... args) {
  const Place place{const_cast<void*>(static_cast<const void*>(at))};
  if constexpr (__is_constructible(T, Args&&...)) {
    ::new (place) T(static_cast<Args&&>(args)...);
  } else {
    ::new (place) T{static_cast<Args&&>(args)...};
  }
}

template <class T>
__device__ void destroy(T* items, size_t count) {
  if constexpr (!__has_trivial_destructor(T)) {
    while (count) items[--count].~T();
  }
}

// What one load or store moves. As bytes, it may alias any item. Under -G each of those would take
// a register, and a kernel with launch bounds has too few.
#if defined(__CUDA_ARCH__) && defined(__CUDACC_DEBUG__)
template <size_t Width>
using Unit = unsigned char;
#else
template <size_t Width>
struct alignas(Width) Unit {
  unsigned char bytes[Width];
};
#endif

// Copies the bytes from `first` to `last`, which like the addresses are multiples of Width.
template <size_t Width>
__device__ void copy_units(void* to, const void* from, size_t first, size_t last) {
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
  for (size_t at = first; at < last; at += sizeof(Unit<Width>)) {
    *reinterpret_cast<Unit<Width>*>(static_cast<char*>(to) + at) =
        *reinterpret_cast<const Unit<Width>*>(static_cast<const char*>(from) + at);
  }
}

// Moves items between two places that are aligned to 16, and ends their lives in the first. Each
// lane's block is on cache lines of its own, so a copy costs by the store and not by the byte.
template <class T>
__device__ void relocate(T* to, T* from, size_t count) {
  if constexpr (__is_trivially_copyable(T)) {
    const size_t bytes = count * sizeof(T), whole = bytes / kAlignment * kAlignment;
    copy_units<kAlignment>(to, from, 0, whole);
    if constexpr (alignof(T) < kAlignment) copy_units<alignof(T)>(to, from, whole, bytes);
  } else {
    for (size_t at = 0; at < count; ++at) {
      construct(to + at, static_cast<T&&>(from[at]));
      from[at].~T();
    }
  }
}

// The bytes of the whole units that hold `count` items.
template <class T>
__device__ size_t padded(size_t count) {
  return sum(product(count, sizeof(T)), kAlignment - 1) / kAlignment * kAlignment;
}

// Copies whole units to a block that this thread is about to give away. The loads of a batch
// overlap, and the copy is the first to leave the cache, which then keeps other threads' items.
__device__ inline void stream_out(void* to, const void* from, size_t bytes) {
#if defined(__CUDA_ARCH__) && !defined(__CUDACC_DEBUG__)
  constexpr unsigned kBatch = 3;
  auto* target = static_cast<char*>(to);
  auto* source = static_cast<const char*>(from);
#pragma unroll 1
  for (size_t at = 0; at < bytes; at += kBatch * kAlignment) {
    const unsigned units = bytes - at < kBatch * kAlignment ? (bytes - at) / kAlignment : kBatch;
    unsigned words[kBatch][4];
#pragma unroll
    for (unsigned n = 0; n < kBatch; ++n) {
      const void* unit = source + at + (n < units ? n : 0) * kAlignment;
      memcpy(words[n], __builtin_assume_aligned(unit, kAlignment), kAlignment);
    }
#pragma unroll
    for (unsigned n = 0; n < kBatch; ++n) {
      if (n >= units) break;
      asm volatile("st.cs.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(target + at + n * kAlignment),
                   "r"(words[n][0]), "r"(words[n][1]), "r"(words[n][2]), "r"(words[n][3]) : "memory");
    }
  }
#else
  copy_units<kAlignment>(to, from, 0, bytes);
#endif
}

template <class T>
__device__ void destroy_data(void* data, size_t size, void*) {
  destroy(static_cast<T*>(data), size / sizeof(T));
}

// An object with room for `count` items. The caller constructs them before it lets go.
template <class T>
__device__ NRT_MemInfo* new_object(size_t count) {
  const size_t bytes = product(count, sizeof(T));
  if constexpr (__has_trivial_destructor(T)) {
    return NRT_MemInfo_alloc_aligned(bytes, alignof(T) > kAlignment ? alignof(T) : kAlignment);
  } else if constexpr (alignof(T) <= kAlignment) {
    return NRT_MemInfo_alloc_dtor(bytes, destroy_data<T>);
  } else {
    // No function takes both, and only a destructor that one was given is tied to its module.
    NRT_MemInfo* object = NRT_MemInfo_alloc_dtor(sum(bytes, alignof(T) - kAlignment), destroy_data<T>);
    if (object) {
      const size_t gap = (0 - reinterpret_cast<size_t>(object->data)) % alignof(T);
      object->data = static_cast<char*>(object->data) + gap;
      object->size = bytes;
    }
    return object;
  }
}

// A vector's fields. With them before the items, and a size of 32 bits, the compiler can see that
// no item overlaps them, and keeps them in registers.
template <class T>
struct Fields {
  T* block_ = nullptr;  // Null while the items are local. Nothing points into the vector itself.
  unsigned size_ = 0;
  unsigned block_capacity_ = 0;
};

template <class T, size_t N>
struct Storage : Fields<T> {
  __device__ T* local() { return reinterpret_cast<T*>(bytes_); }
  alignas(alignof(T) > kAlignment ? alignof(T) : kAlignment) unsigned char bytes_[N * sizeof(T)];
};

template <class T>
struct Storage<T, 0> : Fields<T> {
  __device__ T* local() { return nullptr; }
};

}  // namespace detail

// Raw blocks, as in C. They are those of NRT_Allocate and NRT_Free. A size of zero gives a block
// too, so null always means a failure.

__device__ inline void* malloc(size_t size) { return NRT_Allocate(size); }

__device__ inline void free(void* block) { NRT_Free(block); }

__device__ inline void* calloc(size_t count, size_t size) {
  const size_t bytes = detail::product(count, size);
  auto* block = static_cast<unsigned char*>(NRT_Allocate(bytes));
  if (!block) return nullptr;
  using Unit = detail::Unit<detail::kAlignment>;
  size_t at = 0;
  for (; bytes - at >= sizeof(Unit); at += sizeof(Unit)) *reinterpret_cast<Unit*>(block + at) = {};
  for (; at < bytes; ++at) block[at] = 0;
  return block;
}

// The block stays where it is if it has the room and would be at least half full. One that moves
// is aligned to 16.
__device__ inline void* realloc(void* block, size_t size) {
  return reinterpret_cast<void*>(NRT_stage_reallocate(reinterpret_cast<size_t>(block), size));
}

// `alignment` is any power of two, and `size` need not be a multiple of it.
__device__ inline void* aligned_alloc(size_t alignment, size_t size) {
  return reinterpret_cast<void*>(NRT_stage_allocate_aligned(size, alignment));
}

// The heap as a standard allocator. A kernel cannot throw, so a failure gives null.
template <class T>
struct allocator {
  using value_type = T;

  allocator() = default;
  template <class U>
  __host__ __device__ constexpr allocator(const allocator<U>&) noexcept {}

  __device__ T* allocate(size_t count) const {
    const size_t bytes = detail::product(count, sizeof(T));
    if constexpr (alignof(T) > detail::kAlignment) {
      return static_cast<T*>(memsys::aligned_alloc(alignof(T), bytes));
    } else {
      return static_cast<T*>(memsys::malloc(bytes));
    }
  }

  __device__ void deallocate(T* items, size_t) const noexcept { memsys::free(items); }
};

template <class T, class U>
__host__ __device__ constexpr bool operator==(const allocator<T>&, const allocator<U>&) noexcept {
  return true;
}

template <class T, class U>
__host__ __device__ constexpr bool operator!=(const allocator<T>&, const allocator<U>&) noexcept {
  return false;
}

// An owner of a MemInfo whose data is a T, or with T[], an array. It is the MemInfo's address and
// nothing else, so zeroed memory holds empty ones. Threads may copy one at the same time, but not
// while another changes it.
template <class T>
class shared_ptr {
 public:
  using element_type = typename detail::Shape<T>::Item;

  shared_ptr() = default;
  __device__ shared_ptr(decltype(nullptr)) noexcept {}
  __device__ shared_ptr(const shared_ptr& other) noexcept : object_(other.object_) { incref(object_); }
  __device__ shared_ptr(shared_ptr&& other) noexcept : object_(other.release()) {}
  __device__ ~shared_ptr() { decref(object_); }

  // The old object goes last, since it may own the new one, or this pointer.
  __device__ shared_ptr& operator=(shared_ptr other) noexcept {
    swap(other);
    return *this;
  }

  // Takes over a reference that the caller has.
  __device__ static shared_ptr adopt(NRT_MemInfo* object) noexcept {
    shared_ptr result;
    result.object_ = object;
    return result;
  }

  // Becomes one more owner.
  __device__ static shared_ptr share(NRT_MemInfo* object) noexcept {
    incref(object);
    return adopt(object);
  }

  // Gives its reference to the caller, and is empty.
  [[nodiscard]] __device__ NRT_MemInfo* release() noexcept {
    NRT_MemInfo* object = object_;
    object_ = nullptr;
    return object;
  }

  __device__ void reset() noexcept { decref(release()); }

  __device__ void swap(shared_ptr& other) noexcept {
    NRT_MemInfo* mine = object_;
    object_ = other.object_;
    other.object_ = mine;
  }

  __device__ NRT_MemInfo* meminfo() const noexcept { return object_; }
  __device__ element_type* get() const noexcept { return object_ ? data() : nullptr; }
  __device__ element_type& operator*() const noexcept { return *data(); }
  __device__ element_type* operator->() const noexcept { return data(); }
  __device__ explicit operator bool() const noexcept { return object_ != nullptr; }

  // As it was a moment ago. The read orders nothing.
  __device__ size_t use_count() const noexcept {
    return object_ ? *static_cast<volatile size_t*>(&object_->refct) : 0;
  }

  // The items. An empty pointer has none.
  __device__ size_t size() const noexcept { return object_ ? object_->size / sizeof(element_type) : 0; }
  __device__ element_type& operator[](size_t at) const noexcept { return data()[at]; }
  __device__ element_type* begin() const noexcept { return get(); }
  __device__ element_type* end() const noexcept { return get() + size(); }

  __device__ friend bool operator==(const shared_ptr& a, const shared_ptr& b) noexcept {
    return a.object_ == b.object_;
  }
  __device__ friend bool operator!=(const shared_ptr& a, const shared_ptr& b) noexcept {
    return a.object_ != b.object_;
  }

 private:
  __device__ element_type* data() const { return static_cast<element_type*>(object_->data); }

  NRT_MemInfo* object_ = nullptr;
};

namespace detail {
template <class T, class... Args>
__device__ NRT_MemInfo* new_array(size_t count, const Args&... args) {
  NRT_MemInfo* object = new_object<T>(count);
  if (!object) return nullptr;
  T* items = static_cast<T*>(object->data);
  for (size_t at = 0; at < count; ++at) construct(items + at, args...);
  return object;
}
}  // namespace detail

// make_shared<T>(arguments...), make_shared<T[]>(count) or make_shared<T[]>(count, value), in one
// block. After a failure it is empty, and no argument has been moved from.
template <class T, class... Args>
__device__ shared_ptr<T> make_shared(Args&&... args) {
  if constexpr (detail::Shape<T>::is_array) {
    return shared_ptr<T>::adopt(detail::new_array<typename detail::Shape<T>::Item>(args...));
  } else {
    NRT_MemInfo* object = detail::new_object<T>(1);
    if (object) detail::construct(static_cast<T*>(object->data), static_cast<Args&&>(args)...);
    return shared_ptr<T>::adopt(object);
  }
}

// A growable array. Up to N items lie in the vector itself, which for a local variable is the
// thread's own memory. Beyond that they all move to a block of the heap, which doubles.
//
// It is std::vector's interface, but a call that may allocate says whether it worked, and a
// constructor that fails leaves it empty. Zeroed memory holds empty vectors.
template <class T, size_t N = 0>
class vector : detail::Storage<T, N> {
  using Storage = detail::Storage<T, N>;
  using Storage::block_;
  using Storage::block_capacity_;
  using Storage::local;
  using Storage::size_;

  static constexpr size_t kMaxSize = ~0u;
  static_assert(N <= kMaxSize, "a vector holds at most 2^32 - 1 items");

 public:
  using value_type = T;
  using size_type = size_t;
  using reference = T&;
  using const_reference = const T&;
  using iterator = T*;
  using const_iterator = const T*;

  // Not `= default`, with which `vector()` would zero the local items.
  __device__ vector() noexcept {}
  __device__ explicit vector(size_t count) { resize(count); }
  __device__ vector(size_t count, const T& value) { resize(count, value); }
  __device__ vector(std::initializer_list<T> items) { append(items.begin(), items.end()); }
  __device__ vector(const vector& other) : vector() { append(other.begin(), other.end()); }
  __device__ vector(vector&& other) noexcept { take(other); }
  __device__ ~vector() { drop(); }

  // In both, `other` may be owned by one of the items, as in `children = children[0].children`.
  __device__ vector& operator=(const vector& other) {
    if (this != &other) assign(other.begin(), other.end());
    return *this;
  }

  __device__ vector& operator=(vector&& other) noexcept {
    vector taken(static_cast<vector&&>(other));
    drop();
    take(taken);
    return *this;
  }

  __device__ size_t size() const noexcept { return size_; }
  __device__ bool empty() const noexcept { return size_ == 0; }
  __device__ size_t capacity() const noexcept { return block_ ? block_capacity_ : N; }
  __device__ static constexpr size_t max_size() noexcept { return kMaxSize; }

  __device__ T* data() noexcept { return block_ ? block_ : local(); }
  __device__ const T* data() const noexcept { return const_cast<vector*>(this)->data(); }
  __device__ T* begin() noexcept { return data(); }
  __device__ const T* begin() const noexcept { return data(); }
  __device__ T* end() noexcept { return data() + size_; }
  __device__ const T* end() const noexcept { return data() + size_; }
  __device__ T& operator[](size_t at) noexcept { return data()[at]; }
  __device__ const T& operator[](size_t at) const noexcept { return data()[at]; }
  __device__ T& front() noexcept { return *data(); }
  __device__ const T& front() const noexcept { return *data(); }
  __device__ T& back() noexcept { return data()[size_ - 1]; }
  __device__ const T& back() const noexcept { return data()[size_ - 1]; }

  // An argument may be one of the items. After a failure none has been moved from.
  template <class... Args>
  __device__ bool emplace_back(Args&&... args) {
    if constexpr (N > 0) {
      // On its own this is a store to local memory, where data() would give a generic address.
      if (__builtin_expect(!block_ && size_ < N, true)) {
        const unsigned at = size_++;
        detail::construct(local() + at, static_cast<Args&&>(args)...);
        return true;
      }
    }
    T* to = block_;
    const size_t room = size_ < block_capacity_ ? 0 : grown(size_t{size_} + 1);
    if (room && !(to = new_block(room))) return false;
    detail::construct(to + size_, static_cast<Args&&>(args)...);
    if (room) move_to(to, room);
    ++size_;
    return true;
  }

  __device__ bool push_back(const T& value) { return emplace_back(value); }
  __device__ bool push_back(T&& value) { return emplace_back(static_cast<T&&>(value)); }
  __device__ void pop_back() noexcept { truncate(size_ - 1); }
  __device__ void clear() noexcept { truncate(0); }

  // Adds copies of a range, which may be of its own items.
  __device__ bool append(const T* first, const T* last) {
    return extend(last - first, [=](T* at, size_t index) { detail::construct(at, first[index]); });
  }

  // Replaces the items with copies of such a range.
  __device__ bool assign(const T* first, const T* last) {
    if constexpr (__is_trivially_copyable(T)) {
      if (size_t(last - first) <= capacity()) {
        // A range of its own items starts no lower than they do, so a forward copy is right.
        T* to = data();
        for (size_ = 0; first != last; ++first) detail::construct(to + size_++, T(*first));
        return true;
      }
    }
    vector copy;
    if (!copy.append(first, last)) return false;
    drop();
    take(copy);
    return true;
  }

  // Returns the new item, or null.
  __device__ T* insert(const T* before, const T& value) { return insert_at(before - data(), value); }
  __device__ T* insert(const T* before, T&& value) {
    return insert_at(before - data(), static_cast<T&&>(value));
  }

  __device__ T* erase(const T* item) { return erase(item, item + 1); }
  __device__ T* erase(const T* first, const T* last) {
    T* items = data();
    const size_t start = first - items, count = last - first;
    if (count) {
      for (size_t at = start; at + count < size_; ++at) items[at] = static_cast<T&&>(items[at + count]);
      truncate(size_ - count);
    }
    return items + start;
  }

  __device__ bool resize(size_t count) { return resize_with(count); }
  __device__ bool resize(size_t count, const T& value) { return resize_with(count, value); }

  __device__ bool reserve(size_t count) { return count <= capacity() || move_to_block(count); }

  // Items that fit go back into the vector itself.
  __device__ bool shrink_to_fit() {
    if (!block_ || size_ == block_capacity_) return true;
    if (size_ > N) return move_to_block(size_);
    if constexpr (N > 0) detail::relocate(local(), block_, size_);
    free_block();
    return true;
  }

  __device__ void swap(vector& other) noexcept {
    vector mine(static_cast<vector&&>(*this));
    take(other);
    other.take(mine);
  }

  // Moves the items to a MemInfo of just their size, which the caller owns, and is empty. With no
  // items it gives null. So does a failure, after which the vector is not empty.
  [[nodiscard]] __device__ NRT_MemInfo* release() {
    if (!size_) return nullptr;
    NRT_MemInfo* object;
    if constexpr (__is_trivially_copyable(T) && alignof(T) <= detail::kAlignment) {
      const size_t bytes = detail::padded<T>(size_);
      if (!(object = NRT_MemInfo_alloc_aligned(bytes, detail::kAlignment))) return nullptr;
      object->size = size_ * sizeof(T);
      // To load `data` would be to wait for memory that has only just been written.
      detail::stream_out(reinterpret_cast<char*>(object) + detail::kDataOffset, data(), bytes);
    } else {
      if (!(object = detail::new_object<T>(size_))) return nullptr;
      move_items(static_cast<T*>(object->data));
    }
    size_ = 0;
    return object;
  }

 private:
  // The capacity to grow to, for `count` items. The first block has at least 64 bytes.
  __device__ size_t grown(size_t count) const {
    constexpr size_t least = (64 + sizeof(T) - 1) / sizeof(T);
    const size_t twice = 2 * capacity() < kMaxSize ? 2 * capacity() : kMaxSize;
    const size_t ample = twice > least ? twice : least;
    return count > ample ? count : ample;
  }

  __device__ static T* new_block(size_t count) {
    const size_t bytes = count > kMaxSize ? detail::kTooMuch : detail::padded<T>(count);
    if constexpr (alignof(T) > detail::kAlignment) {
      return static_cast<T*>(memsys::aligned_alloc(alignof(T), bytes));
    } else {
      return static_cast<T*>(NRT_Allocate_External(bytes));
    }
  }

  __device__ void free_block() {
    if (!block_) return;
    if (const unsigned remaining = NRT_stage_free(block_, 0)) NRT_stage_free_last(block_, 0, remaining);
    block_ = nullptr;
    block_capacity_ = 0;
  }

  __device__ void move_items(T* to) {
    if (block_) {
      detail::relocate(to, block_, size_);
    } else if constexpr (N > 0) {
      detail::relocate(to, local(), size_);
    }
  }

  __device__ void move_to(T* block, size_t room) {
    move_items(block);
    free_block();
    block_ = block;
    block_capacity_ = static_cast<unsigned>(room);
  }

  __device__ bool move_to_block(size_t room) {
    T* block = new_block(room);
    if (block) move_to(block, room);
    return block != nullptr;
  }

  // Has `make` construct `count` more items, before the old ones move, since it may read them.
  template <class Make>
  __device__ bool extend(size_t count, Make make) {
    const size_t total = detail::sum(size_, count), room = total > capacity() ? grown(total) : 0;
    T* to = room ? new_block(room) : data();
    if (room && !to) return false;
    for (size_t index = 0; index < count; ++index) make(to + size_ + index, index);
    if (room) move_to(to, room);
    size_ = static_cast<unsigned>(total);
    return true;
  }

  template <class... Value>
  __device__ bool resize_with(size_t count, const Value&... value) {
    if (count > size_) return extend(count - size_, [&](T* at, size_t) { detail::construct(at, value...); });
    truncate(count);
    return true;
  }

  template <class Value>
  __device__ T* insert_at(size_t index, Value&& value) {
    if (!emplace_back(static_cast<Value&&>(value))) return nullptr;
    T* items = data();
    if (index + 1 < size_) {
      T added(static_cast<T&&>(back()));
      for (size_t at = size_ - 1; at > index; --at) items[at] = static_cast<T&&>(items[at - 1]);
      items[index] = static_cast<T&&>(added);
    }
    return items + index;
  }

  __device__ void truncate(size_t count) {
    const size_t extra = size_ - count;
    size_ = static_cast<unsigned>(count);
    detail::destroy(data() + count, extra);
  }

  __device__ void drop() {
    clear();
    free_block();
  }

  // It must have no items and no block, and leaves `other` so.
  __device__ void take(vector& other) {
    if constexpr (N > 0) {
      if (!other.block_) detail::relocate(local(), other.local(), other.size_);
    }
    static_cast<detail::Fields<T>&>(*this) = other;
    static_cast<detail::Fields<T>&>(other) = {};
  }
};

#ifndef __CUDACC_RTC__

namespace detail {
__device__ inline void release_row(NRT_MemInfo*& row) {
  decref(row);
  row = nullptr;
}

template <class T>
__device__ void release_row(shared_ptr<T>& row) {
  row.reset();
}

// These two are static, or one module's kernel would stand in for another's, with its heap.
template <class Row>
static __global__ void release_each(Row* rows, size_t count) {
  const size_t threads = size_t{gridDim.x} * blockDim.x;
  for (size_t at = size_t{blockIdx.x} * blockDim.x + threadIdx.x; at < count; at += threads) {
    release_row(rows[at]);
  }
}
}  // namespace detail

// For the host: queues a kernel that drops each entry of a table of NRT_MemInfo* or of shared_ptr,
// and leaves it null.
template <class Row>
static cudaError_t release_rows(Row* rows, size_t count, cudaStream_t stream = nullptr) {
  constexpr size_t kThreads = 256, kMostBlocks = 1 << 20;
  const unsigned blocks = count / kThreads < kMostBlocks ? count / kThreads + 1 : kMostBlocks;
  void* arguments[] = {&rows, &count};
  return cudaLaunchKernel(detail::release_each<Row>, dim3(blocks), dim3(kThreads), arguments, 0, stream);
}

#endif

}  // namespace memsys
