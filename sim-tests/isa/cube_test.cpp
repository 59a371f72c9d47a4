// What the oracle of the cube unit leaves out: its modes, its assumptions, Vec tiles and the micro-ops.
#include <numeric>
#include "support/matmul.hpp"

namespace cube_test {

using namespace tilesim;
using support::always;
using support::contains;
using support::Matmul;
using support::Numbers;
using support::run_on_numbers;

double position(Int row, Int col) { return static_cast<double>(100 * row + col); }
double identity(Int row, Int col) { return row == col ? 1 : 0; }

TEST_CASE("each assumption about the cube unit is reported on data that leans on it, and on no other") {
  const auto check = [](Assumption assumption, const Matmul& kernel, double leaning, double plain,
                        double b = 1) {
    for (const double a : {leaning, plain}) {
      const Result result =
          run_on_numbers({.profile = "a5"}, kernel.text(), {{"a", always(a)}, {"b", always(b)}});
      INFO(describe(assumption) << "\n" << support::text_of(result.diagnostics));
      REQUIRE(result.finished);
      CHECK(contains(support::text_of(result.diagnostics), describe(assumption)) == (a == leaning));
    }
  };
  check(Assumption::hf32_starts_off, {}, 1 + 0x1p-20, 1);
  check(Assumption::drained_subnormals, {.stored = "f16"}, 0x1p-24, 1);
  check(Assumption::relu_of_specials,
        {.store = Matmul().store + " {reluPreMode = #pto<relu_pre_mode normal_relu>}"}, -0x1p-100, -1,
        0x1p-100);
  check(Assumption::quantised_specials,
        {.stored = "i8",
         .store = ".const %q = 0x40003F800000 : i64\npto.tstore ins(%acc : !acc, %q : i64) outs(%c : !c)"},
        std::numeric_limits<double>::infinity(), 1, 0);
  Matmul long_sum = {"i8", {"left", {16, 2048}}, {"right", {2048, 32}, {2048, 16}, true}};
  long_sum.product += R"(
    .const %c0 = 0 : index
    .const %c1 = 1 : index
    .const %c64 = 64 : index
    scf.for %i = %c0 to %c64 step %c1 {
      pto.tmatmul.acc ins(%acc, %left, %right : !acc, !left, !right) outs(%acc : !acc)
    })";
  long_sum.left.valid.rows = long_sum.acc.valid.rows = 1;
  check(Assumption::sum_saturates, long_sum, -128, 1, -128);
}

TEST_CASE("the HF32 mode rounds each operand to 11 fraction bits on a2a3, and to 10 on a5") {
  const auto result_of = [](const char* profile, const char* mode, double a) {
    const Matmul kernel = {.product = fmt::format("{} {{tilesim.hf32 = \"{}\"}}", Matmul().product, mode)};
    const Result result =
        run_on_numbers({.profile = profile}, kernel.text(), {{"a", always(a)}, {"b", identity}});
    INFO(support::text_of(result.diagnostics));
    REQUIRE(result.finished);
    return support::values_of<float>(result.outputs.at(0))[0];
  };
  CHECK(result_of("a2a3", "even", 1 + 0x1p-11) == 1 + 0x1p-11F);
  CHECK(result_of("a2a3", "even", 1 + 0x1p-12) == 1);
  CHECK(result_of("a2a3", "away", 1 + 0x1p-12) == 1 + 0x1p-11F);
  CHECK(result_of("a5", "even", 1 + 0x1p-11) == 1);
  CHECK(result_of("a5", "even", 1 + 0x3p-11) == 1 + 0x1p-9F);
  CHECK(result_of("a5", "even", 0x1p-130) == 0);
  CHECK(result_of("a5", "off", 1 + 0x1p-20) == 1 + 0x1p-20F);
}

