#include "cxx/compiler/rewriter.hpp"

#include <random>

#include "cpp/compiler.hpp"
#include "oracle/cases.hpp"

namespace rewriter_test {

using support::contains;
using tilesim::compiler::rewrite;

/// `~` marks where a line may end. Each piece is valid with the declarations below.
struct Piece {
  std::string text;
  int value;  ///< What it adds to a kernel's record, or its number of blocks.
};

const std::string declarations = R"(#include <cstddef>
#include <acl/acl.h>
long total = 0;
void plain(int x, const int* p = nullptr) { total += 1 + x + (p != nullptr); }
namespace ns { void plain(int x, const int* = nullptr) { total += 2 + x; } }
template <class T> struct Box { static void run(int x, const int* = nullptr) { total += 3 + x; }
  template <int n> static void with(int x, const int* = nullptr) { total += n + x; } };
template <class T, int n> void sized(int x, const int* = nullptr) { total += n + x; }
void over(const char*) {}
void over(int x, const int* = nullptr) { total += 4 + x; }
template <class A, class B = A> int two() { return 2; }
struct Holder { decltype(&Box<int>::run) kernel; };
struct Out {};
template <class T> Out operator<<(Out out, Box<T>) { return out; }
#define PASTE(a, b) a##b
#define START(k, n) k<<<n, nullptr, nullptr>>>
)";

const std::vector<Piece> callees = {{"plain", 1},
                                    {"::~plain", 1},
                                    {"ns~::plain", 2},
                                    {"::ns::~plain", 2},
                                    {"Box<Box<int>>::run", 3},
                                    {"Box<~int>::template with<~5>", 5},
                                    {"sized<Box<Box<int>>,~6>", 6},
                                    {"sized<int, (3 > 2)>", 1},
                                    {"sized<void(int), 1 << 3>~", 8},
                                    {"sized<int, 1'0>", 10},
                                    {"sized<char, '>'>", 62},
                                    {"sized<int, (2 < 3) + (4 >> 1)>", 3},
                                    {"over", 4},
                                    {"PASTE(pla, in)", 1},
                                    {"(~plain)", 1},
                                    {"sized<int, 3 >= 2>", 1}};
const std::vector<Piece> pointers = {
    {"holder.kernel", 3}, {"(&holder)->kernel", 3}, {"(*holder.kernel)", 3}, {"table[0 < 1]", 3}};
const std::vector<Piece> configurations = {{"<<<1>>>", 1},
                                           {"~<<<~2,~nullptr,~nullptr~>>>~", 2},
                                           {"<<<two<Box<Box<int>>>(), 0>>>", 2},
                                           {"<< <4 >> 1, 0, 0>> >", 2},
                                           {"<<<(3 > 2) + 2, 32, nullptr>>>", 3}};
const std::vector<Piece> arguments = {
    {"(1, nullptr)", 1}, {"(~0,~0~)", 0},        {"(two<int, char>(),~NULL)", 2},
    {"({~}, {})", 0},    {"((1, 2) < 3, 0)", 1}, {"([] { return sizeof \"<<<\"; }(), 0)", 4}};
const std::vector<std::string> leads = {"", "if (total >= 0) ", "if (total < 0) {} else ", "{} ",
                                        "for (int i = 0; i < 1; ++i)~"};
const std::vector<std::string> noise = {"(void)\"k<<<1>>>(\\\" )\";",
                                        "(void)'\"';",
                                        "(void)R\"x(\n)\" k<<<1>>>();\n# 9 \"other\"\n)x\";",
                                        "(void)u8R\"(<<<)\";",
                                        "/* k<<<1>>>(); \" */",
                                        "// k<<<'\n",
                                        "operator<<<int>(Out(), Box<int>());",
                                        "(void)(1'000 << 1 < 0x1'F);",
                                        "(void)(two<Box<Box<int>>>() > 1);",
                                        "(void)L'<';"};

class Program {
 public:
  explicit Program(unsigned seed) : random_(seed) {}

  void add_noise() { body += lines(pick(noise)) + "\n"; }

  void add_launch() {
    const Piece callee = pick(random_() % 4 == 0 ? pointers : callees);
    const Piece configuration = pick(configurations);
    const Piece passed = pick(arguments);
    body += lines(pick(leads) + callee.text + configuration.text + passed.text + ";\n");
    total += Int{configuration.value} * (callee.value + passed.value);
    ++launches;
  }

