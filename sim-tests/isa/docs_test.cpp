#include "base/text.hpp"
#include "support/cli.hpp"
#include "support/traces.hpp"

namespace docs_test {

using namespace tilesim;

std::string types_cell(const isa::Instruction& instruction, const Profile& profile) {
  const std::vector<std::string> names = instruction.types({&profile}).taken.names();
  if (names.empty()) return "none";
  if (names == all_elems.names()) return "any";
  if (names == vector_elems.names()) return "all";
  return names == vector_elems.without(Elem::bf16).names() ? "all but bf16" : join(names, " ");
}

TEST_CASE("the docs' table of instructions is the instruction table") {
  std::string table =
      "| Instruction | Pipe | " + join(profile_names(), " | ") + " |\n|---|---|---|---|---|---|---|\n";
  for (const auto& instruction : isa::instructions()) {
    if (isa::find_instructions(instruction->name).back() != instruction.get()) continue;
    table += fmt::format("| `{}` | {} |", instruction->name, name_of(instruction->pipe).substr(5));
    for (const Profile& profile : profiles())
      table += fmt::format(" {} |", types_cell(*instruction, profile));
    table += "\n";
  }
  INFO("docs/instructions.md must hold this table:\n" << table);
  CHECK(support::contains(support::read_file(support::source_dir() / "docs/instructions.md"), table + "\n"));
}

}  // namespace docs_test
