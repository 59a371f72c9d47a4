// What the failures of one `diff` have in common. A trait is named only if some case that passes lacks it.
#include <numeric>

#include "base/text.hpp"
#include "golden/board_diff.hpp"

namespace tilesim::golden {
namespace {

class Patterns {
 public:
  void add(const Json* entry, const Verdict& verdict) {
    if (verdict.record.status == Status::pass) passing_.push_back(entry);
    if (verdict.symptoms.count == 0) return;
    failing_.push_back(entry);
    failures_.push_back(&verdict);
    symptoms_.add(verdict.symptoms);
  }

  /// Whether the failures look like one fault.
  [[nodiscard]] bool share_a_symptom() const {
    Patterns trial = *this;
    trial.add_other_models();
    trial.add_places();
    trial.add_bits();
    return !trial.sentences_.empty();
  }

  /// The cases of each instruction that fails. Those of several are joined as long as they share a symptom.
  [[nodiscard]] std::vector<Patterns> groups() const {
    std::map<std::string, Patterns> by_op;
    for (std::size_t i = 0; i < failing_.size(); ++i)
      by_op[op_of(*failing_[i])].add(failing_[i], *failures_[i]);
    std::vector<Patterns> groups;
    for (auto& [op, own] : by_op) {
      std::ranges::copy_if(passing_, std::back_inserter(own.passing_),
                           [&, &op = op](const Json* entry) { return op_of(*entry) == op; });
      const auto alike = std::ranges::find_if(
          groups, [&, &own = own](const Patterns& group) { return group.with(own).share_a_symptom(); });
      alike == groups.end() ? void(groups.push_back(own)) : void(*alike = alike->with(own));
    }
    std::ranges::stable_sort(groups, std::greater(),
                             [](const Patterns& group) { return group.failing_.size(); });
    return groups;
  }

  /// One line for a group.
  [[nodiscard]] std::string summary() {
    std::vector<std::string> ops;
    for (const auto& [op, count] : tally(failing_, Json::json_pointer("/op")))
      ops.push_back(op.empty() ? "your own traces" : op);
    const std::vector<std::string> shared = all();
    return fmt::format("{} ({} of {}){}{}", join(ops), failing_.size(), failing_.size() + passing_.size(),
                       shared.empty() ? "" : ": ", join(shared, "; "));
  }

  std::vector<std::string> all() {
    if (failing_.size() < 2) return {};
    add_other_models();
    add_shared("op", "instruction");
    add_shared("dtype", "type");
    add_shared("mode", "mode");
    add_attributes();
    add_extent("valid_rows", "height");
    add_extent("valid_cols", "width");
    add_places();
    add_bits();
    return sentences_;
  }

 private:
  static std::string text_of(const Json& entry, const Json::json_pointer& key) {
    return entry.contains(key) && entry[key].is_string() ? entry[key].get<std::string>() : "";
  }

  static std::string op_of(const Json& entry) { return text_of(entry, Json::json_pointer("/op")); }

  [[nodiscard]] Patterns with(const Patterns& other) const {
    Patterns both = *this;
    for (std::size_t i = 0; i < other.failing_.size(); ++i) both.add(other.failing_[i], *other.failures_[i]);
    both.passing_.insert(both.passing_.end(), other.passing_.begin(), other.passing_.end());
    return both;
  }

  /// How many of the entries have each value.
  static std::map<std::string, Int> tally(const std::vector<const Json*>& entries,
                                          const Json::json_pointer& key) {
    std::map<std::string, Int> counts;
    for (const Json* entry : entries) ++counts[text_of(*entry, key)];
    return counts;
  }

  void add_other_models() {
    std::map<std::string, std::array<Int, 2>> counts;
    for (const Verdict* failure : failures_) {
      for (const std::string& model : failure->alike) ++counts[model][0];
      for (const std::string& model : failure->refusing) ++counts[model][1];
    }
    const auto best = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second[0]; });
    if (best == counts.end() || best->second[0] == 0 ||
        2 * (best->second[0] + best->second[1]) < length(failures_))
      return;
    std::vector<std::string> models;
    for (const auto& [model, count] : counts) {
      if (count == best->second) models.push_back(model);
    }
    sentences_.push_back(fmt::format(
        "the board gives the answer of {} in {} of the {} failures{}", join(models, " or "), best->second[0],
        failures_.size(),
        best->second[1] == 0 ? "" : fmt::format(", and that cannot run {} of the others", best->second[1])));
  }

