// Several launches on the same buffers.
#include "cases/check.hpp"
#include "report/compare.hpp"

namespace tilesim::cases {
namespace {

/// One run of all the steps, on fresh buffers.
class Chain {
 public:
  Chain(const RunSpec& spec, TraceCache& traces, Record& record)
      : spec_(spec), traces_(traces), record_(record), steps_(spec.steps) {}

  /// Returns whether every step came to its end. The outputs are those of `names`.
  bool run(const std::vector<std::string>& names, bool with_writers) {
    // No step runs before all are known to fit their buffers.
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      if (!as_step(step, [&] { bind(step); })) return false;
    }
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      if (!as_step(step, [&] { launch(step, names, with_writers); })) return false;
    }
    for (const std::string& name : names) {
      const Shared& shared = buffers_.at(name);
      Output& output = outputs.emplace_back(shared.buffer.read(shared.port.dtype));
      (output.port = shared.port).name = name;
      shared.writers.visit_all(
          [&](Range part, const auto& writer) { output.writers.emplace_back(part, writer); });
    }
    return true;
  }

  /// The step whose port stands for the buffer.
  [[nodiscard]] std::size_t step_of(const std::string& name) const { return buffers_.at(name).step; }

  /// Runs `work`, and lets the findings that it adds name the step. Returns whether the chain may go on.
  template <typename Work>
  bool as_step(std::size_t step, const Work& work) {
    std::vector<Diagnostic>& found = record_.diagnostics;
    const std::size_t first = found.size();
    record_.attempt(work);
    bool goes_on = true;
    for (std::size_t i = first; i < found.size(); ++i) {
      found[i].step = static_cast<int>(step) + 1;
      found[i].notes.insert(found[i].notes.begin(), fmt::format("in step {} of the chain, {}", step + 1,
                                                                steps_[step].trace.filename().string()));
      goes_on &= status_of(found[i]) != Status::invalid && found[i].id != name_of(Id::sync_deadlock);
    }
    return goes_on;
  }

  std::vector<Output> outputs;

 private:
  struct Shared {
    Buffer buffer;
    Port port;  ///< The last that may store to it; failing that, the first.
    std::size_t step;
    RangeMap<std::shared_ptr<const Moment>> writers = {};
  };

  /// A buffer gets its type from the first port that meets it.
  void bind(std::size_t step) {
    RunSpec& own = steps_[step];
    const Kernel kernel = traces_.get(own.trace).kernel(own.target, own.function);
    if (!kernel.is_valid())
      return void(std::ranges::move(kernel.diagnostics(), std::back_inserter(record_.diagnostics)));
    for (auto& [argument, source] : own.inputs) {
      if (!source.text.starts_with('@')) continue;
      data::at_its_place(source, [&, &argument = argument, &source = source] {
        const Port port = kernel.input(argument);
        const std::string name = source.text.substr(1);
        require(port.kind == Port::Kind::memory, Id::bad_input,
                "%{} does not point to global memory, so it takes no buffer", port.name);
        if (!buffers_.contains(name)) {
          const data::DataSource& contents =
              std::ranges::find(spec_.inputs, name, [](const auto& named) { return named.first; })->second;
          buffers_.emplace(
              name, Shared{Buffer(port.dtype, load_input(contents, port, record_.diagnostics)), port, step});
        }
        Shared& shared = buffers_.at(name);
        shared.buffer.require_fits(port);
        if (port.may_be_stored_to) std::tie(shared.port, shared.step) = std::pair(port, step);
        source.buffer = shared.buffer;
      });
    }
  }

  void launch(std::size_t step, const std::vector<std::string>& names, bool with_writers) {
    RunSpec& own = steps_[step];
    std::vector<Shared*> read_back;
    own.run.with_writers = with_writers;
    for (const auto& [argument, source] : own.inputs) {
      if (!source.buffer || std::ranges::count(names, source.text.substr(1)) == 0) continue;
      Shared& shared = buffers_.at(source.text.substr(1));
      // The last store gives the note on approximate elements.
      if ((!with_writers && shared.step != step) || std::ranges::count(read_back, &shared) > 0) continue;
      own.run.outputs.push_back(argument);
      read_back.push_back(&shared);
    }
    auto [record, result] = replay(traces_.get(own.trace), own);
    std::ranges::move(record.diagnostics, std::back_inserter(record_.diagnostics));
    for (const std::string& check : record.unchecked) {
      if (std::ranges::count(record_.unchecked, check) == 0) record_.unchecked.push_back(check);
    }
    std::map<const Moment*, std::shared_ptr<const Moment>> in_step;
    for (std::size_t i = 0; i < result.outputs.size(); ++i) {
      for (const auto& [bytes, writer] : result.outputs[i].writers) {
        auto& named = in_step[writer.get()];
        if (!named)
          named = std::make_shared<const Moment>(
              Moment{writer->line, fmt::format("{} of step {}", writer->op, step + 1), writer->iteration});
        read_back[i]->writers.assign(bytes, named);
      }
    }
  }

  const RunSpec& spec_;
  TraceCache& traces_;
  Record& record_;
  std::vector<RunSpec> steps_;
  std::map<std::string, Shared> buffers_;
};

void replay_chain(const RunSpec& spec, TraceCache& traces, Replay& replayed) {
  Record& record = replayed.record;
  std::vector<std::string> names = spec.run.outputs;
  for (const auto& [name, source] : spec.goldens) names.push_back(name);
  Chain chain(spec, traces, record);
  if (!chain.run(names, spec.run.with_writers)) return;

  // Only a mismatch pays for its writers, with a second run.
  Record ignored;
  Chain second(spec, traces, ignored);
  for (std::size_t i = spec.run.outputs.size(); i < names.size(); ++i) {
    const data::DataSource& source = spec.goldens[i - spec.run.outputs.size()].second;
    const Data golden = load_data(source, elem_of(chain.outputs[i].port), spec.allows_rounded_goldens());
    std::ranges::copy(golden.remarks, std::back_inserter(record.diagnostics));
    const auto with_writers = [&]() -> const Output& {
      if (second.outputs.empty()) second.run(names, true);
      return second.outputs.at(i);
    };
    const std::size_t step = chain.step_of(names[i]);
    chain.as_step(step, [&] {
      compare_output(traces.get(spec.steps[step].trace), chain.outputs[i], golden, source.origin(),
                     spec.tolerance, with_writers, record);
    });
  }
  replayed.result.finished = true;
  replayed.result.outputs = std::move(chain.outputs);
}

}  // namespace

Replay replay_case(const RunSpec& spec, TraceCache& traces) {
  if (spec.steps.empty()) return replay(traces.get(spec.trace), spec);
  Replay replayed = {{.profile = spec.target.profile, .semantics = spec.target.semantics}};
  replayed.record.attempt([&] { replay_chain(spec, traces, replayed); });
  replayed.record.status = status_of(replayed.record.diagnostics);
  return replayed;
}

}  // namespace tilesim::cases
