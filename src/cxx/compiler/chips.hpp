// The macros by which the vendor's compiler tells a source its chip.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostics.hpp"
#include "base/space.hpp"

namespace tilesim::compiler {

struct Chip {
  std::string_view profile;
  std::string_view core;    ///< As `--cce-aicore-arch` spells it, without `-vec` or `-cube`.
  int arch;                 ///< `__NPU_ARCH__`, and the number of `--npu-arch`.
  int core_number;          ///< `__CCE_AICORE__`.
  std::string_view marker;  ///< Defined as 1 with `_VEC__` or `_CUBE__` behind it.
  bool marks_itself;        ///< And also with `__`.

  /// Each is `NAME=VALUE`.
  [[nodiscard]] std::vector<std::string> definitions(CoreType type) const;
  [[nodiscard]] bool has_cube() const { return core.starts_with("dav-c"); }
};

/// By the value of `--cce-aicore-arch` or `--npu-arch`, or by its profile. Fails with `unsupported`.
const Chip& chip_named(std::string_view target);
/// The chip that a definition given by hand, `NAME` or `NAME=VALUE`, stands for. Null if it is none.
const Chip* chip_defining(std::string_view definition);

struct SourceText {
  std::string name;
  std::string text;
};

/// For a source that is compiled for no chip, with the files that it includes. Reports the first place whose
/// meaning depends on the chip: as an error in code for the device, and as a warning in code for the host.
std::optional<Diagnostic> find_chip_test(const std::vector<SourceText>& sources);

/// A warning of the first launch that only the vendor's pass for the host would compile.
std::optional<Diagnostic> find_lost_launch(const std::vector<SourceText>& sources);

}  // namespace tilesim::compiler
