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
  if (expected.state != State::unspecified && !expected.has_free_bits && byte != expected.bits)
    return "differs";
  if (expected.has_free_marks) return nullptr;
  if (is_undefined == expected.is_defined()) return is_undefined ? "is undefined" : "should be undefined";
  if (is_undefined || expected.accuracy == Accuracy::either) return nullptr;
  if (is_approximate == (expected.accuracy == Accuracy::approximate)) return nullptr;
  return is_approximate ? "should be exact" : "should be approximate";
}

void in_memory(Differences& all, const std::string& name, const Memory& expected,
               const tilesim::Output& found) {
  const int size = expected.size();
  if (std::ssize(found.bytes) != size) {
    all.emplace("a memory has another size",
                fmt::format("{} has {} bytes, not {}", name, found.bytes.size(), size));
    return;
  }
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
        all.emplace(fmt::format("a byte {}", fault),
                    fmt::format("byte {} of {} is {:#04x}, and the model has {:#04x}", at, name, bytes[at],
                                value.bits));
        return;
      }
    }
  }
}

bool is_unused(const Memory& memory) {
  for (int page = 0; page < memory.size() / Memory::kPageSize; ++page) {
    if (!memory.is_blank(page)) return false;
  }
  return true;
}

/// The facts do not say when an assumption or an approximate result deserves a remark.
bool is_judged(const tilesim::Diagnostic& diagnostic) {
  return diagnostic.id != "assumed-behaviour" && diagnostic.id != "approximate";
}

void in_findings(Differences& all, const Core& core, const std::vector<tilesim::Diagnostic>& diagnostics) {
  std::set<std::string> reported;
  std::set<Finding> missing = core.demanded;
  for (const tilesim::Diagnostic& diagnostic : diagnostics) {
    const bool is_note = diagnostic.severity == tilesim::Severity::note;
    const Finding finding = {diagnostic.id + (is_note ? " (note)" : ""), diagnostic.line};
    missing.erase(finding);
    reported.insert(finding.first);
    if (is_judged(diagnostic) && !core.demanded.contains(finding) && !core.allowed.contains(finding)) {
      all.emplace(finding.first + " is unexpected", to_string(diagnostic));
    }
  }
  for (const auto& [id, line] : missing) {
    all.emplace(id + (reported.contains(id) ? " is not repeated" : " is missing"),
                fmt::format("at line {}", line));
  }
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

Differences differences(const Script& script, const tilesim::Result& result) {
  if (!result.finished) {
    std::string text;
    for (const tilesim::Diagnostic& diagnostic : result.diagnostics) text += to_string(diagnostic);
    return {{"a legal kernel does not finish", text}};
  }
  const Core& core = script.core();
  Differences all;
  compare_detail::in_findings(all, core, result.diagnostics);
  for (const Place place : kPlaces) {
    const std::string name = location_of(place);
    if (const auto found = result.cube_memories.find(name); found != result.cube_memories.end()) {
      compare_detail::in_memory(all, name, core[place], found->second);
    } else if (!compare_detail::is_unused(core[place])) {
      all.emplace("the result lacks a memory", name);
    }
  }
  for (int buffer = 0; buffer < std::ssize(core.global); ++buffer) {
    compare_detail::in_memory(all, Script::buffer_name(buffer), core.global[buffer],
                              result.outputs.at(buffer));
  }
  return all;
}

std::string text_of(const Differences& found) {
  std::string text;
  for (const auto& [kind, example] : found) text += kind + ": " + example + "\n";
  return text;
}

}  // namespace oracle::cube
