#include "base/text.hpp"
#include "cases/parallel.hpp"
#include "cli/golden_sweep.hpp"
#include "data/generators.hpp"
#include "golden/folder.hpp"

namespace tilesim::cli {
namespace {

using harness::GoldenCase;
using harness::ReduceCase;

void declare_golden(Flags& flags) {
  flags.value("output,o", "DIR", "the folder to write");
  flags.toggle("force", "replace cases that are there already");
  flags.target("one profile, a comma list or all");
  flags.value("suite", "NAME", "smoke, full or probes");
  flags.value("op", "LIST", "tcolargmax (the default) or tcolargmin");
  flags.value("mode", "LIST", "index (the default) or value-index");
  flags.value("dtype", "LIST", "i8, u8, i16, u16, i32, u32, f16, bf16 or f32");
  flags.value("shape", "LIST", "the source's physical shape, as 16x256");
  flags.value("valid", "LIST", "its valid shape (default: all of it)");
  flags.value("data", "LIST", "random (the default), normal, ties, edge or diagonal");
  flags.value("seed", "LIST", "default 1");
  flags.value("input", "FILE", "your own data, instead of --data");
  flags.launch();
  flags.repeated("keep", "NAME", "with a trace: an output to keep (default: what it stores)");
  flags.value("jobs,j", "N", "work on N cases at a time (default: one for each processor)");
  flags.toggle("strict", "warnings fail");
}

/// A case that is yet to be run.
struct Planned {
  std::string name;
  std::function<GoldenCase()> make;
};

void refuse_flags(const Options& options, std::string_view flags, std::string_view reason) {
  for (const std::string& flag : split(flags, ' '))
    require(!options.has(flag), Id::bad_input, "--{} has no meaning {}", flag, reason);
}

std::vector<ReduceCase> suite(const Options& options, const Model& model) {
  refuse_flags(options, "op mode dtype shape valid data input", "with --suite");
  const Bits seed = harness::parse_seed(options.text("seed", "1"));
  switch (harness::parse_choice("--suite", options.text("suite"), {"smoke", "full", "probes"})) {
    case 0: return harness::smoke_suite(model, seed);
    case 1: return harness::full_suite(model, seed);
    default:
      require(model.is_device() && !model.saturate, Id::bad_input,
              "probes test the device as it starts, so they take no --saturate or --semantics manual");
      return harness::probe_suite(model);
  }
}

std::vector<Planned> plan(const Options& options) {
  const std::vector<Path> traces = options.operands("the trace", 0, 1);
  harness::RunSpec spec = options.run_spec(traces.empty() ? Path() : traces[0]);
  spec.run.outputs = options.all("keep");
  std::vector<std::string> profiles = options.profiles();
  if (traces.empty()) {
    refuse_flags(options, "func in blocks sync ub-fill max-steps keep", "without a trace");
    if (profiles.empty())
      fail(Id::bad_input, "goldens need a profile", {"choose one with --profile: " + join(profile_names())});
  } else {
    refuse_flags(options, "suite op mode dtype shape valid data seed input", "with a trace");
    if (profiles.empty()) profiles.emplace_back();
  }

  std::vector<Planned> cases;
  for (const std::string& profile : profiles) {
    const std::string prefix = profiles.size() > 1 ? profile + "_" : "";
    spec.target.profile = profile;
    if (!traces.empty()) {
      const std::string name =
          prefix + harness::safe_file_name(spec.trace.stem().string() +
                                           (spec.function.empty() ? "" : "_" + spec.function));
      cases.push_back({name, [spec, name] { return golden_of(spec, name); }});
      continue;
    }
    const Model model = {&find_profile(profile), spec.target.semantics, spec.target.saturate};
    for (ReduceCase& reduce : options.has("suite") ? suite(options, model) : sweep(options, model)) {
      reduce.name.insert(0, prefix);
      if (!options.has("suite")) verify_case(reduce);
      cases.push_back({reduce.name, [reduce] { return golden_of(reduce); }});
    }
  }
  return cases;
}

Json execute_golden(const Options& options, const Console& console) {
  require(options.has("output"), Id::bad_input, "give the folder to write with -o DIR");
  const std::vector<Planned> cases = plan(options);
  std::vector<std::string> names;
  std::ranges::transform(cases, std::back_inserter(names), &Planned::name);
  const harness::GoldenFolder folder(options.text("output"), names, options.has("force"));

  std::vector<harness::Record> records(cases.size());
  std::vector<Json> entries(cases.size());
  harness::Record stopped;
  stopped.attempt([&] {
    Progress progress(length(cases));
    harness::for_each_index(length(cases), options.jobs(), [&](Int i) {
      GoldenCase golden = cases[i].make();
      advise(golden.record);
      if (options.has("strict")) golden.record.status = status_of(golden.record.diagnostics, true);
      if (golden.record.status == Status::pass) {
        folder.write(golden);
        entries[i] = std::move(golden.entry);
      }
      progress.advance(golden.record.status != Status::pass);
      records[i] = std::move(golden.record);
    });
  });
  // The index names what was written, even if the rest failed.
  std::erase(entries, Json());
  if (!entries.empty()) stopped.attempt([&] { folder.write_index(entries); });
  if (!stopped.diagnostics.empty()) throw Error(stopped.diagnostics[0]);

  for (const harness::Record& record : records) {
    // The warnings of many cases would bury everything else. index.json has them.
    if (records.size() == 1 || record.status != Status::pass)
      std::ranges::for_each(record.diagnostics, Console::report);
    if (record.status != Status::pass)
      console.print(
          fmt::format("{}: {}, so it was not written\n", record.name, harness::name_of(record.status)));
  }
  if (!entries.empty())
    console.print(
        printable(fmt::format("wrote {} to {}\n", counted(length(entries), "case"), options.text("output"))));
  return harness::make_report(records);
}

}  // namespace

const Command golden_command = {
    "golden",
    "[TRACE] -o DIR [FLAGS]",
    "Write inputs, goldens and kernels for hardware tests.",
    "tilesim golden --profile a2a3 --dtype f16,f32 --shape 16x256 --valid 15x255 --data edge -o board-tests",
    declare_golden,
    execute_golden};

}  // namespace tilesim::cli
