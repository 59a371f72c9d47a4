// What `tilesim-c++` turns a launch into. It puts this header before any file that has one, so it includes
// no standard header.
//
// Nothing in the namespace `tilesim::compat` is public: it joins these headers to the runtime of the same
// release.
#pragma once

#ifdef __TILESIM_SEES_POINTERS__
#include "hooks.hpp"
#endif

#pragma GCC visibility push(default)
namespace tilesim::compat {

/// How one file was compiled.
struct Unit {
  const char* directory;
  int arch;  ///< `__NPU_ARCH__`, or 0.
  int core;  ///< 1 for a vector core, 2 for a cube core, or 0 if its instructions decide.
  bool is_auto;
  bool sees_pointers;  ///< Its loads and stores call the runtime.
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
#ifdef __TILESIM_CORE__
    __TILESIM_CORE__,
#else
    0,
#endif
#ifdef __PTO_AUTO__
    true,
#else
    false,
#endif
#ifdef __TILESIM_SEES_POINTERS__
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

/// `tilesim-c++` begins each function for the device with one of these. An entry is a `__global__` function.
class DeviceFunction {
 public:
  DeviceFunction(bool is_entry, const void* frame, Site site = Site::here());
  DeviceFunction(const DeviceFunction&) = delete;
  DeviceFunction& operator=(const DeviceFunction&) = delete;
  ~DeviceFunction();  // NOLINT(bugprone-exception-escape): only a lack of memory could throw

 private:
  bool is_entry_;
};

/// `tilesim-c++` begins a mixed kernel with this. Returns whether the cube core runs it. Without
/// `needs_cube`, only its target makes it a mixed one.
bool begin_mixed_kernel(bool needs_cube, Site site = Site::here());

/// The cube core's copy of a kernel. It lies in an object of its own, whose other symbols are private.
struct Twin {
  using Body = void (*)();

  const char* (*name)();
  Body (*body)();
};

/// The linker gathers each `entry` into `tilesim_twins`.
template <typename Kernel>
struct Offer {
  static Twin::Body body() { return reinterpret_cast<Twin::Body>(&Kernel::tilesim_body); }
  static const Twin twin;
  static const Twin* const entry;
};
template <typename Kernel>
const Twin Offer<Kernel>::twin = {&Kernel::tilesim_kernel, &Offer<Kernel>::body};
template <typename Kernel>
[[gnu::used]] const Twin* const Offer<Kernel>::entry = &Offer<Kernel>::twin;

/// Those of one file, up to an entry of all ones.
extern "C" [[gnu::weak, gnu::visibility("hidden")]] const Twin* const tilesim_twins[];

Twin::Body find_twin(const Twin* const* twins, const char* name, Site site = Site::here());

struct LaunchRequest {
  const char* kernel;
  long long blocks;
  const void* const* pointers;  ///< For each argument; null if it is none.
  int argument_count;
  const void* stream;
  Site site;
};

/// Calls `block(context)` on each core of each block.
void run_launch(const LaunchRequest& launch, void (*block)(void*), void* context);

template <typename Other>
const void* pointer_in(const Other& /*argument*/) {
  return nullptr;
}
template <typename Target>
const void* pointer_in(Target* argument) {
  return (const void*)argument;
}
template <typename Result, typename... Parameters>
const void* pointer_in(Result (* /*function*/)(Parameters...)) {
  return nullptr;
}

/// The second item of a launch, which changes no result.
struct Unused {
  Unused() = default;
  template <typename Any>
  Unused(const Any& /*item*/) {}
};

/// The third item: a pointer, a number, or an object that converts to a pointer.
struct StreamHandle {
  StreamHandle() = default;
  template <typename Any>
  StreamHandle(const Any& item) : value((const void*)item) {}  // NOLINT(performance-no-int-to-ptr)

  const void* value = nullptr;
};

/// The result takes the kernel's arguments, which are thus evaluated once.
template <typename Kernel>
auto launch(const char* name, Kernel kernel, long long blocks, Unused /*ub*/ = {}, StreamHandle stream = {},
            Site site = Site::here()) {
  return [=](auto... arguments) {
    auto block = [&] { kernel(arguments...); };
    const void* const pointers[] = {compat::pointer_in(arguments)..., nullptr};
    run_launch(
        {name, blocks, pointers, sizeof...(arguments), stream.value, site},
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
