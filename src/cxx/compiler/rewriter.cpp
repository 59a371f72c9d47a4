#include "cxx/compiler/rewriter.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "cxx/compiler/kernels.hpp"
#include "cxx/compiler/tokens.hpp"

namespace tilesim::compiler {
namespace {

constexpr Int none = Tokens::none;
constexpr Int longest_name = 200;

class Rewriter {
 public:
  Rewriter(std::string_view text, const Mixing& mixing) : text_(text), mixing_(mixing), tokens_(text) {}

  [[nodiscard]] std::vector<std::string> files() const { return tokens_.files(); }

  Rewritten run() {
    for (Int i = 0; i < tokens_.size(); ++i) {
      if (const auto edit = edits_.find(i); edit != edits_.end() && edit->second.drops_token) continue;
      if (opens_launch(i)) {
        i = rewrite_launch(i);
      } else if (tokens_[i] == "[") {
        drop_attribute(i);
      } else if (tokens_.is_word(i)) {
        mark_device_function(i);
        drop_inner_suffix(i);
        replace_profiling(i);
        drop_stand_in(i);
        drop_ratio(i);
        note_reach(i);
      }
    }
    for (const auto& [body, name] : bodies_) begin_body(body, name);
    if (!out_of_reach_) note_headers();
    return {edits_.empty() ? std::nullopt : std::optional(edited()), out_of_reach_,
            !edits_.empty() || has_api_};
  }

 private:
  struct Edit {
    std::string before;
    bool drops_token = false;
  };

  /// Clears the tokens [first, last], and puts `text` in their place.
  void replace(Int first, Int last, const std::string& text) {
    edits_[first].before += text;
    for (Int i = first; i <= last; ++i) edits_[i].drops_token = true;
  }

  [[nodiscard]] std::string edited() const {
    std::string result;
    std::size_t at = 0;
    for (const auto& [index, edit] : edits_) {
      result.append(text_.substr(at, tokens_.begin(index) - at)).append(edit.before);
      at = edit.drops_token ? tokens_.end(index) : tokens_.begin(index);
    }
    return result.append(text_.substr(at));
  }

  [[noreturn]] void fail_at(Int index, std::string_view problem) const {
    throw Error(tokens_.error_at(index, Id::syntax, fmt::format("this launch cannot be read: {}", problem),
                                 {"write it as kernel<<<blocks, nullptr, stream>>>(arguments)"}));
  }

  [[nodiscard]] bool opens_launch(Int i) const {
    return tokens_.spell(i, "<<<") && tokens_.end(i) == tokens_.begin(i + 1) && tokens_[i - 1] != "operator";
  }

  [[nodiscard]] bool is_name(Int i) const {
    static const std::set<std::string_view> keywords = {"return", "else",   "do",        "if",        "while",
                                                        "for",    "switch", "constexpr", "co_return", "void"};
    return tokens_.is_word(i) && !keywords.contains(tokens_[i]);
  }

  [[nodiscard]] bool is_closing(Int i) const { return tokens_.partner(i) != none && tokens_.partner(i) < i; }

  /// The `<` that goes with the `>` at `i`, or `none`.
  [[nodiscard]] Int start_of_template_arguments(Int i) const {
    for (Int depth = 0; i > floor_ && tokens_[i] != ";" && tokens_.partner(i) < i; --i) {
      if (is_closing(i)) {
        i = tokens_.partner(i);
      } else if (tokens_[i] == ">" && tokens_[i - 1] != "-") {
        ++depth;
      } else if (tokens_.spell(i - 1, "<<") || tokens_.spell(i - 1, "<=") || tokens_.spell(i - 1, ">=")) {
        // A shift, as in `k<1 << 4>`, or a comparison.
        --i;
      } else if (tokens_[i] == "<" && is_name(i - 1) && --depth == 0) {
        return i;
      }
    }
    return none;
  }

