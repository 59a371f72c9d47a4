#include "golden/board_tests.hpp"

#include "data/outputs.hpp"

#include <set>

#include "base/text.hpp"

namespace tilesim::golden {
namespace {

constexpr std::size_t cases_per_test = 100;
constexpr const char* no_bounds = "nullptr, nullptr, 0, 0, 0";

constexpr std::string_view host_head = R"host(// Written by tilesim golden for {profile}.
// With TILESIM_CASES=DIR, each test reads its case's folder in DIR and leaves its dumps there, for
// `tilesim diff DIR`. Otherwise it uses the folder that gen_data.py makes.
#include <acl/acl.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

namespace {{

struct Argument {{
  size_t bytes;
  const char* input;   // Without one it starts as zeros.
  const char* golden;  // With one it is an output.
  const char* dump;
  size_t unsure_bytes;  // So many may differ from the golden. tilesim diff judges those.
  const char* low;      // With these two, each element may lie anywhere between its bounds.
  const char* high;
  size_t element_bytes;
  char kind;         // 'f', 'i' or 'u'.
  int64_t infinity;  // Its bits, in a float.
}};

// Orders the elements as integers. A NaN lies beyond the infinities.
int64_t rankAt(const Argument& argument, const std::vector<char>& bytes, size_t at) {{
  const int64_t sign = int64_t(1) << (8 * argument.element_bytes - 1);
  int64_t bits = 0;
  std::memcpy(&bits, &bytes[at], argument.element_bytes);
  return argument.kind == 'u' || bits < sign ? bits : argument.kind == 'i' ? bits - 2 * sign : sign - bits;
}}

bool readFile(const std::string& path, std::vector<char>& bytes) {{
  std::ifstream file(path, std::ios::binary);
  return file.read(bytes.data(), bytes.size()) && file.peek() == EOF;
}}

// Gives each element that lies within its bounds the golden's bytes. An unbounded one may be anything.
bool applyBounds(const std::string& path, const Argument& argument, const std::vector<char>& golden,
                 std::vector<char>& data) {{
  std::vector<char> low(argument.bytes);
  std::vector<char> high(argument.bytes);
  if (!readFile(path + argument.low, low) || !readFile(path + argument.high, high)) return false;
  for (size_t at = 0; at < argument.bytes; at += argument.element_bytes) {{
    if (std::memcmp(&low[at], &high[at], argument.element_bytes) == 0) continue;
    const int64_t least = rankAt(argument, low, at);
    const int64_t most = rankAt(argument, high, at);
    const int64_t own = rankAt(argument, data, at);
    if ((least <= own && own <= most) || (most == argument.infinity && least == -most))
      std::memcpy(&data[at], &golden[at], argument.element_bytes);
  }}
  return true;
}}

void runCase(const char* folder, const char* test, void (*launch)(void**, void*),
             const std::vector<Argument>& arguments) {{
  const char* const cases = std::getenv("TILESIM_CASES");
  const std::string path =
      cases != nullptr ? std::string(cases) + "/" + folder + "/" : std::string("../") + test + "/";
  std::vector<std::vector<char>> data;
  std::vector<std::vector<char>> goldens;
  for (const Argument& argument : arguments) {{
    data.emplace_back(argument.bytes);
    goldens.emplace_back(argument.bytes);
    ASSERT_TRUE(argument.input == nullptr || readFile(path + argument.input, data.back()))
        << path << argument.input << " is missing or has another size";
    ASSERT_TRUE(argument.golden == nullptr || readFile(path + argument.golden, goldens.back()))
        << path << argument.golden << " is missing or has another size";
  }}

  aclrtStream stream = nullptr;
  aclInit(nullptr);
  ASSERT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
  ASSERT_EQ(aclrtCreateStream(&stream), ACL_SUCCESS);
  std::vector<void*> memory(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {{
    const size_t bytes = arguments[i].bytes;
    ASSERT_EQ(aclrtMalloc(&memory[i], bytes, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
    ASSERT_EQ(aclrtMemcpy(memory[i], bytes, data[i].data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
  }}
  launch(memory.data(), stream);
  EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
  for (size_t i = 0; i < arguments.size(); ++i) {{
    const size_t bytes = arguments[i].bytes;
    EXPECT_EQ(aclrtMemcpy(data[i].data(), bytes, memory[i], bytes, ACL_MEMCPY_DEVICE_TO_HOST), ACL_SUCCESS);
    aclrtFree(memory[i]);
    if (arguments[i].golden == nullptr) continue;
    std::ofstream dump(path + arguments[i].dump, std::ios::binary);
    EXPECT_TRUE(dump.write(data[i].data(), bytes).flush().good()) << "cannot write " << path << arguments[i].dump;
    EXPECT_TRUE(arguments[i].low == nullptr || applyBounds(path, arguments[i], goldens[i], data[i]))
        << "the bounds in " << path << " are missing or have another size";
    size_t differing = 0;
    for (size_t at = 0; at < bytes; ++at) differing += data[i][at] != goldens[i][at];
    EXPECT_LE(differing, arguments[i].unsure_bytes) << "bytes differ from " << path << arguments[i].golden;
  }}
  aclrtDestroyStream(stream);
  aclrtResetDevice(0);
  aclFinalize();
}}

}}  // namespace
)host";

constexpr std::string_view data_script = R"py(#!/usr/bin/env python3
"""Written by tilesim golden. Copies each test's data into the current folder."""

import shutil
from pathlib import Path

# The vendor's runner copies this script alone into its build folder.
source = Path("../testcase/{name}/data")
if not source.is_dir():
    source = Path(__file__).parent / "data"
for case in source.iterdir():
    shutil.copytree(case, case.name, dirs_exist_ok=True)
)py";

std::string identifier(std::string_view name) {
  std::string word(name);
  std::ranges::replace_if(
      word, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0; }, '_');
  return word;
}

/// The bytes of an output in which a sound board may differ, beyond its bounds.
Int unsure_bytes(const Json& output, const std::string& golden) {
  Int bytes = 0;
  for (const char* key : {"undefined_bytes", "approximate_bytes"}) {
    if (key == std::string_view("approximate_bytes") && output.contains("bounds")) continue;
    for (const Json& range : output.at(key)) bytes += range[1].get<Int>() - range[0].get<Int>();
  }
  const Array values = {parse_elem(output.at("dtype").get<std::string>()),
                        Blob::copy_of({reinterpret_cast<const std::uint8_t*>(golden.data()), golden.size()})};
  const Int size = size_of(values.elem);
  for (Int i = 0; i < values.count() && output.at("nan_bits_assumed") == true; ++i)
    bytes += values.at(i) == low_bits(~Bits{0}, 8 * size - 1) ? size : 0;
  return bytes;
}

class BoardTest {
 public:
  BoardTest(Path root, std::string name, const std::string& profile)
      : root_(std::move(root)),
        name_(std::move(name)),
        host_(fmt::format(fmt::runtime(host_head), fmt::arg("profile", profile))),
        kernels_(fmt::format(
            "// Written by tilesim golden for {}.\n#include <pto/pto-inst.hpp>\n\nusing namespace pto;\n",
            profile)) {
    // A vendor's test is named as a class is.
    for (const std::string& word : split(name_, '_'))
      suite_ += word.empty() ? "" : static_cast<char>(std::toupper(word[0])) + word.substr(1);
  }

