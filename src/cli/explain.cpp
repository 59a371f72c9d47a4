#include "base/text.hpp"
#include "cli/command.hpp"
#include "diagnostic_pages.hpp"
#include "isa/binding.hpp"
#include "isa/standalone.hpp"

namespace tilesim::cli {
namespace {

std::string attribute_text(const isa::Attribute& attribute) {
  const std::string fallback = default_of(attribute);
  return fmt::format("  {}: {}{}\n", attribute.name,
                     attribute.choices.empty() ? "an integer" : join(choices_of(attribute)),
                     fallback.empty() ? "" : "; by default " + fallback);
}

std::string instruction_text(const std::string& name) {
  std::string text;
  std::string quirks;
  for (const isa::Instruction* instruction : isa::find_instructions(name)) {
    text += fmt::format("pto.{} {}\n", name, signature_text(*instruction));
    for (const isa::Form& form : instruction->forms) text += fmt::format("  {}\n", form.summary);
    for (const std::string_view quirk : instruction->all_quirks()) {
      if (quirks.find(quirk) == std::string::npos) quirks += fmt::format("- {}\n", quirk);
    }
    for (const isa::Attribute& attribute : instruction->attributes) text += attribute_text(attribute);
    text += fmt::format("  The types of {}:\n", instruction->roles[instruction->typed].name);
    for (const Profile& profile : profiles()) {
      const std::vector<std::string> types = instruction->types({&profile}).taken.names();
      text += fmt::format("    {:<14}{}\n", profile.name, types.empty() ? "none" : join(types, " "));
    }
    text += instruction->may_be_approximate
                ? fmt::format("  A float result may be approximate: {}.\n\n", instruction->why_approximate)
                : "\n";
  }

  return quirks.empty() ? text : text + "Where a device departs from the manual:\n" + quirks;
}

Json execute_explain(const Options& options, const Console& console) {
  const std::vector<Path> words = options.operands("the id or instruction", 0, 1);
  std::set<std::string> instructions;
  for (const auto& instruction : isa::instructions()) instructions.emplace(instruction->name);
  report::Record record;
  record.status = Status::pass;
  if (words.empty()) {
    console.print(fmt::format("The ids are:\n  {}\nThe instructions are:\n  {}\n", join(id_names(), "\n  "),
                              join({instructions.begin(), instructions.end()}, "\n  ")));
    return report::make_report(std::vector{record});
  }
  record.name = lower_case(trim(words[0].string()));
  if (record.name.starts_with("pto.")) record.name.erase(0, 4);
  if (std::ranges::count(id_names(), record.name) > 0) {
    console.print(diagnostic_pages.at(record.name));
  } else if (instructions.contains(record.name)) {
    console.print(instruction_text(record.name));
  } else {
    instructions.insert(id_names().begin(), id_names().end());
    const std::optional<std::string> near = nearest(record.name, {instructions.begin(), instructions.end()});
    Notes notes = {"tilesim explain lists the ids, and the instructions that are modelled"};
    if (near) notes.push_back("did you mean " + quote(*near) + "?");
    fail(Id::bad_input, "tilesim knows no diagnostic or instruction " + quote(words[0].string()), notes);
  }
  return report::make_report(std::vector{record});
}

}  // namespace

const Command explain_command = {"explain",
                                 "ID|INSTRUCTION",
                                 "Say what a diagnostic means, or what an instruction takes and does.",
                                 "tilesim explain tcvt",
                                 [](Flags&) {},
                                 execute_explain};

}  // namespace tilesim::cli
