// `tilesim-c++`, which stands in for the vendor's compiler.
#include "base/text.hpp"
#include "console/console.hpp"
#include "cxx/compiler/build.hpp"

namespace tilesim::compiler {
namespace {

constexpr std::string_view help =
    "Usage: tilesim-c++ [FLAGS] FILE...\n\n"
    "Compiles and links C++ kernels for tilesim. It takes the flags of the real compiler, which TILESIM_CXX "
    "names\n"
    "(default: c++), and those of the vendor's. The program then reads its flags from TILESIM_OPTIONS.\n\n"
    "  --print-bisheng-folder   print a folder that offers this command as bisheng, for the PATH\n"
    "  --launcher COMPILER ...  use this compiler, as CMake's CXX_COMPILER_LAUNCHER asks\n\n"
    "Example:\n  tilesim-c++ kernel.cpp main.cpp -o test && TILESIM_OPTIONS='--profile a2a3' ./test\n";

int run_words(Words words) {
  const char* const named = std::getenv("TILESIM_CXX");  // NOLINT(concurrency-mt-unsafe): there is one thread
  Words compiler = words_of("TILESIM_CXX", named == nullptr || trim(named).empty() ? "c++" : named);
  // It may name this very command, as it does where CXX is copied into it.
  ::unsetenv("TILESIM_CXX");  // NOLINT(concurrency-mt-unsafe)
  if (words.size() > 1 && words[0] == "--launcher") {
    compiler = {words[1]};
    words.erase(words.begin(), words.begin() + 2);
  }
  if (words == Words{"--help"} || words == Words{"--print-bisheng-folder"}) {
    console::Console::write_stdout(words[0] == "--help" ? std::string(help)
                                                        : (home() / "bin").string() + "\n");
    return 0;
  }
  return Build(std::move(compiler), words).run_all();
}

}  // namespace
}  // namespace tilesim::compiler

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only a report that fails can throw
  using tilesim::console::Console;
  tilesim::data::handle_interrupts();
  try {
    return tilesim::compiler::run_words({argv + 1, argv + argc});
  } catch (const tilesim::Error& error) {
    Console::report(error.diagnostic);
  } catch (const std::exception& error) {
    Console::report(tilesim::diagnose(tilesim::Id::bad_input, error.what()));
  }
  return 1;  // As a compiler does.
}
