#pragma once

#include "data/data_file.hpp"

namespace tilesim::data {

/// Where data comes from: what `--in` takes, or a case file's inline array.
struct DataSource {
  std::string text = {};  ///< A file, a number, `gen:KIND[:SEED]`, `block:idx`, `block:num` or `block:sub`.
  Path folder = {};       ///< What a relative file name starts from.
  std::optional<std::vector<std::string>> numbers = {};
  std::optional<Shape> shape = {};
  Path written_in = {};  ///< The case file, and the place in it.
  Where where = {};
  std::optional<Blob> bytes = {};     ///< Data that is in memory already.
  std::optional<Buffer> buffer = {};  ///< What `@NAME` stands for in a step of a chain.

  [[nodiscard]] Path path() const { return folder / text; }
  [[nodiscard]] std::string origin() const { return numbers ? "the inline array" : path().string(); }
};

using NamedSources = std::vector<std::pair<std::string, DataSource>>;

/// Runs `work`, and places an error where a case file names the source.
template <typename Work>
auto at_its_place(const DataSource& source, const Work& work) {
  try {
    return work();
  } catch (Error& error) {
    if (error.diagnostic.file.empty() && !source.written_in.empty()) {
      place(error.diagnostic, source.where);
      error.diagnostic.file = source.written_in.string();
    }
    throw;
  }
}

Data load_data(const DataSource& source, Elem elem, bool may_round = false);
/// Adds the reader's remarks.
Input load_input(const DataSource& source, const Port& port, std::vector<Diagnostic>& remarks);
/// What `*=gen:KIND[:SEED]` gives the argument at `position`: floats of that kind, and integers zero.
Input wildcard_input(const DataSource& source, const Port& port, Int position);

}  // namespace tilesim::data
