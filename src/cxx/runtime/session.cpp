#include "cxx/runtime/session.hpp"

#include "base/text.hpp"

/// A place for a debugger to stop: it is called as each warning or error arises, with the kernel on the
/// stack.
extern "C" [[gnu::noinline, gnu::visibility("default")]] void tilesim_finding(const char* id,
                                                                              const char* message) {
  asm volatile("" : : "r"(id), "r"(message) : "memory");
}

namespace tilesim::runtime {
namespace {

constexpr int exit_code_of_a_bug = 3;

thread_local Session* launched = nullptr;
thread_local std::unique_ptr<Session> plain_calls;
thread_local Int live_tiles = 0;

class CppSpelling final : public checks::Spelling {
 public:
  [[nodiscard]] std::string flag(std::string_view op, checks::Flag flag,
                                 std::string_view /*variable*/) const override {
    return fmt::format("{}({}, {}, EVENT_ID{});", op, name_of(flag.from), name_of(flag.to), flag.id);
  }
  [[nodiscard]] std::string barrier(Pipe pipe) const override {
    return fmt::format("pipe_barrier({});", name_of(pipe));
  }
};

const CppSpelling cpp_spelling;

/// By `__NPU_ARCH__`; empty if that is none.
std::string profile_of_arch(int arch) {
  static const std::map<int, std::string> profiles = {{2201, "a2a3"},     {3101, "a5"},
                                                      {3510, "a5"},       {3113, "kirin9030"},
                                                      {3003, "kirinX90"}, {5101, "kirinDev0000"}};
  return profiles.contains(arch) ? profiles.at(arch) : "";
}

Diagnostic warning(Id id, std::string message, Notes notes, Where where) {
  Diagnostic diagnostic = diagnose(id, std::move(message), std::move(notes), where);
  diagnostic.severity = Severity::warning;
  return diagnostic;
}

}  // namespace

Session::Session(Origin origin)
    : latest(origin.site),
      origin_(std::move(origin)),
      folder_(origin_.site.unit->directory),
      launch_({}, findings_, {origin_.blocks}),
      buffers_(launch_, origin_.arguments, is_plain(), !Process::get().settings.record.empty()) {
  if (Process::get().settings.log) log_ = printer();
}

Session::~Session() {  // NOLINT(bugprone-exception-escape)
  if (is_plain()) end_plain_call();
}

Session* Session::running() { return launched != nullptr ? launched : plain_calls.get(); }

Session& Session::current(compat::Site site) {
  if (running() == nullptr) plain_calls = std::make_unique<Session>(Origin{{}, site});
  return *running();
}

void Session::end_plain_calls() {
  if (plain_calls == nullptr || launched != nullptr) return;
  // Tiles that are still in scope keep their UB.
  live_tiles > 0 ? plain_calls->end_plain_call() : plain_calls.reset();
}

void Session::note_tiles(int change) {
  live_tiles += change;
  if (live_tiles > 0 || launched != nullptr || plain_calls == nullptr) return;
  Session& session = *plain_calls;
  if (session.core_ && session.core_->has_raised_flag()) return session.core_->barrier(Pipe::all);
  session.end_plain_call();
}

Log Session::printer() const {
  return [this](std::string_view line) {
    if (!findings_.is_closed) Process::get().print(line);
  };
}

void Session::choose_model() {
  const Settings& settings = Process::get().settings;
  std::string profile = settings.target.profile;
  for (const compat::Site& site : {latest, origin_.site}) {
    if (profile.empty()) profile = profile_of_arch(site.unit->arch);
  }
  if (profile.empty()) {
    Process::get().refuse(
        diagnose(Id::bad_input, "nothing says which chip to simulate",
                 {"set TILESIM_OPTIONS='--profile a2a3', or compile with --cce-aicore-arch=dav-c220-vec",
                  "the profiles are " + join(profile_names())},
                 where_of(origin_.site)),
        folder_);
  }
  launch_.model = call.model = {&find_profile(profile), settings.target.semantics, settings.target.saturate};
  call.is_from_cpp = true;
}

void Session::start_core() {
  if (model().profile == nullptr) choose_model();
  if (!std::exchange(has_news_, true)) {
    if (is_plain()) launch_.renew();
    folder_ = latest.unit->directory;
    is_auto_ = latest.unit->is_auto;
    findings_.clock = [this] { return std::make_shared<const Iteration>(Iteration{{"block", block_}}); };
    findings_.on_new = [](const Diagnostic& found) {
      if (found.severity != Severity::note) tilesim_finding(found.id.c_str(), found.message.c_str());
    };
    if (!Process::get().settings.record.empty()) recording_.emplace(launch_, buffers_, is_auto_);
  }
  if (recording_) recording_->begin_block(block_);
  if (core_) return core_->restart();
  core_.emplace(
      launch_,
      device::Core::Options{.block = block_,
                            .sync = is_auto_ ? nullptr : &cpp_spelling,
                            .spare_ub_bytes = is_auto_ ? Tiles::spare_ubs * model().profile->ub_bytes() : 0});
  core_->log = log_ ? &log_ : nullptr;
  tiles_.emplace(*core_, model());
}

Bits Session::issue() {
  has_worked = true;
  call.where = where();
  if (recording_) recording_->add(call, folder_);
  const device::Issued issued = core_->issue(call);
  if (issued.mark != 0)
    launch_.causes.note(findings_, issued.mark, fmt::format("the value that line {} reads", call.where.line),
                        1, 1);
  return issued.result;
}

void Session::give_up() {
  try {
    throw;
  } catch (const Error& error) {
    fail_with(error.diagnostic);
  } catch (const std::bad_alloc&) {
    fail_with(diagnose(Id::limit, "this passes the memory that the machine allows"));
  } catch (const std::exception& error) {
    fail_with({"internal-error", Severity::error, fmt::format("this is a bug in tilesim: {}", error.what())});
    Process::get().end(exit_code_of_a_bug);
  }
}

void Session::fail_with(Diagnostic cause) {
  place(cause, where());
  end_block(false);
  // A wait that found no set came first.
  if (!std::exchange(has_failed_, true)) findings_.add(cause, cause.message);
  publish();
}

void Session::end_block(bool is_complete) {
  if (!core_ || !has_news_) return;
  if (recording_) recording_->end_block();
  try {
    core_->finish(is_complete);
  } catch (const Error& error) {
    findings_.add(error.diagnostic);
    has_failed_ = true;
  }
}

void Session::end_plain_call() {
  if (has_news_) {
    end_block(true);
    publish();
  }
  has_failed_ = false;
}

void Session::run(void (*block)(void*), void* context) {
  const Int outer_tiles = live_tiles;
  const auto leave = [&] {
    launched = nullptr;
    live_tiles = outer_tiles;
    compat::block_idx = 0;
    compat::block_num = 1;
  };
  // A kernel that is compiled out is empty every time, so only its first launch pays for the look at its
  // memory.
  const std::optional<std::string> before =
      Process::get().is_first_launch(block) ? std::optional(buffers_.digest()) : std::nullopt;
  launched = this;
  compat::block_num = origin_.blocks;
  try {
    for (; block_ < origin_.blocks && !has_failed_; ++block_) {
      compat::block_idx = block_;
      block(context);
      // Even a kernel without a single op is a launch, which needs a profile and gets its entry.
      if (!has_news_ && !has_failed_ && block_ + 1 == origin_.blocks) perform(origin_.site, [] {});
      end_block(true);
      tiles_.reset();
      core_.reset();
      drawn_ids.clear();
    }
  } catch (const Abandoned&) {
    return leave();
  } catch (...) {
    leave();
    end_block(false);
    publish();
    throw;
  }
  leave();
  findings_.clock = nullptr;
  if (before && !has_worked && !has_failed_ && *before == buffers_.digest()) {
    findings_.add(diagnose(
        Id::empty_launch, fmt::format("{} executed no instruction, and changed no memory", origin_.kernel),
        {"its body may stand under an #if for another chip than the one that it was compiled for"},
        where_of(origin_.site)));
  }
  publish();
}

void Session::publish() {
  const Where launched_at = where_of(origin_.site);
  has_news_ = false;
  findings_.clock = nullptr;
  launch_.give_back();
  for (std::size_t i = 0; i < buffers_.known.size(); ++i) {
    const GlobalBuffer& buffer = launch_.memory.buffers[i];
    if (buffer.was_stored_to) {
      device::MarkedOutput marked = launch_.read_back(i);
      const Elem elem = buffers_.known[i].elem.value_or(Elem::u8);
      // Nobody knows where the host's memory ends.
      if (buffers_.known[i].is_of_host)
        marked.output.bytes =
            marked.output.bytes.first(elements_in(marked.output.approximate, size_of(elem)) * size_of(elem));
      launch_.note_approximate(marked, "%" + buffer.name, elem);
    }
    if (buffers_.known[i].is_of_host && !is_plain()) {
      findings_.add_once(
          warning(Id::out_of_range, "this launch uses the host's memory, which a board cannot reach",
                  {"its bounds were not checked; copy the data into memory from aclrtMalloc"}, launched_at),
          "host");
    }
  }
  report::Record record = {.name = is_plain() ? "plain call" : origin_.kernel,
                           .file = origin_.site.file,
                           .profile = model().profile != nullptr ? std::string(model().profile->name) : "",
                           .semantics = Process::get().settings.target.semantics,
                           .diagnostics = findings_.all()};
  if (is_auto_) record.unchecked.emplace_back("sync");
  if (std::ranges::any_of(buffers_.known, &Buffers::Known::is_of_host))
    record.unchecked.emplace_back("bounds");
  for (Diagnostic& diagnostic : record.diagnostics) {
    if (!is_plain() && diagnostic.severity != Severity::note && diagnostic.line != launched_at.line)
      diagnostic.notes.push_back(
          fmt::format("in {}, launched at {}:{}", origin_.kernel, launched_at.file, launched_at.line));
  }
  if (recording_) {
    record.attempt([&] {
      if (const std::optional<std::string> problem =
              recording_->save(Process::get().settings.record, record, !has_failed_))
        record.diagnostics.push_back(warning(
            Id::unsupported, "a recording cannot reproduce this launch: " + *problem, {}, launched_at));
    });
    recording_.reset();
    if (is_plain()) buffers_.keep_inputs_anew();
  }
  findings_ = {};
  Process::get().publish(std::move(record), folder_);
}

}  // namespace tilesim::runtime
