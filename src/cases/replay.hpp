#pragma once

#include "data/sources.hpp"
#include "report/record.hpp"

namespace tilesim::cases {

using data::Data;
using data::Path;
using report::Record;

/// A run whose trace and data are still files, as the flags of `run` or a case give it.
struct RunSpec {
  Path trace;
  std::string function;
  Target target;
  Run run;  ///< Without its inputs. Its outputs are those wanted back, beside those that have goldens.
  data::NamedSources inputs;
  data::NamedSources goldens;
  Tolerance tolerance;
  Path ub_in;
  Path ub_golden;
  /// Sees each input before the run can change it, and may ask for more outputs.
  std::function<void(const Port& port, Input& input, Run& run)> on_input;
  bool is_of_a_case =
      false;  ///< A bare number then names a tile rather than a position, and is never ambiguous.
  bool has_own_inputs = false;  ///< tilesim wrote its raw files, so they have the right types.
  /// A chain has these instead of a trace. Its inputs are then its buffers, and its goldens and outputs name
  /// those.
  std::vector<RunSpec> steps = {};

  [[nodiscard]] bool allows_rounded_goldens() const { return is_given(tolerance) || run.with_bounds; }
  /// Those that it reads, but for its goldens.
  [[nodiscard]] std::vector<Path> input_files() const;
};

struct Replay {
  Record record;  ///< Its status counts warnings as passing.
  Result result;  ///< The outputs that were asked for come first, in order.
};

inline Data data_of(const Output& output) { return {array_of(output), output.shape}; }

/// Reads a spec's data, and binds it.
Run with_inputs(const Kernel& kernel, const RunSpec& spec, std::vector<Diagnostic>& remarks);

/// Runs and compares. Whatever goes wrong ends up in the record.
Replay replay(const Trace& trace, const RunSpec& spec);

/// `with_writers()` gives the output again, from a run that notes them.
void compare_output(const Trace& trace, const Output& output, const Data& golden, const std::string& origin,
                    const Tolerance& tolerance, const std::function<const Output&()>& with_writers,
                    Record& record);

/// Lists the outputs that have bounds but no golden, as comparisons of no element.
void add_bounded_outputs(const std::vector<Output>& outputs, Record& record);

Trace load_trace(const Path& path);

/// The `tilesim run` line for a spec, or nothing if it is a chain or has inline data.
std::string run_command(const RunSpec& spec);

/// A word that a POSIX shell reads back unchanged, even after `printable`.
std::string shell_word(std::string_view text);
/// A spelling that no command takes for a flag.
std::string as_operand(const Path& path);

Semantics parse_semantics(std::string_view text);
Sync parse_sync(std::string_view text);
/// The profiles that the words name, each once. `all` stands for every profile.
std::vector<std::string> parse_profiles(const std::vector<std::string>& words);

/// The position of `text`, in any letter case, among the choices. Fails with `bad-input`.
std::size_t parse_choice(std::string_view what, std::string_view text,
                         const std::vector<std::string>& choices);

}  // namespace tilesim::cases
