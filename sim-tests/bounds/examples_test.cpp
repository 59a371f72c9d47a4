// Bounds whose values follow from the documented errors, and the decisions that they make or leave open.
#include <cmath>

#include "numeric/comparison.hpp"
#include "support/matmul.hpp"

namespace bounds_examples_test {

using namespace tilesim;
using support::contains;
using support::Numbers;

constexpr float infinite = std::numeric_limits<float>::infinity();

/// The sign of `steps` gives the direction.
float moved(float x, int steps) {
  for (int i = 0; i < std::abs(steps); ++i) x = std::nextafter(x, steps < 0 ? -infinite : infinite);
  return x;
}

/// Each row holds these, and then zeros.
Numbers row_of(const std::vector<double>& values) {
  return [=](Int /*row*/, Int col) { return col < length(values) ? values[col] : 0; };
}

struct Bounded {
  Bounded(const std::string& profile, const std::string& trace, const std::map<std::string, Numbers>& inputs,
          std::vector<std::string> outputs, int blocks = 1)
      : result(
            support::run_on_numbers({profile}, trace, inputs,
                                    {.outputs = std::move(outputs), .blocks = blocks, .with_bounds = true})),
        findings(support::text_of(result.diagnostics)) {
    INFO(findings);
    REQUIRE(result.status == Status::pass);
  }

  template <typename T = float>
  [[nodiscard]] std::pair<T, T> at(Int index, std::size_t output = 0) const {
    const Bounds bounds = result.outputs.at(output).bounds.value_or(Bounds());
    REQUIRE(length(bounds.low) > index * Int{sizeof(T)});
    return {load_as<T>(&bounds.low[index * sizeof(T)]), load_as<T>(&bounds.high[index * sizeof(T)])};
  }
  [[nodiscard]] const std::vector<Range>& marked(std::size_t output = 0) const {
    return result.outputs.at(output).approximate;
  }
  [[nodiscard]] Int unbounded(std::size_t output = 0) const {
    return widths_of(result.outputs.at(output)).unbounded;
  }

