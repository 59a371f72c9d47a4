#include "cxx/runtime/recording.hpp"
#include "cases/case_file.hpp"

#include <atomic>
#include <csignal>

#include "base/text.hpp"
#include "cxx/runtime/process.hpp"
#include "golden/folder.hpp"

namespace tilesim::runtime {
namespace {

using data::Path;
using Files = std::map<std::string, std::string>;

bool is_too_long(const emit::Writer& writer) {
  // The choice among the cores takes room too.
  return writer.statement_count() > limits::ops * 9 / 10 ||
         writer.body_bytes() > limits::text_file_bytes * 9 / 10;
}

/// No earlier recording is ever replaced.
Path new_folder(const Path& root, const std::string& kernel) {
  static std::atomic<Int> number = 0;
  data::make_folder(root);
  const std::string_view unqualified = trim(std::string_view(kernel).substr(0, kernel.find('<')));
  const std::string name = golden::safe_file_name(unqualified.substr(unqualified.rfind(':') + 1));
  for (std::error_code error;;) {
    Path folder = root / fmt::format("{:04}_{}", ++number, name);
    if (std::filesystem::create_directory(folder, error)) return folder;
    if (error && error != std::errc::file_exists)
      data::fail_in(folder, Id::bad_input, "cannot make this folder: " + error.message());
  }
}

/// The folder ends up whole, or is removed. Ctrl-C waits for that, and a limit on the size of files is an
/// error.
void write_whole(const Path& folder, const Files& files) {
  sigset_t held;
  sigset_t earlier;
  ::sigemptyset(&held);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) ::sigaddset(&held, signal);
  ::pthread_sigmask(SIG_BLOCK, &held, &earlier);
  const auto on_large_file = std::signal(SIGXFSZ, SIG_IGN);
  report::Record writing;
  writing.attempt([&] {
    data::NewFiles written;
    for (const auto& [name, content] : files) written.add(folder / name, content);
    written.commit();
  });
  if (std::error_code ignored; !writing.diagnostics.empty()) std::filesystem::remove_all(folder, ignored);
  std::signal(SIGXFSZ, on_large_file);
  ::pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
  if (!writing.diagnostics.empty()) throw Error(writing.diagnostics[0]);
}

Diagnostic failure(const std::string& cause) {
  return with_severity(Severity::warning,
                       diagnose(Id::unsupported, "a recording cannot reproduce this launch: " + cause));
}

/// What a case expects on one profile.
struct Expected {
  std::map<std::string, std::string> outputs;  ///< The bytes of each; those of the UB under no name.
  std::set<std::string> ids;

  std::set<std::string> errors;  ///< Those of the ids that fail a run.

  void add_ids(const report::Record& record) {
    for (const Diagnostic& diagnostic : record.diagnostics) {
      if (diagnostic.severity != Severity::note) ids.insert(diagnostic.id);
      if (diagnostic.severity == Severity::error) errors.insert(diagnostic.id);
    }
  }
};

Expected replayed(const Trace& trace, const cases::RunSpec& recorded) {
  cases::RunSpec spec = recorded;
  // A run stores into its inputs.
  for (auto& [name, source] : spec.inputs) source.bytes = Blob::copy_of(source.bytes.value_or(Blob()).view());
  const auto [record, result] = replay(trace, spec);
  Expected expected;
  expected.add_ids(record);
  for (const Output& output : result.outputs)
    expected.outputs[output.port.name] = data::as_text(output.bytes);
  if (result.finished && result.outputs.empty()) expected.outputs[""] = data::as_text(result.ub.bytes);
  return expected;
}

/// The table `[case.on.PROFILE]`. A golden that another profile has already is shared.
std::string overrides_text(const std::string& profile, const Expected& expected, Files& files) {
  std::string text = fmt::format("\n[case.on.{}]\n", profile);
  std::vector<std::string> goldens;
  for (const auto& [name, bytes] : expected.outputs) {
    const std::string stem = fmt::format("golden_{}_", name.empty() ? "ub" : name);
    const auto same = std::ranges::find_if(files, [&, &bytes = bytes](const auto& file) {
      return file.first.starts_with(stem) && file.second == bytes;
    });
    const std::string file =
        same != files.end() ? same->first : files.emplace(stem + profile + ".bin", bytes).first->first;
    if (name.empty()) text += fmt::format("ub_expect = \"{}\"\n", file);
    if (!name.empty()) goldens.push_back(fmt::format("{} = \"{}\"", name, file));
  }
  if (!goldens.empty()) text += fmt::format("expect = {{ {} }}\n", join(goldens));
  // A run that an error ended has no result yet. Once it is mended, --update writes one.
  if (expected.outputs.empty() && expected.ids.empty())
    text += fmt::format("ub_expect = \"golden_ub_{}.bin\"\n", profile);
  if (!expected.ids.empty())
    text +=
        fmt::format("diagnostics = [\"{}\"]\n", join({expected.ids.begin(), expected.ids.end()}, "\", \""));
  return text;
}

std::optional<std::string> difference(const Expected& launched, const Expected& replay) {
  const auto list = [](const Expected& of) {
    return of.ids.empty() ? "nothing" : join({of.ids.begin(), of.ids.end()});
  };
  if (launched.ids != replay.ids)
    return fmt::format("the launch found {}, and the replay finds {}", list(launched), list(replay));
  for (const auto& [name, bytes] : launched.outputs) {
    if (!replay.outputs.contains(name) || replay.outputs.at(name) != bytes)
      return fmt::format("%{} ends with other bytes, as it does after a store that tilesim cannot see", name);
  }
  return std::nullopt;
}

}  // namespace

