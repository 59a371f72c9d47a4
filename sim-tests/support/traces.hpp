// Short ways to run a trace and to look at what it found.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "api/executable.hpp"
#include "support/catch.hpp"

namespace support {

using Ids = std::set<std::string>;

inline Ids ids_of(const std::vector<tilesim::Diagnostic>& diagnostics) {
  Ids ids;
  for (const tilesim::Diagnostic& diagnostic : diagnostics) ids.insert(diagnostic.id);
  return ids;
}

inline Ids ids_of(const tilesim::RunResult& result) { return ids_of(result.diagnostics); }

inline std::string text_of(const std::vector<tilesim::Diagnostic>& diagnostics) {
  std::string text;
  for (const tilesim::Diagnostic& diagnostic : diagnostics) text += to_string(diagnostic);
  return text;
}

inline bool contains(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

template <typename T>
tilesim::Bytes bytes_of(const std::vector<T>& values) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(values.data());
  return {data, data + values.size() * sizeof(T)};
}

template <typename T>
std::vector<T> values_of(const tilesim::Bytes& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::copy_n(bytes.begin(), values.size() * sizeof(T), reinterpret_cast<std::uint8_t*>(values.data()));
  return values;
}

inline tilesim::RunResult run_on(const std::string& profile, const std::string& trace,
                                 std::map<std::string, tilesim::Bytes> inputs = {},
                                 std::vector<std::string> outputs = {}) {
  tilesim::RunRequest request;
  request.target.profile = profile;
  request.inputs = std::move(inputs);
  request.outputs = std::move(outputs);
  return tilesim::run_trace(trace, request);
}

inline std::vector<tilesim::Diagnostic> without_notes(std::vector<tilesim::Diagnostic> found) {
  std::erase_if(found, [](const auto& one) { return one.severity == tilesim::Severity::note; });
  return found;
}

/// The errors and warnings.
inline std::vector<tilesim::Diagnostic> lint_on(const std::string& profile, const std::string& text) {
  return without_notes(tilesim::Trace(text).kernel({.profile = profile}).lint().diagnostics);
}

inline bool is_modelled(std::string_view mnemonic) {
  return !tilesim::isa::find_instructions(mnemonic).empty();
}

/// The diagnostic that `work` fails with.
template <typename Work>
tilesim::Diagnostic failure_of(const Work& work) {
  try {
    work();
  } catch (const tilesim::Error& error) {
    return error.diagnostic;
  }
  return {"no failure"};
}

/// A trace that must be refused: the id, the line and a part of the message.
struct Refusal {
  std::string trace;
  std::string id;
  int line;
  std::string says;
  std::string profile = "a2a3";
};

inline void check_refusals(const std::vector<Refusal>& refusals) {
  for (const Refusal& refusal : refusals) {
    const tilesim::RunResult result = run_on(refusal.profile, refusal.trace);
    INFO(refusal.trace << "\n" << text_of(result.diagnostics));
    REQUIRE(result.status == tilesim::Status::invalid);
    const auto found = std::ranges::find(result.diagnostics, refusal.id, &tilesim::Diagnostic::id);
    REQUIRE(found != result.diagnostics.end());
    CHECK(found->line == refusal.line);
    CHECK(contains(to_string(*found), refusal.says));
  }
}

}  // namespace support
