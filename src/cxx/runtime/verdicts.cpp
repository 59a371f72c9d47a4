// How a session becomes a record.
#include "base/text.hpp"
#include "cxx/runtime/session.hpp"
#include "data/outputs.hpp"
#include "report/memory_map.hpp"

namespace tilesim::runtime {

void Session::note_launch(Diagnostic& found) const {
  if (lacks_lines_ && found.severity != Severity::note)
    found.notes.emplace_back(
        "without line tables or addr2line, an access through a plain pointer shows the line of the op before "
        "it");
  if (!is_plain() && found.severity != Severity::note && found.line != origin_.site.line)
    found.notes.push_back(
        fmt::format("in {}, launched at {}:{}", origin_.kernel, origin_.site.file, origin_.site.line));
}

void Session::show(Diagnostic found) const {
  note_launch(found);
  Process::get().show(std::move(found), folder_, context_);
}

void Session::note_outputs() {
  for (std::size_t i = 0; i < buffers_.known.size(); ++i) {
    const GlobalBuffer& buffer = launch_.memory.buffers[i];
    if (!buffer.was_stored_to || buffer.approximate.empty()) continue;
    device::MarkedOutput marked = launch_.read_back(i);
    const Elem elem = buffers_.known[i].elem.value_or(Elem::u8);
    // Nobody knows where the host's memory ends.
    if (!buffers_.known[i].kind)
      marked.output.bytes =
          marked.output.bytes.first(elements_in(marked.output.approximate, size_of(elem)) * size_of(elem));
    launch_.note_approximate(marked, "%" + buffer.name, elem);
  }
}

/// What concerns the launch as a whole, and so is no part of its recording.
void Session::judge_launch(report::Record& record) {
  const Where at = where_of(is_plain() ? only_.latest : origin_.site);
  const auto add = [&](Severity severity, Id id, std::string message, Notes notes) {
    record.diagnostics.push_back(
        with_severity(severity, diagnose(id, std::move(message), std::move(notes), at)));
  };
  const auto uses = [&](std::optional<Allocated::Kind> kind) {
    return std::ranges::any_of(
        buffers_.known, [&](const Buffers::Known& buffer) { return buffer.kind == kind && buffer.elem; });
  };
  const bool sees_pointers = origin_.site.unit->sees_pointers;
  if (is_auto_) record.unchecked.emplace_back("sync");
  if (uses(std::nullopt)) record.unchecked.emplace_back("bounds");
  if (!sees_pointers || (is_plain() && uses(std::nullopt))) record.unchecked.emplace_back("pointers");

  // In Python, an array stands for the device's memory.
  if (context_.scope && uses(std::nullopt)) {
    add(Severity::note, Id::out_of_range,
        "the bounds of this launch's memory are not known, and were not checked",
        {"name its arrays in tilesim.launches(arrays=...), or call it through tilesim.compile"});
  } else if (!is_plain() && (uses(std::nullopt) || uses(Allocated::Kind::host))) {
    add(Severity::warning, Id::out_of_range, "this launch uses the host's memory, which a board cannot reach",
        {fmt::format("{}copy the data into memory from aclrtMalloc",
                     uses(std::nullopt) ? "its bounds were not checked; " : "")});
  }
  if (const std::string built_for = profile_of_arch(arch_);
      !built_for.empty() && !record.profile.empty() && built_for != record.profile)
    add(Severity::warning, Id::bad_input,
        fmt::format("this was compiled for {}, but runs on {}", built_for, record.profile),
        {fmt::format("it has the macros of {}; compile it for {}, or with no flag for the chip", built_for,
                     record.profile)});
  if (!has_worked && !has_failed() && !is_plain() && sees_pointers)
    add(Severity::warning, Id::empty_launch,
        fmt::format("{} executed no instruction, and touched no global memory", origin_.kernel),
        {"its body may stand under an #if for another chip than the one that it was compiled for"});

  Work work = {is_plain() ? "this kernel" : origin_.kernel,
               fmt::format("the launch of {} at {}:{}", origin_.kernel, at.file, at.line),
               buffers_.take_usages()};
  std::optional<Diagnostic> race =
      is_plain() ? Streams::get().do_at_once(std::move(work))
                 : Streams::get().enqueue(origin_.stream, std::move(work), has_failed());
  if (race) add(Severity::error, Id::sync_race, race->message, race->notes);
}

/// Each launch has a file of its own: `t.json`, `t.2.json` and so on.
void Session::start_timeline() {
  static std::atomic<int> launches = 0;
  data::Path path = settings_.timeline;
  if (const int number = ++launches; number > 1)
    path.replace_extension(fmt::format(".{}{}", number, path.extension().string()));
  data::Outputs().claim(path, data::OutputKind::report);
  launch_.timeline.listener = [&file = timeline_.emplace(path)](const Event& event) { file.add(event); };
}

void Session::publish() {
  has_news_ = false;
  findings_.clock = nullptr;
  launch_.give_back();
  note_outputs();
  report::Record record = {.name = is_plain() ? "plain call" : origin_.kernel,
                           .file = origin_.site.file,
                           .profile = model().profile != nullptr ? std::string(model().profile->name) : "",
                           .semantics = settings_.target.semantics,
                           .diagnostics = findings_.all(),
                           .stopped = std::exchange(stopped_, {})};
  for (Diagnostic& diagnostic : record.diagnostics) note_launch(diagnostic);
  if (inspector_) record.map = inspector_->take_map();
  if (!record.map.empty())
    Process::get().print(
        fmt::format("{}: {}", record.name, trim(report::memory_map_text(record.map, *model().profile))));
  if (recording_) {
    try {
      for (Diagnostic& remark : recording_->save(record, !has_failed())) {
        place(remark, where_of(origin_.site));
        record.diagnostics.push_back(std::move(remark));
      }
    } catch (const Error& error) {
      if (Process::get().can_record.exchange(false)) {
        record.diagnostics.push_back(error.diagnostic);
        record.diagnostics.back().notes.emplace_back("no later launch is recorded");
      }
    }
    recording_.reset();
  }
  if (timeline_) record.attempt([&] { timeline_->commit(); });
  launch_.timeline.listener = nullptr;
  timeline_.reset();
  judge_launch(record);
  findings_ = {};
  Process::get().publish(std::move(record), folder_, context_);
}

}  // namespace tilesim::runtime
