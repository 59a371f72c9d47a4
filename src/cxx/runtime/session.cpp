#include "cxx/runtime/session.hpp"

#include "base/text.hpp"
#include "cxx/runtime/endings.hpp"
#include "cxx/runtime/lines.hpp"

/// A place for a debugger to stop: it is called as each warning or error arises, with the kernel on the
/// stack.
extern "C" [[gnu::noinline, gnu::visibility("default")]] void tilesim_finding(const char* id,
                                                                              const char* message) {
  asm volatile("" : : "r"(id), "r"(message) : "memory");
}

namespace tilesim::runtime {
namespace {

constexpr int exit_code_of_a_bug = 3;

thread_local std::unique_ptr<Session> plain_calls;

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

}  // namespace

std::string profile_of_arch(int arch) {
  static const std::map<int, std::string> profiles = {{2201, "a2a3"},     {3101, "a5"},
                                                      {3510, "a5"},       {3113, "kirin9030"},
                                                      {3003, "kirinX90"}, {5101, "kirinDev0000"}};
  return profiles.contains(arch) ? profiles.at(arch) : "";
}

Session::Session(Origin origin)
    : latest(origin.site),
      origin_(std::move(origin)),
      folder_(origin_.site.unit->directory),
      launch_({}, findings_, {.blocks = origin_.blocks, .max_steps = settings_.max_steps}),
      buffers_(launch_, origin_.arguments,
               {.scope = context_.scope.get(),
                .may_use_host = is_plain() && !(context_.scope && context_.scope->has_arrays()),
                .keeps_inputs = !settings_.record.empty(),
                .sees_pointers = origin_.site.unit->sees_pointers}) {
  watch_for_faults();
  if (settings_.log) log_ = printer();
  if (Inspector::is_wanted(settings_)) inspector_.emplace(settings_, printer());
}

Session::~Session() {  // NOLINT(bugprone-exception-escape)
  if (is_plain()) end_plain_call();
}

Session* Session::running() {
  return this_thread.launched != nullptr ? this_thread.launched : plain_calls.get();
}

Session& Session::current(compat::Site site) {
  if (this_thread.launched != nullptr) return *this_thread.launched;
  if (plain_calls == nullptr) plain_calls = std::make_unique<Session>(Origin{{}, site});
  return *plain_calls;
}

void Session::end_plain_calls() {
  if (plain_calls == nullptr || this_thread.launched != nullptr) return;
  // Tiles that are still in scope keep their UB.
  this_thread.live_tiles > 0 ? plain_calls->end_plain_call() : plain_calls.reset();
}

void Session::end_plain_call_if_over(bool is_entry) {
  if (this_thread.is_in_kernel() || (this_thread.live_tiles > 0 && !is_entry) || plain_calls == nullptr)
    return;
  Session& session = *plain_calls;
  if (!is_entry && session.core_ && session.core_->has_raised_flag())
    return session.core_->barrier(Pipe::all);
  session.end_plain_call();
}

void Session::follow_options() {
  if (plain_calls == nullptr || plain_calls->has_news_ || this_thread.live_tiles > 0) return;
  const Context now = Process::get().context();
  if (now.settings != plain_calls->context_.settings || now.scope != plain_calls->context_.scope)
    plain_calls.reset();
}

Log Session::printer() const {
  return [this](std::string_view line) {
    if (!findings_.is_closed) Process::get().print(line);
  };
}

void Session::choose_model() {
  if (context_.refusal) throw Error(*context_.refusal);
  std::string profile = settings_.target.profile;
  for (const compat::Site& site : {latest, origin_.site}) {
    if (profile.empty()) profile = profile_of_arch(site.unit->arch);
  }
  if (profile.empty()) {
    const Diagnostic cause =
        diagnose(Id::bad_input, "nothing says which chip to simulate",
                 {"set TILESIM_OPTIONS='--profile a2a3', or compile with --cce-aicore-arch=dav-c220-vec",
                  "the profiles are " + join(profile_names())},
                 where_of(origin_.site));
    if (context_.scope) throw Error(cause);
    Process::get().refuse(cause, folder_, context_);
  }
  launch_.model =
      call.model = {&find_profile(profile), settings_.target.semantics, settings_.target.saturate};
  call.is_from_cpp = true;
}

void Session::start_core() {
  if (model().profile == nullptr) choose_model();
  if (!std::exchange(has_news_, true)) {
    if (is_plain()) launch_.renew();
    if (is_plain() && !settings_.record.empty()) buffers_.keep_inputs_anew();
    folder_ = latest.unit->directory;
    is_auto_ = latest.unit->is_auto;
    findings_.clock = [this] { return std::make_shared<const Iteration>(Iteration{{"block", block_}}); };
    findings_.on_new = [this](const Diagnostic& found) {
      // The advice on a race is known only at the end of the block.
      if (found.severity == Severity::error && !found.id.starts_with("sync-")) show(found);
      if (found.severity != Severity::note) tilesim_finding(found.id.c_str(), found.message.c_str());
    };
    if (!settings_.record.empty() && Process::get().can_record)
      recording_.emplace(launch_, buffers_, settings_, is_auto_);
  }
  scalar_mark_ = 0;
  if (recording_) recording_->begin_block(block_);
  hf32 = Hf32::off;
  core_type_.reset();
  if (const int stated = latest.unit->core; stated != 0)
    core_type_ = stated == 2 ? CoreType::cube : CoreType::vector;
  if (core_) return core_->restart();
  Rooms rooms = model().profile->rooms;
  for (Room& room : rooms) room.bytes *= is_auto_ ? 1 + Tiles::spare_copies : 1;
  core_.emplace(launch_, device::Core::Options{
                             .block = block_, .sync = is_auto_ ? nullptr : &cpp_spelling, .rooms = rooms});
  core_->log = log_ && (settings_.blocks.empty() || settings_.blocks.contains(block_)) ? &log_ : nullptr;
  tiles_.emplace(*core_, model());
}

void Session::run_on(CoreType type) {
  if (core_type_.value_or(type) != type) {
    const bool is_stated = latest.unit->core != 0;
    fail(is_stated ? Id::illegal_operand : Id::unsupported,
         is_stated ? fmt::format("{} on these tiles needs a {} core, but this was compiled for a {} core",
                                 call.name(), name_of(type), name_of(*core_type_))
                   : "a kernel with instructions for both types of core is not modelled",
         is_stated ? Notes{fmt::format("give --cce-aicore-arch a target that ends in -{}",
                                       type == CoreType::cube ? "cube" : "vec")}
                   : Notes{});
  }
  core_type_ = type;
}

Bits Session::issue() {
  has_worked = true;
  if (call.instruction->core) run_on(*call.instruction->core);
  call.where = where();
  const std::vector<isa::Role>& roles = call.instruction->roles;
  for (std::size_t i = 0; i < roles.size(); ++i) {
    // Nobody knows what the kernel computes from an approximate value, so any element that it stores may be
    // one.
    call.operands[i].mark =
        roles[i].kind == isa::Kind::scalar && !call.instruction->computes && call.instruction->pipe == Pipe::s
            ? scalar_mark_
            : 0;
    if ((roles[i].kind == isa::Kind::view || roles[i].kind == isa::Kind::pointer) && !roles[i].is_out)
      buffers_.notice_unseen_writes(call.view(i));
  }
  if (recording_) recording_->add(call, folder_);
  const device::Issued issued = core_->issue(call);
  buffers_.note(core_->footprint());
  if (issued.mark != 0) {
    scalar_mark_ = std::max(scalar_mark_, issued.mark);
    launch_.causes.note(findings_, issued.mark, fmt::format("the value that line {} reads", call.where.line),
                        1, 1);
  }
  if (inspector_ && inspector_->after(call, issued, *core_, block_)) throw Stopped();
  return issued.result;
}

void Session::issue_access(const void* address, Int bytes, bool writes) {
  static const isa::Instruction* const load = isa::find_instructions("load_scalar")[0];
  static const isa::Instruction* const store = isa::find_instructions("store_scalar")[0];
  const View view = buffers_.element_at(address, signed_of_size(bytes));
  const bool is_inside = view.reach_bytes() <= memory().buffers[view.buffer].size();
  call.instruction = writes ? store : load;
  call.result = view.elem;
  for (isa::Operand& operand : call.operands) operand.is_given = false;
  call.operands[0].view = &view;
  call.operands[0].is_given = call.operands[1].is_given = true;
  call.operands[1].elem = Elem::i64;
  call.operands[1].scalar = 0;
  // The kernel stores its value afterwards, so this stores what is there.
  call.operands[2].is_given = writes;
  call.operands[2].elem = view.elem;
  call.operands[2].scalar =
      writes && is_inside ? load_bits(static_cast<const std::uint8_t*>(address), bytes) : 0;
  issue();
}

bool Session::issue_or_lose_block(const void* address, Int bytes, bool writes) {
  try {
    return issue_access(address, bytes, writes), true;
  } catch (Error& error) {
    // The other blocks run all the same, and may have more to show.
    if (error.diagnostic.id != name_of(Id::out_of_range) || is_plain()) throw;
    place(error.diagnostic, where());
    findings_.add(error.diagnostic);
    return lost_block_ = block_, false;
  }
}

void Session::touch(const PlainAccess& access) {
  if (is_busy || access.bytes == 0) return;
  is_busy = true;
  const bool is_global = buffers_.is_global(access.address);
  const Where line = is_global && !has_ended_ ? calling_line(access.caller) : Where{};
  is_busy = false;
  if (!is_global) return;
  lacks_lines_ |= line.line == 0 && !has_ended_;
  const compat::Site from = this_thread.functions > 0 ? this_thread.entry : latest;
  const bool goes_on =
      attempt(line.line > 0 ? compat::Site{from.unit, line.file.data(), line.line} : latest, [&] {
        // A copy announces its store and then its load, and only then does either.
        if (recording_ && (access.writes || !has_just_stored_)) recording_->settle(folder_);
        has_just_stored_ = access.writes;
        for (Int done = 0, piece = 0; done < access.bytes; done += piece) {
          const auto* const at = static_cast<const std::uint8_t*>(access.address) + done;
          piece = std::min(static_cast<Int>(std::bit_floor(static_cast<Bits>(access.bytes - done))),
                           Int{1} << std::countr_zero(static_cast<Bits>(number_of(at)) | 8U));
          if (!issue_or_lose_block(at, piece, access.writes)) return;
        }
      });
  if (goes_on && lost_block_ != block_) return;
  if (this_thread.way_out != nullptr) this_thread.leave_kernel();
  // A plain call cannot be left. The arena's gaps take a stray store without harm.
  if (access.writes && !Arena::holds(access.address)) Process::get().end(static_cast<int>(Status::invalid));
}

void Session::count_idle_op() {
  // What is left of a plain call that has failed may wait for a result.
  if (++idle_ops_ > limits::default_steps) Process::get().end(static_cast<int>(Status::invalid));
}

void Session::give_up() {
  try {
    throw;
  } catch (const Stopped&) {
    stopped_ = {call.where.line, std::string(call.name()), {{"block", block_}}};
    Process::get().print(
        fmt::format("stopped after {} at line {} (block {})", call.name(), call.where.line, block_));
    cut_short();
    if (!context_.scope) Process::get().end(0);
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
  if (cause.remedy == "max_steps") {
    if (origin_.blocks > 1)
      cause.notes.emplace_back("blocks run one after another, so none can wait for a later one");
    cause.notes.push_back(fmt::format(
        "if the kernel really is this long, raise the limit with {}",
        context_.scope && context_.scope->settings ? "max_steps=" : "--max-steps in TILESIM_OPTIONS"));
  }
  end_block(false);
  // A wait that found no set came first.
  if (!std::exchange(has_ended_, true)) findings_.add(cause, cause.message);
  publish();
}

void Session::cut_short() {
  end_block(false);
  has_ended_ = true;
  publish();
}

void Session::end_block(bool is_complete) {
  if (!core_ || !has_news_) return;
  if (recording_) recording_->end_block(folder_);
  try {
    core_->finish(is_complete);
  } catch (const Error& error) {
    findings_.add(error.diagnostic);
    has_ended_ = true;
  }
}

void Session::end_plain_call() {
  if (has_news_) {
    end_block(true);
    publish();
  }
  has_ended_ = false;
  idle_ops_ = 0;
}

void Session::run(void (*block)(void*), void* context) {
  const device::DefaultFloatMode float_mode;
  const ThisThread outer = this_thread;
  const auto leave = [&] {
    this_thread = outer;
    compat::block_idx = 0;
    compat::block_num = 1;
  };
  this_thread.launched = this;
  compat::block_num = origin_.blocks;
  try {
    for (; block_ < origin_.blocks && !has_ended_; ++block_) {
      compat::block_idx = block_;
      const bool has_returned = this_thread.with_way_out([&] { block(context); });
      if (has_ended_) return leave();
      // Even a kernel without a single op is a launch, which needs a profile and gets its entry.
      if (!has_news_ && block_ + 1 == origin_.blocks) perform(origin_.site, [] {});
      end_block(has_returned);
      tiles_.reset();
      core_.reset();
      drawn_ids.clear();
    }
  } catch (const Abandoned&) {
    return leave();
  } catch (...) {
    leave();
    if (!has_ended_) cut_short();
    throw;
  }
  leave();
  publish();
}

}  // namespace tilesim::runtime