  void add(int count) {
    for (int i = 0; i < count; ++i) random_() % 2 == 0 ? add_noise() : add_launch();
  }

  using Int = std::int64_t;
  std::string body;
  Int total = 0;
  int launches = 0;

 private:
  template <typename T>
  const T& pick(const std::vector<T>& from) {
    return from[random_() % from.size()];
  }

  std::string lines(const std::string& text) {
    std::string result;
    for (const char c : text) result += c != '~' ? std::string(1, c) : random_() % 2 == 0 ? "\n" : "";
    return result;
  }

  std::mt19937 random_;
};

TEST_CASE("the rewriter finds every launch and nothing else, and moves no line") {
  for (int seed = 0; seed < oracle::scaled(300); ++seed) {
    Program quiet(seed);
    for (int i = 0; i < 8; ++i) quiet.add_noise();
    INFO(quiet.body);
    CHECK_FALSE(rewrite(quiet.body).text);

    Program program(seed);
    program.add(8);
    INFO(program.body);
    const std::string text = rewrite(program.body).text.value_or(program.body);
    int launches = 0;
    for (std::size_t at = 0; (at = text.find("compat::launch(", at + 1)) != std::string::npos;) ++launches;
    CHECK(launches == program.launches);
    CHECK(std::ranges::count(text, '\n') == std::ranges::count(program.body, '\n'));
    CHECK_FALSE(rewrite(text).text);
  }
}

TEST_CASE("any cut of a program is rewritten, or refused at a line") {
  Program program(1);
  program.add(12);
  int refused = 0;
  for (std::size_t cut = 0; cut < program.body.size(); ++cut) {
    for (const std::string& part : {program.body.substr(0, cut), program.body.substr(cut)}) {
      const tilesim::Diagnostic failure = support::failure_of([&] { rewrite(part); });
      INFO(part);
      CHECK((failure.id == "no failure" || (failure.id == "syntax" && failure.line > 0)));
      refused += failure.id == "syntax" ? 1 : 0;
    }
  }
  CHECK(refused > 0);
  for (const auto& [text, reason] : {std::pair("k<<<1;", "no >>>"),
                                     {"k<<<1>>>;", "no arguments"},
                                     {"; <<<1>>>()", "no kernel's name"},
                                     {"k<<<>>>()", "no number"}}) {
    const tilesim::Diagnostic failure =
        support::failure_of([text = text] { rewrite(std::string("# 7 \"a \\\"b.cpp\" 2\n\n") + text); });
    CHECK(contains(failure.message, reason));
    CHECK(failure.file == "a \"b.cpp");
    CHECK(failure.line == 8);
  }
}

TEST_CASE("rewritten launches call the right kernel with the right arguments", "[cpp]") {
  Program program(2);
  program.add(200);
  const cpp_test::Workspace work;
  work.write("k.cpp",
             fmt::format("{}int main() {{\nHolder holder = {{Box<int>::run}};\ndecltype(holder.kernel) "
                         "table[2] = {{nullptr, holder.kernel}};\n"
                         "{}START(ns::plain, 2)(1);\nreturn total == {} ? 0 : 9;\n}}\n",
                         declarations, program.body, program.total + 6));
  work.expect(0, "tilesim-c++ -w k.cpp && TILESIM_OPTIONS='--profile a5' ./a.out");
}

// At a quadratic cost, each of these would take hours.
TEST_CASE("deep nests are rewritten in one pass") {
  constexpr std::size_t depth = 100000;
  for (const auto& [open, close] :
       {std::pair("[[pto::last_use(", ")]]"), {"k<<<1>>>({", "})"}, {"k<<<1>>>(", ")"}}) {
    std::string text;
    for (std::size_t i = 0; i < depth; ++i) text += open;
    for (std::size_t i = 0; i < depth; ++i) text += close;
    const std::string result = rewrite(text).text.value_or(text);
    CHECK((result != text && result.size() < 20 * text.size()));
  }
}

TEST_CASE("a source that is too large after preprocessing is refused", "[cpp]") {
  const cpp_test::Workspace work;
  work.write("cc", "#!/bin/sh\nfor last; do :; done; truncate -s 257M \"$last\"\n");
  work.expect(1, "chmod +x cc; TILESIM_CXX=./cc tilesim-c++ -c k.cpp", "limit of 256 MiB");
}

}  // namespace rewriter_test
