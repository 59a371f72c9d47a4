// Faults in the width and the rounding of the reported row.
#include <algorithm>

#include "faults/catalogue.hpp"

namespace faults::index_path {

bool passes_f16(const Kernel& k) { return k.index_passes_f16(); }
bool is_exact(const Kernel& k) { return !k.index_passes_f16(); }

std::int64_t through_f16(std::int64_t row) { return round_to_bits(row, 11, Rounding::ties_away); }

/// The counter goes wrong, and the healthy conversion follows.
Fault counted_as(const char* name, const Scope& scope, int (*count)(int row)) {
  return {name, scope, {.index = [count](const Case& c, int row) {
            return c.index_passes_f16() ? through_f16(count(row)) : count(row);
          }}};
}

Fault converted_as(const char* name, const Scope& scope, std::int64_t (*convert)(std::int64_t row)) {
  return {name, scope, {.index = [convert](const Case&, int row) { return convert(row); }}};
}

std::vector<Fault> all() {
  return {
      counted_as("index-counts-from-one", any_kernel, [](int row) { return row + 1; }),
      counted_as("index-lags-one-row", any_kernel, [](int row) { return std::max(row - 1, 0); }),
      counted_as("index-wraps-at-16", any_kernel, [](int row) { return row % 16; }),
      counted_as("index-wraps-at-256", any_kernel, [](int row) { return row % 256; }),
      counted_as("index-wraps-at-2048", any_kernel, [](int row) { return row % 2048; }),
      counted_as("index-wraps-at-4096", has_large_ub, [](int row) { return row % 4096; }),
      counted_as("index-bit-9-stuck-at-zero", any_kernel, [](int row) { return row & ~512; }),
      counted_as("index-counted-in-f16", any_kernel, [](int row) { return std::min(row, 2048); }),
      counted_as("index-of-8-bit-source-saturates", of_width(1), [](int row) { return std::min(row, 255); }),
      counted_as("index-low-byte-sign-extended", of_width(1),
                 [](int row) { return row / 128 == 1 ? row - 256 : row; }),

      converted_as("index-rounded-through-f16", is_exact, through_f16),
      converted_as("index-rounded-through-bf16", of_type(bf16),
                   [](std::int64_t row) { return round_to_bits(row, 8, Rounding::ties_away); }),
      converted_as("index-not-rounded", passes_f16, [](std::int64_t row) { return row; }),
      converted_as("index-rounds-ties-to-even", passes_f16,
                   [](std::int64_t row) { return round_to_bits(row, 11, Rounding::ties_even); }),
      converted_as("index-rounds-toward-zero", passes_f16,
                   [](std::int64_t row) { return round_to_bits(row, 11, Rounding::toward_zero); }),
      // The last three agree with the device on every row up to 4096.
      converted_as("index-rounds-up", passes_f16,
                   [](std::int64_t row) { return row > 4096 ? (row + 3) / 4 * 4 : through_f16(row); }),
      converted_as("index-step-stays-2-above-4096", passes_f16,
                   [](std::int64_t row) { return row > 4096 ? (row + 1) / 2 * 2 : through_f16(row); }),
      converted_as("index-ties-to-even-above-4096", passes_f16,
                   [](std::int64_t row) {
                     return round_to_bits(row, 11, row > 4096 ? Rounding::ties_even : Rounding::ties_away);
                   }),
      {"rounded-index-clamped-to-last-row",
       passes_f16,
       {.index = [](const Case& c,
                    int row) { return std::min<std::int64_t>(through_f16(row), c.valid_rows - 1); }}},
  };
}

}  // namespace faults::index_path

std::vector<faults::Fault> faults::index_faults() { return index_path::all(); }