  /// The first token of the expression that ends before the launch's `<<<`.
  [[nodiscard]] Int start_of_callee(Int launch) const {
    for (Int i = launch - 1; i > floor_;) {
      if (tokens_[i] == ">") {
        i = start_of_template_arguments(i) - 1;
      } else if (is_closing(i) && tokens_[i] != "}") {
        i = tokens_.partner(i) - 1;
        // Brackets stand alone, as in `(*kernel)`, or behind what they apply to, as in `kernels[i]`.
        if (tokens_[i + 1] == "(" && !is_name(i) && tokens_[i] != ">" && tokens_[i] != "]") return i + 1;
      } else if (is_name(i)) {
        if (tokens_[i - 1] == "template") --i;
        const Int link = tokens_[i - 1] == "." ? 1 : tokens_.spell(i - 2, "->") || is_scope(i - 2) ? 2 : 0;
        if (link == 0) return i;
        i -= link + 1;
        if (is_scope(i + 1) && !is_name(i) && tokens_[i] != ">") return i + 1;
      } else {
        break;
      }
    }
    fail_at(launch, "no kernel's name stands before <<<");
  }

  [[nodiscard]] bool is_scope(Int i) const {
    return tokens_.spell(i, "::") && tokens_.end(i) == tokens_.begin(i + 1);
  }

  /// The launch's `>>>`. A template among its items may end so too, so it is the last that has a `(` behind
  /// it.
  [[nodiscard]] Int end_of_configuration(Int launch) const {
    Int found = none;
    bool has_arrows = false;
    for (Int i = launch + 3; i < tokens_.size() && tokens_[i] != ";" && !is_closing(i) && !opens_launch(i);
         i = std::max(i, tokens_.partner(i)) + 1) {
      has_arrows |= tokens_.spell(i, ">>>");
      if (tokens_.spell(i, ">>>(") && tokens_.partner(i + 3) != none) found = i;
    }
    if (found == none) fail_at(launch, has_arrows ? "no arguments follow its >>>" : "its <<< has no >>>");
    if (found == launch + 3) fail_at(launch, "it has no number of blocks");
    return found;
  }

  /// The first token of each argument, and then the one behind the closing bracket.
  [[nodiscard]] std::vector<Int> argument_starts(Int open, bool are_declarations = false) const {
    std::vector<Int> starts = {open + 1};
    std::vector<std::size_t> before_angles;
    for (Int i = open + 1; i < tokens_.partner(open); i = std::max(i, tokens_.partner(i)) + 1) {
      if (tokens_[i] == ",") starts.push_back(i + 1);
      if (tokens_[i] == "<" && tokens_.is_word(i - 1) && tokens_[i + 1] != "<" && tokens_[i + 1] != "=")
        before_angles.push_back(starts.size());
      // Those commas were a template's.
      if (tokens_[i] == ">" && tokens_[i - 1] != "-" && !before_angles.empty() &&
          (are_declarations || tokens_[i + 1] == "(" || tokens_[i + 1] == "{" || tokens_[i + 1] == ">" ||
           tokens_[i + 1] == "," || tokens_[i + 1] == ")" || is_scope(i + 1))) {
        starts.resize(before_angles.back());
        before_angles.pop_back();
      }
    }
    starts.push_back(tokens_.partner(open) + 1);
    return starts;
  }

  /// The parameters of the lambda that calls the kernel, and its arguments. A literal 0 and a list in braces
  /// need the kernel's own parameter to give them a type, so they move into the call.
  std::pair<std::string, std::string> forwarding(Int open) {
    const std::vector<Int> starts = argument_starts(open);
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    bool has_moved = false;
    for (std::size_t n = 0; n + 1 < starts.size(); ++n) {
      const Int first = starts[n];
      const Int last = starts[n + 1] - 2;
      const bool moves = first == last ? tokens_[first] == "0" || tokens_[first] == "__null"
                                       : tokens_[first] == "{" && tokens_.partner(first) == last;
      const bool is_pack = tokens_.spell(last - 2, "...");
      if (is_pack && n + 2 < starts.size()) return {"auto... tilesim_all", "tilesim_all..."};
      const std::string name = fmt::format("tilesim_{}", n);
      parameters.push_back(moves ? "int" : (is_pack ? "auto... " : "auto ") + name);
      arguments.push_back(moves ? tokens_.joined(first, last + 1) : name + (is_pack ? "..." : ""));
      has_moved |= moves;
    }
    if (!has_moved) return {"auto... tilesim_all", "tilesim_all..."};
    for (std::size_t n = 0; n < parameters.size(); ++n) {
      if (parameters[n] == "int") replace(starts[n], starts[n + 1] - 2, "0");
    }
    return {join(parameters), join(arguments)};
  }