  Result result;
  std::string findings;
};

const std::string with_roots = "!t = !pto.tile<1x8xf32>\n!i = !pto.tile<1x8xi32>\n%r = tsqrt %x : !t -> !t\n";

TEST_CASE("a root is one step off, and exact arithmetic works on the ends") {
  const std::string profile = GENERATE("a2a3", "a5");
  const Bounded run(
      profile,
      with_roots +
          ".const %k = 3.0 : f32\n%d = tsubs %r, %k : (!t, f32) -> !t\n%q = tdiv %x, %d : (!t, !t) -> !t",
      {{"x", row_of({4, 9, 0, -1})}}, {"r", "d", "q"});
  CHECK(run.at(0) == std::pair(moved(2, -1), moved(2, 1)));
  CHECK(run.at(2) == std::pair(0.0F, 0.0F));
  CHECK(run.marked() == std::vector<Range>{{0, 8}});
  CHECK(run.at(0, 1) == std::pair(-1 - 0x1p-23F, -1 + 0x1p-22F));
  CHECK(run.at(1, 1) == std::pair(-0x1p-22F, 0x1p-22F));
  CHECK(run.at(0, 2) == std::pair(moved(4 / (-1 + 0x1p-22F), -1), moved(4 / (-1 - 0x1p-23F), 1)));
  // That divisor may be zero. The root of -1 is a NaN on every device.
  CHECK(run.at(1, 2) == std::pair(-infinite, infinite));
  CHECK(run.unbounded(2) == 1);
  CHECK(contains(run.findings, "this tdiv is the first to leave a float unbounded"));
}

TEST_CASE("a cancellation is named as the place where the bounds widen most") {
  const Bounded run(
      "a5",
      with_roots + ".const %k = 2.0 : f32\n%d = tsubs %r, %k : (!t, f32) -> !t\n%e = texp %d : !t -> !t",
      {{"x", support::always(4.001)}}, {"e"});
  CHECK(contains(run.findings, "the bounds widen most at this tsubs"));
}

TEST_CASE("a rounding to an integer is exact where the bounds decide it") {
  const Bounded run("a5", with_roots + "pto.tcvt ins(%r {rmode = #pto<round_mode FLOOR>} : !t) outs(%n : !i)",
                    {{"x", row_of({5, 9})}}, {"n"});
  CHECK(run.at<int>(0) == std::pair(2, 2));
  CHECK(run.at<int>(1) == std::pair(2, 3));
  CHECK(run.marked() == std::vector<Range>{{4, 8}});
  CHECK(contains(run.findings,
                 "the bounds of [0, 1] reach across a step of the rounding, so a board may give 2 or 3"));
}

TEST_CASE("an open compare spoils only its own lane of a select") {
  const std::string profile = GENERATE("a2a3", "a5");
  const Bounded run(profile, with_roots + R"(.const %k = 3.0 : f32
    !m = !pto.tile<1x32xi8, valid=1x1>
    pto.tcmps ins(%r, %k {cmpMode = #pto<cmp lt>} : !t, f32) outs(%m : !m)
    pto.tsel ins(%m, %x, %r : !m, !t, !t) outs(%y : !t))",
                    {{"x", row_of({4, 9, 16})}}, {"y", "m"});
  CHECK(run.at(0) == std::pair(4.0F, 4.0F));
  CHECK(run.at(1) == std::pair(-infinite, infinite));
  CHECK(run.at(2) == std::pair(moved(4, -1), moved(4, 1)));
  CHECK(run.unbounded(1) == 1);
  CHECK(contains(run.findings, "the bounds of the two sides overlap at [0, 1]"));
}

TEST_CASE("an argmax is exact unless its two best values overlap, and its value keeps its bounds") {
  const std::string profile = GENERATE("a2a3", "a5");
  const auto logits = [](Int row, Int col) {
    return col == 902 ? 9 : col == 17 ? (row == 3 ? 9 : 8.999) : 1;
  };
  const Bounded run(profile, R"(!t = !pto.tile<8x1024xf32>
    %r = tsqrt %x : !t -> !t
    pto.trowargmax ins(%r : !t) outs(%i : !pto.tile<8x8xi32, valid=8x1>)
    pto.trowmax ins(%r : !t) outs(%v : !pto.tile<8x8xf32, valid=8x1>))",
                    {{"x", logits}}, {"i", "v"});
  CHECK(run.at<int>(2) == std::pair(902, 902));
  CHECK(run.marked() == std::vector<Range>{{12, 16}});
  CHECK(run.unbounded() == 1);
  CHECK(run.at(3, 1) == std::pair(moved(3, -1), moved(3, 1)));
  CHECK(
      contains(run.findings, "the two best values of row 3 overlap, so a board may choose column 17 or 902"));
}

TEST_CASE("a sort leaves only the indices of overlapping values open") {
  const Bounded run("a5", R"(!t = !pto.tile<1x32xf32>
    %r = tsqrt %x : !t -> !t
    pto.tsort32 ins(%r, %i : !t, !pto.tile<1x32xui32>) outs(%y : !pto.tile<1x64xf32>))",
                    {{"x", row_of({4, 16, 9, 9})}, {"i", [](Int /*row*/, Int col) { return 100 + col; }}},
                    {"y"});
  CHECK(run.at<int>(1) == std::pair(101, 101));
  CHECK(run.at(2) == std::pair(moved(3, -1), moved(3, 1)));
  CHECK(run.at(3) == std::pair(-infinite, infinite));
  CHECK(run.at<int>(7) == std::pair(100, 100));
  CHECK(run.unbounded() == 2);
  CHECK(contains(run.findings, "the indices 102 and 103"));
}

