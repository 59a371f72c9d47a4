#pragma once

#include "cxx/runtime/allocations.hpp"
#include "device/core.hpp"
#include "device/launch.hpp"
#include "tilesim/compat/pto/tilesim/calls.hpp"

namespace tilesim::runtime {

/// Fails as `unsupported` for a type that is not modelled.
Elem elem_of(compat::Type type);

/// Finds the buffer behind each pointer of one launch.
class Buffers {
 public:
  struct Known {
    Blob before;               ///< Its bytes when the launch met it, if they are kept.
    std::optional<Elem> elem;  ///< Of its first view.
    bool is_of_host =
        false;  ///< A window on memory that `aclrtMalloc` did not give, whose size nobody knows.
  };

  /// Unless `may_use_host`, only a pointer near an argument in the host's memory may lead there. Any other
  /// has gone astray.
  Buffers(device::Launch& launch, const std::vector<const void*>& arguments, bool may_use_host,
          bool keeps_inputs);

  View view_of(const compat::TensorState& tensor);
  /// Another kernel starts from what the buffers hold now.
  void keep_inputs_anew();
  /// Of the allocations that are known, and of the small ones. It shows writes through plain pointers too.
  [[nodiscard]] std::string digest() const;

  std::vector<Known> known;  ///< For each buffer.

 private:
  std::size_t add(const Allocated& memory, std::string name, bool is_of_host);
  std::size_t buffer_at(const void* pointer);
  [[noreturn]] void fail_astray(const void* pointer) const;

  device::Launch& launch_;
  GlobalMemory& memory_ = launch_.memory;
  std::map<const void*, std::size_t, std::greater<>> by_start_;
  std::map<std::uintptr_t, std::size_t> windows_;
  std::vector<const void*> host_arguments_;
  bool may_use_host_;
  bool keeps_inputs_;
};

}  // namespace tilesim::runtime