  /// `k<<<items>>>(arguments)` becomes `launch("k", [&](auto... a) { k(a...); }, items)(arguments)`.
  Int rewrite_launch(Int launch) {
    const Int callee = start_of_callee(launch);
    const Int close = end_of_configuration(launch);
    const auto [parameters, arguments] = forwarding(close + 3);
    std::string name =
        tokens_.joined(callee, std::min(launch, callee + longest_name)).substr(0, longest_name);
    std::erase_if(name, [](char c) { return c == '"' || c == '\\' || c == '\n' || c == '?'; });
    edits_[callee].before += fmt::format(" ::tilesim::compat::launch(\"{}\", [&]({}) {{ ", name, parameters);
    replace(launch, launch + 2, fmt::format("({}); }}, ", arguments));
    replace(close, close + 2, ")");
    return floor_ = close + 2;
  }

  /// The `{` of the function whose declaration goes on here. `none` if that is no plain definition, or is
  /// constexpr.
  [[nodiscard]] Int start_of_body(Int from) const {
    constexpr Int longest_head = 1000;
    for (Int i = from - 1; i >= std::max<Int>(0, from - longest_head) && !is_one_of(i, {";", "{", "}"});
         --i) {
      if (is_one_of(i, {"constexpr", "consteval"})) return none;
    }
    for (Int i = from, seen = 0; i < tokens_.size() && seen < longest_head;
         i = std::max(i, tokens_.partner(i)) + 1, ++seen) {
      if (is_scope(i)) {
        ++i;
      } else if (tokens_[i] == "{") {
        return has_brackets(from, i) ? i : none;
      } else if (is_closing(i) || is_one_of(i, {";", ":", "try", "constexpr", "consteval"}) ||
                 (tokens_[i] == "=" && has_brackets(from, i))) {
        break;
      }
    }
    return none;
  }

  [[nodiscard]] bool is_one_of(Int i, std::initializer_list<std::string_view> choices) const {
    return std::ranges::count(choices, tokens_[i]) > 0;
  }

  [[nodiscard]] bool has_brackets(Int first, Int last) const {
    for (; first < last; ++first) {
      if (tokens_[first] == "(") return true;
    }
    return false;
  }

  /// Takes `__global__` or `__aicore__` out, and lets the function tell the runtime when it begins and ends.
  void mark_device_function(Int word) {
    if (!is_one_of(word, {"__global__", "__aicore__"})) return;
    replace(word, word, " ");
    mark_body(word + 1, tokens_[word] == "__global__");
  }

  void mark_body(Int from, bool is_entry) {
    const Int body = start_of_body(from);
    if (body == none) return;
    std::optional<Int>& name = bodies_[body];
    if (is_entry) name = name_of_function(tokens_, from);
  }

  /// The names of the parameters behind `open`. One that has none gets one.
  std::vector<std::string> parameter_names(Int open) {
    std::vector<std::string> names;
    const std::vector<Int> starts = argument_starts(open, true);
    for (std::size_t n = 0; n + 1 < starts.size(); ++n) {
      Int end = starts[n];
      bool has_type = false;
      for (; end + 1 < starts[n + 1] && tokens_[end] != "=" && tokens_[end] != "[";
           end = std::max(end, tokens_.partner(end)) + 1)
        has_type |= end > starts[n] &&
                    !is_one_of(end - 1, {"const", "volatile", "struct", "class", "enum", "typename"});
      if (end == starts[n] || (end == starts[n] + 1 && tokens_[starts[n]] == "void")) continue;
      const bool is_named =
          has_type && tokens_.is_word(end - 1) && !is_scope(end - 3) &&
          !is_one_of(end - 1, {"int", "long", "short", "char", "unsigned", "signed", "double", "const",
                               "volatile", "__restrict", "__restrict__"});
      const std::string name = is_named ? std::string(tokens_[end - 1]) : fmt::format("tilesim_{}", n);
      if (!is_named) edits_[end].before += " " + name;
      names.push_back(name + (tokens_.spell(end - (is_named ? 4 : 3), "...") ? "..." : ""));
    }
    return names;
  }

