#include "cxx/compiler/chips.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "data/files.hpp"

namespace tilesim::compiler {
namespace {

constexpr std::array chips = {
    Chip{"a2a3", "dav-c220", 2201, 220, "__DAV_C220", false},
    Chip{"a5", "dav-c310", 3510, 310, "__DAV_C310", true},
    Chip{"kirin9030", "dav-l311", 3113, 311, "__DAV_L311", true},
    Chip{"kirinX90", "dav-l300", 3003, 300, "__DAV_L300", true},
    Chip{"kirinDev0000", "dav-l510", 5101, 510, "__DAV_L510", true},
};

/// Older compilers number a5 so.
int with_current_number(Int arch) {
  return arch == 3101 ? 3510 : static_cast<int>(std::clamp<Int>(arch, 0, 9999));
}

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// The end of the comment, literal, word or single character that starts at `at`.
std::size_t end_of_piece(std::string_view text, std::size_t at) {
  const auto past = [&](std::string_view end, std::size_t from) {
    return std::min(text.find(end, from), text.size() - end.size()) + end.size();
  };
  const std::string_view rest = text.substr(at);
  if (rest.starts_with("//")) return std::min(text.find('\n', at), text.size());
  if (rest.starts_with("/*")) return past("*/", at + 2);
  if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) return past("\n", at);
  std::size_t end = at + 1;
  if (rest[0] == '"' || rest[0] == '\'') {
    while (end < text.size() && text[end] != rest[0] && text[end] != '\n') end += text[end] == '\\' ? 2U : 1U;
    return std::min(end < text.size() && text[end] == '\n' ? end : end + 1, text.size());
  }
  while (is_word_character(rest[0]) && end < text.size() && is_word_character(text[end])) ++end;
  return end;
}

/// The words, literals, punctuation and line ends of a file that is not preprocessed.
std::vector<std::string_view> pieces_of(std::string_view text) {
  std::vector<std::string_view> pieces = {"\n", "\n"};
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    end = end_of_piece(text, at);
    const std::string_view piece = text.substr(at, end - at);
    if (piece == "\n" ||
        !(trim(piece).empty() || piece[0] == '\\' || piece.starts_with("//") || piece.starts_with("/*")))
      pieces.push_back(piece);
  }
  pieces.emplace_back("\n");
  return pieces;
}

bool is_one_of(std::string_view piece, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, piece) > 0;
}

bool names_a_chip(std::string_view word) {
  const bool is_marker = (word.starts_with("__DAV_C") || word.starts_with("__DAV_L")) && word.size() > 7 &&
                         std::isdigit(static_cast<unsigned char>(word[7])) != 0;
  return is_marker || word.starts_with("PTO_NPU_ARCH_") ||
         is_one_of(word, {"__NPU_ARCH__", "PTO_UBUF_SIZE_BYTES"});
}

/// The first piece whose value differs between the chips.
std::optional<std::string_view> first_test_in(const std::vector<std::string_view>& pieces) {
  std::string_view directive;
  for (std::size_t i = 2; i + 1 < pieces.size(); ++i) {
    const std::string_view before = pieces[i - 1];
    if (before == "\n") directive = pieces[i] == "#" ? pieces[i + 1] : "";
    if (is_one_of(before, {"define", "undef"})) continue;
    const bool is_pasted = pieces[i + 1] == "#" && is_one_of(pieces[i], {"__DAV_", "__DAV_C", "__DAV_L"});
    if (is_pasted || names_a_chip(pieces[i])) return pieces[i];
    if (pieces[i] != "__CCE_AICORE__") continue;
    std::size_t after = i + 1;
    while (pieces[after] == ")") ++after;
    const bool asks_if_defined = is_one_of(before, {"ifdef", "ifndef", "elifdef", "elifndef", "defined"}) ||
                                 (before == "(" && pieces[i - 2] == "defined");
    const bool asks_if_true = is_one_of(directive, {"if", "elif"}) &&
                              is_one_of(before, {"if", "elif", "!", "(", "&", "|"}) &&
                              is_one_of(pieces[after], {"\n", "&", "|"});
    if (!asks_if_defined && !asks_if_true) return pieces[i];
  }
  return std::nullopt;
}

Diagnostic located(const SourceText& source, std::string_view piece, Diagnostic found) {
  const std::string& text = source.text;
  const std::string_view before(text.data(), piece.data() - text.data());
  const std::size_t line_start = before.rfind('\n') + 1;
  place(found, {static_cast<int>(std::ranges::count(before, '\n')) + 1,
                static_cast<int>(before.size() - line_start) + 1, source.name});
  found.source_line = text.substr(line_start, text.find_first_of("\r\n", line_start) - line_start);
  return found;
}

