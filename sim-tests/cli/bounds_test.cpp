// Bounds as users meet them: in run, in case files and chains, and from golden to diff.
#include "cli/board.hpp"
#include "support/matmul.hpp"

namespace cli_test {
namespace {

std::string model(const std::string& name) {
  return (support::source_dir() / "traces/models" / name).string();
}

std::vector<float> floats_in(const Workspace& dir, const std::string& name) {
  const std::string bytes = dir.read(name);
  return support::values_of<float>({bytes.begin(), bytes.end()});
}

}  // namespace

TEST_CASE("softmax and RMSNorm are bounded within 32 steps, and diff finds an exp that is 0.1% off",
          "[cli]") {
  const Workspace dir;
  const std::string profile = GENERATE("a2a3", "a5");
  const std::string flags = " --profile " + profile + " --in x=gen:normal --in rows=4";
  for (const std::string name : {"softmax.pto", "rmsnorm.pto"}) {
    dir.expect(0, "tilesim run " + model(name) + flags + " --bounds --json r.json",
               "the bounds of 1024 approximate elements");
    const nlohmann::json output = dir.json("r.json")["runs"][0]["outputs"][0];
    CHECK((output["unbounded"] == 0 && output["widest"] > 0 && output["widest_ulp"] <= 32));
  }

  dir.expect(0, "tilesim golden " + model("softmax.pto") + flags + " -o g");
  dir.expect(0, "cp g/softmax/high_golden.bin g/softmax/output.bin; tilesim diff g --strict",
             "they assume that divides");
  std::vector<float> board = floats_in(dir, "g/softmax/golden.bin");
  const float share = board[300];
  board[300] *= 1.001F;
  for (int i = 256; i < 512; ++i) board[i] /= 1 + 0.001F * share;
  write_values(dir, "g/softmax/output.bin", board);
  dir.expect(1, "tilesim diff g --html r.html", "; the bounds are ");
  CHECK(contains(dir.read("r.html"), "; the bounds are "));

  dir.expect(2, "cp g/softmax/input.bin g/softmax/low_golden.bin; tilesim diff g", "not written for it");
  dir.expect(2, "rm g/softmax/low_golden.bin; tilesim diff g", "the file of the low bounds is missing");
}

TEST_CASE("diff passes a matmul in another order, and fails one that drops a product of 256", "[cli]") {
  const Workspace dir;
  dir.write("case.pto", support::Matmul{.left = {"left", {16, 256}}, .right = {"right", {256, 16}}}.text());
  dir.expect(0, "tilesim golden case.pto --profile a5 --in a=gen:normal:1 --in b=gen:normal:2 -o g");
  const std::vector<float> a = floats_in(dir, "g/case/input1.bin");
  const std::vector<float> b = floats_in(dir, "g/case/input2.bin");
  const auto board = [&](bool drops) {
    std::vector<float> c(256);
    for (int i = 0; i < 256; ++i) {
      for (int k = 255; k >= 0; --k) {
        const float product = a[i / 16 * 256 + k] * b[k * 16 + i % 16];
        const bool is_dropped = drops && i == 100 && std::abs(product) > 0.2F && std::abs(product) < 0.5F;
        is_dropped ? void(drops = false) : void(c[i] += product);
      }
    }
    write_values(dir, "g/case/output.bin", c);
  };
  board(false);
  dir.expect(0, "! cmp -s g/case/golden.bin g/case/output.bin && tilesim diff g --strict");
  board(true);
  dir.expect(1, "tilesim diff g", "in 1 of 256 elements");
}

TEST_CASE("an unbounded element confirms nothing, and fails only under --strict if it differs", "[cli]") {
  const Workspace dir;
  dir.write("k.pto",
            "!t = !pto.tile<2x8xf32, valid=2x2>\n%r = tsqrt %x : !t -> !t\n%idx = tcolargmax %r : !t -> "
            "!pto.tile<1x8xi32, valid=1x2>");
  dir.write("x.csv", "4,4\n4,9\n");
  dir.write("other.csv", "1,1");
  dir.write("wrong.csv", "0,0");
  const std::string run = "tilesim run k.pto --profile a5 --in x=x.csv --bounds --expect idx=";
  dir.expect(0, run + "other.csv", "idx matches in 1 of 2 elements");
  dir.expect(1, run + "other.csv --strict", "in 1 element that no bounds can judge");
  dir.expect(1, run + "wrong.csv", "[mismatch]");

  dir.expect(0, "tilesim golden k.pto --profile a5 --in x=x.csv -o g", "so a board may choose row 0 or 1");
  dir.expect(0, healthy_board + "tilesim diff g --strict", "1 element is unbounded");
  write_values(dir, "g/k/output.bin", std::vector{1, 1});
  dir.expect(0, "tilesim diff g --json r.json", "that no bounds can judge");
  const nlohmann::json output = dir.json("r.json")["runs"][0]["outputs"][0];
  CHECK((output["ignored"] == 1 && output["unbounded"] == 1 && output["tolerated"] == 0));
  dir.expect(1, "tilesim diff g --strict");
}

TEST_CASE("bounds pass through the buffers of a chain, and through the FIFOs of a mixed kernel", "[cli]") {
  const Workspace dir;
  dir.expect(0,
             "cp -r " + model("") +
                 " m && sed -i '/^tolerance/d; s/^origin = .*/&\\nbounds = true/' m/*.toml && "
                 "tilesim check m/lm_head.case.toml m/attention.case.toml --profile a2a3,a5 --json r.json");
  const nlohmann::json report = dir.json("r.json");
  for (const nlohmann::json& run : report["runs"]) {
    const nlohmann::json& output = run["outputs"][0];
    INFO(output);
    CHECK(output["unbounded"] == 0);
    // The logits are approximate, but clearly apart.
    CHECK((output["name"] == "tokens" ? output["approximate"] == 0
                                      : output["tolerated"] > 0 && output["widest"] < 2e-3));
  }
}

}  // namespace cli_test
