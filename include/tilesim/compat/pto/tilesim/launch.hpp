// What `tilesim-c++` turns a launch into. It puts this header before any file that has one, so it includes
// nothing.
//
// Nothing in the namespace `tilesim::compat` is public: it joins these headers to the runtime of the same
// release.
#pragma once

#pragma GCC visibility push(default)
namespace tilesim::compat {

/// How one file was compiled.
struct Unit {
  const char* directory;
  int arch;  ///< `__NPU_ARCH__`, or 0.
  bool is_auto;
};

static constexpr Unit this_unit = {
#ifdef __TILESIM_DIRECTORY__
    __TILESIM_DIRECTORY__,
#else
    "",
#endif
#ifdef __NPU_ARCH__
    __NPU_ARCH__,
#else
    0,
#endif
#ifdef __PTO_AUTO__
    true
#else
    false
#endif
};

/// As a default argument, `here()` gives the line of the caller.
struct Site {
  const Unit* unit;
  const char* file;
  int line;

  static constexpr Site here(const Unit* in = &this_unit, const char* of_file = __builtin_FILE(),
                             int at_line = __builtin_LINE()) {
    return {in, of_file, at_line};
  }
};

struct LaunchRequest {
  const char* kernel;
  long long blocks;
  const void* const* pointers;  ///< For each argument; null if it is none.
  int argument_count;
  Site site;
};

/// Calls `block(context)` for each block, one after another.
void run_launch(const LaunchRequest& launch, void (*block)(void*), void* context);

template <typename Other>
const void* pointer_in(const Other& /*argument*/) {
  return nullptr;
}
template <typename Target>
const void* pointer_in(Target* argument) {
  return (const void*)argument;
}

/// The second and third item of a launch, which change no result.
struct Unused {
  Unused() = default;
  template <typename Any>
  Unused(const Any& /*item*/) {}
};

/// The result takes the kernel's arguments, which are thus evaluated once.
template <typename Kernel>
auto launch(const char* name, Kernel kernel, long long blocks, Unused /*ub*/ = {}, Unused /*stream*/ = {},
            Site site = Site::here()) {
  return [=](auto... arguments) {
    auto block = [&] { kernel(arguments...); };
    const void* const pointers[] = {compat::pointer_in(arguments)..., nullptr};
    run_launch(
        {name, blocks, pointers, sizeof...(arguments), site},
        [](void* context) { (*static_cast<decltype(block)*>(context))(); }, &block);
  };
}

/// Stands for the assembly that reads the program counter or the clock, for profiling.
template <typename Number>
void read_counter(Number& value) {
  value = 0;
}

}  // namespace tilesim::compat
#pragma GCC visibility pop