/// It stores the roots to `%before`, and then lets `%n`, the first of them cut to an integer, decide
/// something.
std::string deciding(const std::string& body) {
  return R"(!t = !pto.tile<1x8xf32>
    !v = !pto.partition_tensor_view<1x8xf32>
    func.func @k(%x: !v, %before: !v, %y: !pto.ptr<f32>, %z: !pto.ptr<f32>, %table: !pto.ptr<f32>) {
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %one = arith.constant 1.0 : f32
      %t = pto.alloc_tile : !t
      pto.tload ins(%x : !v) outs(%t : !t)
      pto.tsqrt ins(%t : !t) outs(%t : !t)
      pto.tstore ins(%t : !t) outs(%before : !v)
      %root = pto.tgetval ins(%t, %c0 : !t, index) outs : f32
      %whole = arith.fptosi %root : f32 to i32
      %n = arith.index_cast %whole : i32 to index
      )" +
         body + "\nreturn\n}";
}

TEST_CASE("what depends on an open branch or address is unbounded, and nothing does on a decided one") {
  const double square = GENERATE(5, 9);
  const bool is_open = square == 9;
  const std::map<std::string, Numbers> inputs = {{"x", support::always(square)},
                                                 {"table", support::always(7)}};
  const std::string store = "pto.store_scalar %one, %y[%c0] : !pto.ptr<f32>, f32\n";
  SECTION("a store that only the device may make") {
    const Bounded run("a5",
                      deciding(store + "%is = arith.cmpi slt, %n, %c2 : index\nscf.if %is {\n" + store + "}"),
                      inputs, {"y", "before"});
    CHECK(run.unbounded() == (is_open ? 1 : 0));
    CHECK(run.unbounded(1) == 0);
    CHECK(contains(run.findings, "decides a branch") == is_open);
  }
  SECTION("a load") {
    const Bounded run("a5",
                      deciding("%v = pto.load_scalar %table[%n] : !pto.ptr<f32> -> f32\npto.store_scalar %v, "
                               "%z[%c0] : !pto.ptr<f32>, f32\n" +
                               store),
                      inputs, {"z", "y"});
    CHECK(run.at(0) == (is_open ? std::pair(-infinite, infinite) : std::pair(7.0F, 7.0F)));
    CHECK(run.at(0, 1) == std::pair(1.0F, 1.0F));
  }
  SECTION("a store through a pointer") {
    const Bounded run("a5",
                      deciding("%p = pto.addptr %y, %n : !pto.ptr<f32> -> !pto.ptr<f32>\npto.store_scalar "
                               "%one, %p[%c0] : !pto.ptr<f32>, f32\n" +
                               store),
                      inputs, {"y"});
    CHECK(run.unbounded() == (is_open ? 4 : 0));
  }
}

TEST_CASE("a matmul widens by the bound that holds for every order, unless no order can round") {
  support::Matmul matmul;
  const Bounded exact("a2a3", matmul.text(), {{"a", support::always(3)}, {"b", support::always(5)}}, {"c"});
  CHECK(exact.at(0) == std::pair(240.0F, 240.0F));
  CHECK(exact.marked().empty());

  const auto alternating = [](Int row, Int /*col*/) { return row % 2 == 0 ? 1 : -1; };
  const Bounded rounded("a2a3", matmul.text(), {{"a", support::always(0.1)}, {"b", alternating}}, {"c"});
  // The products cancel, and their sizes add up to 1.6.
  const double error = 17 * 0x1p-21 * 1.6;
  CHECK(std::abs(rounded.at(0).second / error - 1) < 1e-5);
  CHECK(rounded.at(0).first == -rounded.at(0).second);
}

TEST_CASE("atomic adds from several blocks are bounded for every order") {
  const std::string trace = R"(!t = !pto.tile<1x8xf32>
    !v = !pto.partition_tensor_view<1x8xf32>
    func.func @k(%x: !v, %y: !v) {
      %t = pto.alloc_tile : !t
      pto.tload ins(%x : !v) outs(%t : !t)
      pto.tstore ins(%t : !t) outs(%y : !v) {atomicType = #pto<atomic_type atomic_add>}
      return
    })";
  const std::map<std::string, Numbers> inputs = {{"x", row_of({1, 0x1.000002p0})}, {"y", support::always(0)}};
  CHECK(Bounded("a2a3", trace, inputs, {"y"}, 2).marked().empty());
  const Bounded run("a2a3", trace, inputs, {"y"}, 4);
  CHECK(run.marked() == std::vector<Range>{{4, 8}});
  // Three adds, each off by at most 2^-24 of the sum, 4 + 2^-21.
  CHECK(run.at(1) == std::pair(moved(4, -1), moved(4, 3)));
}