TEST_CASE("a split gives the first half of an Acc to the first vector core") {
  const auto moved = [](const char* mode, const char* shape) {
    const Matmul kernel = {.right = {"right", {16, 32}},
                           .acc = {"acc", {16, 32}},
                           .store = fmt::format("pto.tmov ins(%acc : !acc) outs(%v : !pto.tile<{}xf32>) "
                                                "{{accToVecMode = #pto.acc_to_vec_mode<{}>}}",
                                                shape, mode)};
    CHECK(run_on_numbers({.profile = "a2a3"}, kernel.text(), {}).status == Status::invalid);
    const Result result = run_on_numbers({.profile = "a5"}, kernel.text(), {{"a", identity}, {"b", position}},
                                         {.outputs = {"v"}});
    INFO(support::text_of(result.diagnostics));
    REQUIRE(result.status == Status::pass);
    return support::values_of<float>(result.outputs.at(0)).back();
  };
  CHECK(moved("single_mode_vec0", "16x32") == 1531);
  CHECK(moved("dual_mode_split_m", "8x32") == 731);
  CHECK(moved("dual_mode_split_n", "16x16") == 1515);
}

TEST_CASE("a Vec tile reaches a Mat tile as its bytes") {
  const auto moved = [](const std::string& layout, Semantics semantics) {
    const std::string trace = fmt::format("pto.tmov ins(%v : !pto.tile_buf<vec, 16x16xf32{}>) outs(%m : {})",
                                          layout, support::Boxes{"mat", {16, 16}}.text("f32"));
    const Result result = run_on_numbers({"a5", semantics}, trace, {{"v", position}}, {.outputs = {"m"}});
    INFO(support::text_of(result.diagnostics));
    REQUIRE(result.status == Status::pass);
    return support::values_of<float>(result.outputs.at(0))[16];
  };
  CHECK(moved(", blayout=col_major, slayout=row_major", Semantics::device) == position(1, 0));
  // A line of an NZ tile has 8 elements, so the second row begins with the ninth.
  CHECK(moved("", Semantics::device) == position(0, 8));
  CHECK(moved("", Semantics::manual) == position(1, 0));
}

TEST_CASE("under the manual's semantics no pitch matters") {
  const Matmul kernel = {.right = {"right", {16, 64}}, .acc = {"acc", {32, 64}, {16, 64}}};
  const Result result =
      run_on_numbers({"a5", Semantics::manual}, kernel.text(), {{"a", identity}, {"b", position}});
  CHECK(result.diagnostics.empty());
  CHECK(support::values_of<float>(result.outputs.at(0))[16] == 16);
}

