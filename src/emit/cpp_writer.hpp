#pragma once

#include "emit/writer.hpp"

namespace tilesim::emit {

/// Writes C++ against the PTO API, for a file that says `using namespace pto`.
class CppWriter final : public Writer {
 public:
  CppWriter() : Writer(2) {}

  void issue(const isa::Call& call) override;
  void flag(std::string_view op, checks::Flag flag) override;
  void barrier(Pipe pipe) override;
  void begin_loop(Int passes) override;

  /// The definition of the kernel.
  [[nodiscard]] std::string text(std::string_view function) const;

 private:
  std::string tile(const Tile& tile, std::string_view role, bool counts_bytes = false);
  std::string tensor(const View& view, std::string_view layout);
  std::string operand(const isa::Call& call, std::size_t role);
};

}  // namespace tilesim::emit