  /// Lets the function tell the runtime when it begins and ends. `name` is that of a `__global__` one.
  void begin_body(Int body, std::optional<Int> name) {
    const std::string frame = fmt::format(
        "{{ const ::tilesim::compat::DeviceFunction tilesim_function({}, __builtin_frame_address(0));",
        name.has_value());
    const auto kernel = mixing_.kernels.find(std::string(tokens_[name.value_or(none)]));
    if (kernel == mixing_.kernels.end() || tokens_.partner(body) == none) return replace(body, body, frame);
    const std::string begin = fmt::format("::tilesim::compat::begin_mixed_kernel({})", kernel->second);
    if (mixing_.copy == Mixing::Copy::only) return replace(body, body, fmt::format("{} {};", frame, begin));
    Int open = name.value_or(none);
    while (tokens_[open] != "(") ++open;
    const std::vector<std::string> names = parameter_names(open);
    std::vector<std::string> types;
    for (const std::string& each : names) {
      const std::string_view bare = std::string_view(each).substr(0, each.find('.'));
      types.push_back(fmt::format("decltype({}){}", bare, each.substr(bare.size())));
    }
    if (mixing_.copy == Mixing::Copy::for_vectors) {
      return replace(
          body, body,
          fmt::format("{} if ({}) return reinterpret_cast<void (*)({})>(::tilesim::compat::find_twin("
                      "::tilesim::compat::tilesim_twins, __PRETTY_FUNCTION__))({});",
                      frame, begin, join(types), join(names)));
    }
    // A function cannot name its own instance of a template, but it can name a class of its own. So its body
    // moves into one.
    std::vector<std::string> parameters;
    for (std::size_t i = 0; i < names.size(); ++i)
      parameters.push_back(fmt::format("{} {}", types[i], names[i].substr(0, names[i].find('.'))));
    replace(
        body, body,
        fmt::format(
            "{{ static constexpr const char* tilesim_name = __PRETTY_FUNCTION__; struct tilesim_cube {{ "
            "static const char* tilesim_kernel() {{ return tilesim_name; }} static void tilesim_body({}) {}",
            join(parameters), frame));
    replace(tokens_.partner(body), tokens_.partner(body),
            fmt::format("}} }}; static_cast<void>(&::tilesim::compat::Offer<tilesim_cube>::entry); "
                        "tilesim_cube::tilesim_body({}); }}",
                        join(names)));
  }

  /// `__mix__(1, 2)` states the ratio of cores that every mixed kernel has here.
  void drop_ratio(Int word) {
    if (tokens_[word] == "__mix__" && tokens_.partner(word + 1) == word + 5 && tokens_[word + 2] == "1" &&
        tokens_[word + 4] == "2")
      replace(word, word + 5, " ");
  }

  /// `TADD_IMPL` is `TADD`, unless the file has its own.
  void drop_inner_suffix(Int word) {
    constexpr std::string_view suffix = "_IMPL";
    const std::string_view name = tokens_[word];
    if (!has_api_ || !name.ends_with(suffix)) return;
    const std::string stem(name.substr(0, name.size() - suffix.size()));
    const auto [entry, is_new] = inner_names_.try_emplace(name, false);
    if (is_new)
      entry->second = tokens_[word - 1] != "void" && (name[0] == 'T' || name[0] == 'M') &&
                      api_.find(" " + stem + "(") != std::string_view::npos;
    if (entry->second) replace(word, word, stem);
  }

  /// `[[pto::last_use(...)]]`, which other compilers warn of, and `[aicore]`.
  void drop_attribute(Int open) {
    const Int close = tokens_.partner(open);
    const bool is_marker = tokens_[open + 1] == "aicore" && close == open + 2 && tokens_.is_word(close + 1);
    if (is_marker || (close != none && tokens_[open + 1] == "[" && tokens_[open + 2] == "pto" &&
                      tokens_[open + 5] == "last_use"))
      replace(open, close, " ");
    if (is_marker) mark_body(close + 1, false);
  }

