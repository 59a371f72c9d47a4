#include "spec/companion_examples.hpp"
#include "support/catch.hpp"

namespace spec::companions_test {

struct Trial {
  Example example;
  oracle::Machine start;
  Bytes expected_ub;
  std::string error;
};

/// Every example on every profile, under both semantics.
template <typename Check>
void for_each_trial(Check check) {
  for (const Example& example : companion_examples()) {
    for (const oracle::Profile& profile : oracle::kProfiles) {
      const Bytes ub = overlay(blank_ub(profile), example.instruction, example.before);
      for (const bool manual : {false, true}) {
        if (manual && profile.a2a3 && !example.manual_holds_on_a2a3) continue;
        const Contents device = profile.a2a3 ? example.on_a2a3 : example.on_registers;
        const Contents changes = manual ? example.by_the_manual.value_or(example.on_registers) : device;
        INFO(example.name << ", on " << profile.name << (manual ? ", manual" : ", device"));
        check(Trial{example,
                    {profile, manual, example.saturate, ub},
                    overlay(ub, example.instruction, changes),
                    profile.a2a3 ? example.a2a3_error : ""});
      }
    }
  }
}

TEST_CASE("companion instructions reproduce their worked examples", "[spec]") {
  for_each_trial([](const Trial& trial) {
    const tilesim::RunResult result = simulate(trial.start, trial.example.instruction);
    if (trial.error == "illegal-operand") {
      CHECK(verdict(result) == trial.error);
      return;
    }
    CHECK(verdict(result) == "runs");
    CHECK(result.status == (trial.error.empty() ? tilesim::Status::pass : tilesim::Status::fail));
    if (!trial.error.empty()) CHECK(reports(result.diagnostics, trial.error));
    CHECK(first_difference(result.ub, trial.expected_ub) == -1);
  });
}

TEST_CASE("a result that departs from the manual is reported as a device quirk", "[spec]") {
  for_each_trial([](const Trial& trial) {
    const Example& example = trial.example;
    if (trial.start.profile.a2a3 && !example.manual_holds_on_a2a3) return;
    const Bytes by_the_manual =
        overlay(trial.start.ub, example.instruction, example.by_the_manual.value_or(example.on_registers));
    bool departs = false;
    for (const Tile& dst : example.instruction.outs) {
      departs |= slice(trial.expected_ub, dst.address, dst.bytes()) !=
                 slice(by_the_manual, dst.address, dst.bytes());
    }
    const bool reported = reports(simulate(trial.start, example.instruction).diagnostics, "device-quirk");
    if (departs || trial.start.manual) CHECK(reported == departs);
  });
}

TEST_CASE("the oracle itself reproduces the worked examples", "[oracle][self]") {
  for_each_trial([](const Trial& trial) {
    oracle::Machine machine = trial.start;
    if (trial.error == "illegal-operand") {
      CHECK_THROWS_AS(oracle::execute(machine, trial.example.instruction), oracle::Refusal);
      return;
    }
    oracle::execute(machine, trial.example.instruction);
    CHECK(first_difference(machine.ub, trial.expected_ub) == -1);
  });
}

}  // namespace spec::companions_test
