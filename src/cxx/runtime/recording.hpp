// `--record`: one launch as a trace, with its inputs and a case.
#pragma once

#include "cxx/runtime/buffers.hpp"
#include "emit/ir_writer.hpp"
#include "report/record.hpp"

namespace tilesim::runtime {

class Recording {
 public:
  Recording(const device::Launch& launch, const Buffers& buffers, bool is_auto)
      : launch_(launch), buffers_(buffers), is_auto_(is_auto) {}

  /// The writer, after a comment that shows the line. Null once the trace has passed a limit.
  emit::IrWriter* at(Where where, std::string_view folder);
  void add(const isa::Call& call, std::string_view folder);
  void begin_block(int block);
  void end_block();

  /// Writes a new folder in `root`. Returns why it does not reproduce the launch, if it does not.
  [[nodiscard]] std::optional<std::string> save(const data::Path& root, const report::Record& launched,
                                                bool has_finished) const;

 private:
  const device::Launch& launch_;
  const Buffers& buffers_;
  bool is_auto_;
  emit::IrWriter writer_;
  Where latest_;
};

}  // namespace tilesim::runtime
