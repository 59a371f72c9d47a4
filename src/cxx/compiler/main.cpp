// `tilesim-c++`. It preprocesses each source, rewrites its launches, and hands the result to the real
// compiler. A source that needs no change is compiled as it is.
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iomanip>
#include <sstream>

#include "base/text.hpp"
#include "console/console.hpp"
#include "cxx/compiler/chips.hpp"
#include "cxx/compiler/command_line.hpp"
#include "cxx/compiler/rewriter.hpp"
#include "data/outputs.hpp"
#include "data/signals.hpp"

namespace tilesim::compiler {
namespace {

using data::Path;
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

/// Returns the exit code. With `errors`, standard error goes to that file, and with `input`, standard input
/// comes from that one.
int run(Words words, const Path& errors = {}, const Path& input = {}) {
  data::Uninterrupted::give_way();
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  if (!errors.empty())
    ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(), O_WRONLY | O_CREAT, 0600);
  if (!input.empty()) ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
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
  data::Uninterrupted until_removed_;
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
    for (std::size_t i = 0; i < line_.items.size(); ++i) {
      if (line_.items[i].kind != Kind::source) continue;
      if (const int code = prepare(line_.items[i], Path(scratch_.path) / std::to_string(i)); code != 0)
        return code;
    }
    // By now the headers are known too.
    check_outputs();
    for (const auto& [file, rules] : dependencies_) {
      file == "-" ? console::Console::write_stdout(rules) : data::write_file(file, rules);
    }
    const int code = run(last_step(), {}, input_);
    if (code != 0 && out_of_reach_) console::Console::report(*out_of_reach_);
    return code;
  }

 private:
  /// The real compiler cannot do this, since it may see only a copy of a source.
  void check_outputs() const {
    for (const Item& item : line_.items) {
      if (item.is_file() || item.words[0] == "-include" || item.words[0] == "-imacros")
        data::protect(item.words.back());
    }
    data::Outputs outputs;
    for (const char* flag : {"-o", "-MF"}) {
      const std::string output = line_.value(flag);
      if (output != "-")
        outputs.claim_name(output,
                           line_.has("-E") ? data::OutputKind::preprocessed : data::OutputKind::program);
    }
  }

  /// Throws if the source is code for a device that depends on the chip.
  void check_chip_tests(const std::vector<std::string>& files) const {
    std::vector<SourceText> sources;
    for (const std::string& name : files) {
      const Path file = name == "<stdin>" ? input_ : Path(name);
      if (std::error_code ignored;
          std::filesystem::is_regular_file(file, ignored) && !name.starts_with(headers_.string()))
        sources.push_back({name, data::read_text(file, limits::preprocessed_bytes)});
    }
    for (const Item& item : line_.items) {
      const std::size_t equals = item.words.back().find('=');
      if (item.words[0] == "-D" && equals != std::string::npos)
        sources.push_back({"-D" + item.words[1].substr(0, equals), item.words[1].substr(equals + 1)});
    }
    const std::optional<Diagnostic> found = find_chip_test(sources);
    if (found && found->severity == Severity::error) throw Error(*found);
    if (found) console::Console::report(*found);
  }

  [[nodiscard]] bool wants_dependencies() const {
    return !line_.only_preprocesses() && (line_.has("-MD") || line_.has("-MMD"));
  }

  /// The compiler would derive the names of a rule's target and file from this.
  [[nodiscard]] Path object_of(const Path& source) const {
    return line_.has("-o") ? Path(line_.value("-o")) : source.filename().replace_extension(".o");
  }

  /// It writes only into the folder, since what the user's files may replace is not yet known.
  [[nodiscard]] Words first_step(const Path& source, const Path& copy) const {
    Words words = compiler_;
    for (const Item& item : line_.items) {
      const bool applies = item.kind == Kind::preprocessor || item.kind == Kind::general ||
                           (item.kind == Kind::dependencies && wants_dependencies());
      // Without its line markers, the copy would not name the files that it came from.
      if (applies && item.words[0] != "-MF" && item.words[0] != "-P") append(words, item.words);
    }
    if (wants_dependencies()) {
      if (!line_.has("-MT") && !line_.has("-MQ")) append(words, {"-MQ", object_of(source).string()});
      append(words, {"-MF", (copy.parent_path() / "rules").string()});
    }
    append(words, {"-include", (headers_ / "pto/tilesim/launch.hpp").string(), "-E", "-x", "c++",
                   source.string(), "-o", copy.string()});
    return words;
  }

  /// Preprocesses a source, and replaces it if it has anything to rewrite. Returns the compiler's exit code.
  int prepare(Item& source, const Path& folder) {
    const Path name = source.words[0];
    // The object file gets its name from this one's.
    const Path copy = folder / name.filename().replace_extension(".ii");
    data::make_folder(folder);
    if (name == "-") {
      input_ = folder / "input";
      data::write_file(input_, data::read_text("/dev/stdin", limits::preprocessed_bytes));
    }
    const int code = run(first_step(name, copy), folder / "errors", input_);
    const std::string errors = data::read_text(folder / "errors");
    // With -MG, the last step can do without a header.
    if (code != 0 && line_.only_preprocesses()) return 0;
    if (code != 0) {
      console::Console::remark(errors);
      if (errors.find("pto/npu/") != std::string::npos || errors.find("pto/comm/") != std::string::npos ||
          errors.find("runtime/rt") != std::string::npos)
        console::Console::report(diagnose(
            Id::unsupported,
            "the headers under pto/npu, pto/comm and runtime lie below the PTO API, and are not modelled"));
      return code;
    }
    const Rewritten result = rewrite(data::read_text(copy, limits::preprocessed_bytes));
    data::release(copy);
    for (const std::string& file : result.files) data::protect(file);
    // A list of dependencies is no code.
    if (!line_.has_chip && !line_.has("-M") && !line_.has("-MM")) check_chip_tests(result.files);
    if (line_.only_preprocesses()) return 0;
    if (wants_dependencies()) {
      dependencies_[line_.has("-MF") ? Path(line_.value("-MF")) : object_of(name).replace_extension(".d")] =
          data::read_text(folder / "rules");
    }
    if (!out_of_reach_) out_of_reach_ = result.out_of_reach;
    if (!result.text) return 0;
    console::Console::remark(errors);
    data::write_file(copy, *result.text);
    source = {Kind::input, {copy.string()}, "c++-cpp-output"};
    return 0;
  }

  [[nodiscard]] Words last_step() const {
    // clang warns of flags that nothing uses.
    const bool preprocesses = std::ranges::any_of(line_.items,
                                                  [](const Item& item) {
                                                    return item.is_file() &&
                                                           item.language != "c++-cpp-output" &&
                                                           item.language != "none";
                                                  }) ||
                              std::ranges::count(line_.items, "c++-cpp-output", &Item::language) == 0;
    Words words = compiler_;
    std::string language = "none";
    for (const Item& item : line_.items) {
      if (item.is_file() && item.language != language) append(words, {"-x", language = item.language});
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
  Path input_;                                ///< A copy of standard input, if that is a source.
  std::map<Path, std::string> dependencies_;  ///< The rules for make, by the file that they belong in.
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
