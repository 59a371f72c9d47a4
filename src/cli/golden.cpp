#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cli/golden_sweep.hpp"
#include "data/generators.hpp"
#include "golden/board_tests.hpp"

namespace tilesim::cli {
namespace {

using golden::GoldenCase;

void declare_golden(Flags& flags) {
  flags.value("output,o", "DIR", "the folder to write");
  flags.toggle("force", "replace cases that are there already");
  flags.target("one profile, a comma list or all");
  flags.value("suite", "NAME", "smoke, full or probes");
  flags.value("op", "LIST",
              "instructions, or all (default: tcolargmax; for a suite, the column arg-reductions)");
  flags.value("mode", "LIST", "the form of an instruction that has several, such as index or value-index");
  flags.value("dtype", "LIST", "i8 to u64, f16, bf16, f32, or an 8- or 4-bit type such as e4m3");
  flags.value("to", "LIST", "the type that tcvt converts to, or that a matmul is stored as");
  flags.repeated("attr", "NAME=LIST", "an attribute, as in rmode=RINT,ROUND");
  flags.value("scalar", "LIST", "the scalar operand (default: one is chosen)");
  flags.value("tmp", "LIST", "yes or no, where an instruction has a form with a tmp and one without");
  flags.value("shape", "LIST", "the source's physical shape, as 16x256; of a matmul, MxKxN");
  flags.value("valid", "LIST", "its valid shape (default: all of it)");
  flags.value("data", "LIST",
              "chosen (the default), special, random (the default of the column arg-reductions), normal, "
              "ties, edge or diagonal");
  flags.value("seed", "LIST", "default 1");
  flags.value("input", "FILE", "your own data, instead of --data");
  flags.value("emit", "FORM", "pto-isa also writes C++ tests for the vendor's tree, under DIR/board");
  flags.launch();
  flags.repeated("keep", "NAME", "with a trace: an output to keep (default: what it stores)");
  flags.value("jobs,j", "N", "work on N cases at a time (default: one for each processor)");
  flags.toggle("strict", "warnings fail");
}

/// A case that is yet to be run.
struct Planned {
  std::string name;
  std::function<GoldenCase()> make;
  bool may_be_left_out = false;
};

void refuse_flags(const Options& options, std::string_view flags, std::string_view reason) {
  for (const std::string& flag : split(flags, ' '))
    require(!options.has(flag), Id::bad_input, "--{} has no meaning {}", flag, reason);
}

std::vector<golden::Case> suite(const Options& options, const Model& model) {
  refuse_flags(options, "mode dtype to attr scalar tmp shape valid data input", "with --suite");
  const Bits seed = data::parse_seed(options.text("seed", "1"));
  const std::size_t which =
      cases::parse_choice("--suite", options.text("suite"), {"smoke", "full", "probes"});
  std::vector<const isa::Form*> forms;
  for (const std::string& name : operations_in(options, which == 2 ? "all" : "tcolargmax,tcolargmin"))
    std::ranges::copy(isa::forms_named(name), std::back_inserter(forms));
  if (which == 2) {
    require(model.is_device() && !model.saturate, Id::bad_input,
            "probes test the device as it starts, so they take no --saturate or --semantics manual");
    std::vector<golden::Case> probes = golden::probe_suite(model);
    if (lower_case(options.text("op", "all")) != "all")
      std::erase_if(probes,
                    [&](const golden::Case& probe) { return std::ranges::count(forms, probe.form) == 0; });
    return probes;
  }
  return golden::suite_of(forms, model, seed, which == 1);
}

std::vector<Planned> plan(const Options& options) {
  const std::vector<Path> traces = options.operands("the trace", 0, 1);
  cases::RunSpec spec = options.run_spec(traces.empty() ? Path() : traces[0]);
  spec.run.outputs = options.all("keep");
  std::vector<std::string> profiles = options.profiles();
  if (traces.empty()) {
    refuse_flags(options, "func in blocks sync ub-fill max-steps keep", "without a trace");
    if (profiles.empty())
      fail(Id::bad_input, "goldens need a profile", {"choose one with --profile: " + join(profile_names())});
  } else {
    refuse_flags(options, "suite op mode dtype to attr scalar tmp shape valid data seed input emit",
                 "with a trace");
    if (profiles.empty()) profiles.emplace_back();
  }

  std::vector<Planned> cases;
  for (const std::string& profile : profiles) {
    const std::string prefix = profiles.size() > 1 ? profile + "_" : "";
    spec.target.profile = profile;
    if (!traces.empty()) {
      const std::string name =
          prefix + golden::safe_file_name(spec.trace.stem().string() +
                                          (spec.function.empty() ? "" : "_" + spec.function));
      cases.push_back({name, [spec, name] { return golden::golden_of(spec, name); }});
      continue;
    }
    const Model model = {&find_profile(profile), spec.target.semantics, spec.target.saturate};
    for (golden::Case& c : options.has("suite") ? suite(options, model) : sweep(options, model)) {
      if (!options.has("suite")) verify_case(c);
      // The data follows from the name without its prefix, so each profile gets the same.
      const auto make = [c, prefix, with_cpp = options.has("emit")] {
        return golden::golden_of(c, prefix + c.name, with_cpp);
      };
      cases.push_back({prefix + c.name, make, c.is_of_a_suite});
    }
  }
  require(!cases.empty(), Id::bad_input, "this suite has no case of these instructions on {}",
          join(profiles));
  return cases;
}

void print_findings(const std::vector<report::Record>& records, const Console& console) {
  std::set<std::string> remarks;
  for (const report::Record& record : records) {
    for (const Diagnostic& found : record.diagnostics) {
      // The warnings of many cases would bury everything else. index.json has them.
      if (found.id == name_of(Id::doubtful_data) ? remarks.insert(to_string(found)).second
                                                 : records.size() == 1 || record.status != Status::pass)
        Console::report_all({found}, record.status);
    }
    if (record.status != Status::pass)
      console.print(
          fmt::format("{}: {}, so it was not written\n", record.name, report::name_of(record.status)));
  }
}

Json execute_golden(const Options& options, const Console& console) {
  require(options.has("output"), Id::bad_input, "give the folder to write with -o DIR");
  if (options.has("emit")) cases::parse_choice("--emit", options.text("emit"), {"pto-isa"});
  const std::vector<Planned> cases = plan(options);
  std::vector<std::string> names;
  std::ranges::transform(cases, std::back_inserter(names), &Planned::name);
  const golden::GoldenFolder folder(options.text("output"), names, options.has("force"));

  std::vector<GoldenCase> made(cases.size());
  report::Record stopped;
  stopped.attempt([&] {
    console::Progress progress(length(cases));
    for_each_index(length(cases), options.jobs(), [&](Int i) {
      // A case that cannot be made is left out. Only a failure to write leaves the folder incomplete.
      GoldenCase golden = {{.name = cases[i].name}};
      golden.record.attempt([&] { golden = cases[i].make(); });
      advise(golden.record);
      if (options.has("strict")) golden.record.status = status_of(golden.record.diagnostics, true);
      const bool is_left_out =
          cases[i].may_be_left_out &&
          std::ranges::count(golden.record.diagnostics, name_of(Id::unsupported), &Diagnostic::id) > 0;
      if (golden.record.status == Status::pass) folder.write(golden);
      progress.advance(golden.record.status != Status::pass && !is_left_out);
      golden.files.clear();
      if (!is_left_out) made[i] = std::move(golden);
    });
  });
  std::erase_if(made, [](const GoldenCase& golden) { return golden.record.name.empty(); });
  std::vector<report::Record> records(made.size());
  std::ranges::transform(made, records.begin(), &GoldenCase::record);
  std::erase_if(made, [](const GoldenCase& golden) { return golden.record.status != Status::pass; });
  // The index names what was written, even if the rest failed.
  if (!made.empty()) stopped.attempt([&] { folder.write_index(made); });
  if (!stopped.diagnostics.empty()) throw Error(stopped.diagnostics[0]);
  const Int tests =
      options.has("emit")
          ? length(golden::write_board_tests(options.text("output"), made, options.has("force")))
          : 0;
  folder.finish();
  print_findings(records, console);
  Json report = report::make_report(records);
  if (made.empty()) return report;
  // The kernels of a suite are tilesim's own.
  if (!options.operands("the trace", 0, 1).empty()) console.print(report::caveats_text(report));
  console.print(
      printable(fmt::format("wrote {} to {}\n", counted(length(made), "case"), options.text("output"))));
  if (options.has("emit")) {
    console.print(printable(fmt::format("wrote {} to {}\n", counted(tests, "test folder"),
                                        (Path(options.text("output")) / "board").string())));
  }
  return report;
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
