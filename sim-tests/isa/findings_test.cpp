// Attributes, notes, mismatched shapes, and the finding of each assumption.
#include "machine/assumptions.hpp"
#include "support/traces.hpp"

namespace findings_test {

using namespace tilesim;
using support::Ids;
using Halves = std::vector<std::uint16_t>;

/// Each input is a list of f16 patterns, repeated to fill its tile.
Result run_halves(const Target& target, const std::string& trace,
                  const std::map<std::string, Halves>& inputs) {
  Run run = {.with_results = true};
  for (const auto& input : inputs) {
    run.inputs[input.first].generator = [&input](std::span<std::uint8_t> bytes, Int first, Shape /*grid*/) {
      for (std::size_t i = 0; i < bytes.size() / 2; ++i)
        store_bits(&bytes[2 * i], 2, input.second[(first + i) % input.second.size()]);
    };
  }
  return Trace("!t = !pto.tile<1x16xf16>\n" + trace).kernel(target).run(run);
}

Halves rows_of(std::uint16_t first, std::uint16_t second) {
  Halves halves(16, first);
  halves.resize(32, second);
  return halves;
}

constexpr std::uint16_t one = 0x3C00;
constexpr std::uint16_t nan = 0x7E00;
constexpr std::uint16_t big = 0x6800;  // 2048, beside which 1 is half a step

TEST_CASE("each assumption is reported on data that leans on it, and on no other") {
  struct Case {
    Assumption assumption;
    std::string profile;
    std::string trace;
    Halves leaning;
    Halves plain = {one};  ///< Empty if all data leans on it.
  };
  const std::string max = "%d = tmax %a, %a : (!t, !t) -> !t";
  const std::string row_max = "%d = trowmax %a : !t -> !pto.tile<1x16xf16, valid=1x1>";
  const std::string row_arg = "%d = trowargmax %a : !t -> !pto.tile<1x8xi32, valid=1x1>";
  const std::string row_sum = "%d = trowsum %a : !t -> !pto.tile<1x16xf16, valid=1x1>";
  const auto convert = [](const char* from, const char* to, const char* attribute = "") {
    return fmt::format("pto.tcvt ins(%a : !pto.tile<1x32x{}>) outs(%d : !pto.tile<1x32x{}>) {{{}}}", from, to,
                       attribute);
  };
  const auto zeros = [](std::string_view type) {
    return fmt::format("!z = !pto.tile<{0}>\n.const %o = 0 : {1}\npto.texpands ins(%o : {1}) outs(%z : !z)\n",
                       type, type.substr(type.rfind('i')));
  };
  const auto quantise = [](int cols, const char* type) {
    return fmt::format(
        "!m = !pto.tile<1x{0}x{1}>\n!b = !pto.tile<1x{0}xui8>\npto.tquant.mx ins(%a : !m) outs(%q, %e, %x, "
        "%s : !b, !b, !m, !m)\n",
        cols, type);
  };
  const std::vector<Case> cases = {
      {Assumption::nan_bits, "a2a3", max, {nan}},
      {Assumption::float_mode, "a2a3", max, {0x7C00}},
      {Assumption::subnormal_compare, "a5", "%d = tcolargmax %a : !pto.tile<2x16xf16> -> !pto.tile<1x16xi32>",
       rows_of(0, 1)},
      {Assumption::subnormals_kept,
       "a2a3",
       "!f = !pto.tile<1x8xf32>\n%d = tadd %a, %a : (!f, !f) -> !f",
       {1, 0}},
      {Assumption::reduce_nan_lane, "a2a3", row_arg, {one, nan}},
      {Assumption::reduce_lane, "a2a3", row_arg, {0x8000, 0}},
      {Assumption::reduce_zero, "a2a3", row_max, {0x8000, 0}},
      {Assumption::tree_padding, "a2a3", row_sum, {0x8000}},
      {Assumption::rounding, "a2a3", ".const %k = 1.0 : f16\n%d = tadds %a, %k : (!t, f16) -> !t", {big}},
      {Assumption::tree_width, "a5", row_sum, {big, one}},
      {Assumption::scalar_unit, "a2a3", "%d = trowprod %a : !t -> !pto.tile<1x16xf16, valid=1x1>", {one + 1}},
      {Assumption::atomic_add,
       "a5",
       "!v = !pto.partition_tensor_view<1x16xf16>\npto.tstore ins(%a : !t) outs(%v : !v) {atomicType = "
       "#pto<atomic_type atomic_add>}",
       {1}},
      {Assumption::register_width,
       "kirinDev0000",
       "%d = trowargmax %a : !pto.tile<1x64xf16> -> !pto.tile<1x8xi32, valid=1x1>",
       {one, nan}},
      {Assumption::bf16_computes,
       "kirinDev0000",
       "!b = !pto.tile<1x16xbf16>\n%d = tmax %a, %a : (!b, !b) -> !b",
       {one},
       {}},
      {Assumption::bf16_reduce,
       "a5",
       "%d = trowargmax %a : !pto.tile<1x16xbf16> -> !pto.tile<1x8xi32, valid=1x1>",
       {one},
       {}},
      {Assumption::overlap_order,
       "a5",
       "!w = !pto.tile<2x16xf16>\npto.tassign %a, @tile(0)\npto.tassign %d, @tile(32)\npto.tmax ins(%a, %a : "
       "!w, !w) outs(%d : !w)",
       {one},
       {}},
      {Assumption::conversion_range, "a5", convert("f32", "bf16"), {0, 1}},
      {Assumption::conversion_wraps,
       "a5",
       convert("f32", "i32", "satmode = #pto<saturation_mode OFF>"),
       {big}},
      {Assumption::conversion_zero_sign, "a5", convert("f32", "f32"), {0, 0x8000}},
      {Assumption::conversion_rounding, "a5", convert("f32", "f16"), {one}, {}},
      {Assumption::conversion_in_place,
       "a5",
       "pto.tassign %a, @tile(0)\npto.tassign %d, @tile(0)\n" + convert("f32", "f16"),
       {one},
       {}},
      {Assumption::axpy_unfused,
       "a2a3",
       ".const %k = 3.0 : f16\npto.texpands ins(%k : f16) outs(%d : !t)\npto.taxpy ins(%a, %k : !t, f16) "
       "outs(%d : !t)",
       {one},
       {}},
      {Assumption::exact_remainder,
       "a5",
       "!f = !pto.tile<1x8xf32>\npto.tfmod ins(%a, %a : !f, !f) outs(%d : !f) {precisionType = "
       "#pto<fmod_precision high_precision>}",
       {one},
       {}},
      {Assumption::sort_order,
       "a5",
       zeros("1x32xui32") +
           "pto.tsort32 ins(%a, %z : !pto.tile<1x32xf16>, !z) outs(%d : !pto.tile<1x128xf16>)",
       {one, nan}},
      {Assumption::merge_unsorted,
       "a5",
       "!f = !pto.tile<1x256xf32>\n.const %n = 64 : i32\npto.tmrgsort ins(%a, %n : !f, i32) outs(%d : !f)",
       {0, one, 0, 0, 0, big, 0, 0}},
      {Assumption::last_duplicate,
       "a5",
       zeros("1x16xi16") + "pto.tscatter ins(%a, %z : !t, !z) outs(%d : !t)",
       {one},
       {}},
      {Assumption::misaligned_mask,
       "a5",
       "!b = !pto.tile<1x512xi8>\n" + zeros("1x64xi8") +
           "pto.tsel ins(%z, %a, %a : !z, !b, !b) outs(%d : !b)",
       {one},
       {}},
      {Assumption::wide_stores,
       "a5",
       "%d = tadd %a, %a : (!pto.tile<1x4xi64>, !pto.tile<1x4xi64>) -> !pto.tile<1x64xi64, valid=1x4>",
       {one},
       {}},
      {Assumption::wide_shift,
       "a5",
       "!w = !pto.tile<1x64xi64>\n.const %n = 4 : i64\n%d = tshls %a, %n : (!w, i64) -> !w",
       {0, 0x8000, 0, 0}},
      {Assumption::sum_before_conversion,
       "a2a3",
       "pto.taddreluconv ins(%a, %a : !t, !t) outs(%d : !pto.tile<1x32xi8, valid=1x16>)",
       {one},
       {}},
      {Assumption::scalar_floats,
       "a5",
       ".const %i = 0 : index\n%x = pto.tgetval ins(%a, %i : !t, index) outs : f16\n%y = arith.mulf %x, %x : "
       "f16",
       {one + 1}},
      {Assumption::special_codes, "a5", convert("f16", "!pto.hif8"), {nan}},
      {Assumption::unset_register, "a5", quantise(4096, "f16"), {one}, {}},
      {Assumption::control_register,
       "a5",
       quantise(32, "f32") + "%h = tcvt %a : !m -> !pto.tile<1x32xf16>",
       {0, 0x7000}},
      {Assumption::many_bursts,
       "a5",
       "!v = !pto.partition_tensor_view<4096x16xf16>\npto.tstore ins(%a : !pto.tile<4096x16xf16>) outs(%v : "
       "!v)",
       {one},
       {}},
  };
  constexpr std::size_t in_cube_test = 7;  // Or in test_codes.py.
  CHECK(cases.size() + in_cube_test == static_cast<std::size_t>(Assumption::count));
  for (const Case& each : cases) {
    const auto found_on = [&](const Halves& data) -> std::optional<Severity> {
      const Result result = run_halves({.profile = each.profile}, each.trace, {{"a", data}});
      INFO(support::text_of(result.diagnostics));
      REQUIRE(result.finished);
      for (const Diagnostic& found : result.diagnostics) {
        if (found.id == "assumed-behaviour" && support::contains(found.message, describe(each.assumption)))
          return found.severity;
      }
      return std::nullopt;
    };
    INFO(describe(each.assumption));
    // `nan-order` is the warning for that NaN.
    const bool is_note = is_ordinary(each.assumption) || each.assumption == Assumption::reduce_nan_lane;
    CHECK((found_on(each.leaning) == (is_note ? Severity::note : Severity::warning)));
    if (!each.plain.empty()) CHECK(!found_on(each.plain));
  }
}

TEST_CASE("a note is given once, and fails no strict run") {
  const Result result = run_halves(
      {.profile = "a2a3"},
      ".const %k = 1.0 : f16\n%b = tadds %a, %k : (!t, f16) -> !t\n%c = tadds %b, %k : (!t, f16) -> !t",
      {{"a", {big}}});
  REQUIRE(result.diagnostics.size() == 1);
  CHECK(result.diagnostics[0].severity == Severity::note);
  CHECK(status_of(result.diagnostics, true) == Status::pass);
}

TEST_CASE("an attribute is honoured, refused or reported, and never dropped") {
  const auto with = [](const std::string& attribute) {
    return support::ids_of(run_halves({.profile = "a5"},
                                      "pto.tmov ins(%a : !t) outs(%d : !t) {" + attribute + "}",
                                      {{"a", {one}}})
                               .diagnostics);
  };
  CHECK(with("reluPreMode = #pto<relu_pre_mode normal_relu>") == Ids{"unsupported"});
  CHECK(with("reluPreMode = #pto<relu_pre_mode no_relu>").empty());
  CHECK(with("colour = 3") == Ids{"unknown-attribute"});
  CHECK(with("pto.fusion.group_id = 3").empty());
}

TEST_CASE("run-time extents that disagree are a warning, and an empty region does nothing") {
  const auto with_widths = [](int of_b, int of_dst) {
    const std::string trace = fmt::format(R"(!d = !pto.tile<1x16xf16, valid=1x?>
      .const %m = {} : index
      .const %n = {} : index
      %b = pto.alloc_tile valid_col = %m : !d
      %d = pto.alloc_tile valid_col = %n : !d
      pto.tmax ins(%a, %b : !t, !d) outs(%d : !d))",
                                          of_b, of_dst);
    return support::ids_of(run_halves({.profile = "a5"}, trace, {{"a", {one}}, {"b", {one}}}).diagnostics);
  };
  CHECK(with_widths(16, 16).empty());
  CHECK(with_widths(8, 16) == Ids{"shape-mismatch"});
  CHECK(with_widths(8, 0).empty());
}

