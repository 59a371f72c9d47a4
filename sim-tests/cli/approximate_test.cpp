// Approximate results, tolerances, and binding a kernel in one line.
#include "cli/workspace.hpp"

namespace cli_test {

TEST_CASE("a result of exp stays approximate through later instructions, and a tolerance accepts it",
          "[cli]") {
  const Workspace dir;
  dir.write("k.pto",
            "!t = !pto.tile<1x8xf32, valid=1x2>\n%e = texp %x : !t -> !t\n%y = tadd %e, %e : (!t, !t) -> !t");
  dir.write("x.csv", "0,1");
  // 2e is 0x40ADF854, and exp(0) is exact.
  dir.write("near.csv", "2,0x40ADF856");
  const std::string run = "tilesim run k.pto --profile a5 --strict --in x=x.csv --expect y=near.csv";
  dir.expect(1, run, "[mismatch]");
  dir.expect(1, run + " --ulp 1", "[mismatch]");
  dir.expect(0, run + " --ulp 2", "[approximate]");
  dir.expect(0, run + " --rtol 1e-6 --json -", "\"approximate\": 1");
  dir.expect(1, run + " --atol 1e-8", "[mismatch]");
}

TEST_CASE("a wildcard generates the pointers that are left, and each block gets its index", "[cli]") {
  const Workspace dir;
  dir.write("k.pto", R"(func.func @k(%x: !pto.ptr<i32>, %y: !pto.ptr<i32>, %block: index) {
    %c16 = arith.constant 16 : index
    %at = arith.muli %block, %c16 : index
    %zero = pto.load_scalar %x[%at] : !pto.ptr<i32> -> i32
    %own = arith.index_cast %block : index to i32
    %sum = arith.addi %zero, %own : i32
    pto.store_scalar %sum, %y[%at] : !pto.ptr<i32>, i32
    return
  })");
  dir.write("y.csv", "0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1");
  dir.expect(
      0,
      "tilesim run k.pto --profile a5 --blocks 2 --in '*=gen:zeros' --in block=block:idx --expect y=y.csv");
}

TEST_CASE("a departure from the manual is reported only on data that it affects", "[cli]") {
  struct Departure {
    std::string trace;
    std::string affected;
    std::string plain;
    std::string says;
  };
  const std::vector<Departure> quirk_cases = {
      {"!t = !pto.tile<1x8xf32, valid=1x2>\n%y = tcvt %x : !t -> !pto.tile<1x8xi32, valid=1x2>", "3e9,1",
       "3,1", "the device gives 2147483647"},
      {"!t = !pto.tile<1x8xf32, valid=1x2>\n%y = trsqrt %x : !t -> !t", "1,4", "0,inf", "8 bits"},
      {"!t = !pto.tile<1x8xf32, valid=1x2>\n%y = tneg %x : !t -> !t", "nan,4", "1,4", "multiplies by -1"},
      {".const %k = 16777217 : i32\n!t = !pto.tile<1x8xi32, valid=1x2>\n%y = tsubs %x, %k : (!t, i32) -> !t",
       "0,0", "", "the manual -16777217"},
      {".const %k = 1 : i32\n!t = !pto.tile<1x64xi32, valid=1x2>\n"
       "pto.tcmps ins(%x, %k {cmpMode = #pto<cmp lt>} : !t, i32) outs(%y : !pto.tile<1x32xi8, valid=1x1>)",
       "0,1", "", "computes equality"},
      {"!t = !pto.tile<1x32xi8, valid=1x2>\n%y = tcvt %x : !t -> !pto.tile<1x32xf32, valid=1x2>", "1,2", "",
       "writes nothing"},
  };
  const Workspace dir;
  for (const Departure& each : quirk_cases) {
    dir.write("k.pto", each.trace);
    dir.write("x.csv", each.affected);
    dir.expect(1, "tilesim run k.pto --profile a2a3 --strict --in x=x.csv", each.says);
    dir.write("x.csv", each.plain);
    if (!each.plain.empty()) dir.expect(0, "tilesim run k.pto --profile a2a3 --strict --in x=x.csv");
  }
}

TEST_CASE("an index that leaves its tile is an error", "[cli]") {
  const Workspace dir;
  dir.write("k.pto",
            "pto.tgather ins(%x, %i : !pto.tile<1x8xf32>, !pto.tile<1x8xi32, valid=1x2>) outs(%y : "
            "!pto.tile<1x8xf32, valid=1x2>)");
  dir.write("inside.csv", "0,7");
  dir.write("outside.csv", "0,8");
  dir.expect(0, "tilesim run k.pto --profile a5 --in x=gen:normal --in i=inside.csv");
  dir.expect(1, "tilesim run k.pto --profile a5 --in x=gen:normal --in i=outside.csv", "[stray-index]");
}

}  // namespace cli_test
