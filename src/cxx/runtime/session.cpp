#include "cxx/runtime/session.hpp"

#include "base/text.hpp"
#include "cxx/runtime/endings.hpp"
#include "cxx/runtime/lines.hpp"
#include "machine/sync_rules.hpp"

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
  [[nodiscard]] std::string signal(bool sets, const Signal& signal) const override {
    if (signal.is_direct())
      return fmt::format("{}_intra_block({}, {});", sets ? "set" : "wait", name_of(signal.pipe), signal.id);
    return sets ? fmt::format("ffts_cross_core_sync({}, getFFTSMsg({}, {}));", name_of(signal.pipe),
                              static_cast<int>(signal.mode), signal.id)
                : fmt::format("wait_flag_dev({});", signal.id);
  }
  [[nodiscard]] std::string flush() const override { return "dcci(nullptr, ENTIRE_DATA_CACHE);"; }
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
    : origin_(std::move(origin)),
      folder_(origin_.site.unit->directory),
      launch_({}, findings_, {.crew = {origin_.blocks}, .max_steps = settings_.max_steps}),
      buffers_(launch_, origin_.arguments,
               {.scope = context_.scope.get(),
                .may_use_host = is_plain() && !(context_.scope && context_.scope->has_arrays()),
                .keeps_inputs = !settings_.record.empty(),
                .sees_pointers = origin_.site.unit->sees_pointers}),
      only_{.latest = origin_.site} {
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
  if (!is_entry && session.only_.core && session.only_.core->has_raised_flag())
    return session.only_.core->barrier(Pipe::all);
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
  for (const compat::Site& site : {own().latest, origin_.site}) {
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
  launch_.model = {&find_profile(profile), settings_.target.semantics, settings_.target.saturate};
}

emit::IrWriter* Session::writer(const View* named) {
  // Other cores may have run during a wait of this op.
  if (recording_) recording_->switch_to(own().id, folder_);
  if (recording_ && named != nullptr) recording_->note_view(*named);
  return recording_ ? recording_->at(where(), folder_) : nullptr;
}

void Session::start_core() {
  CoreState& state = own();
  if (model().profile == nullptr) choose_model();
  if (!std::exchange(has_news_, true)) {
    if (is_plain()) launch_.renew();
    if (is_plain() && !settings_.record.empty()) buffers_.keep_inputs_anew();
    folder_ = state.latest.unit->directory;
    is_auto_ = state.latest.unit->is_auto;
    arch_ = state.latest.unit->arch;
    findings_.clock = [this] { return std::make_shared<const Iteration>(own().id.iteration()); };
    findings_.on_new = [this](const Diagnostic& found) {
      launch_.timeline.mark(found);
      // The advice on a race is known only at the end of the block.
      if (found.severity == Severity::error && !found.id.starts_with("sync-")) show(found);
      if (found.severity != Severity::note) tilesim_finding(found.id.c_str(), found.message.c_str());
    };
    launch_.signals.on_stuck = [](const Diagnostic& found) {
      tilesim_finding(found.id.c_str(), found.message.c_str());
    };
    if (!settings_.record.empty() && Process::get().can_record)
      recording_.emplace(launch_, buffers_, settings_, is_auto_);
    if (!settings_.timeline.empty()) start_timeline();
  }
  std::tie(state.call.model, state.call.is_from_cpp, state.scalar_mark, state.hf32) =
      std::tuple(model(), true, 0, Hf32::off);
  state.type.reset();
  if (const int stated = state.latest.unit->core; stated != 0)
    state.type = launch_.crew.type = stated == 2 ? CoreType::cube : CoreType::vector;
  if (crew().is_mixed) state.type = crew().type_of(state.id.seat);
  if (state.core) return state.core->restart();
  Rooms rooms = model().profile->rooms;
  for (std::size_t space = 0; space < rooms.size(); ++space) {
    const bool holds_scales = space == index_of(Space::left_scales) || space == index_of(Space::right_scales);
    rooms[space].bytes *= is_auto_ || holds_scales ? 1 + Tiles::spare_copies : 1;
  }
  state.core.emplace(launch_,
                     device::Core::Options{
                         .id = state.id, .spelling = &cpp_spelling, .is_in_order = is_auto_, .rooms = rooms});
  state.core->log = log_ && settings_.looks_at(state.id) ? &log_ : nullptr;
  state.tiles.emplace(*state.core, model());
}

void Session::run_on(CoreType type) {
  CoreState& state = own();
  if (state.type.value_or(type) != type) {
    const bool is_stated = state.latest.unit->core != 0;
    fail(is_stated ? Id::illegal_operand : Id::unsupported,
         is_stated
             ? fmt::format("{} on these tiles needs a {} core, but this was compiled for a {} core",
                           state.call.name(), name_of(type), name_of(*state.type))
             : "this kernel has instructions for both types of core, but was not compiled as a mixed one",
         {fmt::format("give --cce-aicore-arch {}dav-c220 or dav-c310 for both",
                      is_stated ? fmt::format("a target that ends in -{}, or ",
                                              type == CoreType::cube ? "cube" : "vec")
                                : "the target ")});
  }
  state.type = launch_.crew.type = type;
}

Bits Session::issue() {
  CoreState& state = own();
  isa::Call& call = state.call;
  has_worked = true;
  if (call.instruction->core) run_on(*call.instruction->core);
  call.where = where();
  const std::vector<isa::Role>& roles = call.instruction->roles;
  for (std::size_t i = 0; i < roles.size(); ++i) {
    // Nobody knows what the kernel computes from an approximate value, so any element that it stores may be
    // one.
    call.operands[i].shadow.mark =
        roles[i].kind == isa::Kind::scalar && !call.instruction->computes && call.instruction->pipe == Pipe::s
            ? state.scalar_mark
            : 0;
    if ((roles[i].kind == isa::Kind::view || roles[i].kind == isa::Kind::pointer) && !roles[i].is_out)
      buffers_.notice_unseen_writes(call.view(i));
    require(!is_auto_ || !crew().is_mixed || !roles[i].is_tile() || !call.has(i) ||
                (call[i].space() == Space::ub) == (state.type == CoreType::vector),
            Id::unsupported, "a move between the memories of two cores is not modelled in auto mode");
  }
  if (recording_) recording_->switch_to(state.id, folder_);
  if (recording_) recording_->add(call, folder_);
  const device::Issued issued = core().issue(call);
  buffers_.note(core().footprint());
  if (issued.shadow.mark != 0) {
    state.scalar_mark = std::max(state.scalar_mark, issued.shadow.mark);
    launch_.causes.note(findings_, issued.shadow.mark,
                        fmt::format("the value that line {} reads", call.where.line), 1, 1);
  }
  if (inspector_ && inspector_->after(call, issued, core())) throw Stopped();
  return issued.result;
}

void Session::issue_access(const void* address, Int bytes, bool writes) {
  static const isa::Instruction* const load = isa::find_instructions("load_scalar")[0];
  static const isa::Instruction* const store = isa::find_instructions("store_scalar")[0];
  const View view = buffers_.element_at(address, signed_of_size(bytes));
  const bool is_inside = view.reach_bytes() <= memory().buffers[view.buffer].size();
  isa::Call& call = own().call;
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
    return own().is_lost = has_lost_core_ = true, false;
  }
}

