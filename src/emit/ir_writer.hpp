#pragma once

#include "emit/writer.hpp"

namespace tilesim::emit {

/// Writes PTO IR, in spellings that PTOAS accepts wherever it has one.
class IrWriter final : public Writer {
 public:
  IrWriter() : Writer(4) {}

  void issue(const isa::Call& call) override;
  void flag(std::string_view op, checks::Flag flag) override;
  void barrier(Pipe pipe) override;
  void begin_loop(Int passes) override;
  /// `op` is `get_buf` or `rls_buf`.
  void token(std::string_view op, Pipe pipe, Int id);
  void set_mask_norm();
  /// What follows, up to `end_block`, is for this block alone.
  void begin_block(int block);
  void end_block();

  /// The module. It names a target only if PTOAS knows the profile's.
  [[nodiscard]] std::string text(std::string_view function, const Profile* profile) const;

 private:
  struct Value {
    std::string name;  ///< With its `%`.
    std::string type;
  };

  Value constant(const std::string& stem, const std::string& literal, std::string_view type);
  std::string index(Int value);
  Value tile(const Tile& tile, std::string_view role);
  Value pointer(const View& view);
  Value partition(const View& view, const Tile& tile);
  Value scalar(const isa::Call& call, std::size_t role);
  Value operand(const isa::Call& call, std::size_t role);

  std::map<std::string, std::string> constants_;  ///< Their names, by literal and type.
  std::string head_;
  CoreType core_ = CoreType::vector;
};

}  // namespace tilesim::emit
