// Branches between blocks, regions, structs, arrays of event ids, and the scalar shifts and floats.
#include "support/matmul.hpp"

namespace constructs_test {

using namespace tilesim;
using support::contains;

/// The body stores the i32 %r, or returns without.
std::string function_of(const std::string& body) {
  return "func.func @f(%out: !pto.ptr<i32>, %n: i32) {\n%i0 = arith.constant 0 : index\n%c0 = arith.constant "
         "0 : i32\n"
         "%c1 = arith.constant 1 : i32\n" +
         body + "\npto.store_scalar %r, %out[%i0] : !pto.ptr<i32>, i32\nreturn\n}";
}

Result run_body(const std::string& body, std::int32_t n) {
  const Kernel kernel = Trace(function_of(body)).kernel({"a5"});
  Run run = {.with_results = true, .max_steps = 10000};
  run.inputs["n"].bytes = {reinterpret_cast<const std::uint8_t*>(&n), sizeof n};
  return kernel.run(run);
}

std::int32_t result_of(const std::string& body, std::int32_t n) {
  const Result result = run_body(body, n);
  INFO(support::text_of(result.diagnostics));
  REQUIRE(result.status == Status::pass);
  return support::values_of<std::int32_t>(result.outputs.at(0)).at(0);
}

std::string findings_of(const std::string& body, std::int32_t n = 0) try {
  return support::text_of(run_body(body, n).diagnostics);
} catch (const Error& error) {
  return error.diagnostic.message;
}

TEST_CASE("blocks pass their arguments on, also round a loop") {
  const std::string sum = R"(cf.br ^test(%n, %c0 : i32, i32)
    ^test(%left: i32, %sum: i32):
      %more = arith.cmpi ne, %left, %c0 : i32
      cf.cond_br %more, ^step, ^done(%sum : i32)
    ^step:
      %less = arith.subi %left, %c1 : i32
      %next = arith.addi %sum, %left : i32
      cf.br ^test(%less, %next : i32, i32)
    ^done(%r: i32):)";
  CHECK(result_of(sum, 0) == 0);
  CHECK(result_of(sum, 10) == 55);
  CHECK(contains(findings_of(sum, -1), "[limit]"));
  CHECK(Trace(function_of(sum)).kernel({"a5"}).lint({}).diagnostics.empty());
  CHECK(contains(findings_of("cf.br ^nowhere\n^end(%r: i32):"), "^nowhere is not defined"));
  CHECK(contains(findings_of("cf.br ^end\n^end(%r: i32):"), "do not match"));
}

TEST_CASE("a region runs once and yields its results") {
  CHECK(result_of(R"(%a = scf.execute_region -> i32 {
        %is_zero = arith.cmpi eq, %n, %c0 : i32
        cf.cond_br %is_zero, ^one, ^own
      ^one:
        scf.yield %c1 : i32
      ^own:
        scf.yield %n : i32
      }
      %r = pto.fusion_region {
        %b = arith.muli %a, %a : i32
        pto.yield(%b) : (i32) -> ()
      } {pto.fusion.group_id = 0 : i64} : i32)",
                  7) == 49);
}

TEST_CASE("a field of a struct is read as a snapshot, and only once it is set") {
  const std::string type = "!pto.struct<f32, !pto.struct<i8, i32>>";
  const auto set = [&](const char* value) {
    return fmt::format("pto.struct_set %s[1, 1], {} : {}, i32\n", value, type);
  };
  const auto get = [&](const char* path) {
    return fmt::format("%r = pto.struct_get %s[{}] : {} -> i32\n", path, type);
  };
  const std::string declared = "%s = pto.declare_struct -> " + type + "\n";
  CHECK(result_of(declared + set("%n") + get("1, 1") + set("%c1"), 5) == 5);
  CHECK(contains(findings_of(declared + get("1, 1")), "uninit-read"));
  CHECK(contains(findings_of(declared + get("1")), "[1] leads to no scalar in " + type));
  CHECK(contains(findings_of(declared + get("1, 0")), "this field is i8"));
}

