// Flags, events, barriers and buffer tokens, within a core and between cores.
#include "base/text.hpp"
#include "interp/interpreter.hpp"
#include "machine/sync_rules.hpp"

namespace tilesim::interp {
namespace {

/// The pipe that one of two attributes names, by its own name or by a class of operation.
Pipe pipe_of(const Node& node, std::string_view key, std::string_view other_key) {
  const std::string* name = node.attribute(key);
  if (name == nullptr) name = node.attribute(other_key);
  require(name != nullptr, Id::syntax, "{} lacks a pipe", node.op->name);
  if (const auto* found = std::ranges::find(pipe_names, *name); found != pipe_names.end())
    return static_cast<Pipe>(found - pipe_names.begin());
  static const std::map<std::string, Pipe> classes = {
      {"TLOAD", Pipe::mte2},     {"TSTORE_VEC", Pipe::mte3}, {"TVEC", Pipe::v},
      {"TMOV_M2L", Pipe::mte1},  {"TMOV_M2B", Pipe::mte1},   {"TMATMUL", Pipe::m},
      {"TSTORE_ACC", Pipe::fix}, {"TMOV_M2S", Pipe::fix},    {"TMOV_V2M", Pipe::fix},
      {"TMOV_M2V", Pipe::v},     {"TVECWAIT_EVENT", Pipe::v}};
  if (const auto found = classes.find(*name); found != classes.end()) return found->second;
  std::vector<std::string> choices(pipe_names.begin(), pipe_names.end());
  for (const auto& [word, pipe] : classes) choices.push_back(word);
  fail(Id::unsupported, fmt::format("the pipe or operation class {} is not modelled", quote(*name)),
       suggest(*name, choices));
}

Pipe single_pipe(const Node& node, std::string_view key, std::string_view other_key) {
  const Pipe pipe = pipe_of(node, key, other_key);
  require_one_pipe(node.op->name, pipe);
  return pipe;
}

/// An id from an attribute or an operand. If it is not known, the checks stop.
std::optional<Int> id_of(Interpreter& in, const Node& node, std::string_view key, Int count) {
  std::optional<Int> id;
  if (const std::string* text = node.attribute(key)) {
    id = parse_integer(text->starts_with("EVENT_ID") ? std::string_view(*text).substr(8) : *text);
    if (!id) fail(Id::syntax, quote(*text) + " is not an id");
  } else {
    Interpreter::expect(node, 1, 0);
    id = in.integer(node.operands[0]);
  }
  require_id(node.op->name, id.value_or(0), count);
  if (!id) in.lose_track();
  return id;
}

template <bool sets>
void flag(Interpreter& in, const Node& node) {
  in.count_steps(4);
  const auto issue = [&](checks::Flag named) {
    if (in.core) sets ? in.core->set_flag(named, node.op->where) : in.core->wait_flag(named, node.op->where);
  };
  if (const auto known = in.exec.literal_flags.find(&node); known != in.exec.literal_flags.end())
    return issue(known->second);
  const Pipe from = single_pipe(node, "src_pipe", "src_op");
  const Pipe to = single_pipe(node, "dst_pipe", "dst_op");
  const std::optional<Int> id = id_of(in, node, "event_id", event_ids);
  if (!id) return;
  if (node.operands.empty()) in.exec.literal_flags.emplace(&node, checks::Flag{from, to, *id});
  issue({from, to, *id});
}

void barrier(Interpreter& in, const Node& node) {
  const Pipe pipe = pipe_of(node, "pipe", "op_type");
  require_barrier(*in.model().profile,
                  in.exec.program.is_mixed ? node.core.value_or(CoreType::cube) : in.exec.program.core, pipe);
  if (in.core) in.core->barrier(pipe, node.op->where);
}

template <bool acquires>
void token(Interpreter& in, const Node& node) {
  const std::string* mode = node.attribute("mode");
  require(node.operands.size() <= (node.attribute("buf_id") == nullptr ? 1U : 0U), Id::syntax,
          "the mode of {} must be a literal", node.op->name);
  require_tokens(*in.model().profile, node.op->name, mode == nullptr || *mode == "0");
  const Pipe pipe = single_pipe(node, "op_type", "pipe");
  const std::optional<Int> id = id_of(in, node, "buf_id", buffer_tokens);
  if (in.core && id) acquires ? in.core->acquire_token(pipe, *id) : in.core->release_token(pipe, *id);
}

/// With no mode, the attribute `ffts_mode` gives it.
template <bool sets, int stated_mode = -1>
void signal(Interpreter& in, const Node& node) {
  const std::string* const written = node.attribute("ffts_mode");
  const Int mode = stated_mode >= 0     ? stated_mode
                   : written == nullptr ? 2
                                        : parse_integer(*written).value_or(-1);
  require(stated_mode >= 0 || (mode >= 0 && mode <= 2), Id::illegal_operand, "ffts_mode is 0, 1 or 2");
  Signal flag = {static_cast<Signal::Mode>(mode), pipe_of(node, "pipe", "pipe")};
  if (flag.is_direct() && !in.model().has(Trait::joined_cores)) flag.mode = Signal::Mode::across;
  // PTOAS drops the pipe of such a wait. A recording of C++ says that it must stay.
  if (!sets && !flag.is_direct() && node.attribute("tilesim.keeps_pipe") == nullptr) flag.pipe = Pipe::all;
  const std::optional<Int> id = id_of(in, node, "event_id", limits::tile_extent);
  flag.id = id.value_or(0);
  if (const std::optional<CoreType> core = in.core_type(node))
    require_signal(*in.model().profile, *core, node.op->name, sets, flag);
  if (!in.follows_others()) return;
  const device::Purpose purpose = {.op = std::string_view(node.op->name).substr(4), .where = node.op->where};
  sets ? in.core->set_signal(flag, purpose) : in.core->wait_signal(flag, purpose);
  in.follows_others();
}

void meet(Interpreter& in, const Node& node) {
  require_several_cores(*in.model().profile, node.op->name);
  const auto choice = [&](std::string_view key, const std::vector<std::string>& choices) {
    const std::string* const written = node.attribute(key);
    const auto found = std::ranges::find(choices, written == nullptr ? "" : *written);
    require(found != choices.end(), Id::syntax, "{} of pto.syncall is one of {}", key, join(choices));
    return found - choices.begin();
  };
  Meeting meeting = {static_cast<Meeting::Cores>(choice("core_type", {"aiv_only", "aic_only", "mix"}))};
  if (choice("mode", {"hard", "soft"}) == 1) {
    Interpreter::expect(node, std::clamp<std::size_t>(node.operands.size(), 1, 2), 0);
    const ir::Type& type = in.type(node.operands[0]);
    require(type.is_memory() && size_of(type.elem) == 4 && !is_float(type.elem), Id::illegal_operand,
            "a soft barrier counts in global memory of i32");
    meeting.workspace = &in.view(node.operands[0], type.kind);
    meeting.count = node.operands.size() > 1 ? in.integer(node.operands[1]).value_or(0) : 0;
    // Its count lies in memory, which a run without data does not have.
    if (!in.is_real() && in.core && in.exec.program.is_mixed) in.lose_track();
  }
  if (in.follows_others()) in.core->meet(meeting, node.op->where);
  in.follows_others();
}

/// No address changes what the flags do.
void set_base_address(Interpreter& in, const Node& node) {
  Interpreter::expect(node, 1, 0);
  static_cast<void>(in.view(node.operands[0], ir::Kind::pointer));
}

}  // namespace

Handlers signal_ops() {
  constexpr int all_blocks = static_cast<int>(Signal::Mode::all_blocks);
  constexpr int direct = static_cast<int>(Signal::Mode::direct);
  return {{"pto.sync.set", signal<true>},
          {"pto.sync.wait", signal<false>},
          {"pto.set_cross_block", signal<true, all_blocks>},
          {"pto.wait_cross_block", signal<false, all_blocks>},
          {"pto.set_intra_block", signal<true, direct>},
          {"pto.wait_intra_block", signal<false, direct>},
          {"pto.syncall", meet},
          {"pto.set_ffts", set_base_address}};
}

Handlers sync_ops() {
  return {{"pto.set_flag", flag<true>},       {"pto.set_flag_dyn", flag<true>},
          {"pto.record_event", flag<true>},   {"pto.wait_flag", flag<false>},
          {"pto.wait_flag_dyn", flag<false>}, {"pto.wait_event", flag<false>},
          {"pto.barrier", barrier},           {"pto.barrier_sync", barrier},
          {"pto.get_buf", token<true>},       {"pto.rls_buf", token<false>}};
}

}  // namespace tilesim::interp
