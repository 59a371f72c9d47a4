#include "cpp/compiler.hpp"

namespace cpp_test {

/// A kernel, a host file that launches it, and a header that only the kernel includes.
struct Project : Workspace {
  Project() {
    write("src/value.h", "#define VALUE 7\n");
    write("src/kernel.cpp",
          "#include \"value.h\"\n#include <pto/pto-inst.hpp>\n"
          "extern \"C\" __global__ [aicore] void fill(__gm__ int* p) { if (block_idx) p[1] = VALUE; }\n");
    write("src/main.cpp",
          "#include <acl/acl.h>\nextern \"C\" __global__ void fill(__gm__ int* p);\n"
          "int main() {\n  void* p;\n  aclrtMalloc(&p, 8, ACL_MEM_MALLOC_HUGE_FIRST);\n"
          "  fill<<<2, nullptr, nullptr>>>((int*)p);\n  aclrtSynchronizeStream(nullptr);\n  return "
          "((int*)p)[1];\n}\n");
  }
};

TEST_CASE("tilesim-c++ behaves as a compiler does for make", "[cpp]") {
  const Project work;
  CHECK(work.expect(7,
                    "tilesim-c++ -Wall -Wpedantic src/kernel.cpp src/main.cpp && "
                    "TILESIM_OPTIONS=--profile=a5 ./a.out")
            .empty());
  work.expect(0,
              "tilesim-c++ -Werror -Isrc -DX -MMD -MP -c src/kernel.cpp && mkdir out && tilesim-c++ -Werror "
              "-Isrc -MD -c src/main.cpp -oout/m.o");
  CHECK(contains(work.read("kernel.d"), "src/value.h:"));
  CHECK((work.read("out/m.d").starts_with("out/m.o: ") && contains(work.read("out/m.d"), "src/main.cpp")));
  work.expect(0,
              "tilesim-c++ -MD -MT target -MF deps.txt -c src/main.cpp && test -s main.o && grep -q "
              "src/main.cpp deps.txt && head -1 deps.txt",
              "target: ");
  work.expect(7,
              "echo 'kernel.o \"out/m.o\"' > objects && tilesim-c++ @objects -o linked && "
              "TILESIM_OPTIONS=--profile=a5 ./linked");
  work.expect(0, "tilesim-c++ -E src/kernel.cpp | tail -1", "= 7;");
  work.expect(
      0, "tilesim-c++ -x c++ -fsyntax-only - < src/main.cpp && tilesim-c++ --version && tilesim-c++ --help",
      "TILESIM_CXX");

  work.write("wrong.cpp",
             "void k(int);\n#define RUN(x) k<<<1, \\\n 0>>>(x)\nvoid f() {\n  RUN(1); k\n<<<1>>>(\n0);\n  "
             "unknown();\n}\n");
  work.expect(1, "tilesim-c++ -c wrong.cpp", "wrong.cpp:8:");
  CHECK_FALSE(work.has("wrong.o"));
  work.write("open.cpp", "void k();\n\nvoid f() { k<<<1, 2(); }\n");
  work.expect(1, "tilesim-c++ -c open.cpp", "open.cpp:3:13: error: this launch cannot be read");
  work.write("inner.cpp", "#include <pto/comm/TPut.hpp>\n");
  work.expect(1, "tilesim-c++ -c inner.cpp", "are not modelled");
  work.expect(1, "tilesim-c++ -c missing.cpp", "missing.cpp");
  work.expect(1, "tilesim-c++ --cce-aicore-arch=dav-m200 -c src/kernel.cpp", "[unsupported]");
  work.expect(1, "TILESIM_CXX=no-such-compiler tilesim-c++ -c src/kernel.cpp", "TILESIM_CXX");
}

TEST_CASE("a CMake tree that names bisheng, with the vendor's flags and libraries, builds unchanged",
          "[cpp]") {
  const Project work;
  work.write("vendor/pto/pto-inst.hpp", "#error the vendor's header\n");
  work.write("CMakeLists.txt", R"cmake(cmake_minimum_required(VERSION 3.16)
set(CMAKE_C_COMPILER bisheng)
set(CMAKE_CXX_COMPILER bisheng)
project(tree)
add_compile_options(-O2 -std=c++17 -Wno-macro-redefined -Werror)
include_directories(vendor /unused/include)
add_library(kernel SHARED src/kernel.cpp)
target_compile_options(kernel PRIVATE -xcce -Xhost-start -Xhost-end "SHELL:-mllvm -cce-aicore-stack-size=0x8000"
                                      --cce-aicore-arch=dav-l300 --cce-pto-enable)
target_link_options(kernel PRIVATE --cce-fatobj-link)
add_executable(test_it src/main.cpp)
target_compile_options(test_it PRIVATE -xc++ --cce-aicore-arch=dav-l300 "SHELL:-include stdint.h")
target_link_directories(test_it PRIVATE /unused/lib64)
target_link_libraries(test_it PRIVATE kernel runtime stdc++ ascendcl m tiling_api platform c_sec dl nnopbase)
)cmake");
  work.expect(7,
              "PATH=$(tilesim-c++ --print-bisheng-folder):$PATH; unset CMAKE_CXX_COMPILER_LAUNCHER; cmake -B "
              "build && cmake --build build && TILESIM_OPTIONS='--json r.json' build/test_it");
  CHECK(work.json("r.json")["runs"][0]["profile"] == "kirinX90");
  work.expect(9, "sleep 1; echo '#define VALUE 9' > src/value.h; cmake --build build && build/test_it");
}

TEST_CASE("tilesim-c++ reads blanks in paths and the long output flag", "[cpp]") {
  const Project work;
  work.write("flags", "-MD -c my\\ src/main.cpp --output=\"it's.o\"\n");
  work.expect(0, R"(mv src 'my src'; ln -s /usr/bin/env 'my env'; TILESIM_CXX="'./my env'  $TILESIM_CXX" )"
                 "tilesim-c++ @flags");
  CHECK((work.has("it's.o") && contains(work.read("it's.d"), "main.cpp")));
  work.expect(1, "echo \"'a\" >open; tilesim-c++ @open", "open: it leaves a ' open");
}

TEST_CASE("tilesim-c++ replaces no source", "[cpp]") {
  const Project work;
  work.write("src/user.cpp", "#include \"table.inc\"\n");
  work.write("src/table.inc", "int table[4];\n");
  work.expect(0, "cp -r src before; ln -s src/main.cpp linked");
  for (const char* flags : {"-o src/main.cpp", "-c -o./src/../src/main.cpp", "-E --output=linked",
                            "-c -MD -MF src/main.cpp", "-S -o src/value.h", "-o src/kernel.cpp"})
    work.expect(1, fmt::format("tilesim-c++ src/main.cpp {}", flags), "would overwrite");
  for (const char* flags : {"-E -o src/table.inc", "-MM -o src/table.inc", "-c -MD -MF src/table.inc",
                            "-c -Wp,-MMD,src/table.inc", "-E -o src/main.cpp"})
    work.expect(1, fmt::format("tilesim-c++ src/user.cpp {}", flags), "would overwrite");
  work.expect(0, "diff -r src before");
  work.expect(0, "for again in 1 2; do tilesim-c++ -E src/user.cpp -o expanded.cpp || exit; done");
}

TEST_CASE("an interrupted tilesim-c++ leaves no scratch folder", "[cpp]") {
  const Project work;
  work.write("cc", "#!/bin/sh\nls tmp >seen; kill $PPID; exit 1\n");
  work.expect(
      128 + 15,
      "chmod +x cc; mkdir tmp; TMPDIR=$PWD/tmp TILESIM_CXX=./cc tilesim-c++ -c src/main.cpp; exit $?");
  CHECK((contains(work.read("seen"), "tilesim-") && std::filesystem::is_empty(work.path() / "tmp")));
}

}  // namespace cpp_test
