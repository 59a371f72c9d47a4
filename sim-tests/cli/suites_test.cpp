// Goldens of every instruction, and what diff makes of a board's dumps.
#include <cstring>
#include <set>

#include "cli/board.hpp"
#include "machine/assumptions.hpp"

namespace cli_test {

using nlohmann::json;

TEST_CASE("the smoke suite of every instruction replays, whatever the UB held", "[faults]") {
  for (const std::string profile : {"a2a3", "a5", "kirinDev0000"}) {
    const Workspace dir;
    const std::string command = "tilesim golden --suite smoke --op all --profile " + profile;
    dir.expect(0, command + " -o g && tilesim check g --strict");
    dir.expect(0,
               "cp -r g before && sed -i '/^trace/a ub_fill = 60' g/*/golden.case.toml && tilesim check g "
               "--update && " +
                   healthy_board + "cp -r before/. g && tilesim diff g");
    const json index = dir.json("g/index.json");
    std::set<std::string> ops;
    std::string accepted;
    for (const json& entry : index["cases"]) {
      ops.insert(entry["op"].get<std::string>());
      if (entry["ptoas_accepts"] == true) accepted += " g/" + entry["dir"].get<std::string>() + "/kernel.pto";
    }
    CHECK(ops.size() > 80);
    if (profile == "kirinDev0000") continue;
    CHECK(std::ranges::count(accepted, ' ') * 10 > std::ssize(index["cases"]) * 8);
    CHECK(!contains(dir.expect(0, "tilesim lint --profile " + profile + accepted), "compiler-rejects"));
  }
}

TEST_CASE("a sweep takes attributes, scalars and the type of a conversion", "[cli]") {
  const Workspace dir;
  dir.write("x.csv", "0.5,1.5,2.5,-0.5\n");
  dir.expect(0,
             "tilesim golden --profile a5 --op tcvt --dtype f32 --to i32 --attr rmode=RINT,ROUND,FLOOR "
             "--input x.csv -o g",
             "3 cases");
  const std::map<std::string, std::vector<std::int32_t>> wanted = {
      {"RINT", {0, 2, 2, 0}}, {"ROUND", {1, 2, 3, -1}}, {"FLOOR", {0, 1, 2, -1}}};
  const json index = dir.json("g/index.json");
  for (const json& entry : index["cases"]) {
    write_values(dir, "want.bin", wanted.at(entry["attributes"]["rmode"]));
    CHECK(dir.read("g/" + entry["dir"].get<std::string>() + "/golden.bin").starts_with(dir.read("want.bin")));
  }
  dir.expect(0, "tilesim golden --profile a5 --op tmuls --dtype f32 --scalar 4 --input x.csv -o h");
  write_values<float>(dir, "want.bin", {2, 6, 10, -2});
  dir.expect(0, "cmp -n 16 want.bin h/*/golden.bin");
  dir.expect(2, "tilesim golden --profile a5 --op tadd --dtype f32 --shape 4x8 --attr rmode=RINT -o none",
             "rmode");
  dir.expect(2, "tilesim golden --profile a5 --op tad --suite smoke -o none", "tadd");
}

TEST_CASE("each assumption that a result can show has a probe, which a dead board does not confirm",
          "[faults]") {
  const Workspace dir;
  dir.expect(0, "tilesim golden --profile all --suite probes -o g");
  std::set<std::string> probed;
  write_dumps(dir, [&](const json& entry, std::string& bytes) {
    probed.insert(entry["assumption"].get<std::string>());
    bytes.assign(bytes.size(), 0);
  });
  // The excess of a store has no known bits, and the suites write no scalar code.
  using enum tilesim::Assumption;
  for (const auto unprobed : {wide_stores, scalar_floats}) CHECK(probed.emplace(describe(unprobed)).second);
  for (int i = 0; i < static_cast<int>(tilesim::Assumption::count); ++i) {
    const std::string sentence(describe(static_cast<tilesim::Assumption>(i)));
    INFO(sentence);
    CHECK(probed.contains(sentence));
  }
  CHECK(!contains(dir.expect(1, "tilesim diff g --json r.json"), "confirmed:"));
  const json report = dir.json("r.json");
  CHECK(std::ranges::none_of(report["runs"], [](const json& run) { return run["status"] == "pass"; }));
}

TEST_CASE("an approximate output passes within its bound, and fails one step outside it", "[cli]") {
  const Workspace dir;
  dir.expect(0, "tilesim golden --profile a5 --op texp --dtype f32 --shape 2x8 --data normal -o g");
  const int steps = dir.json("g/index.json")["cases"][0]["outputs"][0]["bound"]["steps"];
  for (const int off : {steps, -steps, steps + 1, -steps - 1}) {
    write_dumps(dir, [&](const json& /*entry*/, std::string& bytes) {
      std::int32_t value = 0;
      std::memcpy(&value, bytes.data(), sizeof value);
      value += off;
      std::memcpy(bytes.data(), &value, sizeof value);
    });
    dir.expect(std::abs(off) > steps ? 1 : 0, "tilesim diff g");
  }
}

TEST_CASE("diff says first what the failures share", "[cli]") {
  const Workspace dir;
  dir.expect(
      0, "tilesim golden --profile a5 --op tadd,tmul,tmax --dtype f32,i32 --shape 8x128,128x64,24x192 -o g");
  const auto expect_pattern = [&](const auto& change, const std::vector<std::string>& parts) {
    write_dumps(dir, change);
    const std::string printed = dir.expect(1, "tilesim diff g --html r.html");
    const std::string page = dir.read("r.html");
    for (const std::string& part : parts) {
      INFO(printed << part);
      CHECK(printed.find(part) < printed.find("FAIL"));
      CHECK(page.find(part) < page.find("FAIL"));
    }
  };
  expect_pattern(
      [](const json& /*entry*/, std::string& bytes) {
        for (std::size_t at = 148; at < bytes.size(); at += 256) bytes[at] |= 4;
      },
      {"always column 37 mod 64", "always bit 2, stuck at 1"});
  expect_pattern(
      [](const json& entry, std::string& bytes) {
        if (entry["valid_rows"] == 128) std::fill(bytes.end() - 256, bytes.end(), 0);
      },
      {"always a valid height of 128", "always in the last valid row"});
  expect_pattern(
      [](const json& entry, std::string& bytes) {
        if (entry["op"] == "tmul" && entry["dtype"] == "i32") bytes[0] ^= 3;
      },
      {"always the instruction tmul", "always the type i32"});
}

TEST_CASE("diff explains a column by the profile's own compare", "[cli]") {
  const Workspace dir;
  dir.write("data.csv", "32256\n1\n2\n3\n32256\n");
  dir.expect(0, "tilesim golden --profile a2a3 --dtype u16 --input data.csv -o g");
  write_dumps(dir, [](const json& /*entry*/, std::string& bytes) { bytes[0] = 0; });
  const std::string printed = dir.expect(1, "tilesim diff g");
  CHECK(contains(printed, "NaN"));
  CHECK(!contains(printed, "they tie"));
}

}  // namespace cli_test
