#include "faults/case.hpp"

namespace faults {

std::string Kernel::name() const {
  return std::string(minimum ? "tcolargmin " : "tcolargmax ") + std::string(type.name) +
         (with_values ? " value-index" : " index");
}

std::vector<Kernel> kernels_of(const Profile& profile) {
  std::vector<Format> types{f16, u16, f32, u32};
  if (!profile.memory_algorithm) types.insert(types.end(), {i8, u8, i16, i32});
  if (profile.has_bf16) types.push_back(bf16);

  std::vector<Kernel> kernels;
  for (const Format& type : types) {
    for (const bool minimum : {false, true}) {
      kernels.push_back({profile, type, minimum, false});
      if (type.bytes > 1) kernels.push_back({profile, type, minimum, true});
    }
  }
  return kernels;
}

}  // namespace faults
