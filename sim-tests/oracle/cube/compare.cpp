#include "oracle/cube/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace oracle::cube::compare_detail {

/// One character for each byte, because a string is quick to fill and to search even without optimisation.
std::string flags_of(const std::vector<tilesim::Range>& ranges, std::size_t size) {
  std::string flags(size, '-');
  for (const tilesim::Range& range : ranges) flags.replace(range.begin, range.size(), range.size(), '+');
  return flags;
}

const char* fault_of(const Value& expected, std::uint8_t byte, bool is_undefined, bool is_approximate) {
  if (expected.state != State::unspecified && !expected.has_free_bits && byte != expected.bits) return "differs";
  if (expected.has_free_marks) return nullptr;
  if (is_undefined == expected.is_defined()) return is_undefined ? "is undefined" : "should be undefined";
  if (is_undefined || expected.accuracy == Accuracy::either) return nullptr;
  if (is_approximate == (expected.accuracy == Accuracy::approximate)) return nullptr;
  return is_approximate ? "should be exact" : "should be approximate";
}

std::string in_memory(const std::string& name, const Memory& expected, const tilesim::Output& found) {
  const int size = expected.size();
  if (std::ssize(found.bytes) != size) return fmt::format("{} has {} bytes, not {}\n", name, found.bytes.size(), size);
  const std::string undefined = flags_of(found.undefined, size);
  const std::string approximate = flags_of(found.approximate, size);
  const std::string all_set(Memory::kPageSize, '+');
  const std::uint8_t* const bytes = found.bytes.data();
  for (int first = 0; first < size; first += Memory::kPageSize) {
    const int count = std::min(Memory::kPageSize, size - first);
    if (expected.is_blank(first / Memory::kPageSize) && bytes[first] == expected.at(first).value.bits &&
        std::memcmp(bytes + first, bytes + first + 1, count - 1) == 0 &&
        std::memcmp(&undefined[first], all_set.data(), count) == 0) {
      continue;
    }
    for (int at = first; at < first + count; ++at) {
      const Value& value = expected.at(at).value;
      if (const char* fault = fault_of(value, bytes[at], undefined[at] == '+', approximate[at] == '+')) {
        return fmt::format("byte {} of {} {}: it is {:#04x}, and the model has {:#04x}\n", at, name, fault,
                           bytes[at], value.bits);
      }
    }
  }
  return "";
}

std::string in_unused_memory(const std::string& name, const Memory& expected) {
  for (int page = 0; page < expected.size() / Memory::kPageSize; ++page) {
    if (!expected.is_blank(page)) return name + " is missing from the result\n";
  }
  return "";
}

/// The facts do not say when an assumption or an approximate result deserves a remark.
bool is_judged(const tilesim::Diagnostic& diagnostic) {
  return diagnostic.id != "assumed-behaviour" && diagnostic.id != "approximate";
}

std::string in_findings(const Core& core, const std::vector<tilesim::Diagnostic>& diagnostics) {
  std::string text;
  std::set<Finding> missing = core.demanded;
  for (const tilesim::Diagnostic& diagnostic : diagnostics) {
    const bool is_note = diagnostic.severity == tilesim::Severity::note;
    const Finding finding = {diagnostic.id + (is_note ? " (note)" : ""), diagnostic.line};
    missing.erase(finding);
    if (is_judged(diagnostic) && !core.demanded.contains(finding) && !core.allowed.contains(finding)) {
      text += "unexpected " + to_string(diagnostic);
    }
  }
  for (const auto& [id, line] : missing) text += fmt::format("line {} lacks {}\n", line, id);
  return text;
}

}  // namespace oracle::cube::compare_detail

namespace oracle::cube {

tilesim::Result simulate(const Script& script) {
  tilesim::Run run;
  run.ub_fill = script.chip().fill;
  run.sync = tilesim::Sync::automatic;
  for (int buffer = 0; buffer < std::ssize(script.buffers()); ++buffer) {
    run.inputs[Script::buffer_name(buffer)].bytes = script.buffers()[buffer];
    run.outputs.push_back(Script::buffer_name(buffer));
  }
  try {
    const tilesim::Target target = {.profile = script.chip().profile(), .saturate = script.chip().saturate};
    return tilesim::Trace(script.text()).kernel(target).run(run);
  } catch (const tilesim::Error& error) {
    tilesim::Result refused;
    refused.diagnostics = {error.diagnostic};
    return refused;
  }
}

std::string differences(const Script& script, const tilesim::Result& result) {
  const Core& core = script.core();
  if (!result.finished) {
    std::string text = "a legal kernel did not finish\n";
    for (const tilesim::Diagnostic& diagnostic : result.diagnostics) {
      if (diagnostic.severity == tilesim::Severity::error) text += to_string(diagnostic);
    }
    return text;
  }
  std::string text = compare_detail::in_findings(core, result.diagnostics);
  for (const Place place : kPlaces) {
    const std::string name = location_of(place);
    const auto found = result.cube_memories.find(name);
    text += found == result.cube_memories.end() ? compare_detail::in_unused_memory(name, core[place])
                                                : compare_detail::in_memory(name, core[place], found->second);
  }
  for (int buffer = 0; buffer < std::ssize(core.global); ++buffer) {
    text += compare_detail::in_memory(Script::buffer_name(buffer), core.global[buffer], result.outputs.at(buffer));
  }
  return text;
}

}  // namespace oracle::cube