emit::IrWriter* Recording::at(Where where, std::string_view folder) {
  if (!waiting_.empty()) settle(folder);
  if (is_too_long(writer_)) return nullptr;
  if (std::exchange(latest_, where) != where)
    writer_.comment(printable(fmt::format("{}:{}: {}", Path(where.file).filename().string(), where.line,
                                          trim(Process::get().source_line(folder, where)))));
  return &writer_;
}

void Recording::add(const isa::Call& call, std::string_view folder) {
  if (call.instruction->roles[0].kind != isa::Kind::pointer) return write(call, folder);
  if (length(waiting_) < limits::ops) waiting_.push_back({call.instruction, call.view(0), call.where});
}

void Recording::settle(std::string_view folder) {
  for (const auto& [instruction, view, where] : std::exchange(waiting_, {})) {
    const Blob& bytes = launch_.memory.buffers[view.buffer].image();
    const Int size = size_of(view.elem);
    isa::Call call = {
        .instruction = instruction, .model = launch_.model, .result = view.elem, .where = where};
    call.operands[0] = {.is_given = true, .view = &view};
    call.operands[1] = {.is_given = true};
    if (!instruction->has_result) {
      const Int end = view.reach_bytes();
      call.operands[2] = {.is_given = true,
                          .elem = view.elem,
                          .scalar = end <= bytes.size() ? load_bits(bytes.data() + end - size, size) : 0};
    }
    write(call, folder);
  }
}

void Recording::write(const isa::Call& call, std::string_view folder) {
  if (at(call.where, folder) == nullptr) return;
  for (std::size_t role = 0; role < call.instruction->roles.size(); ++role) {
    const isa::Kind kind = call.instruction->roles[role].kind;
    if (kind != isa::Kind::view && kind != isa::Kind::pointer) continue;
    // Indices may pass the extents of their table.
    note_view(call.view(role), call.instruction->follows_indices);
  }
  writer_.issue(call);
}

void Recording::note_view(const View& view, bool may_reach_all) {
  reach_[view.buffer] =
      std::max(reach_[view.buffer], may_reach_all ? limits::global_memory_bytes : view.padded_reach_bytes());
  const GlobalBuffer& buffer = launch_.memory.buffers[view.buffer];
  writer_.pointers.try_emplace(
      view.buffer, emit::Pointer{buffer.name, buffer.size() % size_of(view.elem) == 0 ? view.elem : Elem::u8,
                                 false, buffer.size()});
}

void Recording::switch_to(CoreId core, std::string_view folder) {
  if (core_ == core) return;
  settle(folder);
  std::tie(core_, latest_) = std::pair(core, Where());
  if (launch_.crew.blocks > 1 || launch_.crew.is_mixed) writer_.switch_to(core);
}

Int Recording::needed_bytes(std::size_t buffer) const {
  const ByteView before = buffers_.known[buffer].before.view();
  const ByteView after = launch_.memory.buffers[buffer].image().view();
  const Int reach = round_up(reach_.contains(buffer) ? reach_.at(buffer) : 0, limits::mib / 16);
  return reach < length(after) && std::ranges::equal(before.subspan(reach), after.subspan(reach))
             ? reach
             : length(after);
}

