#include "cxx/compiler/kernels.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

namespace tilesim::compiler {
namespace {

bool needs_cube(const Tokens& tokens, Int word) {
  static constexpr std::array starts = {"TMATMUL", "TGEMV", "TileLeft", "TileRight",
                                        "TileAcc", "TPipe", "SYNCALL"};
  static constexpr std::array ends = {"ffts_cross_core_sync", "wait_flag_dev", "_intra_block"};
  const std::string_view name = tokens[word];
  if (tokens[word - 3] == "TileType") return name != "Vec";
  return std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); }) ||
         std::ranges::any_of(ends, [&](const char* end) { return name.ends_with(end); });
}

/// The token behind the `>` that goes with the `<` at `open`.
Int behind_angles(const Tokens& tokens, Int open) {
  Int at = open;
  for (Int depth = 0; at < tokens.size() && tokens[at] != ";" && tokens[at] != "{";
       at = std::max(at, tokens.partner(at)) + 1) {
    depth += tokens[at] == "<" ? 1 : tokens[at] == ">" ? -1 : 0;
    if (depth == 0) return at + 1;
  }
  return at;
}

/// The declarations at namespace scope in the user's files, by the names that they declare and use.
class Declarations {
 public:
  explicit Declarations(std::string_view text) : tokens_(text) {
    for (Int at = 0; at < tokens_.size();) at = read(at);
  }

  [[nodiscard]] std::map<std::string, bool> kernels() {
    while (!tainted_.empty()) {
      const std::vector<std::size_t>& users = users_[tainted_.back()];
      tainted_.pop_back();
      for (const std::size_t user : users) taint(user);
    }
    std::map<std::string, bool> result;
    for (const Declaration& each : all_) {
      if (!each.kernel.empty()) result[std::string(each.kernel)] |= each.needs_cube;
    }
    return result;
  }

 private:
  struct Declaration {
    std::vector<std::string_view> names;
    std::string_view kernel;
    bool needs_cube = false;
  };

  void taint(std::size_t position) {
    if (std::exchange(all_[position].needs_cube, true)) return;
    std::ranges::copy_if(all_[position].names, std::back_inserter(tainted_),
                         [&](std::string_view name) { return seen_.insert(name).second; });
  }

  [[nodiscard]] bool is_of_a_library(Int token) const {
    const std::string_view file = tokens_.quoted_file_of(token);
    return file.starts_with("\"/usr/")
               ? !file.starts_with("\"/usr/src/") && !file.starts_with("\"/usr/local/src/")
               : file.find("/include/c++/") != std::string_view::npos ||
                     file.find("/compat/pto/") != std::string_view::npos;
  }

  [[nodiscard]] bool is_declared(Int word) const {
    static const std::set<std::string_view> others = {"__attribute__", "decltype",      "noexcept", "alignas",
                                                      "operator",      "static_assert", "const"};
    const std::string_view next = tokens_[word + 1];
    return !others.contains(tokens_[word]) &&
           (tokens_[word - 1] == "struct" || tokens_[word - 1] == "class" || next == "(" || next == "=" ||
            next == ";");
  }

  /// Returns the start of the next one.
  Int read(Int first) {
    Declaration own;
    Int at = first;
    bool is_scope = false;
    for (bool is_head = true;
         at < tokens_.size() && tokens_[at] != ";" && tokens_[at] != "{" && tokens_[at] != "}";) {
      is_scope |= tokens_[at] == "namespace" || (tokens_[at] == "extern" && tokens_[at + 2] == "{");
      if (tokens_[at] == "__global__") own.kernel = tokens_[name_of_function(tokens_, at)];
      if (is_head && tokens_.is_word(at) && is_declared(at)) own.names.push_back(tokens_[at]);
      is_head &= tokens_[at] != "=";
      at = tokens_[at] == "template" && tokens_[at + 1] == "<" ? behind_angles(tokens_, at + 1)
                                                               : std::max(at, tokens_.partner(at)) + 1;
    }
    const Int end = (is_scope ? at : std::max(at, tokens_.partner(at))) + 1;
    if (is_scope || is_of_a_library(first)) return end;
    all_.push_back(std::move(own));
    for (Int word = first; word < end; ++word) {
      if (!tokens_.is_word(word)) continue;
      std::vector<std::size_t>& users = users_[tokens_[word]];
      if (users.empty() || users.back() + 1 != all_.size()) users.push_back(all_.size() - 1);
      if (needs_cube(tokens_, word)) taint(all_.size() - 1);
    }
    return end;
  }

  Tokens tokens_;
  std::vector<Declaration> all_;
  std::map<std::string_view, std::vector<std::size_t>> users_;
  std::vector<std::string_view> tainted_;
  std::set<std::string_view> seen_;
};

}  // namespace

Int name_of_function(const Tokens& tokens, Int from) {
  constexpr Int longest_head = 1000;
  Int name = Tokens::none;
  for (Int at = from, seen = 0;
       at < tokens.size() && seen < longest_head && tokens[at] != "{" && tokens[at] != ";"; ++seen) {
    if (tokens[at] == "(" && name != Tokens::none && tokens[name] != "__attribute__" &&
        tokens[name] != "__mix__")
      return name;
    if (tokens.is_word(at)) name = at;
    at = tokens[at] == "<" ? behind_angles(tokens, at) : std::max(at, tokens.partner(at)) + 1;
  }
  return Tokens::none;
}

std::map<std::string, bool> find_kernels(std::string_view preprocessed) {
  return Declarations(preprocessed).kernels();
}

}  // namespace tilesim::compiler
