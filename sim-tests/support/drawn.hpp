// Runs the oracle's random cases through the internal API, which has the hooks that the public one lacks.
#pragma once

#include "oracle/cases.hpp"
#include "support/traces.hpp"

namespace support {

/// The run borrows the case's data.
inline tilesim::Run run_of(const oracle::Case& drawn) {
  tilesim::Run run = {.with_results = true, .ub_image = drawn.ub_image};
  for (const auto& [name, bytes] : drawn.inputs) run.inputs[name].bytes = bytes;
  return run;
}

inline tilesim::Result run_with(const std::string& text, const tilesim::Target& target,
                                const tilesim::Run& run, const tilesim::device::Instruments& instruments) {
  const auto trace = std::make_shared<const tilesim::api::ParsedTrace>("<trace>", text);
  const tilesim::api::Executable executable(trace, trace->entry({}), target);
  INFO(text_of(executable.diagnostics()));
  REQUIRE(executable.is_valid());
  return executable.run(run, instruments);
}

inline tilesim::Result run_drawn(const oracle::Case& drawn, const tilesim::Run& run,
                                 const tilesim::device::Instruments& instruments = {}) {
  return run_with(drawn.trace, {drawn.profile, drawn.semantics, drawn.saturate}, run, instruments);
}

/// Calls `visit(drawn)` for the cases of each instruction that are not refused.
template <typename Visit>
void for_each_drawn(std::uint64_t first_seed, int draws, const Visit& visit) {
  for (const auto& mnemonic : oracle::mnemonics()) {
    if (!is_modelled(mnemonic)) continue;
    const int count = oracle::scaled(mnemonic == "tcolargmax" ? 4 * draws : draws);
    for (int i = 0; i < count; ++i) {
      const oracle::Case drawn = oracle::draw_case(mnemonic, first_seed + i);
      if (drawn.refused()) continue;
      INFO(oracle::describe(drawn));
      visit(drawn);
    }
  }
}

/// The oracle leaves the MX instructions to a model in Python, so these have each layout instead.
template <typename Visit>
void for_each_mx_case(const Visit& visit) {
  for (const char* const source : {"f32", "bf16"}) {
    for (const auto& [rows, attributes] : {std::pair(1, ""),
                                           {64, "quantScaleAlg = #pto<quant_scale_alg nv>"},
                                           {2, "grpAxis = #pto<mx_group_axis axis0>"}}) {
      oracle::Case drawn;
      drawn.profile = "a5";
      drawn.mnemonic = "tquant.mx";
      drawn.ub_image.resize(256 * 1024UL);
      for (std::size_t i = 0; i < drawn.ub_image.size(); ++i)
        drawn.ub_image[i] = static_cast<std::uint8_t>(i * i / 7);
      drawn.trace = fmt::format(R"(!s = !pto.tile<64x96x{0}, valid=64x70>
        !q = !pto.tile<64x96xui8>
        !e = !pto.tile<{1}x{2}xui8>
        !z = !pto.tile_buf<vec, 32x2xui8, valid=20x2, slayout=row_major, fractal=32>
        .const %zero = 0 : i64
        %s = pto.alloc_tile addr = %zero : !s
        pto.tquant.mx ins(%s : !s) outs(%q, %e, %max, %scaling : !q, !e, !s, !s) {{{3}}}
        pto.tmov ins(%e, %tmp : !e, !q) outs(%z : !z))",
                                source, rows, rows == 1 ? 192 : 96, attributes);
      INFO(drawn.trace);
      visit(drawn);
    }
  }
}

inline bool same_outputs(const tilesim::Result& a, const tilesim::Result& b) {
  return std::ranges::equal(a.outputs, b.outputs, [](const auto& x, const auto& y) {
    return std::ranges::equal(x.bytes, y.bytes);
  });
}

}  // namespace support
