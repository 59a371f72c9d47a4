#include "cxx/compiler/command_line.hpp"
#include "cxx/compiler/chips.hpp"

#include <map>

#include "base/text.hpp"

namespace tilesim::compiler {
namespace {

using Kind = Item::Kind;

bool is_among(std::string_view word, std::string_view words) {
  return std::ranges::count(split(words, ' '), word) > 0;
}

/// The flags whose value may be the next word.
constexpr auto flags_with_values = std::to_array<std::pair<std::string_view, Kind>>({
    {"-I -D -U -include -imacros -isystem -iquote -idirafter -iprefix -iwithprefix -Xpreprocessor",
     Kind::preprocessor},
    {"-MF -MT -MQ", Kind::dependencies},
    {"-L -l -Xlinker -T -u -z", Kind::linker},
    {"-o", Kind::output},
    {"-x -mllvm -Xclang -Xassembler -target -isysroot -B --param --sysroot -arch --npu-arch", Kind::general},
});

/// `@FILE` stands for the words in that file.
void expand(const Words& words, int depth, Words& result) {
  require(depth <= limits::nesting, Id::limit, "the response files pass the nesting limit of {}",
          limits::nesting);
  for (const std::string& word : words) {
    if (word.starts_with('@')) {
      expand(words_of(word.substr(1), without_bom(data::read_text(word.substr(1)))), depth + 1, result);
    } else if (word == "--output" || word.starts_with("--output=")) {
      result.push_back("-o" + word.substr(std::min(word.size(), std::string_view("--output=").size())));
    } else if (word.starts_with("-Wp,-MD,") || word.starts_with("-Wp,-MMD,")) {
      const Words parts = split(word, ',');
      result.insert(result.end(), {parts[1], "-MF"});
      result.insert(result.end(), parts.begin() + 2, parts.end());
    } else {
      result.push_back(word);
    }
  }
}

/// A short flag is parted from its value, as in `-ofile`.
Item read_flag(Words::const_iterator& word, Words::const_iterator end) {
  for (const auto& [flags, kind] : flags_with_values) {
    if (is_among(*word, flags)) {
      require(word + 1 != end, Id::bad_input, "{} lacks its value", *word);
      ++word;
      return {kind, {word[-1], *word}};
    }
    for (const std::size_t size : {2U, 3U}) {
      if (is_among(word->substr(0, size), flags) && !word->starts_with("-u"))
        return {kind, {word->substr(0, size), word->substr(size)}};
    }
  }
  const Kind kind = is_among(*word, "-MD -MMD -MP -MG") || word->starts_with("-Wp,-M") ? Kind::dependencies
                    : is_among(*word, "-c -S -E -M -MM -fsyntax-only")                 ? Kind::output
                    : word->starts_with("-Wl,") || word->starts_with("-fuse-ld") ||
                            word->starts_with("-static") ||
                            is_among(*word, "-shared -rdynamic -pie -no-pie -s")
                        ? Kind::linker
                    : word->starts_with("-i") || word->starts_with("-Wp,") || word->starts_with("-nostdinc")
                        ? Kind::preprocessor
                        : Kind::general;
  return {kind, {*word}};
}

Item read_file(const std::string& name, const std::string& language) {
  const std::string extension = data::Path(name).extension().string();
  const std::string chosen = language == "cce"                                            ? "c++"
                             : language != "none"                                         ? language
                             : is_among(extension, ".cpp .cc .cxx .c++ .cp .C .CPP .cce") ? "c++"
                             : extension == ".ii"                                         ? "c++-cpp-output"
                             : is_among(extension, ".hpp .hh .hxx .h")                    ? "c++-header"
                             : extension == ".c"                                          ? "c"
                                                                                          : "none";
  return {is_among(chosen, "c++ c++-cpp-output") ? Kind::source
          : chosen == "c++-header"               ? Kind::header
                                                 : Kind::input,
          {name},
          chosen};
}

/// The macros of the chip that the user has not defined by hand. Without a chip, kernels still need two.
Item target_macros(const std::vector<Item>& items, const Chip* chip, std::optional<CoreType> core) {
  Words definitions =
      chip != nullptr ? chip->definitions(core.value_or(CoreType::vector)) : Words{"__CCE_AICORE__=1"};
  definitions.emplace_back(core == CoreType::cube ? "__DAV_CUBE__=1" : "__DAV_VEC__=1");
  if (core) definitions.emplace_back(core == CoreType::cube ? "__TILESIM_CORE__=2" : "__TILESIM_CORE__=1");
  Item macros = {Kind::preprocessor, {}};
  for (const std::string& definition : definitions) {
    const auto defines_it = [&](const Item& item) {
      return item.words[0] == "-D" && split(item.words[1], '=')[0] == split(definition, '=')[0];
    };
    if (std::ranges::none_of(items, defines_it)) macros.words.push_back("-D" + definition);
  }
  return macros;
}

bool is_of_the_vendor(const Words& flag) {
  return flag[0].starts_with("--cce-") || flag[0].starts_with("--npu-arch") ||
         is_among(flag[0], "-mllvm -Xhost-start -Xhost-end -Xaicore-start -Xaicore-end -fenable-matrix") ||
         (flag[0] == "-l" &&
          is_among(flag[1], "runtime runtime_camodel ascendcl tiling_api platform c_sec nnopbase"));
}

}  // namespace

Words words_of(const std::string& origin, std::string_view text) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char open_quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool was_in_word = std::exchange(is_in_word, open_quote != 0 || !trim({&c, 1}).empty());
    if (!is_in_word) continue;
    if (!was_in_word) words.emplace_back();
    if (c == '\\' && open_quote != '\'') {
      require(++at < text.size(), Id::bad_input, "{}: it ends in a backslash", origin);
      words.back() += text[at];
    } else if ((c == '"' || c == '\'') && (open_quote == 0 || open_quote == c)) {
      open_quote = open_quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  require(open_quote == 0, Id::bad_input, "{}: it leaves a {} open", origin, open_quote);
  return words;
}

CommandLine::CommandLine(const Words& words) {
  Words all;
  expand(words, 0, all);
  std::string language = "none";
  const Chip* by_hand = nullptr;
  Words targets;
  bool is_for_the_vendor = false;
  for (auto word = all.cbegin(); word != all.cend(); ++word) {
    if (!word->starts_with('-') || *word == "-") {
      items.push_back(read_file(*word, language));
      continue;
    }
    Item flag = read_flag(word, all.cend());
    const std::string& name = flag.words[0];
    if (name == "-x") language = flag.words[1];
    if (name.starts_with("--cce-aicore-arch=") || name.starts_with("--npu-arch"))
      targets.push_back(flag.words.back().substr(flag.words.back().find('=') + 1));
    if (name == "-D" && by_hand == nullptr) by_hand = chip_defining(flag.words[1]);
    if (name == "--cce-pto-auto-enable") items.push_back({Kind::preprocessor, {"-D", "__PTO_AUTO__"}});
    is_for_the_vendor |= language == "cce";
    if (name != "-x" && !is_of_the_vendor(flag.words)) items.push_back(std::move(flag));
  }
  if (has_cpp()) {
    const Chip* const chip = targets.empty() ? by_hand : &chip_named(targets[0]);
    for (const std::string& target : targets)
      require(&chip_named(target) == chip, Id::bad_input, "the flags name two chips, {} and {}", targets[0],
              target);
    has_chip = chip != nullptr;
    std::optional<CoreType> core;
    for (const std::string& target : targets) {
      if (!target.ends_with("-vec") && !target.ends_with("-cube")) continue;
      const CoreType named = target.ends_with("-vec") ? CoreType::vector : CoreType::cube;
      require(core.value_or(named) == named, Id::bad_input, "the flags name both a vector and a cube core");
      core = named;
    }
    const auto marks_cube = [](const Item& item) {
      return item.words[0] == "-D" && item.words[1].starts_with("__DAV_") &&
             split(item.words[1], '=')[0].ends_with("_CUBE__");
    };
    if (!core && std::ranges::any_of(items, marks_cube)) core = CoreType::cube;
    const auto names_both = [&](const std::string& target) {
      return !core && target != chip->profile && chip->has_cube();
    };
    if (std::ranges::any_of(targets, names_both)) {
      to_cube = {"-U__DAV_VEC__", fmt::format("-U{}_VEC__", chip->marker), "-D__DAV_CUBE__=1",
                 fmt::format("-D{}_CUBE__=1", chip->marker)};
      is_always_mixed = std::ranges::count(targets, chip->core) > 0;
    }
    // They come first, so that the user's -U still counts.
    if (Item macros = target_macros(items, chip, core); !macros.words.empty())
      items.insert(items.begin(), std::move(macros));
  }
  // A kernel that is clean for the vendor's compiler need not be for this one.
  if (is_for_the_vendor)
    std::erase_if(items, [](const Item& item) { return item.words[0].starts_with("-Werror"); });
}

bool CommandLine::has(std::string_view flag) const {
  return std::ranges::any_of(items, [&](const Item& item) { return item.words[0] == flag; });
}

std::string CommandLine::value(std::string_view flag) const {
  const auto last =
      std::find_if(items.rbegin(), items.rend(), [&](const Item& item) { return item.words[0] == flag; });
  return last == items.rend() ? "" : last->words.back();
}

bool CommandLine::links() const {
  return (has_any(Kind::source) || has_any(Kind::input)) && !only_preprocesses() && !has("-c") &&
         !has("-S") && !has("-fsyntax-only") && !has("-r");
}

}  // namespace tilesim::compiler
