// The commands on kernels for the cube unit: looking inside, goldens, and what diff reads off a board's
// dumps.
#include "cli/board.hpp"
#include "support/matmul.hpp"

namespace cli_test {

TEST_CASE("a boxed tile is shown as its matrix, and each memory has a map", "[cli]") {
  const Workspace dir;
  dir.write("k.pto",
            support::Matmul{
                "f16", {"left", {16, 16}, {2, 3}}, {"right", {16, 16}, {3, 2}}, {"acc", {16, 16}, {2, 2}}}
                .text());
  dir.write("b.csv", "1,0\n0,1\n1,1\n");
  const std::string run = "tilesim run k.pto --profile a2a3 --in a=x.csv --in b=b.csv ";
  dir.expect(0, run + "--out right=r.csv --out acc=c.csv --map --json r.json", "L0C");
  CHECK(dir.read("r.csv") == dir.read("b.csv"));
  CHECK(dir.read("c.csv") == "3,7\n5,6\n");
  dir.expect(0, run + "--watch left | tr -s ' '", "3 4 2");
  std::set<std::string> memories;
  const nlohmann::json report = dir.json("r.json");
  for (const nlohmann::json& entry : report["runs"][0].at("tiles"))
    memories.insert(entry["memory"].get<std::string>());
  CHECK(memories == std::set<std::string>{"L0A", "L0B", "L0C", "L1"});
}

TEST_CASE("the suite of the cube unit is exact, and no result rests on what the memories held", "[faults]") {
  const Workspace dir;
  dir.expect(0,
             "tilesim golden --profile a2a3,a5 --suite full --op "
             "tmatmul,tmatmul.acc,tmatmul.bias,tgemv,tgemv.acc,tgemv.bias -o g && "
             "sed -i '/^trace/a ub_fill = 255' g/*/golden.case.toml && tilesim check g --strict");
  const nlohmann::json index = dir.json("g/index.json");
  CHECK(index["cases"].size() > 500);
  for (const nlohmann::json& entry : index["cases"]) {
    INFO(entry["dir"]);
    for (const nlohmann::json& output : entry["outputs"]) CHECK(output.at("approximate_bytes").empty());
  }
}

TEST_CASE("diff says how a board's cube unit adds", "[cli]") {
  const Workspace dir;
  dir.expect(0, "tilesim golden --profile a2a3 --suite probes -o g");
  write_dumps(dir, [](const nlohmann::json& /*entry*/, std::string& /*bytes*/) {});
  const std::string healthy = dir.expect(0, "tilesim diff g");
  for (const char* seen :
       {"a group size of 16", "a group size of 4", "width of 53 bits", "ties to even", "start enter first"})
    CHECK(contains(healthy, seen));

  // This board adds 8 products at a time in 30 bits, and truncates.
  write_dumps(dir, [](const nlohmann::json& entry, std::string& bytes) {
    std::vector<float> values = support::values_of<float>(tilesim::Bytes(bytes.begin(), bytes.end()));
    const std::string reading = entry.value("reading", "");
    if (reading == "group") std::fill(values.begin() + 8, values.end(), 0x1p24F);
    if (reading == "width") std::fill(values.begin() + 10, values.end(), 0.0F);
    if (reading == "rounding") values = {0x1p24F + 2, 0x1p24F, 0x1p24F, -0x1p24F - 2, -0x1p24F, -0x1p24F};
    if (!reading.empty()) std::memcpy(bytes.data(), values.data(), bytes.size());
  });
  const std::string other = dir.expect(1, "tilesim diff g");
  INFO(other);
  for (const char* seen : {"a group size of 8", "width of 30 bits", "rounding toward zero"})
    CHECK(contains(other, seen));
}

}  // namespace cli_test
