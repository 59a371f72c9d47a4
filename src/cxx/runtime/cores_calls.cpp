// The calls of the compat headers that act between cores.
#include "cxx/runtime/session.hpp"
#include "device/fifo.hpp"
#include "machine/sync_rules.hpp"

namespace tilesim::runtime {
namespace {

/// A recording gets the flags and the moves that a FIFO consists of.
class SessionDriver final : public device::Driver {
 public:
  explicit SessionDriver(Session& session) : session_(session) {}

  void issue(isa::Call& call) override {
    session_.own().call = call;
    session_.issue();
    session_.own().call.part_of = {};
  }

  void signal(bool sets, const Signal& flag, const device::Purpose& purpose) override {
    session_.has_worked = true;
    Signal written = flag;
    if (!sets && !session_.model().has(Trait::joined_cores)) written.pipe = Pipe::all;
    if (emit::IrWriter* const writer = session_.writer()) writer->signal(sets, written);
    sets ? session_.core().set_signal(flag, purpose) : session_.core().wait_signal(flag, purpose);
  }

 private:
  Session& session_;
};

CoreType type_of_core(Session& session) { return session.crew().type_of(session.own().id.seat); }

FifoPlan plan_of(Session& session, const compat::FifoState& fifo, bool needs_ring) {
  constexpr int of_views_to_vectors = 5;
  constexpr int of_views_to_cube = 6;
  const bool is_of_views = fifo.direction == of_views_to_vectors || fifo.direction == of_views_to_cube;
  require(fifo.direction <= 3 || is_of_views, Id::unsupported, "a FIFO of the direction {} is not modelled",
          fifo.direction);
  FifoPlan plan = {static_cast<FifoPlan::Direction>(fifo.direction - (is_of_views ? 4 : 0)),
                   fifo.slot_bytes,
                   fifo.slots,
                   fifo.local_slots,
                   fifo.first_flag,
                   {},
                   {fifo.in_ub},
                   {fifo.in_l1},
                   fifo.is_phased};
  verify(plan, *session.model().profile);
  if (needs_ring && fifo.ring != nullptr) plan.ring = session.buffers().element_at(fifo.ring, Elem::u8);
  return plan;
}

device::Fifo::Conversion conversion_of(Session& session, const compat::FifoRequest& request, Elem from) {
  const PushConversion row = find_push_conversion(request.conversion);
  require(row.from.value_or(from) == from, Id::illegal_operand, "this push converts from {}, not from {}",
          row.from.value_or(from), from);
  device::Fifo::Conversion conversion = {row.to, request.has_relu};
  if (row.words == PushConversion::Words::one) conversion.word = session.own().word;
  if (row.words == PushConversion::Words::for_each_column) conversion.words = session.own().words;
  require(row.words == PushConversion::Words::none || conversion.word || conversion.words,
          Id::illegal_operand, "this push quantises, so a SET_QUANT_{} must come before it",
          row.words == PushConversion::Words::one ? "SCALAR" : "VECTOR");
  return conversion;
}

void move_tile(Session& session, device::Fifo& fifo, const device::Fifo::Step& step,
               const compat::FifoRequest& request) {
  require(!session.is_auto(), Id::unsupported, "a FIFO of tiles is not modelled in auto mode");
  const bool pushes = request.step == compat::FifoStep::push;
  if (!pushes) request.tile->address = fifo.next_address(step);
  const Tile tile = session.tiles().tile_of(*request.tile, isa::input("src"));
  require(tile.address != dynamic, Id::illegal_operand, "{} has no address yet; give it one with TASSIGN",
          tile);
  pushes ? fifo.push(step, tile, conversion_of(session, request, tile.elem())) : fifo.pop(step, tile);
}

View shape_of(const compat::TensorState& tensor) {
  View view = {.elem = elem_of(tensor.type)};
  std::transform(tensor.static_shape, tensor.static_shape + view_rank, tensor.shape, view.shape.begin(),
                 [](Int fixed, Int given) { return fixed == dynamic ? given : fixed; });
  return view;
}

/// Returns the offset of a view that is handed out.
Int take_step(Session& session, device::Fifo& fifo, const device::Fifo::Step& step,
              const compat::FifoRequest& request) {
  using enum compat::FifoStep;
  const bool is_of_views = request.view != nullptr;
  switch (request.step) {
    case allocate: return fifo.allocate_view(step, shape_of(*request.view));
    case push: is_of_views ? fifo.push_view(step) : move_tile(session, fifo, step, request); break;
    case pop:
      if (is_of_views) return fifo.pop_view(step, shape_of(*request.view));
      move_tile(session, fifo, step, request);
      break;
    case free: fifo.free(step, is_of_views); break;
    case await_slot: fifo.await_slot(step); break;
    case announce_entry: fifo.announce_entry(step); break;
    case await_entry: fifo.await_entry(step, false); break;
    case announce_slot: fifo.announce_slot(step, false); break;
    case end: fifo.end(step.driver, step.where); break;
  }
  return 0;
}

/// A tile of bytes that stands for the bursts of a raw copy.
Tile bursts_at(Space space, const void* address, Int count, Int bytes, Int pitch, Where where) {
  pitch = count > 1 ? pitch : up32(bytes);
  require(count > 0 && bytes > 0 && pitch >= bytes && pitch % datablock_bytes == 0 &&
              std::max(count, pitch) <= limits::tile_extent,
          Id::unsupported, "a raw copy of {} bursts of {} bytes, {} apart on the chip, is not modelled",
          count, bytes, pitch);
  Tile tile = {.type = {Elem::u8, count, pitch, count, bytes},
               .address = number_of(address),
               .valid_rows = count,
               .valid_cols = bytes,
               .where = where};
  tile.type.space = space;
  require_aligned(tile.address);
  tile.window = {tile.address, tile.type.bytes()};
  tile.storage = tile.window.hull();
  return tile;
}

void issue_raw(Session& session, isa::Call call, std::string_view name) {
  require(session.model().has(Trait::joined_cores), Id::unsupported,
          "{}, which lies below the PTO API, is not modelled on {}", name, session.model().profile->name);
  std::tie(call.model, call.is_from_cpp) = std::pair(session.model(), true);
  session.own().call = call;
  session.issue();
}

}  // namespace
}  // namespace tilesim::runtime

