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

class CppSpelling final : public hazards::Spelling {
 public:
  [[nodiscard]] std::string flag(std::string_view op, hazards::Flag flag,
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

Session::Session(Launch launch)
    : latest(launch.site),
      launch_(std::move(launch)),
      folder_(launch_.site.unit->directory),
      board_{{}, findings_, GlobalMemory(limits::global_memory_bytes), launch_.blocks},
      buffers_(board_.memory, launch_.arguments, is_plain(), !Process::get().settings.record.empty()) {
  if (Process::get().settings.log) log_ = printer();
}

Session::~Session() {  // NOLINT(bugprone-exception-escape)
  if (is_plain()) end_plain_call();
}

Session* Session::running() { return launched != nullptr ? launched : plain_calls.get(); }

Session& Session::current(compat::Site site) {
  if (running() == nullptr) plain_calls = std::make_unique<Session>(Launch{{}, site});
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
  if (session.device_ && session.device_->has_raised_flag()) return session.device_->barrier(Pipe::all);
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
  for (const compat::Site& site : {latest, launch_.site}) {
    if (profile.empty()) profile = profile_of_arch(site.unit->arch);
  }
  if (profile.empty()) {
    Process::get().refuse(
        diagnose(Id::bad_input, "nothing says which chip to simulate",
                 {"set TILESIM_OPTIONS='--profile a2a3', or compile with --cce-aicore-arch=dav-c220-vec",
                  "the profiles are " + join(profile_names())},
                 where_of(launch_.site)),
        folder_);
  }
  board_.model = call.model = {&find_profile(profile), settings.target.semantics, settings.target.saturate};
  call.is_from_cpp = true;
}

void Session::start_device() {
  if (model().profile == nullptr) choose_model();
  if (!std::exchange(has_news_, true)) {
    folder_ = latest.unit->directory;
    is_auto_ = latest.unit->is_auto;
    findings_.clock = [this] { return std::make_shared<const Iteration>(Iteration{{"block", block_}}); };
    findings_.on_new = [](const Diagnostic& found) {
      if (found.severity != Severity::note) tilesim_finding(found.id.c_str(), found.message.c_str());
    };
    if (!Process::get().settings.record.empty()) recording_.emplace(board_, buffers_, is_auto_);
  }
  if (recording_) recording_->begin_block(block_);
  if (device_) return device_->restart();
  device_.emplace(
      board_, Device::Options{.block = block_,
                              .sync = is_auto_ ? nullptr : &cpp_spelling,
                              .spare_ub_bytes = is_auto_ ? Tiles::spare_ubs * model().profile->ub_bytes : 0});
  device_->log = log_ ? &log_ : nullptr;
  tiles_.emplace(*device_, model());
}

Bits Session::issue() {
  has_worked = true;
  call.where = where();
  if (recording_) recording_->add(call, folder_);
  const Issued issued = device_->issue(call);
  if (issued.mark != 0)
    board_.causes.note(findings_, issued.mark, fmt::format("the value that line {} reads", call.where.line),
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
  if (!device_ || !has_news_) return;
  if (recording_) recording_->end_block();
  try {
    device_->finish(is_complete);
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
  compat::block_num = launch_.blocks;
  try {
    for (; block_ < launch_.blocks && !has_failed_; ++block_) {
      compat::block_idx = block_;
      block(context);
      // Even a kernel without a single op is a launch, which needs a profile and gets its entry.
      if (!has_news_ && !has_failed_ && block_ + 1 == launch_.blocks) perform(launch_.site, [] {});
      end_block(true);
      tiles_.reset();
      device_.reset();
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
        Id::empty_launch, fmt::format("{} executed no instruction, and changed no memory", launch_.kernel),
        {"its body may stand under an #if for another chip than the one that it was compiled for"},
        where_of(launch_.site)));
  }
  publish();
}

void Session::publish() {
  const Where origin = where_of(launch_.site);
  has_news_ = false;
  findings_.clock = nullptr;
  for (std::size_t i = 0; i < buffers_.known.size(); ++i) {
    Buffer& buffer = board_.memory.buffers[i];
    const Int size = size_of(buffers_.known[i].elem.value_or(Elem::u8));
    const Int count = elements_in(buffer.approximate.ranges(), size);
    lanes::Mark highest = 0;
    buffer.approximate.visit({0, buffer.size()},
                             [&](Range /*part*/, lanes::Mark mark) { highest = std::max(highest, mark); });
    board_.causes.note(findings_, highest, "%" + buffer.name, count,
                       buffers_.known[i].is_of_host ? count : buffer.size() / size);
    if (buffers_.known[i].is_of_host && !is_plain()) {
      findings_.add_once(
          warning(Id::out_of_range, "this launch uses the host's memory, which a board cannot reach",
                  {"its bounds were not checked; copy the data into memory from aclrtMalloc"}, origin),
          "host");
    }
  }
  harness::Record record = {.name = is_plain() ? "plain call" : launch_.kernel,
                            .file = launch_.site.file,
                            .profile = model().profile != nullptr ? std::string(model().profile->name) : "",
                            .semantics = Process::get().settings.target.semantics,
                            .diagnostics = findings_.all()};
  if (is_auto_) record.unchecked.emplace_back("sync");
  if (std::ranges::any_of(buffers_.known, &Buffers::Known::is_of_host))
    record.unchecked.emplace_back("bounds");
  for (Diagnostic& diagnostic : record.diagnostics) {
    if (!is_plain() && diagnostic.severity != Severity::note && diagnostic.line != origin.line)
      diagnostic.notes.push_back(
          fmt::format("in {}, launched at {}:{}", launch_.kernel, origin.file, origin.line));
  }
  if (recording_) {
    record.attempt([&] {
      if (const std::optional<std::string> problem =
              recording_->save(Process::get().settings.record, record, !has_failed_))
        record.diagnostics.push_back(
            warning(Id::unsupported, "a recording cannot reproduce this launch: " + *problem, {}, origin));
    });
    recording_.reset();
    if (is_plain()) buffers_.keep_inputs_anew();
  }
  findings_ = {};
  Process::get().publish(std::move(record), folder_);
}

}  // namespace tilesim::runtime
