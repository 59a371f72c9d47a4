#pragma once

#include "base/seat.hpp"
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
  void signal(bool sets, const Signal& signal);
  void meet(const Meeting& meeting);
  /// Of the line of the view's first byte; with no view, of all lines.
  void flush(const View* view);
  /// What follows is for this core alone, of a launch that has several. Each core's ops stay together.
  void switch_to(CoreId core);

  /// The module. It names a target only if PTOAS knows the profile's.
  [[nodiscard]] std::string text(std::string_view function, const Profile* profile) const;

 private:
  struct Value {
    std::string name;  ///< With its `%`.
    std::string type;
  };

  /// The code of a core that has made way for another.
  struct Part {
    std::string body;
    std::map<std::string, std::string> tiles;
    std::map<std::string, std::string> constants;
  };
  using Parts = std::map<CoreId, Part>;

  [[nodiscard]] std::string text_of_cores() const;
  /// Halves them until few are left, so that a block steps over little code of the others.
  void add_parts(std::string& text, Parts::const_iterator first, Parts::const_iterator end) const;
  Value constant(const std::string& stem, const std::string& literal, std::string_view type);
  std::string index(Int value);
  Value tile(const Tile& tile, std::string_view role);
  Value pointer(const View& view);
  Value partition(const View& view, const Tile& tile);
  Value scalar(const isa::Call& call, std::size_t role);
  Value operand(const isa::Call& call, std::size_t role);

  std::map<std::string, std::string> constants_;  ///< Their names, by literal and type.
  std::string head_;
  std::optional<CoreId> current_;
  Parts parts_;
  CoreType core_ = CoreType::vector;
};

}  // namespace tilesim::emit
