// `--record`: one launch as a trace, with its inputs and a case.
#pragma once

#include "report/record.hpp"
#include "cxx/runtime/buffers.hpp"
#include "emit/ir_writer.hpp"

namespace tilesim::runtime {

class Recording {
 public:
  Recording(const Board& board, const Buffers& buffers, bool is_auto)
      : board_(board), buffers_(buffers), is_auto_(is_auto) {}

  /// The writer, after a comment that shows the line. Null once the trace has passed a limit.
  script::IrWriter* at(Where where, std::string_view folder);
  void add(const isa::Call& call, std::string_view folder);
  void begin_block(int block);
  void end_block();

  /// Writes a new folder in `root`. Returns why it does not reproduce the launch, if it does not.
  [[nodiscard]] std::optional<std::string> save(const harness::Path& root, const harness::Record& launch,
                                                bool has_finished) const;

 private:
  const Board& board_;
  const Buffers& buffers_;
  bool is_auto_;
  script::IrWriter writer_;
  Where latest_;
};

}  // namespace tilesim::runtime