TEST_CASE("bytes that are read as another type keep their bounds only where those still hold") {
  const Bounded run(
      "a5", with_roots + "%n = pto.bitcast %r : !t -> !i\n%h = pto.treshape %r : !t -> !pto.tile<1x16xf16>",
      {{"x", row_of({4})}}, {"n", "h"});
  CHECK(run.at<int>(0) == std::pair(0x3FFFFFFF, 0x40000001));
  CHECK(run.unbounded(1) == 2);
}

/// The root of 4 may be a step below 2, so %n may be 1 or 2. %z and %w start as ones.
Bounded with_open_number(const std::string& rest, std::vector<std::string> outputs) {
  return {"a5",
          with_roots + R"(.arg %z : !pto.ptr<i32>
    .arg %w : !pto.ptr<i32>
    .const %i0 = 0 : index
    .const %c2 = 2 : i32
    .const %c7 = 7 : i32
    %whole = pto.alloc_tile : !i
    pto.tcvt ins(%r {rmode = #pto<round_mode FLOOR>} : !t) outs(%whole : !i)
    %n = pto.tgetval ins(%whole, %i0 : !i, index) outs : i32
    %is_one = arith.cmpi slt, %n, %c2 : i32
    %zs = pto.load_scalar %z[%i0] : !pto.ptr<i32> -> i32
    %ws = pto.load_scalar %w[%i0] : !pto.ptr<i32> -> i32
    )" + rest,
          {{"x", support::always(4)}, {"z", support::always(1)}, {"w", support::always(1)}},
          std::move(outputs)};
}

TEST_CASE("a buffer that an open choice could have stored to is unbounded") {
  CHECK(with_open_number(R"(%p = arith.select %is_one, %z, %w : !pto.ptr<i32>
    pto.store_scalar %c7, %p[%i0] : !pto.ptr<i32>, i32)",
                         {"z"})
            .unbounded() == 1);
  CHECK(with_open_number(R"(%flag = scf.if %is_one -> i32 { scf.yield %c7 : i32 } else { scf.yield %c2 : i32 }
    %later = arith.cmpi eq, %flag, %c7 : i32
    scf.if %later { pto.store_scalar %c7, %z[%i0] : !pto.ptr<i32>, i32 })",
                         {"z"})
            .unbounded() == 1);
}

TEST_CASE("a scalar compare that the bounds decide leaves no branch open") {
  CHECK(with_open_number(R"(%m = arith.addi %n, %c2 : i32
    %is_small = arith.cmpi slt, %m, %c7 : i32
    scf.if %is_small { pto.store_scalar %c7, %z[%i0] : !pto.ptr<i32>, i32 })",
                         {"z"})
            .marked()
            .empty());
}

TEST_CASE("what an open index gathers stays unbounded in the next instruction") {
  const Bounded run("a5", with_roots + R"(!v = !pto.partition_tensor_view<1x8xf32>
    %whole = pto.alloc_tile : !i
    %found = pto.alloc_tile : !t
    pto.tcvt ins(%r {rmode = #pto<round_mode FLOOR>} : !t) outs(%whole : !i)
    pto.mgather ins(%table, %whole : !v, !i) outs(%found : !t) {coalesce = #pto<coalesce elem>}
    %y = tmov %found : !t -> !t)",
                    {{"x", support::always(4)}, {"table", row_of({10, 11, 12})}}, {"y"});
  CHECK(run.unbounded() == 8);
}

TEST_CASE("a square has no negative end") {
  const Bounded run(
      "a5",
      with_roots +
          ".const %two = 2.0 : f32\n%d = tsubs %r, %two : (!t, f32) -> !t\n%y = tmul %d, %d : (!t, !t) -> !t",
      {{"x", support::always(4)}}, {"y"});
  CHECK(run.at(0) == std::pair(0.0F, 0x1p-44F));
}

}  // namespace bounds_examples_test
