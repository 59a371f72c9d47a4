// The worked examples, on the simulator and on the oracle itself.
#include "oracle/examples/example.hpp"
#include "support/traces.hpp"

namespace oracle::examples::test {

tilesim::RunResult on_the_simulator(const Trial& trial) {
  return tilesim::run_trace(trial.expected.trace, trial.expected.request());
}

/// Gives the oracle's outcome in the simulator's terms.
tilesim::RunResult on_the_oracle(const Trial& trial) {
  tilesim::RunResult result;
  Machine machine = trial.start;
  try {
    execute(machine, trial.instruction);
  } catch (const Refusal& refusal) {
    for (const std::string& id : refusal.ids) result.diagnostics.emplace_back().id = id;
    return result;
  } catch (const Unspecified&) {
    result.diagnostics.emplace_back().id = "unspecified";
    return result;
  }
  result.status = machine.hazard ? tilesim::Status::fail : tilesim::Status::pass;
  for (const auto& [id, reported] : machine.findings) {
    if (reported) result.diagnostics.emplace_back().id = id;
  }
  result.ub = machine.ub;
  result.outputs["gm"] = machine.gm;
  return result;
}

void check_all(const std::vector<Example>& rows, tilesim::RunResult (*run)(const Trial&)) {
  for (const Example& example : rows) {
    const std::vector<Trial> trials = trials_of(example);
    INFO("example " << example.name);
    CHECK(trials.size() >= 2);
    for (const Trial& trial : trials) {
      const tilesim::RunResult result = run(trial);
      if (run == on_the_simulator && !support::is_modelled(trial.instruction.mnemonic())) {
        CHECK(result.status == tilesim::Status::invalid);
        continue;
      }
      const std::string problem = disagreement(trial.expected, result);
      INFO(problem << "\n" << describe(trial.expected));
      CHECK(problem.empty());
    }
  }
}

TEST_CASE("conversions and float functions reproduce their worked examples, or are refused", "[examples]") {
  check_all(conversion_examples(), on_the_simulator);
}

TEST_CASE("arithmetic reproduces its worked examples, or is refused", "[examples]") {
  check_all(arithmetic_examples(), on_the_simulator);
}

TEST_CASE("indexing, moving and sorting reproduce their worked examples, or are refused", "[examples]") {
  check_all(movement_examples(), on_the_simulator);
}

TEST_CASE("64-bit integers, fused arithmetic and the rarer instructions reproduce their worked examples",
          "[examples]") {
  check_all(remaining_examples(), on_the_simulator);
}

TEST_CASE("the oracle reproduces the worked examples of the instructions in its table", "[oracle][self]") {
  check_all(conversion_examples(), on_the_oracle);
  check_all(arithmetic_examples(), on_the_oracle);
  check_all(movement_examples(), on_the_oracle);
  check_all(remaining_examples(), on_the_oracle);
}

}  // namespace oracle::examples::test
