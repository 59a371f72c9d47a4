// `diff`: a board's dumps against the goldens.
#pragma once

#include "golden/folder.hpp"

namespace tilesim::golden {

/// Where the elements that differ lie, and in which bits.
struct Symptoms {
  void add(const Comparison::Difference& difference, Int cols, Int last_row);
  void add(const Symptoms& other);

  Int count = 0;
  Int first_column = 0;
  Int column_step = 0;  ///< Every column is `first_column` plus a multiple of it.
  Bits too_high = 0;    ///< The bits that are set in some dump and clear in its golden.
  Bits too_low = 0;
  bool is_only_in_last_rows = true;
  bool is_all_zeros = true;
  Int lanes = 0;  ///< Of one register, in the narrowest count.
};

struct Verdict {
  Record record;
  Symptoms symptoms = {};
  std::vector<std::string> alike = {};     ///< The other models that give the board's answer.
  std::vector<std::string> refusing = {};  ///< The profiles that cannot run the kernel.
};

/// Compares the board's dumps in the case's folder with its goldens.
Verdict diff_case(const Path& folder, const Json& entry, const Tolerance& tolerance = {});

/// What the failures have in common, as sentences. `entries` are those of index.json, one for each verdict.
std::vector<std::string> shared_patterns(const std::vector<const Json*>& entries,
                                         const std::vector<Verdict>& verdicts);

/// Says, for a column arg-reduce that differs, what the board did instead in this column.
std::string explain_column(const Json& entry, const Array& input, const Array& want_rows,
                           const Array& got_rows, Int column);
/// Whether the board's answer is the textbook's.
bool equals_numpy(const Json& entry, const Array& input, const Array& got_rows,
                  const std::optional<Array>& got_values);

}  // namespace tilesim::golden