void Session::touch(const PlainAccess& access) {
  CoreState& state = own();
  if (state.is_busy || access.bytes == 0) return;
  state.is_busy = true;
  const bool is_global = buffers_.is_global(access.address);
  const Where line = is_global && !has_ended_ ? calling_line(access.caller) : Where{};
  state.is_busy = false;
  if (!is_global) return;
  lacks_lines_ |= line.line == 0 && !has_ended_;
  const compat::Site from = this_thread.functions > 0 ? this_thread.entry : state.latest;
  const bool goes_on =
      attempt(line.line > 0 ? compat::Site{from.unit, line.file.data(), line.line} : state.latest, [&] {
        // A copy announces its store and then its load, and only then does either.
        if (recording_ && (access.writes || !state.has_just_stored)) recording_->settle(folder_);
        state.has_just_stored = access.writes;
        for (Int done = 0, piece = 0; done < access.bytes; done += piece) {
          const auto* const at = static_cast<const std::uint8_t*>(access.address) + done;
          piece = std::min(static_cast<Int>(std::bit_floor(static_cast<Bits>(access.bytes - done))),
                           Int{1} << std::countr_zero(static_cast<Bits>(number_of(at)) | 8U));
          if (!issue_or_lose_block(at, piece, access.writes)) return;
        }
      });
  if (goes_on && !state.is_lost) return;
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
    const isa::Call& call = own().call;
    stopped_ = {call.where.line, std::string(call.name()), own().id.iteration()};
    Process::get().print(fmt::format("stopped after {} at line {} ({})", call.name(), call.where.line,
                                     to_string(own().id.iteration())));
    cut_short();
    if (!context_.scope) Process::get().end(0);
  } catch (const Error& error) {
    // A core that runs ahead of its wait works on data that has not come.
    if (!launch_.signals.is_stuck()) return fail_with(error.diagnostic);
    launch_.signals.lose_track();
    own().is_cancelled = true;
  } catch (const std::bad_alloc&) {
    fail_with(diagnose(Id::limit, "this passes the memory that the machine allows"));
  } catch (const std::exception& error) {
    fail_with({"internal-error", Severity::error, fmt::format("this is a bug in tilesim: {}", error.what())});
    Process::get().end(exit_code_of_a_bug);
  }
}

