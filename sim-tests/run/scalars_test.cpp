#include "support/traces.hpp"

namespace scalars_test {

using namespace support;

/// Runs statements that define `%r : i64`, with `%a` and `%b` given, and returns it.
std::int64_t evaluate(const std::string& statements, std::int64_t a, std::int64_t b = 0,
                      const std::string& functions = "") {
  const tilesim::RunResult result =
      run_on("a5",
             functions +
                 "func.func @f(%out: !pto.ptr<i64>, %a: i64, %b: i64) {\n%c0 = arith.constant 0 : "
                 "index\n%one = arith.constant 1 : i64\n" +
                 statements + "\npto.store_scalar %r, %out[%c0] : !pto.ptr<i64>, i64\nreturn\n}",
             {{"a", bytes_of<std::int64_t>({a})}, {"2", bytes_of<std::int64_t>({b})}}, {"out"});
  INFO(statements << "\n" << text_of(result.diagnostics));
  REQUIRE(result.status == tilesim::Status::pass);
  return values_of<std::int64_t>(result.outputs.at("out")).at(0);
}

TEST_CASE("integer arithmetic is MLIR's") {
  constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
  const std::vector<std::tuple<std::string, std::int64_t, std::int64_t, std::int64_t>> rows = {
      {"addi", -1, lowest, ~lowest},
      {"subi", 3, 5, -2},
      {"muli", -4, 5, -20},
      {"divsi", -7, 2, -3},
      {"divsi", lowest, -1, lowest},
      {"remsi", -7, 2, -1},
      {"remsi", lowest, -1, 0},
      {"remui", -1, 10, 5},
      {"ceildivsi", 7, 2, 4},
      {"ceildivsi", -7, 2, -3},
      {"floordivsi", -7, 2, -4},
      {"divui", -2, 2, ~lowest},
      {"maxsi", -1, 1, 1},
      {"minsi", -1, 1, -1},
      {"minui", -1, 1, 1},
      {"maxui", -1, 1, -1},
      {"andi", 6, 3, 2},
      {"ori", 6, 3, 7},
      {"xori", 6, 3, 5}};
  for (const auto& [op, a, b, want] : rows)
    CHECK(evaluate("%r = arith." + op + " %a, %b : i64", a, b) == want);
  for (const auto& [predicate, want] : {std::pair("eq", 0),
                                        {"ne", 1},
                                        {"slt", 1},
                                        {"sle", 1},
                                        {"sgt", 0},
                                        {"sge", 0},
                                        {"ult", 0},
                                        {"ule", 0},
                                        {"ugt", 1},
                                        {"uge", 1}}) {
    CHECK(
        evaluate(fmt::format("%t = arith.cmpi {}, %a, %b : i64\n%r = arith.extui %t : i1 to i64", predicate),
                 -1, 1) == want);
  }
  CHECK(evaluate("%t = arith.trunci %a : i64 to i8\n%r = arith.extsi %t : i8 to i64", 0x180) == -128);
  CHECK(evaluate("%t = arith.sitofp %a : i64 to f16\n%r = arith.fptosi %t : f16 to i64", -2049) == -2048);
  CHECK(evaluate("%t = arith.trunci %a : i64 to i1\n%r = arith.select %t, %a, %b : i64", 2, 9) == 9);
}

TEST_CASE("loops, branches and calls pass their values on") {
  const std::string fibonacci =
      R"(%p:2 = scf.for %i = %b to %a step %one iter_args(%x = %b, %y = %one) -> (i64, i64) : i64 {
      %z = arith.addi %x, %y : i64
      scf.yield %y, %z : i64, i64 }
    %r = arith.addi %p#0, %b : i64)";
  CHECK(evaluate(fibonacci, 10) == 55);
  CHECK(evaluate(fibonacci, 0) == 0);
  const std::string doubling = R"(%r = scf.while (%x = %one) : (i64) -> i64 {
      %go = arith.cmpi slt, %x, %a : i64
      scf.condition(%go) %x : i64
    } do { ^bb0(%y: i64):
      %z = func.call @twice(%y) : (i64) -> i64
      scf.yield %z : i64 })";
  CHECK(evaluate(
            doubling, 100, 0,
            "func.func private @twice(%v: i64) -> i64 { %w = arith.addi %v, %v : i64\nreturn %w : i64 }\n") ==
        128);
  const std::string guarded = R"(%zero = arith.constant 0 : i64
    %no = arith.cmpi ne, %b, %zero : i64
    %r = scf.if %no -> (i64) { %q = arith.divsi %a, %zero : i64
      scf.yield %q : i64 } else { scf.yield %a : i64 })";
  CHECK(evaluate(guarded, 7) == 7);
}

TEST_CASE("scalar faults get a located error") {
  const std::string constants = ".const %c0 = 0 : index\n.const %c1 = 1 : index\n";
  check_refusals({
      {constants + "%q = arith.remsi %c1, %c0 : index", "illegal-operand", 3, "division by zero"},
      {constants + "scf.for %i = %c0 to %c1 step %c0 {}", "illegal-operand", 3, "step must be positive"},
      {constants + ".const %far = 1000000000000 : index\nscf.for %i = %c0 to %far step %c1 {}", "limit", 4,
       "steps"},
      {constants + ".arg %rows : index\n%q = arith.addi %rows, %c1 : index", "bad-input", 4,
       "%rows has no value"},
      {constants + ".arg %p : !pto.ptr<i32>\n%q = pto.load_scalar %p[%c0] : !pto.ptr<i32> -> i32",
       "bad-input", 4, "never stored to"},
      {constants +
           ".const %c8 = 8 : index\n%q = pto.tgetval ins(%t, %c8 : !pto.tile<1x8xi32>, index) outs : i32",
       "out-of-range", 4, "element 8"},
      {".const %big = 1e30 : f32\n%q = arith.fptosi %big : f32 to i32", "illegal-operand", 2, "does not fit"},
      {"func.func @f() attributes {pto.entry} {\ncall @f() : () -> ()\nreturn }", "limit", 2, "calls itself"},
  });
}

TEST_CASE("each block has its own UB, and blocks that meet in global memory race") {
  const auto launch = [](const std::string& offset) {
    tilesim::RunRequest request;
    request.target.profile = "a2a3";
    request.blocks = 3;
    request.outputs = {"out"};
    return run_trace(R"(.arg %out : !pto.ptr<i64>
      .const %c0 = 0 : index
      %block = pto.get_block_idx
      %count = pto.get_block_num
      %own = arith.index_cast %block : i64 to index
      %sum = arith.addi %block, %count : i64
      pto.store_scalar %sum, %out[)" +
                         offset + "] : !pto.ptr<i64>, i64",
                     request);
  };
  const tilesim::RunResult apart = launch("%own");
  CHECK(contains(text_of(apart.diagnostics), "the cache line at bytes [0, 64) of %out"));
  CHECK(apart.outputs.at("out") == bytes_of<std::int64_t>({3, 4, 5}));
  CHECK(contains(text_of(launch("%c0").diagnostics), "block 1 writes bytes [0, 8) of %out"));
}

}  // namespace scalars_test
