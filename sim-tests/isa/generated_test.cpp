// Parts of the docs and of the C++ headers follow from the declarations. scripts/generate.sh writes them
// anew.
#include <fstream>
#include "base/text.hpp"
#include "isa/elementwise/elementwise.hpp"
#include "support/cli.hpp"
#include "support/drawn.hpp"

namespace generated_test {

using namespace tilesim;

/// The part lies between the lines that hold `Generated: NAME` and `End of NAME`.
void check_part(const std::string& file, const std::string& name, const std::string& part) {
  const std::string text = support::read_file(support::source_dir() / file);
  const std::size_t begin = text.find('\n', text.find("Generated: " + name)) + 1;
  const std::size_t end = text.rfind('\n', text.find("End of " + name)) + 1;
  REQUIRE((begin > 0 && begin <= end));
  if (std::getenv("TILESIM_GENERATE") != nullptr) {  // NOLINT(concurrency-mt-unsafe)
    std::ofstream(support::source_dir() / file) << text.substr(0, begin) << part << text.substr(end);
    return;
  }
  INFO("scripts/generate.sh brings " << file << " up to date");
  CHECK(text.substr(begin, end - begin) == part);
}

TEST_CASE("C++ declares each plain elementwise instruction", "[generated]") {
  std::string lines;
  for (const auto& instruction : isa::instructions()) {
    const isa::Instruction& own = *instruction;
    if (typeid(own) != typeid(isa::Elementwise)) continue;
    const isa::Role& second = own.roles[1];
    lines += fmt::format("TILESIM_{}({}, \"{}\")\n",
                         second.name.empty() ? "ONE"
                         : second.is_tile()  ? "TWO"
                                             : "SCALAR",
                         upper_case(own.name), own.name);
  }
  check_part("include/tilesim/compat/pto/tilesim/arithmetic.hpp", "the plain elementwise instructions",
             lines);
}

TEST_CASE("the docs give each instruction's quirks", "[generated]") {
  using Row = std::pair<std::string_view, std::vector<std::string>>;
  std::vector<Row> rows;
  for (const auto& instruction : isa::instructions()) {
    for (const std::string_view quirk : instruction->all_quirks()) {
      const auto row = std::ranges::find(rows, quirk, &Row::first);
      std::vector<std::string>& names =
          (row == rows.end() ? rows.emplace_back(quirk, Row::second_type()) : *row).second;
      if (const std::string name = fmt::format("`{}`", instruction->name);
          std::ranges::count(names, name) == 0)
        names.push_back(name);
    }
  }
  std::string table = "\n| Instructions | Quirk |\n|---|---|\n";
  for (const auto& [quirk, names] : rows) table += fmt::format("| {} | {} |\n", join(names, " "), quirk);
  check_part("docs/instructions.md", "the quirks", table + "\n");
}

TEST_CASE("the docs give each instruction's operands, attributes and meaning", "[generated]") {
  std::string table = "| Instruction | Attributes | What it does |\n|---|---|---|\n";
  for (const auto& instruction : isa::instructions()) {
    std::vector<std::string> attributes;
    for (const isa::Attribute& attribute : instruction->attributes)
      attributes.push_back(fmt::format("`{}`", attribute.name));
    std::string meaning;
    for (const isa::Form& form : instruction->forms)
      meaning += (meaning.empty() ? "" : " Or: ") + form.summary;
    if (const std::size_t bar = meaning.find('|'); bar != std::string::npos) meaning.insert(bar, "\\");
    table += fmt::format("| `{} {}` | {} | {} |\n", instruction->name, signature_text(*instruction),
                         join(attributes), meaning);
  }
  check_part("docs/instructions.md", "the operands", "\n" + table + "\n");
}

std::string types_cell(const isa::Instruction& instruction, const Profile& profile) {
  const ElemSet taken = instruction.types({&profile}).taken;
  const std::vector<std::string> names = (taken & plain_elems).names();
  const std::string codes = join((taken & coded_elems).names(), " ");
  const std::string plain = names == plain_elems.names()                        ? "any"
                            : names == vector_elems.names()                     ? "all"
                            : names == vector_elems.without(Elem::bf16).names() ? "all but bf16"
                                                                                : join(names, " ");
  return plain.empty() ? (codes.empty() ? "none" : codes) : codes.empty() ? plain : plain + ", " + codes;
}

TEST_CASE("the docs give each instruction's types", "[generated]") {
  using Row = std::pair<std::string, std::vector<std::string>>;
  std::vector<Row> rows;
  for (const auto& instruction : isa::instructions()) {
    const auto& all = isa::find_instructions(instruction->name);
    const auto last_of_vectors = std::find_if(
        all.rbegin(), all.rend(), [](const auto* one) { return one->stands_alone && !one->lays_matrices; });
    if ((last_of_vectors == all.rend() ? all.back() : *last_of_vectors) != instruction.get()) continue;
    std::string cells;
    for (const Profile& profile : profiles())
      cells += fmt::format(" {} |", types_cell(*instruction, profile));
    const auto row = std::ranges::find(rows, cells, &Row::first);
    (row == rows.end() ? rows.emplace_back(cells, Row::second_type()) : *row)
        .second.push_back(fmt::format("`{}`", instruction->name));
  }
  std::string table = "| Instructions | " + join(profile_names(), " | ") + " |\n|---|---|---|---|---|---|\n";
  for (const auto& [cells, names] : rows) table += fmt::format("| {} |{}\n", join(names, " "), cells);
  check_part("docs/instructions.md", "the types", "\n" + table + "\n");
}

TEST_CASE("explain describes a quirk of each instruction whose finding sends the user there", "[cli]") {
  std::set<std::string> named;
  const std::string advice = "tilesim explain ";
  support::for_each_drawn(1, 40, [&](const oracle::Case& drawn) {
    for (const Diagnostic& found : support::run_drawn(drawn, support::run_of(drawn)).diagnostics) {
      for (const std::string& note : found.notes) {
        if (note.starts_with(advice)) named.insert(split(note.substr(advice.size()), ' ').at(0));
      }
    }
  });
  CHECK(named.size() >= 20);
  for (const std::string& name : named) {
    INFO(name);
    CHECK(support::contains(support::tilesim_cli({"explain", name}).out, "departs from the manual:\n- "));
  }
}

}  // namespace generated_test
