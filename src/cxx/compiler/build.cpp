#include "cxx/compiler/build.hpp"

#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <iomanip>
#include <sstream>

#include "base/text.hpp"
#include "console/console.hpp"
#include "cxx/compiler/rewriter.hpp"
#include "data/outputs.hpp"

namespace tilesim::compiler {
namespace {

using console::Console;
using data::Path;
using Kind = Item::Kind;

bool has_part(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool excludes_instrumentation(const std::string& flag) {
  return flag.starts_with("-fsanitize=") && (has_part(flag, "address") || has_part(flag, "thread") ||
                                             has_part(flag, "memory") || has_part(flag, "leak"));
}

/// The calls of ThreadSanitizer for each load and store, and no others. Vector code and LTO would hide some.
Words instrumentation(bool is_clang) {
  if (!is_clang)
    return {"-fsanitize=thread", "-fno-lto", "-Wno-tsan", "--param=tsan-instrument-func-entry-exit=0"};
  return {"-fsanitize=thread",
          "-fno-lto",
          "-fno-sanitize-thread-func-entry-exit",
          "-fno-sanitize-thread-atomics",
          "-fno-vectorize",
          "-fno-slp-vectorize",
          "-fno-addrsig",
          "-mllvm",
          "-tsan-instrument-read-before-write"};
}

}  // namespace

Path home() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

Build::Build(Words compiler, const Words& words) : compiler_(std::move(compiler)), line_(words) {
  if (!line_.has_cpp()) return;
  for (const std::string& word : compiler_)
    own_sanitizer_ = excludes_instrumentation(word) ? word : own_sanitizer_;
  for (const Item& item : line_.items)
    own_sanitizer_ = excludes_instrumentation(item.words[0]) ? item.words[0] : own_sanitizer_;
  std::ostringstream folder;
  folder << "-D__TILESIM_DIRECTORY__=" << std::quoted(std::filesystem::current_path().string());
  // Our headers come first, since the vendor's tree puts its own on the path. The vendor's compiler has the
  // keywords built in.
  Words first = {"-I",
                 headers_.string(),
                 "-I",
                 stand_ins_.string(),
                 folder.str(),
                 "-D__global__=",
                 "-D__aicore__=",
                 "-D__gm__="};
  // A compiler ignores -I for a folder that it also gets with -isystem, as it does from CMake.
  if (std::erase_if(line_.items, [&](const Item& item) {
        std::error_code ignored;
        return item.words[0] == "-isystem" && std::filesystem::equivalent(item.words[1], headers_, ignored);
      }) > 0)
    first.emplace_back("-D__TILESIM_SYSTEM_HEADERS__");
  // A kernel's scalar code must round alike on every host, and findings need the line tables.
  Words general = {"-std=gnu++17", "-ffp-contract=off", "-g1"};
  if (::isatty(STDERR_FILENO) != 0) general.emplace_back("-fdiagnostics-color");
  line_.items.insert(line_.items.begin(), {{Kind::preprocessor, first}, {Kind::general, general}});
}

int Build::run_all() {
  check_outputs();
  for (std::size_t i = 0; i < line_.items.size(); ++i) {
    if (line_.items[i].kind != Kind::source) continue;
    if (const int code = prepare(line_.items[i], Path(scratch_.path) / std::to_string(i)); code != 0)
      return code;
  }
  // By now the headers are known too.
  check_outputs();
  for (const auto& [file, rules] : dependencies_)
    file == "-" ? Console::write_stdout(rules) : data::write_file(file, rules);

  require(kernels_.empty() || line_.links() || std::ranges::count_if(line_.items, &Item::is_file) == 1 ||
              !line_.has("-o"),
          Id::bad_input, "-o cannot name the outputs of several files");
  int code = 0;
  for (auto kernel = kernels_.begin(); kernel != kernels_.end() && code == 0; ++kernel)
    code = compile_kernel(line_.items[*kernel]);
  for (auto kernel = kernels_.rbegin(); kernel != kernels_.rend() && !line_.links(); ++kernel)
    line_.items.erase(line_.items.begin() + static_cast<Int>(*kernel));
  if (code == 0 && (kernels_.empty() || std::ranges::any_of(line_.items, &Item::is_file)))
    code = run_and_relay(last_step());
  if (code != 0 && out_of_reach_) Console::report(*out_of_reach_);
  return code;
}

int Build::run_and_relay(const Words& words) const {
  const int code = run(words, errors_, input_);
  const std::string errors = data::read_text(errors_, limits::preprocessed_bytes);
  Console::remark(errors);
  if (code != 0 && has_part(errors, "ambiguous template specialization"))
    Console::remark(
        "tilesim: the vendor's compiler is a clang, which may accept this; try TILESIM_CXX=clang++\n");
  return code;
}

/// The real compiler cannot do this, since it may see only a copy of a source.
void Build::check_outputs() const {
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

/// Warns of code that is compiled out. Throws if the source is code for a device that depends on a chip, and
/// has none.
void Build::check_sources(const std::vector<std::string>& files) const {
  std::vector<SourceText> sources;
  for (const std::string& name : files) {
    const Path file = name == "<stdin>" ? input_ : Path(name);
    if (std::error_code ignored; !name.starts_with(headers_.string()) && !name.starts_with("/usr/include/") &&
                                 std::filesystem::is_regular_file(file, ignored))
      sources.push_back({name, data::read_text(file, limits::preprocessed_bytes)});
  }
  if (const std::optional<Diagnostic> lost = find_lost_launch(sources)) Console::report(*lost);
  if (line_.has_chip) return;
  for (const Item& item : line_.items) {
    const std::size_t equals = item.words.back().find('=');
    if (item.words[0] == "-D" && equals != std::string::npos)
      sources.push_back({"-D" + item.words[1].substr(0, equals), item.words[1].substr(equals + 1)});
  }
  const std::optional<Diagnostic> found = find_chip_test(sources);
  if (found && found->severity == Severity::error) throw Error(*found);
  if (found) console::Console::report(*found);
}

bool Build::wants_dependencies() const {
  return !line_.only_preprocesses() && (line_.has("-MD") || line_.has("-MMD"));
}

/// The compiler would derive the names of a rule's target and file from this.
Path Build::object_of(const Path& source) const {
  return line_.has("-o") ? Path(line_.value("-o")) : source.filename().replace_extension(".o");
}

/// What a source for the device needs before its first line.
Words Build::prelude() const {
  Words words = {"-include", (headers_ / "pto/tilesim/launch.hpp").string()};
  if (own_sanitizer_.empty()) words.emplace_back("-D__TILESIM_SEES_POINTERS__");
  return words;
}

/// It writes only into the folder, since what the user's files may replace is not yet known.
Words Build::first_step(const Path& source, const Path& copy, bool is_for_cube) const {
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
  append(words, {"-U__global__", "-U__aicore__", "-D__TILESIM_REWRITES__"});
  if (is_for_cube) append(words, line_.to_cube);
  append(words, prelude());
  append(words, {"-E", "-x", "c++", source.string(), "-o", copy.string()});
  return words;
}

/// The vendor's inner headers add nothing to `pto-inst.hpp`, and have many names. This makes those that the
/// text names, and returns whether any was new.
bool Build::stand_in_for_inner_headers(std::string_view text) {
  bool is_new = false;
  for (const std::string_view folder : {"pto/npu/", "pto/common/"}) {
    for (std::size_t at = text.find(folder); at != std::string_view::npos; at = text.find(folder, at + 1)) {
      const Path name = text.substr(at, text.find_first_of(" :,'\">\x1b\n", at) - at);
      std::error_code ignored;
      if (!name.has_extension() || has_part(name.native(), "..") ||
          std::filesystem::exists(headers_ / name, ignored) ||
          std::filesystem::exists(stand_ins_ / name, ignored))
        continue;
      data::make_folder((stand_ins_ / name).parent_path());
      data::write_file(stand_ins_ / name, "#include <pto/pto-inst.hpp>\n");
      stand_in_files_.push_back((stand_ins_ / name).string());
      is_new = true;
    }
  }
  return is_new;
}

int Build::preprocess(const Path& source, const Path& copy, bool is_for_cube) {
  for (;;) {
    const int code = run(first_step(source, copy, is_for_cube), errors_, input_);
    // The vendor's own header may have been found, and then shows in the line markers.
    if (!stand_in_for_inner_headers(data::read_text(code == 0 ? copy : errors_, limits::preprocessed_bytes)))
      return code;
  }
}

/// Preprocesses a source, and replaces it if it is for the device. Returns the compiler's exit code.
int Build::prepare(Item& source, const Path& folder) {
  const Path name = source.words[0];
  const bool is_raw = source.language != cpp_output;
  // The object file gets its name from this one's.
  const Path copy = folder / name.filename().replace_extension(".ii");
  data::make_folder(folder);
  if (name == "-") {
    input_ = folder / "input";
    data::write_file(input_, data::read_text("/dev/stdin", limits::preprocessed_bytes));
  }
  const int code = is_raw ? preprocess(name, copy) : 0;
  const std::string errors = is_raw ? data::read_text(errors_) : "";
  // With -MG, the last step can do without a header.
  if (code != 0 && line_.only_preprocesses()) return 0;
  if (code != 0) {
    Console::remark(errors);
    if (has_part(errors, "pto/comm/"))
      Console::report(diagnose(Id::unsupported,
                               "the headers under pto/comm serve several devices, and are not modelled"));
    return code;
  }
  const std::string text = data::read_text(is_raw        ? copy
                                           : name == "-" ? input_
                                                         : name,
                                           limits::preprocessed_bytes);
  Mixing mixing;
  if (const int failure =
          line_.only_preprocesses() ? 0 : prepare_cube_copy(is_raw ? name : "", copy, text, mixing);
      failure != 0)
    return failure;
  const Rewritten result = rewrite(text, mixing);
  data::release(copy);
  is_clang_ = has_part(text, "\"<command line>\"");
  for (const std::string& file : result.files) data::protect(file);
  // A list of dependencies is no code.
  if (is_raw && !line_.has("-M") && !line_.has("-MM")) check_sources(result.files);
  if (line_.only_preprocesses()) {
    // The text may come back to be compiled.
    if (result.is_for_the_device && line_.has("-E")) append(line_.items[0].words, prelude());
    return 0;
  }
  if (is_raw && wants_dependencies()) {
    std::string rules = data::read_text(folder / "rules");
    // The cube core's copy may include other headers.
    if (with_cube_copy_.contains(copy)) rules += data::read_text(folder / "cube/rules");
    for (const std::string& file : stand_in_files_)
      boost::replace_all(rules, file,
                         boost::replace_all_copy((headers_ / "pto/pto-inst.hpp").string(), " ", "\\ "));
    dependencies_[line_.has("-MF") ? Path(line_.value("-MF")) : object_of(name).replace_extension(".d")] =
        rules;
  }
  if (!out_of_reach_) out_of_reach_ = result.out_of_reach;
  if (!result.is_for_the_device) return 0;
  Console::remark(errors);
  data::write_file(copy, result.text ? *result.text : text);
  source = {Kind::input, {copy.string()}, std::string(cpp_output)};
  if (own_sanitizer_.empty() && has_part(text, "tilesim_hook_")) instrumented_.insert(copy);
  if (instrumented_.contains(copy) || with_cube_copy_.contains(copy))
    kernels_.push_back(static_cast<std::size_t>(&source - line_.items.data()));
  if (!own_sanitizer_.empty() && result.text) {
    Console::remark(
        fmt::format("tilesim: note: under {}, tilesim cannot see what {} does through plain pointers\n",
                    own_sanitizer_, name.string()));
  }
  return 0;
}

Words Build::kernel_step(const Path& copy, bool sees_pointers) const {
  Words words = compiler_;
  for (const Item& item : line_.items) {
    if (item.kind == Kind::general) append(words, item.words);
  }
  if (sees_pointers) append(words, instrumentation(is_clang_));
  append(words, {"-x", std::string(cpp_output), copy.string()});
  return words;
}

/// On its own, since the instrumentation must reach neither the other sources nor the linker.
int Build::compile_kernel(Item& source) {
  const Path copy = source.words[0];
  const Path object = Path(copy).replace_extension(".o");
  const bool sees_pointers = instrumented_.contains(copy);
  const bool has_two_copies =
      with_cube_copy_.contains(copy) &&
      (line_.links() || (line_.has("-c") && !line_.has("-S") && !line_.has("-fsyntax-only")));
  Words words = kernel_step(copy, sees_pointers);
  for (const Item& item : line_.items) {
    if (item.kind == Kind::output && !line_.links() && !has_two_copies) append(words, item.words);
  }
  if (has_two_copies) words.emplace_back("-fno-lto");
  if (line_.links() || has_two_copies) append(words, {"-c", "-o", object.string()});
  // Files for coverage and the like get the names that they would have had.
  if (line_.links() && !is_clang_)
    append(words, {"-dumpdir", (line_.has("-o") ? line_.value("-o") : "a") + "-", "-dumpbase",
                   copy.stem().string()});
  source = {Kind::input, {object.string()}, "none"};
  if (const int code = run_and_relay(words); code != 0 || !has_two_copies) return code;
  return add_cube_copy(copy, line_.links() ? object : object_of(copy), sees_pointers);
}

Words Build::last_step() const {
  // clang warns of flags that nothing uses.
  const auto has_language = [&](const auto& test) {
    return std::ranges::any_of(line_.items,
                               [&](const Item& item) { return item.is_file() && test(item.language); });
  };
  const bool preprocesses =
      has_language(
          [](const std::string& language) { return language != cpp_output && language != "none"; }) ||
      (kernels_.empty() && !has_language([](const std::string& language) { return language == cpp_output; }));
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

}  // namespace tilesim::compiler