  void add(const GoldenCase& golden) {
    const std::string& folder = golden.record.name;
    is_for_cube_ = golden.entry.contains("core");
    std::string test = identifier(folder);
    while (!tests_.insert(test).second) test += "_again";
    std::vector<std::string> passed;
    std::string arguments;
    for (const Json& name : golden.entry.at("arguments")) {
      passed.push_back(fmt::format("(uint8_t*)memory[{}]", passed.size()));
      arguments += argument_text(golden, name, suite_ + "." + test);
    }
    const std::string space = fmt::format("{}::{}", name_, test);
    kernels_ += fmt::format(
        "\nnamespace {0} {{\n\n{1}\nvoid launch(void** memory, void* stream) {{ kernel<<<1, nullptr, "
        "stream>>>({2}); }}\n\n}}  // namespace {0}\n",
        space, golden.in_cpp, join(passed));
    host_ += fmt::format(
        "\nnamespace {0} {{\nvoid launch(void** memory, void* stream);\n}}\nTEST({1}, {2}) {{\n  "
        "runCase({3}, \"{1}.{2}\", {0}::launch, {{\n{4}  }});\n}}\n",
        space, suite_, test, Json(folder).dump(), arguments);
  }

  void write() {
    const Path folder = root_ / "board" / name_;
    data::make_folder(folder);
    files_.add(folder / (name_ + "_kernel.cpp"), kernels_);
    files_.add(folder / "main.cpp", host_);
    files_.add(folder / "gen_data.py", fmt::format(fmt::runtime(data_script), fmt::arg("name", name_)));
    files_.add(folder / "CMakeLists.txt",
               fmt::format("pto_{}_st({})\n", is_for_cube_ ? "cube" : "vec", name_));
    files_.commit();
  }