TEST_CASE("the micro-ops of PTOAS's board tests run the same chain") {
  std::string trace = Matmul{"f16", {"left", {16, 32}}, {"right", {32, 16}}}.text();
  trace.resize(trace.find("pto.tload"));
  trace += R"(
func.func @f(%a: !pto.ptr<f16, gm>, %b: !pto.ptr<f16, gm>, %c: !pto.ptr<f32, gm>) {
  %0 = arith.constant 0 : i64
  %1 = arith.constant 1 : i64
  %16 = arith.constant 16 : i64
  %32 = arith.constant 32 : i64
  %64 = arith.constant 64 : i64
  %no = arith.constant false
  %a_mat = pto.alloc_tile addr = %0 : !a_mat
  %far = arith.constant 4096 : i64
  %b_mat = pto.alloc_tile addr = %far : !b_mat
  %left = pto.alloc_tile addr = %0 : !left
  %right = pto.alloc_tile addr = %0 : !right
  %acc = pto.alloc_tile addr = %0 : !acc
  %l1_a = pto.tile_buf_addr %a_mat : !a_mat -> !pto.ptr<f16, l1>
  %l1_b = pto.tile_buf_addr %b_mat : !b_mat -> !pto.ptr<f16, l1>
  %l0a = pto.tile_buf_addr %left : !left -> !pto.ptr<f16, l0a>
  %l0b = pto.tile_buf_addr %right : !right -> !pto.ptr<f16, l0b>
  %l0c = pto.tile_buf_addr %acc : !acc -> !pto.ptr<f32, l0c>
  pto.mte_gm_l1_frac %a, %l1_a, nd2nz, shape(%16, %32), src_layout(%64), dst_group(%1, %1, %16, %0), ctrl(%0, %no)
    : !pto.ptr<f16, gm>, !pto.ptr<f16, l1>, nd2nz, shape i64, i64, src_layout(i64), dst_group i64, i64, i64, i64, ctrl i64, i1
  pto.mte_gm_l1_frac %b, %l1_b, nd2nz, shape(%32, %16), src_layout(%32), dst_group(%1, %1, %32, %0), ctrl(%0, %no)
    : !pto.ptr<f16, gm>, !pto.ptr<f16, l1>, nd2nz, shape i64, i64, src_layout(i64), dst_group i64, i64, i64, i64, ctrl i64, i1
  pto.mte_l1_l0a %l1_a, %l0a, %16, %32, %0, %0 : !pto.ptr<f16, l1>, !pto.ptr<f16, l0a>, i64, i64, i64, i64
  pto.mte_l1_l0b %l1_b, %l0b, %32, %16, %0, %0 {transpose = true} : !pto.ptr<f16, l1>, !pto.ptr<f16, l0b>, i64, i64, i64, i64
  pto.tmatmul ins(%left, %right : !left, !right) outs(%acc : !acc)
  pto.mte_l0c_gm %l0c, %c, %16, %16, %16, %16, %0, %0, nz2nd : !pto.ptr<f32, l0c>, !pto.ptr<f32, gm>, i64, i64, i64, i64, i64, i64
  return
})";
  // a picks the rows 16 to 31 of b, whose elements count from 0.
  std::vector<double> a(512);
  std::vector<double> b(512);
  std::vector<float> want(256);
  for (std::size_t row = 0; row < 16; ++row) a[32 * row + 16 + row] = 1;
  std::iota(b.begin(), b.end(), 0);
  std::iota(want.begin(), want.end(), 256);
  const Bytes a_bytes = support::bytes_of(a);
  const Bytes b_bytes = support::bytes_of(b);
  const Bytes c_bytes(1024);
  const Result result = Trace(trace)
                            .kernel({.profile = "a5"})
                            .run({.inputs = {{"a", {.bytes = a_bytes, .dtype = "f64"}},
                                             {"b", {.bytes = b_bytes, .dtype = "f64"}},
                                             {"c", {.bytes = c_bytes}}},
                                  .outputs = {"c"}});
  INFO(support::text_of(result.diagnostics));
  REQUIRE(result.status == Status::pass);
  CHECK(support::values_of<float>(result.outputs.at(0)) == want);
}

TEST_CASE("an MX matmul assumes something only of a ragged K") {
  for (const Int depth : {64, 40}) {
    Matmul kernel = {
        "f8E4M3FN", {"left", {32, 64}, {32, depth}}, {"right", {64, 32}, {depth, 32}}, {"acc", {32, 32}}};
    kernel.product =
        R"(%sa = pto.alloc_tile : !pto.tile_buf<scaling, 32x2x!pto.f8E8M0, slayout=row_major, fractal=32>
      %sb = pto.alloc_tile : !pto.tile_buf<scaling, 2x32x!pto.f8E8M0, blayout=col_major, slayout=col_major, fractal=32>
      "pto.tmatmul.mx"(%left, %sa, %right, %sb, %acc) : (!left, !pto.tile_buf<scaling, 32x2x!pto.f8E8M0, slayout=row_major, fractal=32>,
          !right, !pto.tile_buf<scaling, 2x32x!pto.f8E8M0, blayout=col_major, slayout=col_major, fractal=32>, !acc) -> ())";
    // These are the codes of 1, 8 and 1/2.
    const Result result = support::run_on_numbers({"a5"}, kernel.text(),
                                                  {{"a", support::always(0x38)},
                                                   {"b", support::always(0x38)},
                                                   {"sa", support::always(130)},
                                                   {"sb", support::always(126)}});
    INFO(support::text_of(result.diagnostics));
    CHECK(contains(support::text_of(result.diagnostics), describe(Assumption::ragged_scales)) ==
          (depth == 40));
    CHECK(support::values_of<float>(result.outputs.at(0)).at(0) == static_cast<float>(4 * depth));
  }
}

}  // namespace cube_test
