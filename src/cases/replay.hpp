#pragma once

#include "api/kernel.hpp"
#include "data/sources.hpp"
#include "report/record.hpp"

namespace tilesim::harness {

/// One run, as the flags of `run` or a case describe it.
struct RunSpec {
  Path trace;
  std::string function;
  Target target;
  Sync sync = Sync::by_trace;
  int blocks = 1;
  Int max_steps = limits::default_steps;
  NamedSources inputs;
  NamedSources goldens;
  std::vector<std::string> outputs;  ///< Wanted back, beside those that have goldens.
  bool wants_all_results = false;    ///< Also whatever the kernel stores, or else its last result.
  Path ub_in;
  Path ub_golden;
  std::optional<std::uint8_t> ub_fill;
  bool wants_map = false;
  Log log;
  /// Sees each input before the run can change it.
  std::function<void(const run::Port& port, run::Input& input)> on_input;
};

struct NamedOutput {
  std::string name;  ///< As it was asked for.
  run::Output output;

  [[nodiscard]] Data data() const { return {output.data, output.valid}; }
};

struct Replay {
  Record record;  ///< Its status counts warnings as passing.
  bool finished = false;
  std::vector<NamedOutput> outputs;  ///< Those in `RunSpec::outputs` come first, in order.
  Blob ub;
};

/// Runs and compares. Whatever goes wrong ends up in the record.
Replay replay(const run::Trace& trace, const RunSpec& spec);

std::unique_ptr<run::Trace> load_trace(const Path& path);

/// The `tilesim run` line for a spec, or nothing if it has inline data.
std::string run_command(const RunSpec& spec);

/// A word that a POSIX shell reads back unchanged.
std::string shell_word(std::string_view text);

Semantics parse_semantics(std::string_view text);
Sync parse_sync(std::string_view text);
/// The profiles that the words name, each once. `all` stands for every profile.
std::vector<std::string> parse_profiles(const std::vector<std::string>& words);

/// The position of `text`, in any letter case, among the choices. Fails with `bad-input`.
std::size_t parse_choice(std::string_view what, std::string_view text,
                         const std::vector<std::string>& choices);

}  // namespace tilesim::harness
