// `tilesim-c++` compiles kernels with the instrumentation of ThreadSanitizer, whose calls hooks.hpp turns
// into these. So the runtime hears of each load and store before it happens.
#include <cstring>

#include "cxx/runtime/host_calls.hpp"
#include "cxx/runtime/session.hpp"

namespace tilesim::runtime {
namespace {

[[gnu::noinline]] void look_at(const PlainAccess& access) {
  const bool is_allocated = Arena::holds(access.address);
  if (is_allocated ? this_thread.is_in_kernel() : this_thread.functions > 0) {
    // The kernel's own variables.
    if (access.address > __builtin_frame_address(0) && access.address < this_thread.entry_frame) return;
    Session::current(this_thread.entry).touch(access);
  } else if (is_allocated && Streams::have_work()) {
    check_host_access(access);
  }
}

[[gnu::always_inline]] inline void hear(const void* address, std::size_t bytes, bool writes) {
  if (Arena::holds(address) || users_of_host_memory.load(std::memory_order_relaxed) > 0) [[unlikely]]
    look_at({address, static_cast<Int>(bytes), writes, __builtin_return_address(0)});
}

}  // namespace
}  // namespace tilesim::runtime

using tilesim::runtime::hear;

// NOLINTBEGIN(bugprone-macro-parentheses, misc-unused-parameters)
#define HOOK(result, name, parameters, ...) \
  extern "C" [[gnu::visibility("default")]] result tilesim_hook_##name parameters { __VA_ARGS__; }

#define ACCESSES(n)                                         \
  HOOK(void, read##n, (const void* at), hear(at, n, false)) \
  HOOK(void, write##n, (const void* at), hear(at, n, true))
ACCESSES(1)
ACCESSES(2)
ACCESSES(4)
ACCESSES(8)
ACCESSES(16)
HOOK(void, read_range, (const void* at, std::size_t n), hear(at, n, false))
HOOK(void, write_range, (const void* at, std::size_t n), hear(at, n, true))
HOOK(void*, memmove, (void* to, const void* from, std::size_t n), hear(from, n, false); hear(to, n, true);
     return std::memmove(to, from, n))
HOOK(void*, memset, (void* to, int value, std::size_t n), hear(to, n, true); return std::memset(to, value, n))
HOOK(void, nothing, (), )

// g++ also replaces atomic operations. They serve the host's code, and only need to work.
#define ATOMIC(bits, name)                                                                     \
  HOOK(std::uint##bits##_t, name##bits, (std::uint##bits##_t * at, std::uint##bits##_t value), \
       return __atomic_##name(at, value, __ATOMIC_SEQ_CST))
#define ATOMICS(bits)                                                                    \
  ATOMIC(bits, exchange_n)                                                               \
  ATOMIC(bits, fetch_add)                                                                \
  ATOMIC(bits, fetch_sub)                                                                \
  ATOMIC(bits, fetch_and)                                                                \
  ATOMIC(bits, fetch_or)                                                                 \
  ATOMIC(bits, fetch_xor)                                                                \
  ATOMIC(bits, fetch_nand)                                                               \
  HOOK(std::uint##bits##_t, load##bits, (const std::uint##bits##_t* at),                 \
       return __atomic_load_n(at, __ATOMIC_SEQ_CST))                                     \
  HOOK(bool, compare##bits,                                                              \
       (std::uint##bits##_t * at, std::uint##bits##_t * old, std::uint##bits##_t value), \
       return __atomic_compare_exchange_n(at, old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)
HOOK(void, fence, (), __atomic_thread_fence(__ATOMIC_SEQ_CST))
// NOLINTEND(bugprone-macro-parentheses, misc-unused-parameters)

#undef ATOMICS
#undef ATOMIC
#undef ACCESSES
#undef HOOK