 private:
  /// Copies a file of the case beside the test, and returns its content.
  std::string copy(const GoldenCase& golden, const std::string& file, const std::string& test) {
    std::string content = data::read_text(root_ / golden.record.name / file, limits::global_memory_bytes);
    data::make_folder(root_ / "board" / name_ / "data" / test);
    files_.add(root_ / "board" / name_ / "data" / test / file, content);
    return content;
  }

  std::string bounds_text(const GoldenCase& golden, const Json& output, const std::string& test) {
    const Json& files = output.at("bounds");
    const Elem elem = parse_elem(output.at("dtype").get<std::string>());
    for (const char* key : {"low", "high"}) copy(golden, files.at(key), test);
    return fmt::format("{}, {}, {}, '{}', {:#x}", files.at("low").dump(), files.at("high").dump(),
                       size_of(elem),
                       is_float(elem)      ? 'f'
                       : is_unsigned(elem) ? 'u'
                                           : 'i',
                       is_float(elem) ? highest(elem) : 0);
  }

  std::string argument_text(const GoldenCase& golden, const std::string& name, const std::string& test) {
    const Json input = golden.entry.value("inputs", Json::object()).value(name, Json());
    const std::size_t bytes = input.is_null() ? 0 : copy(golden, input, test).size();
    const std::string first = input.is_null() ? "nullptr" : input.dump();
    for (const Json& output : golden.entry.at("outputs")) {
      if (output.at("name") != name) continue;
      const std::string wanted = copy(golden, output.at("golden"), test);
      return fmt::format("      {{{}, {}, {}, {}, {}, {}}},\n", wanted.size(), first,
                         output.at("golden").dump(), output.at("dump").dump(), unsure_bytes(output, wanted),
                         output.contains("bounds") ? bounds_text(golden, output, test) : no_bounds);
    }
    return fmt::format("      {{{}, {}, nullptr, nullptr, 0, {}}},\n", bytes, first, no_bounds);
  }

  Path root_;
  std::string name_;
  std::string host_;
  std::string kernels_;
  std::string suite_;
  bool is_for_cube_ = false;
  std::set<std::string> tests_;
  data::NewFiles files_;
};

/// Whether a test program that is there already runs any case but these.
bool runs_other_cases(const Path& program, const std::vector<const GoldenCase*>& cases) {
  constexpr std::string_view call = "  runCase(\"";
  std::error_code ignored;
  const std::string host =
      std::filesystem::exists(program / "main.cpp", ignored) ? data::read_text(program / "main.cpp") : "";
  data::release(program / "main.cpp");
  for (std::size_t at = host.find(call); at != std::string::npos; at = host.find(call, at)) {
    at += call.size();
    const std::string name = host.substr(at, host.find('"', at) - at);
    if (std::ranges::none_of(cases, [&](const GoldenCase* golden) { return golden->record.name == name; }))
      return true;
  }
  return false;
}

}  // namespace

std::vector<std::string> write_board_tests(const Path& root, const std::vector<GoldenCase>& cases,
                                           bool force) {
  // Each test program is for one profile and one instruction.
  std::map<std::pair<std::string, std::string>, std::vector<const GoldenCase*>> groups;
  for (const GoldenCase& golden : cases) {
    const std::string probes = golden.entry.contains("core") ? "cube_probes" : "probes";
    groups[{golden.record.profile, golden.entry.contains("assumption")
                                       ? probes
                                       : identifier(golden.entry.at("op").get<std::string>())}]
        .push_back(&golden);
  }
  std::vector<std::string> names;
  for (const auto& [key, group] : groups) {
    const std::string stem = fmt::format("tilesim_{}_{}", lower_case(key.first), key.second);
    for (std::size_t first = 0, part = 1; first < group.size(); ++part) {
      const std::string name = part == 1 ? stem : fmt::format("{}_{}", stem, part);
      std::error_code ignored;
      const Path program = root / "board" / name;
      if (std::filesystem::exists(program, ignored) && (!force || runs_other_cases(program, group))) continue;
      BoardTest test(root, name, key.first);
      for (const std::size_t end = std::min(first + cases_per_test, group.size()); first < end; ++first)
        test.add(*group[first]);
      test.write();
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace tilesim::golden
