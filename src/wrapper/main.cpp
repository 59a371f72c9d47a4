// `tilesim-c++`. It preprocesses each source, rewrites its launches, and hands the result to the real
// compiler. A source that needs no change is compiled as it is.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iomanip>
#include <sstream>

#include "base/text.hpp"
#include "cli/console.hpp"
#include "data/outputs.hpp"
#include "data/signals.hpp"
#include "rewrite/rewriter.hpp"
#include "wrapper/chips.hpp"
#include "wrapper/command_line.hpp"

namespace tilesim::wrapper {
namespace {

using harness::Path;
using Kind = Item::Kind;

constexpr std::string_view help =
    "Usage: tilesim-c++ [FLAGS] FILE...\n\n"
    "Compiles and links C++ kernels for tilesim. It takes the flags of the real compiler, which TILESIM_CXX "
    "names\n"
    "(default: c++), and those of the vendor's. The program then reads its flags from TILESIM_OPTIONS.\n\n"
    "  --print-bisheng-folder   print a folder that offers this command as bisheng, for the PATH\n"
    "  --launcher COMPILER ...  use this compiler, as CMake's CXX_COMPILER_LAUNCHER asks\n\n"
    "Example:\n  tilesim-c++ kernel.cpp main.cpp -o test && TILESIM_OPTIONS='--profile a2a3' ./test\n";

/// It holds the runtime and a link to the headers, in the build folder and when installed.
Path home() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

void append(Words& to, const Words& more) { to.insert(to.end(), more.begin(), more.end()); }

/// Returns the exit code. With `errors`, standard error goes to that file.
int run(Words words, const Path& errors = {}) {
  harness::Uninterrupted::give_way();
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  if (!errors.empty())
    ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    fail(Id::bad_input,
         fmt::format("cannot start the compiler {}: {}", quote(words[0]),
                     std::generic_category().message(error)),
         {"name one in TILESIM_CXX"});
  int status = 0;
  ::waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

class ScratchFolder {
 public:
  ScratchFolder() : path((std::filesystem::temp_directory_path() / "tilesim-XXXXXX").string()) {
    require(::mkdtemp(path.data()) != nullptr, Id::bad_input, "cannot make the folder {}", path);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path;

 private:
  harness::Uninterrupted until_removed_;
};

class Build {
 public:
  Build(Words compiler, const Words& words) : compiler_(std::move(compiler)), line_(words) {
    if (!line_.has_any(Kind::source)) return;
    std::ostringstream folder;
    folder << "-D__TILESIM_DIRECTORY__=" << std::quoted(std::filesystem::current_path().string());
    // Our headers come first, since the vendor's tree puts its own on the path. The vendor's compiler has the
    // keywords built in. A kernel's scalar code must round alike on every host.
    line_.items.insert(
        line_.items.begin(),
        {{Kind::preprocessor,
          {"-I", headers_.string(), folder.str(), "-D__global__=", "-D__aicore__=", "-D__gm__="}},
         {Kind::general, {"-std=gnu++17", "-ffp-contract=off"}}});
  }

  int run_all() {
    check_outputs();
    for (std::size_t i = 0; i < line_.items.size() && !line_.only_preprocesses(); ++i) {
      if (line_.items[i].kind != Kind::source) continue;
      if (const int code = prepare(line_.items[i], Path(scratch_.path) / std::to_string(i)); code != 0)
        return code;
    }
    // By now the headers are known too.
    check_outputs();
    const int code = run(last_step());
    if (code != 0 && out_of_reach_) cli::Console::report(*out_of_reach_);
    return code;
  }

 private:
  /// The real compiler cannot do this, since it may see only a copy of a source.
  void check_outputs() const {
    for (const Item& item : line_.items) {
      if (item.kind <= Kind::input || item.words[0] == "-include" || item.words[0] == "-imacros")
        harness::protect(item.words.back());
    }
    harness::Outputs outputs;
    for (const std::string& output : {line_.value("-o"), line_.value("-MF")}) {
      // Preprocessed text may well have a source's name.
      if (line_.only_preprocesses()) harness::require_unprotected(output);
      if (!line_.only_preprocesses() && output != "-")
        outputs.claim_name(output, harness::OutputKind::program);
    }
  }

  /// Throws if the source is code for a device that depends on the chip.
  void check_chip_tests(std::vector<std::string> files) const {
    std::erase_if(files, [&](const std::string& file) { return file.starts_with(headers_.string()); });
    const std::optional<Diagnostic> found = find_chip_test(files);
    if (found && found->severity == Severity::error) throw Error(*found);
    if (found) cli::Console::report(*found);
  }

  /// The compiler would derive these from the output, which is another file in the first step.
  [[nodiscard]] Words dependency_names(const Path& source) const {
    if (!line_.has("-MD") && !line_.has("-MMD")) return {};
    Path target = line_.has("-o") ? Path(line_.value("-o")) : source.filename().replace_extension(".o");
    Words words;
    if (!line_.has("-MT") && !line_.has("-MQ")) append(words, {"-MQ", target.string()});
    if (!line_.has("-MF")) append(words, {"-MF", target.replace_extension(".d").string()});
    return words;
  }

  /// Preprocesses a source, and replaces it if it has anything to rewrite. Returns the compiler's exit code.
  int prepare(Item& source, const Path& folder) {
    const Path name = source.words[0];
    // The object file gets its name from this one's.
    const Path copy = folder / name.filename().replace_extension(".ii");
    harness::make_folder(folder);
    Words words = compiler_;
    for (const Item& item : line_.items) {
      if (item.kind == Kind::preprocessor || item.kind == Kind::dependencies || item.kind == Kind::general)
        append(words, item.words);
    }
    append(words, dependency_names(name));
    append(words, {"-include", (headers_ / "pto/tilesim/launch.hpp").string(), "-E", "-x", "c++",
                   name.string(), "-o", copy.string()});
    const int code = run(words, folder / "errors");
    const std::string errors = harness::read_text(folder / "errors");
    if (code != 0) {
      cli::Console::remark(errors);
      if (errors.find("pto/npu/") != std::string::npos || errors.find("pto/comm/") != std::string::npos ||
          errors.find("runtime/rt") != std::string::npos)
        cli::Console::report(diagnose(
            Id::unsupported,
            "the headers under pto/npu, pto/comm and runtime lie below the PTO API, and are not modelled"));
      return code;
    }
    const rewrite::Rewritten result = rewrite::rewrite(harness::read_text(copy, limits::preprocessed_bytes));
    harness::release(copy);
    for (const std::string& file : result.files) harness::protect(file);
    if (!line_.has_chip) check_chip_tests(result.files);
    if (!out_of_reach_) out_of_reach_ = result.out_of_reach;
    if (!result.text && name != "-") return 0;
    cli::Console::remark(errors);
    if (result.text) harness::write_file(copy, *result.text);
    source = {Kind::input, {copy.string()}, "c++-cpp-output"};
    return 0;
  }

  [[nodiscard]] Words last_step() const {
    // clang warns of flags that nothing uses.
    const bool preprocesses = std::ranges::any_of(line_.items,
                                                  [](const Item& item) {
                                                    return item.kind <= Kind::input &&
                                                           item.language != "c++-cpp-output" &&
                                                           item.language != "none";
                                                  }) ||
                              std::ranges::count(line_.items, "c++-cpp-output", &Item::language) == 0;
    Words words = compiler_;
    std::string language = "none";
    for (const Item& item : line_.items) {
      if (item.kind <= Kind::input && item.language != language)
        append(words, {"-x", language = item.language});
      if (preprocesses || (item.kind != Kind::preprocessor && item.kind != Kind::dependencies))
        append(words, item.words);
    }
    if (line_.links())
      append(words,
             {"-L", home().string(), "-ltilesim_runtime", "-Xlinker", "-rpath", "-Xlinker", home().string()});
    return words;
  }

  Words compiler_;
  CommandLine line_;
  Path headers_ = std::filesystem::canonical(home() / "compat");
  ScratchFolder scratch_;
  std::optional<Diagnostic> out_of_reach_;
};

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
    cli::Console::write_stdout(words[0] == "--help" ? std::string(help) : (home() / "bin").string() + "\n");
    return 0;
  }
  return Build(std::move(compiler), words).run_all();
}

}  // namespace
}  // namespace tilesim::wrapper

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only a report that fails can throw
  using tilesim::cli::Console;
  tilesim::harness::handle_interrupts();
  try {
    return tilesim::wrapper::run_words({argv + 1, argv + argc});
  } catch (const tilesim::Error& error) {
    Console::report(error.diagnostic);
  } catch (const std::exception& error) {
    Console::report(tilesim::diagnose(tilesim::Id::bad_input, error.what()));
  }
  return 1;  // As a compiler does.
}
