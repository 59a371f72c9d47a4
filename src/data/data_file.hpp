#pragma once

#include <algorithm>
#include <optional>

#include "base/source.hpp"
#include "base/tile_type.hpp"
#include "data/files.hpp"

namespace tilesim::data {

/// Elements in row-major order.
struct Data {
  Array array;
  std::optional<Shape> shape;            ///< If they came as a matrix.
  bool may_have_header = false;          ///< The first row of a table counts from 0.
  std::vector<Diagnostic> remarks = {};  ///< On what the reader skipped, or may have misread.
  bool is_untyped = false;               ///< They came as bytes.

  [[nodiscard]] bool is_flat() const { return !shape || std::min(shape->rows, shape->cols) == 1; }
  [[nodiscard]] bool fits(Shape wanted) const { return fits_shape(array.count(), shape, wanted); }
};

/// The extension decides the format: `.bin` or none, `.npy`, `.csv` or `.txt`.
/// With `may_round`, a float that has no equal element becomes the nearest.
Data read_data(const Path& path, Elem elem, bool may_round = false);
std::string encode_data(const Path& path, const Data& data);
bool has_data_extension(const Path& path);
/// Fails if the path has an extension that names no format.
void check_data_extension(const Path& path);

/// Another element type is converted, if every value survives that.
Data parse_npy(const Blob& file, Elem elem, bool may_round = false);
std::string npy_bytes(const Data& data);

/// A table of numbers, as spreadsheets and numpy save them.
Data parse_table(const Source& source, Elem elem);
std::string table_text(const Data& data, char separator);

}  // namespace tilesim::data