  void add_shared(const std::string& name, std::string_view noun) {
    constexpr std::size_t most_listed = 6;
    const Json::json_pointer key("/" + name);
    const std::map<std::string, Int> failed = tally(failing_, key);
    std::map<std::string, Int> passed = tally(passing_, key);
    const bool spares_some =
        std::ranges::any_of(passed, [&](const auto& entry) { return !failed.contains(entry.first); });
    if (failed.contains("") || !spares_some || (name != "op" && failed.size() > 3)) return;
    std::vector<std::pair<std::string, Int>> worst(failed.begin(), failed.end());
    std::ranges::stable_sort(worst, std::greater(), &std::pair<std::string, Int>::second);
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < std::min(worst.size(), most_listed); ++i)
      parts.push_back(fmt::format("{} ({} of {})", worst[i].first, worst[i].second,
                                  worst[i].second + passed[worst[i].first]));
    sentences_.push_back(
        worst.size() <= most_listed
            ? fmt::format("always the {} {}", noun, join(parts, " or "))
            : fmt::format("{} fail, most often {}", counted(length(worst), noun), join(parts)));
  }

  void add_attributes() {
    const Json attributes = failing_[0]->value("attributes", Json::object());
    for (const auto& attribute : attributes.items()) {
      const Json::json_pointer key = Json::json_pointer("/attributes") / attribute.key();
      const std::map<std::string, Int> failed = tally(failing_, key);
      const bool spares_some = std::ranges::any_of(tally(passing_, key), [&](const auto& entry) {
        return !entry.first.empty() && !failed.contains(entry.first);
      });
      if (failed.size() == 1 && spares_some)
        sentences_.push_back(fmt::format("always with {} = {}", attribute.key(), failed.begin()->first));
    }
  }

  void add_extent(const std::string& key, std::string_view noun) {
    const auto extent = [&](const Json* entry) {
      return entry->contains(key) && (*entry)[key].is_number_integer() ? (*entry)[key].get<Int>() : 0;
    };
    Int divisor = 0;
    Int least = limits::tile_extent;
    for (const Json* entry : failing_) {
      divisor = std::gcd(divisor, std::clamp<Int>(extent(entry), 0, limits::tile_extent));
      least = std::min(least, extent(entry));
    }
    const auto spared = [&](const auto& lacks_it) {
      return std::ranges::count_if(passing_, [&](const Json* entry) { return lacks_it(extent(entry)); });
    };
    const bool is_always_one =
        std::ranges::all_of(failing_, [&](const Json* entry) { return extent(entry) == least; });
    if (least <= 0) return;
    if (divisor >= 8 && spared([&](Int other) { return other % divisor != 0; }) > 0) {
      sentences_.push_back(is_always_one
                               ? fmt::format("always a valid {} of {}", noun, least)
                               : fmt::format("always a valid {} that is a multiple of {}", noun, divisor));
    } else if (2 * spared([&](Int other) { return other < least; }) > length(passing_)) {
      sentences_.push_back(fmt::format("always a valid {} of at least {}", noun, least));
    }
  }

  void add_places() {
    const Int modulus = std::gcd(symptoms_.column_step, symptoms_.lanes);
    if (modulus >= 4)
      sentences_.push_back(
          fmt::format("always column {} mod {}{}", symptoms_.first_column % modulus, modulus,
                      modulus == symptoms_.lanes ? ", which is one lane of the register" : ""));
    if (symptoms_.is_only_in_last_rows) sentences_.emplace_back("always in the last valid row");
  }

  void add_bits() {
    const Bits wrong = symptoms_.too_high | symptoms_.too_low;
    if (std::has_single_bit(wrong)) {
      sentences_.push_back(fmt::format("always bit {}{}", std::countr_zero(wrong),
                                       symptoms_.too_low == 0    ? ", stuck at 1"
                                       : symptoms_.too_high == 0 ? ", stuck at 0"
                                                                 : ""));
    } else if (symptoms_.is_all_zeros) {
      sentences_.emplace_back("every element that differs is zero, as if the board had not written it");
    }
  }

  std::vector<const Json*> passing_;
  std::vector<const Json*> failing_;
  std::vector<const Verdict*> failures_;
  Symptoms symptoms_;
  std::vector<std::string> sentences_;
};

}  // namespace

void Symptoms::add(const Comparison::Difference& difference, Int cols, Int last_row) {
  add({1, difference.index % cols, 0, difference.got & ~difference.want, difference.want & ~difference.got,
       last_row > 0 && difference.index / cols == last_row, difference.got == 0, lanes});
}

void Symptoms::add(const Symptoms& other) {
  if (other.count == 0) return;
  if (count == 0) first_column = other.first_column;
  count += other.count;
  column_step = std::gcd(std::gcd(column_step, other.column_step), other.first_column - first_column);
  too_high |= other.too_high;
  too_low |= other.too_low;
  is_only_in_last_rows &= other.is_only_in_last_rows;
  is_all_zeros &= other.is_all_zeros;
  lanes = std::gcd(lanes, other.lanes);
}

std::vector<std::string> shared_patterns(const std::vector<const Json*>& entries,
                                         const std::vector<Verdict>& verdicts) {
  Patterns whole;
  for (std::size_t i = 0; i < verdicts.size(); ++i) whole.add(entries[i], verdicts[i]);
  std::vector<Patterns> groups = whole.share_a_symptom() ? std::vector<Patterns>{} : whole.groups();
  std::vector<std::string> lines = whole.all();
  if (groups.size() < 2) return lines;
  constexpr std::size_t most_groups = 12;
  for (std::size_t i = 0; i < std::min(groups.size(), most_groups); ++i) lines.push_back(groups[i].summary());
  if (groups.size() > most_groups)
    lines.push_back(fmt::format("and {} smaller groups", groups.size() - most_groups));
  return lines;
}

}  // namespace tilesim::golden
