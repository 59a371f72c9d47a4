// The tables of docs/instructions.md follow from the declarations. A failure prints the text that belongs
// there.
#include "base/text.hpp"
#include "isa/forms.hpp"
#include "support/cli.hpp"
#include "support/drawn.hpp"

namespace docs_test {

using namespace tilesim;

void check_table(const std::string& table) {
  INFO("docs/instructions.md must hold this table:\n" << table);
  CHECK(support::contains(support::read_file(support::source_dir() / "docs/instructions.md"), table + "\n"));
}

TEST_CASE("the docs give each instruction's operands, attributes and meaning") {
  std::string table = "| Instruction | Attributes | What it does |\n|---|---|---|\n";
  for (const auto& instruction : isa::instructions()) {
    std::vector<std::string> attributes;
    for (const isa::Attribute& attribute : instruction->attributes)
      attributes.push_back(fmt::format("`{}`", attribute.name));
    std::string meaning = join(isa::summaries_of(*instruction), " Or: ");
    if (const std::size_t bar = meaning.find('|'); bar != std::string::npos) meaning.insert(bar, "\\");
    table += fmt::format("| `{} {}` | {} | {} |\n", instruction->name, signature_text(*instruction),
                         join(attributes), meaning);
  }
  check_table(table);
}

std::string types_cell(const isa::Instruction& instruction, const Profile& profile) {
  const std::vector<std::string> names = instruction.types({&profile}).taken.names();
  if (names.empty()) return "none";
  if (names == all_elems.names()) return "any";
  if (names == vector_elems.names()) return "all";
  return names == vector_elems.without(Elem::bf16).names() ? "all but bf16" : join(names, " ");
}

TEST_CASE("the docs give each instruction's types") {
  using Row = std::pair<std::string, std::vector<std::string>>;
  std::vector<Row> rows;
  for (const auto& instruction : isa::instructions()) {
    if (isa::find_instructions(instruction->name).back() != instruction.get()) continue;
    std::string cells;
    for (const Profile& profile : profiles())
      cells += fmt::format(" {} |", types_cell(*instruction, profile));
    const auto row = std::ranges::find(rows, cells, &Row::first);
    (row == rows.end() ? rows.emplace_back(cells, Row::second_type()) : *row)
        .second.push_back(fmt::format("`{}`", instruction->name));
  }
  std::string table = "| Instructions | " + join(profile_names(), " | ") + " |\n|---|---|---|---|---|---|\n";
  for (const auto& [cells, names] : rows) table += fmt::format("| {} |{}\n", join(names, " "), cells);
  check_table(table);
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

}  // namespace docs_test
