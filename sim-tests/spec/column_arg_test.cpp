// Where a column arg-reduce parts from numpy's argmax.
#include <cmath>
#include <utility>

#include "spec/bench.hpp"
#include "support/catch.hpp"

namespace spec::column_arg_test {

struct Answer {
  int index;
  const char* value;
  std::vector<std::string> warnings = {};
};

struct Column {
  const char* cause;
  Type type;
  const char* input;
  Answer on_a2a3;
  Answer on_registers;
  bool saturate = false;
};

std::vector<Column> columns() {
  const std::string nan = "nan-order";
  const std::string assumed = "assumed-behaviour";
  const std::string as_float = "unsigned-as-float";
  return {
      {"a NaN after the maximum", Type::f32, "3 NaN 1", {2, "NaN", {nan}}, {0, "3", {nan}}},
      {"a NaN before the maximum", Type::f32, "1 NaN 5 2", {3, "NaN", {nan}}, {2, "5", {nan}}},
      {"a NaN in the first row", Type::f32, "NaN 1", {1, "NaN", {nan}}, {0, "NaN", {nan}}},
      {"a NaN payload", Type::f16, "0x7E01 0x3C00", {1, "0x7FFF", {nan, assumed}}, {0, "0x7E01", {nan}}},
      {"the sign of zero", Type::f16, "-0 +0", {0, "+0"}, {0, "-0"}},
      {"a u16 with its top bit set", Type::u16, "1 0x8001", {0, "1", {as_float}}, {1, "0x8001"}},
      {"a u32 with its top bit set", Type::u32, "1 0x80000001", {0, "1", {as_float}}, {1, "0x80000001"}},
      {"a u16 that spells NaN", Type::u16, "0x7C01 0", {1, "0x7FFF", {as_float, assumed}}, {0, "0x7C01"}},
      {"a u32 that spells NaN",
       Type::u32,
       "0x7F800001 0",
       {1, "0x7FFFFFFF", {as_float, assumed}},
       {0, "0x7F800001"}},
      {"saturated infinities", Type::f16, "inf inf inf", {2, "65504"}, {0, "inf"}, true},
      {"a saturated NaN", Type::f16, "5 NaN 1 0", {2, "1", {nan}}, {0, "5", {nan}}, true},
  };
}

/// Turns a float question about the maximum into the same one about the minimum.
Bytes negated(Type type, Bytes bytes) {
  const int size = oracle::size_of(type);
  for (int first = 0; first < std::ssize(bytes); first += size) {
    oracle::Bits bits = 0;
    for (int i = 0; i < size; ++i) bits |= oracle::Bits{bytes[first + i]} << (8 * i);
    if (!std::isnan(oracle::value_of(type, bits))) bytes[first + size - 1] ^= 0x80;
  }
  return bytes;
}

tilesim::ColumnReduce one_column(const oracle::Profile& profile, Type type, const Bytes& input) {
  tilesim::ColumnReduce reduce;
  reduce.target.profile = profile.name;
  reduce.dtype = oracle::name_of(type);
  reduce.rows = std::ssize(input) / oracle::size_of(type);
  reduce.cols = 1;
  return reduce;
}

void check_column(const Column& column, const oracle::Profile& profile, bool minimum) {
  INFO(column.cause << ", on " << profile.name << (minimum ? ", mirrored" : ""));
  const auto bytes = [&](const char* text) {
    return minimum ? negated(column.type, elements(column.type, text)) : elements(column.type, text);
  };
  const Answer& answer = profile.a2a3 ? column.on_a2a3 : column.on_registers;
  const Bytes input = bytes(column.input);
  tilesim::ColumnReduce reduce = one_column(profile, column.type, input);
  reduce.target.saturate = column.saturate;
  reduce.minimum = minimum;
  CHECK(tilesim::column_arg_reduce(reduce, input).indices == std::vector<std::int32_t>{answer.index});

  reduce.with_values = true;
  const tilesim::ColumnResult result = tilesim::column_arg_reduce(reduce, input);
  CHECK(result.status == tilesim::Status::pass);
  CHECK(result.indices == std::vector<std::int32_t>{answer.index});
  CHECK(result.values == bytes(answer.value));
  for (const std::string& id : answer.warnings) {
    INFO(id);
    CHECK(reports(result.diagnostics, id));
  }
  if (!profile.a2a3) CHECK_FALSE(reports(result.diagnostics, "unsigned-as-float"));
}

TEST_CASE("special values give each profile's own index and value", "[spec]") {
  for (const Column& column : columns()) {
    for (const oracle::Profile& profile : oracle::kProfiles) {
      check_column(column, profile, false);
      if (oracle::is_float(column.type)) check_column(column, profile, true);
    }
  }
}

TEST_CASE("the oracle itself gives those indices and values", "[oracle][self]") {
  for (const Column& column : columns()) {
    for (const oracle::Profile& profile : oracle::kProfiles) {
      INFO(column.cause << ", on " << profile.name);
      const Type type = column.type;
      const int s = oracle::size_of(type);
      const Bytes input = elements(type, column.input);
      const int rows = static_cast<int>(input.size()) / s;
      const Tile src{"src", type, rows, 32 / s, rows, 1};
      const Tile tmp{"tmp", type, 3, 32 / s, 3, 1, 1024};
      const Tile val{"val", type, 1, 32 / s, 1, 1, 2048};
      const Tile idx{"idx", s == 2 ? Type::i16 : Type::i32, 1, 32 / s, 1, 1, 3072};
      oracle::Machine machine{profile, false, column.saturate, blank_ub(profile)};
      for (int i = 0; i < std::ssize(input); ++i) machine.ub[src.at(i / s, 0) + i % s] = input[i];
      oracle::execute(machine, {Op::tcolargmax, {src, tmp}, {val, idx}});

      const Answer& answer = profile.a2a3 ? column.on_a2a3 : column.on_registers;
      CHECK(machine.get(idx, 0, 0) == static_cast<oracle::Bits>(answer.index));
      CHECK(slice(machine.ub, val.address, s) == elements(type, answer.value));
    }
  }
}

TEST_CASE("ties go to the first row", "[spec]") {
  for (const oracle::Profile& profile : oracle::kProfiles) {
    INFO(profile.name);
    const Bytes input = elements(Type::f32, "2 7 1 7 1");
    tilesim::ColumnReduce reduce = one_column(profile, Type::f32, input);
    CHECK(tilesim::column_arg_reduce(reduce, input).indices == std::vector<std::int32_t>{1});
    reduce.minimum = true;
    CHECK(tilesim::column_arg_reduce(reduce, input).indices == std::vector<std::int32_t>{2});
  }
}

constexpr std::pair<int, int> kRoundedRows[] = {{2048, 2048}, {2049, 2050}, {2051, 2052},
                                                {4095, 4096}, {4097, 4096}, {4098, 4100},
                                                {4099, 4100}, {4101, 4100}, {4102, 4104}};

TEST_CASE("only a2a3 rounds an index, and only when it widens it through f16", "[spec]") {
  for (const oracle::Profile& profile : oracle::kProfiles) {
    for (const auto& [row, rounded] : kRoundedRows) {
      // A row takes a whole block, and the destinations need room too.
      if ((row + 1) * 32 + 1024 > profile.ub_bytes) continue;
      const Bytes input = elements(Type::f16, std::to_string(row) + "*0 1");
      for (const bool with_values : {false, true}) {
        INFO("row " << row << " on " << profile.name << (with_values ? ", with values" : ""));
        tilesim::ColumnReduce reduce = one_column(profile, Type::f16, input);
        reduce.with_values = with_values;
        const tilesim::ColumnResult result = tilesim::column_arg_reduce(reduce, input);
        const int expected = profile.a2a3 && !with_values ? rounded : row;
        CHECK(result.status == tilesim::Status::pass);
        CHECK(result.indices == std::vector<std::int32_t>{expected});
        CHECK(reports(result.diagnostics, "index-rounded") == (expected != row));
      }
    }
  }
}

TEST_CASE("the oracle itself rounds indices away from zero", "[oracle][self]") {
  for (const auto& [row, rounded] : kRoundedRows) {
    CHECK(oracle::value_of(Type::f16, oracle::bits_of(Type::f16, row, oracle::Ties::away)) == rounded);
  }
}

TEST_CASE("the device reads a DN source as its transpose, and the manual does not", "[spec]") {
  const Instruction instruction{
      Op::tcolargmax,
      {with_layout({"src", Type::f32, 8, 8}, Layout::dn), {"tmp", Type::f32, 2, 8, 2, 8, 1024}},
      {{"idx", Type::i32, 1, 8, 1, 8, 2048}}};
  for (const oracle::Profile& profile : oracle::kProfiles) {
    // Element (2, 5) is the third of the sixth column.
    const Bytes ub = overlay(blank_ub(profile), instruction, {{"src", "42*0 1 21*0"}});
    for (const bool manual : {false, true}) {
      INFO(profile.name << (manual ? ", manual" : ", device"));
      const tilesim::RunResult result = simulate({profile, manual, false, ub}, instruction);
      CHECK(slice(result.ub, 2048, 32) ==
            elements(Type::i32, manual ? "0 0 0 0 0 2 0 0" : "0 0 5 0 0 0 0 0"));
      CHECK(result.status == (manual ? tilesim::Status::pass : tilesim::Status::fail));
      CHECK(reports(result.diagnostics, "dn-misread") == !manual);
    }
  }
}

TEST_CASE("a tmp that is too small corrupts the source behind it, on a2a3 only", "[spec]") {
  const Instruction instruction{Op::tcolargmax,
                                {{"src", Type::f32, 2, 64, 2, 64, 128}, {"tmp", Type::f32, 1, 32}},
                                {{"idx", Type::i32, 1, 64, 1, 64, 2048}}};
  for (const oracle::Profile& profile : oracle::kProfiles) {
    INFO(profile.name);
    const Bytes ub = overlay(blank_ub(profile), instruction, {{"src", "64*2 64*1"}});
    const tilesim::RunResult result = simulate({profile, false, false, ub}, instruction);
    CHECK(slice(result.ub, 2048, 256) == elements(Type::i32, profile.a2a3 ? "32*1 32*0" : "64*0"));
    CHECK(result.status == (profile.a2a3 ? tilesim::Status::fail : tilesim::Status::pass));
    for (const char* id : {"tmp-overrun", "operand-overlap", "tile-clobber"}) {
      INFO(id);
      CHECK(reports(result.diagnostics, id) == profile.a2a3);
    }
  }
}

}  // namespace spec::column_arg_test
