#include "interleavings/program.hpp"

#include <fmt/format.h>

#include <array>

namespace interleavings::spelling {

const char* pipe_name(Pipe pipe) {
  constexpr std::array names{"PIPE_S", "PIPE_V", "PIPE_MTE2", "PIPE_MTE3", "PIPE_ALL"};
  return names.at(static_cast<std::size_t>(pipe));
}

bool has_class(Pipe pipe) { return pipe != Pipe::s && pipe != Pipe::all; }

const char* class_name(Pipe pipe) {
  if (pipe == Pipe::v) return "TVEC";
  return pipe == Pipe::mte2 ? "TLOAD" : "TSTORE_VEC";
}

std::string flag_op(const char* name, const char* event_name, const Flag& flag, bool as_event) {
  if (as_event && has_class(flag.from) && has_class(flag.to)) {
    return fmt::format("pto.{} [#pto.pipe_event_type<{}>, #pto.pipe_event_type<{}>, <EVENT_ID{}>]",
                       event_name, class_name(flag.from), class_name(flag.to), flag.id);
  }
  return fmt::format("pto.{}[<{}>, <{}>, <EVENT_ID{}>]", name, pipe_name(flag.from), pipe_name(flag.to),
                     flag.id);
}

std::string barrier_op(Pipe pipe, bool as_event) {
  if (as_event && has_class(pipe)) return fmt::format("pto.barrier_sync [<{}>]", class_name(pipe));
  return fmt::format("pto.barrier <{}>", pipe_name(pipe));
}

std::string token_op(const char* name, Pipe pipe, int token, bool as_event) {
  if (as_event && has_class(pipe)) {
    return fmt::format("pto.{}[#pto.pipe_event_type<{}>, {}]", name, class_name(pipe), token);
  }
  return fmt::format("pto.{} \"{}\", {}, 0", name, pipe_name(pipe), token);
}

}  // namespace interleavings::spelling

namespace interleavings {

Op set_flag(const Flag& flag, bool as_event) {
  return {Kind::set, flag.from, spelling::flag_op("set_flag", "record_event", flag, as_event), flag};
}

Op wait_flag(const Flag& flag, bool as_event) {
  return {Kind::wait, flag.to, spelling::flag_op("wait_flag", "wait_event", flag, as_event), flag};
}

Op barrier(Pipe pipe, bool as_event) { return {Kind::barrier, pipe, spelling::barrier_op(pipe, as_event)}; }

Op get_buf(Pipe pipe, int token, bool as_event) {
  return {Kind::acquire, pipe, spelling::token_op("get_buf", pipe, token, as_event), {}, token};
}

Op rls_buf(Pipe pipe, int token, bool as_event) {
  return {Kind::release, pipe, spelling::token_op("rls_buf", pipe, token, as_event), {}, token};
}

std::string to_trace(const Program& program) {
  std::string text = "func.func @drawn(%g0: !pto.ptr<f32>, %g1: !pto.ptr<f32>) {\n" + program.declarations;
  for (const Op& op : program.ops) text += "  " + op.text + "\n";
  return text + "  return\n}\n";
}

}  // namespace interleavings