/// The first `<<<` in a branch that needs `__CCE_AICORE__` to be undefined.
std::optional<std::string_view> first_launch_for_the_host(const std::vector<std::string_view>& pieces) {
  enum class Branch : std::uint8_t { any, device, host };
  std::vector<Branch> open;
  Int for_the_host = 0;
  for (std::size_t i = 2; i + 3 < pieces.size(); ++i) {
    if (for_the_host > 0 && pieces[i] == "<" && pieces[i + 1] == "<" && pieces[i + 2] == "<" &&
        pieces[i - 1] != "operator")
      return pieces[i];
    if (pieces[i] != "#" || pieces[i - 1] != "\n") continue;
    const std::string_view directive = pieces[i + 1];
    std::string line;
    for (++i; pieces[i] != "\n"; ++i) line += is_one_of(pieces[i], {"(", ")"}) ? "" : pieces[i];
    if (directive.starts_with("if")) {
      open.push_back(is_one_of(line, {"ifndef__CCE_AICORE__", "if!defined__CCE_AICORE__"}) ? Branch::host
                     : is_one_of(line, {"ifdef__CCE_AICORE__", "ifdefined__CCE_AICORE__"}) ? Branch::device
                                                                                           : Branch::any);
      for_the_host += open.back() == Branch::host ? 1 : 0;
    } else if (!open.empty() && (directive.starts_with("el") || directive == "endif")) {
      for_the_host -= open.back() == Branch::host ? 1 : 0;
      open.back() = open.back() == Branch::device && directive == "else" ? Branch::host : Branch::any;
      for_the_host += open.back() == Branch::host ? 1 : 0;
      if (directive == "endif") open.pop_back();
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Diagnostic> find_lost_launch(const std::vector<SourceText>& sources) {
  for (const SourceText& source : sources) {
    const auto mentions = [&](std::string_view word) { return source.text.find(word) != std::string::npos; };
    if (!mentions("__CCE_AICORE__") || !mentions("<<<")) continue;
    if (const auto launch = first_launch_for_the_host(pieces_of(source.text)))
      return located(
          source, *launch,
          with_severity(
              Severity::warning,
              diagnose(
                  Id::unsupported, "this launch is compiled out, since __CCE_AICORE__ is defined",
                  {"the host's code is compiled with the vector cores'; take the launch out of that #if"})));
  }
  return std::nullopt;
}

std::vector<std::string> Chip::definitions(CoreType type) const {
  std::vector<std::string> all = {fmt::format("__NPU_ARCH__={}", arch),
                                  fmt::format("__CCE_AICORE__={}", core_number)};
  if (marks_itself) all.push_back(fmt::format("{}__=1", marker));
  all.push_back(fmt::format("{}_{}__=1", marker, type == CoreType::cube ? "CUBE" : "VEC"));
  return all;
}

const Chip& chip_named(std::string_view target) {
  const int number =
      target.starts_with("dav-") ? with_current_number(parse_integer(target.substr(4)).value_or(0)) : 0;
  const auto* const found = std::ranges::find_if(chips, [&](const Chip& chip) {
    return chip.arch == number || target == chip.profile || target == chip.core ||
           target == fmt::format("{}-vec", chip.core) ||
           (chip.has_cube() && target == fmt::format("{}-cube", chip.core));
  });
  if (found == chips.end())
    fail(Id::unsupported, fmt::format("the target {} is not modelled", quote(target)),
         {"--cce-aicore-arch takes dav-c220 and dav-c310, each also with -vec or -cube, and dav-l311, "
          "dav-l300 and dav-l510",
          "--npu-arch takes dav-2201, dav-3510, dav-3113, dav-3003 or dav-5101"});
  return *found;
}

const Chip* chip_defining(std::string_view definition) {
  const std::vector<std::string> parts = split(definition, '=');
  const Int value = parse_integer(parts.back()).value_or(0);
  const auto* const found = std::ranges::find_if(chips, [&](const Chip& chip) {
    return (parts[0] == "__NPU_ARCH__" && with_current_number(value) == chip.arch) ||
           (parts[0] == "__CCE_AICORE__" && value == chip.core_number) ||
           (parts[0].starts_with(chip.marker) &&
            is_one_of(std::string_view(parts[0]).substr(chip.marker.size()), {"__", "_VEC__", "_CUBE__"}));
  });
  return found == chips.end() ? nullptr : found;
}

std::optional<Diagnostic> find_chip_test(const std::vector<SourceText>& sources) {
  std::optional<Diagnostic> found;
  bool is_for_the_device = false;
  for (const SourceText& source : sources) {
    const std::string& text = source.text;
    const auto mentions = [&](std::initializer_list<std::string_view> words) {
      return std::ranges::any_of(words,
                                 [&](std::string_view word) { return text.find(word) != std::string::npos; });
    };
    // The very test may have compiled the device's code out, so it is looked for in the text.
    is_for_the_device = is_for_the_device || mentions({"pto-inst.hpp", "__global__", "__aicore__"});
    if (found || !mentions({"__DAV_", "NPU_ARCH_", "__CCE_AICORE__", "PTO_UBUF_"})) continue;
    const std::optional<std::string_view> macro = first_test_in(pieces_of(text));
    if (!macro) continue;
    found =
        located(source, *macro,
                diagnose(Id::bad_input,
                         fmt::format("this depends on the chip through {}, but no flag names a chip", *macro),
                         {"compile with --cce-aicore-arch=dav-c220-vec for a2a3, or dav-c310-vec for a5"}));
  }
  if (found && !is_for_the_device) found->severity = Severity::warning;
  return found;
}

}  // namespace tilesim::compiler