TEST_CASE("an array of event ids holds indices") {
  const std::string body = R"(%a = pto.declare_eventid_array -> !pto.eventid_array<2>
    %i = arith.index_cast %n : i32 to index
    pto.eventid_array_set %a[%i], %i : !pto.eventid_array<2>
    %id = pto.eventid_array_get %a[%i] : !pto.eventid_array<2>
    %r = arith.index_cast %id : index to i32)";
  CHECK(result_of(body, 1) == 1);
  CHECK(contains(findings_of(body, 2), "out-of-range"));
}

TEST_CASE("scalars shift as in MLIR, and a count of the width is refused") {
  const auto shift = [](const char* op) {
    return fmt::format("%x = arith.constant -8 : i32\n%r = arith.{} %x, %n : i32", op);
  };
  CHECK(result_of(shift("shli"), 2) == -32);
  CHECK(result_of(shift("shrsi"), 2) == -2);
  CHECK(result_of(shift("shrui"), 28) == 15);
  CHECK(contains(findings_of(shift("shli"), 32), "unsupported"));
}

TEST_CASE("scalar floats round to the nearest even, and compare with and without order") {
  const std::string floats = "%x = arith.sitofp %n : i32 to f32\n%two = arith.constant 2.0 : f32\n";
  const std::string chain = floats + R"(%a = arith.mulf %x, %two : f32
    %b = arith.addf %a, %two : f32
    %c = arith.divf %b, %two : f32
    %h = arith.truncf %c : f32 to f16
    %w = arith.extf %h : f16 to f32
    %m = arith.negf %w : f32
    %d = arith.subf %two, %m : f32
    %r = arith.fptosi %d : f32 to i32)";
  CHECK(result_of(chain, 2048) == 2050);
  CHECK(result_of(chain, 2050) == 2054);
  // The answers for 1, 2, 3 and NaN against 2.
  for (const auto& [predicate, answers] : std::map<std::string, std::string>{{"oeq", "0100"},
                                                                             {"ogt", "0010"},
                                                                             {"oge", "0110"},
                                                                             {"olt", "1000"},
                                                                             {"ole", "1100"},
                                                                             {"one", "1010"},
                                                                             {"ord", "1110"},
                                                                             {"ueq", "0101"},
                                                                             {"ugt", "0011"},
                                                                             {"uge", "0111"},
                                                                             {"ult", "1001"},
                                                                             {"ule", "1101"},
                                                                             {"une", "1011"},
                                                                             {"uno", "0001"}}) {
    std::string found;
    for (const int n : {1, 2, 3, 0})
      found += std::to_string(
          result_of(fmt::format("{}%q = arith.divf %x, %x : f32\n%y = arith.mulf %q, %x : f32\n"
                                "%b = arith.cmpf {}, %y, %two : f32\n%r = arith.extui %b : i1 to i32",
                                floats, predicate),
                    n));
    CHECK(found == answers);
  }
}

TEST_CASE("a subview of a tile with compact=2 has the address that PTOAS gives it") {
  const Result result =
      support::run_on_numbers({"a5"}, R"(!t = !pto.tile_buf<vec, 16x8xi32, compact=2>
    !r = !pto.tile_buf<vec, 1x8xi32, compact=2>
    .const %i = 8 : index
    .const %j = 0 : index
    %row = pto.subview %a[%i, %j] sizes [1, 8] : !t -> !r
    %d = tmov %row : !r -> !pto.tile<1x8xi32>)",
                              {{"a", [](Int row, Int /*col*/) { return static_cast<double>(row); }}});
  CHECK(contains(support::text_of(result.diagnostics), "starts 32 bytes behind element [8, 0]"));
  CHECK(support::values_of<std::int32_t>(result.outputs.at(0)).at(0) == 9);
}

}  // namespace constructs_test