TEST_CASE("a declared tile is all valid, and a literal past its type's range is infinite") {
  const Result result = run_halves({.profile = "a5"}, R"(!d = !pto.tile<1x16xf16, valid=?x?>
    %k = arith.constant -1.0e6 : f16
    %d = pto.declare_tile -> !d
    pto.texpands ins(%k : f16) outs(%d : !d))",
                                   {});
  INFO(support::text_of(result.diagnostics));
  REQUIRE(result.outputs.size() == 1);
  CHECK(std::ranges::equal(result.outputs[0].bytes, support::bytes_of(Halves(16, 0xFC00))));
}

TEST_CASE("lanes that are read past a tile's end conflict with nothing") {
  const Result result =
      run_halves({.profile = "a2a3"}, "%d = tprelu %a, %b : (!t, !t) -> !t", {{"a", {one}}, {"b", {one}}});
  INFO(support::text_of(result.diagnostics));
  CHECK(result.status == Status::pass);
}

TEST_CASE("a5 warns of a gathered tile where its threads keep their cache") {
  const auto at = [](int address) {
    return support::ids_of(run_halves({.profile = "a5"},
                                      fmt::format(R"(pto.tassign %d, @tile({})
      pto.mgather ins(%v, %i : !pto.partition_tensor_view<4x16xf16>, !pto.tile<1x8xi32, valid=1x1>) outs(%d : !t))",
                                                  address),
                                      {{"v", {one}}, {"i", {0}}})
                               .diagnostics);
  };
  CHECK(at(128 * 1024 - 32).empty());
  CHECK(at(128 * 1024) == Ids{"device-quirk"});
}

