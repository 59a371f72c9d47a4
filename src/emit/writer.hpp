// Straight-line kernels as text. Whoever would issue calls to a device can hand them to a writer instead.
#pragma once

#include <map>
#include <set>

#include "checks/flag.hpp"
#include "isa/instruction.hpp"

namespace tilesim::emit {

/// An argument of the kernel.
struct Pointer {
  std::string name;
  Elem elem = Elem::u8;
  bool has_whole_rows = false;    ///< It extends to the end of the last row of a view that is narrower.
  std::optional<Int> bytes = {};  ///< Of its memory, if a view may pass the end.
};

class Writer {
 public:
  virtual ~Writer() = default;

  /// Each tile and view is declared before its first use. The pointers of its views must be known by then.
  virtual void issue(const isa::Call& call) = 0;
  /// `op` is `set_flag` or `wait_flag`.
  virtual void flag(std::string_view op, checks::Flag flag) = 0;
  virtual void barrier(Pipe pipe) = 0;
  /// The tiles that its body uses must have been used before it.
  virtual void begin_loop(Int passes) = 0;
  void end_loop() {
    indent_ -= 2;
    add("}");
  }

  void comment(std::string_view text) {
    add(fmt::format("// {}", text.substr(0, text.find_first_of("\r\n"))));
  }
  void hand_over(Pipe from, Pipe to) {
    flag("set_flag", {from, to, 0});
    flag("wait_flag", {from, to, 0});
  }
  [[nodiscard]] Int statement_count() const { return statements_; }
  [[nodiscard]] Int body_bytes() const { return length(body_) + other_bytes_; }

  std::map<std::size_t, Pointer> pointers;  ///< By buffer.

 protected:
  explicit Writer(std::size_t indent) : indent_(indent) {}

  void add(std::string_view statement);
  /// `stem`, or if that is taken `stem_2` and so on.
  std::string fresh_name(const std::string& stem);
  /// A tile's name, and whether it has yet to be declared. Tiles that differ in nothing share one.
  std::pair<std::string, bool> name_tile(const Tile& tile, std::string_view role);
  std::string body_;
  Int other_bytes_ = 0;  ///< Of text that has been set aside.
  std::size_t indent_;
  std::map<std::string, std::string> tiles_;  ///< The names of those in scope, by all that they consist of.

 private:
  std::map<std::string, Int> uses_;
  Int statements_ = 0;
};

}  // namespace tilesim::emit