  /// `asm volatile("MOV %0, PC" : "+l"(x))` reads a counter that no result depends on.
  void replace_profiling(Int word) {
    if (tokens_[word] != "asm" && tokens_[word] != "__asm__") return;
    const Int open = word + (tokens_.is_word(word + 1) ? 2 : 1);
    const std::string_view code = tokens_[open + 1];
    const bool reads_counter = code.starts_with("\"MOV %0, PC") || code.starts_with("\"MOV %0, SYS_CNT");
    if (reads_counter && tokens_[open + 4] == "(" && tokens_.partner(open + 4) != none &&
        tokens_.partner(open) != none) {
      replace(word, open + 3, " ::tilesim::compat::read_counter");
      replace(tokens_.partner(open + 4) + 1, tokens_.partner(open), "");
    } else if (!out_of_reach_ && (tokens_[open + 3] == "\"+l\"" || tokens_[open + 3] == "\"=l\"")) {
      out_of_reach_ = tokens_.error_at(word, Id::unsupported, "the device's assembly is not modelled");
    }
  }

  /// Files for a2a3 define the small float types themselves, since the vendor's compiler lacks them there.
  void drop_stand_in(Int word) {
    static const std::set<std::string_view> types = {"hifloat8_t",    "float8_e4m3_t",   "float8_e5m2_t",
                                                     "float8_e8m0_t", "float4_e2m1x2_t", "float4_e1m2x2_t"};
    const Int name = tokens_.partner(word + 2) + 1;
    if (has_api_ && tokens_[word] == "typedef" && tokens_[word + 1] == "struct" && name > word &&
        types.contains(tokens_[name]))
      replace(word, name, " ");
  }

  void note_reach(Int word) {
    const std::string_view name = tokens_[word];
    if (out_of_reach_) return;
    if ((is_one_of(word, {"GridPipe", "TMPipe", "TSync_Custom", "__mix__"}) && !edits_.contains(word)) ||
        name.starts_with("PTO_SYNCALL_"))
      out_of_reach_ = tokens_.error_at(
          word, Id::unsupported,
          fmt::format("{} is not modelled", name == "__mix__" ? "a ratio of cores other than 1 to 2" : name));
    if (!is_one_of(word,
                   {"__VEC_SCOPE__", "RegTensor", "MaskReg", "vlds", "vsts", "mem_bar", "CreatePredicate"}))
      return;
    out_of_reach_ = tokens_.error_at(
        word, Id::unsupported, fmt::format("{} lies below the PTO API, and is not modelled", tokens_[word]));
  }

  void note_headers() {
    const std::vector<std::string> files = tokens_.files();
    const auto inner = std::ranges::find_if(
        files, [](const std::string& file) { return file.find("/pto/comm/") != std::string::npos; });
    if (inner != files.end())
      out_of_reach_ = diagnose(
          Id::unsupported, fmt::format("the header {} lies below the PTO API, and is not modelled", *inner));
  }

  std::string_view text_;
  const Mixing& mixing_;
  Tokens tokens_;
  std::size_t end_of_api_ = text_.find("using hifloat8_t = tilesim::");
  bool has_api_ = end_of_api_ != std::string_view::npos;
  std::string_view api_ = text_.substr(0, end_of_api_);
  std::map<std::string_view, bool> inner_names_;  ///< Whether each stands for an instruction.
  std::map<Int, std::optional<Int>> bodies_;      ///< With its name, if it is an entry.
  std::map<Int, Edit> edits_;
  Int floor_ =
      none;  ///< The end of the last launch. No search goes back past it, so each token is seen a few times.
  std::optional<Diagnostic> out_of_reach_;
};

}  // namespace

Rewritten rewrite(std::string_view preprocessed, const Mixing& mixing) {
  Rewriter rewriter(preprocessed, mixing);
  Rewritten result = rewriter.run();
  std::set<std::string> seen;
  std::ranges::copy_if(rewriter.files(), std::back_inserter(result.files),
                       [&](const std::string& file) { return seen.insert(file).second; });
  return result;
}

}  // namespace tilesim::compiler