TEST_CASE("a huge index is a stray one, wherever it wraps to") {
  const auto with = [](const std::string& op, std::uint16_t high_half) {
    return support::ids_of(
        run_halves({.profile = "a5"},
                   "!i = !pto.tile<1x8xi32>\npto." + op + " ins(%a, %b : !i, !i) outs(%d : !i)",
                   {{"a", {one}}, {"b", {0, high_half}}})
            .diagnostics);
  };
  CHECK(with("tgather", 0).empty());
  CHECK(with("tgather", 0x4000) == Ids{"stray-index"});
  CHECK(with("tscatter", 0x8000).contains("stray-index"));
  CHECK(with("tgatherb", 0xF000) == Ids{"stray-index", "out-of-range"});
}

TEST_CASE("a rounding mode that the device does not follow is reported where it shows") {
  const auto with = [](const std::string& mode, std::uint16_t value) {
    return support::text_of(
        run_halves(
            {.profile = "a5"},
            "pto.tcvt ins(%a : !t) outs(%d : !pto.tile<1x16xi32>) {rmode = #pto<round_mode " + mode + ">}",
            {{"a", {value}}})
            .diagnostics);
  };
  constexpr std::uint16_t two_and_three_quarters = 0x4180;
  for (const char* mode : {"ODD", "NONE"}) {
    CHECK(support::contains(with(mode, two_and_three_quarters),
                            "the device gives 2 (0x00000002), the manual 3"));
    CHECK(with(mode, one).empty());
  }
}

}  // namespace findings_test
