#include "device/core.hpp"

#include "base/limits.hpp"
#include "checks/overlaps.hpp"

namespace tilesim::device {
namespace {

Int steps_of(const Footprint& footprint, const Issued& issued) {
  constexpr Int steps_to_start = 10;
  Int steps = steps_to_start;
  for (const Access& access : footprint.accesses) {
    const Strided bytes = access.bytes.merged();
    steps +=
        access.list != nullptr ? length(*access.list) : bytes.count / 4 + bytes.count * bytes.bytes / 2048;
  }
  return steps * (1 + issued.second_runs) + issued.effort.by_definition / 8 + issued.effort.in_loops / 2048;
}

/// What a core has in common with the others of its block.
template <typename Value>
PerSpace<Value> shared(Launch& launch, CoreId core, PerSpace<Value> Block::*part) {
  if (core.seat == Seat::alone || !launch.model.has(Trait::joined_cores)) return {};
  return (launch.signals.blocks[core.block].*part).shared_with(core.seat);
}

std::string text_of(checks::Flag flag) {
  return fmt::format("{} to {}, id {}", name_of(flag.from), name_of(flag.to), flag.id);
}

}  // namespace

Core::Core(Launch& launch, Options options)
    : memories(options.rooms.value_or(launch.model.profile->rooms), launch.memory, options.ub_fill,
               shared(launch, options.id, &Block::memories)),
      contents(memories, launch.findings, shared(launch, options.id, &Block::records)),
      launch_(launch),
      options_(std::move(options)),
      pitches_(shared(launch, options_.id, &Block::pitches)),
      unit_(ub),
      cube_(memories, unit_),
      watches_rounding_(launch.model.has(Trait::unpublished_rounding)) {
  contents.presumes_inputs = !options_.has_data;
  restart();
}

void Core::restart() {
  thread_cache_ = {};
  vector_mask = {};
  launch_.signals.spelling = options_.spelling;
  launch_.neighbours.has_data = options_.has_data;
  checks::Neighbours* const neighbours = launch_.has_neighbours() ? &launch_.neighbours : nullptr;
  if (options_.spelling != nullptr && (!options_.is_in_order || neighbours != nullptr))
    pipes_ =
        std::make_unique<checks::Pipes>(*launch_.model.profile, memories, launch_.findings,
                                        *options_.spelling, options_.id, neighbours, options_.is_in_order);
}

Issued Core::issue(isa::Call& call) {
  const Reporter report = {&launch_.findings, call.where};
  if (options_.instruments.on_call) options_.instruments.on_call(*this, call);
  launch_.neighbours.settle();
  call.has_bounds = launch_.has_bounds();
  call.has_lost_control = has_lost_control_;
  verify(call, report);
  find_footprint(call, footprint_);
  has_lost_control_ |= footprint_.overwrites_control;
  if (launch_.timeline.listener) launch_.timeline.add(id(), footprint_.pipe, call.name(), call.where);
  if (launch_.has_neighbours() && options_.has_data) follow_polls(call.where);
  checks::check_bounds(footprint_, memories);
  if (call.instruction->follows_indices && options_.has_data) {
    unit_.start({.model = call.model, .loops = options_.instruments.loops});
    isa::Context ctx = {call, memories, unit_, cube_, report};
    follow_indices(ctx, footprint_);
    checks::check_bounds(footprint_, memories);
  }
  const bool overlaps = check_hazards(call, report);
  check_footprint_against_manual(call, footprint_, documented_, report);

  Issued issued;
  if (options_.has_data) execute(call, report, overlaps, issued);
  launch_.count_steps(steps_of(footprint_, issued));
  return issued;
}

void Core::check_global_accesses(const Reporter& report) {
  for (const Access& access : footprint_.accesses) {
    if (!access.is_global()) continue;
    GlobalBuffer& buffer = launch_.memory.buffers[access.buffer];
    if (!access.writes() && !buffer.backing.has_data() && !buffer.was_stored_to) {
      throw Error(with_remedy(
          diagnose(Id::bad_input, fmt::format("{} reads %{}, which has no input and was never stored to",
                                              footprint_.op, buffer.name)),
          "data", buffer.name));
    }
    const Range bytes = access.bytes.hull();
    if (access.has_no_view) {
      const Int size = footprint_.pipe == Pipe::s ? bytes.size() : size_of(buffer.elem());
      require(bytes.begin >= 0 && (bytes.end <= buffer.size() || !buffer.is_fixed()), Id::out_of_range,
              "{}: element {} lies outside %{}, which has {}", footprint_.op,
              (bytes.begin < 0 ? bytes.begin : bytes.end - size) / size, buffer.name, buffer.size() / size);
      launch_.memory.cover({access.buffer, unsigned_of_size(size), bytes.end - size});
      if (auto& furthest = launch_.scalar_reach[access.buffer]; bytes.end > furthest.first)
        furthest = {bytes.end, report.where};
    }
    // A burst ignores the strides inside it, so it can pass the end of its view.
    require(bytes.end <= buffer.size(), Id::out_of_range, "{} reaches byte {} of %{}, which has {}",
            footprint_.op, bytes.end, buffer.name, buffer.size());
    if (!buffer.is_fixed()) {
      for_each_run(access, [&](Range run) {
        buffer.backing.provide(run);
        if (access.writes()) buffer.stored.add(run);
      });
    }
    buffer.was_stored_to |= access.writes();
  }
  if (launch_.before_access) launch_.before_access(footprint_);
}

bool Core::check_hazards(isa::Call& call, const Reporter& report) {
  if (options_.has_data) check_global_accesses(report);
  // Without data, nothing has held these accesses against a buffer.
  const auto is_wild = [](const Access& access) {
    return !Range{0, limits::global_memory_bytes}.contains(access.bytes.hull());
  };
  if (has_history_ && (options_.has_data || std::ranges::none_of(footprint_.accesses, is_wild)) &&
      !launch_.signals.has_given_up()) {
    if (launch_.crew.blocks > 1) launch_.conflicts.check(footprint_, id(), launch_.memory, report);
    launch_.cache_lines.check(footprint_, id(), launch_.memory, report);
  }
  for_each_tile(call, [&](Tile& tile, const isa::Role& /*role*/) {
    if (!tile.is_scratch || !footprint_.uses(tile)) return;
    if (tile.has_declared_size) checks::check_tmp_size(footprint_, tile, report);
    if (tile.owns_what_it_uses) tile.window = as_strided({tile.address, footprint_.written(tile).end});
  });
  const bool overlaps = checks::check_operands(footprint_, report);
  thread_cache_.check(footprint_, report);
  if (has_history_) vector_mask.check(footprint_, call.where);
  if (has_history_) pitches_.check(footprint_, report);
  if (has_history_) contents.apply(footprint_, call.where);
  if (pipes_) pipes_->check(footprint_, call.where);
  if (pipes_ && launch_.has_neighbours() && !launch_.signals.has_given_up())
    launch_.scalar_caches.check(footprint_, id(), *pipes_, launch_.memory, *options_.spelling, report);
  return overlaps;
}

void Core::execute(const isa::Call& call, const Reporter& report, bool overlaps, Issued& issued) {
  namespace event = lanes::event;
  const isa::Instruction& instruction = *call.instruction;
  const Model& model = call.model;
  if (log != nullptr) (*log)(fmt::format("line {}: {}", call.where.line, call.name()));
  const bool follows_marks = prepare_marks(call, footprint_, memories, launch_.causes);
  const bool approximates = instruction.may_be_approximate || instruction.approximates(call);
  const bool is_judged = instruction.computes && model.is_device();
  lanes::Events watched = model.works_in_ub() ? event::subnormal | event::overflow : event::close_call;
  if (watches_rounding_) watched |= event::inexact;
  unit_.start({.model = model,
               .watched = is_judged ? watched : 0,
               .loops = overlaps || log != nullptr ? nullptr : options_.instruments.loops,
               .log = log,
               .follows_marks = follows_marks,
               .mark = approximates || adds_in_any_order(call, footprint_)
                           ? launch_.causes.mark_of(call, !approximates)
                           : lanes::Mark{0},
               .has_bounds = call.has_bounds,
               .rival = launch_.crew.blocks > 1 || launch_.crew.is_mixed
                            ? std::optional(4 * id().block + static_cast<int>(id().seat))
                            : std::nullopt});
  if (call.has_bounds) launch_.widening.before(footprint_, memories);
  unit_.effort = {};
  isa::Context ctx = {call, memories, unit_, cube_, report, overlaps};
  if (overlaps) ctx.assume(Assumption::overlap_order);
  if (model.profile->bf16 == Support::assumed && instruction.pipe == Pipe::v && !instruction.converts &&
      call[instruction.typed].elem() == Elem::bf16 && !footprint_.accesses.empty())
    ctx.assume(Assumption::bf16_computes, "its headers admit the type, but no document or test does");
  if (is_judged) trials_.prepare(ub, footprint_);

  Touches touches;
  ub.recorder = options_.instruments.observer ? &touches : nullptr;
  run_body(ctx);
  ub.recorder = nullptr;
  issued = {ctx.result, ctx.result_shadow, unit_.effort, ctx.took_fast_path};
  if (call.has_bounds) finish_bounds(call, issued);
  watches_rounding_ &= (unit_.events() & event::inexact) == 0;
  if (is_judged) issued.second_runs = trials_.judge(ctx, footprint_, !overlaps);
  if (options_.instruments.observer) options_.instruments.observer(footprint_, touches, issued);
}

void Core::set_flag(checks::Flag flag, Where where) {
  if (launch_.timeline.listener)
    latest_sets_[flag] = launch_.timeline.add(id(), flag.from, "set_flag", where, text_of(flag));
  if (checks_own_sync()) pipes_->set_flag(flag, where);
}

void Core::wait_flag(checks::Flag flag, Where where) {
  if (launch_.timeline.listener) {
    const auto set = latest_sets_.extract(flag);
    launch_.timeline.add(id(), flag.to, "wait_flag", where, text_of(flag),
                         set ? std::vector{set.mapped()} : std::vector<Spot>{});
  }
  if (checks_own_sync()) pipes_->wait_flag(flag, where);
}

void Core::barrier(Pipe pipe, Where where) {
  if (launch_.timeline.listener && where.line > 0)
    launch_.timeline.add(id(), pipe, "barrier", where, name_of(pipe));
  if (checks_own_sync()) pipes_->barrier(pipe);
}

void Core::acquire_token(Pipe pipe, Int token) {
  if (checks_own_sync()) pipes_->acquire_token(pipe, token);
}

void Core::release_token(Pipe pipe, Int token) {
  if (checks_own_sync()) pipes_->release_token(pipe, token);
}

void Core::set_written(Space space, Range bytes, bool written) {
  contents.set(space, bytes, written);
  pitches_.forget(space, bytes);
  memories[space].set_mark(bytes, 0);
}

void Core::put(const Tile& tile, Shape shape, const std::uint8_t* elements) {
  const Matrix matrix = matrix_of(tile, shape);
  // A compact tile has room only for the boxes of its valid region.
  const Matrix kept = tile.is_compact() && tile.has_shape()
                          ? matrix_of(tile, {tile.valid_rows, tile.valid_cols}).whole_boxes()
                          : matrix;
  for_each_piece(matrix, [&](const Strided& to, Int offset) {
    const Int element = offset / tile.elem_bytes();
    if (element / shape.cols >= kept.rows() || element % shape.cols >= kept.cols()) return;
    std::copy_n(elements + offset, to.bytes, memories[tile.space()].write(to));
    set_written(tile.space(), to.hull(), true);
  });
}

Output Core::read_back(Space space) {
  ChipMemory& memory = memories[space];
  Output output = {{std::string(location_of(space)), Port::Kind::memory, "u8"},
                   memory.image().view(),
                   memory.image().owner()};
  memory.find_unwritten({0, memory.size()}, output.undefined);
  memory.visit_marks({0, memory.size()}, [&](Range part, lanes::Mark mark) {
    if (mark != 0) output.approximate.push_back(part);
  });
  return output;
}

MarkedOutput Core::peek(const Tile& tile, bool with_bounds) {
  const Shape shape = {std::min(tile.valid_rows, tile.type.rows), std::min(tile.valid_cols, tile.type.cols)};
  const Blob data = Blob::zeros(shape.rows * shape.cols * tile.elem_bytes());
  const Memory& memory = memories[tile.space()];
  std::vector<Range> approximate;
  std::vector<Range> undefined;
  lanes::Mark highest = 0;
  for_each_piece(matrix_of(tile, shape), [&](const Strided& from, Int offset) {
    if (from.hull().end > memory.size())
      fail(Id::out_of_range, fmt::format("{} reaches past the end of the {}", tile, name_of(tile.space())),
           {}, tile.where);
    const auto in_output = [&](Range bytes) {
      return Range{bytes.begin - from.start + offset, bytes.end - from.start + offset};
    };
    std::copy_n(memory.read(from), from.bytes, data.data() + offset);
    for (const Range gap : contents.unwritten({Use::read, from, &tile})) undefined.push_back(in_output(gap));
    if (!memory.may_have_marks(from.hull())) return;
    memory.visit_marks(from.hull(), [&](Range part, lanes::Mark mark) {
      if (mark != 0) approximate.push_back(in_output(part));
      highest = std::max(highest, mark);
    });
  });
  MarkedOutput result = {
      {{}, data.view(), data.owner(), shape, joined(std::move(undefined)), joined(std::move(approximate))},
      highest};
  if (with_bounds) result.output.bounds = bounds_of(tile, shape);
  if (with_bounds && stray_mark_ != 0)
    std::tie(result.output.approximate, result.mark) =
        std::pair(std::vector<Range>{{0, data.size()}}, stray_mark_);
  return result;
}

void Core::forget_accesses(Space space, Range bytes) {
  if (pipes_) pipes_->forget(space, bytes);
}

void Core::lose_track() {
  has_history_ = false;
  finish(false);
}

void Core::finish(bool is_complete) {
  launch_.neighbours.settle();
  if (const std::unique_ptr<checks::Pipes> pipes = std::move(pipes_)) pipes->finish(is_complete);
}

}  // namespace tilesim::device
