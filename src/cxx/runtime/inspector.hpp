// `--watch`, `--stop-at` and `--map`, by the lines of C++.
#pragma once

#include "cxx/runtime/settings.hpp"
#include "device/core.hpp"

namespace tilesim::runtime {

class Inspector {
 public:
  static bool is_wanted(const Settings& settings) {
    return settings.map || settings.stop_at_nan || settings.stop_at.line > 0 || !settings.watch.empty();
  }

  Inspector(const Settings& settings, Log print) : settings_(settings), print_(std::move(print)) {}

  /// Returns whether the launch should stop here.
  bool after(const isa::Call& call, const device::Issued& issued, device::Core& core);
  /// The tiles that block 0 has used since this was last called.
  std::vector<MapEntry> take_map();

 private:
  void show(const isa::Call& call, const device::Issued& issued, device::Core& core) const;

  const Settings& settings_;
  Log print_;
  std::map<std::pair<Int, Where>, MapEntry> map_;
};

}  // namespace tilesim::runtime
