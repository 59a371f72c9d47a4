// A source sees the macros of the chip that it is compiled for, and is never compiled for none in silence.
#include "cpp/compiler.hpp"

namespace cpp_test {

/// Its exit code is what the kernel stores if the condition holds, and 0 otherwise.
std::string guarded_by(const std::string& condition) {
  return fmt::format(R"(#include <acl/acl.h>
#include <pto/pto-inst.hpp>
__global__ AICORE void mark(__gm__ int* p) {{
#if {}
  *p = 5;
#endif
}}
int main() {{
  void* p;
  aclrtMalloc(&p, 4, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(p, 4, 0, 4);
  mark<<<1, nullptr, nullptr>>>((int*)p);
  aclrtSynchronizeStream(nullptr);
  int stored = 0;
  aclrtMemcpy(&stored, 4, p, 4, ACL_MEMCPY_DEVICE_TO_HOST);
  return stored;
}}
)",
                     condition);
}

TEST_CASE("each flag for a chip defines its macros", "[cpp]") {
  const Workspace work;
  work.write("k.cpp",
             "#include <pto/pto-inst.hpp>\nIS __CCE_AICORE__ __NPU_ARCH__ PTO_UBUF_SIZE_BYTES\n"
             "#ifdef __DAV_C220_VEC__\nC220\n#endif\n#ifdef __DAV_C310__\nC310\n#endif\n");
  const auto macros = [&](const std::string& flags) {
    return work.expect(0, "tilesim-c++ -E -P k.cpp " + flags + " | sed -n '/^IS /,$p' | xargs");
  };
  for (const char* flag :
       {"--cce-aicore-arch=dav-c220-vec", "-xcce --npu-arch=dav-2201", "--npu-arch dav-2201"}) {
    CHECK(macros(flag).starts_with("IS 220 2201 "));
    CHECK(macros(flag).ends_with(" C220\n"));
  }
  CHECK(macros("--npu-arch=dav-3510").starts_with("IS 310 3510 "));
  CHECK(macros("--npu-arch=dav-3510").ends_with(" C310\n"));
  work.expect(1, "tilesim-c++ --npu-arch=dav-9999 -c k.cpp", "dav-2201");
}

TEST_CASE("a body under a chip's macro runs on that chip, and is missed on no other", "[cpp]") {
  const Workspace work;
  work.write("k.cpp", guarded_by("__CCE_AICORE__ >= 300"));
  CHECK(work.expect(5, "tilesim-c++ --npu-arch=dav-3510 k.cpp && TILESIM_OPTIONS=--strict ./a.out").empty());
  work.expect(1, "tilesim-c++ --npu-arch=dav-2201 k.cpp && TILESIM_OPTIONS=--strict ./a.out",
              "[empty-launch]");
  for (const char* condition : {"__CCE_AICORE__ >= 300", "defined(__DAV_C310__)", "__NPU_ARCH__ == 2201",
                                "defined PTO_NPU_ARCH_A5"}) {
    work.write("k.cpp", guarded_by(condition));
    work.expect(1, "tilesim-c++ -c k.cpp", "k.cpp:4:");
  }
  for (const char* flags : {"-P -c k.cpp", "-E k.cpp -o k.ii", "-x c++ -c - <k.cpp"})
    work.expect(1, fmt::format("tilesim-c++ {}", flags), "no flag names a chip");
  work.expect(1, "tilesim-c++ --npu-arch=dav-2201 --cce-aicore-arch=dav-c310-vec -c k.cpp", "two chips");
  work.write("k.cpp", guarded_by("CORE == 220"));
  work.expect(1, "tilesim-c++ -DCORE=__CCE_AICORE__ -c k.cpp", "no flag names a chip");
  work.write("k.cpp", "#define ON(core) __DAV_##core##_VEC__\n" + guarded_by("ON(C220)"));
  work.expect(1, "tilesim-c++ -c k.cpp", "no flag names a chip");
  work.write("k.cpp", guarded_by("defined(__CCE_AICORE__)"));
  work.expect(0, "tilesim-c++ k.cpp");
  for (const std::string profile : {"a2a3", "kirin9030"})
    CHECK(work.expect(5, "TILESIM_OPTIONS='--strict --profile " + profile + "' ./a.out").empty());
}

}  // namespace cpp_test