void Session::fail_with(Diagnostic cause) {
  if (cause.remedy == "max_steps" && own().core) cause = core().explain_limit().value_or(cause);
  cause = launch_.signals.deadlock().value_or(cause);
  place(cause, where());
  if (cause.remedy == "max_steps") {
    cause.notes.push_back(fmt::format(
        "if the kernel really is this long, raise the limit with {}",
        context_.scope && context_.scope->settings ? "max_steps=" : "--max-steps in TILESIM_OPTIONS"));
  }
  end_all_cores();
  // A wait that found no set came first.
  if (!std::exchange(has_ended_, true)) findings_.add(cause, cause.message);
  publish();
}

void Session::cut_short() {
  end_all_cores();
  has_ended_ = true;
  publish();
}

void Session::end_core(CoreState& state, bool is_complete) {
  if (!state.core || !has_news_) return;
  if (recording_) recording_->settle(folder_);
  try {
    state.core->finish(is_complete);
  } catch (const Error& error) {
    findings_.add(error.diagnostic);
    has_ended_ = true;
  }
}

/// Those that wait unwind later, once the findings have gone.
void Session::end_all_cores() {
  end_core(only_, false);
  for (CoreState* const state : live_) end_core(*state, false);
  launch_.scheduler.cancel();
}

void Session::end_plain_call() {
  if (has_news_) {
    end_core(only_, true);
    publish();
  }
  has_ended_ = false;
  idle_ops_ = 0;
}

bool Session::begin_mixed_kernel(compat::Site site) {
  CoreState& state = own();
  if (!crew().is_mixed) {
    const bool is_first = !is_plain() && state.id == CoreId() && !has_news_;
    if (is_first) std::tie(launch_.crew.is_mixed, state.id.seat) = std::pair(true, Seat::cube);
    perform(site, [&] {
      require(is_first, Id::unsupported,
              "a mixed kernel that is called as a plain function is not modelled; launch it with <<<>>>");
      require_several_cores(*model().profile, "a mixed kernel");
    });
  }
  // Even a core without an op has a part in a recording.
  perform(site, [] {});
  return state.id.seat == Seat::cube;
}

void Session::run_core(CoreId id, void (*kernel)(void*), void* context) {
  CoreState state = {id, origin_.site};
  const ThisThread outer = this_thread;
  const auto leave = [&](bool is_complete) {
    end_core(state, is_complete);
    std::erase(live_, &state);
    if (has_ended_ && has_news_) cut_short();
    this_thread = outer;
    compat::block_idx = compat::subblock_idx = 0;
    compat::block_num = compat::subblock_num = 1;
  };
  std::tie(this_thread.launched, this_thread.core) = std::pair(this, live_.emplace_back(&state));
  std::tie(compat::block_idx, compat::block_num) = std::pair(id.block, origin_.blocks);
  std::tie(compat::subblock_idx, compat::subblock_num) =
      std::pair(subblock_of(id.seat), subblocks_of(id.seat));
  bool has_returned = false;
  try {
    has_returned = this_thread.with_way_out([&] { kernel(context); });
    // Even a kernel without a single op is a launch, which needs a profile and gets its entry.
    if (!has_ended_ && !has_news_ && id.block + 1 == origin_.blocks) perform(origin_.site, [] {});
  } catch (const Abandoned&) {
  } catch (...) {
    if (!has_ended_) cut_short();
    leave(false);
    throw;
  }
  leave(has_returned);
}

void Session::run(void (*kernel)(void*), void* context) {
  const device::DefaultFloatMode float_mode;
  try {
    launch_.run([&](CoreId id) { run_core(id, kernel, context); });
  } catch (const Error& error) {
    if (!has_ended_) fail_with(error.diagnostic);
  }
  if (!has_ended_) publish();
}

}  // namespace tilesim::runtime
