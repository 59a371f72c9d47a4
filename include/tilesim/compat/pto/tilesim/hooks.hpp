// Sends the calls of ThreadSanitizer's instrumentation to tilesim's runtime, under names of its own. So a
// program may still hold other files that use the real one.
#pragma once

#define TILESIM_HOOK(from, to) ".set " #from ", tilesim_hook_" #to "\n"
#define TILESIM_ACCESSES(n)                       \
  TILESIM_HOOK(__tsan_read##n, read##n)           \
  TILESIM_HOOK(__tsan_unaligned_read##n, read##n) \
  TILESIM_HOOK(__tsan_write##n, write##n) TILESIM_HOOK(__tsan_unaligned_write##n, write##n)
#define TILESIM_ATOMIC(bits, from, to) TILESIM_HOOK(__tsan_atomic##bits##_##from, to##bits)
// clang-format off
#define TILESIM_ATOMICS(bits)                                                                           \
  TILESIM_ATOMIC(bits, load, load) TILESIM_ATOMIC(bits, store, exchange_n)                              \
  TILESIM_ATOMIC(bits, exchange, exchange_n) TILESIM_ATOMIC(bits, fetch_nand, fetch_nand)               \
  TILESIM_ATOMIC(bits, fetch_add, fetch_add) TILESIM_ATOMIC(bits, fetch_sub, fetch_sub)                 \
  TILESIM_ATOMIC(bits, fetch_and, fetch_and) TILESIM_ATOMIC(bits, fetch_or, fetch_or)                   \
  TILESIM_ATOMIC(bits, fetch_xor, fetch_xor) TILESIM_ATOMIC(bits, compare_exchange_strong, compare)     \
  TILESIM_ATOMIC(bits, compare_exchange_weak, compare)

__asm__(TILESIM_ACCESSES(1) TILESIM_ACCESSES(2) TILESIM_ACCESSES(4) TILESIM_ACCESSES(8) TILESIM_ACCESSES(16)
        TILESIM_HOOK(__tsan_read_range, read_range) TILESIM_HOOK(__tsan_write_range, write_range)
        TILESIM_HOOK(memcpy, memmove) TILESIM_HOOK(memmove, memmove) TILESIM_HOOK(memset, memset)
        TILESIM_HOOK(__tsan_memcpy, memmove) TILESIM_HOOK(__tsan_memmove, memmove) TILESIM_HOOK(__tsan_memset, memset)
        TILESIM_HOOK(__tsan_init, nothing) TILESIM_HOOK(__tsan_vptr_read, nothing)
        TILESIM_HOOK(__tsan_vptr_update, nothing) TILESIM_HOOK(__tsan_func_entry, nothing)
        TILESIM_HOOK(__tsan_func_exit, nothing));
__asm__(TILESIM_ATOMICS(8) TILESIM_ATOMICS(16) TILESIM_ATOMICS(32) TILESIM_ATOMICS(64)
        TILESIM_HOOK(__tsan_atomic_thread_fence, fence) TILESIM_HOOK(__tsan_atomic_signal_fence, nothing));
// clang-format on

#undef TILESIM_ATOMICS
#undef TILESIM_ATOMIC
#undef TILESIM_ACCESSES
#undef TILESIM_HOOK
