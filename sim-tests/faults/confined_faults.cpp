// Faults that hide in one kernel or one type, so that no case can stand in for its neighbours.
#include <array>

#include "faults/catalogue.hpp"

namespace faults::confined {

constexpr std::array basic_faults{
    "ties-go-to-last-row",
    "best-starts-at-zero",
    "first-row-skipped",
    "last-row-skipped",
    "one-row-too-many",
    "pitch-from-valid-cols-in-blocks",
    "tail-after-full-chunk-dropped",
    "last-full-chunk-dropped-without-tail",
    "last-column-dropped",
    "best-left-from-previous-chunk",
    "index-left-from-previous-chunk",
    "index-wraps-at-256",
    "index-rounded-through-f16",
    "index-not-rounded",
    "lowest-bit-ignored",
    "signed-compared-as-unsigned",
    "unsigned-compared-as-signed",
    "float-compared-as-signed-integer",
    "first-nan-wins",
    "nan-never-wins",
    "minus-zero-below-plus-zero",
    "subnormals-compare-as-zero",
    "infinity-compares-as-largest-finite",
};

Fault only_in(const Kernel& kernel, const Fault& fault) {
  const auto same_kernel = [kernel](const Kernel& k) {
    return k.type == kernel.type && k.minimum == kernel.minimum && k.with_values == kernel.with_values;
  };
  return {fault.name + " in " + kernel.name(), same_kernel, fault.defect};
}

Fault dead_bit(const Format& type, int bit) {
  return {"bit-" + std::to_string(bit) + "-ignored in " + std::string(type.name),
          of_type(type),
          {.rank = [bit](const Format& f, Bits x) { return f.rank(x & ~(Bits{1} << bit)); }}};
}

}  // namespace faults::confined

namespace faults {

std::vector<Fault> confined_faults(const Profile& profile) {
  std::vector<Fault> result;
  for (const Kernel& kernel : kernels_of(profile)) {
    for (const char* name : confined::basic_faults) {
      const Fault& fault = fault_named(name);
      if (fault.scope(kernel)) result.push_back(confined::only_in(kernel, fault));
    }
    const bool first_of_its_type = !kernel.minimum && !kernel.with_values;
    if (!first_of_its_type) continue;
    for (int bit = 0; bit < 8 * kernel.type.bytes; ++bit)
      result.push_back(confined::dead_bit(kernel.type, bit));
  }
  return result;
}

}  // namespace faults