namespace tilesim::compat {

using runtime::Session;

void use_signal(bool sets, int mode, int pipe, std::int64_t id, const char* op, Site site) {
  Session& session = Session::current(site);
  session.perform(site, [&] {
    require(mode >= 0, Id::unsupported,
            "a message between cores is modelled only with a count of 1 and a mode from 0 to 2");
    const Signal flag = {static_cast<Signal::Mode>(mode), runtime::pipe_numbered(pipe), id};
    require_signal(*session.model().profile, runtime::type_of_core(session), op, sets, flag);
    runtime::SessionDriver(session).signal(sets, flag, {.op = op, .where = session.where()});
  });
}

void meet(int cores, const TensorState* workspace, std::int64_t count, Site site) {
  Session& session = Session::current(site);
  session.perform(site, [&] {
    require_several_cores(*session.model().profile, "SYNCALL");
    if (session.is_auto()) return;
    session.has_worked = true;
    const View word =
        workspace == nullptr ? View() : session.buffers().element_at(workspace->data, Elem::i32);
    const Meeting meeting = {static_cast<Meeting::Cores>(cores), workspace == nullptr ? nullptr : &word,
                             count};
    if (workspace != nullptr) session.buffers().notice_unseen_writes(word);
    if (emit::IrWriter* const writer = session.writer(meeting.workspace)) writer->meet(meeting);
    session.core().meet(meeting, session.where());
  });
}

void flush(const void* line, bool is_whole_cache, Site site) {
  Session* const session = runtime::this_thread.launched;
  if (session == nullptr || session->crew().blocks * session->crew().cores_per_block() == 1) return;
  session->perform(site, [&] {
    if (!is_whole_cache && !session->buffers().is_global(line)) return;
    const View view = is_whole_cache ? View() : session->buffers().element_at(line, Elem::u8);
    const View* const named = is_whole_cache ? nullptr : &view;
    if (emit::IrWriter* const writer = session->writer(named)) writer->flush(named);
    session->core().flush(named);
  });
}

std::int64_t use_fifo(FifoState& state, FifoEnd& side, const FifoRequest& request, const Tail& tail) {
  using enum FifoStep;
  // A kernel that is being unwound waits for nothing.
  if (request.step == FifoStep::end && std::uncaught_exceptions() > 0) return 0;
  for (const Flag& event : tail.events) await_event(event, tail.site);
  Int offset = 0;
  Session& session = Session::current(tail.site);
  session.perform(tail.site, [&] {
    const CoreType core = runtime::type_of_core(session);
    const bool is_joined = session.model().has(Trait::joined_cores);
    const bool pushes = request.step < pop;
    const std::optional<TileType> tile =
        request.tile == nullptr ? std::nullopt : std::optional(runtime::type_of(*request.tile->facts));
    if (tile && session.skips(tile->space == Space::ub ? CoreType::vector : CoreType::cube)) return;
    const FifoPlan plan = runtime::plan_of(session, state, request.view != nullptr || (tile && !is_joined));
    require(session.crew().is_mixed, Id::bad_input,
            "this FIFO has no other side; compile its kernel for both types of core, with "
            "--cce-aicore-arch=dav-c220 or dav-c310");
    if (!tile && !(pushes ? plan.may_push(core) : plan.may_pop(core))) return;
    const std::string_view op = request.step == allocate                             ? "talloc"
                                : pushes                                             ? "tpush"
                                : request.step == pop || request.step == await_entry ? "tpop"
                                                                                     : "tfree";
    verify_fifo_op(plan, *session.model().profile, core, op, pushes, static_cast<Split>(request.split),
                   tile ? &*tile : nullptr);
    require(!is_joined || (tile ? state.direction <= 3 : request.view == nullptr || state.direction != 3),
            Id::unsupported, "on {}, a ring in global memory is modelled only for views in one direction",
            session.model().profile->name);
    require(request.view == nullptr || plan.ring, Id::illegal_operand,
            "{} of a view needs a FIFO with a ring in global memory", op);

    // The kernel may read and set the counts.
    device::Fifo fifo(session.core(), plan);
    Int& count = pushes ? fifo.pushes : fifo.pops;
    std::tie(count, fifo.slot_waits, fifo.last_split) =
        std::tuple(Int{side.tileIndex}, state.slot_waits, static_cast<Split>(state.last_split));
    require(count >= 0, Id::illegal_operand, "the tileIndex of this FIFO is {}", count);
    runtime::SessionDriver driver(session);
    offset = runtime::take_step(
        session, fifo,
        {driver, op, session.where(), static_cast<Split>(request.split),
         request.has_half ? std::optional<Int>(request.half) : std::nullopt, side.tilesim_waits,
         side.tilesim_sets, side.tilesim_has_offset ? std::optional(side.tilesim_offset) : std::nullopt},
        request);
    std::tie(side.tileIndex, state.slot_waits, state.last_split) =
        std::tuple(static_cast<int>(count), fifo.slot_waits, static_cast<int>(fifo.last_split));
  });
  return offset;
}

void set_words(const Operand& words, Type out, Site site) {
  Session& session = Session::current(site);
  session.perform(site, [&] {
    if (session.skips(CoreType::cube)) return;
    if (words.tile == nullptr)
      return void(session.own().word = word_of_scale(words.bits, runtime::elem_of(out)));
    const Tile tile = session.tiles().tile_of(*words.tile, isa::any_shape(isa::input("words")));
    require(tile.space() == Space::scaling && !is_float(tile.elem()) && tile.address != dynamic,
            Id::unsupported,
            "words of quantisation in another tile than a Scaling tile of integers are not modelled");
    session.own().words = tile;
  });
}

void copy_l1_to_ub(const void* ub, const void* l1, bool to_second, const Bursts& bursts, Site site) {
  Session& session = Session::current(site);
  session.perform(site, [&] {
    if (session.skips(CoreType::cube)) return;
    const auto tile = [&](Space space, const void* address, Int pitch) {
      return isa::operand(
          runtime::bursts_at(space, address, bursts.count, bursts.bytes, pitch, session.where()));
    };
    isa::Call call = isa::bind(
        "copy_cbuf_to_ubuf", {tile(Space::l1, l1, bursts.from_pitch), tile(Space::ub, ub, bursts.to_pitch)});
    call.attributes[0] = to_second ? 1 : 0;
    runtime::issue_raw(session, call, call.name());
  });
}

void copy_ub_to_global(const void* global, const void* ub, const Bursts& bursts, Site site) {
  Session& session = Session::current(site);
  session.perform(site, [&] {
    if (session.skips(CoreType::vector)) return;
    View view = session.buffers().element_at(global, Elem::u8);
    view = {view.buffer,
            view.elem,
            view.offset_bytes,
            {1, 1, 1, bursts.count, bursts.bytes},
            {0, 0, 0, bursts.count > 1 ? bursts.to_pitch : bursts.bytes, 1},
            Layout::nd};
    const Tile tile =
        runtime::bursts_at(Space::ub, ub, bursts.count, bursts.bytes, bursts.from_pitch, session.where());
    runtime::issue_raw(session, isa::bind("tstore", {isa::operand(tile), isa::operand(view)}),
                       "copy_ubuf_to_gm_align_v2");
  });
}

}  // namespace tilesim::compat
