#pragma once

#include "cxx/runtime/scopes.hpp"
#include "cxx/runtime/streams.hpp"
#include "device/core.hpp"
#include "device/launch.hpp"
#include "tilesim/compat/pto/tilesim/calls.hpp"

namespace tilesim::runtime {

/// `pto::Layout::MX_A_ND`. The other layouts of scales follow it.
inline constexpr int first_mx_layout = 12;

/// Fails as `unsupported` for a type that is not modelled.
Elem elem_of(compat::Type type);

/// A load or a store of the user's own code.
struct PlainAccess {
  const void* address;
  Int bytes;
  bool writes;
  const void* caller;
};

/// Finds the buffer behind each pointer of one launch.
class Buffers {
 public:
  struct Known {
    /// None for a window on the host's memory, whose size nobody knows.
    std::optional<Allocated::Kind> kind;
    Usage usage;
    Blob before = {};               ///< Its bytes when the launch met it, if they are kept.
    std::optional<Elem> elem = {};  ///< Of its first view.
    bool is_fresh = false;          ///< No earlier kernel has stored to it.
  };

  struct Options {
    const Scope* scope;
    /// If not, only an argument in the host's memory may lead there, and any other pointer has gone astray.
    bool may_use_host;
    bool keeps_inputs;
    bool sees_pointers;
  };

  /// `arguments` has null for those that are not pointers.
  Buffers(device::Launch& launch, const std::vector<const void*>& arguments, Options options);
  Buffers(const Buffers&) = delete;
  Buffers& operator=(const Buffers&) = delete;
  ~Buffers();

  View view_of(const compat::TensorState& tensor);
  /// Whether an address that a kernel follows is meant as global memory, and is none of its variables.
  [[nodiscard]] bool is_global(const void* pointer) const;
  View element_at(const void* pointer, Elem elem);
  /// Call before a read. Code that tilesim cannot see may have written fresh memory, which then shows.
  void notice_unseen_writes(const View& view);

  void note(const Footprint& footprint);
  /// What was done with the device's memory since this was last called.
  std::vector<Usage> take_usages();
  /// Another kernel starts from what the buffers hold now.
  void keep_inputs_anew();

  std::vector<Known> known;  ///< For each buffer.

 private:
  [[nodiscard]] std::optional<Allocated> memory_at(const void* pointer) const;
  std::size_t add(const Allocated& memory, std::string name);
  std::size_t window(const void* start, const std::string& name);
  std::size_t buffer_at(const void* pointer, std::string_view subject);
  [[noreturn]] void fail_astray(const void* pointer, std::string_view subject) const;

  device::Launch& launch_;
  GlobalMemory& memory_ = launch_.memory;
  Options options_;
  std::map<const void*, std::size_t, std::greater<>> by_start_;
  std::map<const void*, std::size_t> windows_;
  std::map<const void*, std::string, std::greater<>> host_arguments_;  ///< With their names.
};

}  // namespace tilesim::runtime
