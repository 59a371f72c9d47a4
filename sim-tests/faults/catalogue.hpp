// Faults that a device or a kernel could have, and how many of them a set of cases exposes.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "faults/board.hpp"

namespace faults {

using Scope = std::function<bool(const Kernel&)>;

struct Fault {
  std::string name;
  /// The kernels that have the fault. Some legal input must show it on each of them.
  Scope scope;
  Defect defect;

  [[nodiscard]] bool applies_to(const Profile& profile) const;
};

inline bool any_kernel(const Kernel& /*unused*/) { return true; }
inline bool in_memory(const Kernel& k) { return k.profile.memory_algorithm; }
inline bool in_registers(const Kernel& k) { return !k.profile.memory_algorithm; }
inline bool returns_values(const Kernel& k) { return k.with_values; }
inline bool compares_floats(const Kernel& k) { return k.compared_as().is_float(); }
inline bool compares_integers(const Kernel& k) { return !compares_floats(k); }
/// Only such a UB holds more than 4096 rows.
inline bool has_large_ub(const Kernel& k) { return k.profile.ub_kib > 128; }
inline Scope of_width(int bytes) {
  return [bytes](const Kernel& k) { return k.type.bytes == bytes; };
}
inline Scope of_type(Format type) {
  return [type](const Kernel& k) { return k.type == type; };
}
inline Scope both(const Scope& a, const Scope& b) {
  return [a, b](const Kernel& k) { return a(k) && b(k); };
}

std::vector<Fault> selection_faults();
std::vector<Fault> row_faults();
std::vector<Fault> column_faults();
std::vector<Fault> index_faults();
std::vector<Fault> number_faults();
std::vector<Fault> special_value_faults();

/// All of the above.
const std::vector<Fault>& catalogue();

/// Throws if the catalogue has no such fault.
const Fault& fault_named(std::string_view name);

/// The basic faults again, each in a single kernel, and each dead comparator bit in a single type. They are
/// kept out of the catalogue because their number would drown its score.
std::vector<Fault> confined_faults(const Profile& profile);

struct Score {
  int applicable = 0;
  std::vector<std::string> missed;

  [[nodiscard]] int exposed() const { return applicable - static_cast<int>(missed.size()); }
};

Score score(const std::vector<Fault>& candidates, const Profile& profile, const std::vector<Case>& cases);

}  // namespace faults
