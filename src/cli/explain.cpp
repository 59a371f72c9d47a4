#include "base/text.hpp"
#include "cli/command.hpp"
#include "diagnostics_page.hpp"
#include "isa/binding.hpp"
#include "isa/forms.hpp"

namespace tilesim::cli {
namespace {

/// The section of docs/diagnostics.md that is headed by the id.
std::string_view section(const std::string& id) {
  const std::string_view rest = diagnostics_page.substr(diagnostics_page.find("\n## " + id + "\n") + 4);
  return trim(rest.substr(0, rest.find("\n## ")));
}

/// Whether the item names the instruction in backquotes. `tcolexpand*` stands for all that are longer.
bool names(std::string_view item, const std::string& name) {
  for (std::size_t size = 1; size < name.size(); ++size) {
    if (item.find("`" + name.substr(0, size) + "*`") != std::string_view::npos) return true;
  }
  return item.find("`" + name + "`") != std::string_view::npos;
}

/// The items of the section on `device-quirk` that name the instruction, or the one that it mirrors.
std::string quirks_of(const std::string& name) {
  std::string mirrored = name;
  if (const std::size_t at = name.find("min"); at != std::string::npos) mirrored.replace(at, 3, "max");
  if (mirrored == "tcolargmax")
    return "- See the diagnostics index-rounded, unsigned-as-float, nan-order, dn-misread and tmp-overrun.\n";
  const std::string_view all = section(name_of(Id::device_quirk));
  std::string text;
  for (std::size_t at = all.find("\n- "); at != std::string_view::npos; at = all.find("\n- ", at + 1)) {
    const std::string_view item =
        all.substr(at + 1, std::min(all.find("\n- ", at + 1), all.find("\n\n", at)) - at);
    if (names(item, name) || names(item, mirrored)) text += item;
  }
  return text;
}

std::string attribute_text(const isa::Attribute& attribute) {
  const std::string fallback = default_of(attribute);
  return fmt::format("  {}: {}{}\n", attribute.name,
                     attribute.choices.empty() ? "an integer" : join(choices_of(attribute)),
                     fallback.empty() ? "" : "; by default " + fallback);
}

std::string instruction_text(const std::string& name) {
  std::string text;
  for (const isa::Instruction* instruction : isa::find_instructions(name)) {
    text += fmt::format("pto.{} {}\n", name, signature_text(*instruction));
    for (const std::string& sentence : isa::summaries_of(*instruction))
      text += fmt::format("  {}\n", sentence);
    for (const isa::Attribute& attribute : instruction->attributes) text += attribute_text(attribute);
    text += fmt::format("  The types of {}:\n", instruction->roles[instruction->typed].name);
    for (const Profile& profile : profiles()) {
      const std::vector<std::string> types = instruction->types({&profile}).taken.names();
      text += fmt::format("    {:<14}{}\n", profile.name, types.empty() ? "none" : join(types, " "));
    }
    text += instruction->may_be_approximate
                ? "  A float result is approximate: the vendor does not publish its bits.\n\n"
                : "\n";
  }
  const std::string quirks = quirks_of(name);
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
    console.print(fmt::format("{}\n", section(record.name)));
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
