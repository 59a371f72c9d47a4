// `--record`: one launch as a trace, with its inputs and a case.
#pragma once

#include "cxx/runtime/buffers.hpp"
#include "emit/ir_writer.hpp"
#include "report/record.hpp"

namespace tilesim::runtime {

class Recording {
 public:
  Recording(const device::Launch& launch, const Buffers& buffers, const Settings& settings, bool is_auto)
      : launch_(launch), buffers_(buffers), settings_(settings), is_auto_(is_auto) {}

  /// The writer, after a comment that shows the line. Null once the trace has passed a limit.
  emit::IrWriter* at(Where where, std::string_view folder);
  /// An access through a plain pointer waits, since a store's value is known only afterwards.
  void add(const isa::Call& call, std::string_view folder);
  /// Writes the accesses that wait. Call once their stores have happened.
  void settle(std::string_view folder);
  /// Call before each op.
  void switch_to(CoreId core, std::string_view folder);
  /// Call before an op that is no instruction names a view.
  void note_view(const View& view, bool may_reach_all = false);

  /// Writes a new folder. Returns what the user should know of it, such as that it does not reproduce the
  /// launch.
  [[nodiscard]] std::vector<Diagnostic> save(const report::Record& launched, bool has_finished) const;

 private:
  struct Waiting {
    const isa::Instruction* instruction;
    View view;
    Where where;
  };

  void write(const isa::Call& call, std::string_view folder);
  /// How much of a buffer the recording needs.
  [[nodiscard]] Int needed_bytes(std::size_t buffer) const;

  const device::Launch& launch_;
  const Buffers& buffers_;
  const Settings& settings_;
  bool is_auto_;
  emit::IrWriter writer_;
  Where latest_;
  std::optional<CoreId> core_;
  std::vector<Waiting> waiting_;
  std::map<std::size_t, Int> reach_;  ///< Of each buffer's views.
};

}  // namespace tilesim::runtime