std::vector<Diagnostic> Recording::save(const report::Record& launched, bool has_finished) const {
  if (is_too_long(writer_))
    return {failure("nothing was written, since its trace would pass the limits of a trace")};
  if (std::ranges::any_of(buffers_.known, [](const Buffers::Known& buffer) { return !buffer.kind; }))
    return {failure("nothing was written, since the kernel uses memory whose size is not known")};

  emit::IrWriter writer = writer_;
  cases::RunSpec spec = {.target = settings_.target};
  spec.run.blocks = launch_.crew.blocks;
  spec.run.sync = is_auto_ ? Sync::automatic : Sync::manual;
  // It has no loop, so it needs no limit.
  const bool is_long = writer.statement_count() + launch_.crew.blocks > 10'000;
  if (is_long) spec.run.max_steps = limits::most_steps;
  Files files;
  Expected own;
  own.add_ids(launched);
  std::vector<std::string> inputs;
  for (std::size_t i = 0; i < buffers_.known.size(); ++i) {
    const GlobalBuffer& buffer = launch_.memory.buffers[i];
    const Blob before = buffers_.known[i].before.part(0, needed_bytes(i));
    const std::string_view after = data::as_text(buffer.image().view().first(before.size()));
    const bool is_output = buffer.was_stored_to || after != data::as_text(before.view());
    if (is_output) writer.pointers.try_emplace(i, emit::Pointer{buffer.name});
    if (!writer.pointers.contains(i) || before.size() == 0) continue;
    files[buffer.name + ".bin"] = data::as_text(before.view());
    inputs.push_back(fmt::format("{0} = \"{0}.bin\"", buffer.name));
    spec.inputs.push_back({buffer.name, {.bytes = before}});
    if (is_output) spec.run.outputs.push_back(buffer.name);
    if (is_output && has_finished) own.outputs[buffer.name] = after;
  }
  const std::string& text = files["kernel.pto"] = writer.text("kernel", launch_.model.profile);
  const Trace trace(text, "kernel.pto");

  std::optional<std::string> problem;
  std::string overrides;
  std::vector<std::string> profiles = profile_names();
  std::stable_partition(profiles.begin(), profiles.end(),
                        [&](const std::string& profile) { return profile == launched.profile; });
  for (const std::string& profile : profiles) {
    spec.target.profile = profile;
    Expected expected = replayed(trace, spec);
    if (profile == launched.profile) problem = difference(own, expected);
    // The case then fails, as it should.
    if (profile == launched.profile && problem && !(own.outputs.empty() && own.ids.empty())) expected = own;
    // What was wrong with the launch must fail its case too, until it is mended.
    for (const std::string& id : own.errors) expected.ids.erase(id);
    overrides += overrides_text(profile, expected, files);
  }
  const Path folder = new_folder(settings_.record, launched.name);
  files[std::string(cases::recorded_case_file)] = fmt::format(
      "# Recorded on {}. What it expects on the other profiles comes from replays of the trace.\n{}format = "
      "1\n\n[[case]]\n"
      "name = \"{}\"\ntrace = \"kernel.pto\"\nprofiles = \"all\"\norigin = \"simulator\"\nsemantics = "
      "\"{}\"\nsaturate = {}\n"
      "sync = \"{}\"\nblocks = {}\n{}in = {{ {} }}\n{}",
      launched.profile, problem ? fmt::format("# It does not reproduce the launch: {}.\n", *problem) : "",
      folder.filename().string(), name_of(spec.target.semantics), spec.target.saturate,
      is_auto_ ? "auto" : "manual", launch_.crew.blocks,
      is_long ? fmt::format("max_steps = {}\n", spec.run.max_steps) : "", join(inputs), overrides);
  write_whole(folder, files);

  std::vector<Diagnostic> remarks;
  if (problem) remarks.push_back(failure(fmt::format("in {}, {}", folder.string(), *problem)));
  Int bytes = 0;
  for (const auto& [name, content] : files) bytes += length(content);
  if (bytes > 16 * limits::mib) {
    remarks.push_back(with_severity(
        Severity::note,
        diagnose(Id::limit, fmt::format("the recording of this launch takes {} MiB", bytes / limits::mib))));
  }
  return remarks;
}

}  // namespace tilesim::runtime
